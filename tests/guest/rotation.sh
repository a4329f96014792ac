# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: stuck_program max_size
# Chunks: closing, deleting, packing and handing over.

. "$ROOT/tests/guest/support/kernel.sh"
. "$ROOT/tests/guest/support/load.sh"

# consume OPTION...
consume() {
	ktrail-consumerd s -o trace "$@" 2>log &
	consumer=$!
	wait_for is_attached
	ktrail start s
}

finish_trace() {
	stop_load
	ktrail stop s
	wait "$consumer" || fail "$(<log)"
}

# hook NAME BODY
hook() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

test_100_rotations_lose_nothing() {
	create_session --packet-size 4k
	consume --rotate-size 16k --checksum
	start_load 200
	wait_for '[[ -d trace/chunk-000102 ]]'
	finish_trace
	ktrail check trace
	tar -cf "$OUT/trace.tar" trace
}

verify_100_rotations_lose_nothing() {
	local chunk sum=0

	tar -xf trace.tar
	assert_eq "$(check_numbers trace)" 0 'lost'
	for chunk in trace/chunk-*; do
		(($(cat "$chunk"/kernel_? | wc -c) <= 16384)) || fail "$chunk is large"
		sum=$((sum + $(check_unbroken "$chunk")))
	done
	assert_eq "$sum" "$(wc -l <text)" 'events in the chunks'
}

test_chunks_close_on_demand_and_by_time() {
	ktrail create s --tracer-name ktrail
	expect_failure 1 'has no ktrail-consumerd' ktrail rotate s
	consume --rotate --flush-period 0
	ktrail mark one
	assert_eq "$(ktrail rotate s)" chunk-000001
	assert_eq "$(ktrail rotate s)" ''
	ktrail mark two
	kill -TERM "$consumer"
	wait "$consumer"

	ktrail-consumerd s -o trace --rotate-time 100ms --flush-period 0 --daemon
	ktrail mark three
	wait_for "grep -rq three trace/chunk-000003"
	ktrail mark four
	ktrail stop s
	keep trace

	ktrail start s
	ktrail-consumerd s -o flat --daemon
	expect_failure 1 'writes no chunks' ktrail rotate s
}

verify_chunks_close_on_demand_and_by_time() {
	local chunk

	assert_eq "$(for chunk in trace/*; do
		decode "$chunk" | grep -o '"[a-z]*"' | paste -sd+
	done | xargs)" 'one two three four'
}

test_max_size_deletes_the_oldest_chunks() {
	local size

	create_session --packet-size 4k
	consume --max-size 200k
	start_load 200
	until compgen -G 'trace/chunk-0000[3-9]?'; do
		kill -STOP "$consumer"
		size=$(find trace -type f -printf '%s\n' 2>/dev/null |
			awk '{ n += $1 } END { print n }') || true
		kill -CONT "$consumer"
		((size <= 204800 + 100)) || fail "the trace has $size bytes"
		sleep 0.1
	done
	finish_trace
	[[ ! -e trace/chunk-000001 ]] || fail 'the oldest chunk is still there'
	keep trace
}

verify_max_size_deletes_the_oldest_chunks() {
	(($(check_unbroken trace) > 5000)) || fail 'too little was kept'
}

test_packed_chunks_reach_the_program_in_order() {
	hook 'ship it' 'echo "$# $1" >>handed; cp "$1" shipped/; exit 3'
	mkdir shipped
	create_session --packet-size 4k
	consume --rotate-size 64k --compress --on-chunk './ship it'
	start_load 200
	wait_for '[[ -e shipped/chunk-000003.tar.zst ]]'
	finish_trace
	assert_eq "$(<handed)" "$(printf '1 %s\n' trace/*)"
	assert_match "'./ship it' failed for .* status 3" "$(<log)"
	ktrail check trace
	keep shipped
}

verify_packed_chunks_reach_the_program_in_order() {
	local chunk

	mkdir trace
	for chunk in shipped/*.tar.zst; do
		tar -C trace -xf "$chunk"
	done
	assert_eq "$(check_numbers trace)" 0 'lost'
}

test_stuck_program_stalls_nothing_and_misses_nothing() {
	hook stuck 'until [ -e go ]; do sleep 0.1; done; echo "$1" >>handed'
	create_session --packet-size 4k
	consume --rotate-size 32k --on-chunk ./stuck
	start_load 200
	wait_for '[[ -d trace/chunk-000005 ]]'
	kill -KILL "$consumer"
	wait "$consumer" || true
	ktrail-consumerd s -o trace --rotate-size 32k --on-chunk ./stuck 2>log &
	consumer=$!
	wait_for '[[ -d trace/chunk-000010 ]]'
	touch go
	finish_trace
	wait_for '[[ $(<handed) == "$(printf "%s\n" trace/*)" ]]'
	keep trace
}

verify_stuck_program_stalls_nothing_and_misses_nothing() {
	assert_eq "$(check_numbers trace)" 0 'lost'
}

test_mistakes_are_refused() {
	ktrail create s
	expect_failure 2 "cannot run 'gzip -9'" \
		ktrail-consumerd s -o t --on-chunk 'gzip -9'
	expect_failure 2 'must hold two chunks' \
		ktrail record -o t --max-size 1M --rotate-size 1M
	expect_failure 2 "did you mean '--compress'" ktrail record -o t --compess
	expect_failure 2 '--rotate-size is 0' ktrail-consumerd s -o t --rotate-size 0
}
