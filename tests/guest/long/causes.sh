# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The planted causes that take long to set up, and disks and calls that are awkward
# to report. guest/analysis has the other causes.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"
# shellcheck source=tests/guest/support/causes.sh
. "$ROOT/tests/guest/support/causes.sh"

test_a_lock_held_over_fsync_is_followed_to_the_disk() {
	plant_lock
	keep lock lock.out
}

verify_a_lock_held_over_fsync_is_followed_to_the_disk() {
	assert_stall lock worker 'in futex for journal .* in fsync .* the disk dm-0'
	assert_match '^  worker .* in futex for journal' "$(ktrail report lock)"
}

# With --icount, starting a program takes next to none of its time.
host_the_slow_child_of_make_heads_its_children() {
	"$ROOT/scripts/vm" --icount --share . -- bash -ec \
		". '$ROOT/tests/guest/support/planted.sh'; cd /tmp; plant_make; cp -r make* '$PWD'"
	assert_said make 'make .* for slow-step .* which was running'
	assert_match 's +\./slow-step step 600$' "$(ktrail report make)"
	assert_report make '.processes[1].command' '"./slow-step step 600"'
	# None of its time is a wait for the host.
	assert_why make '[.tasks[0].sleeps[].task | strings | select(test("virtio"))]' '[]' \
		--task slow-step
	assert_near make slow-step "$(ktrail report --json make | jq '.processes[1].wall_ns')"
}

test_a_scope_times_its_io_on_a_mapped_disk() {
	local loop

	loop=$(make_loop_disk image)
	record_planted trace -F -- planted disk "$(make_delayed_disk "$loop" 40)"
	dmsetup remove --noudevsync delayed
	record_planted plain -F -- planted disk "$loop"
	losetup --detach "$loop"
	keep trace plain
}

verify_a_scope_times_its_io_on_a_mapped_disk() {
	local rows='.block | map([.operation, .count, .timed]) | sort'
	local all='[["flush",10,10],["read",10,10],["write",10,10]]'

	assert_report trace "$rows" "$all"
	assert_report plain "$rows" "$all"
	assert_report trace '.block | map([.name, .p50_ns > 30e6]) | unique' '[["dm-0",true]]'
	assert_report trace '.io | map([.task, .read_bytes, .written_bytes])' '[["planted",40960,40960]]'
	assert_why trace '.tasks[0].sleeps | map(select(.kind == "disk").task) | unique' '["dm-0"]'
}

test_awkward_calls_read_as_in_strace() {
	local name

	for name in thread-exec execveat seccomp; do
		record_planted $name -- planted $name
	done
	keep thread-exec execveat seccomp
}

verify_awkward_calls_read_as_in_strace() {
	assert_match 'second [0-9]+ execve\("/proc/self/exe".* = 0 <' "$(lines thread-exec)"
	assert_report thread-exec '[.notes, (.processes[] | .command)]' '[[],"planted marker"]'
	assert_match ' execveat\(.* = 0 <' "$(lines execveat)"
	assert_report seccomp '.syscalls[] | select(.name == "chdir") | [.count, .errors]' '[3,2]'
}
