# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Helpers for tests that crash their guest. A boots_ function runs in the guest
# once for each boot, in the directory where the host then checks its traces.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

REGION=16M@0x8000000
# shellcheck disable=SC2034 # for the test files
MEMMAP="memmap=${REGION/@/\$} ktrail.persistent=$REGION"
# shellcheck disable=SC2034 # for the test files
EXPECT_WARNING=(--expect 'WARNING: .*ktrail_test')

# crash_guest FUNCTION VM-OPTION...: FUNCTION is in the caller's file, or here.
crash_guest() {
	"$ROOT/scripts/vm" --reboot --share . --console console --memory 320M \
		"${@:2}" -- env ROOT="$ROOT" BUILD="$BUILD" bash -euo pipefail -c '
			. "$ROOT/tests/guest/lib.sh"
			. "$0"
			"$1"' "${BASH_SOURCE[1]}" "$1"
}

# begin NAME CREATE-OPTION...
begin() {
	ktrail create --tracer-name ktrail --packet-size 4k --header-type 1 "$@"
	ktrail enable "$1" test_last test_unfinished sched_switch
	ktrail start "$1"
}

# begin_discard NAME CREATE-OPTION...: it has room for all that die_by emits,
# and a context and a bridged event besides.
begin_discard() {
	begin "$@" --buffer-size 1M --context procname --header-type 2
	enable_bridged "$1" task:task_rename
}

# The events from here on are to show the new time, not that of the start.
step_clock() {
	date -s "@$((2000000000 + KTRAIL_BOOT * 10000))" >/dev/null
	sync
}

# die_by COMMAND: it wraps a ring of 64k, but not one of 1M.
die_by() {
	step_clock
	taskset -c 1 bash -c "printf doomed >/proc/self/comm; emit $1 20000"
	fail "the kernel survived $1"
}

reset_under_load() {
	step_clock
	taskset -c 1 bash -c 'while emit last 50000; do : >/tmp/busy; done' &
	wait_for test -e /tmp/busy
	vm-reset
}

load_kdump_kernel() {
	kexec -p "$KTRAIL_VMLINUZ" --initrd "$KTRAIL_INITRD" --reuse-cmdline \
		--append 'nr_cpus=1 reset_devices irqpoll'
}

create_is_refused() {
	expect_failure 1 'ktrail recover' ktrail create new --persistent
}

without_module() {
	local parameter

	parameter=$(</sys/module/ktrail/parameters/persistent)
	rmmod ktrail
	"$@"
	insmod "$KTRAIL_KO" "persistent=$parameter"
}

# save NAME [DUMP]: to the directory NAME, with its summary in NAME.json.
save() {
	ktrail recover "${@:2}" -o "$1" --json >"$1.json"
}

# Prints the first and last numbers in ./text and the time of the last, unless
# there is a gap.
numbers_in_text() {
	awk '/ test_last: / {
			if (count++ && $(NF - 1) != last + 1) {
				count = 0
				exit
			}
			last = $(NF - 1)
			time = $1
			gsub(/[^0-9]/, "", time)
		}
		END { if (count) print last - count + 1, last, time }' text
}

# logged_number BOOT: the last whole line of tests/kmod/crash.c, as NUMBER TIME.
logged_number() {
	awk -v boot="$1" 'sub(/\r$/, "") {
			if (/ktrail-vm: boot /)
				now = $NF
			else if (now == boot && /ktrail_test: at [0-9]+ last number /)
				found = $NF " " $(NF - 3)
		}
		END { print found }' console
}

# check_last_numbers BOOT HOW MODE [unnoted]
check_last_numbers() {
	local first last time logged logged_time age

	read -r first last time < <(numbers_in_text) ||
		fail "the numbered events are missing, or have a gap"
	((last - first > 3000)) || fail "there are only $first to $last"
	[[ $3 == overwrite ]] || assert_eq "$first" 0 'the first number'

	# kdump starts before what an NMI has logged reaches the console.
	if [[ $2 == nmi && $4 == unnoted ]]; then
		assert_eq "$last" $((20000 + 300 - 1)) 'the last number'
		return
	fi
	read -r logged logged_time < <(logged_number "$1")
	age=$(((logged_time - time) / 1000000))
	if [[ $2 == reset ]]; then
		((last >= logged)) || fail "it ends at $last, before $logged"
		((age >= -30000 && age <= 5000))
	else
		assert_eq "$last" "$logged" 'the last number'
		((age >= -1 && age <= 5000))
	fi || fail "the last event is $age ms older than the kernel's message"
}

# check NAME SESSION BOOT task|nmi|reset [unnoted]
check() {
	local trace=$1 how=$4 summary mode

	[[ -e $trace/metadata ]] || trace=$1/$2
	echo "checking $trace"
	summary=$(jq -c --arg name "$2" '.sessions[] | select(.name == $name)' \
		"$1.json")
	assert_eq "$(jq '[.lost, .damage[]] | add' <<<"$summary")" 0 "$summary"
	decode "$trace" --clock-seconds >text
	assert_eq "$(grep -vc kernel_panic: text)" "$(jq .events <<<"$summary")"
	assert_match 'recovered = "1"' "$(<"$trace/metadata")"
	mode=$(jq -r .mode <<<"$summary")
	check_last_numbers "$3" "$how" "$mode" "${5-}"

	if [[ $how == reset || ${5-} == unnoted ]]; then
		assert_eq "$(jq .panic <<<"$summary")" null
	else
		assert_match "kernel_panic: .*\"ktrail_test: from an? ${how/nmi/NMI}\"" \
			"$(tail -n 1 text)"
	fi
	if [[ $how == nmi ]]; then
		assert_eq "$(jq '.rescued == 300 and any(.interrupted_cpus[]; . == 1)' \
			<<<"$summary")" true "$summary"
		! grep test_unfinished text || fail 'an unfinished event came back'
	fi
	if [[ $mode == discard ]]; then
		has 'task_rename: .*newcomm = "doomed"'
		has 'test_last: .*procname = "doomed".*number = 19999 '
	fi
}

# crash_in_turn HOW...: boot N dies in the Nth way, and the next saves its
# reserved memory as reservedN. A hypervisor's dump becomes dumpN.
crash_in_turn() {
	local before=$((KTRAIL_BOOT - 1))

	[[ ! -e dump ]] || mv dump "dump$before"
	if ((before)); then
		create_is_refused
		if ((before == 2)); then
			without_module save "reserved$before"
		else
			save "reserved$before"
		fi
	fi
	((before < $#)) || return 0

	load_test_module
	begin "flight$KTRAIL_BOOT" --overwrite --persistent --buffer-size 64k
	expect_failure 1 'ktrail snapshot' ktrail recover -o none
	case ${!KTRAIL_BOOT} in
	nmi)
		die_by panic_in_nmi
		;;
	task)
		begin_discard discard --persistent
		begin ordinary --overwrite --buffer-size 64k
		die_by panic
		;;
	reset)
		reset_under_load
		;;
	esac
}

# check_in_turn reserved|hypervisor HOW...
check_in_turn() {
	local route=$1 boot=0 how

	for how in "${@:2}"; do
		((++boot))
		[[ $route == reserved ]] || save "$route$boot" "dump$boot"
		check "$route$boot" "flight$boot" "$boot" "$how"
		[[ $how == task ]] || continue
		check "$route$boot" discard "$boot" task
		[[ $route == reserved ]] || check "$route$boot" ordinary "$boot" task
	done
}

# A task panics while a consumer has rings mapped, and the notifiers run.
boots_kdump() {
	if [[ -e /proc/vmcore ]]; then
		save vmcore
		makedumpfile -l -d 31 /proc/vmcore compressed.dump >/dev/null
		makedumpfile -F -l -d 31 /proc/vmcore >flattened.dump 2>/dev/null
		return
	fi

	load_kdump_kernel
	load_test_module
	begin flight --overwrite --buffer-size 64k
	begin_discard drained
	ktrail-consumerd drained -o /tmp/drained &
	wait_for "grep -q ktrail-stream /proc/$!/maps && [[ -e /tmp/drained/metadata ]]"
	echo 1 >/sys/module/kernel/parameters/crash_kexec_post_notifiers
	die_by panic
}

# check_kdump KERNEL
check_kdump() {
	local route

	crash_guest boots_kdump --kernel "$1" --memory 512M \
		--append crashkernel=192M
	save compressed compressed.dump
	save flattened flattened.dump
	for route in vmcore compressed flattened; do
		check "$route" flight 1 task
		check "$route" drained 1 task
	done
}

# The recorder saves its snapshot. The consumer of the session "stopped" is
# stopped, and that of "full" has no room, so both keep the trigger's history
# while their other packets go round. They use reserved memory if there is any.
warn_then_panic() {
	local name options=()

	[[ $(</proc/cmdline) != *ktrail.persistent=* ]] || options=(--persistent)
	load_test_module
	printf '%s\n' 'events = syscall_entry_getpriority' 'buffer_size = 128k' \
		'triggers = oops, warn' 'directory = /tmp/recorder' >/tmp/conf
	ktrail service start --config /tmp/conf
	ktrail service watch --config /tmp/conf &
	mkdir /tmp/disk
	mount -t tmpfs -o size=1M none /tmp/disk
	for name in stopped full; do
		ktrail create $name --trigger warn --packet-size 4k \
			--buffer-size 64k --tracer-name ktrail "${options[@]}"
		ktrail enable $name syscall_entry_getpriority test_last
		ktrail start $name
		ktrail-consumerd $name -o /tmp/disk/$name 2>/tmp/$name.log &
		wait_for is_attached $name
		[[ $name == full ]] || kill -STOP $!
	done
	cat /dev/zero >/tmp/disk/filler 2>/dev/null || true

	taskset -pc 1 $$ >/dev/null
	numbered-calls 0 1000
	emit warn 1
	wait_for 'compgen -G "/tmp/recorder/snapshots/snapshot-*" >/dev/null'
	wait_for grep -q 'No space left' /tmp/full.log
	emit last 30000
	numbered-calls 1000 2000
	echo c >/proc/sysrq-trigger
}

# check_warn_then_panic NAME: as saved from warn_then_panic.
check_warn_then_panic() {
	local session summary overwritten

	for session in flight-recorder stopped full; do
		echo "checking $1/$session"
		summary=$(jq -c --arg name $session \
			'.sessions[] | select(.name == $name)' "$1.json")
		assert_eq "$(jq '.lost_is_exact and ([.damage[]] | add) == 0' \
			<<<"$summary")" true "$summary"
		decode_lossy "$1/$session" >text
		sed -n 's/.* syscall_entry_getpriority: .* who = \([0-9]*\) .*/\1/p' text |
			cmp - <(seq 0 1999)
		overwritten=$(jq .lost <<<"$summary")
		if [[ $session == flight-recorder ]]; then
			assert_eq "$overwritten" 0 'events lost'
			continue
		fi
		assert_eq $(($(grep -c ' test_last: ' text) + overwritten)) 30000 \
			'events recovered and overwritten'
		has "ktrail_gap: .*overwritten while.* events = $overwritten,"
	done
}
