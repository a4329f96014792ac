# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What test files rely on the harness for. $OUT/.. is new for each run.

prepare() {
	echo prepared >>"$OUT/../harness.prepared"
}

host_prepare_has_run() {
	assert_eq "$(<"$OUT/../harness.prepared")" prepared
}

host_prepare_has_run_only_once() {
	assert_eq "$(wc -l <"$OUT/../harness.prepared")" 1
}
