# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: unprivileged_user full_schema consumer_follows_no_link_in
# long: consumer_follows_no_link_planted short_soak
# Refusals, limits, access, and a short share of the fuzzer and the soak.
# vm: --append 'slub_debug=P page_poison=1 init_on_alloc=0 memmap=16M$0x30000000'

# shellcheck source=tests/guest/support/soak.sh
. "$ROOT/tests/guest/support/soak.sh"

test_tests_know_every_ioctl() { abi-refusals list; }
test_ioctls_refuse_the_wrong_descriptor() { abi-refusals descriptors; }
test_ioctls_refuse_bad_addresses() { abi-refusals addresses; }
test_ioctls_refuse_reserved_bytes_and_endless_names() { abi-refusals fields; }
test_ioctls_refuse_what_the_mode_lacks() { abi-refusals modes; }
test_limits_can_be_reached_and_not_passed() { abi-refusals limits; }
test_full_schema_refuses_more_and_goes_on() { abi-refusals schema; }
test_ring_cannot_be_written_by_any_side_door() { abi-access side-doors; }

test_reserved_memory_refuses_what_it_cannot_do() {
	rmmod ktrail
	insmod "$KTRAIL_KO" persistent=16M@0x30000000
	abi-refusals region
	rmmod ktrail
}

test_no_uninitialised_memory_reaches_a_reply_or_a_ring() {
	assert_eq "$(</sys/kernel/slab/kmalloc-64/poison)" 1
	taskset -c 0 abi-access uninitialised
}

nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

test_unprivileged_user_can_neither_control_nor_read() {
	local command

	chmod 777 .
	ktrail create s --overwrite
	ktrail enable s sched_switch
	ktrail start s
	ktrail snapshot s -o snapshot
	ktrail record -e sched_switch -o trace -- true
	for command in 'stop s' 'status s' 'snapshot s -o theirs' 'mark hello'; do
		# shellcheck disable=SC2086 # words
		expect_failure 1 'needs root' nobody ktrail $command
	done
	expect_failure 1 'denied' nobody cat trace/kernel_0
	expect_failure 1 'denied' nobody cat snapshot/metadata

	# Neither a careless mode nor a user namespace is enough.
	mknod -m 666 /dev/careless c $(($(stat -c '0x%t' /dev/ktrail))) \
		$(($(stat -c '0x%T' /dev/ktrail)))
	expect_failure 1 'not permitted' nobody cat /dev/careless
	expect_failure 1 'not permitted' unshare -r cat /dev/careless
	rm /dev/careless
	expect_failure 1 'full capabilities' \
		setpriv --bounding-set -sys_admin ktrail stop s
	assert_match '^s: running' "$(ktrail status s)"
}

# plant DIRECTORY NAME...
plant() {
	local name

	for name in "${@:2}"; do
		ln -sfn "$PWD/victim" "$1/$name"
	done
}

test_consumer_follows_no_link_planted_while_it_runs() {
	echo secret >victim
	ktrail create s
	ktrail-consumerd s -o trace 2>said &
	wait_for '[[ -s trace/metadata && -e trace/kernel_0 && -e trace/kernel_1 ]]'
	plant trace metadata .schema .metadata.new kernel_0 kernel_1
	ktrail enable s sched_switch
	ktrail start s
	ktrail stop s
	wait $! && fail 'the consumer missed that its files were gone'
	assert_match 'was removed while it was being written' "$(<said)"
	[[ ! -L trace/metadata && ! -L trace/.schema ]] || fail 'nothing was written'
	assert_eq "$(<victim)" secret
}

test_consumer_follows_no_link_in_place_of_a_chunk() {
	local first

	mkdir victim
	ktrail create s
	ktrail enable s sched_switch
	ktrail-consumerd s -o trace --rotate-size 1M 2>said &
	ktrail start s
	wait_for 'compgen -G "trace/*/kernel_0" >/dev/null'
	first=$(basename trace/*/)
	plant trace "${first%?}"$((${first: -1} + 1))
	ktrail rotate s || true
	ktrail stop s
	wait $! && fail 'the consumer saw nothing wrong'
	assert_match "cannot write 'trace/" "$(<said)"
	assert_eq "$(ls -A victim)" ''
}

test_random_calls_harm_nothing() {
	abi-fuzz "${KTRAIL_SEED:-1}" 5
	rmmod ktrail
}

test_short_soak_loses_count_of_nothing() { soak 15 6; }
verify_short_soak_loses_count_of_nothing() { check_soak; }

# Last, since there is no way back.
test_lockdown_closes_the_device() {
	local lockdown=/sys/kernel/security/lockdown

	need_lockdown
	echo integrity >"$lockdown"
	ktrail record -e sched_switch,oom:oom_score_adj_update -o trace -- true
	echo confidentiality >"$lockdown"
	expect_failure 1 'not permitted' cat /dev/ktrail
	expect_failure 1 'lockdown' ktrail record -o locked -- true
	# The harness could not ask it for its sessions.
	rm /dev/ktrail
}

# Indirect branch tracking faults on a call to an address that does not start
# with endbr64, as an unexported function's may not.
host_module_calls_no_address_that_is_closed_to_it() {
	local ko

	ko=$("$ROOT/scripts/build-module" --kernel 6.12 KTRAIL_TESTS=y)/ktrail.ko
	nm --undefined-only "$ko" >imports
	grep -q tracepoint_probe_register imports
	assert_eq "$(sed -nE '/kallsyms|symbol_get/p' imports)" ''

	objdump -d --no-show-raw-insn "$ko" | grep -A 1 -E '<[a-z]\w*_probe>:$' >probes
	(($(grep -c endbr64 probes) > 20))
	assert_eq "$(grep -c endbr64 probes)" "$(grep -c _probe probes)"
}
