# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: stuck_program max_size 100_rotations packed_chunks closed_standard rotate_reaches
# long: two_pid rotate_works rotate_of
# Chunks: closing, deleting, packing and handing over.
# no-debug: it is about the consumer

. "$ROOT/tests/guest/support/kernel.sh"
. "$ROOT/tests/guest/support/load.sh"
. "$ROOT/tests/guest/support/chunks.sh"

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
	local chunk calls sum=0

	tar -xf trace.tar
	assert_nothing_lost
	for chunk in trace/chunk-*; do
		(($(cat "$chunk"/kernel_? | wc -c) <= 16384)) || fail "$chunk is large"
		calls=$(check_unbroken "$chunk")
		sum=$((sum + calls))
	done
	assert_eq "$sum" "$(wc -l <text)" 'events in the chunks'
}

test_chunks_close_on_demand_and_by_time() {
	local closed

	ktrail create s --tracer-name ktrail
	expect_failure 1 'has no ktrail-consumerd' ktrail rotate s
	consume --rotate --flush-period 0
	ktrail mark one
	closed=$(ktrail rotate s)
	assert_eq "$closed" chunk-000001
	closed=$(ktrail rotate s)
	assert_eq "$closed" ''
	ktrail mark two
	kill -TERM "$consumer"
	wait "$consumer"

	ktrail-consumerd s -o trace --rotate-time 100ms --flush-period 0 --daemon
	ktrail mark three
	wait_for "grep -rq three trace/chunk-000003"
	ktrail mark four
	stop_consumed s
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

test_each_chunk_has_a_state_dump_and_the_statements() {
	ktrail create s --pid 1
	ktrail enable s 'lttng_statedump_*'
	consume --rotate --flush-period 20ms
	ktrail rotate s
	wait_for grep -rqs kthreadd trace/chunk-000002
	stop_consumed s
	keep trace
}

verify_each_chunk_has_a_state_dump_and_the_statements() {
	local chunk

	for chunk in trace/chunk-00000{1,2}; do
		assert_match 'name = "kthreadd"' "$(decode "$chunk")"
		assert_match 'kept_001: [0-9]+ scope pids=1$' \
			"$(decode "$chunk" -c sink.text.details)"
	done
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
	local calls

	calls=$(check_unbroken trace)
	((calls > 5000)) || fail 'too little was kept'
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
	assert_nothing_lost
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
	assert_nothing_lost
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

test_rotate_reaches_a_consumer_in_a_container() {
	local closed

	ktrail create s
	ktrail start s
	unshare -pfn --mount-proc ktrail-consumerd s -o trace --rotate &
	wait_for '[[ -e trace/chunk-000001/metadata ]]'
	ktrail mark one
	closed=$(timeout $((10 * KTRAIL_SLOWDOWN)) ktrail rotate s)
	assert_eq "$closed" chunk-000001
	expect_failure 1 "in the consumer's container" \
		unshare -pf --mount-proc ktrail rotate s
	ktrail stop s
	wait $!
}

test_rotate_works_in_a_pid_namespace_and_sigusr2_still_does() {
	local closed

	ktrail create s
	consume --rotate
	ktrail mark one
	closed=$(timeout $((10 * KTRAIL_SLOWDOWN)) unshare -pf --mount-proc ktrail rotate s)
	assert_eq "$closed" chunk-000001
	ktrail mark two
	kill -USR2 "$consumer"
	wait_for grep -rqs two trace/chunk-000002
	ktrail mark three
	closed=$(ktrail rotate s)
	assert_eq "$closed" chunk-000003
}

test_rotate_of_the_flight_recorder_is_refused_at_once() {
	echo "events = mark
		buffer_size = 64k
		directory = $PWD/store" >conf
	ktrail service start --config conf
	ktrail service watch --config conf &
	wait_for is_attached flight-recorder
	expect_failure 1 "writes no chunks; 'ktrail snapshot'" \
		timeout $((10 * KTRAIL_SLOWDOWN)) ktrail rotate flight-recorder
	# The recorder outlasts a stop of its session.
	ktrail stop flight-recorder 2>log &
	wait_for '[[ $(ktrail status flight-recorder) == *stopped* ]]'
	kill $! 2>/dev/null || true
	ktrail start flight-recorder
	is_attached flight-recorder
}

test_closed_standard_descriptors_do_no_harm() {
	ktrail create s
	ktrail start s
	ktrail-consumerd s -o trace --daemon <&- >&- 2>&-
	ktrail create box --overwrite --buffer-size 64k >&-
	ktrail start box
	ktrail snapshot box -o shot 2>&-
	ktrail status >&-
	ktrail mark only
	is_attached
	stop_consumed s
	keep trace
}

verify_closed_standard_descriptors_do_no_harm() {
	decode trace >text
	assert_eq "$(sed 's/.* text = //' text)" '"only" }'
	ktrail view trace <&- >&- 2>&-
}

test_removed_directory_is_a_failure() {
	expect_failure 1 "directory 'plain' was removed" \
		ktrail record -e mark -o plain -- rm -r plain
	expect_failure 1 "directory 'chunks' was removed" \
		ktrail record -e mark -o chunks --rotate -- rm -r chunks
	expect_failure 1 "'files/kernel_.' was removed" ktrail record -e mark \
		-o files -- sh -c 'rm files/kernel_*; ktrail mark lost'
}

test_two_pid_namespaces_record_at_once() {
	unshare -pf --mount-proc ktrail record -e mark -o outer -- \
		unshare -pf --mount-proc ktrail record -e mark -o inner -- \
		ktrail status >sessions
	assert_match '^record-1: ' "$(<sessions)"
	assert_match '^record-1-2: ' "$(<sessions)"
}

test_two_pid_namespaces_may_want_the_same_brief_session() {
	local name

	for name in {list,snapshot,check}-1; do
		ktrail create "$name"
	done
	ktrail create s --overwrite
	ktrail enable s mark
	ktrail start s
	echo 'events = mark' >conf

	assert_match vfs_read "$(unshare -pf --mount-proc ktrail list kprobe:vfs_read)"
	assert_match 'conf is valid' \
		"$(unshare -pf --mount-proc ktrail doctor --config conf || true)"
	unshare -pf --mount-proc ktrail snapshot s -o snapshot
	assert_match statedump_process "$(ktrail view snapshot)"
}
