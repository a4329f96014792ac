# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# A consumer whose disk, directory or configuration gives it trouble.
# no-debug: it is about the consumer

. "$ROOT/tests/guest/support/load.sh"
. "$ROOT/tests/guest/support/chunks.sh"

bytes_in() {
	find "$1" -type f -printf '%s\n' | awk '{ n += $1 } END { print n }'
}

test_max_size_holds_with_call_stacks() {
	local i size

	ktrail create s -c callstack_kernel
	ktrail enable s sched_process_exec
	consume --max-size 8M
	for i in 1 2 3; do
		/bin/true
		ktrail rotate s
		wait_for "[[ -s trace/chunk-00000$i/symbols/kallsyms ]]"
		size=$(bytes_in trace)
		((size <= 8 << 20)) || fail "the trace has $size bytes"
	done
	ktrail stop s
	wait "$consumer"
	size=$(bytes_in trace)
	((size <= 8 << 20)) || fail "the trace ends with $size bytes"
	[[ -d trace/chunk-000001 ]] || fail 'the symbols crowded out the events'
	keep trace

	ktrail record -e mark -c callstack_kernel --max-size 2M -o small -- \
		ktrail mark one 2>log
	assert_match 'stacks will have no names: --max-size' "$(<log)"
	size=$(bytes_in small)
	((size <= 2 << 20)) || fail "the small trace has $size bytes"
}

verify_max_size_holds_with_call_stacks() {
	ktrail view trace >text
	grep -q do_syscall_64 text
}

test_max_size_deletes_nothing_for_another_programs_files() {
	mkdir disk
	mount -t tmpfs -o size=4M none disk
	ktrail create s
	ktrail-consumerd s -o disk/trace --max-size 2M --flush-period 50ms 2>log &
	wait_for is_attached
	ktrail start s
	ktrail mark before
	ktrail rotate s
	cat /dev/zero >disk/filler 2>/dev/null || true
	ktrail mark during
	wait_for grep -q 'trying again' log
	rm disk/filler
	ktrail stop s
	wait $!
	keep disk/trace
	umount disk
}

verify_max_size_deletes_nothing_for_another_programs_files() {
	decode trace >text
	assert_eq "$(grep -o '"[a-z]*"' text | xargs)" 'before during'
}

test_packing_goes_on_in_a_directory_with_a_dash_or_a_new_name() {
	hook ship 'ls "$1" >>handed'
	ktrail create s
	ktrail-consumerd s -o -x --compress --on-chunk ./ship 2>log &
	wait_for is_attached
	ktrail start s
	ktrail mark one
	ktrail rotate s
	wait_for '[[ -s handed ]]'
	mv ./-x renamed
	ktrail mark two
	ktrail stop s
	wait $!
	assert_eq "$(xargs <handed)" \
		"./-x/chunk-000001.tar.zst $PWD/renamed/chunk-000002.tar.zst"
	assert_match "^ktrail-consumerd: 2 events recorded, .* in $PWD/renamed$" \
		"$(<log)"
	assert_eq "$(wc -l <log)" 1 'lines in the log'
}

test_service_names_keys_and_not_options() {
	printf 'events = mark\nbuffer_size = 1G\ndirectory = %s\n' "$PWD" >conf
	expect_failure 1 '^ktrail: conf:2: buffer_size: cannot allocate [^;]*; lower it$' \
		ktrail service start --config conf
	sed -i s/1G/60k/ conf
	ktrail service start --config conf 2>log
	[[ $(<log) != *--* ]] || fail "$(<log)"
	touch snapshots
	expect_failure 1 '^ktrail: conf:3: directory: cannot write [^;]*; set it to' \
		ktrail service watch --config conf
}
