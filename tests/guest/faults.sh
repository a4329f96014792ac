# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: kills_in_rotation disk_that_fills_between 50_kills disk_that_stays only_its_own
# long: refusal_to_resume half_a_packet disk_that_fills_and
# timeout: 300
# A consumer that is killed, and a disk that fills.
# no-debug: it is about the consumer, and the soak kills consumers there

. "$ROOT/tests/guest/support/kernel.sh"
. "$ROOT/tests/guest/support/load.sh"

# kill_consumers COUNT OPTION...: each at a seeded moment, some in their start.
kill_consumers() {
	local i status

	RANDOM=7
	for ((i = 0; i < $1; i++)); do
		ktrail-consumerd s -o trace --flush-period 5ms "${@:2}" &
		((i % 5)) || wait_for is_attached
		sleep "$((RANDOM % 300 + 60))e-3"
		kill -KILL $!
		wait $! && status=0 || status=$?
		assert_eq "$status" 137 "the consumer's status"
	done
	assert_match '^s: running, .* no consumer attached' "$(ktrail status s)"
}

drain_and_keep() {
	stop_load
	ktrail stop s
	ktrail-consumerd s -o trace
	ktrail check trace
	keep trace
}

test_50_kills_lose_nothing_with_large_buffers() {
	create_session --packet-size 4k --buffer-size 16M
	ktrail start s
	start_load 50
	kill_consumers 50
	[[ -s trace/kernel_0 ]] || fail 'no consumer lived to store a packet'
	drain_and_keep
}

verify_50_kills_lose_nothing_with_large_buffers() {
	assert_eq "$(check_numbers trace)" 0 'lost'
}

test_kills_in_rotation_lose_only_what_is_counted() {
	create_session --buffer-size 16k
	ktrail start s
	start_load 100
	kill_consumers 20 --rotate-size 20k --checksum
	drain_and_keep
}

verify_kills_in_rotation_lose_only_what_is_counted() {
	(($(check_numbers trace) > 0)) || fail 'the buffers never overflowed'
}

# What a kill in the middle of a write leaves.
test_half_a_packet_is_trimmed() {
	create_session --packet-size 4k
	ktrail start s
	start_load 50
	ktrail-consumerd s -o trace &
	wait_for '[[ -s trace/kernel_0 ]]'
	kill -TERM $!
	wait $!
	head -c 1000 trace/kernel_0 >half
	cat half >>trace/kernel_0
	drain_and_keep
}

verify_half_a_packet_is_trimmed() {
	assert_eq "$(check_numbers trace)" 0 'lost'
}

test_only_its_own_trace_is_resumed() {
	ktrail create s
	ktrail create other
	ktrail-consumerd s -o trace &
	wait_for '[[ -s trace/metadata ]]'
	expect_failure 1 'already has a consumer' ktrail-consumerd s -o trace
	kill -TERM $!
	wait $!
	expect_failure 1 'is not empty' ktrail-consumerd other -o trace
	expect_failure 1 'begun without rotation' \
		ktrail-consumerd s -o trace --compress

	echo secret >victim
	ln -sf "$PWD/victim" trace/kernel_0
	expect_failure 1 'trace/kernel_0' ktrail-consumerd s -o trace
	ln -f victim trace/kernel_0
	expect_failure 1 'trace/kernel_0' ktrail-consumerd s -o trace
	assert_eq "$(<victim)" secret
	[[ -s trace/metadata ]] || fail 'the refusal removed the trace'
}

test_refusal_to_resume_keeps_the_open_chunk() {
	ktrail create s
	ktrail-consumerd s -o trace --rotate &
	wait_for '[[ -s trace/chunk-000001/metadata ]]'
	kill -TERM $!
	wait $!

	mkdir trace/chunk-000002
	seq 100 >trace/chunk-000002/kernel_0
	expect_failure 1 'is damaged at byte 0' ktrail-consumerd s -o trace
	assert_eq "$(<trace/chunk-000002/kernel_0)" "$(seq 100)"
}

# fill_and_free OPTION...
fill_and_free() {
	local round

	mkdir disk
	mount -t tmpfs -o size=32M none disk
	create_session --buffer-size 64k
	ktrail-consumerd s -o disk/trace "$@" 2>log &
	local consumer=$!
	ktrail start s
	start_load 200
	for round in 1 2; do
		cat /dev/zero >disk/filler 2>/dev/null || true
		wait_for "((\$(grep -c 'trying again' log) >= $round))"
		wait_for "((\$(session_count lost) > $(session_count lost) + 1000))"
		cp -r disk/trace "$OUT/full-$round"
		rm disk/filler
		wait_for "((\$(grep -c 'writing to .* again' log) >= $round))"
	done
	stop_load
	ktrail stop s
	wait "$consumer"
	assert_match "cannot write 'disk/trace/.*': No space left" "$(<log)"
	keep disk/trace log
	umount disk
}

check_gap() {
	local lost

	lost=$(check_numbers trace)
	((lost > 2000)) || fail "only $lost were lost"
	assert_match " $lost lost" "$(<log)"
	(($(wc -l <log) < 30)) || fail "the log repeats itself: $(<log)"
}

test_disk_that_fills_and_is_freed_leaves_a_counted_gap() { fill_and_free; }
verify_disk_that_fills_and_is_freed_leaves_a_counted_gap() {
	check_gap
	decode_lossy full-2 >/dev/null
}

test_disk_that_fills_between_chunks_leaves_a_counted_gap() {
	fill_and_free --rotate-size 100k
}
verify_disk_that_fills_between_chunks_leaves_a_counted_gap() { check_gap; }

test_disk_that_stays_full_is_a_failure_with_the_count() {
	mkdir disk
	mount -t tmpfs -o size=256k none disk
	expect_failure 1 "cannot write 'disk/trace/kernel_0': No space left" \
		bash -c "ktrail record -e syscall_entry_getpriority -f 'which > 2' \
			--buffer-size 64k -o disk/trace -- \
			taskset 1 call-flood 2 >calls 2> >(tee log >&2)"
	keep disk/trace calls log
	umount disk
}

verify_disk_that_stays_full_is_a_failure_with_the_count() {
	local recorded calls

	recorded=$(decode_lossy trace | wc -l)
	calls=$(cut -d' ' -f2 calls)
	assert_match "ends early: $recorded events recorded, $((calls - recorded)) lost" \
		"$(<log)"
}
