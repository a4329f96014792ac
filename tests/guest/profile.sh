# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Samples and user stacks. With counted instructions, a busy host changes no share.
# vm: --icount
# long: damaged_files page_has only_the_same_build options_that

# shellcheck source=tests/guest/support/code.sh
. "$ROOT/tests/guest/support/code.sh"

# sample DIR OPTION... -- COMMAND...
sample() {
	ktrail record -F -e cpu_sample --sample-rate 1999 -o "$@"
	keep "$1"
}

# For tests of counts, and for those that would only repeat what user space does.
need_stock_kernel() {
	skip_on_debug_kernel "this kernel's checks take much of the time"
}

test_stacks_are_whole_in_every_form_of_a_program() {
	local form

	for form in '' -stripped -fixed; do
		sample "split$form" -- "$PROGRAMS/profiled$form" split 0.1
	done
	sample split-fp --frame-pointers -- "$PROGRAMS/profiled-fp" split 0.1
}

verify_stacks_are_whole_in_every_form_of_a_program() {
	local trace hot cold

	for trace in split*; do
		folded "$trace" >stacks
		hot=$(count_of ';main;split;repeat;serve;hot_sum' <stacks)
		cold=$(count_of ';main;split;repeat;serve;cold_parse' <stacks)
		assert_between 185 $((hot + cold)) 215 "samples of $trace"
		assert_between 65 $((100 * hot / (hot + cold))) 85 "hot_sum's share in $trace"
		assert_eq "$(count_of . <stacks)" "$(decode "$trace" | grep -c ' cpu_sample: ')"
		assert_report "$trace" '.functions[0] | [.function, .samples]' "[\"hot_sum\",$hot]"
	done
	assert_eq "$(decode1 split | grep -c ' cpu_sample: ')" "$(folded split | count_of .)"
	assert_eq "$(ktrail export split-fp -e cpu_sample | jq '.fields.user_memory | length' | sort -u)" 0
	assert_match ' cpu_sample .* callstack_user=\[hot_sum, serve, repeat, split, main, ' "$(lines split)"
}

test_page_has_a_flame_graph() {
	need_stock_kernel
	sample trace -- "$PROGRAMS/profiled" split 0.2
}

verify_page_has_a_flame_graph() {
	ktrail report trace --html page.html
	folded trace >stacks
	"$ROOT/scripts/setup" browser
	support check_flames page.html "$(count_of . <stacks)" "$(count_of ';hot_sum(;.*)?' <stacks)"
}

test_names_of_many_kinds() {
	# The map is judged by its date, which must be this machine's and not the reader's.
	date -s '1 minute' >/dev/null
	sample varied -- "$PROGRAMS/profiled" varied
	sample swap -- "$PROGRAMS/profiled" swap "$PROGRAMS"/{first,other}.so >addresses
	assert_eq "$(sort -u addresses | wc -l)" 1 'places of the two libraries'
	mkdir -p root/tmp
	mv /tmp/perf-*.map root/tmp
	keep root
}

verify_names_of_many_kinds() {
	local stack

	folded varied --sysroot root >stacks
	for stack in 'main;varied;repeat;shop::(Cart::add|pay)' \
		'main;varied;repeat;read_zeroes;.*;vfs_read;read_zero.*' \
		'main;varied;.*;on_signal;repeat;hot_sum' 'main;varied;in_child;repeat;cold_parse' \
		'JS:render <b>:\\x1b\[1m'; do
		assert_between 80 "$(count_of ";$stack" <stacks)" 250 "$stack"
	done
	assert_eq "$(lines swap -e cpu_sample | grep -o 'in_[a-z]*, work' | uniq | xargs)" \
		'in_first, work in_other, work'

	ktrail export varied --sysroot root --format perfetto | support perfetto_stacks >theirs
	assert_eq "$(count_of ';varied;repeat;shop::pay' <theirs)" "$(count_of ';shop::pay' <stacks)"
	assert_eq "$(count_of . <theirs)" "$(count_of . <stacks)"

	# A map from before the process began is another's.
	touch -d 2001-01-01 root/tmp/*
	assert_eq "$(folded varied --sysroot root | count_of 'JS:.*')" 0
}

test_sleeps_have_their_code() { record_lock; }
verify_sleeps_have_their_code() { check_lock; }

test_only_the_same_build_gives_names() {
	local form

	need_stock_kernel
	for form in '' -fixed; do
		cp -p "$PROGRAMS/profiled$form" "$OUT/program$form"
		sample "trace$form" -- "$OUT/program$form" secret
	done
	sample deep -- "$PROGRAMS/profiled" deep
}

verify_only_the_same_build_gives_names() {
	local form

	assert_match 'lack their outer frames' "$(ktrail report deep)"
	grep -qa swordfish trace/kernel_0
	for form in '' -fixed; do
		folded "trace$form" >"stacks$form"
		assert_between 150 "$(count_of ';main;.*;hot_sum' <"stacks$form")" 250 "trace$form"
		ktrail convert "trace$form" -o "resolved$form" --resolve
	done
	ktrail convert trace -o cut --from 50ms
	assert_eq "$(folded cut)" "$(folded trace --from 50ms)" 'a cut'
	mkdir -p "root$PWD"
	cp -p program "root$PWD"

	cp "$PROGRAMS/profiled-fp" program
	touch program-fixed
	for form in '' -fixed; do
		folded "trace$form" >addresses 2>message
		assert_between 150 "$(count_of ";program$form\\+0x[0-9a-f]+" <addresses)" 250 addresses
		assert_eq "$(count_of '(main|hot_sum|repeat).*' <(grep -v _dl_ addresses))" 0
		assert_match "addresses for program$form.*another build" "$(<message)"
		assert_eq "$(folded "resolved$form")" "$(<"stacks$form")" "resolved$form"
	done
	assert_eq "$(folded trace --sysroot root)" "$(<stacks)" 'with --sysroot'
	! grep -rqa swordfish resolved || fail 'the resolved trace has the secret'
	ktrail check resolved
	assert_eq "$(decode resolved | grep -c ' cpu_sample: ')" "$(count_of . <stacks)"
	ktrail convert resolved -o resolved-cut --from 50ms
	assert_eq "$(folded resolved-cut)" "$(folded resolved --from 50ms)" 'a resolved cut'
}

# The program is in a mount namespace, and its mappings have long left the ring.
test_snapshot_names_the_code_of_a_running_container() {
	mkdir box
	unshare -m sh -c 'mount -t tmpfs none box; cp $0 box/server; exec box/server split 100' \
		"$PROGRAMS/profiled" &
	wait_for "grep -q server /proc/$!/comm"
	ktrail create s --overwrite --buffer-size 128k --pid $!
	ktrail enable s cpu_sample --sample-rate 9999
	ktrail start s
	sleep 0.06
	ktrail snapshot s -o trace
	ktrail destroy s
	ktrail convert trace -o resolved --resolve
	keep trace resolved
}

verify_snapshot_names_the_code_of_a_running_container() {
	assert_eq "$(ktrail export trace -e user_mapping | jq .fields.kind | sort -u)" 1 'present'
	assert_report trace '.trace.duration_ns < 50e6' true
	assert_between 100 "$(folded resolved | count_of '^server;.*;main;split;repeat;serve;.*')" 400 samples
}

test_throttled_samples_are_counted() {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate before

	need_stock_kernel
	before=$(<$limit)
	echo 1 >$limit
	sample trace -- "$PROGRAMS/profiled" split 0.1
	echo "$before" >$limit
}

verify_throttled_samples_are_counted() {
	assert_report trace '.profile | .samples < 100 and (.samples + .throttled | . > 170 and . < 250)' true
	assert_match 'throttled sampling' "$(ktrail report trace)"
}

test_user_stack_is_a_context() {
	ktrail record -F -e syscall:clock_nanosleep -c callstack_user,tid -o trace -- \
		"$PROGRAMS/profiled" lock
	ktrail trace -e syscall:clock_nanosleep -c callstack_user "$PROGRAMS/profiled" lock 2>live
	keep trace live
}

verify_user_stack_is_a_context() {
	local stack='callstack_user=\[clock_nanosleep, .*checkpoint, main, '

	assert_match "$stack" "$(lines trace)"
	assert_match "$stack" "$(<live)"
	assert_match ';main;checkpoint;.*nanosleep 1$' "$(folded trace -e syscall_entry_clock_nanosleep)"
	ktrail convert trace -o resolved --resolve
	assert_eq "$(lines resolved)" "$(lines trace)"
	expect_failure 1 'has no samples' folded trace
	expect_failure 1 'lacks the stacks of sleeps' folded trace --off-cpu
	expect_failure 2 'add --format folded' ktrail export trace --off-cpu
	expect_failure 2 'no directory' folded trace --sysroot nowhere
}

test_options_that_cannot_work_are_refused() {
	expect_failure 1 'add --profile' ktrail record --sample-rate 99 -o t -- true
	expect_failure 1 'add --profile' ktrail record --frame-pointers -o t -- true
	expect_failure 2 'limit is 10000' ktrail record --profile --sample-rate 10001 -o t -- true
	expect_failure 2 'limit is 15k' ktrail record --profile --stack-size 16k -o t -- true
	expect_failure 1 'do not fit in a packet' ktrail record --profile --buffer-size 64k -o t -- true
	ktrail create s
	ktrail enable s --profile
	expect_failure 1 'another rate' ktrail enable s sched_waking --profile --sample-rate 99
	[[ $(ktrail status s) != *sched_waking* ]] || fail 'an event was left on'
	[[ ! -e t ]] || fail 'a directory was left'
}

test_damaged_files_and_stacks_crash_no_reader() {
	need_stock_kernel
	cp "$PROGRAMS/profiled" "$OUT/program"
	sample trace -- "$OUT/program" varied
}

verify_damaged_files_and_stacks_crash_no_reader() {
	support damage_stacks program trace 400
}
