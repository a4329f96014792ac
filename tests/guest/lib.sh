# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for tests, in the guest and on the host. See Documentation/testing.md.

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

skip() {
	echo "$*" >"$OUT.skip"
	exit 0
}

# assert_eq VALUE VALUE [WHAT]
assert_eq() {
	[[ $1 == "$2" ]] || fail "${3:+$3: }'$1' is not '$2'"
}

# assert_match REGEX TEXT [WHAT]
assert_match() {
	grep -qE -e "$1" <<<"$2" || [[ $2 =~ $1 ]] ||
		fail "${3:+$3: }nothing matches '$1' in: ${2:0:2000}"
}

# expect_failure STATUS REGEX COMMAND...
#
# COMMAND must exit with STATUS and say something that matches on stderr.
expect_failure() {
	local wanted=$1 regex=$2 status=0 message
	shift 2

	{ message=$("$@" 2>&1 >&3 3>&-) || status=$?; } 3>&1
	((status == wanted)) ||
		fail "'$*' exited with $status, not $wanted: $message"
	assert_match "$regex" "$message" "$*"
}

# expect_warning REGEX: this test may make the kernel warn in these words.
expect_warning() {
	echo "$1" >>"$OUT.expect"
}

# wait_for 'SHELL CONDITION', or wait_for COMMAND ARGUMENT...
wait_for() {
	local wait_limit=$((${WAIT_TIMEOUT:-30} * ${KTRAIL_SLOWDOWN:-1}))
	local wait_start=$SECONDS

	until if (($# == 1)); then eval "$1"; else "$@"; fi; do
		((SECONDS - wait_start <= wait_limit)) ||
			fail "still not true after $wait_limit s: $*"
		sleep 0.05
	done
}

# is_attached [SESSION]: it has a consumer. The default is "s".
is_attached() {
	[[ $(ktrail status "${1:-s}") == *'consumer pid'* ]]
}

# stop_consumed SESSION: 'ktrail stop' alone waits only 3 s for the consumer to end.
stop_consumed() {
	ktrail stop "$1"
	wait_for "! is_attached $1"
}

# keep PATH...: copy to $OUT, for the verify_ function. The files keep the guest's
# dates, which its traces have too: with --icount its clock leaves the host's behind.
keep() {
	cp -r --preserve=timestamps -- "$@" "$OUT/"
}

# read_cleanly ALLOWED-REGEX COMMAND...: fail on any other line on stderr.
read_cleanly() {
	local allowed=$1 status=0 errors
	shift

	{ errors=$("$@" 2>&1 >&3 3>&-) || status=$?; } 3>&1
	errors=$(grep -Ev -e "$allowed" <<<"$errors") || true
	[[ $status == 0 && -z $errors ]] && return
	# The caller may be a process substitution, whose status nobody sees.
	[[ -z $errors ]] || touch "$OUT.failed"
	fail "'$*' exited with $status and said: ${errors:0:4000}"
}

# decode DIR [OPTION...]: Babeltrace 2's text, which must come with no warning.
decode() {
	read_cleanly '^$' babeltrace2 "$@"
}

# As decode, but the trace may report discarded events.
decode_lossy() {
	read_cleanly '^$|^WARNING: Tracer (may have )?discarded ([0-9]+ )?events? ' \
		babeltrace2 "$@"
}

# The same two with Babeltrace 1.5.
decode1() {
	read_cleanly "^$|^\[warning\] Skipping directory 'symbols' " babeltrace "$@"
}

decode1_lossy() {
	read_cleanly '^$|^\[warning\] Tracer discarded [0-9]+ events ' \
		babeltrace "$@"
}
