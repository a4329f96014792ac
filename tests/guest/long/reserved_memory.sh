# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What leaves the caches, and the recorder's pause for hibernation. QEMU has no
# caches, so ftrace watches the kernel's function that writes them back.
# vm: --append memmap=16M$0x8000000 --append ktrail.persistent=16M@0x8000000

# shellcheck source=tests/guest/support/crash.sh
. "$ROOT/tests/guest/support/crash.sh"

DIRECTORY_MAGIC=0xd1a44c496152744b
RECOVERED=0x5ec0be5ed152744b

# written_back COMMAND...: prints "ADDRESS SIZE FIRST-WORD" for each write-back.
written_back() {
	echo 'p:flush clflush_cache_range at=%di size=%si:u32 word=+0(%di):x64' \
		>$TRACEFS/kprobe_events
	: >$TRACEFS/trace
	echo 1 >$TRACEFS/events/kprobes/flush/enable
	"$@" >&2
	echo 0 >$TRACEFS/events/kprobes/flush/enable
	sed -En 's/.* at=(\S+) size=(\S+) word=(\S+)$/\1 \2 \3/p' $TRACEFS/trace
	: >$TRACEFS/kprobe_events
}

begin_small() {
	ktrail create "$@" --overwrite --buffer-size 64k
	ktrail enable "$1" sched_process_exec
	ktrail start "$1"
}

test_directories_and_schema_are_written_back_as_they_change() {
	local size

	written_back begin_small flight --persistent >begun
	# Two for each of two rings and of two copies of the schema.
	awk -v magic=$DIRECTORY_MAGIC '$2 == 4096 && $3 == magic { print $1 }' \
		begun | sort >directories
	assert_eq "$(wc -l <directories)" 8

	written_back ktrail enable flight sched_process_fork >enabled
	read -r _ size _ <enabled
	((size > 100)) || fail "a declaration cannot have $size bytes"
	assert_eq "$(grep -c " $size " enabled)" 2 'copies of the declaration'

	written_back ktrail destroy flight >destroyed
	assert_eq "$(awk '$3 == "0x0" { print $1 }' destroyed | sort |
		comm -13 - directories)" '' 'directories that stay in memory'
}

test_ordinary_session_writes_nothing_back() {
	assert_eq "$(written_back begin_small ordinary)" ''
}

boots_recovery() {
	if ((KTRAIL_BOOT == 1)); then
		begin_small flight --persistent
		/bin/true
		vm-reset
	fi
	written_back ktrail recover -o trace >recovered
}

host_mark_of_a_recovered_trace_is_written_back() {
	crash_guest boots_recovery --append "$MEMMAP"
	assert_match " 8 $RECOVERED$" "$(<recovered)"
}

# With a systemctl that runs the steps of the recorder's unit.
test_recorder_pauses_for_hibernation_only_if_it_runs() {
	local hook=$ROOT/scripts/packaging/ktrail-hibernate

	cat >systemctl <<-'END'
		#!/bin/sh
		case $* in
		*is-active*) ktrail status flight-recorder >/dev/null 2>&1 ;;
		*stop*) ktrail service stop ;;
		*start*) ktrail service start --config /dev/null ;;
		esac
	END
	chmod +x systemctl
	PATH=$PWD:$PATH

	"$hook" before
	"$hook" after
	! systemctl is-active || fail 'a recorder that was off has been started'
	systemctl start
	"$hook" before
	! systemctl is-active || fail 'the recorder still runs'
	"$hook" after
	systemctl is-active
}
