# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: terminal_shows small_buffers
# ktrail record: its trace, its summary, its command and its ways to end.

is_recording() {
	[[ $(ktrail status) == *running* ]]
}

# number_before WORDS FILE
number_before() {
	grep -oE "[0-9]+ $1" "$2" | cut -d ' ' -f 1
}

test_default_recording_matches_its_summary() {
	ktrail record --tracer-name ktrail --buffer-size 16M -- ls / 2>summary
	assert_match '^ktrail: [0-9]+ events recorded, 0 lost, .* in ktrail-[0-9]{8}-[0-9]{6}$' \
		"$(<summary)"
	assert_eq "$(wc -l <summary)" 1
	mv ktrail-* trace
	assert_eq "$(stat -c '%a %n' trace trace/* | xargs)" \
		'700 trace 600 trace/kernel_0 600 trace/kernel_1 600 trace/metadata'
	assert_match "uuid = \"$(</proc/sys/kernel/random/boot_id)\"" \
		"$(<trace/metadata)"
	date +%s >now
	keep trace summary now
}

verify_default_recording_matches_its_summary() {
	local name first

	decode trace --clock-seconds >text
	assert_eq "$(wc -l <text)" "$(number_before 'events recorded' summary)"
	assert_eq "$(decode1 trace | wc -l)" "$(wc -l <text)"
	for name in sched_switch sched_process_exec syscall_entry_openat \
		lttng_statedump_process_state kmem_mm_page_alloc; do
		grep -q " $name: " text || fail "no $name"
	done
	grep -q 'tracer_name = "ktrail"' trace/metadata
	first=$(sed -En '1s/^\[([0-9]+).*/\1/p' text)
	((first <= $(<now) && first > $(<now) - 60)) || fail "time is $first"
}

test_exit_status_is_the_commands() {
	local record=(ktrail record -e sched_switch -o)

	expect_failure 7 'events recorded' "${record[@]}" a -- sh -c 'exit 7'
	# shellcheck disable=SC2016
	expect_failure 137 'events recorded' "${record[@]}" b -- sh -c 'kill -9 $$'
	expect_failure 127 "cannot run 'absent'" "${record[@]}" c -- absent
	expect_failure 126 "cannot run '/dev/null'" "${record[@]}" d -- /dev/null
	assert_eq "$(echo *)" 'a b'
}

test_command_inherits_no_descriptor_signal_mask_or_limit() {
	local look='ls /proc/self/fd; grep SigBlk /proc/self/status; ulimit -n'

	ulimit -Sn 200
	assert_eq "$(ktrail record -e sched_switch -o trace -- bash -c "$look")" \
		"$(bash -c "$look")"
}

test_duration_ends_the_recording_and_the_command() {
	ktrail record -e sched_switch --duration 300ms -o alone
	ktrail record -e sched_switch --duration 300ms -o trace -- sleep 1000
	[[ -s alone/kernel_0 || -s alone/kernel_1 ]] || fail 'nothing recorded'
}

test_signal_finishes_the_trace() {
	local status=0

	ktrail record -e sched_switch -o alone 2>summary &
	wait_for is_recording
	kill -INT $!
	wait $!

	ktrail record -e sched_switch -o trace -- sleep 1000 &
	wait_for "pgrep -P $! -x sleep"
	kill -TERM $!
	wait $! || status=$?
	assert_eq "$status" 143
	keep alone trace summary
}

verify_signal_finishes_the_trace() {
	assert_eq "$(decode alone | wc -l)" \
		"$(number_before 'events recorded' summary)"
	assert_match 'sched_switch' "$(decode trace)"
}

test_killed_recorder_leaves_nothing_enabled() {
	ktrail record -e sched_switch -o trace -- sleep 1000 &
	wait_for "pgrep -P $! -x sleep"
	is_recording
	kill -KILL $!
	# shellcheck disable=SC2016
	wait_for '[[ $(ktrail status) == "no sessions" ]]'
}

test_terminal_shows_a_live_line() {
	script -qec 'ktrail record -e sched_switch --duration 1s -o trace' \
		/dev/null >screen
	assert_match 'recording for 0s: [0-9]+ events, 0 lost, .* written' \
		"$(<screen)"
	assert_match $'\r\e\\[Kktrail: [0-9]+ events recorded' "$(<screen)"
}

test_own_system_calls_are_left_out() {
	local record=(ktrail record -e 'syscall:pwritev*' --flush-period 20ms)

	record+=(-e sched_switch --duration $((300 * KTRAIL_SLOWDOWN))ms)
	"${record[@]}" -o without
	"${record[@]}" -o with --own-syscalls
	keep with without
}

verify_own_system_calls_are_left_out() {
	assert_match syscall_entry_pwritev "$(decode with)"
	decode without >text
	assert_eq "$(grep -c syscall_ text)" 0
}

# The buffer holds about 50 ms of this load: a consumer on a timer loses most.
test_small_buffers_are_drained_packet_by_packet() {
	mkfifo fifo
	# On one CPU, so that the host cannot stall the consumer alone.
	taskset 1 ktrail record -e syscall_entry_write --buffer-size 16k --packet-size 4k \
		--flush-period 0 -o trace 2>summary -- bash -c "
		for ((i = 0; i < 6000; i++)); do
			echo
			((i % 50)) || read -rt 0.005 || :
		done >/dev/null <>fifo"
	(($(number_before 'events recorded' summary) > 5000)) ||
		fail "$(<summary)"
}

test_overwrite_keeps_the_end_of_the_run() {
	ktrail record --overwrite --buffer-size 32k -o trace 2>summary \
		-e syscall_entry_write,sched_process_exit -- taskset 1 \
		dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none
	keep trace summary
}

verify_overwrite_keeps_the_end_of_the_run() {
	decode trace >text
	assert_eq "$(wc -l <text)" "$(number_before 'events recorded' summary)"
	(($(number_before overwritten summary) > 15000)) || fail "$(<summary)"
	assert_match 'sched_process_exit.*"dd"' "$(tail -n 3 text)"
}
