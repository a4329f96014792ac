# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: sessions_and_the_module cpu_that_records_nothing bridged_event_is cpu_is_traced
# Refusals, references, memory and CPUs that come and go.
# vm: --append maxcpus=1

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

CPU1=/sys/devices/system/cpu/cpu1/online

# These two need a CPU that has never been online, so they come first.
test_cpu_stays_offline_if_there_is_no_memory_for_its_ring() {
	ktrail create s --buffer-size 512M
	expect_failure 1 'memory' bash -c "echo 1 >$CPU1"
	assert_eq "$(nproc)" 1
	grep -qx 'oom_kill 0' /proc/vmstat
}

test_cpu_is_traced_when_it_first_comes_online_and_when_it_returns() {
	assert_eq "$(nproc)" 1
	load_test_module
	record -e test_counted -- bash -ec "
		for count in 100 200 300; do
			echo 1 >$CPU1
			taskset -c 1 bash -c \"emit counted \$count\"
			echo 0 >$CPU1
		done"
	echo 1 >"$CPU1"
}

verify_cpu_is_traced_when_it_first_comes_online_and_when_it_returns() {
	decode trace >text
	assert_eq "$(grep -c 'cpu_id = 1' text)" 600
	assert_eq "$(check_counted test_counted writer number <text |
		cut -d' ' -f2 | xargs)" '100 200 300'
}

test_offline_cpu_is_drained_while_the_session_runs() {
	echo 1 >"$CPU1"
	load_test_module
	ktrail create s
	ktrail enable s test_counted
	ktrail-consumerd s -o trace &
	ktrail start s
	taskset -c 1 bash -c 'emit counted 1000'
	echo 0 >"$CPU1"
	wait_for '(($(cat trace/*_1 | wc -c) > 12000))'
	ktrail stop s
	wait $!
	echo 1 >"$CPU1"
}

test_cpu_goes_offline_under_a_full_trace() {
	record -- bash -ec "for i in 1 2 3; do
		echo 1 >$CPU1; taskset -c 1 true; echo 0 >$CPU1; done"
	echo 1 >"$CPU1"
}

verify_cpu_goes_offline_under_a_full_trace() {
	assert_eq "$(events | grep -c '^sched_process_exec cpu=1 .*/true"')" 3
}

test_bad_session_requests_are_refused() {
	abi-check sessions
}

test_bad_channel_and_event_requests_are_refused() {
	abi-check channels
}

test_only_the_consumer_releases_packets_and_only_closed_ones() {
	taskset -c 0 abi-check streams
}

test_ring_cannot_be_mapped_writable_or_beyond_its_end() {
	abi-check read-only
}

test_descriptors_and_split_or_forked_mappings_keep_the_module() {
	taskset -c 0 abi-check references
}

test_named_session_keeps_the_module() {
	ktrail create s
	expect_failure 1 'in use' rmmod ktrail
	ktrail destroy s
	rmmod ktrail
}

test_sessions_and_the_module_go_away_under_running_probes() {
	echo 1 >"$CPU1"
	call-flood 600 &
	bench-load switch 1000000000 &
	for _ in 1 2 3; do
		ktrail create s --overwrite --buffer-size 16k
		ktrail enable s 'sched_*' syscall:getpriority 'x86_*'
		ktrail start s
		wait_for '[[ $(ktrail status s --json) =~ \"recorded\":\ *[1-9] ]]'
		ktrail destroy s
		rmmod ktrail
		insmod "$KTRAIL_KO"
	done
}

test_driver_unloads_while_its_events_are_enabled() {
	load_test_module
	record -e test_counted -- bash -ec 'emit counted 5; rmmod ktrail_test'
}

verify_driver_unloads_while_its_events_are_enabled() {
	assert_eq "$(events | grep -c '^test_counted ')" 5
}

free_mib() {
	awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo
}

# Free pages on the per-CPU lists are not counted, hence the margin.
memory_returns_to() {
	wait_for "((\$(free_mib) > $1 - 64))"
	grep -qx 'oom_kill 0' /proc/vmstat
}

test_buffers_beyond_free_memory_are_refused_and_unwound() {
	before=$(free_mib)
	abi-check exhaustion
	memory_returns_to "$before"
}

test_allocation_that_is_killed_half_way_is_unwound() {
	echo 1 >"$CPU1"
	before=$(free_mib)
	ktrail record -o trace -e sched_switch --buffer-size 256M &
	wait_for "((\$(free_mib) < $before - 100))"
	kill -9 $!
	memory_returns_to "$before"
}

# flushed CPU: an event emitted there reaches the disk through a periodic flush.
flushed() {
	local before

	before=$(stat -c %s trace/*_"$1" 2>/dev/null) || before=0
	taskset -c "$1" bash -c 'emit counted 20'
	wait_for "((\$(cat trace/*_$1 | wc -c) > $before + 200))"
}

# ftrace names the module of each cross-call and timer function that runs.
test_cpu_that_records_nothing_gets_no_interrupt_or_timer() {
	local tracefs=/sys/kernel/tracing

	echo 1 >"$CPU1"
	load_test_module
	ktrail create s
	ktrail enable s test_counted
	ktrail-consumerd s -o trace &
	ktrail start s
	echo csd_function_entry timer_expire_entry hrtimer_expire_entry \
		workqueue_execute_start >"$tracefs/set_event"
	flushed 0
	flushed 0
	cat "$tracefs/per_cpu/cpu1/trace" >quiet
	flushed 1
	: >"$tracefs/set_event"
	cat "$tracefs/per_cpu/cpu1/trace" >busy

	! grep -F '[ktrail]' quiet || fail "ktrail ran on the idle CPU"
	grep -qF '[ktrail]' busy
}

test_bridged_event_is_enabled_while_a_cpu_comes_and_goes() {
	local online

	abi-refusals toggle >toggles &
	wait_for '[[ -s toggles ]]'
	for online in 1 0 1 0 1 0 1; do
		echo "$online" >"$CPU1"
		wait_for "((\$(wc -l <toggles) > $(wc -l <toggles)))"
	done
	kill $! || fail 'enabling was refused'
}

# Its last packets would ask for a wake-up that the CPU never runs.
test_dying_cpu_emits_nothing_and_holds_up_no_session() {
	echo 1 >"$CPU1"
	load_test_module
	ktrail create s --packet-size 4k
	ktrail enable s test_counted
	ktrail start s
	emit counted_when_dying 2000
	echo 0 >"$CPU1"
	assert_eq "$(</sys/kernel/debug/ktrail_test/dying_emitted)" 2000
	assert_match '"recorded": *0\b' "$(ktrail status s --json)"
	ktrail destroy s
	echo 1 >"$CPU1"
}
