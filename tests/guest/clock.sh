# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: recovered_trace suspend cycle_clock last_of_a_flood chunks_are_dated
# Dates on both sides of a step of the wall clock. The call that sets the clock
# is the witness: its entry has the old date, and its exit the new one.

# shellcheck source=tests/guest/support/crash.sh
. "$ROOT/tests/guest/support/crash.sh"
# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

# seconds_of YEAR: a second after the moment that 'years' looks for.
seconds_of() {
	date -ud "$1-06-01 12:00:01" +%s
}

# begin_in_2030 CREATE-OPTION...: the clock is set between creation and start.
begin_in_2030() {
	ktrail create s "$@"
	ktrail enable s syscall:clock_settime
	date -s "@$(seconds_of 2030)" >/dev/null
	ktrail start s
}

# step_to YEAR...
step_to() {
	local year
	local -a times

	for year; do
		times+=("$(seconds_of "$year")")
	done
	step-clock s "${times[@]}"
}

# years <TEXT: of the dates that are within ten minutes of where a step led.
years() {
	grep -oP '\d{4}(?=-06-01[T ]12:0\d:)' | xargs
}

# assert_years DIR YEARS: those of each call's entry and exit.
assert_years() {
	local format

	for format in jsonl csv; do
		assert_eq "$(ktrail export --format "$format" "$1" | grep clock_settime |
			years)" "$2" "the years in $1 as $format"
	done
	# A slow call takes two lines.
	assert_eq "$(ktrail view --clock utc "$1" | grep clock_settime |
		grep -v '<resumed>' | years)" \
		"$(sed -E 's/([0-9]+) [0-9]+/\1/g' <<<"$2")" "the years in the view of $1"
	assert_eq "$(decode "$1" | grep -c clock_settime)" "$(wc -w <<<"$2")" \
		"the calls that Babeltrace finds in $1"
	assert_eq "$(decode1 "$1" | grep -c clock_settime)" "$(wc -w <<<"$2")" \
		"the calls that Babeltrace 1.5 finds in $1"
	ktrail check "$1"
}

# record_steps DIR CREATE-OPTION...
record_steps() {
	begin_in_2030 "${@:2}"
	ktrail-consumerd s -o "$1" &
	wait_for test -e "$1/metadata"
	step_to 2040 2020 2035
	ktrail stop s
	wait $!
	keep "$1"
}

test_recording_is_dated_across_steps_in_quick_succession() {
	record_steps trace
}

verify_recording_is_dated_across_steps_in_quick_succession() {
	assert_years trace '2030 2040 2040 2020 2020 2035'
	assert_report trace '.trace.date[:13]' '"2030-06-01T12"'
	assert_report trace '[.clock_steps[].by_ns / 1e9 / 86400 / 365.25 | round]' \
		'[10,-20,15]'
	assert_match 'wall clock jumped ahead .* first of 3 steps' "$(ktrail report trace)"
	ktrail report trace --html page.html
	assert_match '"date":"2030-06-01T12.*wall clock jumped' "$(<page.html)"

	# Other readers keep to the one offset in the metadata.
	assert_eq "$(decode trace --clock-gmt --clock-date | grep clock_settime | years)" \
		'2030 2030 2030 2030 2030 2030'

	rm trace/metadata
	ktrail check --repair trace || true
	assert_years trace '2030 2040 2040 2020 2020 2035'
}

test_cycle_clock_is_dated_across_steps() {
	record_steps trace --clock cycles
}

verify_cycle_clock_is_dated_across_steps() {
	assert_years trace '2030 2040 2040 2020 2020 2035'
}

test_last_of_a_flood_of_steps_is_kept() {
	begin_in_2030
	step_to {2031..2090}
	ktrail mark after
	ktrail stop s
	ktrail-consumerd s -o trace
	keep trace
}

verify_last_of_a_flood_of_steps_is_kept() {
	assert_eq "$(ktrail view --clock utc -e mark trace | years)" 2090
}

test_step_is_stored_without_waiting_for_a_packet() {
	local before

	begin_in_2030
	ktrail disable s syscall:clock_settime
	ktrail-consumerd s -o trace --flush-period 0 &
	wait_for 'grep -q ktrail-stream /proc/$!/maps'
	before=$(stat -c %s trace/.schema)
	step_to 2040
	wait_for "((\$(stat -c %s trace/.schema) > $before))"
}

test_chunks_are_dated_alone_and_together() {
	begin_in_2030
	ktrail-consumerd s -o trace --rotate &
	wait_for test -e trace/chunk-000001/metadata
	step_to 2040
	ktrail rotate s
	step_to 2020
	ktrail rotate s
	# The next consumer has to learn of a step that it did not see.
	kill $!
	wait $!
	step_to 2035
	ktrail stop s
	ktrail-consumerd s -o trace --rotate
	keep trace
}

verify_chunks_are_dated_alone_and_together() {
	local -a chunks=(trace/chunk-*)

	assert_years "${chunks[0]}" '2030 2040'
	assert_years "${chunks[1]}" '2040 2020'
	assert_years "${chunks[-1]}" '2020 2035'
	assert_report "${chunks[1]}" '[.trace.date[:4], (.clock_steps | length)]' '["2040",1]'
	ktrail pack "${chunks[-1]}"
	assert_eq "$(ktrail export trace | grep clock_settime | years)" \
		'2030 2040 2040 2020 2020 2035'
}

test_snapshots_are_dated_across_steps() {
	begin_in_2030 --overwrite
	ktrail-consumerd s -o series &
	wait_for test -e series/.consumer
	step_to 2040
	ktrail snapshot s -o asked
	kill -USR1 $!
	wait_for test -e series/snapshot-0001-signal
	step_to 2020
	ktrail stop s
	wait $!
	mv series/snapshot-0001-signal signalled
	keep asked signalled series
}

verify_snapshots_are_dated_across_steps() {
	assert_years asked '2030 2040'
	assert_years signalled '2030 2040'
	assert_years series '2030 2040 2040 2020'
}

boots_steps_then_panic() {
	if ((KTRAIL_BOOT == 2)); then
		save trace
		return
	fi
	begin_in_2030 --overwrite --persistent --buffer-size 64k
	step_to 2040
	step_to 2020
	echo c >/proc/sysrq-trigger
}

host_recovered_trace_is_dated_across_steps() {
	local trace

	crash_guest boots_steps_then_panic --append "$MEMMAP"
	trace=$(jq -r '.sessions[0].path' trace.json)
	assert_years "$trace" '2030 2040 2040 2020'
	assert_eq "$(ktrail view --clock utc -e kernel_panic "$trace" | years)" 2020
}

# The guest's root does not come back from a suspend. So the rest runs from
# memory, and the traces leave in a dump.
boots_suspend_then_panic() {
	local name

	((KTRAIL_BOOT == 1)) || return 0
	mkdir -p /tmp/root/{dev,proc,sys}
	cp "$(command -v ktrail)" "$(command -v busybox)" /tmp/root
	ldd /tmp/root/ktrail | grep -o '/[^ ]*' | xargs cp --parents -Lt /tmp/root
	for name in dev proc sys; do
		mount --rbind "/$name" "/tmp/root/$name"
	done
	for name in monotonic cycles; do
		ktrail create "$name" --overwrite --buffer-size 64k --clock "$name"
		ktrail start "$name"
	done
	exec chroot /tmp/root /busybox sh -ec 'exec >/dev/kmsg 2>&1
		mark_twice() {
			/ktrail mark $(/busybox date +%s)
			/ktrail mark $(/busybox date +%s)
		}
		mark_twice
		echo +8 >/sys/class/rtc/rtc0/wakealarm
		echo mem >/sys/power/state
		mark_twice
		echo c >/proc/sysrq-trigger'
}

# The first mark of each pair lies between the times that the two of them hold.
host_suspend_to_memory_leaves_dates_right() {
	local name

	crash_guest boots_suspend_then_panic --dump-on-panic dump
	save traces dump
	rm -f dump
	for name in monotonic cycles; do
		ktrail export -e mark "traces/$name" | jq -s 'map({
			said: (.fields.text | tonumber),
			dated: (.date[:19] + "Z" | fromdate) })' | tee "$name.json"
		assert_eq "$(jq '. as $m | length == 4 and .[2].said - .[1].said >= 3 and
			all(0, 2; $m[.].said <= $m[.].dated and $m[.].dated <= $m[. + 1].said)' \
			"$name.json")" true "the dates with the $name clock"
	done
}
