# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# ktrail's own decoder: against Babeltrace, in windows, and on sound traces that
# are stored in awkward ways.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

STORED=$ROOT/tests/compat/1-ctf1

# chunks DIR COUNT [STREAMS]: a recording with 335 events in each chunk.
chunks() {
	repeat-trace "$STORED" "$1" $((335 * $2)) "${3:-2}" "$2"
}

# As the consumer does it.
pack_chunks() {
	local chunk

	for chunk; do
		pack "$chunk" "$chunk.tar.zst"
		rm -r "$chunk"
	done
}

events_of() {
	ktrail report --json "$1" | jq .trace.events
}

host_stored_traces_read_as_in_babeltrace() {
	assert_same_as_babeltrace "$STORED"
	assert_same_as_babeltrace "$STORED-packets"
	zstd -qd "$ROOT/tests/compat/crash-v1.dump.zst" -o dump
	ktrail recover dump -o recovered
	assert_same_as_babeltrace recovered
	support own_trace schedule lossy
	reformat lossy ctf1
	assert_same_as_babeltrace lossy
}

host_random_schemas_read_as_written_in_both_byte_orders() {
	assert_random_schemas 1 3
}

host_a_changed_byte_under_a_checksum_is_named() {
	cp -r "$ROOT/tests/compat/1-checksum-ctf2" trace
	ktrail view trace >/dev/null
	printf '\x5a' | dd of=trace/kernel_0 bs=1 seek=100 conv=notrunc
	expect_failure 1 "kernel_0: .*checksum is wrong; 'ktrail check trace'" \
		ktrail view trace
}

host_babeltrace_stands_in_for_a_damaged_table() {
	cp -r "$STORED" trace
	truncate -s -8 trace/.schema
	assert_eq "$(events_of trace)" 335
}

host_an_offset_edited_in_the_metadata_moves_the_dates() {
	cp -r "$STORED" trace
	sed -i 's/offset_s = [0-9]*/offset_s = 86400/' trace/metadata
	assert_match '^1970-01-02T' "$(lines trace --clock utc)"
}

# windows DIR FROM...: what view, export and report show of a short window from each FROM.
windows() {
	local from

	for from in "${@:2}"; do
		ktrail view "$1" --from "$from" --to "${from}9"
		ktrail export "$1" --from "$from" --to "${from}9" --format perfetto | cksum
		ktrail report "$1" --from "$from" --to "${from}9" --json
	done
}

host_a_window_is_the_same_with_any_index_or_none() {
	local at starts

	support own_trace schedule seed
	repeat-trace seed trace 1200000 2 3
	ktrail view trace -e syscall:unlink >calls
	assert_eq "$(stat -c %a trace/.index)" 600
	ktrail check trace
	mv trace/.index index

	# Each window is 0.9 ms long, and the first holds a resumed call.
	at=$(grep -m 36 resumed calls | awk 'END { print substr($1, 1, 5) }')
	starts=("$at" 0.131 0.394 0.526)
	chmod a-w trace
	windows trace "${starts[@]}" >without
	[[ ! -e trace/.index ]] || fail "a read-only trace got an index"
	assert_match '<resumed> unlink\("/late"\) = 0 <1[0-9.]+ ms>' \
		"$(lines trace --from "$at" --to "${at}999999")"
	chmod u+w trace

	cp index trace/.index
	windows trace "${starts[@]}" | cmp - without
	# Only a reader that seeks can get past this.
	cp -p trace/chunk-000001/kernel_0 sound
	dd if=/dev/zero of=trace/chunk-000001/kernel_0 bs=1k seek=900 count=9 conv=notrunc
	touch -r sound trace/chunk-000001/kernel_0
	ktrail view trace --from 0.55 >/dev/null
	touch trace/chunk-000001/kernel_0
	expect_failure 1 damaged ktrail view trace --from 0.55
	cp -p sound trace/chunk-000001/kernel_0

	printf garbage | dd of=trace/.index bs=1 seek=200 conv=notrunc
	windows trace "${starts[@]}" | cmp - without
	events_of trace
	cmp index trace/.index
}

host_from_and_to_take_what_clock_prints() {
	local clock times

	lines "$STORED" | sed -n 100,110p | cut -d' ' -f2- >wanted
	for clock in start monotonic utc; do
		mapfile -t times < <(lines "$STORED" --clock $clock | cut -d' ' -f1)
		lines "$STORED" --from "${times[99]}" --to "${times[109]}" |
			cut -d' ' -f2- | diff - wanted
	done
	assert_eq "$(TZ=Etc/GMT-2 lines "$STORED" --from '2026-12-25 11:04:02' | wc -l)" \
		"$(lines "$STORED" --from 2026-12-25T09:04:02Z | wc -l)"
	expect_failure 1 'than the start' ktrail view "$STORED" --to 2020-01-01T00:00:00Z
	expect_failure 2 "'noon' is not a time" ktrail view "$STORED" --from noon

	# This trace begins at 1 s and lasts 2 s, so 1.5 is a time on both clocks.
	printf '%s 0 mark text=m\n' 0 500000 1500000 2000000 | fake trace
	assert_eq "$(lines trace --from 1.5 | wc -l)" 2
	assert_eq "$(lines trace --from @1.5 | wc -l)" 3
	assert_eq "$(lines trace --clock monotonic --from 1.5 | wc -l)" 2
	assert_eq "$(lines trace --clock monotonic --from 1.500000000 | wc -l)" 3
	assert_eq "$(lines trace --to 2.4 | wc -l)" 4
}

host_many_chunks_are_read_in_flat_memory_and_without_copies() {
	chunks trace 120
	(($(peak_mib ktrail view trace) < 40)) || fail "it took $(<peak) KiB"
	mv output plain
	assert_eq "$(events_of trace)" $((120 * 335))

	pack_chunks trace/chunk-0000??
	(($(TMPDIR=/nonexistent peak_mib ktrail view trace) < 40)) ||
		fail "it took $(<peak) KiB"
	cmp plain output
}

host_a_recording_that_is_being_written_gives_what_is_there() {
	chunks trace 3
	head -c 100 trace/chunk-000003/kernel_0 >part
	cat part >>trace/chunk-000003/kernel_0
	head -c 10 part >trace/chunk-000003/kernel_2
	mkdir trace/chunk-000004
	assert_eq "$(flock trace/chunk-000003 ktrail report --json trace | jq .trace.events)" 1005
	rm trace/chunk-000003/kernel_2
	expect_failure 1 'cut short' ktrail report trace
}

host_chunks_may_be_packed_and_deleted_during_the_reading() {
	chunks trace 200
	# The full pipe holds the reader back, far before these chunks.
	ktrail export trace 2>said | {
		read -r
		pack_chunks trace/chunk-00015?
		rm -r trace/chunk-000170
		grep -o '"event":"[^"]*' >rows
	}
	assert_eq "$(grep -vc '"lost' rows)" $((199 * 335 - 1))
	assert_eq "$(grep -c '"lost' rows)" 2
	assert_match 'chunk-000170/kernel_0 was deleted' "$(<said)"
}

host_low_limits_are_met_or_named() {
	local kib status outcomes=

	repeat-trace "$STORED" trace 1 64
	assert_eq "$(ulimit -n 8 && ktrail report --json trace | grep -o '"events":[0-9]*,"lost')" \
		"\"events\":$((32 * 335)),\"lost"
	rm trace/.schema
	(ulimit -n 32 && expect_failure 1 "Too many open files.*ulimit -n" ktrail report trace)

	support own_trace schedule seed forks
	repeat-trace seed tasks 300000 2 1 new-tasks
	for ((kib = 30000; kib < 400000; kib += 4000)); do
		status=0
		(ulimit -v $kib && ktrail-offline report tasks) >/dev/null 2>said || status=$?
		# Below some limit, the libraries cannot even be loaded.
		((status != 127)) || continue
		outcomes+=$status
		((status)) || break
		assert_match 'memory' "$(<said)" "with $kib KiB"
	done
	assert_match '^1+0$' "$outcomes"
}

host_a_tar_of_a_rotated_trace_is_read() {
	chunks trace 20
	tar --zstd -cf all.tar.zst trace
	tar -C trace --zstd -cf dot.tar.zst .
	assert_match '^h' "$(tar -tvf all.tar.zst)" "a hard link"
	ktrail view trace >plain
	TMPDIR=/nonexistent ktrail view all.tar.zst | cmp - plain
	TMPDIR=/nonexistent ktrail view dot.tar.zst | cmp - plain
	ktrail check all.tar.zst

	stored_lttng_trace lttng
	assert_eq "$(events_of "$ROOT/tests/data/lttng-2.13.tar.zst")" "$(events_of lttng)"
}

host_a_damaged_trace_does_not_hide_the_sound_ones() {
	mkdir all
	echo junk >all/a.tar.zst
	fake all/b <<<'0 0 mark text=a'
	sed -i 's/freq = 1000000000;//' all/b/metadata
	cp -r "$STORED-packets" all/c
	truncate -s 50 all/c/kernel_0
	support own_trace random all/d 1 little >/dev/null
	ktrail export all --format csv >rows 2>said && fail "the status is 0"
	assert_eq "$(cut -d, -f1 rows | grep -E '^(trace|all/.)$' | uniq -c | xargs)" \
		'1 trace 100 all/d'
	assert_eq "$(grep -oE "^ktrail: [a-z ']*all/." said | grep -o 'all/.' | xargs)" \
		'all/a all/b all/c'
}

host_a_page_takes_the_named_trace_and_not_its_snapshots() {
	cp -r "$STORED" trace
	support own_trace schedule trace/snapshot-000001 forks
	ktrail report trace/ --html page.html
	assert_match '"events":335,' "$(<page.html)"
	assert_eq "$(events_of trace | wc -l)" 2
}

host_a_failed_export_keeps_the_old_file() {
	mkdir out
	echo old >out/rows
	chmod 640 out/rows
	ln -s rows out/link
	expect_failure 1 'no event' ktrail export "$STORED" -e nothing -o out/rows
	(trap '' XFSZ && ulimit -f 8 &&
		expect_failure 1 'File too large' ktrail export "$STORED" -o out/link)
	assert_eq "$(<out/rows)" old
	ktrail export "$STORED" -o out/link
	assert_eq "$(wc -l <out/rows) $(stat -c %a out/rows)" '335 640'
	assert_eq "$(find out -mindepth 1 -printf '%P:%y\n' | sort | xargs)" 'link:l rows:f'
}

host_every_name_that_records_an_event_selects_it() {
	assert_eq "$(lines "$STORED" -e sched:sched_switch)" "$(lines "$STORED" -e sched_switch)"
	fake trace <<-'END'
		0 0 switch a:1 b:2
		1 0 compat_syscall_entry_open flags=0
		2 0 kprobe:vfs_read count=1
	END
	assert_match '^0.000000' "$(lines trace -e 'sched:*')"
	assert_match '^0.000001' "$(lines trace -e syscall:open)"
	assert_match '^0.000001' "$(lines trace -e syscall:compat_open)"
	assert_match '^0.000002' "$(lines trace -e 'kprobe:vfs_read count=%dx')"
}

host_very_many_tasks_give_a_small_page_and_whole_json() {
	support own_trace schedule seed forks
	repeat-trace seed trace $((6 * 150000)) 2 1 new-tasks
	(($(peak_mib ktrail report --json trace) < 80)) || fail "it took $(<peak) KiB"
	assert_eq "$(grep -o '"cpu_ns"' output | wc -l)" 150000
	ktrail report trace --html page.html
	(($(stat -c %s page.html) < 6000000)) || fail "the page is too large"
	assert_match 'first 10000 of 150000 rows' "$(grep -o '"notes":[^]]*' page.html)"
}

host_rows_name_the_host_and_the_boot() {
	local boot=11111111-2222-3333-4444-555555555555

	support own_trace schedule trace forks
	assert_eq "$(ktrail export trace | jq -r '.host + " " + .boot_id' | uniq)" "alpha $boot"
	ktrail export trace -e syscall_entry_read --columns host,fd,boot_id -o rows.csv
	assert_match ',event,field_fd,fields,context,host,boot_id$' "$(head -n 1 rows.csv)"
	assert_match ",399,.*,alpha,$boot\$" "$(tail -n 1 rows.csv)"

	# A field of that name keeps its column.
	fake scsi hostname=beta <<<'0 0 reset host=3'
	assert_match ',reset,3,.*,beta$' "$(ktrail export scsi --format csv --columns host)"
	assert_eq "$(ktrail export scsi | jq .boot_id)" null
}
