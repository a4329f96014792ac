# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: loss_is_exact_with_8_kib_and four_contexts_lose_nothing_with_header reader_is_woken
# long: time_is_right preempted_writers four_contexts_lose_nothing_with_default
# The rings in a running kernel, fed by tests/kmod.
# vm: --append preempt=full

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

# Babeltrace 1.5 must find as many events as 2.0.
check_both_readers() {
	assert_eq "$(decode1_lossy trace | wc -l)" "$(decode_lossy trace | wc -l)"
}

test_four_contexts_lose_nothing_with_default_buffers() {
	record_storm 30000 --header-type 1
}

verify_four_contexts_lose_nothing_with_default_buffers() {
	lost=$(check_storm)
	assert_eq "$lost" 0 lost
	check_both_readers
}

test_four_contexts_lose_nothing_with_header_type_2() {
	record_storm 30000 --header-type 2
}

verify_four_contexts_lose_nothing_with_header_type_2() {
	verify_four_contexts_lose_nothing_with_default_buffers
}

test_four_contexts_count_their_loss_exactly_with_8_kib() {
	record_storm 300000 --header-type 1 --buffer-size 8k
}

verify_four_contexts_count_their_loss_exactly_with_8_kib() {
	lost=$(check_storm)
	((lost > 0)) || fail "the buffers were never full"
	check_both_readers
}

test_loss_is_exact_with_8_kib_and_header_type_2() {
	record_storm 300000 --header-type 2 --buffer-size 8k
}

verify_loss_is_exact_with_8_kib_and_header_type_2() {
	verify_four_contexts_count_their_loss_exactly_with_8_kib
}

test_flushes_from_another_cpu_disturb_no_writer() {
	taskset -pc 0 "$BASHPID"
	record_storm 60000 --flush-period 2ms --packet-size 64k
}

verify_flushes_from_another_cpu_disturb_no_writer() {
	local at=0 flushed=0 content packet

	check_storm
	# Only a flush, and the stop, close a packet that has room left.
	while ((at < $(stat -c %s trace/kernel_1))); do
		read -r content packet < <(od -An -tu8 -j $((at + 48)) -N16 trace/kernel_1)
		((content / 8 > 60000)) || ((++flushed))
		((at += packet / 8))
	done
	((flushed > 3)) || fail "only $flushed packets were closed early"
}

test_overwrite_mode_keeps_the_newest_events() {
	load_test_module
	ktrail create s --overwrite --buffer-size 64k --tracer-name ktrail
	ktrail enable s test_numbered
	ktrail start s
	emit storm 30000
	ktrail stop s
	ktrail-consumerd s -o trace
	keep trace
	cat /sys/kernel/debug/ktrail_test/emitted >"$OUT/emitted"
}

verify_overwrite_mode_keeps_the_newest_events() {
	rm trace/state_0
	overwritten=1 check_storm
	babeltrace2 --no-delta trace 2>/dev/null | flatten >text
	# The last event of a CPU is the last of one of its contexts.
	for cpu in 0 1; do
		read -r context number < <(grep "^test_numbered cpu=$cpu " text |
			tail -n 1 | awk -F'[ =]' '{ print $5, $9 }')
		grep "^$cpu $context $((number + 1)) " emitted
	done
	(($(wc -l <text) < 10000)) || fail "nothing was overwritten"
}

test_ids_above_30_are_read_back_with_either_header() {
	load_test_module
	for type in 1 2; do
		ktrail record --tracer-name ktrail -o "$type" -e 'test_many_*' \
			--header-type "$type" -- bash -c 'emit many 1; emit many 1'
	done
	keep 1 2
}

verify_ids_above_30_are_read_back_with_either_header() {
	for i in {0..39} {0..39}; do
		printf 'test_many_%02d %d\n' "$i" "$i"
	done >expected
	for reader in decode decode1; do
		for type in 1 2; do
			$reader "$type" | sed -E 's/.* (test_.*):.* ([0-9]+) }/\1 \2/' |
				diff expected -
		done
	done
	grep -q 'size = 27' 1/metadata
}

# The sleeps are the subject: gaps just over 2^27 ns and 2^32 ns.
test_time_is_right_after_a_long_silence() {
	load_test_module
	ktrail create s --header-type 1 --tracer-name ktrail
	ktrail create t --header-type 2 --tracer-name ktrail
	for session in s t; do
		ktrail enable "$session" test_clock
		ktrail start "$session"
	done
	taskset -c 0 bash -c 'for gap in 0 0.14 0.3 4.3 0; do
		sleep $gap; emit clock 1; emit clock 1; done'
	for session in s t; do
		ktrail stop "$session"
		ktrail-consumerd "$session" -o "$session"
	done
	keep s t
}

# stamps_are_exact TRACE COUNT: each lies between its own event's reading of the
# kernel's clock and the next's.
stamps_are_exact() {
	decode "$1" --clock-cycles | awk -F'[][ ]+' -v count="$2" '
		$2 < $(NF - 1) || $(NF - 1) < stamp { print; wrong = 1 }
		{ stamp = $2 + 0 }
		END { exit wrong || NR != count }'
}

verify_time_is_right_after_a_long_silence() {
	stamps_are_exact s 10
	stamps_are_exact t 10
}

test_time_follows_slews_steps_and_other_clock_sources() {
	local source=/sys/devices/system/clocksource/clocksource0/current_clocksource

	load_test_module
	record -e test_clock -- taskset -c 0 bash -ec 'clocks() { emit clocks 300; }
		clocks
		for ppm in 500 -500 0; do provoke slew $ppm; clocks; done
		date -s "1 minute" >/dev/null; clocks
		for name in acpi_pm "$(<$0)"; do
			echo "$name" >$0
			[[ $(<$0) == "$name" ]]
			clocks
		done' "$source"
}

verify_time_follows_slews_steps_and_other_clock_sources() {
	stamps_are_exact trace 2100
}

test_null_string_is_recorded_as_such() {
	load_test_module
	record -e test_string -- bash -c 'emit null_string 1'
}

verify_null_string_is_recorded_as_such() {
	assert_match '^test_string cpu=. text="\(null\)" guard=0x5AFE5AFE$' "$(events)"
}

test_changing_string_fills_exactly_its_reservation() {
	load_test_module
	record -e test_string -- taskset -c 0 bash -c 'emit changing_string 4000'
}

verify_changing_string_fills_exactly_its_reservation() {
	events >text
	assert_eq "$(wc -l <text)" 4000
	assert_eq "$(grep -cE ' text="xxx(.{197})?" guard=0x5AFE5AFE$' text)" 4000
}

# Of a packet's 4096 bytes, 84 are its header, 4 the event's and 1 stays free.
test_empty_and_largest_events_fit_and_larger_ones_are_counted() {
	load_test_module
	record -e test_sized,test_empty --packet-size 4k --header-type 1 -- \
		taskset -c 0 bash -c 'emit empty 3000
			for size in 4 4007 4008 4096 1000000 4007; do
				emit sized $size; done'
}

verify_empty_and_largest_events_fit_and_larger_ones_are_counted() {
	babeltrace2 trace >text 2>warnings
	assert_eq "$(grep -c test_empty text)" 3000
	assert_eq "$(grep -oP 'length = \K\d+' text | xargs)" '0 4003 4003'
	assert_eq "$(awk '{ lost += $4 } END { print lost }' warnings)" 3
}

test_preempted_writers_share_a_ring_safely() {
	grep -q '(full)' /sys/kernel/debug/sched/preempt
	load_test_module
	record -e test_counted --buffer-size 16M -- bash -c '
		for i in 1 2 3 4 5 6; do emit counted 40000 & done; wait'
}

verify_preempted_writers_share_a_ring_safely() {
	decode trace | check_counted test_counted writer number >counts
	assert_eq "$(grep -c ' 40000$' counts)" 6
}

# Each small packet that closes wakes the consumer, here with the run queue
# locked or from an NMI. A direct wake-up would deadlock.
test_reader_is_woken_from_the_scheduler_and_from_nmi() {
	load_test_module
	record -e 'sched_*,test_numbered,x86_irq_vectors_*' --buffer-size 16k \
		--packet-size 4k -- bash -c 'bench-load switch 3000; emit storm 20000'
}

verify_reader_is_woken_from_the_scheduler_and_from_nmi() {
	decode_lossy trace --no-delta | flatten >text
	has '^x86_irq_vectors_irq_work_entry '
	has '^sched_waking .*comm="ktrail'
	(($(cat trace/*_[01] | wc -c) > 4 * 16384)) || fail "nothing was drained"
}

# A consumer that comes after the step must date the events by the new clock.
test_step_of_the_wall_clock_reaches_the_metadata() {
	ktrail create s --tracer-name ktrail
	ktrail enable s sched_switch
	ktrail start s
	date -s '+400 days' +%s >"$OUT/now"
	sleep 0.01
	ktrail stop s
	date -s '-400 days'
	ktrail-consumerd s -o trace
	keep trace
}

verify_step_of_the_wall_clock_reaches_the_metadata() {
	local last

	last=$(decode trace --clock-seconds | sed -n '$s/^\[\([0-9]*\).*/\1/p')
	((last >= $(<now) && last < $(<now) + 3600)) ||
		fail "the last event is dated $last, not $(<now)"
}
