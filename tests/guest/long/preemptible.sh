# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# From Linux 6.13 until tracepoints took to fast SRCU, a tracepoint and ktrail's
# probe each turn preemption off. Debian has no such kernel, but on 6.12 the same
# happens if the module is built with the macro that 6.13 added.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/preemptible.sh
. "$ROOT/tests/guest/support/preemptible.sh"

host_probe_under_two_levels_is_still_preemptible() {
	BUILD=$PWD/build "$ROOT/scripts/build-module" --kernel 6.12 \
		KTRAIL_GENERATE=task KCFLAGS=-D__DECLARE_TRACE_SYSCALL >built
	cp "$(<built)/ktrail.ko" .
	rm -r build
	"$ROOT/scripts/vm" --no-module --share . -- env ROOT="$ROOT" bash -ec '
		. "$ROOT/tests/guest/support/preemptible.sh"
		record() { ktrail record --tracer-name ktrail -o trace "$@"; }
		insmod ktrail.ko
		record_preemptible'
	# In those kernels a system call's tracepoint leaves preemption on, unlike here.
	check_preemptible sched_process_exec
}
