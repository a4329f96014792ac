# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: the_page_works_in
# The page, in one start of Chromium. check_page.py has a function for each behaviour.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

make_text_trace() {
	fake text <<-'END'
		0 0 switch idle:0 a:1
		100000 0 wake b:2 0
		101000 0 switch a:1 b:2
		400000 0 switch b:2 <!--<script>:9
		500000 0 wake </script>:7 0
		540000 0 switch <!--<script>:9 </script>:7
		1000000 0 kernel_panic 'message=<img src=x onerror=alert(1)>'
	END
}

# worker waits for journal, which waits for an interrupt. Then come a loss and a crash.
make_story_trace() {
	local dump='0 0 lttng_statedump_process_state'

	fake story recovered=1 <<-END
		$dump tid=10 pid=10 ppid=1 name=worker status=5
		$dump tid=11 pid=10 ppid=1 name=journal status=5
		0 0 syscall_exit_ioctl ret=0
		0 0 irq_softirq_entry vec=1
		0 0 irq_softirq_exit vec=1
		0 0 x86_irq_vectors_local_timer_entry vector=1
		0 0 x86_irq_vectors_local_timer_exit vector=1
		0 0 switch idle:0 worker:10
		0 1 switch idle:0 journal:11
		1 0 reopen 0
		1 1 reopen 0
		10000 0 syscall_entry_openat filename=/secret
		50000 0 syscall_exit_openat ret=-2
		50000 0 syscall_entry_read fd=3
		90000 0 syscall_exit_read ret=512
		90000 0 syscall_entry_mmap len=1
		99000 0 syscall_exit_mmap ret=123456789
		100000 0 syscall_entry_futex op=0
		100000 0 switch worker:10 idle:0
		110000 1 syscall_entry_fsync fd=3
		110000 1 switch journal:11 idle:0
		380000 1 irq_handler_entry irq=9 name=disk
		380000 1 sched_waking comm=journal tid=11 target_cpu=1
		380010 1 irq_handler_exit irq=9 ret=1
		381000 1 switch idle:0 journal:11
		390000 1 syscall_exit_fsync ret=0
		400000 1 sched_waking comm=worker tid=10 target_cpu=0
		401000 0 switch idle:0 worker:10
		402000 0 syscall_exit_futex ret=0
		500000 1 switch journal:11 brief:20
		500020 1 switch brief:20 idle:0
		600000 1 mark text=before
		600000 1 irq_softirq_entry vec=1
		600000 1 irq_softirq_exit vec=1
		650000 1 close 30
		700000 1 mark text=after
		701000 1 reopen 0
		800000 0 syscall_entry_ioctl fd=3
		1000000 0 kernel_panic message=doom
	END
}

# More spans than a page keeps.
make_large_trace() {
	awk 'BEGIN {
		print 0, 0, "wake a:1 0"
		for (t = 10; t < 1400000; t += 20)
			print t, 0, "switch b:2 a:1\n" t + 10, 0, "switch a:1 b:2"
	}' | fake large
}

# 64 CPUs, and 5,000 tasks: a process of 1,000 threads, and 1,000 processes of 4.
make_wide_trace() {
	awk 'function task(i) { return (i < 1000 ? "java" : "job" int(i / 4)) ":" 1000 + i }
	BEGIN {
		srand(1)
		for (i = 0; i < 5000; i++) {
			split(task(i), part, ":")
			print 0, 0, "lttng_statedump_process_state tid=" part[2],
				"pid=" (i < 1000 ? 1000 : 1000 + i - i % 4), "ppid=1 name=" part[1], "status=5"
		}
		for (cpu = 0; cpu < 64; cpu++)
			for (turn = 0; turn < 160; turn++) {
				i = cpu + 64 * (turn % int((5063 - cpu) / 64))
				t = 10 + 6000 * turn + int(1000 * rand())
				print t, cpu, "wake", task(i), cpu
				print t + int(500 * rand()), cpu, "switch idle:0", task(i)
				print t + 600 + int(4000 * rand()), cpu, "switch", task(i), "idle:0"
			}
	}' | fake wide
}

host_the_page_works_in_a_browser() {
	local name

	for name in text story large wide; do
		"make_${name}_trace"
		ktrail report "$name" --html "$name.html"
	done
	(($(stat -c %s large.html) < 3000000)) || fail "nothing was summarised"
	"$ROOT/scripts/setup" browser
	support check_page
}
