# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Select, count and print tests.

REMEMBERED=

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
	echo "$1" >>"$RESULTS/passed"
	[[ -z $REMEMBERED ]] || touch "$(pass_file "$1")"
}

# Sets REMEMBERED to the directory of what has passed at this commit. It stays
# empty if the tree differs from the commit.
remember_passes() {
	local commit

	commit=$(git rev-parse -q --verify HEAD 2>/dev/null) || return 0
	if [[ $(git status --porcelain) ]]; then
		say "the tree has changes, so what passes is not remembered"
		return
	fi
	REMEMBERED=$BUILD/tests/passed-$commit${KTRAIL_SEED:+-seed$KTRAIL_SEED}
	REMEMBERED+=${KTRAIL_SOAK_SECONDS:+-${KTRAIL_SOAK_SECONDS}s}
	mkdir -p "$REMEMBERED"
}

# pass_file NAME
pass_file() {
	echo "$REMEMBERED/$(sha1sum <<<"$1" | cut -d' ' -f1)"
}

# report_earlier_pass NAME: fails unless it has passed at this commit before.
report_earlier_pass() {
	[[ $REMEMBERED && -e $(pass_file "$1") ]] || return
	echo "ok    $1 (in an earlier run)"
	echo "$1" >>"$RESULTS/passed"
}

# forget_pass NAME
forget_pass() {
	[[ -z $REMEMBERED ]] || rm -f "$(pass_file "$1")"
}

# report_skip NAME REASON
report_skip() {
	echo "skip  $1${2:+: $2}"
	echo "$1" >>"$RESULTS/skipped"
}

# report_fail NAME LOG: in one piece, because another lane prints too.
report_fail() {
	echo "FAIL  $1"$'\n'"$(tail -n 200 "$2" | awk '{ print "      | " $0 }')"
	echo "$1" >>"$RESULTS/failed"
}

# report_count passed|failed|skipped
report_count() {
	touch "$RESULTS/$1"
	wc -l <"$RESULTS/$1"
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
