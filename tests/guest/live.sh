# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: bad_clients both_babeltraces_follow
# timeout: 240
# --live, followed by Babeltrace inside the guest.
# no-debug: it is about the consumer

. "$ROOT/tests/guest/support/kernel.sh"
. "$ROOT/tests/guest/support/load.sh"
. "$ROOT/tests/guest/support/babeltrace21.sh"

URL=net://127.0.0.1/host/ktrail-vm/s

# The guest cannot fetch Babeltrace 2.1.
prepare() {
	assert_match ' 2\.1\.' "$(babeltrace21 --version)"
	. "$ROOT/scripts/lib/common.sh"
	ln -sfn "$CACHE" "$BUILD/tests/cache"
}

has_viewers() {
	(($(ss -Htn state established 'sport = :5344' | wc -l) >= $1))
}

# see TEXT FILE...: viewers show a mark with no further event to push it out.
see() {
	local file

	for file in "${@:2}"; do
		WAIT_TIMEOUT=60 wait_for grep -q "$1" "$file"
	done
}

# A viewer starts at the present, so mark until each has come.
await_viewers() {
	local file

	for file; do
		WAIT_TIMEOUT=60 wait_for "ktrail mark hello; grep -q hello $file"
	done
}

# follow NAME PROGRAM: its text goes to NAME, through a terminal for whole lines.
follow() {
	script -qefc "$2 --color=never -i lttng-live $URL 2>$1.errors" /dev/null \
		>"$1" </dev/null &
	viewers+=($!)
}

test_both_babeltraces_follow_while_an_event_is_enabled() {
	local viewer

	ktrail create s --tracer-name ktrail --format ctf2
	ktrail-consumerd s -o trace --live --rotate-size 64k --checksum 2>log &
	local consumer=$! viewers=()
	wait_for grep -q 'net://127.0.0.1:5344/host/ktrail-vm/s' log
	follow old babeltrace2
	wait_for has_viewers 1
	ktrail start s
	follow new "KTRAIL_CACHE=$BUILD/tests/cache $ROOT/scripts/babeltrace21"
	await_viewers old new

	# CPU 1 has never recorded anything.
	taskset 1 ktrail mark idle
	see idle old new
	ktrail enable s syscall_entry_getpriority -f 'which > 2'
	start_load 10
	see getpriority old new
	wait_for '[[ -d trace/chunk-000002 ]]'
	stop_load
	ktrail stop s
	for viewer in "${viewers[@]}" "$consumer"; do
		wait "$viewer" || fail "$(cat ./*.errors log)"
	done
	keep old new ./*.errors
}

verify_both_babeltraces_follow_while_an_event_is_enabled() {
	local viewer

	for viewer in old new; do
		grep getpriority "$viewer" | tr -d '\r' >text
		cp "$viewer.errors" warnings
		assert_eq "$(awk -f "$ROOT/tests/guest/support/numbers.awk" \
			calls text warnings)" 0 "lost by the $viewer one"
	done
}

anonymous_kib() {
	awk '/^RssAnon/ { print $2 }' "/proc/$1/status"
}

test_bad_clients_stall_nothing_and_hold_no_memory() {
	local connect='\0\0\0\0\0\0\0\x14\0\0\0\1\0\0\0\0' before fd i viewers=()
	local list='\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\0'

	connect+='\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\1'
	create_session --buffer-size 4M
	ktrail-consumerd s -o trace --live 127.0.0.1:5344 &
	local consumer=$!
	wait_for '[[ -s trace/metadata ]]'
	ktrail start s
	start_load 20
	before=$(anonymous_kib "$consumer")

	# Silent ones, more than there is room for.
	for ((i = 0; i < 40; i++)); do
		exec {fd}<>/dev/tcp/127.0.0.1/5344
	done
	# Nonsense, and a request that claims to be huge.
	for i in 'GET / HTTP/1.0\r\n\r\n' '\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\1\0\0\0\0'; do
		exec {fd}<>/dev/tcp/127.0.0.1/5344
		printf %b "$i" >&"$fd"
		# The connection is reset if some of the request was left unread.
		assert_eq "$(cat <&"$fd" 2>/dev/null || true)" '' 'the answer'
	done
	# One that asks for ever and never reads.
	exec {fd}<>/dev/tcp/127.0.0.1/5344
	printf %b "$connect" >&"$fd"
	printf "$list%.0s" {1..5000} >&"$fd" &
	wait_for "ss -Htn 'sport = :5344' | awk '\$3 > 0 { s = 1 } END { exit !s }'"

	follow good babeltrace2
	await_viewers good
	(($(anonymous_kib "$consumer") - before < 2048)) || fail 'memory has grown'
	stop_load
	ktrail stop s
	wait "$consumer"
	keep trace
}

verify_bad_clients_stall_nothing_and_hold_no_memory() {
	babeltrace2 trace 2>warnings | grep getpriority >text
	assert_eq "$(awk -f "$ROOT/tests/guest/support/numbers.awk" \
		calls text warnings)" 0 lost
}
