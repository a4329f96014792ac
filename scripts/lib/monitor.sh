# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# Follow a running guest. One pipe brings both QEMU's QMP messages and the
# guest's own lines: "up", "reset" and "exit STATUS".

# qmp COMMAND [ARGUMENTS]
qmp() {
	echo "{\"execute\": \"$1\", \"id\": \"$1\", \"arguments\": {${2-}}}" >&"$to_qemu"
}

# A guest that reboots stops instead, with its memory as the panic left it.
# The firmware may reset more than once, so resets are allowed until the guest is up.
monitor_restart() {
	qmp set-action '"reboot": "reset"'
	qmp system_reset
	qmp cont
}

monitor_dump() {
	local line

	# QEMU creates dumps read-only, and cannot then overwrite one.
	rm -f "$dump"
	qmp stop
	qmp dump-guest-memory \
		"\"paging\": false, \"protocol\": $(jq -n --arg f "file:$dump" '$f')"
	while read -r -t 300 -u "$from_qemu" line; do
		[[ $line == *'"id": "dump-guest-memory"'* ]] || continue
		[[ $line == *'"error"'* ]] || return 0
		break
	done
	die "cannot write $dump: ${line:-QEMU does not answer}"
}

# Print each CPU's timer and pending interrupts, for a guest that stalled as it booted.
monitor_show_interrupts() {
	local cpu line

	for ((cpu = 0; cpu < cpus; cpu++)); do
		qmp human-monitor-command \
			"\"command-line\": \"info lapic\", \"cpu-index\": $cpu"
		while read -r -t 5 -u "$from_qemu" line; do
			[[ $line == *'"id": "human-monitor-command"'* ]] || continue
			jq -r '.return // empty' <<<"$line" |
				sed -En 's/^(dumping|LVTT\s|Timer|ISR|IRR)/qemu: &/p' >&2
			break
		done
	done
}

# Run QEMU. Sets OUTCOME to the command's exit status or, if there is none, to
# crashed, halted, oopsed, stalled, timeout, no-module or qemu-failed.
monitor_run() {
	local line part boot=1 to_qemu from_qemu give_up=0
	local deadline=$((SECONDS + timeout))

	echo "$boot" >"$RUN/guest/boot"
	mkfifo "$RUN"/monitor.{in,out}
	exec {to_qemu}<>"$RUN/monitor.in" {from_qemu}<>"$RUN/monitor.out"
	: >"$RUN/stdout" 2>"$RUN/stderr" 3>"$RUN/console"

	# QEMU must not outlive this script, even if that is killed outright.
	setpriv --pdeathsig KILL "${QEMU[@]}" </dev/null &>"$RUN/qemu.log" &
	QEMU_PID=$!
	tail -c +1 -f -s 0.05 --pid "$QEMU_PID" "$RUN/stdout" &
	tail -c +1 -f -s 0.05 --pid "$QEMU_PID" "$RUN/stderr" >&2 &
	qmp qmp_capabilities

	OUTCOME=
	line=
	while [[ -z $OUTCOME ]]; do
		if ((timeout && SECONDS > deadline)); then
			OUTCOME=timeout
		elif read -r -t 1 -u "$from_qemu" part; then
			monitor_message "$line$part"
			line=
		else
			line+=$part
			monitor_idle
		fi
	done
	qmp quit
	monitor_stop 5
}

monitor_message() {
	case $1 in
	up)
		echo $((++boot)) >"$RUN/guest/boot"
		qmp set-action '"reboot": "shutdown"'
		;;
	'exit '*)
		OUTCOME=${1#exit }
		;;
	reset | *'"SHUTDOWN"'*'"guest-reset"'*)
		[[ -z $dump ]] || monitor_dump
		if ((reboot && boot > 1)); then
			monitor_restart
		else
			OUTCOME=crashed
		fi
		;;
	*'"SHUTDOWN"'*)
		OUTCOME=halted
		;;
	esac
}

monitor_idle() {
	if ! kill -0 "$QEMU_PID" 2>/dev/null; then
		OUTCOME=qemu-failed
	elif ((give_up)); then
		((SECONDS < give_up)) || OUTCOME=oopsed
	elif ((boot == 1)) &&
		console_faults "$RUN/console" | grep 'detected stall' >/dev/null; then
		monitor_show_interrupts
		OUTCOME=stalled
	elif ((!reboot)) && [[ -z $dump ]] &&
		console_faults "$RUN/console" | grep -E "$CONSOLE_OOPS" >/dev/null; then
		# An oops often leaves a lock held: do not sit out the time-out.
		give_up=$((SECONDS + 20))
	fi
}

# monitor_stop SECONDS: give QEMU that long to exit, then drain its output.
monitor_stop() {
	[[ ${QEMU_PID-} ]] || return 0
	timeout "$1" tail -f -s 0.02 --pid "$QEMU_PID" /dev/null ||
		kill -KILL "$QEMU_PID" || true
	QEMU_PID=
	wait
} 2>/dev/null
