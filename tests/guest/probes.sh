# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Each native probe, against values that the workload knows.

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

N='[0-9]+'
POINTER='0xFFFF[0-9A-F]{12}'
COMM='"[^"]+"'

test_switches_are_the_same_as_ftraces() {
	echo 8192 >"$TRACEFS/buffer_size_kb"
	echo sched:sched_switch >"$TRACEFS/set_event"
	record -e sched_switch -- bash -c 'bench-load switch 500 &
		nice -n 5 bench-load switch 500; chrt -f 7 sleep 0.01; wait'
	: >"$TRACEFS/set_event"
	cat "$TRACEFS/trace" >ftrace
	keep ftrace
}

# ftrace ran longer, so each CPU's switches must be an unbroken run of its.
#
# Each tracer reads exit_state for itself, and a parent on another CPU may reap
# the task between the two. So dead (16) is compared as zombie (32).
verify_switches_are_the_same_as_ftraces() {
	events >text
	(($(wc -l <text) > 1000)) || fail "too few switches"
	grep -q 'prev_state=32 ' text || fail "no task ended as a zombie"
	for cpu in 0 1; do
		sed -n "s/^sched_switch cpu=$cpu //p" text | tr -d '"' |
			sed 's/prev_state=16 /prev_state=32 /' >ours
		sed -n "s/.* \[00$cpu\] .* sched_switch: //p" ftrace | awk '
			BEGIN {
				n = split("R 0 S 1 D 2 T 4 t 8 X 32 Z 32 P 64 I 128 R+ 256", w)
				for (i = 1; i < n; i += 2)
					state[w[i]] = w[i + 1]
			}
			{
				sub(/ ==>/, ""); gsub(/_pid=/, "_tid=")
				for (i = 1; i <= NF; i++) {
					split($i, f, "=")
					if (f[1] ~ /_prio$/)
						$i = f[1] "=" f[2] - 100
					else if (f[1] == "prev_state")
						$i = f[1] "=" state[f[2]]
				}
				print
			}' >theirs
		[[ -s ours && $(<theirs) == *"$(<ours)"* ]] ||
			fail "CPU $cpu differs: $(diff ours theirs | grep -m 10 '^<')"
	done
}

test_scheduler_events_follow_a_process() {
	record -e 'sched_*,task_rename' -- taskset -c 0 bash -c 'echo $$ >"$OUT/parent"
		taskset -c 1 nice -n 3 sleep 0.01 & echo $! >"$OUT/child"; wait
		provoke boost
		# A task is freed after a grace period, which this waits for.
		modprobe dummy; rmmod dummy'
}

verify_scheduler_events_follow_a_process() {
	local parent child

	parent=$(<parent) child=$(<child)
	events >text
	has "^sched_process_fork cpu=0 parent_comm=\"bash\" parent_tid=$parent parent_pid=$parent parent_ns_inum=4026531836 child_comm=\"bash\" child_tid=$child .*vtids=\[ \[0\]=$child \] child_pid=$child child_ns_inum=4026531836$"
	has "^sched_wakeup_new cpu=0 comm=\"bash\" tid=$child prio=20 target_cpu=0$"
	has "^sched_migrate_task cpu=. comm=\"taskset\" tid=$child prio=20 orig_cpu=0 dest_cpu=1$"
	has "^sched_process_exec cpu=1 filename=\"/usr/bin/sleep\" tid=$child old_tid=$child argc=2 argv_size=11 .*argv=\[ \[0\]=\"sleep\" \[1\]=\"0.01\" \]$"
	has "^task_rename cpu=1 tid=$child oldcomm=\"nice\" newcomm=\"sleep\"$"
	has "^sched_switch cpu=1 prev_comm=\"sleep\" prev_tid=$child prev_prio=23 prev_state=1 next_comm=$COMM next_tid=$N next_prio=-?$N$"
	has "^sched_waking cpu=. comm=\"sleep\" tid=$child prio=23 target_cpu=1$"
	has "^sched_wakeup cpu=. comm=\"sleep\" tid=$child prio=23 target_cpu=1$"
	has "^sched_process_exit cpu=1 comm=\"sleep\" tid=$child prio=23"
	has "^sched_process_free cpu=. comm=\"sleep\" tid=$child prio=23$"
	has "^sched_pi_setprio cpu=0 comm=\"provoke\" tid=$N oldprio=20 newprio=-11$"
}

test_interrupts_and_timers_are_recorded() {
	load_test_module
	record -e 'irq_*,x86_irq_vectors_*,timer_hrtimer_*' -- \
		bash -c 'emit vectors 1; sleep 0.05; echo >"$OUT/virtio"'
	[[ -d $TRACEFS/events/irq_vectors/thermal_apic_entry ]] || : >"$OUT/no-thermal"
}

verify_interrupts_and_timers_are_recorded() {
	events >text
	has "^irq_handler_entry cpu=. irq=$N name=\"virtio[^\"]*\"$"
	has "^irq_handler_exit cpu=. irq=$N ret=1$"
	for event in raise entry exit; do
		has "^irq_softirq_$event cpu=. vec=[179]$"
	done
	for pair in local_timer=236 reschedule=253 spurious_apic=255 \
		error_apic=254 ipi=247 irq_work=246 call_function=252 \
		call_function_single=251 threshold_apic=249 \
		deferred_error_apic=244 thermal_apic=250; do
		[[ $pair != thermal* || ! -e no-thermal ]] || continue
		has "^x86_irq_vectors_${pair%=*}_entry cpu=. vector=${pair#*=}$"
		has "^x86_irq_vectors_${pair%=*}_exit cpu=. vector=${pair#*=}$"
	done

	has "^timer_hrtimer_expire_entry cpu=. hrtimer=$POINTER now=$N function=$POINTER expires=$N$"
	has "^timer_hrtimer_expire_exit cpu=. hrtimer=$POINTER$"
	has "^timer_hrtimer_cancel cpu=. hrtimer=$POINTER$"
	has "^timer_hrtimer_start cpu=. hrtimer=$POINTER function=$POINTER expires=$N softexpires=$N mode="
	# A sleep has 50 us of slack.
	awk -F'[ =]' '/^timer_hrtimer_start/ && $9 - $11 == 50000 { found = 1 }
		END { exit !found }' text
}

test_block_requests_have_device_sector_and_direction() {
	modprobe null_blk nr_devices=1 gb=1
	echo mq-deadline >/sys/block/nullb0/queue/scheduler
	cat /sys/block/nullb0/dev >"$OUT/dev"
	record -e 'block_*' -- bash -ec 'provoke merge /dev/nullb0
		dd if=/dev/nullb0 of=/dev/null bs=8k skip=5 count=1 iflag=direct'
}

verify_block_requests_have_device_sector_and_direction() {
	IFS=: read -r major minor <dev
	dev="cpu=. dev=$((major << 20 | minor))"
	events >text
	for event in insert issue; do
		has "^block_rq_$event $dev sector=80 nr_sector=16 bytes=8192 tid=$N rwbs=(4|36) comm=$COMM request=$POINTER bio=$POINTER diskname=\"nullb0\"$"
	done
	has "^block_rq_complete $dev sector=80 nr_sector=16 error=0 rwbs=(4|36) request=$POINTER bytes_left=0$"
	has "^block_bio_frontmerge $dev sector=1008 nr_sector=8 rwbs=(33|0x21) tid=$N comm=\"provoke\"$"
	has "^block_rq_complete $dev sector=1000 nr_sector=24 error=0 rwbs=(33|0x21) "
}

# Nothing listens, so a SYN is answered by a reset and a datagram by ICMP.
test_packets_have_their_ip_and_transport_headers() {
	record -e 'net_*' -- bash -c 'for host in 127.0.0.9 ::1; do
		: </dev/tcp/$host/4660; echo hello >/dev/udp/$host/4661; done; true'
}

verify_packets_have_their_ip_and_transport_headers() {
	events >text
	for event in net_dev_queue net_if_receive_skb; do
		start="^$event cpu=. skbaddr=$POINTER len=$N name=\"lo\" network_header_type=\( \"_?ipv"
		for version in 4 6; do
			has "$start$version.* dest_port=4660 seq=$N ack_seq=0 data_offset=10 reserved=0 flags=(0x)?2 window_size=$N checksum=.* urg_ptr=0$"
			has "$start$version.*\"_?udp\".* dest_port=4661 "
		done
		has "${start}4.*=127 .*=9 \].*\"_?tcp\""
		has "${start}4.*\"_?icmp\".* type=3 code=3"
	done
	seq=$(grep -m 1 -oP 'dest_port=4660 seq=\K\d+' text)
	has "^net_if_receive_skb .* source_port=4660 .* ack_seq=$(((seq + 1) % 2 ** 32)) .* flags=(20|0x14) "
	assert_eq "$(decode1 trace | wc -l)" "$(wc -l <text)"
}

test_memory_rcu_and_cpu_frequency_are_recorded() {
	load_test_module
	record -e 'kmem_*,rcu_utilization,power_*' -- bash -c '
		emit frequency 1234000; emit allocate 3001; /bin/true'
}

verify_memory_rcu_and_cpu_frequency_are_recorded() {
	events >text
	has '^power_cpu_frequency cpu=. state=1234000 cpu_id=1$'
	has "^kmem_mm_page_alloc cpu=. page=$POINTER pfn=[0-9]{3,6} order=0 gfp_flags=\w+ migratetype=[0-2]$"
	has "^kmem_mm_page_free cpu=. page=$POINTER pfn=[0-9]{3,6} order=0$"
	has '^rcu_utilization cpu=. s="Start context switch"$'
	object=$(grep -m 1 -oP " ptr=$POINTER(?= bytes_req=3001 bytes_alloc=$N gfp_flags=0xCC0 node=-1$)" text)
	has "^kmem_kfree cpu=. call_site=$POINTER$object$"
}

test_state_dump_lists_processes_and_devices() {
	modprobe loop
	sleep 600 &
	wait_for "grep -q '(sleep) S' /proc/$!/stat"
	echo "$! $BASHPID" >"$OUT/ids"
	record -e 'lttng_statedump_*' -- true
}

verify_state_dump_lists_processes_and_devices() {
	read -r tid parent <ids
	events >text
	assert_match '^lttng_statedump_start ' "$(head -n 1 text)"
	assert_match '^lttng_statedump_end ' "$(tail -n 1 text)"
	has "^lttng_statedump_process_state cpu=. tid=$tid pid=$tid ppid=$parent name=\"sleep\" type=0 mode=5 submode=0 status=5 cpu=[01] file_table_address=$POINTER$"
	has '^lttng_statedump_process_state cpu=. tid=2 pid=2 ppid=0 name="kthreadd" type=1 '
	has "^lttng_statedump_block_device cpu=. dev=$((7 << 20)) diskname=\"loop0\"$"
	has '^lttng_statedump_network_interface cpu=. name="lo" address_ipv4=(0x7F000001|2130706433)$'
}
