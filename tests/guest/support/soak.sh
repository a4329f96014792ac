# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The soak. In each round the session "ledger" records storms of numbered events
# while the actors below do their worst; then both modules are reloaded.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

SOAK_ACTORS=(storm toggle cycle hotplug kill_consumer)
# Each is an event and its options. The packets are too small for whole stacks.
SOAK_EVENTS=(
	'sched_*' 'irq_*' 'x86_irq_vectors_*' 'timer_*' 'syscall:open*'
	syscall:getpriority test_numbered kmem:kmem_cache_free signal:signal_generate
	raw_syscalls:sys_exit 'cpuhp:*' kprobe:vfs_read 'latency_*' 'kernel_*' trace_marker
	'cpu_sample --stack-size 1k' 'sleep_sample --frame-pointers'
)
SOAK_CONTEXTS=(tid 'procname,cgroup_id' 'mnt_ns,vppid'
	'callstack_kernel,callstack_user --stack-size 512')

# Sets picked to the words of one argument. A command substitution would seed RANDOM anew.
pick() {
	shift $((RANDOM % $#))
	read -ra picked <<<"$1"
}

# pause MILLISECONDS: at most.
pause() {
	local time

	printf -v time 0.%03d $((RANDOM % $1 + 1))
	read -rt "$time" <>/run/never || true
}

# A storm needs two CPUs, and keeps both online while it lasts.
act_storm() {
	until emit storm 1000 2>/dev/null; do
		[[ ! -e stop ]] || return 0
		pause 100
	done
	cat /sys/kernel/debug/ktrail_test/emitted >>emitted
	pause 500
}

act_toggle() {
	pick "${SOAK_EVENTS[@]}"
	ktrail enable busy "${picked[@]}"
	pause 300
	ktrail disable busy "${picked[0]}"
}

act_cycle() {
	pick "${SOAK_CONTEXTS[@]}"
	ktrail create brief --overwrite --buffer-size 32k -c "${picked[@]}"
	pick "${SOAK_EVENTS[@]}"
	ktrail enable brief "${picked[@]}" sched_switch
	ktrail start brief
	pause 300
	((RANDOM % 2)) || ktrail stop brief
	ktrail snapshot brief -o snapshot
	ktrail destroy brief
	ktrail check snapshot
	rm -r snapshot
}

act_hotplug() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	pause 300
	echo 1 >/sys/devices/system/cpu/cpu1/online
	pause 999
}

act_kill_consumer() {
	local status=0

	ktrail-consumerd ledger -o ledger --flush-period 20ms &
	pause 999
	kill -KILL $!
	wait $! 2>/dev/null || status=$?
	assert_eq "$status" 137 "the consumer's status"
}

# act NAME SEED: at least once, and then until the round ends.
act() {
	RANDOM=$2
	while :; do
		"act_$1" >/dev/null
		echo "$1" >>"$OUT/acts"
		[[ ! -e stop ]] || break
	done
}

# soak_round NUMBER SECONDS
soak_round() {
	local actor pids=() pid flood

	load_test_module
	ktrail create ledger --buffer-size 32k --tracer-name ktrail
	ktrail enable ledger test_numbered
	ktrail start ledger
	ktrail create busy --overwrite --buffer-size 16k
	ktrail enable busy sched_process_exit
	ktrail start busy
	nice call-flood 100000 200 >/dev/null &
	flood=$!
	emit storm 1000
	cat /sys/kernel/debug/ktrail_test/emitted >emitted

	for actor in "${SOAK_ACTORS[@]}"; do
		act "$actor" $((${KTRAIL_SEED:-1} * 10000 + $1 * 10 + ${#pids[@]})) &
		pids+=($!)
	done
	sleep "$2"
	touch stop
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	kill "$flood"
	wait "$flood"

	ktrail stop ledger
	ktrail-consumerd ledger -o ledger
	ktrail destroy ledger
	ktrail destroy busy
	mkdir "$OUT/round$1"
	cp -r ledger emitted "$OUT/round$1"
	rm -r ledger emitted stop
	rmmod ktrail_test ktrail
	insmod "$KTRAIL_KO"
}

# Rings and schema tables are the only users of vmap() here.
mapped_areas() {
	grep -c ' vmap' /proc/vmallocinfo || true
}

# soak SECONDS ROUND-SECONDS
soak() {
	local end=$((SECONDS + $1)) round=0 areas

	# An NMI in __switch_to() finds the next task's frame pointer while the last
	# task is still current. The debug kernel's unwinder stops there, and says so.
	if is_debug_kernel; then
		expect_warning "kernel stack regs at .* has bad 'bp' value"
	fi
	areas=$(mapped_areas)
	while ((!round || SECONDS < end)); do
		soak_round $((++round)) "$2"
	done
	assert_eq "$(mapped_areas)" "$areas" 'mapped areas'
	assert_eq "$(</sys/kernel/tracing/dynamic_events)" '' 'probes left'
}

# For each round and CPU, Babeltrace's events and losses add up to the emitted.
check_soak() {
	local round

	for round in round*; do
		babeltrace2 "$round/ledger" 2>warnings | (cd "$round" &&
			awk -f "$ROOT/tests/guest/support/ledger.awk" emitted - \
				../warnings)
	done >totals
	awk '{ recorded += $1; lost += $2 }
		END { print NR " rounds, " recorded " recorded, " lost " lost" }' totals
	sort acts | uniq -c
}
