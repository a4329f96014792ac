# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: the_consumer_streams options_that a_slow_terminal a_broken_pipe live_address
# ktrail trace, and recordings through a pipe.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"
# shellcheck source=tests/guest/support/load.sh
. "$ROOT/tests/guest/support/load.sh"

# unsteady_pipe SEED [BYTES]: it stalls now and then, and ends after so many bytes.
unsteady_pipe() {
	perl -e 'srand shift; $left = shift || 1e12;
		while ($left > 0 && sysread STDIN, $data, 1 + rand 8000) {
			syswrite STDOUT, $data, $left;
			$left -= length $data;
			select undef, undef, undef, 0.3 if rand() < 0.03;
		}' "$@"
}

FLOOD=(ktrail record --stream -e syscall_entry_getpriority -f 'which > 2'
	--buffer-size 16k --packet-size 4k -- taskset -c 1 bash -c 'call-flood 2 >calls; echo own')

test_a_stalled_pipe_gives_counted_loss() {
	"${FLOOD[@]}" 2>said | unsteady_pipe 1 | ktrail receive -o trace
	assert_match '^own' "$(<said)"
	keep trace calls
}

verify_a_stalled_pipe_gives_counted_loss() {
	(($(check_numbers trace) > 0)) || fail 'nothing was lost'
	ktrail check trace
}

test_a_broken_pipe_fails_at_both_ends() {
	local statuses

	"${FLOOD[@]}" 2>said | unsteady_pipe 2 150000 | ktrail receive -o broken ||
		statuses=${PIPESTATUS[*]}
	assert_eq "$statuses" '1 0 1'
	assert_match 'cannot send the stream: Broken pipe' "$(<said)"
	keep broken
}

# Up to the last call that arrived, each is there or is counted. A packet's count
# may include losses after its last event.
verify_a_broken_pipe_fails_at_both_ends() {
	local recorded last lost

	ktrail check broken
	read -r recorded last < <(decode_lossy broken | awk 'END { print NR, $(NF - 1) }')
	lost=$(ktrail report --json broken | jq .trace.lost)
	((recorded > 1000 && recorded <= last + 1 && recorded + lost >= last + 1)) ||
		fail "$recorded recorded and $lost lost, up to $last"
}

test_the_consumer_streams_and_does_not_feed_on_itself() {
	local before

	ktrail create s
	ktrail enable s syscall:write,syscall:read,sched_switch
	ktrail-consumerd s --stream | cat | ktrail receive -o trace --codec zstd &
	wait_for is_attached
	ktrail start s
	sleep 0.5
	before=$(session_count recorded)
	sleep 2
	(($(session_count recorded) - before < 3000)) || fail 'an idle machine made a flood'
	ktrail stop s
	wait $!
	assert_report trace '[.trace.events, .trace.lost]' "[$(session_count recorded),0]"
}

test_options_that_do_not_suit_a_stream_are_refused() {
	expect_failure 2 'stores nothing' ktrail record --stream -o trace -- true
	expect_failure 1 'has no stream' ktrail record --stream --overwrite -- true >out
	assert_match 'not for a terminal' "$(on_terminal 'ktrail record --stream -- true' || :)"
	expect_failure 2 'either a command or -p' ktrail trace
	expect_failure 1 "'filenme'.*filename" ktrail trace -f 'filenme == "a"' touch ran
	[[ ! -e ran ]] || fail 'the command ran'
}

test_trace_prints_calls_and_returns_the_status() {
	local status=0

	ktrail trace sh -c 'echo out; cat absent 2>&-; exit 7' >out 2>text || status=$?
	assert_eq "$status $(<out)" '7 out'
	assert_match 'sh +[0-9]+  write\(1</.*/out>.*cat +[0-9]+  openat\(AT_FDCWD, "absent".*ENOENT.*exit_status=exited\(7\)' \
		"$(<text)"
	awk '$1 + 0 < last { exit 1 } { last = $1 + 0 }' text || fail 'the lines are out of order'

	ktrail trace --failed -e 'syscall:open*' -f 'filename == "abs*"' cat absent 2>text || :
	assert_eq "$(grep -c openat text)" 1
}

test_trace_shows_a_blocked_call_in_a_terminal() {
	local reader tracer

	mkfifo gate
	exec 7<>gate
	bash -c 'read -r <gate; read -r <gate' &
	reader=$!
	TERM=xterm script -qefc "ktrail trace -p $reader" screen </dev/null >/dev/null &
	tracer=$!
	wait_for 'ktrail status | grep -q running'
	echo >&7
	wait_for 'grep -q "read.*(0</.*/gate>.*<unfinished>" screen'
	echo >&7
	wait $tracer
	assert_match $'\e''\[.*<resumed> .*read.*\(0</.*/gate>.* = 1.*exited\(0\)' "$(<screen)"
}

test_a_slow_terminal_does_not_slow_the_program() {
	local shown lost

	mkfifo terminal
	ktrail trace --buffer-size 16k --packet-size 4k -e syscall_entry_getpriority \
		sh -c 'numbered-calls 0 50000; touch done' 2>terminal &
	exec 7<terminal
	wait_for test -e 'done'
	cat <&7 >text
	wait $!
	shown=$(grep -c 'getpriority(' text)
	lost=$(tr -d , <text | awk '/--- [0-9]+ events? lost/ { n += $4 } END { print n + 0 }')
	((lost && shown + lost >= 50000 && shown + lost < 50100)) ||
		fail "$shown shown and $lost lost"
}

test_live_address_is_loopback_unless_given() {
	ktrail create s
	ktrail-consumerd s -o trace --live --daemon
	assert_eq "$(ss -Hltn | awk '{ print $4 }')" 127.0.0.1:5344
	expect_failure 1 'cannot listen on 127.0.0.1:5344: Address already in use' \
		ktrail record -e sched_switch -o other --live -- true
	expect_failure 1 'is not a port' \
		ktrail record -e sched_switch -o other --live :70000 -- true
	[[ ! -e other ]] || fail 'a failure left its directory'
	expect_failure 0 'whoever can reach 0.0.0.0' \
		ktrail record -e sched_switch -o other --live 0.0.0.0:0 -- true
}
