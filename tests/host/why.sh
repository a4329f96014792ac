# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# why, and the figures of report that are easy to get wrong, on made-up traces.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

# story DIR <SCRIPT: as fake, with interrupts declared, and with two more shorthands:
# "waking COMM:TID CPU", and "preempt COMM:TID COMM:TID".
story() {
	{
		printf '0 0 %s\n' 'irq_handler_entry irq=1 name=x' 'irq_handler_exit irq=1' \
			'irq_softirq_entry vec=1' 'irq_softirq_exit vec=1' \
			x86_irq_vectors_local_timer_{entry,exit}' vector=1'
		sed -E 's/ waking (.*):(.*) (.*)/ sched_waking comm=\1 tid=\2 target_cpu=\3/
			s/ preempt (.*):(.*) (.*):(.*)/ sched_switch prev_comm=\1 prev_tid=\2 prev_state=256 next_comm=\3 next_tid=\4/'
	} | sed '1i 0 0 switch idle:0 idle:0' | fake "$@"
}

host_every_figure_of_a_simulation_is_true_or_marked() {
	# In 149 a task leaves its cgroup while the session is stopped. In 327 a gap
	# ends between a sched_waking and its sched_wakeup.
	support simulate {0..24} 149 327
}

locked_story() {
	story "$1" <<-'END'
		0 0 lttng_statedump_block_device dev=7 diskname=dm-0
		1 0 switch idle:0 worker:1
		1 1 switch idle:0 journal:2
		10 0 syscall_entry_futex op=0
		20 0 switch worker:1 jbd2:3
		30 1 syscall_entry_fsync fd=3
		40 1 switch journal:2 bystander:4
		50 0 switch jbd2:3 idle:0
		9000 1 irq_handler_entry irq=9 name=disk
		9001 1 block_rq_complete dev=7 sector=0 nr_sector=8 rwbs=1 error=0
		9050 1 waking jbd2:3 0
		9060 1 irq_handler_exit irq=9
		9100 0 switch idle:0 jbd2:3
		9200 0 waking journal:2 0
		9300 0 switch jbd2:3 journal:2
		9400 0 syscall_exit_fsync ret=0
		10020 0 waking worker:1 0
		10120 0 switch journal:2 worker:1
		10130 0 syscall_exit_futex ret=0
	END
}

host_a_chain_ends_at_the_disk_and_not_at_the_interrupted_task() {
	locked_story trace
	assert_why trace '.tasks[0] | [.running_ns, .runnable_ns, .asleep_ns, .unknown_ns]' \
		'[29000,100000,10000000,1000]' --task worker
	assert_why trace '.tasks[0].stalls[0].chain | map([.task, .tid, .doing, .duration_ns])' \
		'[["journal",2,"in fsync",9160000],["jbd2",3,"asleep",9000000],["dm-0",null,"completing I/O",null]]' \
		--task 1
	assert_match 'worker \(1\) waited 10.0 ms in futex for journal \(2\),$' \
		"$(ktrail why trace --task worker)"
	assert_why trace '.tasks[0].stalls | map([.state, .chain[0].task])' \
		'[["runnable","journal"]]' --task worker --at 10050us
	assert_eq "$(ktrail report trace | tail -n 1)" 'Next: ktrail why trace --task 1'
}

host_why_says_what_it_lacks() {
	locked_story trace
	expect_failure 1 "did you mean 'journal' \(2\)" ktrail why trace --task jornal
	expect_failure 1 "did you mean 'bystander' \(4\)" ktrail why trace --task 77
	expect_failure 1 'choose a task with --task' ktrail why trace
	fake marks <<<'0 0 mark text=a'
	expect_failure 1 "add -e 'sched_\*'" ktrail why marks --task a

	# Without interrupts, the task that was on the CPU need not be the waker.
	fake bare <<-'END'
		0 0 switch a:1 b:2
		500 0 sched_waking comm=a tid=1 target_cpu=0
		600 0 switch b:2 a:1
	END
	assert_why bare '[.tasks[0].stalls[0].chain, (.notes | length)]' '[[],1]' --task a
}

host_a_local_packet_is_the_doing_of_its_sender() {
	story trace <<-'END'
		1 0 switch idle:0 client:1
		10 0 switch client:1 server:2
		5000 0 syscall_entry_write fd=3
		5001 0 net_dev_queue name=lo
		5002 0 irq_softirq_entry vec=3
		5003 0 waking client:1 0
		5004 0 irq_softirq_exit vec=3
		5005 0 switch server:2 client:1
		5006 0 preempt client:1 other:3
		5007 0 irq_softirq_entry vec=3
		5008 0 waking server:2 0
		5009 0 irq_softirq_exit vec=3
	END
	assert_why trace '.tasks | map(.sleeps[0].task)' '["server","softirq NET_RX"]' \
		--task client,server
}

host_a_long_past_is_summed_up_as_a_lower_bound() {
	awk 'BEGIN {
		print "1 1 switch idle:0 make:1\n2 0 switch idle:0 cc:2"
		for (t = 10; t < 400000; t += 100) {
			print t + 80, 0, "preempt cc:2 other:3\n" t + 100, 0, "preempt other:3 cc:2"
			if (t == 100010)
				print t + 101, 1, "switch make:1 idle:0"
		}
		print "400020 0 waking make:1 1\n400030 1 switch idle:0 make:1"
	}' | story trace
	# It ran for 239.9 ms of that wait.
	assert_why trace '.tasks[0].stalls[0].chain[0] |
		[.doing, .partial, .duration_ns > 216e6 and .duration_ns < 240e6]' \
		'["running",true,true]' --task make
}

host_preemption_and_throttling_count_as_runnable() {
	story trace <<-'END'
		1 0 switch idle:0 a:1
		1000 0 preempt a:1 hog:2
		4000 0 switch hog:2 a:1
		5000 0 preempt a:1 idle:0
		95000 0 switch idle:0 a:1
	END
	assert_report trace '.tasks[] | select(.tid == 1) | [.runnable_ns, .max_runnable_ns]' \
		'[93000000,90000000]'
	assert_why trace '.tasks[0].holders | map([.tid, .duration_ns])' \
		'[[0,90000000],[2,3000000]]' --task a
	assert_match 'nobody held the CPU for 90.0 ms, as under throttling' "$(ktrail why trace -t a)"
}

host_a_timer_is_late_only_from_when_it_was_started() {
	story trace <<-'END'
		1 0 switch idle:0 a:1
		10 0 timer_hrtimer_start hrtimer=64 expires=1001000000
		20 0 switch a:1 masker:2
		120000 0 timer_hrtimer_expire_entry hrtimer=64 now=1120000000
		120001 0 waking a:1 0
		120002 0 timer_hrtimer_expire_exit hrtimer=64
		120003 0 switch masker:2 a:1
		130000 0 timer_hrtimer_start hrtimer=64 expires=5
		130010 0 timer_hrtimer_expire_entry hrtimer=64 now=1130010000
		130011 0 timer_hrtimer_expire_exit hrtimer=64
	END
	assert_report trace '.late_timers | map([.late_ns, .task, .holder])' '[[119000000,"a","masker"]]'
}

# overlapping DIR FIELD FIELD: two reads of one sector, of 30 and 20 ms.
overlapping() {
	local rest='dev=1 sector=0 nr_sector=8 rwbs=4'

	fake "$1" <<-END
		0 0 block_rq_issue $rest $2
		5000 0 block_rq_issue $rest $3
		25000 0 block_rq_complete $rest $3
		30000 0 block_rq_complete $rest $2
		40000 0 block_rq_issue $rest $2
		65000 0 block_rq_complete $rest $2
	END
}

host_requests_on_one_sector_are_told_apart_or_not_timed() {
	overlapping new request=64 request=128
	assert_report new '.block[] | [.count, .timed, .total_ns, .max_ns]' '[3,3,75000000,30000000]'
	overlapping released '' ''
	assert_report released '.block[] | [.count, .timed, .total_ns]' '[3,1,25000000]'
}

host_a_disk_without_requests_is_timed_by_its_bios() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		1 0 block_bio_queue dev=9 nr_sector=8 rwbs=1 tid=1 bio=64 has_requests=0 diskname=dm-0
		2 0 block_bio_queue dev=8 nr_sector=8 rwbs=1 tid=1 bio=128 has_requests=1 diskname=sda
		3 0 block_rq_issue dev=8 nr_sector=8 rwbs=1 tid=0 request=256 diskname=sda
		7 0 block_rq_complete dev=8 nr_sector=4 rwbs=1 request=256 bytes_left=2048
		8 0 block_rq_complete dev=8 nr_sector=4 rwbs=1 request=256 bytes_left=0
		9 0 block_bio_complete dev=9 nr_sector=8 rwbs=1 bio=64
	END
	assert_report trace '.block | map([.name, .count, .max_ns])' '[["dm-0",1,8000],["sda",1,5000]]'
	assert_report trace '.io | map([.task, .disk, .written_bytes])' '[["a","dm-0",4096],["a","sda",4096]]'
}

host_a_thread_that_calls_execve_goes_on_as_its_process() {
	fake trace <<-'END'
		0 0 switch idle:0 main:1
		1 0 sched_process_fork parent_tid=1 child_comm=second child_tid=2 child_pid=1
		2 1 switch idle:0 second:2
		3 1 syscall_entry_execve filename=/bin/new
		4 0 sched_process_exit comm=main tid=1
		5 0 sched_switch prev_comm=main prev_tid=1 prev_state=32 next_comm=idle next_tid=0
		6 1 sched_process_exec filename=/bin/new tid=1 old_tid=2
		7 1 syscall_exit_execve ret=0
		9 1 switch new:1 idle:0
	END
	assert_match 'second 2 execve\("/bin/new"\) = 0 <4.00 us>' "$(lines trace)"
	assert_report trace '[.notes, (.tasks[] | [.task, .tid, .cpu_ns])]' \
		'[[],["main",1,5000],["second",2,4000],["new",1,3000]]'
}

host_execveat_ends_and_a_denied_call_counts() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		1 0 syscall_entry_chdir fd=1
		2 0 syscall_exit_chdir ret=0
		3 0 syscall_exit_chdir ret=-1
		4 0 syscall_exit_chdir ret=-1
		5 0 syscall_entry_execveat fd=3
		8 0 sched_process_exec filename=/dev/fd/3 tid=1 old_tid=1
	END
	assert_report trace '.syscalls[0] | [.name, .count, .errors]' '["chdir",3,2]'
	assert_match 'execveat\(3\) = 0 <3.00 us>' "$(lines trace)"
}

# A read fails after another task's call on the same CPU, and a chdir is denied.
host_a_failed_call_of_an_unknown_task_counts_once() {
	fake trace <<-'END'
		1 0 syscall_entry_read fd=1
		2 0 syscall_entry_chdir fd=1
		3 0 syscall_exit_chdir ret=-2
		4 0 syscall_exit_read ret=-4
		5 0 syscall_exit_chdir ret=-1
	END
	assert_report trace '.syscalls | map([.name, .count, .errors]) | sort' \
		'[["chdir",2,2],["read",1,1]]'
}

# Two calls are entered before the first switch, and one of them ends on another CPU.
# Two more lack their exits, as if filtered, and the last two are denied.
host_a_denied_call_counts_after_calls_of_unknown_tasks() {
	fake trace <<-'END'
		1 0 syscall_entry_chdir fd=1
		2 0 syscall_exit_chdir ret=-2
		3 1 syscall_entry_chdir fd=1
		4 0 switch a:1 b:2
		5 0 syscall_exit_chdir ret=-2
		6 0 syscall_entry_chdir fd=1
		7 0 switch b:2 c:3
		8 0 syscall_entry_chdir fd=1
		9 0 switch c:3 a:1
		10 0 syscall_exit_chdir ret=-1
		11 0 syscall_exit_chdir ret=-1
	END
	assert_report trace '.syscalls[0] | [.name, .count, .errors]' '["chdir",6,4]'
}

host_a_task_has_the_name_of_the_moment() {
	fake trace <<-'END'
		0 0 switch idle:0 sh:1
		1 0 sched_process_fork parent_tid=1 child_comm=sh child_tid=2 child_pid=2
		2 0 wake sh:2 0
		900 0 switch sh:1 sh:2
		901 0 task_rename tid=2 newcomm=a-name-of-over-
		902 0 mark text=a
	END
	assert_report trace '.wakeups[0].task' '"sh"'
	assert_match ' a-name-of-over- 2 mark' "$(lines trace)"
	assert_why trace '.tasks | map(.tid)' '[2]' --task a-name-of-over-15-bytes
	# A name that a child only inherited does not choose it.
	assert_why trace '.tasks | map(.tid)' '[1]' --task sh
}

host_a_window_has_whatever_overlaps_it() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		0 1 switch idle:0 busy:2
		10 0 syscall_entry_read fd=0
		20 0 switch a:1 idle:0
		8000 0 wake a:1 0
		8010 0 switch idle:0 a:1
		9000 0 syscall_exit_read ret=0
	END
	ktrail report trace --from 2ms --to 3ms --json >window
	assert_eq "$(jq -c '.syscalls[] | [.name, .count, .time_ns]' window)" '["read",1,1000000]'
	assert_eq "$(jq -c '.slowest_calls[] | [.duration_ns, .partial]' window)" '[2990000,true]'
	assert_eq "$(jq -c '.cpus | map(.busy_ns)' window)" '[0,1000000]'
	assert_why trace '.tasks[0] | [.asleep_ns, .stalls[0].call, .stalls[0].partial]' \
		'[1000000,"read",true]' --task a --from 2ms --to 3ms
}

host_a_loss_to_a_freeze_gets_no_advice() {
	support own_trace frozen trace
	assert_report trace '.loss[] | [.lost, .enough_buffer_size, .cause]' \
		'[70000,null,"a trigger had frozen the buffers"]'
}

host_an_unknown_layout_is_named() {
	fake old <<-'END'
		0 0 sys_open flags=0
		1 0 exit_syscall ret=-2
	END
	assert_match 'layout that is not known' "$(ktrail report old)"
	assert_report old '.not_recorded.syscalls' null
	assert_match 'layout that is not known' "$(ktrail view old --failed 2>&1)"
	fake perf tracer_name=perf <<<'0 0 mark text=a'
	assert_match 'converted from perf.*CPU 0' "$(ktrail report perf)"
}
