# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What must hold for the bridge and for probes on every kernel.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

connect() {
	busybox nc -l -p 4660 </dev/null >/dev/null &
	until { echo hello >/dev/tcp/127.0.0.1/4660; } 2>/dev/null; do
		sleep 0.01
	done
	wait $!
}
export -f connect

# Processes, signals, files, locks, a cgroup and a TCP connection.
mixed_load() {
	echo 100 >/proc/self/oom_score_adj
	mkdir /sys/fs/cgroup/load
	echo "$BASHPID" >/sys/fs/cgroup/load/cgroup.procs
	echo "$BASHPID" >/sys/fs/cgroup/cgroup.procs
	rmdir /sys/fs/cgroup/load
	flock "$TMPDIR/lock" timeout 0.02 sleep 1 || true
	connect
}
export -f mixed_load

list_covers_available_events() {
	ktrail list --json >"$OUT/list.json"
	ktrail list >"$OUT/list"
	cat "$TRACEFS/available_events" >"$OUT/available"
}

check_list_covers_available_events() {
	jq -r '.events[] | .name, .alias // empty' list.json | sort >names
	assert_eq "$(uniq -d names)" "" "listed twice"
	assert_eq "$(sort -u available | comm -23 - names)" "" "not listed"
	assert_eq "$(jq -r '.events[].name' list.json)" "$(<list)"
}

record_everything() {
	record -e '*' --buffer-size 16M -- bash -c mixed_load 2>"$OUT/said"
}

check_everything() {
	decode trace | sed -E 's/^\[[^]]*\] \([^)]*\) [^ ]* ([^ ]*): .*/\1/' |
		sort -u >names
	(($(grep -c : names) >= 60)) || fail "few bridged events: $(<names)"
	assert_match '^sched_switch$' "$(<names)"
	assert_eq "$(grep -c -E '^(sched:sched_switch|syscalls:)' names)" 0 \
		"events that a native probe has recorded"
	assert_eq "$(grep skipping said)" ""
	assert_same_as_babeltrace trace
}

need_btf() {
	[[ -e /sys/kernel/btf/vmlinux ]] || skip 'this kernel has no BTF'
}

probe_a_function() {
	need_btf
	record -e kprobe:do_sys_openat2,kretprobe:do_sys_openat2 -- \
		bash -c ': <"$0"; true' /no/such/file 
	assert_eq "$(<"$TRACEFS/dynamic_events")" "" "probes left"
}

check_probed_function() {
	events >text
	has '^kprobe:do_sys_openat2 cpu=. __probe_ip=0xFFFF[0-9A-F]+ dfd=-100 filename="/no/such/file" how=0xFFFF[0-9A-F]+$'
	has '^kretprobe:do_sys_openat2 .* ret=-2$'
}
