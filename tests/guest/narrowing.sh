# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: reading_with_a_filter contexts_cope mistakes_are every_way_of stacks_resolve
# long: marks_reach follow_keeps_its filter_changes traces_state
# Filters, scopes, contexts and marks.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/planted.sh
. "$ROOT/tests/guest/support/planted.sh"

# field NAME: the values of that field in ./text, each once.
field() {
	sed -nE "s/.* $1=([^ ]*).*/\1/p" text | sort -u | xargs
}

test_filter_applies_to_the_events_that_have_its_fields() {
	record -e 'syscall:*' -f 'ret < 0' -- bash -c 'cat /none; true' 2>/dev/null
}

verify_filter_applies_to_the_events_that_have_its_fields() {
	events >text
	has '^syscall_entry_openat .*"/none"'
	has '^syscall_exit_openat cpu=. ret=-2$'
	assert_eq "$(grep -c ' ret=[0-9]' text)" 0 "successes"
}

# One session records with the filter, and another everything, over the same work.
test_reading_with_a_filter_equals_recording_with_it() {
	local events=syscall_exit_openat,syscall_entry_openat,sched_switch,timer_hrtimer_start
	local filters=('ret == -ENOENT' 'filename == "/usr/*" || flags & 0x40'
		'prev_comm == "sl*p" && prev_state & 1 || next_prio < prev_prio'
		'softexpires > 1s && mode != 0' 'procname == "swapper/*" && cpu_id == 1'
		'$ctx.tid > 100 && $ctx.pid > 100')
	local i

	printf '%s\n' "${filters[@]}" >filters
	for i in all "${!filters[@]}"; do
		ktrail create "s$i" --buffer-size 2M -c pid
		[[ $i != all ]] || ktrail enable sall "$events" mark
		[[ $i == all ]] || ktrail enable "s$i" "$events" mark -f "${filters[i]}"
		ktrail start "s$i"
	done
	ktrail mark begin
	bash -c 'cat /none /usr/none; taskset -c 1 sleep 0.02; : >made; true' 2>/dev/null
	ktrail mark end
	for i in all "${!filters[@]}"; do
		ktrail stop "s$i"
		ktrail-consumerd "s$i" -o "trace-$i"
	done
	keep filters trace-*
}

# between TRACE EVENT [OPTION...]: those of its events that the marks of trace-all enclose.
between() {
	local marks

	mapfile -t marks < <(ktrail export trace-all -e mark | jq '.time_ns / 1e9')
	ktrail export "$1" -e "$2" --from "@${marks[0]}" --to "@${marks[1]}" "${@:3}" |
		jq -c '[.cpu, .event, (.fields | del(.now))]' | sort
}

verify_reading_with_a_filter_equals_recording_with_it() {
	local events=(syscall_exit_openat syscall_entry_openat sched_switch timer_hrtimer_start
		sched_switch sched_switch)
	local i=0 filter

	while read -r filter; do
		between "trace-$i" "${events[i]}" >recorded
		between trace-all "${events[i]}" -f "$filter" >selected
		between trace-all "${events[i]}" >everything
		[[ -s recorded ]] || fail "$filter kept nothing"
		cmp -s recorded everything && fail "$filter kept everything"
		diff recorded selected || fail "$filter"
		assert_eq "$(ktrail count "trace-$i" -e "${events[i]}" --json | jq -r '.notes[]')" \
			"Partial: ${events[i]} was recorded with a filter, $filter."
		((++i))
	done <filters
	assert_eq "$(ktrail count trace-all --json | jq .partial)" false
}

test_filter_joins_globs_bits_and_contexts() {
	record -e sched_switch,oom:oom_score_adj_update \
		-f 'prev_comm == "sl*p" && prev_state & 1 && $ctx.cpu_id == 1' -- \
		bash -c 'taskset -c 0 sleep 0.05; taskset -c 1 sleep 0.05'
}

verify_filter_joins_globs_bits_and_contexts() {
	events >text
	assert_eq "$(field cpu) $(field prev_comm) $(field prev_state)" '1 sleep 1'
}

test_filter_changes_while_the_session_runs() {
	local set='for n in "$@"; do echo $n >/proc/self/oom_score_adj; done'

	ktrail create s --tracer-name ktrail
	ktrail-consumerd s -o trace --daemon
	ktrail start s
	ktrail enable s oom:oom_score_adj_update -f 'oom_score_adj > 1'
	bash -c "$set" - 1 2
	ktrail enable s oom:oom_score_adj_update -f 'oom_score_adj == 3'
	bash -c "$set" - 3 4
	ktrail enable s oom:oom_score_adj_update
	bash -c "$set" - 5
	stop_consumed s
	keep trace
}

verify_filter_changes_while_the_session_runs() {
	events >text
	assert_eq "$(field oom_score_adj)" '2 3 5'
}

test_trigger_fires_only_on_its_condition() {
	ktrail create s --overwrite --tracer-name ktrail --trigger mark \
		--trigger-filter 'text == "stop*"'
	ktrail start s
	ktrail mark before
	ktrail mark stop here
	ktrail mark after
	ktrail snapshot s -o trace
	keep trace
}

verify_trigger_fires_only_on_its_condition() {
	assert_eq "$(events | sed -n 's/^mark .* text=//p' | xargs)" 'before stop here'
}

refuses() {
	expect_failure "$1" "$2" ktrail record -o t -e sched_switch "${@:3}" -- true
}

test_mistakes_are_refused_with_the_valid_names() {
	refuses 1 "'prev_com' \(did you mean 'prev_comm'\?\); the valid fields are prev_comm, prev_tid" \
		-f 'prev_com == "x"'
	refuses 1 "none has a field 'rett'" -e syscall:close -f 'prev_tid == 1 || rett < 0'
	refuses 1 prev_tid -f 'prev_tid == "x"'
	refuses 1 'filter' -f 'prev_tid =='
	refuses 2 'given twice' -f prev_tid -f next_tid
	refuses 1 "did you mean 'procname'" -c tid,procnam
	refuses 1 'no process 4194000' --pid 1,4194000
	refuses 2 'no list of numbers' --pid 1,x
	refuses 2 'no list of numbers' --cpus 1-0
	refuses 1 'they are 0 to 1' --cpus 2
	refuses 1 'is no cgroup' --cgroup /etc
	expect_failure 1 'nothing to follow' ktrail record -F -o t
	[[ ! -e t ]] || fail "a directory was left"
	assert_eq "$(ktrail status --json | jq '.sessions | length')" 0
}

test_module_refuses_bad_filters_scopes_and_definitions() {
	abi-check filters
	abi-check scopes
	abi-check definitions
}

test_follow_keeps_a_command_and_its_descendants() {
	local status=0

	bash -c 'while :; do : </dev/null; sleep 0.01; done' &
	ktrail record --tracer-name ktrail -o trace -F -c procname \
		-e syscall_entry_openat,sched_switch,sched_waking -- \
		sh -c 'env cat /etc/passwd >/dev/null; tail -n 0 /dev/null; exit 7' ||
		status=$?
	assert_eq "$status" 7
	keep trace
}

verify_follow_keeps_a_command_and_its_descendants() {
	events >all
	grep ^syscall all >text
	assert_eq "$(field procname)" 'cat env sh tail'
	grep ^sched_switch all >text
	has 'prev_comm="swapper/." .* next_comm="(sh|cat|env|tail)"'
	assert_eq "$(grep -cvE '_comm="(ktrail|sh|cat|env|tail)"' text)" 0
}

test_pid_keeps_one_process_without_its_children() {
	mkfifo go
	bash -c 'read -r <go; : </etc/group; cat /etc/passwd >/dev/null; : >done' &
	echo $! >"$OUT/pid"
	record --pid $! -c pid -e syscall_entry_openat -- \
		bash -c 'echo >go; until [[ -e done ]]; do sleep 0.01; done'
}

verify_pid_keeps_one_process_without_its_children() {
	events >text
	has '"/etc/group"'
	assert_eq "$(field pid)" "$(<pid)"
}

test_cgroup_keeps_one_container() {
	mkdir -p /sys/fs/cgroup/{box/inner,other}
	stat -c %i /sys/fs/cgroup/box/inner >"$OUT/id"
	record --cgroup /box -c cgroup_id -e syscall_entry_openat -- bash -c '
		for group in other box/inner; do
			(echo $BASHPID >/sys/fs/cgroup/$group/cgroup.procs; cat /dev/null)
		done'
	rmdir /sys/fs/cgroup/{box/inner,box,other}
}

verify_cgroup_keeps_one_container() {
	events >text
	assert_eq "$(field cgroup_id)" "$(<id)"
}

# kept DIR: the statements as Babeltrace reads them, without their times.
kept() {
	decode "$1" -c sink.text.details |
		sed -nE 's/^ *(kept_[0-9]+): [0-9]+ /\1 /p' | sort -u | cut -d ' ' -f 2-
}

test_traces_state_what_was_kept() {
	ktrail create s --overwrite --pid 1 --cpus 0
	ktrail enable s sched_waking,sched_wakeup -f 'comm == "a b"'
	ktrail start s
	ktrail enable s sched_switch
	ktrail enable s sched_waking
	ktrail disable s sched_wakeup
	ktrail stop s
	ktrail enable s sched_process_exit -f 'tid > 1'
	ktrail start s
	ktrail snapshot s -o shot
	ktrail record -F -o trace -e sched_process_exec -- \
		sh -c 'echo $$ >"$OUT/pid"' "it's" "$(printf %5000s x)"
	keep shot trace
}

verify_traces_state_what_was_kept() {
	assert_eq "$(kept shot)" 'scope pids=1 cpus=0
filter channel=kernel events=sched_waking,sched_wakeup if comm == "a b"
start
enable channel=kernel events=sched_switch
filter channel=kernel events=sched_waking
disable channel=kernel events=sched_wakeup
stop
enable channel=kernel events=sched_process_exit if tid > 1
start'
	assert_match "^scope pids=$(<pid) follow ignore pid=[0-9]+ start stop\$" "$(kept trace | xargs)"
	decode trace -c sink.text.details >text
	has "^ *command_pid: $(<pid)\$"
	has "^ *command: sh -c 'echo [^']*' 'it'\\\\''s' ' {4999}x'\$"
	decode1 trace >text
	has 'argc = 5, argv_size = 5032, .* \[3\] = "it.{1,2}s", \[4\] = " {4065}" \]'
}

test_cgroup_scope_names_its_tasks_wakers_and_timers() {
	mkdir /sys/fs/cgroup/box
	record --cgroup /box -e 'scope_*,timer_hrtimer_expire_entry' -- bash -c '
		echo $$ >"$OUT/shell"
		echo 0 >/sys/fs/cgroup/box/cgroup.procs
		planted waker >"$OUT/waker.out"
		echo 0 >/sys/fs/cgroup/cgroup.procs'
	rmdir /sys/fs/cgroup/box
}

verify_cgroup_scope_names_its_tasks_wakers_and_timers() {
	local consumer

	consumer=$(grep -oP 'tid=\K\d+' waker.out)
	events >text
	assert_match '^(1 )+0$' "$(sed -n "s/^scope_task .* tid=$(<shell) in_scope=//p" text | xargs)"
	has "^scope_task cpu=. tid=$consumer in_scope=1$"
	has "^scope_waker cpu=. tid=$consumer irq_context=\( \"task\" .* waker_comm=\"producer\"$"
	# The producer's timer has expired on top of a task outside the scope.
	assert_match '^timer_hrtimer_expire_entry ' "$(sort -s -k 2,2 text |
		grep -B 1 'scope_waker .*"hardirq".*swapper')"
}

test_follow_keeps_its_own_io_to_the_end() {
	local loop other delayed neighbour

	loop=$(make_loop_disk image) other=$(make_loop_disk other)
	delayed=$(make_delayed_disk "$other" 1)
	dd if="$loop" of=/dev/null bs=512 iflag=direct &
	neighbour=$!
	record -F -e 'block_*' -- sh -c "planted disk $loop; planted disk $delayed"
	kill $neighbour || true
	wait
	dmsetup remove --noudevsync delayed
	losetup --detach "$loop" "$other"
}

# Prints the disk and operation of each request or bio that has both of its ends.
paired_io() {
	awk '{
		for (i = 2; i <= NF; i++)
			if (split($i, part, "=") == 2)
				f[part[1]] = part[2]
		id = /^block_rq/ ? f["request"] : f["bio"]
		if (/^block_rq_issue|^block_bio_queue .* has_requests=0/)
			begun[id] = substr(f["diskname"], 2, 2) " " (f["rwbs"] >= 256 ? \
				"flush" : f["rwbs"] % 2 ? "write" : "read")
		if (/^block_(rq|bio)_complete/ && id in begun) {
			print begun[id]
			delete begun[id]
		}
	} END { for (id in begun) print "unfinished", begun[id] }' text
}

verify_follow_keeps_its_own_io_to_the_end() {
	events >text
	assert_eq "$(paired_io | sort | uniq -c | xargs)" \
		'10 dm flush 10 dm read 10 dm write 10 lo flush 10 lo read 10 lo write'
}

test_cpus_keeps_those_cpus_and_every_mark() {
	record --cpus 1 -e sched_switch -- bash -c \
		'taskset -c 1 sleep 0.01; taskset -c 0 ktrail mark elsewhere'
}

verify_cpus_keeps_those_cpus_and_every_mark() {
	events >all
	assert_match '^mark cpu=0 text="elsewhere"$' "$(<all)"
	grep ^sched_switch all >text
	assert_eq "$(field cpu)" 1
}

test_contexts_are_what_the_task_sees() {
	record -c '*' -e syscall_entry_chdir -- taskset -c 1 nice -n 4 \
		unshare --pid --fork --uts --ipc --net --mount --cgroup bash -c '
			for ns in cgroup ipc mnt net pid time user uts; do
				printf "%s_ns=%s " $ns "$(stat -Lc %i /proc/self/ns/$ns)"
			done >"$OUT/namespaces"
			read -r pid _ _ ppid _ </proc/self/stat
			echo "pid=$pid tid=$pid ppid=$ppid" >"$OUT/ids"
			exec setpriv --reuid 12 --regid 34 --clear-groups sh -c "cd /usr"'
}

verify_contexts_are_what_the_task_sees() {
	events | grep '"/usr"' >text
	has " $(<ids) vpid=1 vtid=1 vppid=0 procname=\"sh\" prio=24 nice=4 cpu_id=1 "
	has ' uid=12 euid=12 suid=12 gid=34 egid=34 sgid=34 vuid=12 veuid=12 vsuid=12 vgid=34 vegid=34 vsgid=34 cgroup_id=[0-9]+ '
	has " $(<namespaces)irq_context=\( \"task\" : container=0 \) interruptible=1 preemptible=1 need_reschedule=[01] migratable=0 "
	read_cleanly "^$|Skipping directory 'symbols'" babeltrace trace >/dev/null
}

# A session for each way of writing in place. The last context forces a copy.
WAYS=('' '-c tid --header-type 2' '-c pid,tid,procname' '-c procname --clock cycles'
	'-c tid,vtid,prio' '-c pid,tid,vtid,procname,prio,preemptible')

test_every_way_of_writing_records_the_same() {
	local i way

	mkfifo go
	taskset -c 1 bash -c 'read -r _ <go; exec odd-calls ordinary' &
	for i in "${!WAYS[@]}"; do
		way=${WAYS[i]}
		# A guest may have no cycle counter that the kernel trusts.
		grep -qw tsc /sys/devices/system/clocksource/*/available_clocksource ||
			way=${way% --clock cycles}
		# shellcheck disable=SC2086 # options
		ktrail create "s$i" --buffer-size 64k --tracer-name ktrail --pid $! $way
		ktrail enable "s$i" 'syscall:mkdir,syscall:rename,syscall:lseek' \
			syscall:getppid,sched_process_exec,sched_process_exit
		ktrail start "s$i"
	done
	echo >go
	wait
	for i in "${!WAYS[@]}"; do
		ktrail stop "s$i"
		ktrail-consumerd "s$i" -o "trace$i"
		keep "trace$i"
	done
}

verify_every_way_of_writing_records_the_same() {
	local all=(pid tid vtid procname prio preemptible) i name

	decode trace5 --no-delta | flatten >text
	has '^syscall_entry_rename .* procname="odd-calls" .* newname="some dir/other" '
	has '^sched_process_exec .* procname="true" .* filename="/bin/true" '
	for i in {0..4}; do
		cp text expected
		for name in "${all[@]}"; do
			[[ ${WAYS[i]} =~ [\ ,]$name($|[\ ,]) ]] ||
				sed -Ei "s/ $name=[^ ]+//" expected
		done
		decode "trace$i" --no-delta | flatten | diff expected -
	done
}

# The last switch of a task comes when it has no namespaces, and maybe no id.
test_contexts_cope_with_exiting_tasks_and_interrupts() {
	record -c '*' -e 'sched_*,timer_hrtimer_expire_entry,tlb:tlb_flush' -- \
		bash -c 'trap "" CHLD; for i in {1..30}; do /bin/true & done; sleep 0.1'
}

verify_contexts_cope_with_exiting_tasks_and_interrupts() {
	events >text
	has '^sched_switch .* ipc_ns=0 mnt_ns=0 net_ns=0 .* prev_comm="true"'
	has '^timer_hrtimer_expire_entry .* irq_context=\( "hardirq" : container=2 \) interruptible=0 preemptible=0 '
}

test_stacks_resolve_through_the_saved_symbols() {
	record -c callstack_kernel -e sched_switch -f 'prev_comm == "sleep" && prev_state == 1' -- sleep 0.05
}

verify_stacks_resolve_through_the_saved_symbols() {
	events | grep -oE '0xFFFF[0-9A-F]+' | tr A-F a-f | sed 's/0x\(.*\)/\1 ~/' |
		sort - trace/symbols/kallsyms |
		awk '$2 == "~" { print name } $2 != "~" { name = $3 }' >functions
	assert_match '^hrtimer_nanosleep$' "$(<functions)"
	assert_match '^do_syscall_64$' "$(<functions)"
}

test_marks_reach_every_running_session() {
	for name in a b idle; do
		ktrail create $name
	done
	ktrail start a
	ktrail start b
	ktrail mark 'one "two"' three
	echo written >/dev/ktrail-mark
	expect_failure 1 '2047 bytes at most' ktrail mark "$(printf %2048s x)"
	ktrail start idle
	for name in a b idle; do
		ktrail stop $name
		ktrail-consumerd $name -o $name
	done
	keep a b idle
}

verify_marks_reach_every_running_session() {
	for name in a b; do
		assert_eq "$(decode $name | sed 's/.* mark: .* text = //')" \
			'"one \"two\" three" }
"written" }'
	done
	assert_eq "$(decode idle)" ""
}
