# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# ktrail on arm64, with its traces read on the host. One guest has busybox and the
# test tools that need only libc. The other has Debian's user space and the packages.
# timeout: 2400

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/code.sh
. "$ROOT/tests/guest/support/code.sh"
# shellcheck source=tests/guest/support/arm64.sh
. "$ROOT/tests/guest/support/arm64.sh"

make_initrd() {
	local source

	mkdir -p root/bin
	cp "$ROOT/tests/guest/support/arm64-init" root/init
	cp "$KERNEL_PREFIX/bin/busybox" root/bin
	cp "$("$ROOT/scripts/build-module" --kernel arm64 KCFLAGS=-Werror)/ktrail.ko" root
	for source in "$ROOT"/Documentation/examples/count-events.c \
		"$ROOT"/tests/guest/tools/{abi-check,abi-fuzz,call-flood,plain-session}.c; do
		$ARM64_CC -static -O1 -D_GNU_SOURCE \
			-I"$ROOT/include/uapi" \
			-o "root/bin/$(basename "$source" .c)" "$source"
	done
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initrd
}

# Writes ./console and ./dump.
boot_and_dump() {
	{
		(WAIT_TIMEOUT=600 wait_for \
			"grep -aqsE '^finished with|Kernel panic' console") || true
		printf '%s\n' stop 'dump-guest-memory dump' quit
	} | arm64_qemu -m 512M -monitor stdio \
		-append 'console=ttyAMA0 loglevel=5 cryptomgr.notests' >/dev/null
	sed -i 's/\r$//' console
}

# shellcheck disable=SC2034 # console_faults reads reboot and expected
host_module_builds_records_and_is_recovered() {
	local reboot=0 expected=

	# shellcheck source=scripts/lib/console.sh
	. "$ROOT/scripts/lib/console.sh"
	arm64_fetch
	make_initrd
	boot_and_dump
	cat console
	assert_eq "$(console_faults console)" ''
	grep -qx 'finished with 0' console

	ktrail recover dump -o trace
	rm -rf dump root initrd
	grep -q aarch64 trace/metadata
	decode trace | check_counted syscall_entry_getpriority which who >counts
	sed -n 's/^calls //p' console | sort -n | diff - counts
	events >text
	has '^syscall_exit_getpriority cpu=1 ret=-22$'
	has '^syscall_entry_openat cpu=. dfd=-100 filename="/proc/version" '
	has '^sched_switch cpu=1 prev_comm="call-flood" prev_tid=[0-9]+ prev_prio=20 prev_state=1 '
	has '^syscall_entry_personality cpu=. personality=0$'
	has '^irq_handler_entry cpu=. irq=[0-9]+ name="arch_timer"$'
}

check_calls() {
	ktrail view calls >text
	cmp text calls.text
	has ' openat\(AT_FDCWD, "/etc", O_RDONLY\|O_CLOEXEC\|O_DIRECTORY\) = 3</etc> '
	has ' openat\(AT_FDCWD, "/etc/passwd", O_RDONLY\|O_NOFOLLOW\|O_CLOEXEC\) = 4'
	has ' openat\(AT_FDCWD, "/etc/group", O_RDONLY\|O_DIRECT\|O_CLOEXEC\) = 5'
	has ' fcntl\(4</etc/passwd>, F_GETFL.*\) = [0-9]+ \(O_RDONLY\|O_LARGEFILE\|O_NOFOLLOW\)'
	has ' mmap\(NULL, [0-9]+, PROT_READ\|PROT_WRITE, MAP_PRIVATE\|MAP_ANONYMOUS, '
	has ' exit_group\(0\)'
	decode calls >/dev/null
	assert_match '"/etc", O_RDONLY\|O_CLOEXEC\|O_DIRECTORY' "$(ktrail view - <stream)"
}

check_code() {
	install -D -t root/tmp profiled
	folded profile --sysroot root >stacks
	assert_between 90 $((100 * $(count_of ';main;split;.*' <stacks) / $(count_of . <stacks))) 100 \
		'the share of whole stacks'
	assert_eq "$(count_of ';clock_gettime;.*' <stacks)" \
		"$(count_of ';main;split;repeat;.*clock_gettime;.*' <stacks)" 'stacks through the vDSO'
	assert_match ';main;split;repeat;serve;hot_sum ' "$(<stacks)"
	assert_match ' do_sys_openat2\(\) = -2 ENOENT' "$(ktrail view functions)"
	assert_match 'latency_syscall .*clock_nanosleep' "$(ktrail view latency)"
}

host_debian_installs_records_crashes_and_recovers() {
	arm64_fetch
	arm64_make_packages
	arm64_make_root
	arm64_make_disk
	$ARM64_CC -O2 -g -D_GNU_SOURCE -pthread -I"$ROOT" -o profiled \
		"$ROOT/tests/guest/programs/profiled.c"

	echo install_and_record >step
	arm64_boot ''
	assert_step crash
	arm64_boot "$(grep -m1 -o 'reserve_mem=.*' doctor)"
	assert_step finished
	assert_eq "$(grep -acE 'WARNING:|BUG:|Oops' console || true)" 0 "the kernel's complaints"

	check_calls
	check_code
	assert_match ' mark: .*"snapshot"' "$(decode_lossy snapshot)"
	check_last_words crashes/crash-0001
	rm -r disk root
}
