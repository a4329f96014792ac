# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Debian's PREEMPT_RT kernel.
# vm: --kernel rt
# timeout: 300

# shellcheck source=tests/guest/support/soak.sh
. "$ROOT/tests/guest/support/soak.sh"
# shellcheck source=tests/guest/support/everything.sh
. "$ROOT/tests/guest/support/everything.sh"
# shellcheck source=tests/guest/support/latency.sh
. "$ROOT/tests/guest/support/latency.sh"

# Here an ordinary irq_work runs in a thread, which is parked before its CPU has
# recorded its last events. These are large, so that they close packets.
test_session_ends_while_a_cpu_that_closed_packets_is_offline() {
	for _ in {1..6}; do
		echo 1 >/sys/devices/system/cpu/cpu1/online
		ktrail create s --buffer-size 16M --packet-size 4k \
			-c callstack_kernel,procname,cgroup_id
		ktrail enable s 'sched_*' 'irq_*' 'timer_*' 'x86_*'
		ktrail start s
		echo 0 >/sys/devices/system/cpu/cpu1/online
		ktrail destroy s &
		wait_for "! kill -0 $! 2>/dev/null"
		wait $!
	done
}

test_soft_interrupts_are_not_taken_for_tasks() {
	record -e irq_softirq_entry -c irq_context -- sleep 0.2
}

verify_soft_interrupts_are_not_taken_for_tasks() {
	assert_match 'irq_context = \( "softirq"' "$(decode trace)"
}

# Packets arrive over loopback in a soft interrupt, on top of the task that sends them.
test_a_waker_in_a_soft_interrupt_is_not_taken_for_a_task() {
	perl -MIO::Socket -e '$s = IO::Socket::INET->new(LocalPort => 7000, Proto => "udp");
		$s->recv($_, 1) while 1' &
	wait_for grep -q :1B58 /proc/net/udp
	record -e 'scope_waker' --pid $! -- bash -c 'echo >/dev/udp/127.0.0.1/7000'
}

verify_a_waker_in_a_soft_interrupt_is_not_taken_for_a_task() {
	assert_match 'scope_waker: .* irq_context = \( "softirq".* waker_comm = "bash"' "$(decode trace)"
}

test_four_contexts_count_their_loss_exactly() {
	assert_match PREEMPT_RT "$(uname -v)"
	record_storm 30000 --buffer-size 64k
}

verify_four_contexts_count_their_loss_exactly() { check_storm; }

test_latencies_equal_the_raw_events() { record_latencies_and_raw_events; }
verify_latencies_equal_the_raw_events() { check_latencies_equal_raw_events; }

test_log_is_dmesgs() { record_log_and_marker; }
verify_log_is_dmesgs() { check_log_is_dmesgs; }

test_random_calls_harm_nothing() { abi-fuzz "${KTRAIL_SEED:-3}" 10; }

test_short_soak_loses_count_of_nothing() { soak 15 6; }
verify_short_soak_loses_count_of_nothing() { check_soak; }

test_every_event_at_once() { record_everything; }
verify_every_event_at_once() { check_everything; }
