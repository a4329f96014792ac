# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: flood_of_10_s arguments_agree
# System calls: arguments, strings, odd numbers and floods.
# vm: --memory 2G

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

# Of the events on standard input, those on CPU 1 between the marks of odd-calls.
marked() {
	sed -n 's/ cpu=1//p' |
		awk '/^syscall_entry_close fd=(-4242|4294963054)$/ { marks++; next }
			marks == 1' | tail -n +2
}

test_arguments_agree_with_strace() {
	taskset -pc 0 "$BASHPID"
	record -e 'syscall_*' -- strace -o "$OUT/strace" -X raw -s 100 \
		taskset -c 1 odd-calls ordinary
}

# strace's lines as "NAME ARGUMENT... = RETURN", with numbers in decimal.
strace_calls() {
	local name arguments result word

	sed -E '1,/close\(-4242\)/d; /close\(-4242\)/,$d; s/ \/\*[^*]*\*\///g
		s/"hello"/BUFFER/; s/(\]), 0x[0-9a-f]+\)/\1)/
		s/= -1 ENOENT.*/= -2/; s/= -1 ENOTEMPTY.*/= -39/
		s/^(\w+)\((.*)\) += (.*)/\1\t\3\t\2/; s/[][]//g; s/, /\t/g' strace |
		while IFS=$'\t' read -r name result arguments; do
			echo -n "$name"
			IFS=$'\t'
			for word in $arguments = "$result"; do
				[[ $word != [-0-9]* ]] || word=$((word))
				echo -n " $word"
			done
			echo
		done
}

# The trace in the same form. Babeltrace 2.0 can show an empty string as that
# field's value in an earlier event, so this takes the text of 1.5.
traced_calls() {
	local word

	decode1 trace --no-delta | flatten | marked |
		sed -E 's/ (missing=0|argc=4|envp=\w+)//g; s/buf=\w+/BUFFER/
			s/^syscall_entry_//; s/^syscall_exit_\w+ ret=/= /
			s/ (\w+|\[.\])=/ /g; s/ [][]//g; s/ +$//' | paste -d' ' - - |
		while read -ra words; do
			for word in "${!words[@]}"; do
				[[ ${words[word]} != 0x* ]] || words[word]=$((words[word]))
			done
			echo "${words[*]}"
		done
}

verify_arguments_agree_with_strace() {
	strace_calls >theirs
	assert_eq "$(wc -l <theirs)" 13
	traced_calls | diff theirs -
	decode trace >/dev/null
}

test_unreadable_strings_are_marked_and_readable_ones_arrive() {
	modprobe loop
	modprobe ext4
	truncate -s 8M image
	mkfs.ext4 -q -b 4096 image
	mkdir disk
	mount -o loop image disk
	trap 'umount disk' EXIT
	record -e 'syscall:access,syscall:rename,syscall:chdir,syscall:close' \
		-- env -C disk taskset -c 1 odd-calls strings
}

verify_unreadable_strings_are_marked_and_readable_ones_arrive() {
	events | marked >text
	has '^syscall_entry_access filename="\(null\)" mode=100 missing=(0x)?0$'
	for mode in 101 102; do
		has "^syscall_entry_access filename=\"\(missing\)\" mode=$mode missing=(0x)?1$"
	done
	has '^syscall_entry_access filename="(\(missing\)|aaaaa)" mode=103 missing=(0x)?1$'
	has '^syscall_entry_access filename="a+" mode=104 missing=(0x)?1$'
	assert_eq "$(grep -oP 'a+(?=" mode=104)' text | wc -L)" 4095
	has '^syscall_entry_access filename="/at/end" mode=105 missing=(0x)?0$'
	has '^syscall_entry_access filename="/in/the/page/cache" mode=106 missing=(0x)?0$'
	has '^syscall_entry_rename oldname="/good" newname="\(missing\)" missing=(0x)?2$'
	assert_match 'chdir filename="\(missing\)" missing=(0x)?1
syscall_late_string id=80 argument="filename" value="/on/the/disk"
syscall_exit_chdir ret=-2' "$(<text)"
}

test_paths_of_every_length_and_alignment_arrive() {
	record -e syscall_entry_access,syscall_entry_renameat2,syscall:close \
		-- taskset -c 1 odd-calls lengths
}

verify_paths_of_every_length_and_alignment_arrive() {
	local letters n path

	letters=$(printf %s {a..z} {A..N})
	for n in {0..40}; do
		path=${letters:0:n}
		for _ in {1..8}; do
			echo "syscall_entry_access filename=\"$path\" mode=$n missing=0"
		done
		echo "syscall_entry_renameat2 olddfd=-1 oldname=\"$path\" newdfd=-2" \
			"newname=\"${path:n/2}\" flags=$n missing=0"
	done >expected
	# See traced_calls for why this is Babeltrace 1.5.
	decode1 trace --no-delta | flatten | marked | diff expected -
}

test_path_that_changes_is_whole_or_marked() {
	record -e syscall_entry_access,syscall:close -- taskset -c 1 odd-calls changing
}

verify_path_that_changes_is_whole_or_marked() {
	events | marked >text
	assert_eq "$(grep -cP ' filename=("(xxx|x{1000})" mode=100 missing=0|"(\\\?){1000}" mode=100 missing=1)$' text)" 1000
	has ' filename="xxx" '
	has ' filename="xxxx+" '
	echo "$(grep -c missing=1 text) changed as they were copied"
}

test_string_in_a_poisoned_page_is_missing() {
	[[ -e /proc/sys/vm/memory_failure_recovery ]] ||
		skip 'this kernel does not handle memory errors'
	record -e syscall:access,syscall:close -- taskset -c 1 odd-calls poison
}

verify_string_in_a_poisoned_page_is_missing() {
	events | marked >text
	has '^syscall_entry_access filename="\(missing\)" mode=100 missing=(0x)?1$'
}

test_unknown_negative_and_32_bit_calls_keep_their_numbers() {
	record -e 'syscall_*,compat_syscall_*' -- taskset -c 1 odd-calls numbers
}

verify_unknown_negative_and_32_bit_calls_keep_their_numbers() {
	events | marked >text
	for id in -1 -77 400 100000; do
		has "^syscall_entry_unknown id=$id args=.*\[0\]=(0x)?1 .*\[5\]=(0x)?6 "
		has "^syscall_exit_unknown id=$id ret=-38 "
	done
	has '^compat_syscall_entry_unknown id=20 args=.*\[0\]=(0xB|11) .*\[4\]=(0xF|15) '
	has '^compat_syscall_exit_unknown id=20 ret=[1-9]'
	! grep writev text || fail "a 32-bit call was given a 64-bit name"
}

test_flood_of_10_s_on_two_cpus_loses_nothing() {
	ktrail record -c none -o trace -e syscall:getpriority -- bash -c '
		for cpu in 0 1; do
			taskset -c $cpu call-flood 10 >calls$cpu &
		done; wait'
	for cpu in 0 1; do
		assert_eq "$(flood-check trace/*_"$cpu")" "$(<"calls$cpu")"
	done
}
