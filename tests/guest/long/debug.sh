# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What only the debug kernel can show.
# vm: --kernel debug
# timeout: 600

# Only what happens below a function of a module counts, and nothing is spared.
aim_faults_at_modules() {
	local kind

	cd /sys/kernel/debug || exit
	for kind in failslab fail_page_alloc fail_usercopy; do
		echo 0 >"$kind/verbose"
		echo 32 >"$kind/stacktrace-depth"
		echo 0xffffffffa0000000 >"$kind/require-start"
		echo 0xffffffffff000000 >"$kind/require-end"
	done
	echo N | tee {failslab,fail_page_alloc}/ignore-gfp-wait \
		fail_page_alloc/ignore-gfp-highmem
	echo 0 >fail_page_alloc/min-order
	# The kernel itself warns if it has no memory to arm or disarm a kprobe.
	echo 0 >kprobes/enabled
}

test_every_allocation_of_every_ioctl_fails_in_turn() {
	aim_faults_at_modules
	abi-faults ioctls | tee "$OUT/counts"
	assert_match '^[1-9][0-9]+ .*CREATE' "$(<"$OUT/counts")"
	rmmod ktrail
}

test_allocations_of_loading_fail_in_turn() {
	aim_faults_at_modules
	rmmod ktrail
	abi-faults load "$KTRAIL_KO" 101 | tee "$OUT/counts"
	assert_match ' of [0-9]{4}' "$(<"$OUT/counts")"
}

host_planted_faults_are_found() {
	local fault

	expect_failure 125 'the kernel complained' "$ROOT/scripts/vm" \
		--kernel debug --console console -- sh -ec '
		insmod $KTRAIL_KMODS/ktrail_test.ko
		cd /sys/kernel/debug/ktrail_test
		echo 10 >leak; echo 40 >shift; echo 1 >use_after_free'
	for fault in 'BUG: memory leak: .*size 1024' 'UBSAN: shift-out-of-bounds' \
		'KASAN: slab-use-after-free'; do
		grep -aq "$fault" console || fail "nothing reported '$fault'"
	done
}
