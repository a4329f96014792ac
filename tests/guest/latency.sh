# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Latencies as triggers. With --icount the host cannot stall the guest, so only what
# is planted is slow. guest/kernel_faults compares them with the raw events.
# vm: --icount
# long: pairs_beyond cyclictest a_threshold_that a_slow_disk

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/planted.sh
. "$ROOT/tests/guest/support/planted.sh"
# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

# catch EVENT FILTER SHELL-COMMANDS: without a cool-down, each firing has a snapshot.
catch() {
	ktrail record --trigger "$1" --trigger-filter "$2" --cool-down 0 -o stalls -- \
		sh -ec "$3" >stalls.out
	keep stalls stalls.out
}

# assert_caught EVENT REGEX: one snapshot, whose report begins with that explanation.
assert_caught() {
	SNAPSHOT=stalls/snapshot-0001-$1
	assert_eq "$(echo stalls/snapshot-*)" "$SNAPSHOT"
	assert_match "^Trigger $1 fired at [0-9.]+ on CPU 0: $2" \
		"$(ktrail report "$SNAPSHOT" | sed -n 3p)"
	# What stays below the threshold is not recorded.
	assert_match " $1 .*<-- trigger\$" "$(lines "$SNAPSHOT" -e "$1" | tail -n 1)"
	(($(decode "$SNAPSHOT" | grep -c " $1:") <= 2))
}

assert_took_as_planted() {
	local own ours

	own=$(planted_delay stalls "$1")
	ours=$(ktrail report --json "$SNAPSHOT" | jq .trace.trigger.duration_ns)
	((ours <= own && ours > own * 98 / 100)) || fail "$1 measured $own ns, and not $ours"
}

test_a_slow_wakeup_gives_one_snapshot() {
	catch latency_wakeup 'duration > 5ms && comm == "audio*"' 'planted late-wakeup'
}

verify_a_slow_wakeup_gives_one_snapshot() {
	assert_caught latency_wakeup 'audio .* was runnable for 3.* ms, while hog .* held the CPU'
	assert_took_as_planted audio
	(($(decode "$SNAPSHOT" | grep -c 'sched_waking: .*"audio"') >= 2000))
	assert_match 'The trigger \(latency_wakeup\) fired 1 time' "$(ktrail report stalls)"
	assert_match 'while hog' "$(ktrail report "$SNAPSHOT" | sed -n 's/^Next: //p' | sh)"
	ktrail report "$SNAPSHOT" --html page.html
	grep -q '"trigger":"latency_wakeup fired at .* while hog' page.html
	grep -q '"text":"Trigger: latency_wakeup"' page.html
}

test_a_slow_timer_gives_one_snapshot() {
	load_test_module
	catch latency_timer 'duration > 5ms && comm == "ticker"' \
		'planted sleeps; planted interrupts-off /sys/kernel/debug/ktrail_test/interrupts_off'
}

verify_a_slow_timer_gives_one_snapshot() {
	assert_caught latency_timer 'A timer of ticker .* late, while masker .* interrupts off'
	assert_took_as_planted ticker
}

test_a_slow_call_gives_one_snapshot() {
	catch latency_syscall 'duration > 100ms && name == "read" && ret != -EINTR' \
		'dd if=/dev/zero of=/dev/null bs=1 count=2000 status=none; planted waker'
}

verify_a_slow_call_gives_one_snapshot() {
	assert_caught latency_syscall \
		'consumer .* spent 400 ms in read: 400 ms asleep.* for producer .* in clock_nanosleep'
	assert_took_as_planted consumer
}

test_a_slow_disk_request_gives_one_snapshot() {
	local loop

	loop=$(make_loop_disk image)
	modprobe dm-delay
	printf '%s\n' "0 8 delay $loop 0 300" "8 32760 linear $loop 8" |
		dmsetup create --noudevsync patchy
	catch latency_block 'duration > 100ms' '
		dd if=/dev/dm-0 of=/dev/null bs=4k skip=1 count=1000 iflag=direct status=none
		dd if=/dev/dm-0 of=/dev/null bs=4k count=1 iflag=direct status=none'
	dmsetup remove --noudevsync patchy
	losetup --detach "$loop"
}

verify_a_slow_disk_request_gives_one_snapshot() {
	assert_caught latency_block \
		'The disk dm-0 took 3.. ms for a read of 4 KiB from dd .*, which slept in read'
}

test_a_threshold_that_nothing_meets_writes_nothing() {
	# The clock leaps while a program waits for a file of the host's, so use a copy.
	cp "$(command -v planted-static)" planted
	ktrail record -e sched_process_exec --trigger 'latency_*' \
		--trigger-filter 'duration > 10s' -o calm -- ./planted sleeps 2>said
	ktrail record -e 'latency_*' -f 'duration > 10s' -o quiet -- ./planted marker
	# A latency that is chosen as an event too is recorded in full. This program is the
	# host's, so the threshold must outlast a leap.
	ktrail record -e latency_syscall --trigger latency_syscall \
		--trigger-filter 'duration > 3600s' -o full -- planted marker
	keep calm quiet full said

	expect_failure 1 'ns, us, ms or s' ktrail record -e latency_syscall -f 'duration > 5mss' -- true
	expect_failure 1 "did you mean 'duration'" \
		ktrail record --trigger latency_block --trigger-filter 'duraton > 5ms' -- true
}

verify_a_threshold_that_nothing_meets_writes_nothing() {
	assert_eq "$(decode calm | grep -c latency_)$(decode quiet)" 0
	assert_match 'latency_syscall: .* ret = -2, name = "openat"' "$(decode full)"
	assert_match 'the trigger \(latency_wakeup, .*\) never fired' "$(<said)"
	assert_match 'never fired' "$(ktrail report calm)"
	assert_match 'never fired' "$(ktrail view calm 2>&1)"
	expect_failure 1 'no trigger caused' ktrail why calm --trigger
}

test_a_scope_keeps_the_latencies_of_its_tasks() {
	local loop

	loop=$(make_loop_disk image)
	(while :; do dd if="$loop" of=/dev/null count=1 iflag=direct status=none; sleep 0.002; done) &
	ktrail record -F -e 'latency_*' -o trace -- planted overlap "$loop"
	kill $!
	wait $! || true
	losetup --detach "$loop"
	keep trace
}

verify_a_scope_keeps_the_latencies_of_its_tasks() {
	assert_eq "$(ktrail export trace | jq -r .fields.comm | grep -cvE '^(ktrail|planted|reader.)$')" 0
	assert_eq "$(ktrail count trace -e latency_block -f 'comm == "reader*"' --json | jq .count)" 40
	assert_match 'latency_timer .*comm="reader' "$(lines trace -e latency_timer)"
}

test_the_service_takes_thresholds_and_explains_its_snapshots() {
	local watcher

	cat "$ROOT/scripts/packaging/flight-recorder.conf" - >conf <<-'END'
		triggers = latency_block > 2s
		triggers = latency_wakeup if duration > 5ms && comm == "audio*"
	END
	sed -i "s|^directory.*|directory = $PWD|" conf
	ktrail service start --config conf
	ktrail service watch --config conf 2>log &
	watcher=$!
	planted late-wakeup
	wait_for grep -q 'held the CPU' log
	kill $watcher
	wait $watcher
	ktrail service stop
	assert_match 'snapshot-0001-latency_wakeup: latency_wakeup fired .*: audio .* while hog' "$(<log)"

	printf '\ntriggers = latency_timer if duraton > 1ms\ntriggers = oops > 1ms' >conf
	expect_failure 1 "mean 'duration'.*conf:2: .*fields.*conf:3: " \
		bash -o pipefail -c 'ktrail service start --config conf 2>&1 | tr "\n" " " >&2'
}

# It stops ftrace after its marker, which would keep the second run from writing one.
test_cyclictest_triggers_by_its_marker() {
	local run

	load_test_module
	for run in first second; do
		ktrail record --trigger trace_marker -o $run -- sh -c '
			cyclictest -q -p 50 -l 5000 -b 5000 --tracemark &
			sleep 0.5; echo 20 >/sys/kernel/debug/ktrail_test/interrupts_off; wait'
	done
	echo 1 >/sys/kernel/tracing/tracing_on
	keep first second
}

verify_cyclictest_triggers_by_its_marker() {
	local run

	for run in first second; do
		assert_match 'trace_marker fired .*hit latency threshold' "$(ktrail why --trigger $run)"
	done
}

test_pairs_beyond_the_table_are_counted_as_lost() {
	ulimit -n 50000
	ktrail record -e latency_timer --buffer-size 8M -o trace -- planted timers
	keep trace
}

verify_pairs_beyond_the_table_are_counted_as_lost() {
	local recorded lost ticks=0

	recorded=$(decode_lossy trace | grep -c 'comm = "planted"')
	lost=$(ktrail report --json trace | jq .trace.lost)
	# The scheduler's tick may find its bucket full too, and the debug kernel takes
	# long over this: it ticks every 10 ms.
	! grep -q 'kernel_release = ".*-debug"' trace/metadata ||
		ticks=$(ktrail report --json trace | jq '.trace.duration_ns / 1e7 | ceil')
	((recorded > 30000 && recorded + lost >= 40000 && recorded + lost < 42000 + ticks)) ||
		fail "$recorded were recorded, and $lost lost"
}
