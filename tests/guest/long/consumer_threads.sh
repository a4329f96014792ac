# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The consumer under ThreadSanitizer. Two NUMA nodes give it two drain threads.
# timeout: 300
# vm: --qemu-arg -smp --qemu-arg 2,sockets=2 --qemu-arg -object --qemu-arg memory-backend-ram,id=a,size=512M --qemu-arg -object --qemu-arg memory-backend-ram,id=b,size=512M --qemu-arg -numa --qemu-arg node,cpus=0,memdev=a --qemu-arg -numa --qemu-arg node,cpus=1,memdev=b
# no-debug: it is about the consumer

. "$ROOT/tests/guest/support/load.sh"
. "$ROOT/tests/guest/support/chunks.sh"

CONSUMERD=$BUILD/ktrail-consumerd-tsan

prepare() {
	. "$ROOT/scripts/lib/common.sh"
	locked_make "${CONSUMERD#"$ROOT"/}"
}

# run_everything [ROTATION-OPTION...]: a load, a viewer and new events, all at once.
run_everything() {
	local event threads

	# ThreadSanitizer cannot cope with a wider spread of addresses.
	echo 28 >/proc/sys/vm/mmap_rnd_bits
	create_session --packet-size 4k
	consume --live --flush-period 50ms --checksum "$@"
	stdbuf -oL babeltrace2 -i lttng-live net://127.0.0.1/host/ktrail-vm/s \
		>seen 2>/dev/null &
	WAIT_TIMEOUT=60 wait_for 'ktrail mark hello; grep -q hello seen'
	start_load 20
	for event in sched_process_fork sched_process_exit sched_process_free; do
		ktrail enable s "$event" --channel late
		(($# == 0)) || ktrail rotate s
	done
	WAIT_TIMEOUT=60 wait_for grep -q getpriority seen
	threads=("/proc/$consumer/task/"*)
	((${#threads[@]} >= 4)) || fail "only ${#threads[@]} threads run"
}

finish_without_report() {
	finish_trace
	[[ $(<log) != *ThreadSanitizer* ]] || fail "$(<log)"
}

test_drain_rotation_packing_and_live_have_no_race() {
	hook ship 'echo "$1" >>handed'
	touch handed
	run_everything --rotate-size 64k --rotate-time 500ms --max-size 256k \
		--compress --on-chunk ./ship
	WAIT_TIMEOUT=120 wait_for 'grep -q zst handed &&
		! compgen -G "trace/chunk-00000[1-5]*"'
	finish_without_report
}

test_one_directory_and_live_have_no_race() {
	run_everything
	finish_without_report
	keep trace
}

verify_one_directory_and_live_have_no_race() {
	local calls made

	calls=$(check_unbroken trace)
	made=$(awk '{ n += $2 } END { print n }' calls)
	assert_eq "$calls" "$made" 'calls in the trace'
}
