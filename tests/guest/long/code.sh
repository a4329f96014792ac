# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Profiles beside perf's, and thousands of traced functions at once.
# timeout: 900

# shellcheck source=tests/guest/support/code.sh
. "$ROOT/tests/guest/support/code.sh"

# Among them are the clock, the unwinder, irq_work and all else that ktrail calls.
THOUSANDS='func:*_lock*,func:*_unlock*,func:irq_*,func:*irq_work*,func:ktime_*,func:hrtimer_*'
THOUSANDS+=',func:*stack_trace*,func:*unwind*,func:rcu_*,func:perf_*,func:*sched*,func:*wake*'
THOUSANDS+=',func:vfs_*,func:do_*,func:*_exit,func:copy_*,func:smp_*,func:cpuhp_*'

test_thousands_of_functions_and_samples_harm_nothing() {
	local round

	ktrail list "$THOUSANDS" >"$OUT/functions"
	(($(wc -l <"$OUT/functions") > 1500)) || fail 'too few functions'
	ktrail create s --overwrite --buffer-size 1M -c tid,procname
	ktrail enable s "$THOUSANDS" sched_switch --profile --sample-rate 50
	for round in 1 2; do
		ktrail start s
		timeout 10 call-flood 100000 20 >/dev/null &
		"$PROGRAMS/profiled" varied
		# lockdep objects to the kernel's fprobe itself on a CPU that is leaving.
		if ! is_debug_kernel; then
			echo 0 >/sys/devices/system/cpu/cpu1/online
			echo 1 >/sys/devices/system/cpu/cpu1/online
		fi
		wait $! || true
		ktrail stop s
		ktrail snapshot s -o "round$round"
		keep "round$round"
	done
}

verify_thousands_of_functions_and_samples_harm_nothing() {
	local trace

	for trace in round*; do
		ktrail check "$trace"
		assert_eq "$(decode_lossy "$trace" | grep -c ' func_exit: ')" \
			"$(ktrail report --json "$trace" | jq '.function_calls | map(.count) | add')"
		assert_report "$trace" '.function_calls | length > 30 and all(.own_ns <= 1e12)' true
	done
}

test_calls_that_the_kernel_misses_are_counted() {
	[[ $(uname -r) == 6.1.* || $(uname -r) == 6.12.* ]] || skip 'each task has its own hooks'
	load_test_module
	ktrail record -e 'func:tree_*' -o trace -- bash -c 'emit sleepers 200'
	keep trace
}

verify_calls_that_the_kernel_misses_are_counted() {
	# Each of the tasks is 101 calls deep, which is more than the kernel has hooks for.
	assert_report trace '.trace.lost > 0' true
	assert_report trace '.trace.lost + (.function_calls | map(.count) | add)' 20200
}

# assert_shares_agree FUNCTION...: the percentages in ./ours and in ./theirs differ by 5 at most.
assert_shares_agree() {
	local function ours theirs

	(($#)) || fail 'perf named no function'
	for function; do
		ours=$((100 * $(count_of ";_*$function" <ours) / $(count_of . <ours)))
		theirs=$((100 * $(grep -cx "$function" theirs || true) / $(wc -l <theirs)))
		echo "$function: $ours% here, and $theirs% in perf"
		assert_between $((theirs - 5)) $ours $((theirs + 5)) "$function"
	done
}

# beside_perf NAME COMMAND...: both record one run. Of a function's aliases, perf may
# take one that begins with underscores.
beside_perf() {
	"$ROOT/scripts/vm" --icount --share . -- bash -ec 'cd /tmp
		perf record -q -N -e cpu-clock -F 4871 --call-graph dwarf -o $0/$1.data -- \
			ktrail record -F --profile --sample-rate 4999 -o $1 -- "${@:2}" >/dev/null
		cp -r $1 $0
		cat /proc/kallsyms >$0/kallsyms' "$PWD" "$@"
	folded "$1" --task "$1" >ours
	# Left to itself, perf would take the names of this host's kernel.
	perf script -i "$1.data" --kallsyms kallsyms --comms "$1" -F comm,ip,sym \
		--hide-call-graph --no-inline |
		awk '{ sub(/^_+/, "", $3); print $3 }' >theirs
	echo "$1: $(count_of ';main(;.*)?' <ours) of $(count_of . <ours) stacks reach main"
	(($(count_of ';main(;.*)?' <ours) * 100 >= $(count_of . <ours) * 95)) || fail 'too few'
	# shellcheck disable=SC2046 # one word for each function
	assert_shares_agree $(sort theirs | uniq -c | sort -rn | awk 'NR <= 8 && $2 ~ /^[A-Za-z_0-9.]+$/ { print $2 }')
}

host_shares_agree_with_perfs() {
	"$ROOT/scripts/setup" linux-perf:perf libc6-dbg:ldd lua5.4:lua5.4 liblua5.4-0-dbg:lua5.4
	beside_perf profiled "$PROGRAMS/profiled" split 0.5

	# Debian's lua5.4 is stripped, and its symbols are in the library's debug package.
	beside_perf lua5.4 lua5.4 -e 'local t = {}
		for i = 1, 100000 do t[i] = tostring(i * 7919 % 10007) end
		table.sort(t)'
}
