# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the parts of the benchmark share.

# await PID COMMAND...: while that process lives.
await() {
	until "${@:2}"; do
		kill -0 "$1"
		sleep 0.01
	done
}

# The nanoseconds that all tasks have run. The clock would also count the waits
# for the host's files, during which it leaps ahead.
busy_time() {
	awk '$1 == "cpu0" { print $8 }' /proc/schedstat
}

# A recorder runs this as its command, which shows that it is ready.
# shellcheck disable=SC2016
HOLD=(sh -c ': >ready; read -r _ <release')

hold_begin() {
	mkfifo release
	"$@" "${HOLD[@]}" &
	consumer=$!
	await "$consumer" test -e ready
}

hold_end() {
	echo >release
	wait "$consumer"
}
