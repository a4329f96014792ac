# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: 200_snapshots trigger_that_fires_all snapshot_leaves_a_quiet trigger_runs_on
# long: mistakes_are cycle_clock snapshot_in_a_small max_size last_cuts history_waits
# long: consumer_numbers snapshot_names_old running_on_beyond channel_that_is_added
# timeout: 400
# vm: --expect 'Oops: 0002'
# Snapshots and triggers.

. "$ROOT/tests/guest/support/kernel.sh"
. "$ROOT/tests/guest/support/load.sh"

# marks DIR
marks() {
	decode "$1" | sed -n 's/.* mark: .* text = "\(.*\)" }/\1/p' | xargs
}

# setting DIR KEY
setting() {
	sed -n "s/^\s*$2 = \"\(.*\)\";/\1/p" "$1/metadata"
}

is_armed() {
	[[ $(ktrail status s) == *"trigger armed, fired $1 "* ]]
}

# record_more EVENTS: waits until the session has recorded that many more.
record_more() {
	local goal=$(($(session_count recorded) + $1))

	wait_for "((\$(session_count recorded) > $goal))"
}

test_200_snapshots_of_a_flood_are_unbroken() {
	create_session --overwrite --buffer-size 32k --packet-size 4k
	ktrail-consumerd s -o many --keep 200 2>log &
	local consumer=$! i
	ktrail start s
	start_load
	exec 3< <(tail -n +1 -f log)
	for ((i = 0; i < 200; i++)); do
		kill -USR1 "$consumer"
		read -ru 3
	done
	stop_load
	assert_eq "$(session_count lost)" 0
	tar -cf "$OUT/many.tar" many
}

verify_200_snapshots_of_a_flood_are_unbroken() {
	local snapshot count=0

	tar -xf many.tar
	for snapshot in many/snapshot-*-signal; do
		(($(check_unbroken "$snapshot") > 0)) || fail "$snapshot is empty"
		((++count))
	done
	assert_eq "$count" 200
}

test_snapshot_leaves_a_quiet_ring_as_it_was() {
	local i

	ktrail create s --overwrite --buffer-size 8k --tracer-name ktrail
	ktrail start s
	ktrail mark old
	for i in 1 2 3 4 5; do
		ktrail snapshot s -o "$i"
		assert_eq "$(cat "$i"/kernel_? | wc -c)" "$(cat 1/kernel_? | wc -c)"
	done
	ktrail mark new
	ktrail snapshot s -o 6
	keep 5 6
}

verify_snapshot_leaves_a_quiet_ring_as_it_was() {
	assert_eq "$(marks 5)" old
	assert_eq "$(marks 6)" 'old new'
	decode1 6 >/dev/null
	# The two overlap, and must still read together.
	assert_eq "$(marks .)" 'old old new'
}

test_snapshot_names_old_tasks_and_says_its_window() {
	create_session --overwrite --buffer-size 32k
	ktrail start s
	start_load
	ktrail snapshot s -o trace --json >json
	ktrail snapshot s -o other 2>text
	stop_load
	assert_match 'all CPUs cover the [0-9.]+ s from [-0-9]+ [0-9:.]+ to ' "$(<text)"
	keep trace json
}

verify_snapshot_names_old_tasks_and_says_its_window() {
	local latest

	decode trace --clock-seconds >text
	assert_match 'lttng_statedump_start' "$(head -n 1 text)"
	has 'lttng_statedump_process_state.* name = "call-flood"'
	assert_eq "$(wc -l <text)" "$(jq '.events + .state_events' json)"
	latest=$(for cpu in 0 1; do
		grep -m 1 "getpriority: { cpu_id = $cpu " text | cut -d' ' -f1
	done | sort | tail -n 1 | tr -dc 0-9)
	assert_eq "$(setting trace snapshot_begin)" "$latest"
	assert_match "\"begin_ns\": *$latest" "$(<json)"
}

test_last_cuts_inside_a_packet() {
	# The trigger fixes the end, however slow the guest is.
	ktrail create s --tracer-name ktrail --trigger mark \
		--trigger-filter 'text == "new"'
	ktrail start s
	taskset 1 ktrail mark old
	sleep 1.2
	taskset 1 ktrail mark new
	ktrail stop s
	ktrail snapshot s -o all
	ktrail snapshot s -o last --last 1.1s
	keep all last
}

verify_last_cuts_inside_a_packet() {
	assert_eq "$(marks all)" 'old new'
	assert_eq "$(marks last)" new
	assert_eq "$(decode last --no-delta | tail -n 1)" \
		"$(decode all --no-delta | tail -n 1)"
}

test_max_size_keeps_the_newest_events_that_fit() {
	create_session --overwrite
	ktrail start s
	start_load
	wait_for '(($(session_count recorded) > 50000))'
	stop_load
	ktrail snapshot s -o trace --max-size 100k --checksum
	expect_failure 1 'leaves no room for events' \
		ktrail snapshot s -o tiny --max-size 1k
	[[ ! -e tiny ]] || fail 'a failure left its directory'
	keep trace
}

verify_max_size_keeps_the_newest_events_that_fit() {
	local size pid calls

	size=$(find trace -type f -exec cat {} + | wc -c)
	((size <= 102400 && size > 90000)) || fail "it has $size bytes"
	(($(check_unbroken trace) > 1000)) || fail 'too few events'
	read -r _ pid _ _ calls _ < <(decode trace | tail -n 1 |
		sed 's/.*which//; s/,//')
	grep "^$pid $((calls + 1))$" calls
}

test_mistakes_are_refused() {
	ktrail create plain
	ktrail create s --overwrite
	expect_failure 1 'without --overwrite' ktrail snapshot plain -o t
	expect_failure 1 'has not run yet' ktrail snapshot s -o t
	expect_failure 2 'give -o DIR' ktrail snapshot s
	expect_failure 2 'not a time' ktrail snapshot s -o t --last soon
	expect_failure 1 'cannot have triggers' ktrail enable plain --trigger oops
	expect_failure 1 "did you mean 'sched_switch'" \
		ktrail create t --trigger sched_swich
	expect_failure 2 'add --trigger' ktrail create t --run-on 1s
	expect_failure 1 'snapshots, not chunks' ktrail-consumerd s -o t --rotate
	assert_eq "$(ktrail status | grep -c '^[a-z]')" 2
	[[ ! -e t ]] || fail 'a failure left its directory'
}

test_trigger_keeps_its_history_while_a_flood_goes_on() {
	create_session --buffer-size 32k --trigger mark
	ktrail start s
	start_load
	ktrail mark now
	# Many times what the rings hold.
	record_more 50000
	assert_match 'frozen by mark' "$(ktrail status s)"
	ktrail mark later
	stop_load
	ktrail mark last
	ktrail snapshot s -o latest --latest
	ktrail snapshot s -o trace
	is_armed 1
	assert_eq "$(session_count lost)" 0
	keep trace latest
}

verify_trigger_keeps_its_history_while_a_flood_goes_on() {
	(($(check_unbroken trace) > 1000)) || fail 'too few events'
	assert_eq "$(setting trace snapshot_cause)" mark
	assert_eq "$(marks trace)" now
	assert_match 'last$' "$(marks latest)"
	(($(check_unbroken latest) > 1000)) || fail 'too few of the newest events'
	assert_match ' mark: ' "$(decode trace | grep -F \
		"$(decode trace | grep ' mark: ' | grep -o 'cpu_id = .')" | tail -n 1)"
}

test_no_event_is_missing_after_a_trigger() {
	ktrail record --tracer-name ktrail -o trace --trigger mark \
		-e syscall_entry_getpriority -- sh -c '
		numbered-calls 0 500; echo one >/dev/ktrail-mark
		numbered-calls 500 1000; echo two >/dev/ktrail-mark
		numbered-calls 1000 1500'
	keep trace
}

verify_no_event_is_missing_after_a_trigger() {
	mv trace/snapshot-0001-mark .
	assert_eq "$(marks trace)" 'one two'
	assert_eq "$(check_unbroken trace)" 1500
	assert_eq "$(marks snapshot-0001-mark)" one
	assert_eq "$(check_unbroken snapshot-0001-mark)" 500
}

test_running_on_beyond_the_buffer_leaves_a_counted_gap() {
	ktrail create s --tracer-name ktrail --buffer-size 16k --trigger mark \
		--run-on 1h
	ktrail enable s syscall_entry_getpriority
	ktrail start s
	taskset 1 sh -c 'ktrail mark now; numbered-calls 0 20000'
	ktrail stop s
	ktrail snapshot s -o trace
	keep trace
}

verify_running_on_beyond_the_buffer_leaves_a_counted_gap() {
	local lost

	babeltrace2 trace >text 2>warnings
	has ' mark: '
	lost=$(sed -n 's/.*discarded \([0-9]*\) events.*/\1/p' warnings)
	assert_eq "$(($(grep -c getpriority text) + lost))" 20000
	has "ktrail_gap: .*cause = \"overwritten while.* events = $lost,"
}

test_trigger_that_fires_all_the_time_accounts_for_every_event() {
	ktrail record -o trace --buffer-size 32k --cool-down 0 --keep 2 \
		-e syscall_entry_getpriority --trigger syscall_entry_getpriority \
		-- numbered-calls 0 1000000 2>"$OUT/log"
	keep trace
}

verify_trigger_that_fires_all_the_time_accounts_for_every_event() {
	local recorded overwritten lost state

	(($(grep -c 'snapshot (' log) > 1)) || fail 'it fired only once'
	rm -r trace/snapshot-*
	read -r _ recorded _ _ overwritten _ lost _ < <(tail -n 1 log)
	decode trace >text
	assert_eq "$recorded" "$(wc -l <text)"
	state=$(grep -c lttng_statedump text)
	assert_eq "$((recorded - state + overwritten + lost))" 1000000
	assert_eq "$lost" 0
}

test_plain_trigger_freezes_late_cpus_and_channels_too() { abi-triggers freeze; }
test_late_cpus_and_channels_keep_history_too() { abi-triggers keep; }
test_state_dump_takes_one_ring() { abi-triggers state-only; }
test_state_dump_has_the_mappings_each_time() { abi-triggers mappings-again; }

test_channel_that_is_added_after_a_trigger_follows_it() {
	ktrail create s --tracer-name ktrail --trigger mark --run-on 1h
	ktrail start s
	ktrail mark now
	ktrail enable s syscall_entry_getpriority --channel late --buffer-size 16k
	taskset 1 numbered-calls 0 20000
	ktrail stop s
	ktrail snapshot s -o trace
	keep trace
}

verify_channel_that_is_added_after_a_trigger_follows_it() {
	babeltrace2 trace >text 2>/dev/null
	has 'getpriority: .* who = 0 '
}

test_snapshot_in_a_small_cgroup_goes_straight_to_the_disk() {
	local group=/sys/fs/cgroup/small

	ktrail create s --tracer-name ktrail --overwrite --buffer-size 16M
	ktrail enable s syscall_entry_getpriority
	ktrail start s
	taskset 1 numbered-calls 0 800000
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$group"
	echo 8M >"$group/memory.max"
	# The limit on its size is for the tmpfs, which counts as memory too.
	sh -c "echo \$\$ >$group/cgroup.procs
		exec ktrail snapshot s -o trace --max-size 1M"
	assert_match 'oom_kill 0' "$(<"$group/memory.events")"
	rmdir "$group"
	keep trace
}

verify_snapshot_in_a_small_cgroup_goes_straight_to_the_disk() {
	decode trace >text
	has 'getpriority: .* who = 799999 '
}

test_no_interrupt_comes_between_a_trigger_and_its_freeze() {
	load_test_module
	ktrail create s --tracer-name ktrail --trigger test_numbered \
		--trigger-filter 'context == 0 && cpu == 0 && number == 200'
	ktrail start s
	emit storm 300
	ktrail snapshot s -o trace
	keep trace
}

verify_no_interrupt_comes_between_a_trigger_and_its_freeze() {
	assert_match ' context=0 cpu=0 number=200 ' \
		"$(events | grep -E '^test_numbered cpu=0 context=[012] ' | tail -n 1)"
}

test_trigger_runs_on_for_the_time_given() {
	create_session --trigger mark --run-on 300ms
	ktrail-consumerd s -o out --daemon
	ktrail start s
	start_load 20
	ktrail mark now
	wait_for '[[ -d out/snapshot-0001-mark ]]'
	stop_load
	keep out/snapshot-0001-mark
}

verify_trigger_runs_on_for_the_time_given() {
	decode snapshot-0001-mark --clock-seconds | tr -d '[]' | awk '
		/ mark: / { at = $1 }
		END { print $1 - at; exit !($1 > at && $1 - at <= 0.3001) }'
	assert_eq "$(($(setting snapshot-0001-mark snapshot_end) - \
		$(setting snapshot-0001-mark snapshot_trigger_time)))" 300000000
}

test_consumer_numbers_rearms_and_keeps_the_newest() {
	local i

	ktrail create s --tracer-name ktrail --trigger mark \
		--trigger-filter 'text == "go*"'
	ktrail-consumerd s -o out --daemon --cool-down 0 --keep 2
	ktrail start s
	for i in 1 2 3; do
		ktrail mark "idle$i"
		ktrail mark "go$i"
		wait_for is_armed "$i"
	done
	assert_eq "$(echo out/*)" 'out/snapshot-0002-mark out/snapshot-0003-mark'
	stop_consumed s
	keep out

	ktrail start s
	ktrail-consumerd s -o out --daemon --cool-down 1h
	ktrail mark go4
	wait_for is_armed 4
	ktrail mark go5
	is_armed 4
	[[ -d out/snapshot-0004-mark ]] || fail "$(echo out/*)"
}

verify_consumer_numbers_rearms_and_keeps_the_newest() {
	assert_eq "$(marks out/snapshot-0002-mark)" 'idle1 go1 idle2 go2'
	assert_eq "$(marks out)" 'idle1 go1 idle2 go2 idle3 go3'
}

test_history_waits_for_a_full_disk() {
	mkdir disk
	mount -t tmpfs -o size=1M none disk
	ktrail create s --tracer-name ktrail --trigger mark
	ktrail-consumerd s -o disk/out 2>log &
	ktrail start s
	wait_for '[[ -s disk/out/.consumer ]]'
	cat /dev/zero >disk/filler || true
	ktrail mark precious
	wait_for grep -q 'stays in the buffers' log
	rm disk/filler
	wait_for is_armed 1
	ktrail stop s
	wait $!
	keep disk/out/snapshot-0001-mark
	umount disk
}

verify_history_waits_for_a_full_disk() {
	assert_eq "$(marks snapshot-0001-mark)" precious
}

test_warning_and_oops_are_triggers() {
	expect_warning 'WARNING: .*ktrail_test|BUG: kernel NULL pointer'
	load_test_module
	ktrail create s --tracer-name ktrail --trigger warn,oops
	ktrail-consumerd s -o out --daemon --cool-down 0
	ktrail start s
	emit warn 1
	wait_for is_armed 1
	echo 0 >/proc/sys/kernel/panic_on_oops
	bash -c 'emit oops 0' || true
	wait_for is_armed 2
	keep out/snapshot-*
}

verify_warning_and_oops_are_triggers() {
	assert_match 'kernel_warning: .*function = "warn\+.*ktrail_test' \
		"$(decode snapshot-0001-kernel_warning | tail -n 1)"
	assert_match 'kernel_oops: .*function = "oops\+.*ktrail_test' \
		"$(decode snapshot-0002-kernel_oops | tail -n 1)"
}

# The sleep is the subject: a wrong scale shows over time.
test_cycle_clock_keeps_close_to_monotonic_time() {
	load_test_module
	ktrail create s --clock cycles --tracer-name ktrail --trigger mark \
		--run-on 50ms
	ktrail enable s test_clock
	ktrail enable s syscall:close --channel one --header-type 1
	ktrail enable s sched_switch --channel two --header-type 2
	ktrail start s
	emit clock 1
	sleep 1
	emit clock 1
	ktrail mark end
	wait_for '[[ $(ktrail status s) == *frozen* ]]'
	ktrail snapshot s -o trace
	keep trace
}

verify_cycle_clock_keeps_close_to_monotonic_time() {
	assert_eq "$(setting trace clock_source)" cycles
	decode trace --clock-cycles >text
	has syscall_exit_close
	has sched_switch
	# In-place events lie between the two that the slow path stamped.
	awk -F'[][ ]+' '/ test_clock: / {
		off = $2 - $(NF - 1)
		if (off > 1e8 || off < -1e8)
			exit 1
		clocks++
	}
	clocks == 1 && / (sched_switch|syscall_exit_close): / { between[$5]++ }
	END { exit clocks != 2 || !between["sched_switch:"] || !between["syscall_exit_close:"] }' text
}
