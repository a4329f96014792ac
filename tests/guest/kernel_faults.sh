# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The kernel's log, its faults and its kills as events, and the report after a crash.
# vm: --expect 'Oops: 0002'
# long: hung_task_and_lockup kdump_leaves one_report_explains latencies_equal

# shellcheck source=tests/guest/support/crash.sh
. "$ROOT/tests/guest/support/crash.sh"
# shellcheck source=tests/guest/support/latency.sh
. "$ROOT/tests/guest/support/latency.sh"
# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

EXPECTED_FAULT='WARNING: .*ktrail_test|BUG: (kernel NULL|unable to handle)'

test_latencies_equal_the_raw_events() { record_latencies_and_raw_events; }
verify_latencies_equal_the_raw_events() { check_latencies_equal_raw_events; }

test_log_is_dmesgs() { record_log_and_marker; }
verify_log_is_dmesgs() { check_log_is_dmesgs; }

# It comes before any oops, after which the kernel looks for no hung tasks.
test_hung_task_and_lockup_are_events() {
	local loop disk

	[[ -e /proc/sys/kernel/watchdog_thresh ]] || skip 'this kernel detects no lockups'
	expect_warning 'blocked for more|soft lockup|hung_task'
	load_test_module
	loop=$(make_loop_disk image)
	disk=$(make_delayed_disk "$loop" 4000)
	ktrail record -e 'kernel_*' -o trace -- bash -ec "
		echo 1 | tee /proc/sys/kernel/{hung_task_timeout_secs,watchdog_thresh}
		dd if=/dev/zero of=$disk bs=4k count=1 conv=fsync
		echo 120 >/proc/sys/kernel/hung_task_timeout_secs
		emit lock_up 7000
		echo 10 >/proc/sys/kernel/watchdog_thresh"
	dmsetup remove --noudevsync delayed
	losetup --detach "$loop"
	keep trace
}

verify_hung_task_and_lockup_are_events() {
	assert_report trace '.faults | any(.kind == "hung_task" and .task == "dd")' true
	assert_report trace '.faults | any(.kind == "lockup" and (.text | test("soft lockup.*bash")))' true
}

test_default_events_have_faults_and_kills() {
	local group=/sys/fs/cgroup/small

	expect_warning "$EXPECTED_FAULT|out of memory|oom-kill"
	load_test_module
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $group
	echo 8M >$group/memory.max
	ktrail record -o trace -- bash -c "emit warn 7
		(printf doomed >/proc/self/comm; emit bug 24)
		sh -c 'kill -SEGV \$\$'
		sh -c 'kill -TERM \$\$'
		sh -c 'echo 0 >$group/cgroup.procs; exec dd if=/dev/zero of=/dev/null bs=64M count=1'
		true"
	rmdir $group
	keep trace
}

verify_default_events_have_faults_and_kills() {
	assert_report trace '.faults | map([.kind, .task, .address])' \
		'[["oops","doomed","0x18"],["oom_kill","dd",null],["warning","bash",null],["signal","doomed",null],["signal","sh",null],["signal","dd",null]]'
	assert_report trace '.faults | map(.stack[0] // empty | sub("[.+].*"; ""))' '["planted_bug","warn"]'
	assert_report trace '.faults[0].stack | any(test("vfs_write"))' true
	assert_eq "$(lines trace -e kernel_fatal_signal | grep -o 'SIG[A-Z]*' | xargs)" \
		'SIGKILL SIGSEGV SIGTERM SIGKILL'
	assert_match 'kernel_oops: .* trap = 14, ' "$(decode trace)"
	assert_eq "$(decode1 trace | grep -c kernel_log:)" "$(lines trace -e kernel_log | wc -l)"
	ktrail report trace --html page.html
	! grep -E '0x18"|ring index' page.html || fail 'the page has an address or the log'
}

# die_in_a_driver: as the task "doomed", on CPU 1.
die_in_a_driver() {
	load_test_module
	echo 1 >/proc/sys/kernel/panic_on_oops
	taskset -c 1 bash -c 'printf doomed >/proc/self/comm; emit bug 0'
}

# The shipped configuration is read where it lies. Only its directory is mounted over.
boots_shipped() {
	local -a shipped=(--config "$ROOT/scripts/packaging/flight-recorder.conf")

	if ((KTRAIL_BOOT == 1)); then
		ktrail service start "${shipped[@]}"
		# Its only switches are long gone when the other CPU crashes.
		ktrail create calls --overwrite --persistent --buffer-size 64k -c tid,callstack_kernel
		ktrail enable calls 'syscall:write,syscall:openat,kernel_panic_task'
		ktrail start calls
		grep -i ' t ' /proc/kallsyms >kallsyms
		sync
		die_in_a_driver
	fi
	mount -t tmpfs none /var/lib
	ktrail rescue "${shipped[@]}"
	cp -r /var/lib/ktrail/crashes/crash-0001 crash
}

host_one_report_explains_a_crash_with_the_shipped_configuration() {
	local report

	crash_guest boots_shipped --append "${MEMMAP//16M/32M}" --dump-on-panic dump
	report=$(ktrail report crash/flight-recorder)
	assert_match '^Panic: Fatal exception' "$report"
	assert_match '  doomed +[0-9]+  0x0 +Oops in planted_bug' "$report"
	assert_match '^  planted_bug.*\[ktrail_test\]$' "$report"
	assert_match '^  vfs_write\+' "$report"
	assert_match ' err +ktrail_test: ring index 17 out of range$' "$report"
	assert_match '^ +1  doomed +[0-9]+  panicked' "$report"

	# This boot's symbols serve for the kernel itself, although it has moved.
	report=$(ktrail report crash/calls)
	assert_match ' write\(1, 0x[0-9a-f]+, 2\) <unfinished>$' "$report"
	assert_match '^  v?panic\+' "$report"
	lines crash/calls >text
	has 'write\(.*callstack_kernel=\[[a-z_]+\+0x.*do_syscall_64'

	ktrail recover dump -o bare 2>said
	assert_match 'recover with --symbols FILE' "$(<said)"
	strace -fy -o synced -e trace=fsync ktrail recover dump -o named --symbols kallsyms
	assert_match '/symbols/[^>]+>\) += 0' "$(<synced)"
	assert_eq "$(lines named/calls)" "$(lines crash/calls)"
	sed 's/^ffffffff/0000ffff/; s/$/\r/' kallsyms >moved
	ktrail recover dump -o moved.trace --symbols moved
	assert_eq "$(lines moved.trace/calls)" "$(lines crash/calls)"
	expect_failure 1 'no list of a kernel.s symbols' ktrail recover dump -o none --symbols said
	rm dump
}

boots_kdump_after_sysrq() {
	if [[ -e /proc/vmcore ]]; then
		ktrail recover -o crash
		return
	fi
	load_kdump_kernel
	ktrail create flight --overwrite
	ktrail enable flight 'sched_*' 'irq_*' 'syscall_*' 'kernel_*'
	ktrail start flight
	echo c >/proc/sysrq-trigger
}

host_kdump_leaves_the_panic_in_the_log() {
	crash_guest boots_kdump_after_sysrq --memory 768M --append crashkernel=256M
	assert_report crash '.trace.panic' '"sysrq triggered crash"'
}
