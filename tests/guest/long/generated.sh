# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2031
# Generating probes from other kernels' headers, and from faulty ones.
# timeout: 1200

# shellcheck source=tests/guest/support/generated.sh
. "$ROOT/tests/guest/support/generated.sh"
# shellcheck source=tests/guest/support/headers.sh
. "$ROOT/tests/guest/support/headers.sh"

# in_guest KERNEL SCRIPT: with ./ktrail.ko loaded.
in_guest() {
	"$ROOT/scripts/vm" --kernel "$1" --no-module --share . -- bash -ec "
		ROOT=$ROOT
		. $ROOT/tests/guest/support/generated.sh
		insmod ktrail.ko
		$2"
}

# build_from_copy KBUILD-ARGUMENT...: ./ktrail.ko, with the messages in ./said.
build_from_copy() {
	BUILD=$PWD/build "$ROOT/scripts/build-module" --kdir usr/src/kdir "$@" \
		>built 2>said || fail "the build failed: $(<said)"
	cp "$(<built)/ktrail.ko" .
}

host_faulty_headers_leave_their_events_to_the_bridge() {
	local events

	copy_headers
	events=$(echo usr/src/*-common/include/trace/events)
	# A header that does not compile, and a class that does not.
	sed -i 's/^#define _TRACE_FILELOCK_H/&\nthis is not C/' "$events/filelock.h"
	sed -i '/^DECLARE_EVENT_CLASS(cgroup_migrate/,/TP_printk/ s/task->pid/task->gone/' \
		"$events/cgroup.h"
	# A call to a function that is not exported, by way of another.
	sed -i -e '/^#define TP_STORE_SIGINFO/i #ifndef HIDDEN\n#define HIDDEN\nint kernel_wait(pid_t, int *);\nstatic noinline int hidden(void) { return kernel_wait(0, NULL); }\n#endif' \
		-e 's/__entry->group\t= group;/__entry->group = hidden();/' "$events/signal.h"
	# A field whose size is not the running kernel's.
	sed -i 's/__field(\tshort,\toom_score_adj)/__field(long, oom_score_adj)/' \
		"$events/oom.h"
	build_from_copy KTRAIL_GENERATE='filelock cgroup signal oom'
	grep -x 'not exported: kernel_wait' "$(<built)/module/probes/generated/probes.log"
	mv ktrail.ko faulty.ko

	# The whole step fails, as it would if the kernel moved its macros.
	rm usr/src/*-common/include/trace/stages/stage5_get_offsets.h
	build_from_copy KTRAIL_GENERATE=signal
	assert_match 'no probes were generated' "$(<said)"
	rm -r usr build

	in_guest 6.12 '
		ktrail list --probes >none
		rmmod ktrail
		insmod faulty.ko
		ktrail list --probes >text
		ktrail record -o /tmp/trace --tracer-name ktrail \
			-e "task:*,cgroup:*,signal:*,oom:*" -- bash -c mixed_load
		cp -r /tmp/trace .'
	assert_eq "$(grep -c ^generated none)" 0
	for event in filelock:flock_lock_inode cgroup:cgroup_attach_task \
		signal:signal_generate oom:oom_score_adj_update; do
		has "^bridge +$event$"
	done
	for event in cgroup:cgroup_mkdir signal:signal_deliver oom:mark_victim; do
		has "^generated $event$"
	done
	events >text
	has '^task:task_rename .* newcomm="flock" '
	has '^cgroup:cgroup_attach_task .* dst_path="/load" '
	has '^cgroup:cgroup_mkdir .* path="/load"$'
	has '^signal:signal_generate .* sig=15 .* group=1 '
	has '^oom:oom_score_adj_update .* oom_score_adj=100$'
}

# check_share KERNEL
check_share() {
	local built

	built=$(KTRAIL_GENERATE=all "$ROOT/scripts/build-module" --kernel "$1" KTRAIL_TESTS=y)
	cp "$built/ktrail.ko" .
	in_guest "$1" 'share_of_fast_probes >share
		ktrail record -o /tmp/trace --tracer-name ktrail --buffer-size 16M \
			-e "$(events_of generated | paste -sd,)" -- bash -c mixed_load
		cp -r /tmp/trace .'
	(($(<share) >= 70)) || fail "only $(<share)% avoid the bridge"
	(($(events | cut -d' ' -f1 | sort -u | wc -l) >= 50))
}

# ../generated.sh has the same for 6.12.
host_most_tracepoints_avoid_the_bridge_on_6_1() { check_share 6.1; }
host_most_tracepoints_avoid_the_bridge_on_latest() { check_share latest; }
