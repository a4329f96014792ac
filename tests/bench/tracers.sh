# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# A tracer is two functions. NAME_begin starts to record $our_events or
# $kernel_events. NAME_end stops, cleans up and sets $events, $lost and $bytes.
# A tracer that should not record all of the load sets $least and $most.

# With no reader, a buffer holds a whole run: dropping is cheaper than recording.
BUFFER_KIB=32768
TRACEFS=/sys/kernel/tracing

ftrace_begin() {
	echo "$BUFFER_KIB" >"$TRACEFS/buffer_size_kb"
	: >"$TRACEFS/trace"
	echo "${kernel_events//,/ }" >"$TRACEFS/set_event"
}

ftrace_end() {
	: >"$TRACEFS/set_event"
	read -r events lost bytes < <(awk -F': ' '{ n[$1] = $2 } END {
		print n["entries"], n["overrun"] + n["dropped events"], n["bytes"]
	}' "$TRACEFS/per_cpu/cpu0/stats")
	echo 4 >"$TRACEFS/buffer_size_kb"
}

ktrail_start_consumer() {
	ktrail-consumerd bench -o "$TMPDIR/trace" 2>"$TMPDIR/consumer.log" &
	consumer=$!
}

# ktrail_begin alone|wrapping|consumer CREATE-OPTION...
ktrail_begin() {
	consumer='' manner=$1
	case $manner in
	alone) ktrail create bench --buffer-size "${BUFFER_KIB}k" "${@:2}" ;;
	wrapping) ktrail create bench --buffer-size 256k "${@:2}" ;;
	consumer) ktrail create bench "${@:2}" && ktrail_start_consumer ;;
	esac
	ktrail enable bench "$our_events"
	ktrail start bench
	while [[ $consumer && ! -s $TMPDIR/trace/metadata ]]; do
		kill -0 "$consumer"
		sleep 0.01
	done
} >/dev/null

ktrail_end() {
	ktrail stop bench
	read -r events lost < <(ktrail status bench --json |
		jq -r '.sessions[0].channels[0] | "\(.recorded) \(.lost)"')
	[[ $consumer ]] || ktrail_start_consumer
	wait "$consumer" || { cat "$TMPDIR/consumer.log" >&2 && false; }
	bytes=$(stat -c %s "$TMPDIR"/trace/*_0)
	[[ $manner != wrapping ]] || bytes=0
	ktrail destroy bench
	rm -r "$TMPDIR/trace"
} >/dev/null

# filter_begin ==|!=: each event's field is compared with a value it never has.
filter_begin() {
	local -a names members
	local i

	IFS=, read -ra names <<<"$our_events"
	IFS=, read -ra members <<<"$fields"
	ktrail create bench --buffer-size "${BUFFER_KIB}k" --header-type 1
	for i in "${!names[@]}"; do
		ktrail enable bench "${names[i]}" -f "${members[i]} $1 123456789"
	done
	ktrail start bench
	consumer='' manner=alone
	[[ $1 != == ]] || least=0 most=0
} >/dev/null

filter_end() {
	ktrail_end
}
