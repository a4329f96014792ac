# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: memory_stays declarations_reach consumer_waits sessions_and_channels daemon_reports
# ktrail-consumerd on named sessions.

# write_bytes COUNT SIZE [CPU-MASK]: COUNT write() calls of SIZE bytes each.
write_bytes() {
	taskset "${3:-1}" dd if=/dev/zero of=/dev/null bs="$2" count="$1" \
		status=none
}

# count_writes SIZE: how many of those are in the text on standard input.
count_writes() {
	grep -cE "syscall_entry_write: .* count = $1 " || true
}

# status NAME FILTER
status() {
	ktrail status "$1" --json | jq -r ".sessions[0] | $2"
}

test_consumer_waits_for_the_start_and_ends_at_the_stop() {
	ktrail create s --tracer-name mine
	ktrail enable s syscall:write
	ktrail-consumerd s -o trace &
	wait_for is_attached s
	assert_eq "$(status s .consumer_pid)" $!
	expect_failure 1 'already has a consumer' ktrail-consumerd s -o second
	ktrail start s
	write_bytes 1000 77
	ktrail stop s
	wait $!
	assert_eq "$(echo *)" trace
	keep trace
}

verify_consumer_waits_for_the_start_and_ends_at_the_stop() {
	assert_eq "$(decode trace | count_writes 77)" 1000
	grep -q 'tracer_name = "mine"' trace/metadata
}

test_daemon_reports_errors_before_it_returns() {
	expect_failure 1 "no session is named 's'" \
		ktrail-consumerd s -o trace --daemon
	ktrail create s
	expect_failure 1 'cannot create directory' \
		ktrail-consumerd s -o absent/trace --daemon
	# The substitution would hang if the daemon kept the pipe.
	assert_eq "$(ktrail-consumerd s -o trace --daemon 2>&1)" ''
	is_attached s
}

test_signal_finishes_the_trace_and_leaves_the_session_running() {
	local signal

	ktrail create s
	ktrail enable s syscall_entry_write
	ktrail start s
	for signal in INT TERM; do
		ktrail-consumerd s -o "$signal" --flush-period 0 &
		wait_for is_attached s
		write_bytes 100 77
		kill "-$signal" $!
		wait $!
	done
	assert_match '^s: running, .* no consumer' "$(ktrail status)"
	keep INT TERM
}

verify_signal_finishes_the_trace_and_leaves_the_session_running() {
	assert_eq "$(decode INT | count_writes 77)" 100
	assert_eq "$(decode TERM | count_writes 77)" 100
}

test_sessions_and_channels_are_independent() {
	ktrail create a --buffer-size 1M
	ktrail create b --overwrite
	ktrail enable a sched_process_exec
	ktrail enable b syscall_entry_write
	ktrail-consumerd a -o a --daemon
	ktrail-consumerd b -o b --daemon
	ktrail start a
	ktrail start b
	write_bytes 10 55
	ktrail enable a syscall_entry_write --channel late
	ktrail enable a lttng_statedump_process_state --channel late
	assert_eq "$(status a '.channels[1].buffer_size')" 1048576
	write_bytes 20 77
	stop_consumed a
	write_bytes 30 99
	stop_consumed b
	ktrail destroy b
	assert_eq "$(echo a/*)" \
		'a/kernel_0 a/kernel_1 a/late_0 a/late_1 a/metadata'
	keep a b
}

verify_sessions_and_channels_are_independent() {
	decode a >a.text
	decode b >b.text
	assert_eq "$(count_writes '(55|99)' <a.text)" 0
	assert_eq "$(count_writes 77 <a.text)" 20
	assert_eq "$(count_writes '(55|77|99)' <b.text)" 60
	grep -q 'lttng_statedump_process_state.* tid = 1,' a.text
	assert_eq "$(grep -c sched_process_exec b.text)" 0
}

# Each copy is what a reader would find if the machine died at that moment.
test_declarations_reach_the_disk_before_their_packets() {
	local event pid

	ktrail create s
	ktrail-consumerd s -o trace --daemon --flush-period 10ms
	pid=$(status s .consumer_pid)
	ktrail start s
	for event in sched_process_exec syscall_entry_openat syscall_entry_execve; do
		ktrail enable s "$event"
		# Each of these events records the program's path.
		ln -s /bin/true "after-$event"
		taskset 1 sh -c ": <after-$event; ./after-$event"
		wait_for grep -q "after-$event" trace/kernel_0
		kill -STOP "$pid"
		cp -r trace "$OUT/$event"
		kill -CONT "$pid"
		ktrail disable s "$event"
	done
}

verify_declarations_reach_the_disk_before_their_packets() {
	local event

	for event in sched_process_exec syscall_entry_openat syscall_entry_execve; do
		assert_match " $event: " "$(decode "$event")"
	done
}

test_loss_is_exact_in_the_trace() {
	ktrail create s --buffer-size 8k
	ktrail enable s syscall_entry_write
	ktrail start s
	write_bytes 2000 77
	ktrail stop s
	ktrail-consumerd s -o trace
	status s '.channels[0] | "\(.recorded) \(.lost)"' >counts
	keep trace counts
}

verify_loss_is_exact_in_the_trace() {
	local recorded lost

	read -r recorded lost <counts
	((lost > 1000)) || fail "only $lost were lost"
	assert_eq "$(babeltrace2 trace 2>warnings | wc -l)" "$recorded"
	assert_eq "$(awk '/discarded [0-9]+ event/ { n += $4 } END { print n }' \
		warnings)" "$lost"
}

test_memory_stays_small_and_flat() {
	local pid before after

	ktrail create s
	ktrail enable s '*'
	ktrail-consumerd s -o trace &
	pid=$!
	wait_for is_attached s
	ktrail start s
	write_bytes 20000 1
	wait_for '[[ -s trace/kernel_0 ]]'
	before=$(awk '/^RssAnon/ { print $2 }' "/proc/$pid/status")
	write_bytes 200000 1
	after=$(awk '/^RssAnon/ { print $2 }' "/proc/$pid/status")
	echo "anonymous memory: $before KiB, then $after KiB"
	((after < 16384 && after - before < 256)) || fail 'too much memory'
	ktrail stop s
	wait "$pid"
}
