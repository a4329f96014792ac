# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Select, count and print tests.

passed=0 failed=0 skipped=0
failures=()

# selected NAME: does it contain one of the patterns, if there are any?
selected() {
	local pattern

	for pattern in "${patterns[@]:-}"; do
		# shellcheck disable=SC2053 # a glob
		[[ $1 != *$pattern* ]] || return 0
	done
	return 1
}

report_pass() {
	echo "ok    $1"
	((++passed))
}

# report_skip NAME REASON
report_skip() {
	echo "skip  $1${2:+: $2}"
	((++skipped))
}

# report_fail NAME LOG
report_fail() {
	echo "FAIL  $1"
	tail -n 200 "$2" | awk '{ print "      | " $0 }'
	failures+=("$1")
	((++failed))
}

report_total() {
	local total="$passed passed, $failed failed"

	((!failed)) || printf 'failed: %s\n' "${failures[@]}"
	((!skipped)) || total+=", $skipped skipped"
	echo "$total"
}

# limited SECONDS COMMAND...: in the background, so that Ctrl-C is seen at once.
limited() {
	local status=0

	timeout -k 10 "$@" </dev/null &
	CHILD=$!
	wait "$CHILD" || status=$?
	# timeout leads a process group: end what the command left behind.
	kill -- "-$CHILD" 2>/dev/null || true
	CHILD=
	((status != 124)) || echo "FAIL: timed out (the limit is $1 s)"
	return "$status"
}
