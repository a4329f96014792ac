# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: memory_outlives panic_is_a_failure stall_at_boot arguments_output kernel_warning
# long: other_cpus
# The command line of scripts/vm, and its verdicts.

vm() {
	"$ROOT/scripts/vm" "$@"
}

host_arguments_output_and_status_arrive_exactly() {
	local -a words=('' "it's" '"$x" \n *' $'two\nlines\n' $'\xff\r')
	local status=0

	mkdir 'a, b'
	head -c 300000 /dev/urandom >'a, b/noise'
	vm --share 'a, b' -- bash -c 'sleep 1000 & pwd >where; cat noise
		printf "%s\0" "$@" >/dev/stderr; exit 42' - "${words[@]}" \
		>out 2>err || status=$?
	assert_eq "$status" 42
	cmp out 'a, b/noise'
	# Before the command's own there may be messages from the build.
	printf '%s\0' "${words[@]}" >words
	tail -c "$(stat -c %s words)" err | cmp - words
	assert_eq "$(<'a, b/where')" "$PWD/a, b"
}

host_bad_usage_is_refused() {
	expect_failure 2 'no COMMAND' vm --cpus 1
	expect_failure 2 'unknown option --cpu' vm --cpu 1 -- true
	expect_failure 2 'not a count' vm --cpus 0 -- true
	expect_failure 2 'not a directory' vm --share missing -- true
	expect_failure 2 'one CPU' vm --icount --cpus 2 -- true
	expect_failure 1 'use 6.1, 6.12, latest' vm --kernel 5.4 -- true
}

host_kernel_warning_fails_a_command_that_succeeds() {
	expect_failure 125 'complained.*WARNING: second' \
		vm --expect 'WARNING: first' -- sh -c '
			echo "<4>WARNING: first" >/dev/kmsg
			echo "<4>WARNING: second" >/dev/kmsg'
}

host_time_out_is_a_failure() {
	expect_failure 124 'no result after 1 s' vm --timeout 1 -- sleep 1000
}

host_other_cpus_start_after_the_pci_devices() {
	vm --cpus 3 -- sh -c 'nproc; dmesg' >out
	assert_eq "$(head -n 1 out)" 3
	assert_eq "$(grep -oE '9p: Installing|Booting Node 0 Processor [0-9]' out | xargs)" \
		'9p: Installing Booting Node 0 Processor 1 Booting Node 0 Processor 2'
}

host_stall_at_boot_ends_the_run_and_shows_the_timers() {
	local init='echo rcu: INFO: rcu_preempt detected stalls; read -r line' status=0

	vm --append "rdinit=/bin/busybox -- sh -c \"$init\"" -- true 2>err || status=$?
	assert_eq "$status" 125
	assert_match 'stalled as it booted' "$(<err)"
	assert_eq "$(grep -c '^qemu: Timer' err)" 2 'timers shown'
}

host_panic_is_a_failure_and_can_be_dumped() {
	expect_failure 125 'Kernel panic' \
		vm --memory 256M --dump-on-panic dump -- \
		sh -c 'echo c >/proc/sysrq-trigger'
	assert_match 'CORE' "$(readelf -h dump)"
	grep -aq 'sysrq triggered crash' dump
}

host_memory_outlives_a_panic_and_a_reset() {
	# The kernel leaves reserved memory to /dev/mem.
	vm --reboot --append 'memmap=1M$0x30000000' -- bash -c '
		case $KTRAIL_BOOT in
		1) busybox devmem 0x30000000 32 0xC0FFEE
		   echo c >/proc/sysrq-trigger ;;
		2) busybox devmem 0x30000000; vm-reset ;;
		3) busybox devmem 0x30000000 ;;
		esac' >out
	assert_eq "$(<out)" $'0x00C0FFEE\n0x00C0FFEE'
}

host_missing_headers_are_named_with_their_package() {
	expect_failure 1 'no kernel headers in none; install them .*linux-headers' \
		"$ROOT/scripts/build-module" --kdir none
}
