# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: recipes_work commands_that flight_recorder latency_examples rotation_example
# long: profile_and
# timeout: 300
# The manual's commands, as they stand there.
# no-debug: other files run the same features there

# run_commands <COMMANDS: all in one shell, and each must succeed.
run_commands() {
	cat >commands
	(($(wc -l <commands) > 3)) || fail 'no commands were found'
	bash -exo pipefail commands >output
}

# indented PAGE: its indented blocks, without synopses.
indented() {
	sed -n 's/^    //p' "$ROOT/Documentation/$1" | grep -v 'NAME\|HOSTNAME'
}

test_recipes_work() {
	indented recipes.md | run_commands
	assert_match '^/etc/ld.so.cache$' "$(<output)"
	assert_match 'kprobe:vfs_open.*path_openat' "$(<output)"
	assert_match '<canvas|<svg' "$(<late.html)"
}

test_commands_that_replace_other_tracers_work() {
	# shellcheck disable=SC2016 # Markdown's backticks
	sed -n 's/.* | `\(ktrail.*\)` |$/\1/p' "$ROOT/Documentation/other-tracers.md" |
		run_commands
	assert_match 'execve' "$(<output)"
	[[ -d out/chunk-000001 && -s shot/metadata ]] || fail "$(ls -R)"
}

test_profile_and_export_examples_work() {
	{
		indented profiles.md
		echo 'mv profile trace'
		indented exporting.md | sed '/zstd/,$d'
	} | run_commands
	assert_match '^ls;.* [0-9]+$' "$(<running.folded)"
	assert_match ',field_ret' "$(head -n 1 trace.csv)"
}

test_flight_recorder_examples_work() {
	indented flight-recorder.md | run_commands
	ktrail check incident
}

test_latency_examples_work() {
	indented latencies.md | grep -v '^Trigger' | run_commands
	assert_match 'sleep +clock_nanosleep' "$(<output)"
}

test_rotation_example_works() {
	indented long-recordings.md | sed '/--live/,$d' | run_commands
	wait_for '[[ -s week/chunk-000001.tar.zst ]]'
}

# anchors PAGE: those that its headings get on a forge.
anchors() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

host_links_lead_somewhere() {
	local page link target count=0

	for page in "$ROOT"/README.md "$ROOT"/Documentation/*.md; do
		while read -r link; do
			[[ $link == '#'* ]] && target=$page || target=${page%/*}/${link%#*}
			[[ -e $target ]] || fail "${page##*/} links to $link"
			[[ $link != *'#'* ]] || grep -qxF "${link#*#}" <(anchors "$target") ||
				fail "${page##*/} links to $link, which is no heading"
			((++count))
		done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
	done
	((count > 20)) || fail "only $count links were found"
}
