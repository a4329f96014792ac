# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the tests of the module.

# shellcheck disable=SC2034 # for the test files
TRACEFS=/sys/kernel/tracing

# record OPTION... -- COMMAND...: into ./trace, which is kept. Under LTTng's
# name Babeltrace would forgive some faults.
record() {
	ktrail record --tracer-name ktrail -c none -o trace "$@"
	keep trace
}

# enable_bridged SESSION EVENT: through the bridge, though it has a generated probe.
enable_bridged() {
	echo 0 >/sys/module/ktrail/parameters/generated
	ktrail enable "$@"
	echo 1 >/sys/module/ktrail/parameters/generated
}

load_test_module() {
	insmod "$KTRAIL_KMODS/ktrail_test.ko"
}

# skip_on_debug_kernel REASON
skip_on_debug_kernel() {
	! is_debug_kernel || skip "$1"
}

is_debug_kernel() {
	[[ -e /proc/lockdep ]]
}

need_lockdown() {
	mount -t securityfs none /sys/kernel/security 2>/dev/null || true
	[[ -e /sys/kernel/security/lockdown ]] || skip 'this kernel has no lockdown'
}

# emit COMMAND NUMBER: see tests/kmod.
emit() {
	echo "$2" >"/sys/kernel/debug/ktrail_test/$1"
}
export -f emit

# ./trace as lines of "NAME cpu=N FIELD=VALUE...", with
# structures and arrays flattened.
events() {
	decode trace --no-delta | flatten
}

flatten() {
	sed -E 's/^\[[^]]*\] (ktrail-vm )?([^ ]*): \{ cpu_id/\2 cpu/
		s/ = /=/g; s/ ?[{}],?|,//g; s/ +/ /g'
}

# has REGEX: a line of ./text matches.
has() {
	grep -qE -e "$1" text ||
		fail "no event matches '$1'; near it: $(grep -m 5 "${1%% *} " text)"
}

# record_storm EVENTS OPTION...: EVENTS from each CPU's task, and the rest.
record_storm() {
	load_test_module
	record -e test_numbered "${@:2}" -- bash -c "emit storm $1"
	cat /sys/kernel/debug/ktrail_test/emitted >"$OUT/emitted"
}

# Prints the number of events lost. With overwritten=1, packets may be missing.
check_storm() {
	babeltrace2 trace >text 2>warnings
	awk -v overwritten="${overwritten-}" \
		-f "$ROOT/tests/guest/support/storm.awk" emitted text warnings
}

# check_counted EVENT WRITER-FIELD NUMBER-FIELD <TEXT: each writer's numbers are
# 0, 1, 2 and so on. Prints "WRITER COUNT" for each.
check_counted() {
	awk -F'[ ,]+' -v event="$1:" -v writer="$2" -v number="$3" '
		index($0, event) {
			for (i = 1; i < NF; i++)
				if ($(i + 1) == "=")
					field[$i] = $(i + 2)
			if (field[number] != count[field[writer]]++) {
				print "out of turn: " $0 >"/dev/stderr"
				exit 1
			}
		}
		END { for (w in count) print w, count[w] }' | sort -n
}
