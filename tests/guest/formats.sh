# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: format_option trace_in_progress streams_span encoded_recordings every_format
# The metadata formats, and ktrail check, on real recordings.
# no-debug: it is about the consumer

# shellcheck source=tests/guest/support/babeltrace21.sh
. "$ROOT/tests/guest/support/babeltrace21.sh"

# same_but_for_empty_strings TEXT-OF-2.0 TEXT-OF-2.1
#
# For an empty string, Babeltrace 2.0 may show the field's previous value.
same_but_for_empty_strings() {
	assert_eq "$(wc -l <"$1")" "$(wc -l <"$2")"
	paste -d '\n' "$1" "$2" | awk '{
		old = $0
		getline new
		for (rest = new; match(rest, / [a-z_]+ = ""/); rest = substr(rest, RSTART + RLENGTH)) {
			start = substr(rest, RSTART, RLENGTH - 1)
			sub(start "[^\"]*", start, old)
		}
		if (old != new) {
			print old "\n" new
			exit 1
		}
	}'
}

test_every_format_gives_the_same_events() {
	ktrail record -o trace --buffer-size 16M -c tid,procname,irq_context \
		-e 'sched_*,irq_*,net_*,syscall_*,sock:*,tcp:*,signal:*,task:*,ipi:*' -- \
		bash -c 'ktrail mark "a \"mark\""; ! : >/dev/tcp/127.0.0.1/9' 2>"$OUT/said"
	keep trace
}

verify_every_format_gives_the_same_events() {
	decode trace >ctf1
	assert_match ' sched_switch: .*procname = ' "$(<ctf1)"
	assert_match ' sock:inet_sock_set_state: .*"TCP_SYN_SENT"' "$(<ctf1)"
	grep -q ' net_dev_queue: .*dest_port = 9,' ctf1
	assert_eq "$(ktrail check --json trace | jq '.traces[0].events')" \
		"$(wc -l <ctf1)" "events that the check counts"

	reformat trace ctf1-packets
	assert_eq "$(od -An -N4 -tx4 trace/metadata)" " 75d11d57"
	decode trace | cmp - ctf1
	assert_eq "$(read_cleanly "^$|Unknown value .* in enum|directory 'symbols'" \
		babeltrace trace | wc -l)" "$(wc -l <ctf1)"
	decode21 trace >ctf1-by-2.1

	reformat trace ctf2
	assert_eq "$(jq --seq -r .type trace/metadata | uniq | xargs)" \
		"preamble trace-class clock-class data-stream-class event-record-class"
	decode21 trace >ctf2
	cmp ctf1-by-2.1 ctf2
	same_but_for_empty_strings ctf1 ctf2
	ktrail check trace
}

test_format_option_reaches_recordings_and_snapshots() {
	ktrail record -o packets --format ctf1-packets -e sched_process_exit -- \
		ktrail mark hello
	ktrail record -o summed --format ctf2 --checksum -e sched_process_exit -- \
		ktrail mark hello
	ktrail create s --overwrite --format ctf2
	ktrail enable s sched_process_exit
	ktrail start s
	ktrail mark hello
	ktrail snapshot s -o snapshot
	keep packets summed snapshot
}

verify_format_option_reaches_recordings_and_snapshots() {
	local trace

	assert_eq "$(ktrail check --json . | jq -r '.traces[].format' | xargs)" \
		"ctf1-packets ctf2 ctf2"
	for trace in packets summed snapshot; do
		assert_match ' mark: .*"hello"' "$(decode21 "$trace")"
	done
	ktrail check --json summed |
		jq -e '.traces[0] | .packets > 0 and .checksummed_packets == .packets'
}

test_streams_span_the_recording_and_the_snapshot() {
	local marks='taskset -c 0 ktrail mark early; taskset -c 1 ktrail mark late'

	ktrail create s --overwrite
	ktrail start s
	ktrail record -o trace --checksum -e 'lttng_statedump_*' -- sh -c "$marks"
	ktrail snapshot s -o shot
	ktrail check trace
	ktrail check shot
	keep trace shot
}

verify_streams_span_the_recording_and_the_snapshot() {
	local trace

	for trace in trace shot; do
		decode $trace >all
		assert_eq "$(grep -cE 'statedump_start|"early"|"late"' all)" 3
		decode $trace --stream-intersection | cmp - all
	done
	# The program that took the snapshot was running as it dumped the state.
	assert_match 'name = "ktrail", .* status = 5,' "$(<all)"
	assert_eq "$(grep -c 'status = [12],' all)" 0 'runnable tasks'
}

test_cpu_id_context_has_its_own_name_in_ctf2() {
	ktrail record -o trace --format ctf2 -c cpu_id,tid -e mark -- \
		taskset -c 1 ktrail mark hello
	keep trace
}

verify_cpu_id_context_has_its_own_name_in_ctf2() {
	assert_match '\{ cpu_id = 1 \}, \{ tid = [0-9]+, _cpu_id = 1 \}' "$(decode21 trace)"
}

test_trace_in_progress_is_checked_but_not_repaired() {
	local recorder

	ktrail record -o trace -e sched_switch --flush-period 20ms &
	recorder=$!
	wait_for test -s trace/kernel_0 -o -s trace/kernel_1
	assert_match 'still being written' "$(ktrail check trace)"
	expect_failure 1 'being written; stop' ktrail check --repair trace
	kill "$recorder"
	wait "$recorder"
	assert_match 'No damage' "$(ktrail check --repair trace)"
}

test_check_counts_the_losses_that_babeltrace_reports() {
	# shellcheck disable=SC2016
	ktrail record -o trace -e syscall:write --buffer-size 8k --packet-size 4k -- \
		sh -c 'kill -STOP $PPID; dd if=/dev/zero of=/dev/null bs=1 count=2000
			kill -CONT $PPID'
	keep trace
}

verify_check_counts_the_losses_that_babeltrace_reports() {
	local lost

	lost=$(babeltrace2 trace 2>&1 >text |
		awk '/Tracer discarded/ { sum += $4 } END { print sum }')
	((lost > 1000))
	assert_eq "$(ktrail check --json trace | jq -c '.traces[0] | [.events, .lost]')" \
		"[$(wc -l <text),$lost]"
}

test_encoded_recordings_and_snapshots_are_resumed_and_read() {
	local -a encoded=(--codec zstd --key key)

	head -c 32 /dev/urandom >key
	head -c 32 /dev/urandom >other
	ktrail record -o command "${encoded[@]}" -e sched_process_exit -- ktrail mark secret1
	ktrail record -o busy --codec zstd -e 'syscall:read' -- \
		dd if=/dev/zero of=/dev/null bs=1 count=500 status=none
	expect_failure 2 'cannot decode' ktrail record -o live --codec gzip --live -- true

	ktrail create s
	ktrail enable s sched_process_exit
	ktrail start s
	ktrail-consumerd s -o chunks --rotate "${encoded[@]}" &
	wait_for test -e chunks/chunk-000001/metadata
	ktrail mark secret1
	ktrail rotate s
	ktrail mark secret2
	wait_for test -s chunks/chunk-000002/kernel_0 -o -s chunks/chunk-000002/kernel_1
	kill -KILL $!
	wait $! || true
	ktrail mark secret3
	ktrail stop s
	expect_failure 1 'begun with zstd,aes' ktrail-consumerd s -o chunks
	expect_failure 1 'another key' ktrail-consumerd s -o chunks --codec zstd --key other
	ktrail-consumerd s -o chunks "${encoded[@]}"

	ktrail record -o series --trigger mark --key key -- ktrail mark secret1
	ktrail create box --overwrite
	ktrail enable box sched_process_exit
	ktrail start box
	ktrail mark secret1
	ktrail snapshot box -o snapshot "${encoded[@]}"
	keep key busy command chunks series snapshot
}

verify_encoded_recordings_and_snapshots_are_resumed_and_read() {
	local trace marks

	# The consumer knows the events, so it can sort their records into columns.
	# A stream begins with an empty packet, and the second one's scheme follows.
	assert_match '^ *5$' "$(find busy -name 'kernel_?' -size +243c -exec od -An -tu1 -j243 -N1 {} \;)"
	while read -r trace marks; do
		! grep -rE 'secret[0-9]|swapper|kthreadd' "$trace" || fail "$trace has clear events"
		ktrail check "$trace" --key key
		ktrail convert "$trace" -o "$trace.plain" --key key
		ktrail check "$trace.plain"
		assert_eq "$(decode "$trace.plain" | grep -o 'secret[0-9]' | uniq | xargs)" "$marks"
	done <<-'END'
		command secret1
		chunks secret1 secret2 secret3
		series secret1
		snapshot secret1
	END
}
