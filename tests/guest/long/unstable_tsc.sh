# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# vm: --append tsc=unstable
# no-debug: nothing is recorded

test_cycle_clock_is_refused() {
	expect_failure 1 'does not vouch for a cycle counter' \
		ktrail create s --clock cycles
	ktrail create s --clock monotonic
}
