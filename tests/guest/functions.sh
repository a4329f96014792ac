# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# func:, and the probes whose names stand for more than one plain symbol.
# long: open_calls_come_back functions_of_a_module kernel_probes_take programs_are

# shellcheck source=tests/guest/support/code.sh
. "$ROOT/tests/guest/support/code.sh"
# shellcheck source=tests/guest/support/crash.sh
. "$ROOT/tests/guest/support/crash.sh"

test_tree_equals_function_graphs() { record_tree_both_ways; }

verify_tree_equals_function_graphs() {
	check_tree_equals_function_graphs
	assert_eq "$(tree trace --failed | xargs)" \
		'tree_start() = -101 ENETUNREACH tree_reset() = -110 ETIMEDOUT'
	assert_match 'tree_start.*tree_reset' "$(tree trace --slower-than 39ms | xargs)"
	assert_eq "$(tree trace --slower-than 1h)" ''
	assert_eq "$(tree trace -e func:tree_count_down -f 'ret < 3' | xargs)" \
		'tree_count_down() = 2 tree_count_down() = 1'
	assert_eq "$(decode1 trace | grep -c ' func_')" 18

	# The outermost calls hold all the time once, and a recursion counts once.
	assert_report trace '.function_calls | map(.own_ns) | add' "$(ktrail export trace \
		-e func_exit -f 'depth == 0' | jq -s 'map(.fields.duration) | add')"
	assert_report trace '.function_calls[] | select(.name == "tree_count_down") |
		[.count, .total_ns == .max_ns]' '[3,true]'
	assert_report trace .open_functions '[]'
	ktrail export trace --format perfetto | support perfetto_slices >slices
	assert_eq "$(grep -o 'tree_[a-z_]*' slices | wc -l)" 9
}

test_calls_are_narrowed_and_trigger() {
	load_test_module
	ktrail record --under tree_reset -o under \
		-e 'func:ktrail_test:tree_read*,func:usleep_range_state,func:*hrtimer_interrupt' \
		-- bash -c 'emit tree 0'
	ktrail record -e 'func:tree_*' -f 'ret < 0' -o failed -- bash -c 'emit tree 0'
	ktrail record -e 'func:tree_*' --trigger func:tree_reset --trigger-filter 'ret < 0' \
		-o fired -- bash -c 'emit tree 0; sleep 0.3'
	keep under failed fired
}

verify_calls_are_narrowed_and_trigger() {
	assert_match '^tree_reset\(\) = -110 ETIMEDOUT tree_read_register\(\) = 6 usleep_range_state\(\)( = \w+)?$' \
		"$(tree under | xargs)"
	assert_eq "$(tree failed)" $'  tree_reset() = -110 ETIMEDOUT\ntree_start() = -101 ENETUNREACH'
	assert_match 'tree_reset.* <-- trigger$' "$(lines fired/snapshot-0001-func_exit)"
	assert_report fired/snapshot-0001-func_exit '.open_functions | map([.task, .calls])' '[["bash","tree_start"]]'
}

test_functions_of_a_module_end_with_it() {
	load_test_module
	ktrail create s --overwrite -c tid,procname
	ktrail enable s 'func:tree_count_down'
	ktrail start s
	emit recurse 1
	expect_failure 1 'traces functions already' ktrail enable s func:tree_reset
	rmmod ktrail_test
	load_test_module
	emit recurse 5
	ktrail disable s 'func:*'
	ktrail snapshot s -o trace
	keep trace
}

verify_functions_of_a_module_end_with_it() {
	assert_eq "$(tree trace | xargs)" 'tree_count_down() = 2 tree_count_down() = 1'
}

test_globs_that_cannot_work_are_refused() {
	expect_failure 1 "did you mean 'vfs_read'" ktrail record -e func:vfs_raed -o t -- true
	expect_failure 1 '[0-9]{5} functions match, and the limit is 4096' \
		ktrail record -e 'func:*' -o t -- true
	expect_failure 1 'name those too' ktrail record --under vfs_read -o t -- true
	[[ ! -e t ]] || fail 'a directory was left'
}

boots_in_a_call() {
	if ((KTRAIL_BOOT == 1)); then
		load_test_module
		ktrail create s --overwrite --persistent --buffer-size 256k -c tid,procname
		ktrail enable s 'func:tree_*' 'kernel_*'
		ktrail start s
		emit tree 1
	fi
	ktrail recover -o crash
}

host_open_calls_come_back_after_a_crash() {
	crash_guest boots_in_a_call --append "$MEMMAP"
	assert_match '^tree_start\(\) <unfinished>$' "$(tree crash)"
	assert_report crash '.open_functions | map(.calls)' '["tree_start > tree_reset"]'
}

test_kernel_probes_take_all_that_a_name_stands_for() {
	local twice

	twice=$(awk '$2 == "t" && NF == 3 && $3 ~ /^(s_next|t_next|m_start)$/ { print $3 }' \
		/proc/kallsyms | sort | uniq -d | head -n 1)
	load_test_module
	record -F -e "kprobe:finish_task_switch,kprobe:$twice,kretprobe:tree_reset" -- \
		bash -c "emit tree 0; cat $TRACEFS/kprobe_events >$OUT/places"
	assert_eq "$(grep -c ' _stext+' "$OUT/places")" "$(grep -c " $twice\$" /proc/kallsyms)"
}

verify_kernel_probes_take_all_that_a_name_stands_for() {
	events >text
	has '^kprobe:finish_task_switch '
	has '^kretprobe:tree_reset .* ret=-110$'
}

test_programs_are_probed_by_any_name() {
	local address

	cp "$PROGRAMS"/probed{,-fixed,-stripped,-stripped.debug} .
	address=$(nm probed-fixed | awk '$3 == "negate" { print $1 }')
	record -F -e 'uretprobe:probed:negate,uprobe:probed:shop::Cart::add' \
		-e 'uprobe:probed:main.(*Cart).Add,uprobe:probed:weigh' \
		-e "uprobe:probed-fixed:0x$address,uprobe:probed-stripped:negate" \
		-e 'usdt:probed:shop:order,usdt:probed-fixed:shop:order item=+0($arg2):string' -- \
		sh -c './probed; ./probed-fixed; ./probed-stripped'

	objcopy --add-section .note.go.buildid=/etc/passwd probed go
	expect_failure 1 'would crash go' ktrail record -e uretprobe:go:negate -o t -- true
	expect_failure 1 "did you mean 'shop:order'" ktrail record -e usdt:probed:shop:ordr -o t -- true
	expect_failure 1 'no code at' ktrail record -e uprobe:probed:0x99999999 -o t -- true
}

verify_programs_are_probed_by_any_name() {
	assert_eq "$(lines trace | cut -d' ' -f5- | sed -E 's/ __probe_\w+=\S+//g; s/0x[0-9a-f]+/N/; s/arg2=[0-9]+/arg2/')" \
		'uretprobe:probed:negate ret=-3
uprobe:probed:shop::Cart::add
uprobe:probed:shop::Cart::add
uprobe:probed:main.(*Cart).Add
uprobe:probed:weigh
usdt:probed:shop:order arg1=-2 arg2 arg3=-5000000000
usdt:probed:shop:order arg1=7 arg2 arg3=-5000000000
uprobe:probed-fixed:N
usdt:probed-fixed:shop:order item="tea"
usdt:probed-fixed:shop:order item="jam"
uprobe:probed-stripped:negate'
	assert_eq "$(decode trace | wc -l)" 11
}

# The host has a file at the same path, and the link to it is absolute.
test_the_probe_is_in_the_containers_file() {
	mkdir app
	mkfifo go
	cp "$PROGRAMS/probed" app/server
	unshare -m sh -c 'mount -t tmpfs none app; cp $0 app/server; ln -s $PWD/app/server app/link
		exec app/server wait' "$PROGRAMS/probed" >ready <>go &
	wait_for test -s ready
	record -c tid -e "uprobe:/proc/$!/root$PWD/app/link:negate" -- \
		sh -c "app/server; echo >go; while [ -e /proc/$!/exe ]; do sleep 0.05; done"
	echo $! >"$OUT/pid"
}

verify_the_probe_is_in_the_containers_file() {
	assert_eq "$(ktrail export trace | jq .tid)" "$(<pid)"
}
