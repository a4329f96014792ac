# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# A numbered load on both CPUs, recorded by the session "s".

# create_session OPTION...
create_session() {
	ktrail create s --tracer-name ktrail "$@"
	ktrail enable s syscall_entry_getpriority -f 'which > 2'
}

# start_load [BURST]: see call-flood. Returns once each CPU has made a call.
start_load() {
	load_pids=()
	rm -f started.?
	for cpu in 0 1; do
		STARTED=started.$cpu taskset -c "$cpu" nice -n 19 \
			call-flood 1000 "$@" >"calls.$cpu" &
		load_pids+=($!)
	done
	wait_for '[[ -e started.0 && -e started.1 ]]'
	wait_for '(($(session_count recorded) > 100))'
}

stop_load() {
	kill "${load_pids[@]}"
	wait "${load_pids[@]}"
	cat calls.? >"$OUT/calls"
}

# session_count recorded|lost
session_count() {
	ktrail status s --json | sed -n "s/.*\"$1\": *\([0-9]*\).*/\1/p"
}

# check_numbers DIR: every call is there once and in order, or counted as lost.
# Prints the number that were lost.
check_numbers() {
	babeltrace2 "$1" >text 2>warnings || fail "$(<warnings)"
	awk -f "$ROOT/tests/guest/support/numbers.awk" calls text warnings
}

# check_unbroken DIR: no call is missing between a writer's first and its last.
# Prints the number of calls.
check_unbroken() {
	decode "$1" | awk '/ syscall_entry_getpriority: / {
		writer = $(NF - 4)
		if (writer in last && $(NF - 1) != last[writer] + 1) {
			print "out of turn: " $0 >"/dev/stderr"
			exit 1
		}
		last[writer] = $(NF - 1)
		calls++
	}
	END { print calls + 0 }'
}
