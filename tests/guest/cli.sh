# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: list_shows bad_names unusable_directory
# The commands of ktrail, other than record, and what they refuse.

# status NAME FILTER
status() {
	ktrail status "$1" --json | jq -c ".sessions[0] | $2"
}

assert_no_sessions() {
	assert_eq "$(ktrail status --json)" '{"sessions":[]}'
}

host_every_command_has_help_with_examples() {
	local command commands

	commands=$(ktrail --help | sed -n '/^Commands:/,/^$/s/^  \(\w\+\) .*/\1/p')
	assert_match 'record.*status' "$commands"
	for command in $commands; do
		assert_match "^  ktrail $command" "$(ktrail "$command" --help)"
	done
	assert_match '^Examples:' "$(ktrail-consumerd --help)"
}

host_wrong_usage_has_status_2() {
	expect_failure 2 '^Usage:' ktrail
	expect_failure 2 "did you mean 'record'" ktrail recrod
	expect_failure 2 "'--json' is unknown" ktrail start s --json
	expect_failure 2 "'-o' needs a value" ktrail record -o
	expect_failure 2 'too few arguments' ktrail enable s
	expect_failure 2 'not a size' ktrail create s --buffer-size big
	expect_failure 2 'not a time' ktrail record --duration soon
	expect_failure 2 'not 1, 2 or auto' ktrail record --header-type 3
	expect_failure 2 '-o DIR' ktrail-consumerd s
}

test_list_shows_names_fields_and_json() {
	assert_match '^irq_softirq_entry$' "$(ktrail list)"
	assert_eq "$(ktrail list sched:sched_switch)" sched_switch
	assert_eq "$(ktrail list syscall:close)" \
		$'syscall_entry_close\nsyscall_exit_close'
	assert_match '^    prev_comm: char\[16\]$' \
		"$(ktrail list sched_switch --fields)"
	assert_match '"alias":"sched:sched_switch".*"name":"next_tid","type":"s32"' \
		"$(ktrail list sched_switch --json)"
}

test_session_goes_through_its_states() {
	ktrail create s --buffer-size 100k --header-type 2 2>message
	assert_match 'rounded up to 128 KiB' "$(<message)"
	expect_failure 1 'already exists' ktrail create s
	assert_eq "$(status s '[.state, .channels[0].buffer_size]')" \
		'["created",131072]'

	ktrail enable s sched_switch,sched_waking syscall:close
	expect_failure 1 'not running' ktrail stop s
	ktrail start s
	expect_failure 1 'already running' ktrail start s
	assert_match '^s: running, discard mode, no consumer' "$(ktrail status)"

	ktrail disable s sched:sched_waking 'syscall_*'
	expect_failure 1 'no enabled event' ktrail disable s sched_waking
	ktrail stop s
	assert_eq "$(status s '[.state, (.channels[0] | .enabled, .recorded > 0)]')" \
		'["stopped",["sched_switch"],true]'
	ktrail destroy s
	assert_no_sessions
}

test_typo_is_refused_with_the_nearest_name() {
	expect_failure 1 "'sched_swich'; did you mean 'sched_switch'" \
		ktrail record -e sched_waking,sched_swich -o trace -- touch ran
	expect_failure 1 "did you mean 'syscall:openat'" ktrail list openat
	assert_eq "$(ls)" ''
	assert_no_sessions

	ktrail create web
	expect_failure 1 "did you mean 'web'" ktrail start wep
	expect_failure 1 "did you mean 'syscall:close'" \
		ktrail enable web sched_switch syscall:clsoe --channel new
	assert_eq "$(status web '[.channels[].enabled]')" '[[]]'
}

test_impossible_buffer_is_refused_with_the_limit() {
	expect_failure 1 'the limit is 16 GiB' \
		ktrail record --buffer-size 100G -o trace -- true
	expect_failure 1 '8 GiB on each of 2 CPUs: .* is available' \
		ktrail create s --buffer-size 8G
	expect_failure 1 'the minimum is 8 KiB' ktrail create s --buffer-size 0
	expect_failure 1 'half the buffer' \
		ktrail create s --buffer-size 64k --packet-size 64k
	assert_eq "$(ls)" ''
	assert_no_sessions
}

test_bad_names_are_refused() {
	expect_failure 1 'cannot name a session' ktrail create ../s
	ktrail create s
	expect_failure 1 'cannot name a channel' \
		ktrail enable s sched_switch --channel .hidden
	expect_failure 1 "no channel 'other'" \
		ktrail disable s sched_switch --channel other
}

test_unusable_directory_is_refused() {
	mkdir locked used
	touch used/mine
	mount -t tmpfs -o ro none locked
	expect_failure 1 "'locked': Read-only file system; give -o" \
		ktrail record -e sched_switch -o locked -- touch ran
	expect_failure 1 "'locked/new': Read-only file system; give -o" \
		ktrail record -e sched_switch -o locked/new -- touch ran
	umount locked
	expect_failure 1 "'used' is not empty" \
		ktrail record -e sched_switch -o used -- touch ran
	assert_eq "$(echo * used/*)" 'locked used used/mine'
	assert_no_sessions
}

test_user_without_root_is_told_to_use_sudo() {
	# The checkout may be out of that user's reach.
	cp "$(command -v ktrail)" .
	chmod 755 .
	expect_failure 1 'needs root, so use sudo' \
		setpriv --reuid 65534 --regid 65534 --clear-groups ./ktrail list
}

test_example_drives_the_device_with_the_uapi_alone() {
	count-events sched_switch >text
	assert_match '^cpu [0-9]+: packet 1 holds [0-9]+ bytes$' "$(<text)"
	assert_match '^sched_switch: [1-9][0-9]+ events, 0 lost$' "$(<text)"
	expect_failure 1 'nothing: No such file' count-events nothing
	assert_no_sessions
}

test_missing_module_is_named() {
	rmmod ktrail
	expect_failure 1 'module is not loaded; run' ktrail record -o trace
	expect_failure 1 'module is not loaded; run' ktrail-consumerd s -o trace
	assert_eq "$(ls)" ''
}
