# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Workloads that are slow for one known reason. In a guest, plant_CAUSE makes a
# default recording in ./CAUSE, and leaves the workload's own measure in ./CAUSE.out.

# record_planted NAME [OPTION...] -- COMMAND...
record_planted() {
	ktrail record -o "$1" "${@:2}" >"$1.out"
}

# planted_delay NAME TASK: the nanoseconds that the task measured.
planted_delay() {
	sed -n "s/^task=$2 .*delay_ns=//p" "$1.out"
}

# Prints the name of a new loop device, whose driver takes flush requests.
make_loop_disk() {
	modprobe loop
	truncate -s 16M "$1"
	losetup --find --show "$1"
}

# make_delayed_disk DEVICE MILLISECONDS: prints the name of the mapped device.
make_delayed_disk() {
	modprobe dm-delay
	dmsetup create --noudevsync delayed --table "0 32768 delay $1 0 $2"
	echo "/dev/$(dmsetup info -c --noheadings -o blkdevname delayed)"
}

# "worker" waits for a mutex, which "journal" holds over an fsync on a slow disk.
plant_lock() {
	local loop disk

	loop=$(make_loop_disk lock.image)
	mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "$loop"
	disk=$(make_delayed_disk "$loop" 60)
	mkdir lock.mount
	modprobe ext4
	mount "$disk" lock.mount
	record_planted lock -- planted lock lock.mount/file
	umount lock.mount
	dmsetup remove --noudevsync delayed
	losetup --detach "$loop"
	rm -r lock.image lock.mount
}

# "consumer" reads a pipe, to which "producer" writes after a sleep.
plant_waker() {
	record_planted waker -- planted waker
}

# Of the children of make, "slow-step" takes far longer than the others. A step cannot
# time its own start, so that must not wait for a file of the host's.
plant_make() {
	mkdir make.source
	cp "$(command -v planted-static)" make.source/quick-step
	ln make.source/quick-step make.source/slow-step
	printf '%s\n' 'all: a b c d' 'a b d:; @./quick-step step 10' \
		'c:; @./slow-step step 600' >make.source/Makefile
	record_planted make -- env -u MAKEFLAGS make -s -j2 -C make.source
	rm -r make.source
}

# The real-time task "hog" takes the CPU from "victim".
plant_preempt() {
	record_planted preempt -- planted preempt
}

# The timer of "ticker" is late, since "masker" keeps interrupts off on its CPU.
plant_interrupts_off() {
	[[ -d /sys/module/ktrail_test ]] || insmod "$KTRAIL_KMODS/ktrail_test.ko"
	record_planted interrupts_off -- planted interrupts-off \
		/sys/kernel/debug/ktrail_test/interrupts_off
}

# "high" waits for a mutex of "low", from which "medium" has taken the CPU.
plant_inversion() {
	record_planted inversion -- planted inversion
}

# "limited" may use a fifth of a CPU.
plant_throttle() {
	local group=/sys/fs/cgroup/limited

	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $group
	echo '20000 100000' >$group/cpu.max
	record_planted throttle -- planted throttle $group/cgroup.procs
	rmdir $group
	echo -cpu >/sys/fs/cgroup/cgroup.subtree_control
}
