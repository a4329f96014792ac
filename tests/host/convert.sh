# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# ktrail convert, and traces whose packets are compressed or encrypted.

# shellcheck source=tests/guest/support/babeltrace21.sh
. "$ROOT/tests/guest/support/babeltrace21.sh"
# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

SAMPLE=$ROOT/tests/compat/1-ctf1

make_keys() {
	head -c 32 /dev/urandom >key
	head -c 32 /dev/urandom >other
}

# In crash/kept, a ring has gone round beside a trigger's history.
recover_sample() {
	zstd -qdc "$ROOT/tests/compat/crash-v2.dump.zst" >dump
	ktrail recover dump "$@" >/dev/null
}

# rows EXPORT-ARGUMENT...: without the trace's name.
rows() {
	ktrail export "$@" | cut -d, -f2-
}

# flip FILE OFFSET
flip() {
	perl -0777 -pi -e "substr(\$_, $2, 1) ^= 'x'" "$1"
}

host_every_scheme_gives_the_events_back() {
	local options name
	local -a key

	make_keys
	decode "$SAMPLE" >wanted
	rows "$SAMPLE" >exported
	support packet_records "$SAMPLE/kernel_1" >records
	while read -r name options; do
		key=()
		[[ $options != *--key* ]] || key=(--key key)
		# shellcheck disable=SC2086 # several words
		ktrail convert "$SAMPLE" -o encoded $options
		assert_eq "$(ktrail check --json encoded "${key[@]}" |
			jq -r '.traces[] | "\(.packet_schemes) \(.events)"')" \
			"$name $(wc -l <wanted)"
		support packet_records encoded/kernel_1 key | cmp - records
		rows encoded "${key[@]}" | cmp - exported
		ktrail convert encoded -o plain "${key[@]}"
		decode plain | cmp - wanted
		rm -r encoded plain
	done <<-'END'
		gzip,crc32 --codec gzip
		bzip2,md5 --codec bzip2 --checksum-scheme md5
		xz,sha1 --codec xz --checksum-scheme sha1
		zstd,aes-256-gcm,crc32 --codec zstd --key key --checksum
		aes-256-gcm,crc32 --key key
		crc32 --checksum-scheme crc32
	END
}

host_other_readers_refuse_an_encoded_trace() {
	local format reader status

	for format in ctf1 ctf1-packets ctf2; do
		ktrail convert "$SAMPLE" -o "$format" --format "$format" --codec zstd
		for reader in babeltrace babeltrace2 "$ROOT/scripts/babeltrace21"; do
			"$reader" "$format" >text 2>errors && status=0 || status=$?
			((status > 0 && status < 128)) ||
				fail "$reader exited with $status on $format"
			[[ ! -s text ]] || fail "$reader misread $format"
		done
		assert_match 'checksum|extension' "$(<errors)" "$format"
		ktrail convert "$format" -o "plain-$format"
		assert_eq "$(ktrail check --json "plain-$format" | jq -r '.traces[].format')" "$format"
		decode21 "plain-$format" | cmp - <(decode21 "$SAMPLE")
	done
}

host_missing_key_wrong_key_and_changed_byte_are_told_apart() {
	local command

	make_keys
	ktrail convert "$SAMPLE" -o trace --key key
	grep -q ktrail "$SAMPLE"/kernel_?
	! grep ktrail trace/kernel_? || fail 'a task name is in the clear'
	for command in view report export 'convert -o out'; do
		# shellcheck disable=SC2086 # several words
		expect_failure 1 'key is missing' ktrail $command trace
		# shellcheck disable=SC2086
		expect_failure 1 'wrong key' ktrail $command trace --key other
	done
	[[ ! -e out ]] || fail 'a failure left its directory'
	expect_failure 1 'wrong key' ktrail check --repair trace --key other
	assert_match 'key is missing.*No damage' "$(ktrail check trace)"
	assert_match 'not encrypted' "$(ktrail report "$SAMPLE" --key key 2>&1 >/dev/null)"

	ktrail convert trace -o again --key key --new-key other
	rows again --key other | cmp - <(rows "$SAMPLE")

	flip trace/kernel_1 300
	expect_failure 1 'checksum is wrong' ktrail report trace --key key
	# A repair needs no key.
	assert_match 'repaired .*checksum is wrong' "$(ktrail check --repair trace)"
	ktrail report trace --key key >/dev/null
}

host_what_is_no_key_is_refused() {
	head -c 32 /dev/urandom | od -An -tx1 | tr -d ' \n' >hex
	{ head -c 32 /dev/urandom && echo; } >line
	echo password >short
	expect_failure 2 'more than 32 bytes' ktrail view "$SAMPLE" --key hex
	expect_failure 2 'no line end' ktrail view "$SAMPLE" --key line
	expect_failure 2 'it has 9 bytes' ktrail view "$SAMPLE" --key short
	expect_failure 2 'more than 32 bytes' ktrail view "$SAMPLE" --key /dev/zero
	expect_failure 2 'cannot read the key' ktrail view "$SAMPLE" --key missing
	expect_failure 2 'not none, gzip' ktrail convert "$SAMPLE" -o out --codec lz4
}

host_recovery_writes_encoded_traces() {
	make_keys
	recover_sample -o clear
	recover_sample -o crash --codec zstd --key key
	grep -q ktrail_test clear/*/panic_*
	! grep -r ktrail_test crash || fail 'the panic is in the clear'
	ktrail pack crash/kept
	ktrail convert crash -o plain --key key
	for name in flight kept discard; do
		cmp <(decode_lossy "plain/$name") <(decode_lossy "clear/$name")
	done
}

# cut_like_babeltrace TRACE FIRST-LINE LAST-LINE: into ./cut, with its text in ./text.
cut_like_babeltrace() {
	local from to

	decode_lossy "$1" --clock-cycles --no-delta >all
	read -r from to < <(sed -n "$2p; $3p" all | cut -c 2-21 | xargs)
	awk -v from="[$from]" -v to="[$to]" '$1 >= from && $1 <= to' all >wanted
	rm -rf cut
	ktrail convert "$1" -o cut --from "@$((10#$from))ns" --to "@$((10#$to))ns"
	ktrail check cut
	babeltrace2 cut --clock-cycles --no-delta >text 2>warnings
	cmp text wanted
	assert_eq "$(decode1_lossy cut | wc -l)" "$(wc -l <wanted)"
}

host_period_has_exactly_its_events_and_losses() {
	local gap

	cut_like_babeltrace "$SAMPLE" 40 200
	ktrail convert "$SAMPLE" -o small --codec zstd
	ktrail convert small -o again --from 0s
	cmp <(decode again) <(decode "$SAMPLE")
	expect_failure 1 'no event in that period' ktrail convert "$SAMPLE" -o none --from 100h
	[[ ! -e none ]] || fail 'a failure left its directory'

	recover_sample -o crash
	gap=$(decode_lossy crash/kept | grep -n ktrail_gap | cut -d: -f1)
	cut_like_babeltrace crash/kept 5 $((gap - 9))
	assert_eq "$(<warnings)" ''
	cut_like_babeltrace crash/kept $((gap - 9)) $((gap + 9))
	assert_match 'discarded 2505 events' "$(<warnings)"
	cut_like_babeltrace crash/kept $((gap + 9)) $((gap + 900))
	assert_eq "$(<warnings)" ''
}
