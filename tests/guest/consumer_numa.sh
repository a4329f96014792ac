# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The consumer on two NUMA nodes, the second of which starts with no CPU online.
# long: threads_keep each_node
# vm: --append maxcpus=1 --qemu-arg -smp --qemu-arg 2,sockets=2 --qemu-arg -object --qemu-arg memory-backend-ram,id=a,size=512M --qemu-arg -object --qemu-arg memory-backend-ram,id=b,size=512M --qemu-arg -numa --qemu-arg node,cpus=0,memdev=a --qemu-arg -numa --qemu-arg node,cpus=1,memdev=b
# no-debug: it is about the consumer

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

# threads_under COMMAND...: the CPUs of the threads of a consumer started so.
threads_under() {
	local cpu

	echo 1 >/sys/devices/system/cpu/cpu1/online
	ktrail create s
	ktrail enable s syscall_entry_write
	rm -rf trace
	"$@" ktrail-consumerd s -o trace &
	ktrail start s
	for cpu in 0 1; do
		taskset -c $cpu dd if=/dev/zero of=/dev/null count=1 status=none
		wait_for "[[ -s trace/kernel_$cpu ]]"
	done
	thread_cpus $! >cpus
	ktrail destroy s
	wait $!
}

# with_cpu_list FILE LIST COMMAND...: as if the kernel had been booted so.
with_cpu_list() {
	mkdir -p cpu/cpu{0/node0,1/node1}
	cp /sys/devices/system/cpu/{online,possible,present} cpu
	echo >cpu/isolated
	echo '(null)' >cpu/nohz_full
	echo "$2" >"cpu/$1"
	exec unshare -m sh -c 'mount --bind cpu /sys/devices/system/cpu &&
		exec "$@"' - "${@:3}"
}

test_threads_keep_their_affinity_and_avoid_isolated_cpus() {
	threads_under taskset -c 0
	assert_eq "$(<cpus)" '0 0' taskset
	threads_under with_cpu_list isolated 1 taskset -c 0,1
	assert_eq "$(<cpus)" '0 0' isolcpus
	threads_under with_cpu_list nohz_full 0 taskset -c 0,1
	assert_eq "$(<cpus)" '1 1' nohz_full
	threads_under with_cpu_list isolated 1 taskset -c 1
	assert_eq "$(<cpus)" '1 1' 'only isolated CPUs'
}
