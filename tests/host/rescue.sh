# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# 'ktrail rescue' on stored dumps: their forms, and searches that go wrong.
# tests/guest/long/rescue.sh has the dump of a real crash.

# shellcheck source=tests/guest/support/mock.sh
. "$ROOT/tests/guest/support/mock.sh"

# Leaves an ELF dump in plain, and the same as makedumpfile -F writes it in flat.
prepare_dumps() {
	need_mocks
	printf '%s\n' "directory = $PWD/store" "dump_directory = $PWD/crash" >conf
	mkdir crash tmp
	export TMPDIR=$PWD/tmp
	zstd -qd "$ROOT/tests/compat/crash-v1.dump.zst" -o plain
	# The records are out of order, as a dump's header is written last.
	perl -0777 -ne 'print pack("a16 q>2 x4064", "makedumpfile", 1, 1);
		for my $at (map({ $_ * 100000 } 1 .. length() / 100000), 0) {
			my $part = substr($_, $at, 100000);
			print pack("q>2", $at, length $part), $part;
		}
		print pack("q>2", -1, -1)' plain >flat
	ktrail recover plain -o expected >/dev/null
	decode expected/flight >events
	grep -q ' kernel_panic: ' events
}

assert_whole() {
	decode "$1/flight" | cmp events -
}

# place NUMBER [SUFFIX]: standard input becomes the dump of that crash.
place() {
	mkdir "crash/$1"
	cat >"crash/$1/dump.$1${2-}"
	touch -d "@$((1700000000 + $1))" "crash/$1/dump.$1${2-}"
}

# rescues STATUS REGEX [OPTION]
rescues() {
	expect_failure "$1" "$2" mocked '' ktrail rescue --config conf "${@:3}"
}

host_compressed_and_flattened_dumps_are_found_and_read() {
	local form tool number=0

	prepare_dumps
	makedumpfile -R rearranged <flat
	cmp plain rearranged
	for form in plain flat; do
		for tool in cat: bzip2:.bz2 gzip:.gz lz4:.lz4 xz:.xz zstd:.zst; do
			((++number))
			"${tool%:*}" <$form | place $number "${tool#*:}"
			rescues 0 "from $PWD/crash/$number/dump.$number${tool#*:} in"
			assert_whole "$(printf 'store/crashes/crash-%04d' $number)"
		done
	done
	rescues 0 'no new trace'
	assert_eq "$(ls -A tmp)" ''
}

host_dump_that_is_cut_short_gives_what_it_has() {
	prepare_dumps
	gzip <plain | head -c -4 >cut.gz
	head -c -16 flat >cut.flat
	expect_failure 0 'cut short' ktrail recover cut.gz -o from-gz
	assert_whole from-gz
	ktrail recover cut.flat -o from-flat
	assert_whole from-flat
}

host_empty_tmpdir_means_var_tmp() {
	prepare_dumps
	gzip <flat >dump.gz
	TMPDIR='' expect_failure 1 '/var/tmp.*No space left' mocked \
		'mount -t tmpfs -o size=1M none /var/tmp' ktrail recover dump.gz -o trace
}

host_dump_outlasts_a_lack_of_room_and_a_newer_dump() {
	prepare_dumps
	gzip <flat | place 1 .gz
	for _ in {1..4}; do
		expect_failure 1 'No space left.*TMPDIR.*will be tried again' mocked \
			'mount -t tmpfs -o size=1M none tmp' ktrail rescue --config conf
	done
	TMPDIR=$PWD/missing rescues 1 'No such file.*will be tried again'
	assert_eq "$(ls store/crashes)" ''

	place 2 <plain
	rescues 0 'dump.1.gz in [^ ]*/crash-0001/.*dump.2 in [^ ]*/crash-0002/'
	assert_whole store/crashes/crash-0001
	rescues 0 'no new trace'
}

host_killed_search_leaves_nothing_and_is_repeated() {
	prepare_dumps
	gzip <flat | place 1 .gz
	# It is killed when it has begun the copy, and when it has written a stream.
	for call in pwrite64 fsync; do
		mocked '' strace -o /dev/null -e inject="$call:signal=KILL:when=2" \
			ktrail rescue --config conf && fail "it outlived $call"
		assert_eq "$(ls -A tmp)$(ls store/crashes)" ''
	done
	rescues 0 'dump.1.gz in [^ ]*/crash-0001/'
	assert_whole store/crashes/crash-0001
	assert_eq "$(ls -A store/crashes)" $'.last-dump\ncrash-0001'
}

host_damaged_dump_is_given_up_and_an_empty_one_is_searched_once() {
	prepare_dumps
	head -c 200 plain | place 1
	rescues 1 'will be tried again'
	rescues 1 'will be tried again'
	rescues 1 'giving up on .* after 3 tries'
	rescues 0 'no new trace'

	{ head -c 120 plain && head -c 2M /dev/zero; } | place 2
	rescues 0 'holds no session'
	assert_eq "$(ls -A store/crashes)" .last-dump
}

host_boot_waits_for_no_dump() {
	local unit=$ROOT/scripts/packaging/systemd/ktrail-recover.service

	assert_match '^Type=exec$' "$(<"$unit")"
	assert_match ' rescue .* --no-dumps$' "$(grep ^ExecStartPre= "$unit")"
	prepare_dumps
	place 1 <plain
	mocked '' ktrail rescue --config conf --no-dumps
	assert_eq "$(ls store/crashes)" ''
	expect_failure 1 "another 'ktrail rescue'" \
		mocked '' flock store/crashes ktrail rescue --config conf
	rescues 0 'dump.1 in [^ ]*/crash-0001/'
}
