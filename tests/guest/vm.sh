# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: module_is host_is kernel_file modprobe cpu_comes kept_file
# What a guest offers to a test.
# vm: --append maxcpus=1
# no-debug: it is about the guest

test_module_is_loaded_and_programs_are_on_path() {
	[[ -d /sys/module/ktrail && $KTRAIL_KO -ef $KTRAIL_KMODS/ktrail.ko ]]
	[[ -f $KTRAIL_VMLINUZ && -f $KTRAIL_INITRD ]]
	hash ktrail ktrail-consumerd
}

test_host_is_read_only_and_tmpdir_is_not() {
	expect_failure 1 'Read-only' touch /usr/ktrail-test
	expect_failure 1 'Read-only' touch "$ROOT/ktrail-test"
	assert_eq "$(stat -fc %T "$TMPDIR")" tmpfs
	mktemp
}

test_kernel_file_systems_and_loopback_are_up() {
	[[ -d /sys/kernel/tracing/events && -d /sys/kernel/debug/block ]]
	[[ -f /sys/fs/cgroup/cgroup.procs && -c /dev/pts/ptmx ]]
	assert_match '[<,]UP' "$(ip link show lo)"
}

test_modprobe_finds_the_kernels_modules() {
	modprobe loop
	[[ -d /sys/module/loop ]]
}

test_cpu_comes_online_for_the_first_time() {
	assert_eq "$(nproc)" 1
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -c 1 true
	echo 0 >/sys/devices/system/cpu/cpu1/online
}

test_kept_file_reaches_the_host() {
	uname -r >release
	keep release
}

verify_kept_file_reaches_the_host() {
	assert_match '^6\.12\.' "$(<release)"
}
