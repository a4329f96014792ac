# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The limits that take long to reach.
# vm: --append slab_nomerge
# timeout: 300

test_channel_takes_its_last_event_and_no_more() {
	abi-refusals events
	rmmod ktrail
}

# Each toggle closes a perf event on both CPUs, and 4096 taps may wait.
test_toggled_bridged_events_do_not_pile_up() {
	local count

	abi-refusals toggle >toggles &
	WAIT_TIMEOUT=200 wait_for 'grep -qx 12000 toggles'
	count=$(awk '$1 == "perf_event" { print $2 }' /proc/slabinfo)
	kill $!
	((count > 0 && count < 16000)) || fail "$count perf events exist"
}
