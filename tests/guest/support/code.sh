# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What the tests of profiles, functions and probes share.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"
# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

PROGRAMS=${BUILD-}/tests/programs

prepare() {
	# shellcheck source=scripts/lib/common.sh
	. "$ROOT/scripts/lib/common.sh"
	locked_make subject-programs
}

folded() {
	ktrail export --format folded "$@"
}

# count_of REGEX <FOLDED: the sum for the stacks that match.
count_of() {
	{ grep -E -e "$1 [0-9]+$" || true; } | awk '{ sum += $NF } END { print sum + 0 }'
}

# assert_between LOW VALUE HIGH WHAT
assert_between() {
	(($1 <= $2 && $2 <= $3)) || fail "$4: $2 is not between $1 and $3"
}

record_lock() {
	ktrail record --profile -F -o trace -- "$PROGRAMS/profiled" lock
	keep trace
}

check_lock() {
	local slept

	assert_match 'worker .* in futex \[lookup_key < worker\] for profiled .*which was in clock_nanosleep \[checkpoint < main\]' \
		"$(ktrail why trace --task worker | xargs)"
	slept=$(ktrail why trace --task worker --json |
		jq '.tasks[0].sleeps | map(select(.code == "lookup_key < worker").duration_ns) | add / 1000 | round')
	assert_eq "$(folded trace --off-cpu --task worker |
		count_of '^worker;.*;worker;lookup_key;.*futex.*;schedule;__schedule')" "$slept"
}

record_tree_both_ways() {
	load_test_module
	echo 'tree_*' >$TRACEFS/set_ftrace_filter
	echo function_graph >$TRACEFS/current_tracer
	emit tree 0
	cat $TRACEFS/trace >"$OUT/graph"
	echo nop >$TRACEFS/current_tracer
	echo >$TRACEFS/set_ftrace_filter
	record -c procname -e 'func:tree_*' -- bash -c 'emit tree 0'
}

# tree VIEW-ARGUMENT...: each call with its indentation and its result.
tree() {
	ktrail view "$@" | sed -nE '/\(\)/ { s/^ *[0-9.]+ +[0-9]+ .{15} *[0-9]+  //; s/ <[0-9].*|  \|.*//; p }'
}

check_tree_equals_function_graphs() {
	assert_eq "$(tree trace)" 'tree_start() = -101 ENETUNREACH
  tree_read_register() = 2
  tree_read_register() = 4
  tree_reset() = -110 ETIMEDOUT
    tree_read_register() = 6
  tree_count_down() = 3
    tree_count_down() = 2
      tree_count_down() = 1
tree_read_register() = 8'
	assert_eq "$(tree trace | sed 's/(.*//')" \
		"$(sed -nE 's/^[^|]*\|  ( *tree_[a-z_]+)[ (].*/\1/p' graph)"
	assert_eq "$(events | grep -c '^func_exit .*function=( "tree_reset" .* ret=-110 ')" 1
}
