# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: every_event_at_once list_covers preempted_probes
# A brief run on the oldest kernel. long/newest_kernel.sh repeats it.
# vm: --kernel 6.1 --append preempt=full

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/everything.sh
. "$ROOT/tests/guest/support/everything.sh"
# shellcheck source=tests/guest/support/preemptible.sh
. "$ROOT/tests/guest/support/preemptible.sh"
# shellcheck source=tests/guest/support/latency.sh
. "$ROOT/tests/guest/support/latency.sh"
# shellcheck source=tests/guest/support/code.sh
. "$ROOT/tests/guest/support/code.sh"

test_default_events_are_recorded() {
	record -- bash -c 'cat /proc/version; sleep 0.01'
}

verify_default_events_are_recorded() {
	events >text
	has '^sched_switch cpu=. prev_comm="sleep" prev_tid=[0-9]+ prev_prio=20 prev_state=1 '
	has '^sched_process_fork .* child_comm="bash" '
	has '^sched_process_exec .* filename="/usr/bin/cat" '
	has '^syscall_entry_execve .*"/proc/version"'
	has '^syscall_entry_openat cpu=. dfd=-100 filename="/proc/version" '
	has '^syscall_exit_openat cpu=. ret=3$'
	has '^irq_softirq_entry '
	has '^x86_irq_vectors_local_timer_entry cpu=. vector=236$'
	has '^timer_hrtimer_expire_entry '
	has '^lttng_statedump_process_state .* name="kthreadd" '
	assert_eq "$(decode1 trace | wc -l)" "$(wc -l <text)"
}

test_four_contexts_count_their_loss_exactly() {
	record_storm 30000 --buffer-size 64k
}

verify_four_contexts_count_their_loss_exactly() {
	check_storm
}

# The newest kernels call system call probes with preemption on.
test_preempted_probes_share_a_ring_safely() {
	record -e syscall_entry_getpriority --buffer-size 32M -- bash -c '
		for i in 1 2 3 4 5 6; do call-flood 1 & done; wait' >"$OUT/calls"
}

verify_preempted_probes_share_a_ring_safely() {
	decode trace | check_counted syscall_entry_getpriority which who >counts
	sort -n calls | diff - counts
}

test_preemptible_leaves_out_the_probe_itself() { record_preemptible; }
verify_preemptible_leaves_out_the_probe_itself() { check_preemptible sched_process_exec syscall_entry_execve; }

test_mappings_are_read_only_and_keep_the_module() {
	abi-check read-only
	taskset -c 0 abi-check references
}

test_kernel_function_has_named_arguments() { probe_a_function; }
verify_kernel_function_has_named_arguments() { check_probed_function; }

test_tree_equals_function_graphs() { record_tree_both_ways; }
verify_tree_equals_function_graphs() { check_tree_equals_function_graphs; }

test_sleeps_have_their_code() { record_lock; }
verify_sleeps_have_their_code() { check_lock; }

test_latencies_equal_the_raw_events() { record_latencies_and_raw_events; }
verify_latencies_equal_the_raw_events() { check_latencies_equal_raw_events; }

test_log_is_dmesgs() { record_log_and_marker; }
verify_log_is_dmesgs() { check_log_is_dmesgs; }

test_list_covers_available_events() { list_covers_available_events; }
verify_list_covers_available_events() { check_list_covers_available_events; }

# Last, because its events are released in the background for a while.
test_every_event_at_once() { record_everything; }
verify_every_event_at_once() { check_everything; }
