# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The Perfetto export is consistent in itself, and shows no time that is unknown.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

# replayed JQ-FILTER [OPTION...]: see perfetto_slices.py, which also checks the file.
replayed() {
	ktrail export trace --format perfetto "${@:2}" | support perfetto_slices | jq -c "$1"
}

# The loss may lie before the packet's last two events, so the first run ends there.
host_a_gap_ends_runs_and_interrupts() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		1 0 reopen 0
		10 0 irq_handler_entry irq=8 name=clock
		11 0 irq_handler_exit irq=8 ret=1
		30 0 irq_softirq_entry vec=3
		40 0 irq_handler_entry irq=9 name=disk
		900 0 reopen 7
		910 0 irq_softirq_exit vec=1
		947 0 switch b:2 a:1
		950 0 switch a:1 idle:0
	END
	assert_eq "$(replayed '.runs, .interrupts, .generic' | xargs)" \
		'[[1,0,11],[1,947,950]] [[8,10,11],[9,40,40],[3,30,40]] [irq_softirq_exit]'
}

host_missing_switches_are_bridged() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		40 0 switch a:1 x:8
		500 0 switch y:9 a:1
		510 0 switch a:1 x:8
		1000 1 mark text=end
	END
	assert_eq "$(replayed .runs)" '[[1,0,40],[1,500,510]]'
}

host_a_selection_invents_no_run() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		10 0 switch a:1 x:8
		20 0 switch x:8 y:9
		30 0 switch y:9 x:8
		40 0 switch x:8 a:1
		45 0 irq_handler_entry irq=9 name=disk
		46 0 irq_handler_exit irq=9 ret=1
		50 0 switch a:1 x:8
		60 0 switch x:8 y:9
		90 0 mark text=end
	END
	assert_eq "$(replayed '.runs | length, last' | xargs)" '7 [9,60,90]'
	assert_eq "$(replayed .runs --task a)" '[[1,0,10],[1,40,50]]'
	assert_eq "$(replayed .runs -f 'next_tid == 8' -e sched_switch)" '[]'
	assert_eq "$(replayed .interrupts -e irq_handler_entry)" '[[9,0,0]]'
	assert_eq "$(replayed '.runs | last' --from 40us --to 55us)" '[8,10,15]'
}

host_tasks_have_a_start_an_end_and_a_parent() {
	local fork='sched_process_fork parent_comm=sh parent_tid=3 parent_pid=3'

	fake trace <<-END
		0 0 switch idle:0 sh:3
		10 0 $fork child_comm=sh child_tid=5 child_pid=5
		20 0 switch sh:3 sh:5
		21 0 sched_process_exec filename=/bin/old tid=5
		30 0 switch old:5 sh:3
		31 0 sched_process_free comm=old tid=5
		40 0 $fork child_comm=sh child_tid=5 child_pid=3
		50 0 switch sh:3 sh:5
		60 0 lttng_statedump_process_state tid=3 pid=3 ppid=1 name=sh status=5
		61 0 lttng_statedump_process_state tid=5 pid=3 ppid=1 name=sh status=5
		62 0 lttng_statedump_end
	END
	assert_eq "$(replayed .processes)" '[[3,1,"sh"]]'
	assert_eq "$(replayed .tasks)" \
		'["10 process 5 of 3","21 name 5 old","31 free 5","40 thread 5 of 3"]'
	assert_eq "$(replayed .processes --from 25us)" '[[3,1,"sh"],[5,3,"old"]]'
	# The two owners of the id stay apart even where their forks are left out.
	assert_eq "$(replayed .tasks -e sched_switch)" '["50 thread 5 of 3"]'
}

host_a_fork_of_the_idle_task_is_passed_over() {
	fake trace <<-'END'
		0 0 sched_process_fork parent_comm=sh parent_tid=3 parent_pid=3 child_comm=sh child_tid=0 child_pid=0
	END
	assert_eq "$(replayed .tasks)" '[]'
}

host_a_mark_is_whole_and_the_crashed_call_is_a_slice() {
	fake trace recovered=1 <<-'END'
		0 0 syscall_exit_ioctl ret=0
		0 0 switch idle:0 a:1
		1 0 mark text=a|b
		2 0 mark text=plain
		5 0 syscall_entry_write fd=1
		6 0 syscall_exit_write ret=1
		7 0 syscall_entry_ioctl fd=1
		20 0 kernel_panic message=doom
	END
	assert_eq "$(replayed .slices)" \
		'[[1,"a|b",1,1],[1,"plain",2,2],[1,"write",5,6],[1,"ioctl (unfinished)",7,20]]'
}
