# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# long: every_generated_event generated_events_are_released
# vm: --icount
# Probes that are generated from the kernel's headers.

# shellcheck source=tests/guest/support/generated.sh
. "$ROOT/tests/guest/support/generated.sh"

test_list_and_doctor_tell_the_way_of_each_event() {
	ktrail list --json 'sched*' >"$OUT/list"
	ktrail doctor --json >"$OUT/doctor" || true
	assert_eq "$(ktrail list --probes signal:signal_generate)" \
		'generated signal:signal_generate'
	echo 0 >"$USE_GENERATED"
	ktrail list --probes signal:signal_generate >forced
	echo 1 >"$USE_GENERATED"
	assert_eq "$(<forced)" 'bridge    signal:signal_generate'
	grep -vc '^syscalls:' "$TRACEFS/available_events" >"$OUT/available"
}

verify_list_and_doctor_tell_the_way_of_each_event() {
	jq -r '.events[] | "\(.name) \(.probe)"' list >text
	has '^sched_switch native$'
	has '^sched:sched_process_wait generated$'
	jq -e --argjson all "$(<available)" '.checks[] | select(.name == "tracepoints") |
		.native + .generated + .bridge == $all and
		.native + .generated >= 0.7 * $all' doctor
}

# Contexts, scopes and filters take other ways into the ring.
test_generated_events_obey_scopes_and_filters() {
	record -F -c tid,preemptible -e signal:signal_generate,sched:sched_prepare_exec \
		-e cgroup:cgroup_mkdir,oom:oom_score_adj_update -- bash -c 'mixed_load'
	ktrail record -o filtered --tracer-name ktrail -f 'oom_score_adj == 7' \
		-e oom:oom_score_adj_update -- \
		bash -c 'for i in 6 7 8; do echo $i >/proc/self/oom_score_adj; done'
	keep filtered
}

verify_generated_events_obey_scopes_and_filters() {
	events >text
	has '^oom:oom_score_adj_update cpu=0 tid=([0-9]+) preemptible=. pid=\1 comm="bash" oom_score_adj=100$'
	has '^cgroup:cgroup_mkdir .* path="/load"$'
	has '^sched:sched_prepare_exec .* filename="/usr/bin/flock" .* comm="bash"$'
	assert_eq "$(decode filtered | flatten | sed 's/.* //')" oom_score_adj=7
}

test_generated_events_are_released_at_once() {
	modprobe jbd2
	assert_match jbd2_start_commit "$(events_of generated 'jbd2:*')"
	ktrail create s
	ktrail enable s 'jbd2:*'
	ktrail start s
	expect_failure 1 'in use' rmmod jbd2
	ktrail destroy s
	rmmod jbd2
}

test_common_events_equal_the_bridges() {
	record_both_ways "$(events_of generated |
		grep -E '^(signal|task|oom|cgroup|sock|skb|net|filelock):')" mixed_load
}

verify_common_events_equal_the_bridges() {
	check_both_ways
	(($(wc -l <counts) >= 20)) || fail "too few events: $(<counts)"
}

# Last, because the bridge's events are released in the background for a while.
test_every_generated_event_equals_the_bridges() {
	skip_on_debug_kernel "lockdep's own events would flood the buffers"
	modprobe -a ext4 loop
	truncate -s 8M disk
	mkfs.ext4 -q disk
	mkdir mounted
	record_both_ways "$(events_of generated)" bash -c 'mixed_load
		mount -o loop disk mounted
		cp /etc/passwd mounted
		sync
		rm mounted/passwd
		umount mounted'
}

verify_every_generated_event_equals_the_bridges() {
	check_both_ways
	cat counts
	# The kernel leaves the gateway unset on loopback.
	assert_eq "$(grep -oP '^fib:fib_table_lookup .* \Kgw4=.*(?= sport=)' generated.text |
		grep -oE '0x[0-9A-F]+' | sort -u)" 0x0
	(($(wc -l <counts) >= 100)) || fail "too few events: $(<counts)"
}
