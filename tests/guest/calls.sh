# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: real_programs a_recorded_filter
# What explains a system call: its details, its descriptors and its data.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"
# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

# with_strace NAME COMMAND...: both tracers see one run.
with_strace() {
	ktrail record -F -o "$1" -e 'syscall:*,signal_generate,sched_process_exit' \
		--buffer-size 16M -- strace -f -y -o "$1.strace" "${@:2}" >/dev/null ||
		echo "status $?"
	keep "$1" "$1.strace"
}

# assert_same_as_strace NAME FEWEST-CALLS
assert_same_as_strace() {
	local count unnamed

	ktrail view "$1" >"$1.view"
	support same_as_strace "$1.strace" "$1.view" >outcome
	read -r count unnamed <outcome
	((count >= $2)) || fail "only $count calls were compared"
	for unnamed in $unnamed; do
		grep -q "\`${unnamed%:*}\`" "$ROOT/Documentation/system-calls.md" ||
			fail "$unnamed has no names, and the manual does not say so"
	done
}

test_varied_calls_read_as_in_strace() {
	with_strace varied varied-calls all
}

verify_varied_calls_read_as_in_strace() {
	assert_same_as_strace varied 80
	assert_same_as_babeltrace varied
	lines varied >text
	has 'write\(3, 0x[0-9a-f]+, 6\) = -1 EBADF'
	has 'lseek\(20, 0, SEEK_SET\) = -1 EBADF'
	has 'ppoll\(\[\{[0-9]+<socket:.* POLLIN\}\], 2, \{2.000000005 s\}.* = 1 \[\{[^,]* POLLIN\}\] <'
	has 'pselect6\([0-9]+, \[.*, .*\], NULL, NULL, \{1.500000000 s\}.* = 1 in \[[^,]*\] <'
	has 'epoll_p?wait\([0-9]+<anon_inode:\[eventpoll\]>, \[\{0x4d EPOLLIN\}\]'
	has 'clock_nanosleep\(CLOCK_REALTIME, 0, \{0.000001000 s\}'
	assert_report varied '.files[] | select(.file | endswith("/settings")) |
		[.calls, .read_bytes, .written_bytes]' '[3,3,24]'
	assert_report varied '[.connections[] | select(.peer | test("^(127|\\./)")) |
		[.peer, .connects, .accepts, .read_bytes, .written_bytes, .last_error]]' \
		'[["127.0.0.1",0,1,7,0,null],["127.0.0.1:15001",2,0,0,7,"ECONNREFUSED"],["./absent.sock",1,0,0,0,"ENOENT"]]'
	ktrail report varied --html page.html
	! grep -q absent.sock page.html || fail 'the page has a path'
}

test_real_programs_read_as_in_strace() {
	mkdir www
	seq 5000 >www/index.html
	with_strace tar tar -czf www.tar.gz www
	with_strace shell bash -c 'sort -r www/* | head -n 1 >top; cat top absent; exit 3'
	with_strace server busybox sh -c 'busybox httpd -f -p 127.0.0.1:15080 -h www &
		until busybox wget -qO- http://127.0.0.1:15080/; do :; done; kill $!; wait'
}

verify_real_programs_read_as_in_strace() {
	assert_same_as_strace tar 200
	assert_same_as_strace shell 300
	assert_same_as_strace server 100
	assert_report server '.connections[] | select(.accepts > 0) |
		[.peer, .written_bytes > 23893]' '["127.0.0.1",true]'
}

test_descriptors_follow_forks_threads_and_exec() {
	ktrail record -F -e 'syscall:*' -o sharing -- varied-calls sharing
	keep sharing
}

verify_descriptors_follow_forks_threads_and_exec() {
	assert_eq "$(lines sharing -e syscall:fsync | sed -E 's/.*fsync\(40(<.*\/(.*)>)?\).*/\2./' | xargs)" \
		'first. of-child. first. of-thread. of-thread. unshared. of-thread. .'
}

test_older_descriptors_are_named() {
	local recorder shell=$BASHPID

	exec 7>older
	ktrail record --pid "$shell" -e syscall:write,file_descriptor -o trace &
	recorder=$!
	wait_for 'ktrail status | grep -q running'
	echo 1 >&7
	kill $recorder
	wait $recorder
	keep trace
}

verify_older_descriptors_are_named() {
	lines trace >text
	has 'lttng_statedump_file_descriptor .* fd=7 .*filename="/.*/older"'
	has 'write\(1</.*/older>, 0x[0-9a-f]+, 2\)'
}

test_data_comes_only_with_its_option() {
	ktrail record -F --data 8 -o data -- varied-calls all || :
	rm link
	ktrail record -F -e 'syscall:write,io_*' -o glob -- echo secret
	expect_failure 2 'limit is 4096' ktrail record --data 1M -o large -- true
	ktrail record -F -e syscall:write --trigger io_data -o fired -- sh -c 'echo go; sleep 0.3'
	[[ -d fired/snapshot-0001-io_data ]] || fail 'the trigger did not fire'
	keep data glob
}

verify_data_comes_only_with_its_option() {
	lines data >text
	has 'write\(3</.*>, "one line"\.\.\., 19\) = 19'
	has 'writev\(3</.*>, "two\\x00\\n", 2\) = 5'
	has 'pread64\(3</.*>, "lin", 3, 4\) = 3'
	has 'sendmsg\(.*, \{AF_INET6 \[::1\]:15002\} "six", 0\) = 3'
	assert_same_as_babeltrace data
	assert_eq "$(decode glob | grep -c io_data)" 0
}

test_calls_of_32_bits_have_names_and_arguments() {
	ktrail record -F -e 'syscall:*' -o all -- varied-calls 32-bit
	ktrail record -F -e 'syscall:open*' -o opens -- varied-calls 32-bit
	keep all opens
}

verify_calls_of_32_bits_have_names_and_arguments() {
	assert_match 'varied-calls [0-9]+ open\("narrow", O_WRONLY\|O_CREAT, 0600\) = 3 ' "$(lines opens)"
	lines all >text
	has 'lseek\(3</.*/narrow>, -2, SEEK_END\) = 4'
	has 'compat_fcntl64\(221, \[0x3, 0x1, .* = 0 <'
	assert_eq "$(grep -c compat_ text)" 1
	assert_eq "$(decode all | grep -c compat_syscall_entry_unknown)" 5
	assert_report all '[.syscalls[] | select(.name | test("compat|^open$")) | .count]' '[1,1]'
}

host_a_gap_or_a_new_owner_ends_what_is_known_of_descriptors() {
	local open='file_descriptor tid=5 pid=5 file_table_address=100'
	local call='syscall_entry_fsync fd=3'

	fake trace <<-END
		5 0 switch idle:0 one:5
		10 0 $open fd=3 filename=/before
		20 0 $call
		25 0 reopen 0
		30 0 reopen 7
		35 0 switch idle:0 one:5
		40 0 $call
		50 0 $open fd=3 filename=/after\\x1b
		60 0 $call
		70 0 file_descriptor tid=6 pid=6 file_table_address=100 fd=3 filename=/other
		80 0 $call
	END
	assert_eq "$(lines trace | grep -o 'fsync(.*)' | paste -s)" \
		$'fsync(3</before>)\tfsync(3)\tfsync(3</after\\x1b>)\tfsync(3)'
}

test_a_recorded_filter_leaves_whole_calls() {
	ktrail record -F -e syscall:openat -f 'filename == "absent"' -o by-name -- cat absent || :
	ktrail record -F -e syscall:openat -f 'ret < 0' -o by-result -- cat absent || :
	expect_failure 1 "mean 'syscall:newstat'" ktrail record -e syscall:stat -- true
	expect_failure 1 "mean 'kernel_log'" ktrail record -e printk -- true
	expect_failure 1 "mean 'kernel_oops'" ktrail record -e oops -- true
	keep by-name by-result
}

verify_a_recorded_filter_leaves_whole_calls() {
	assert_match '^[^ ]+ . cat [0-9]+ openat\(AT_FDCWD, "absent", O_RDONLY\) = -1 ENOENT [^<]*<[^>]*>$' \
		"$(lines by-name)"
	lines by-result >text
	has '"absent"'
	assert_eq "$(grep -v ' = -1 E' text)" ''
}

host_export_has_a_path_that_came_late() {
	fake trace <<-END
		5 0 switch idle:0 one:5
		10 0 syscall_entry_chdir filename=(missing) missing=1
		20 0 syscall_late_string id=80 argument=filename value=/cold
		30 0 syscall_exit_chdir ret=0
	END
	assert_eq "$(ktrail export trace -e syscall_entry_chdir | jq -c .fields)" \
		'{"filename":"/cold","missing":1}'
	assert_match ',/cold,' "$(ktrail export trace --format csv --columns filename)"
}
