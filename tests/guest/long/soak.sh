# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The soak and the fuzzer at length. KTRAIL_SOAK_SECONDS sets the soak's time,
# of which the fuzzer gets a fifth, and KTRAIL_SEED the choices of both.
# vm: --append 'memmap=16M$0x30000000 ktrail.persistent=16M@0x30000000'
# timeout: 7200
# alone: its two CPUs must run in parallel

# shellcheck source=tests/guest/support/soak.sh
. "$ROOT/tests/guest/support/soak.sh"

test_random_calls_harm_nothing() {
	abi-fuzz "${KTRAIL_SEED:-2}" $((${KTRAIL_SOAK_SECONDS:-600} / 5))
	rmmod ktrail
}

test_soak_loses_count_of_nothing() { soak "${KTRAIL_SOAK_SECONDS:-600}" 20; }
verify_soak_loses_count_of_nothing() { check_soak; }
