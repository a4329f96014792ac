# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# timeout: 3600
# A fresh LTTng trace. tests/data/lttng-2.13.tar.zst was recorded like this.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

EVENTS='syscalls,sched_switch,sched_wak*,sched_migrate_task,sched_process_*'
EVENTS+=',irq_*,x86_irq_vectors_*,block_rq_*'
EVENTS+=',lttng_statedump_process_state,lttng_statedump_block_device'

# with_lttng SCRIPT: the words of a bash that has the project's libraries.
with_lttng() {
	COMMAND=(env ROOT="$ROOT" EVENTS="$EVENTS" bash -ec "
		. \"\$ROOT/scripts/lib/common.sh\"
		. \"\$ROOT/scripts/lib/lttng.sh\"
		. \"\$ROOT/tests/guest/support/reading.sh\"
		$1")
}

# shellcheck disable=SC2016 # the guest expands these
host_report_agrees_with_babeltrace_on_a_fresh_trace() {
	with_lttng lttng_fetch
	"${COMMAND[@]}"
	with_lttng 'cd /tmp
		make_disk
		lttng_record trace "$EVENTS" sh -c "$WORKLOAD"
		cp -r trace "$OLDPWD"'
	"$ROOT/scripts/vm" --no-module --share . -- "${COMMAND[@]}"
	support recount trace
	support check_export trace
}
