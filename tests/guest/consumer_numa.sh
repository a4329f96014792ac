# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The consumer on two NUMA nodes, the second of which starts with no CPU online.
# vm: --append maxcpus=1 --qemu-arg -smp --qemu-arg 2,sockets=2 --qemu-arg -object --qemu-arg memory-backend-ram,id=a,size=512M --qemu-arg -object --qemu-arg memory-backend-ram,id=b,size=512M --qemu-arg -numa --qemu-arg node,cpus=0,memdev=a --qemu-arg -numa --qemu-arg node,cpus=1,memdev=b

# The CPUs that each draining thread of a process may run on.
thread_cpus() {
	local task

	for task in "/proc/$1/task/"*; do
		[[ $task == */$1 ]] ||
			awk '/^Cpus_allowed_list/ { print $2 }' "$task/status"
	done | sort | xargs
}

test_each_node_gets_a_thread_when_its_cpu_appears() {
	ktrail create s
	ktrail enable s syscall_entry_write
	ktrail-consumerd s -o trace &
	ktrail start s
	dd if=/dev/zero of=/dev/null bs=55 count=1 status=none
	wait_for '[[ -s trace/kernel_0 ]]'
	assert_eq "$(thread_cpus $!)" 0

	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset 2 dd if=/dev/zero of=/dev/null bs=77 count=100 status=none
	wait_for '[[ -s trace/kernel_1 ]]'
	assert_eq "$(thread_cpus $!)" '0 1'
	ktrail stop s
	wait $!
	keep trace
}

verify_each_node_gets_a_thread_when_its_cpu_appears() {
	assert_eq "$(decode trace | grep -c 'cpu_id = 1 .* count = 77 ')" 100
}
