# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: ctf2_needs a_spinning
# view, report and export on made-up traces, whose answers are known exactly.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

WORST='.wakeups[0] | [.latency_ns / 1000, .cpu, .holder, .held_ns / 1000]'

host_an_interrupt_can_be_the_holder() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		100 0 irq_softirq_entry vec=3
		110 0 wake b:2 0
		200 0 irq_handler_entry irq=9 name=eth0
		300 0 irq_handler_exit irq=9 ret=1
		900 0 irq_softirq_exit vec=3
		1000 0 switch a:1 b:2
	END
	assert_report trace "$WORST" '[890,0,"softirq NET_RX",690]'
	assert_report trace '.interrupts | map([.name, .total_ns])' \
		'[["softirq NET_RX",700000],["irq 9 eth0",100000]]'
}

host_the_holder_is_on_the_cpu_where_the_task_waited() {
	fake trace <<-'END'
		0 1 switch c:3 idle:0
		100 1 wake b:2 0
		900 1 sched_migrate_task comm=b tid=2 prio=20 orig_cpu=0 dest_cpu=1
		950 0 switch hog:1 idle:0
		1000 1 switch idle:0 b:2
	END
	# CPU 0 names its task only later, and that must do.
	assert_report trace "$WORST" '[900,0,"hog",800]'
}

host_a_task_woken_before_it_slept_has_not_waited() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		10 1 wake a:1 0
		20 0 switch a:1 idle:0
		5000 0 wake a:1 0
		5007 0 switch idle:0 a:1
	END
	assert_report trace '.wakeups | map(.latency_ns)' '[7000]'
}

host_a_reused_tid_is_another_task() {
	fake trace <<-'END'
		0 0 switch idle:0 old:5
		30 0 switch old:5 sh:1
		40 0 sched_process_fork child_comm=sh child_tid=5 child_pid=5
		50 0 switch sh:1 sh:5
		55 0 sched_process_exec filename=/bin/new tid=5
		60 0 mark text=end
	END
	assert_report trace '.tasks | map([.task, .tid, .cpu_ns])' \
		'[["old",5,30000],["sh",1,20000],["new",5,10000]]'
}

host_bridged_events_serve_as_well() {
	fake trace <<-'END'
		0 0 sched:sched_wakeup comm=b pid=2 prio=120 target_cpu=0
		5 0 block:block_rq_issue dev=8388608 sector=8 nr_sector=8 rwbs=FWS
		9 0 block:block_rq_complete dev=8388608 sector=8 nr_sector=8 rwbs=WS error=0
		50 0 sched:sched_switch prev_comm=a prev_pid=1 next_comm=b next_pid=2 next_prio=120
	END
	assert_report trace "($WORST), .wakeups[0].prio" $'[50,0,"a",50]\n20'
	assert_report trace '.block | map([.name, .operation, .max_ns])' \
		'[["8:0","write",4000]]'
}

# Four things begin on CPU 0, the given lines follow, and the four end there.
around() {
	rm -rf trace
	{
		cat <<-'END'
			0 0 switch idle:0 a:1
			0 1 switch idle:0 c:3
			1 0 reopen 0
			1 1 reopen 0
			10 0 syscall_entry_read fd=0
			11 0 wake b:2 0
			12 0 block_rq_issue dev=1 sector=8 nr_sector=8 rwbs=4
			13 0 irq_handler_entry irq=9 name=disk
		END
		printf '%s\n' "$@"
		cat <<-'END'
			900 0 block_rq_complete dev=1 sector=8 nr_sector=8 rwbs=4 error=0
			901 0 irq_handler_exit irq=9 ret=1
			902 0 syscall_exit_read ret=1
			903 0 switch a:1 b:2
		END
	} | fake trace
}

host_no_latency_spans_a_gap() {
	local timed='[.wakeup_latency, .block[0], .interrupts[0], .syscalls[0] | .timed]'

	around '500 0 reopen 0'
	assert_report trace "$timed" '[1,1,1,1]'

	around '500 0 reopen 7'
	assert_report trace "$timed" '[0,0,0,0]'
	assert_report trace '.cpus[0] | [.busy_ns, .unknown_ns]' '[414000,489000]'
	assert_match '^0.000013000 0 --- 7 events lost, until 0.000500000 ---$' \
		"$(lines trace)"
	assert_match 'read\(0\) <unfinished>.*<resumed> read\(...\) = 1'$'\n' \
		"$(lines trace)"

	# A flush closed the full packet, so the next one counts the loss.
	around '20 0 close 0' '800 0 mark text=a' '810 0 reopen 7'
	assert_report trace "$timed" '[0,0,0,0]'
	assert_match '^0.000020000 0 --- 7 events lost, until 0.000800000' \
		"$(lines trace)"

	# What never left CPU 0 cannot have lost anything on CPU 1.
	around '100 1 mark text=a' '500 1 reopen 7'
	assert_report trace "$timed" '[0,0,1,1]'
	assert_report trace '.loss | map([.cpu, .lost, .gaps])' '[[1,7,1]]'
}

host_a_section_names_the_events_that_it_lacks() {
	fake trace <<<'0 0 mark text=a'
	assert_report trace '.not_recorded | keys' \
		'["block","cpus","interrupts","syscalls","tasks","wakeups"]'
	assert_match "^System calls: not recorded; add -e 'syscall:\*'$" \
		"$(ktrail report trace)"
}

host_a_window_counts_only_itself() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		400 0 switch a:1 b:2
		1000 0 switch b:2 idle:0
	END
	assert_eq "$(ktrail report trace --json --from 300us --to 700us |
		jq -c '[.trace.events, (.tasks[] | .task, .cpu_ns)]')" \
		'[1,"b",300000,"a",100000]'
	expect_failure 1 'ends after 0.001000 s' ktrail report trace --from 2
	expect_failure 2 'later than --to' ktrail view trace --from 2 --to 1
}

host_a_crash_shows_what_each_cpu_was_doing() {
	fake trace recovered=1 interrupted_cpus=1 <<-'END'
		0 0 switch idle:0 a:1
		0 1 switch idle:0 b:2
		0 2 switch c:3 idle:0
		5 0 syscall_entry_write fd=1
		6 0 syscall_exit_write ret=1
		7 0 syscall_entry_ioctl fd=1
		8 1 irq_handler_entry irq=9 name=disk
		9 1 irq_handler_exit irq=9 ret=1
		10 1 irq_handler_entry irq=9 name=disk
		20 0 kernel_panic message=doom
	END
	assert_report trace '.trace.panic, (.crash[] | "\(.task): \(.doing)")' \
		"$(printf '"%s"\n' doom 'a: panicked, in system call ioctl' \
			'b: in irq 9 disk, writing an event' '<idle>: idle')"

	zstd -qd "$ROOT/tests/compat/crash-v1.dump.zst" -o dump
	ktrail recover dump -o recovered
	ktrail report recovered >text
	assert_match '^Panic: ktrail_test: from an NMI$' "$(<text)"
	assert_match '^ +0 .* panicked, writing an event +test_last ' "$(<text)"
	# That session has the procname context, and no ids.
	assert_report recovered/discard '.crash[0] | [.task != null, .tid]' '[true,null]'
}

some_calls() {
	fake "$1" <<-'END'
		0 0 syscall_entry_openat dfd=-100 filename=(missing) flags=577 mode=420 missing=2
		1 0 switch a:1 b:2
		2 0 syscall_entry_unlink pathname=/lon missing=1
		3 1 switch idle:0 a:1
		4 1 syscall_late_string id=257 argument=filename value=/late
		5 1 syscall_exit_openat ret=-13
		6 0 syscall_exit_unlink ret=0
		7 0 syscall_entry_exit_group error_code=3
		8 1 mark text=\x1b[2J\n\xff\xc2\x9b\xe2\x80\xaeé"
	END
}

host_view_joins_calls_and_escapes_text() {
	some_calls trace
	lines trace -e 'syscall:*,mark' >text
	diff - text <<-'END'
		0.000000000 0 a 1 openat(AT_FDCWD, "/late", O_WRONLY|O_CREAT|O_TRUNC, 0644) = -1 EACCES (Permission denied) <5.00 us>
		0.000002000 0 b 2 unlink("/lon"...) = 0 <4.00 us>
		0.000007000 0 b 2 exit_group(3) = ?
		0.000008000 1 a 1 mark text="\x1b[2J\n\xff\xc2\x9b\xe2\x80\xaeé\""
	END
}

# Two switches are missing, as they can be while a session starts.
host_a_switch_names_no_task_for_events_before_the_last_switch() {
	fake trace <<-'END'
		0 1 switch idle:0 a:1
		1 0 mark text=first
		2 0 switch a:1 b:2
		3 1 switch d:4 b:2
		4 0 mark text=second
		5 0 switch c:3 idle:0
	END
	assert_match '^0.000001000 0 \? ' "$(lines trace -e mark)"
}

host_view_selects() {
	selected() {
		lines trace "$@" | cut -c8 | paste -s -d '' | tr -d '\n'
	}

	some_calls trace
	assert_eq "$(selected)" 012378
	assert_eq "$(selected --failed)" 0
	assert_eq "$(selected --cpus 1)" 38
	assert_eq "$(selected --task b)" 127
	assert_eq "$(selected --task 1 -e 'sched_*')" 13
	assert_eq "$(selected -e syscall_exit_unlink)" 2
	assert_eq "$(selected --from 2us --to 7us)" 237
	assert_match '^2023-11-14T22:13:21.000008000Z ' "$(lines trace --clock utc)"
	expect_failure 1 "did you mean 'sched_switch'" ktrail view trace -e sched_swich
	expect_failure 1 "select it as 'syscall:unlink'" ktrail view trace -e unlink
	expect_failure 2 'not one of start, monotonic, utc' ktrail view trace --clock x
}

host_a_long_call_keeps_its_arguments() {
	{
		echo '0 0 switch idle:0 a:1'
		echo '1 0 syscall_entry_read fd=7'
		seq -f '%g 1 mark text=filler' 2 20000
		echo '20001 0 syscall_exit_read ret=-4'
	} | fake trace
	assert_eq "$(lines trace -e syscall:read | cut -d' ' -f5-)" \
		$'read(7) <unfinished>\n<resumed> read(7) = -1 EINTR (Interrupted system call) <20.0 ms>'
}

host_a_register_that_sigreturn_restores_is_no_error() {
	fake trace <<-'END'
		0 0 switch idle:0 a:1
		1 0 syscall_entry_rt_sigreturn
		2 0 syscall_exit_unknown id=-1 ret=-4
		3 0 syscall_entry_unknown id=-1
		4 0 syscall_exit_unknown id=-1 ret=-38
	END
	assert_report trace '.syscalls | map([.name, .timed, .commonest_error])' \
		'[["rt_sigreturn",1,null],["unknown",1,"ENOSYS"]]'
}

# Babeltrace 2.0.4 shows the text that a reused field had before.
host_an_empty_string_stays_empty() {
	for ((i = 0; i < 200; i++)); do
		echo "$i 0 switch a:1 b:2"
		echo "$i 0 mark text=$( ((i >= 100)) || echo full)"
	done | fake trace
	assert_eq "$(ktrail export trace -e mark | jq .fields.text | uniq -c | xargs)" \
		'100 full 100 '
}

host_colour_and_the_pager_are_for_terminals() {
	some_calls trace
	export PAGER='sed s/^/paged/'
	ktrail view trace >text
	ktrail report trace >>text
	grep -qE $'\e|paged' text && fail "a file got colour or the pager"
	assert_match $'^paged.*\e\[0;31m-1 EACCES' "$(on_terminal 'ktrail view trace')"
	assert_match '^ +0.000007000 +0 b ' \
		"$(NO_COLOR=1 on_terminal 'ktrail view --no-pager trace')"
	assert_match EACCES "$(PAGER=/nonexistent on_terminal 'ktrail view trace')"
}

host_a_long_read_shows_progress_on_a_terminal() {
	# From its first byte on, the reader of the pipe makes it long.
	local slow='ktrail export trace | { head -c 1; sleep 0.6; cat; } >/dev/null'

	seq -f '%g 0 mark text=a' 40000 | fake trace
	assert_match 'reading trace: 82%' "$(on_terminal "$slow")"
	assert_eq "$(sh -c "$slow" 2>&1)" ''
}

host_export_is_exact_and_runs_no_formula() {
	fake trace <<-'END'
		0 0 switch idle:0 =cmd:1
		1 0 big u=18446744073709551615 s=-9223372036854775807 p=0xffffffffffffff01
		2 0 mark text=a\xff,"b"\n
		3 0 mark text=+1
		4 0 mark text=\x20-1+1
		5 0 mark text=@SUM(1)
		6 0 mark text=\t=1
	END
	ktrail export trace -e big,mark >rows.jsonl
	ktrail export trace -e big,mark --columns text,u,s -o rows.csv
	assert_eq "$(stat -c %a rows.csv)" 600
	python3 - <<-'END'
		import csv, json
		rows = [json.loads(line) for line in open('rows.jsonl', encoding='utf-8')]
		assert rows[0]['fields'] == {'u': 2**64 - 1, 's': 1 - 2**63, 'p': hex(2**64 - 255)}
		assert [row['fields']['text'] for row in rows[1:3]] == ['a\\xff,"b"\n', '+1']
		cells = list(csv.DictReader(open('rows.csv', encoding='utf-8', newline='')))
		assert (cells[0]['field_u'], cells[0]['field_s']) == (str(2**64 - 1), str(1 - 2**63))
		assert [cell['field_text'] for cell in cells] == ['', 'a\\xff,"b"\n', "'+1", "' -1+1", "'@SUM(1)", "'\t=1"]
		assert {cell['task'] for cell in cells} == {"'=cmd"}
	END
	expect_failure 1 'would lie in a trace' ktrail export trace -o trace/rows
	expect_failure 1 'No space left' ktrail export trace -o /dev/full
	expect_failure 2 'not one of jsonl' ktrail export trace --format xml
}

# refused DIR COMMAND...: with the cause and a pointer to the check, and no more.
refused() {
	local status=0

	"${@:2}" "$1" >/dev/null 2>said || status=$?
	assert_eq "$status" 1 "${*:2} $1"
	assert_match "^ktrail: .*'ktrail check $1" "$(<said)"
	(($(wc -l <said) <= 2)) || fail "too many lines: $(<said)"
	! grep -v '^ktrail: ' said || fail "the library was heard"
}

host_damage_gets_one_clear_message() {
	local name command

	mkdir empty
	for name in cut zeros garbage bare aborts divides backwards; do
		some_calls "$name"
	done
	truncate -s -5 cut/kernel_0
	truncate -s +4096 zeros/kernel_0
	echo '/* CTF 1.8 */ trace {' >garbage/metadata
	rm bare/metadata
	printf '\xff%.0s' {1..8} | dd of=aborts/kernel_0 bs=1 seek=20 conv=notrunc
	sed -i 's/freq = 1000000000;//' divides/metadata
	dd if=/dev/zero of=backwards/kernel_1 bs=1 count=8 conv=notrunc \
		seek=$(($(grep -abo '\[2J' backwards/kernel_1 | cut -d: -f1) - 9))

	for name in empty cut zeros garbage bare aborts divides backwards; do
		for command in view report export; do
			refused "$name" ktrail "$command"
		done
	done
	refused divides ktrail report --html page.html
	[[ ! -e page.html ]] || fail "the failure left a page"
}

# ktrail with libbabeltrace2 2.1, which needs the C library that came with it.
ktrail21() {
	local lib

	"$ROOT/scripts/babeltrace21" --version >/dev/null
	lib=$(bash -c '. "$ROOT/scripts/lib/common.sh"; echo "$CACHE"')
	lib+=/tools/babeltrace21/usr/lib/x86_64-linux-gnu
	BABELTRACE_PLUGIN_PATH=$lib/babeltrace2/plugins \
		LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS=1 \
		"$lib/ld-linux-x86-64.so.2" --library-path "$lib" --argv0 ktrail \
		"$(command -v ktrail-offline)" "$@"
}

host_ctf2_needs_babeltrace_2_1_only_without_a_schema_table() {
	local stored=$ROOT/tests/compat

	cp -r "$stored/1-ctf2" bare
	rm bare/.schema
	if ! pkg-config --atleast-version 2.1 babeltrace2; then
		expect_failure 1 'CTF 2, which needs libbabeltrace2 2.1' \
			ktrail view bare
	fi
	ktrail export "$stored/1-ctf1" | jq -c '[.event, .fields]' | sort >ctf1
	ktrail export "$stored/1-ctf2" | jq -c '[.event, .fields]' | sort >ctf2
	ktrail21 export bare | jq -c '[.event, .fields]' | sort >theirs
	assert_eq "$(wc -l <ctf2)" 335
	diff ctf1 ctf2
	diff theirs ctf2

	stored_lttng_trace lttng
	assert_eq "$(ktrail21 report lttng)" "$(ktrail report lttng)"
	assert_eq "$(ktrail21 view lttng | cksum)" "$(ktrail view lttng | cksum)"
}

# Version 2.1 never gets past these zeros.
host_a_spinning_library_is_stopped() {
	cp -r "$ROOT/tests/compat/1-ctf1" zeros
	rm zeros/.schema
	truncate -s +4096 zeros/kernel_0
	refused zeros ktrail21 report
}

host_time_by_file_keeps_to_the_window() {
	local time='.files[0] | [.file, .read_bytes, .time_ns]'

	fake trace <<-END
		0 0 switch idle:0 one:5
		10 0 file_descriptor tid=5 pid=5 file_table_address=100 fd=3 filename=/slow
		100 0 syscall_entry_read fd=3
		900 0 syscall_exit_read ret=7
	END
	assert_report trace "$time" '["/slow",7,800000]'
	assert_eq "$(ktrail report --json trace --from 600us | jq -c "$time")" \
		'["/slow",7,300000]'
}
