# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# ../kernels.sh on the newest kernel, whose compiler is too much for 'make test' to fetch.
# vm: --kernel latest --append preempt=full

# shellcheck source=tests/guest/kernels.sh
. "$ROOT/tests/guest/kernels.sh"
