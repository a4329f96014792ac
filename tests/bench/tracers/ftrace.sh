# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# ftrace, alone and with trace-cmd, in an instance that disturbs no other user.

TRACEFS=/sys/kernel/tracing
INSTANCE=$TRACEFS/instances/ktrail-bench

ftrace_begin() {
	mkdir "$INSTANCE"
	echo "$whole_kib" >"$INSTANCE/buffer_size_kb"
	echo "${kernel_events//,/ }" >"$INSTANCE/set_event"
}

ftrace_end() {
	: >"$INSTANCE/set_event"
	read -r events bytes < <(awk -F': ' '{ n[$1] += $2 }
		END { print n["entries"], n["bytes"] }' "$INSTANCE"/per_cpu/*/stats)
	rmdir "$INSTANCE"
}

trace_cmd_begin() {
	# shellcheck disable=SC2086 # an option for each event
	hold_begin trace-cmd record -o trace.dat -B "${INSTANCE##*/}" \
		-b "$buffer_kib" -e ${kernel_events//,/ -e }
}

trace_cmd_end() {
	hold_end
	events=$(trace-cmd report --stat trace.dat |
		awk -F': ' '/(read events|entries):/ { n += $2 } END { print n + 0 }')
}
