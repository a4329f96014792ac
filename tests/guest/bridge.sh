# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: every_event_at_once view_has_ftraces bad_events_and events_of_a_module
# long: events_written_in_place probes_are_removed bridged_events_come_back
# long: bridged_events_follow arrays_masks probes_of_a_killed view_names
# The bridge and probes.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/everything.sh
. "$ROOT/tests/guest/support/everything.sh"

COMPARED=(
	raw_syscalls:sys_exit signal:signal_{generate,deliver}
	task:task_{newtask,rename} sched:sched_{process_wait,stat_runtime}
	exceptions:page_fault_{user,kernel} kmem:{kmem_cache_free,rss_stat}
	mmap:{vm_unmapped_area,exit_mmap} oom:oom_score_adj_update
	filelock:{flock_lock_inode,locks_get_lock_context}
	sock:inet_sock_set_state tcp:{tcp_destroy_sock,tcp_probe}
	net:{net_dev_xmit,netif_rx,net_dev_start_xmit} skb:{consume_skb,kfree_skb}
	cgroup:cgroup_{mkdir,rmdir,attach_task} timer:{timer_start,timer_init}
	pagemap:mm_lru_insertion tlb:tlb_flush workqueue:workqueue_queue_work
	percpu:percpu_{alloc,free}_percpu
)

test_values_and_counts_equal_ftraces() {
	echo 16384 >"$TRACEFS/buffer_size_kb"
	echo "${COMPARED[*]}" >"$TRACEFS/set_event"
	record -c tid,irq_context -e "$(IFS=,; echo "${COMPARED[*]}")" -- bash -c '
		(echo "$BASHPID" >"$OUT/first"; mixed_load)
		(echo "$BASHPID" >"$OUT/last")
		# The last events of a task come after its parent has reaped it.
		sleep "${KTRAIL_SLOWDOWN}e-1"'
	: >"$TRACEFS/set_event"
	echo 1 >"$TRACEFS/options/fields"
	cat "$TRACEFS/trace" >ftrace
	echo 0 >"$TRACEFS/options/fields"
	echo 4 >"$TRACEFS/buffer_size_kb"
	keep ftrace
}

verify_values_and_counts_equal_ftraces() {
	decode trace >text
	awk -v first="$(<first)" -v last="$(<last)" \
		-f "$ROOT/tests/guest/support/same_as_ftrace.awk" ftrace text >counts
	(($(wc -l <counts) >= 30)) || fail "too few events: $(<counts)"
	(($(cut -d: -f1 counts | sort -u | wc -l) >= 10))
	decode1 trace >/dev/null
}

test_view_has_ftraces_text_of_every_event() {
	skip_on_debug_kernel "lockdep's own events would flood the buffers"
	echo 65536 >"$TRACEFS/buffer_size_kb"
	echo 0 >"$TRACEFS/options/hash-ptr"
	make_disk
	ktrail create all --buffer-size 32M
	ktrail enable all '*'
	echo 1 >"$TRACEFS/events/enable"
	ktrail start all
	bash -c "mixed_load; $WORKLOAD" || :
	ktrail stop all
	echo 0 >"$TRACEFS/events/enable"
	ktrail-consumerd all -o trace
	cat "$TRACEFS/trace" >ftrace
	echo 4 >"$TRACEFS/buffer_size_kb"
	echo 1 >"$TRACEFS/options/hash-ptr"
	losetup -d /dev/loop0
	keep trace ftrace
}

verify_view_has_ftraces_text_of_every_event() {
	ktrail view trace >text
	support same_text_as_ftrace ftrace text "$ROOT/Documentation/events.md" >same
	(($(wc -l <same) >= 70)) || fail "too few events: $(<same)"
}

test_view_names_functions_and_stacks_begin_with_the_caller() {
	record -F -c callstack_kernel -e timer:timer_start,kprobe:do_sys_openat2 -- \
		bash -c connect
}

verify_view_names_functions_and_stacks_begin_with_the_caller() {
	lines trace >text
	has 'timer:timer_start timer=0x[0-9a-f]+ function=tcp_write_timer '
	has 'kprobe:do_sys_openat2 .* callstack_kernel=\[do_sys_openat2'
	! grep 'callstack_kernel=\[[^,]*perf_' text || fail "a stack begins in perf"
	assert_match 'timer:timer_start .* now=' "$(lines trace --fields)"
}

# Only an event with no context is written in place. The probes add every length
# of string, and of the fields on either side of it.
test_events_written_in_place_equal_those_that_are_copied() {
	local events=("${COMPARED[@]}" 'kprobe:do_sys_openat2 path=+0($arg2):ustring'
		'kprobe:do_faccessat a=$arg1:u8 path=+0($arg2):ustring b=$arg3:u16 c=$arg1:u8')

	ktrail create outer --buffer-size 8M --tracer-name ktrail
	ktrail enable outer "${events[@]}"
	ktrail start outer
	record -F -c tid "${events[@]/#/--event=}" -- bash -c 'mixed_load
		for ((i = 0; i < 90; i++)); do
			path+=$((i % 10))
			true 2>/dev/null <"$path" || [[ -x $path ]]
		done; true'
	ktrail stop outer
	ktrail-consumerd outer -o outer
	keep outer
}

verify_events_written_in_place_equal_those_that_are_copied() {
	events | sed 's/ tid=[0-9]*//' | LC_ALL=C sort >copied
	decode outer --no-delta | flatten | LC_ALL=C sort >in_place
	assert_eq "$(LC_ALL=C comm -23 copied in_place | sed -n '/^[a-z_0-9]*:/p')" ''
	assert_eq "$(grep -oE 'openat2 .* path="[0-9]+"' copied | cut -d'"' -f2 |
		sort -u | wc -l)" 90
	grep -qE 'faccessat .* a=156 path="[0-9]{90}" b=1 c=156$' copied
}

test_arrays_masks_and_symbols_get_their_types() {
	ktrail list ipi:ipi_send_cpumask --fields >"$OUT/fields"
	record -e sock:inet_sock_set_state,ipi:ipi_send_cpumask,raw_syscalls:sys_enter -- \
		taskset -c 0 bash -c 'connect; echo l >/proc/sysrq-trigger
			kill -0 4194000; true'
}

verify_arrays_masks_and_symbols_get_their_types() {
	assert_match 'cpumask: u64\[_cpumask_length\]' "$(<fields)"
	events >text
	has '^sock:inet_sock_set_state .* newstate=\( "TCP_ESTABLISHED" : container=1 \) .* saddr=\[ \[0\]=0x7F \[1\]=0x0 \[2\]=0x0 \[3\]=0x1 \]'
	has '^raw_syscalls:sys_enter cpu=0 id=62 args=\[ \[0\]=0x3FFED0 \[1\]=0x0 '
}

test_events_of_a_module_loaded_later_are_recorded() {
	ktrail create s --tracer-name ktrail
	ktrail-consumerd s -o trace --daemon
	ktrail start s
	expect_failure 1 'no event matches' ktrail enable s ext4:ext4_allocate_inode
	modprobe -a ext4 loop
	truncate -s 4M disk
	mkfs.ext4 -q disk
	mkdir mounted
	mount -o loop disk mounted
	ktrail enable s ext4:ext4_allocate_inode
	mkdir -m 751 mounted/new
	stat -c %i mounted/new >"$OUT/inode"
	umount mounted
	stop_consumed s
	ktrail destroy s
	wait_for 'rmmod ext4 2>/dev/null'
	keep trace
}

verify_events_of_a_module_loaded_later_are_recorded() {
	events >text
	has "^ext4:ext4_allocate_inode cpu=. dev=[0-9]+ ino=$(<inode) dir=2 mode=$((040751))$"
}

test_bridged_events_come_back_with_their_cpu() {
	ktrail create s --tracer-name ktrail
	enable_bridged s oom:oom_score_adj_update
	ktrail-consumerd s -o trace --daemon
	ktrail start s
	# shellcheck disable=SC2034 # the condition uses it
	for value in 11 12; do
		echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
		# The event is opened again in the background.
		wait_for 'taskset -c 1 bash -c "echo $value >/proc/self/oom_score_adj"
			ktrail status s --json |
				jq -e ".sessions[0].channels[0].recorded == $value - 10"'
	done
	stop_consumed s
	keep trace
}

verify_bridged_events_come_back_with_their_cpu() {
	assert_eq "$(events | sed -E 's/ pid=.* / /')" \
		"oom:oom_score_adj_update cpu=1 oom_score_adj=11
oom:oom_score_adj_update cpu=1 oom_score_adj=12"
}

test_bridged_events_follow_start_stop_and_disable() {
	local set='echo $0 >/proc/self/oom_score_adj'

	ktrail create s --overwrite --tracer-name ktrail
	enable_bridged s oom:oom_score_adj_update
	bash -c "$set" 1
	ktrail start s
	bash -c "$set" 2
	ktrail stop s
	bash -c "$set" 3
	ktrail start s
	bash -c "$set" 4
	ktrail disable s 'oom:*'
	bash -c "$set" 5
	enable_bridged s oom:oom_score_adj_update
	bash -c "$set" 6
	ktrail snapshot s -o trace
	keep trace
}

verify_bridged_events_follow_start_stop_and_disable() {
	assert_eq "$(events | sed -n 's/.* oom_score_adj=//p' | xargs)" '2 4 6'
}

test_event_that_the_kernel_refuses_is_an_error_only_by_name() {
	echo 'e:mine/mute oom.oom_score_adj_update' >>"$TRACEFS/dynamic_events"
	echo 'p:mine/open vfs_open' >>"$TRACEFS/dynamic_events"
	refuses "refuses to hand over 'mine:mute'" mine:mute
	expect_failure 0 "skipping 'mine:mute'" ktrail record -e 'mine:*' -o t -- true
	wait_for '{ : >"$TRACEFS/dynamic_events"; } 2>/dev/null'
	keep t
}

verify_event_that_the_kernel_refuses_is_an_error_only_by_name() {
	assert_match ' mine:open: ' "$(decode t)"
}

test_kernel_function_has_named_arguments() { probe_a_function; }
verify_kernel_function_has_named_arguments() { check_probed_function; }

test_probes_take_fetch_syntax_and_filters() {
	record -e 'kprobe:do_sys_openat2 path=+0($arg2):ustring' \
		-f 'path == "/etc/pass*"' -- cat /etc/group /etc/passwd >/dev/null
}

verify_probes_take_fetch_syntax_and_filters() {
	assert_eq "$(events | sed 's/.* path=//' | sort -u)" '"/etc/passwd"'
}

test_user_function_is_probed() {
	local libc

	libc=$(grep -om 1 '/.*/libc\.so\.6' /proc/self/maps)
	cp "$libc" libc.so.6
	record -e "uprobe:$PWD/libc.so.6:chdir path=+0(%di):string" \
		-e "uretprobe:$PWD/libc.so.6:chdir" -- \
		env LD_LIBRARY_PATH="$PWD" bash -c 'cd /usr'
}

verify_user_function_is_probed() {
	events >text
	has '^uprobe:/.*/libc.so.6:chdir .* path="/usr"$'
	has '^uretprobe:/.*/libc.so.6:chdir .* ret=0$'
}

test_probes_are_removed_with_their_event_or_session() {
	need_btf
	ktrail create s
	ktrail enable s kprobe:vfs_read kprobe:vfs_write
	ktrail start s
	ktrail list kprobe:vfs_open --fields >fields
	assert_match 'file: u64' "$(<fields)"
	ktrail disable s kprobe:vfs_read
	assert_match '^p:ktrail_[0-9a-f/p]+ vfs_write [^
]*$' "$(<"$TRACEFS/dynamic_events")"
	assert_eq "$(wc -l <"$TRACEFS/dynamic_events")" 1
	ktrail destroy s
	assert_eq "$(<"$TRACEFS/dynamic_events")" ""
}

test_probes_of_a_killed_recorder_go_at_the_next_run() {
	echo 'p:theirs/open vfs_open' >>"$TRACEFS/dynamic_events"
	ktrail record -e kprobe:vfs_read -o killed &
	wait_for 'ktrail status | grep -q running'
	kill -9 $!
	wait $! || true
	assert_match vfs_read "$(<"$TRACEFS/dynamic_events")"
	ktrail record -e sched_switch -o next -- true
	assert_eq "$(<"$TRACEFS/dynamic_events")" 'p:theirs/open vfs_open'
	: >"$TRACEFS/dynamic_events"
}

refuses() {
	expect_failure 1 "$1" ktrail record -o t -e "${@:2}" -- true
}

test_bad_events_and_probes_are_refused_and_leave_nothing() {
	refuses "did you mean 'tcp:tcp_probe'" tcp:tcp_prob
	refuses "did you mean 'tcp:tcp_probe'" tcp_probe
	refuses 'no such function' kprobe:vfs_read,kprobe:vfs_raed
	refuses 'must name one function' 'kprobe:vfs_*'
	refuses 'must name one function' $'kprobe:vfs_read\n-:other'
	refuses 'Invalid register' 'kprobe:vfs_read x=%nonsense'
	refuses 'given twice' kprobe:vfs_read,kprobe:vfs_read
	refuses 'No such file' uprobe:/nowhere:main
	refuses 'no ELF' uprobe:/etc/passwd:main
	refuses "did you mean 'readline'" uprobe:/bin/bash:readlin_
	refuses 'not PATH:SYMBOL' uprobe:/bin/bash
	[[ ! -e t ]] || fail "a directory was left"
	assert_eq "$(<"$TRACEFS/dynamic_events")" ""
	assert_eq "$(ktrail status --json | jq '.sessions | length')" 0
}

test_list_covers_available_events() { list_covers_available_events; }
verify_list_covers_available_events() { check_list_covers_available_events; }

# Last, because its events are released in the background for a while.
test_every_event_at_once() { record_everything; }

count_by_name() {
	grep -oP '^\S+ \S+ (ktrail-vm )?\K\w+' | sort | uniq -c
}

verify_every_event_at_once() {
	check_everything
	decode trace | count_by_name >2.0
	# The kernel's print formats do not name every value of a bridged field.
	read_cleanly "^$|Unknown value .* in enum|Skipping directory 'symbols'" \
		babeltrace trace | count_by_name >1.5
	diff 1.5 2.0
}
