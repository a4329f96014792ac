# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Eight CPUs on two NUMA nodes. The last two CPUs come online in mid-session.
# vm: --append maxcpus=6 --qemu-arg -smp --qemu-arg 8,sockets=2 --qemu-arg -object --qemu-arg memory-backend-ram,id=a,size=512M --qemu-arg -object --qemu-arg memory-backend-ram,id=b,size=512M --qemu-arg -numa --qemu-arg node,cpus=0-3,memdev=a --qemu-arg -numa --qemu-arg node,cpus=4-7,memdev=b

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

test_each_ring_lies_on_its_cpus_node() {
	local cpu

	load_test_module
	taskset -pc 0 "$BASHPID"
	ktrail create s --buffer-size 4M --tracer-name ktrail
	ktrail enable s test_counted
	ktrail-consumerd s -o trace &
	ktrail start s
	echo 1 | tee /sys/devices/system/cpu/cpu[67]/online
	for cpu in {0..7}; do
		taskset -c "$cpu" bash -c "emit counted $((1000 + cpu))"
	done
	ring-nodes s | uniq -c >"$OUT/nodes"
	ktrail stop s
	wait $!
	keep trace
}

verify_each_ring_lies_on_its_cpus_node() {
	local cpu

	events >text
	for cpu in {0..7}; do
		printf '%7d %d %d\n' 1025 "$cpu" $((cpu / 4)) >>expected
		assert_eq "$(grep -c "^test_counted cpu=$cpu " text)" $((1000 + cpu))
	done
	diff expected nodes
}
