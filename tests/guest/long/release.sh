# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# vm: --kernel 6.12
# The last release and today's tree work together: its programs with today's
# module, and today's programs with its module.

# shellcheck source=tests/guest/support/crash.sh
. "$ROOT/tests/guest/support/crash.sh"
# shellcheck source=tests/guest/support/release.sh
. "$ROOT/tests/guest/support/release.sh"

prepare() {
	release_build
}

# assert_marks DIR TEXT: Babeltrace, the release and today's tree all read these
# marks there, and both checks pass.
assert_marks() {
	local program

	assert_eq "$(decode_lossy "$1" | sed -n 's/.* mark: .* text = "\(.*\)" }/\1/p' |
		xargs)" "$2" "Babeltrace's marks in $1"
	for program in ktrail "$RELEASE/bin/ktrail"; do
		assert_eq "$("$program" export --format jsonl "$1" |
			jq -r 'select(.event == "mark").fields.text' | xargs)" "$2" \
			"the marks that $program finds in $1"
		"$program" check "$1"
	done
}

record_a_command() {
	ktrail record -o command -c tid,procname -- \
		bash -c 'ktrail mark during; ! cat /no/such/file'
	ktrail record -o narrow -F -e 'syscall_exit_openat,task:task_rename' \
		-f 'ret == -2' -- bash -c '! cat /no/such/file'
	keep command narrow
}

check_command() {
	assert_marks command during
	decode command >text
	has 'syscall_entry_openat: .*procname = "cat".*"/no/such/file"'
	has 'sched_switch: '
	decode narrow >text
	has 'syscall_exit_openat: .*ret = -2 '
	assert_eq "$(grep syscall_exit_openat text | grep -vc 'ret = -2 ')" 0
}

run_a_named_session() {
	ktrail create named
	ktrail enable named sched_switch
	ktrail-consumerd named -o named &
	wait_for '[[ -e named/metadata ]]'
	ktrail start named
	ktrail mark first
	ktrail enable named sched_process_exec
	ktrail disable named sched_switch
	ktrail mark second
	ktrail stop named
	wait $!
	ktrail status named --json >"$OUT/named.json"
	ktrail destroy named
	keep named
}

check_named_session() {
	assert_marks named 'first second'
	assert_eq "$(decode named | wc -l) 0" \
		"$(jq -r '.sessions[0].channels[0] | "\(.recorded) \(.lost)"' named.json)" \
		'events and losses'
}

take_snapshots() {
	ktrail create box --overwrite --buffer-size 16k --packet-size 4k
	ktrail enable box 'syscall_entry_write'
	ktrail start box
	taskset -c 0 ktrail mark overwritten
	taskset -c 0 dd if=/dev/zero of=/dev/null bs=1 count=5000 status=none
	ktrail mark kept
	ktrail snapshot box -o early
	ktrail mark later
	ktrail snapshot box -o late
	ktrail destroy box
	keep early late
}

check_snapshots() {
	assert_marks early kept
	assert_marks late 'kept later'
}

is_armed_after() {
	[[ $(ktrail status "$1") == *"trigger armed, fired $2 "* ]]
}

# Without a consumer the history waits for a snapshot. With one, it is saved and
# the trigger is armed again.
fire_triggers() {
	ktrail create held --trigger mark --trigger-filter 'text == "fire"'
	ktrail start held
	ktrail mark before
	ktrail mark fire
	ktrail mark after
	ktrail snapshot held -o held --json >"$OUT/held.json"
	ktrail destroy held

	ktrail create watched --trigger mark
	ktrail-consumerd watched -o watched --cool-down 0s &
	ktrail start watched
	ktrail mark one
	wait_for is_armed_after watched 1
	ktrail mark two
	wait_for is_armed_after watched 2
	ktrail stop watched
	wait $!
	ktrail destroy watched
	keep held watched
}

check_triggers() {
	assert_eq "$(jq -r .cause held.json)" mark
	assert_marks held 'before fire'
	assert_marks watched/snapshot-0001-mark one
	assert_match ' mark: .*"two"' "$(decode_lossy watched/snapshot-0002-mark)"
}

# rotate_chunks [CONSUMER KTRAIL]
rotate_chunks() {
	local closed

	ktrail create rolling
	"${1-ktrail-consumerd}" rolling -o chunks --rotate &
	wait_for '[[ -e chunks/chunk-000001/metadata ]]'
	ktrail start rolling
	ktrail mark one
	closed=$("${2-ktrail}" rotate rolling)
	assert_eq "$closed" chunk-000001
	ktrail mark two
	ktrail stop rolling
	wait $!
	ktrail destroy rolling
	keep chunks
}

check_chunks() {
	assert_marks chunks/chunk-000001 one
	assert_marks chunks/chunk-000002 two
	assert_marks chunks 'one two'
}

test_released_programs_record() {
	use_released_programs
	record_a_command
}

verify_released_programs_record() {
	check_command
}

test_released_programs_run_a_named_session() {
	use_released_programs
	run_a_named_session
}

verify_released_programs_run_a_named_session() {
	check_named_session
}

test_released_programs_take_snapshots() {
	use_released_programs
	take_snapshots
}

verify_released_programs_take_snapshots() {
	check_snapshots
}

test_released_programs_serve_triggers() {
	use_released_programs
	fire_triggers
}

verify_released_programs_serve_triggers() {
	check_triggers
}

test_released_programs_rotate() {
	use_released_programs
	rotate_chunks
}

verify_released_programs_rotate() {
	check_chunks
}

test_released_rotate_asks_todays_consumer() {
	need_release
	rotate_chunks ktrail-consumerd "$RELEASE/bin/ktrail"
}

verify_released_rotate_asks_todays_consumer() {
	check_chunks
}

test_todays_rotate_asks_the_released_consumer() {
	need_release
	rotate_chunks "$RELEASE/bin/ktrail-consumerd" ktrail
}

verify_todays_rotate_asks_the_released_consumer() {
	check_chunks
}

test_released_rotate_that_is_killed_costs_no_bystander() {
	local consumer asker status=0

	need_release
	ktrail create s
	ktrail-consumerd s -o chunks --rotate &
	consumer=$!
	wait_for '[[ -e chunks/chunk-000001/metadata ]]'
	ktrail start s
	ktrail mark one
	kill -STOP $consumer
	"$RELEASE/bin/ktrail" rotate s &
	asker=$!
	wait_for grep -q '^ShdPnd:.*800$' /proc/$consumer/status
	kill -KILL $asker
	wait $asker || true
	echo $((asker - 1)) >/proc/sys/kernel/ns_last_pid
	sleep 100 &
	assert_eq $! $asker "the bystander's PID"
	kill -CONT $consumer
	wait_for grep -q ' 2$' chunks/.consumer
	ktrail stop s
	wait $consumer
	kill -TERM $asker
	wait $asker || status=$?
	assert_eq $status 143 "the bystander's status"
}

test_released_example_counts_events() {
	use_released_programs
	assert_match '^sched_switch: [1-9][0-9]+ events, 0 lost$' \
		"$(count-events sched_switch)"
}

# As after an upgrade, until the next boot. The harness loads today's again.
test_released_module_serves_todays_programs() {
	use_released_module
	trap 'rmmod ktrail' EXIT
	record_a_command
	run_a_named_session
	take_snapshots
	fire_triggers
	rotate_chunks
}

verify_released_module_serves_todays_programs() {
	check_command
	check_named_session
	check_snapshots
	check_triggers
	check_chunks
}

test_what_the_released_module_lacks_is_named() {
	local reload="older than this program.*rmmod ktrail"

	use_released_module
	trap 'rmmod ktrail' EXIT
	expect_failure 1 "no --profile.*rmmod ktrail" ktrail record --profile -o t -- true
	expect_failure 1 "no --data.*rmmod ktrail" ktrail record --data 8 -o t -- true
	expect_failure 1 "trace functions.*rmmod ktrail" ktrail record -e func:vfs_read -o t -- true
	expect_failure 1 "'latency_timer'.*$reload" ktrail record -e latency_timer -o t -- true
	expect_failure 1 "'latency_block'.*$reload" ktrail create s --trigger latency_block
	expect_failure 1 "'callstack_user'.*$reload" ktrail record -c callstack_user -o t -- true
	[[ ! -e t ]] || fail 'a directory was left'
	assert_match "module: version 0.1.0 .* is loaded" "$(ktrail doctor || true)"

	# These need nothing new.
	ktrail trace -e syscall:openat cat /proc/version 2>calls
	assert_match '"/proc/version"' "$(<calls)"
	ktrail record --stream -e mark -- ktrail mark streamed | ktrail receive -o trace --codec zstd
	assert_match streamed "$(ktrail view trace)"
	ktrail record -o sleep -- sleep 0.1
	assert_match sleep "$(ktrail why sleep --task sleep)"
}

host_released_example_compiles_with_todays_headers() {
	need_release
	cc -Wall -Werror -I"$ROOT/include/uapi" -o example "$RELEASE/count-events.c"
}

boots_released_module_then_todays() {
	local i

	if ((KTRAIL_BOOT == 2)); then
		save reserved
		return
	fi
	use_released_module "persistent=$REGION"
	use_released_programs
	ktrail create flight --overwrite --persistent --buffer-size 64k --packet-size 4k
	ktrail enable flight syscall_entry_write
	ktrail start flight
	dd if=/dev/zero of=/dev/null bs=1 count=10000 status=none
	for i in 1 2 3; do
		ktrail mark "last$i"
	done
	echo c >/proc/sysrq-trigger
}

host_crash_of_the_released_module_is_recovered() {
	local route trace

	need_release
	crash_guest boots_released_module_then_todays --dump-on-panic dump --append "$MEMMAP"
	save dumped dump
	rm -f dump
	for route in reserved dumped; do
		assert_eq "$(jq -c '[.damage[], (.sessions[] | .lost, .damage[])] | unique' \
			"$route.json")" '[0]' "the damage and losses in $route"
		trace=$(jq -r '.sessions[0].path' "$route.json")
		assert_marks "$trace" 'last1 last2 last3'
		decode "$trace" >"$route.text"
		assert_match 'kernel_panic: .*sysrq' "$(tail -n 1 "$route.text")"
		(($(grep -c syscall_entry_write "$route.text") > 1000)) ||
			fail "$route has too few calls"
	done
	cmp reserved.text dumped.text
}

host_stored_lists_are_those_of_the_release() {
	local part

	need_release
	"$ROOT/scripts/list-release" .
	for part in offline module; do
		diff {"$ROOT/tests/compat",.}/"interface-$RELEASE_COMMIT-$part.txt"
	done
}
