# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Tests of the latency events and of the kernel's log that every kernel gets.

# shellcheck source=tests/guest/support/planted.sh
. "$ROOT/tests/guest/support/planted.sh"

record_latencies_and_raw_events() {
	local loop disk

	loop=$(make_loop_disk image)
	disk=$(make_delayed_disk "$loop" 2)
	ktrail record --buffer-size 16M -c tid,irq_context -o trace -e 'latency_*,syscall:*' \
		-e 'sched_switch,sched_wak*,timer_hrtimer_*,block_rq_issue,block_rq_complete' \
		-e block_bio_queue,block_bio_complete -- sh -ec "ktrail mark begin
		planted disk $disk & planted overlap $loop & planted inversion; wait
		ktrail mark end"
	dmsetup remove --noudevsync delayed
	losetup --detach "$loop"
	keep trace
}

check_latencies_equal_raw_events() {
	decode trace --clock-cycles --no-delta >text
	python3 -B "$ROOT/tests/guest/support/same_durations.py" <text >counts
	assert_match '^block=[0-9]{2,} runnable=[0-9]+ syscall=[0-9]{3,} timer=[0-9]{2,} wakeup=[0-9]{2,}$' \
		"$(<counts)"
	# A worker issues the loop device's requests.
	has 'latency_block: .* comm = "reader1", dev = [0-9]+, bytes = 4096, .*"loop0"'
	has 'latency_block: .* comm = "planted", .*"dm-0"'
}

record_log_and_marker() {
	dmesg --clear
	ktrail record -e 'kernel_log,trace_marker' -o trace -- bash -ec '
		for level in 3 4 6 7; do echo "<$level>level $level" >/dev/kmsg; done
		printf "<14>one\ntwo\n" | dd of=/dev/kmsg bs=12 iflag=fullblock status=none
		echo marked >/sys/kernel/tracing/trace_marker
		echo h >/proc/sysrq-trigger'
	dmesg --syslog --raw >logged
	keep trace logged
}

check_log_is_dmesgs() {
	ktrail export trace -e kernel_log | jq -r '.fields |
		"\(.facility) \(.level) \(.log_time / 1000) \(.text)"' >ours
	perl -ne '/^<(\d+)>\[ *(\d+)\.(\d+)\] (.*)/ and
		printf "%d %d %d %s\n", $1 / 8, $1 % 8, "$2$3", $4' logged | diff - ours
	assert_match '^1 7 [0-9]+ level 7$' "$(<ours)"
	assert_match '^1 6 [0-9]+ two$' "$(<ours)"
	assert_match '^0 6 [0-9]+ sysrq: HELP' "$(<ours)"
	assert_match 'trace_marker: .* text = "marked" ' "$(decode trace)"
}
