# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: worst_latency addresses_become loss_is_placed chunks_read calls_read_as
# view and report on real traces, against what others saw of the same run.
# no-debug: it is about the readers

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"
# shellcheck source=tests/guest/support/causes.sh
. "$ROOT/tests/guest/support/causes.sh"

# With --icount the host cannot stall the guest, so the wait is the hog's alone.
host_worst_latency_names_the_planted_hog() {
	local hog victim waited reported

	# The report shows whole paths, and this directory's is wider than a screen.
	"$ROOT/scripts/vm" --icount --share . -- sh -c \
		'ktrail record -o /tmp/trace -- hold-cpu 40 >/tmp/said &&
		cp -r /tmp/trace /tmp/said .'
	read -r hog victim waited <said
	((waited >= 40000000)) || fail "the victim waited only $waited ns"

	assert_report trace '.wakeups[0] | [.task, .tid, .holder, .holder_tid]' \
		"[\"victim\",$victim,\"hog\",$hog]"
	reported=$(ktrail report --json trace | jq '.wakeups[0].latency_ns')
	echo "the victim measured $waited ns, and the report says $reported"
	((reported * 10 >= waited * 9 && reported * 10 <= waited * 11)) ||
		fail "they differ by more than 10%"

	ktrail report trace >text
	assert_match "^ +4[0-9.]+ ms +victim +$victim .* hog +$hog " "$(<text)"
	(($(wc -l <text) <= 50 && $(wc -L <text) <= 100)) ||
		fail "it takes more than a screen: $(<text)"
	# The last line's command explains the wait.
	eval "$(sed -n '$s/^Next: //p' text)" >shown
	assert_match "victim \($victim\) was runnable for 4[0-9.]+ ms,.*while hog \($hog\) held" \
		"$(tr -d '\n' <shown)"
}

test_report_agrees_with_babeltrace() {
	make_disk
	ktrail record --buffer-size 16M -o trace -- sh -c "$WORKLOAD"
	losetup -d /dev/loop0
	keep trace
}

verify_report_agrees_with_babeltrace() {
	assert_same_as_babeltrace trace
	support recount trace
	support check_export trace
}

host_report_agrees_with_babeltrace_on_an_lttng_trace() {
	stored_lttng_trace trace
	grep -aq 'producer' trace/metadata && fail "it is not LTTng's"
	support recount trace
	support check_export trace
	assert_match 'openat\(AT_FDCWD, "/nonexistent", O_RDONLY\) = -1 ENOENT' \
		"$(lines trace --task cat --failed)"
}

test_calls_read_as_in_strace() {
	# shellcheck disable=SC2016 # for the inner shell
	ktrail record -F -e 'syscall:*' -c tid,procname -o trace -- \
		strace -o strace.txt -fy sh -c 'mkdir -m 750 a; echo >>a/b
			cat "$(printf "a\\tb")"; ln -s b a/c; kill -CONT $$; rm -r a'
	keep trace strace.txt
}

verify_calls_read_as_in_strace() {
	local calls='openat|access|mkdir|symlinkat|unlinkat|close|dup2|kill|munmap'
	local tid count=0

	while read -r tid; do
		sed -nE "s/^$tid +(($calls)\(.*\)) += (.*)/\1 = \3/p" strace.txt |
			sed 's/AT_FDCWD<[^>]*>/AT_FDCWD/g' >theirs
		lines trace --task "$tid" | cut -d' ' -f5- | sed -E 's/ <[^<]*>$//' >ours
		grep -vxFf ours theirs && fail "task $tid: view lacks the lines above"
		count=$((count + $(wc -l <theirs)))
	done < <(cut -d' ' -f1 strace.txt | sort -u)
	((count > 50)) || fail "only $count calls were compared"
	assert_match 'cat [0-9]+ openat\(AT_FDCWD, "a\\tb", O_RDONLY\) = -1 ENOENT' \
		"$(lines trace --failed)"
}

test_addresses_become_symbols() {
	ktrail record -F -e timer_hrtimer_start -c callstack_kernel,tid -o trace \
		-- sleep 0.01
	keep trace
}

verify_addresses_become_symbols() {
	assert_same_as_babeltrace trace
	assert_match 'hrtimer=0xffff[0-9a-f]+ function=hrtimer_wakeup .*callstack_kernel=\[.*do_nanosleep\+0x' \
		"$(lines trace)"
}

# flood NAME BUFFER-SIZE: a burst while the consumer is stopped, then another.
flood() {
	local consumer

	ktrail create "$1" --buffer-size "$2" --packet-size 4k --cpus 1
	ktrail enable "$1" syscall_entry_getpriority
	ktrail-consumerd "$1" -o "$1" &
	consumer=$!
	wait_for test -e "$1/metadata"
	kill -STOP "$consumer"
	ktrail start "$1"
	taskset -c 1 numbered-calls 0 9000
	kill -CONT "$consumer"
	wait_for "((\$(stat -c %s $1/kernel_1) >= 8192))"
	taskset -c 1 numbered-calls 9000 9100
	ktrail destroy "$1"
	wait "$consumer"
}

test_loss_is_placed_and_the_advice_avoids_it() {
	flood small 16k
	flood advised "$(ktrail report --json small | jq '.loss[0].enough_buffer_size')"
	keep small advised
}

verify_loss_is_placed_and_the_advice_avoids_it() {
	local lost

	assert_same_as_babeltrace small
	# Each call carries its number, so every hole must have its line.
	lost=$(lines small | tr -d , | awk '
		$3 == "---" { wanted += $4; lost += $4; next }
		$6 + 0 != wanted++ { print "misplaced before: " $0 >"/dev/stderr"; exit 1 }
		END { print wanted == 9100 ? lost : -1 }')
	((lost > 7000)) || fail "$lost were lost"
	assert_report small '.loss | map([.cpu, .lost, .lost + .recorded])' \
		"[[1,$lost,9100]]"
	# 9,000 events of 12 bytes need 105 KiB.
	assert_match '^ +1 .* 128 KiB$' "$(ktrail report small)"
	assert_report advised '[.trace.events, .trace.lost, .loss]' '[9100,0,[]]'
}

test_chunks_read_as_one_trace_and_snapshots_apart() {
	ktrail record -e syscall_entry_getpriority --rotate-size 32k --compress \
		--packet-size 4k -o chunks -- numbered-calls 0 12000

	ktrail create flight --overwrite --buffer-size 16k
	ktrail enable flight sched_switch syscall_entry_getpriority
	ktrail start flight
	mkdir snapshots
	taskset -c 1 numbered-calls 0 5000
	ktrail snapshot flight -o snapshots/first
	ktrail snapshot flight -o snapshots/second
	keep chunks snapshots
}

verify_chunks_read_as_one_trace_and_snapshots_apart() {
	compgen -G 'chunks/*.tar.zst' >/dev/null || fail "no chunk is packed"
	assert_report chunks '[.trace.name, .trace.events]' '["chunks",12000]'
	assert_eq "$(ktrail export chunks | jq .fields.who)" "$(seq 0 11999)"

	assert_report snapshots .trace.name $'"snapshots/first"\n"snapshots/second"'
	# CPU 1 has overwritten its past, which must not count for any task.
	assert_report snapshots/first '.cpus[1].unknown_ns > 0' true
	assert_match '^snapshots/second:$' "$(ktrail view snapshots)"
	expect_failure 1 '2 separate traces.*such as snapshots/first' \
		ktrail report snapshots --html page.html
	[[ ! -e page.html ]] || fail "the failure left a page"
}

test_why_names_the_quick_planted_causes() {
	plant_waker
	plant_preempt
	plant_interrupts_off
	plant_inversion
	plant_throttle
	keep ./*
}

verify_why_names_the_quick_planted_causes() {
	assert_stall waker consumer 'waited .* in read for producer .* in clock_nanosleep .* a timer'
	assert_stall inversion high \
		'in futex for low .* runnable .* medium .* held the CPU.*: a priority inversion'
	assert_runnable preempt victim 'while hog .* held the CPU'
	# The longest wait may begin with a switch, or with a wake-up while throttled.
	assert_runnable throttle limited 'nobody held the CPU .* cpu.max'

	assert_said interrupts_off 'ticker .* a timer, which fired .* late, while masker .* interrupts off'
	assert_near interrupts_off ticker \
		"$(ktrail report --json interrupts_off | jq '.late_timers[0].late_ns')"
}

test_a_scoped_report_agrees_with_a_whole_one() {
	local group=/sys/fs/cgroup/box

	mkdir $group
	mkfifo pipe
	# The reader is outside both scopes, and is woken from inside.
	cat pipe >/dev/null &
	ktrail record -o whole -- ktrail record -o cgroup --cgroup /box -- \
		ktrail record -F -o follow -- sh -c "echo 0 >$group/cgroup.procs
			exec 3>pipe; echo >&3; planted inversion; echo >&3"
	wait
	rmdir $group
	keep whole cgroup follow
}

verify_a_scoped_report_agrees_with_a_whole_one() {
	support same_figures whole follow
	support same_figures whole cgroup
}

test_a_sleeping_task_is_timed_from_start_to_stop() {
	sleep 1000 &
	wait_for "grep -q nanosleep /proc/$!/wchan"
	ktrail record --pid $! --duration 300ms -o trace
	kill $!
	keep trace
}

verify_a_sleeping_task_is_timed_from_start_to_stop() {
	assert_report trace '.trace.duration_ns >= 300e6' true
	assert_why trace '.tasks[0] | [.running_ns, .asleep_ns > 250e6]' '[0,true]' --task sleep
}
