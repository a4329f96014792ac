# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the tests of view, report and export.

# support SCRIPT ARGUMENT...
support() {
	python3 -B "$ROOT/tests/guest/support/$1.py" "${@:2}"
}

# fake DIR [KEY=VALUE...] <SCRIPT: see fake_trace.py.
fake() {
	support fake_trace "$@"
}

# assert_report DIR JQ-FILTER EXPECTED
assert_report() {
	assert_eq "$(ktrail report --json "$1" | jq -c "$2")" "$3" "$2"
}

# lines VIEW-ARGUMENT...: without the heading, and with single spaces.
lines() {
	ktrail view "$@" | sed -E '1d; s/ +/ /g; s/^ //'
}

# on_terminal COMMAND-LINE: what a terminal would be sent.
on_terminal() {
	TERM=xterm script -qec "$1" /dev/null </dev/null
}

# Something for each of the report's tables, in a guest.
make_disk() {
	modprobe loop
	truncate -s 1M disk
	losetup /dev/loop0 disk
}

# shellcheck disable=SC2034 # for the test files
WORKLOAD='cat /nonexistent; dd if=/dev/zero of=/dev/loop0 bs=64k count=10 oflag=direct
	ls /usr | wc -l; sleep 0.05'

stored_lttng_trace() {
	tar --zstd -xf "$ROOT/tests/data/lttng-2.13.tar.zst"
	mv kernel "$1"
}
