// SPDX-License-Identifier: GPL-2.0
/*
 * usage: abi-triggers CASE
 *
 * Checks both kinds of trigger, and the session that takes a snapshot's state
 * dump. It needs two CPUs.
 */

#include <sched.h>

#include "abi_test.h"

#define CALLS 5000

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	WORKS(sched_setaffinity(0, sizeof(set), &set));
}

static void switch_cpu1(const char *online)
{
	int fd = WORKS(open("/sys/devices/system/cpu/cpu1/online", O_WRONLY));

	WORKS(write(fd, online, 1));
	close(fd);
}

static void add_channel(int fd, __u32 id)
{
	struct ktrail_channel channel = { .name = { 'a' + id },
					  .buffer_size = BUFFER,
					  .packet_size = PAGE };

	WORKS(ioctl(fd, KTRAIL_IOC_ADD_CHANNEL, &channel));
	WORKS(CALL(fd, ENABLE, enable, .name = "syscall_entry_getppid",
		   .channel = id));
}

/* A session whose trigger has fired, and which has no ring for CPU 1 yet. */
static int fire(__u32 session_flags, __u32 trigger_flags)
{
	struct ktrail_trigger_status trigger = {};
	int fd = open_device();

	run_on(0);
	switch_cpu1("0");
	WORKS(CALL(fd, CREATE, create, .name = "abi",
		   session_flags | KTRAIL_SESSION_OVERWRITE |
			   KTRAIL_SESSION_TRANSIENT));
	add_channel(fd, 0);
	WORKS(CALL(fd, ENABLE, enable, .name = "syscall_entry_getpgid",
		   .flags = trigger_flags));
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	getpgid(0);
	while (!failures && trigger.state != KTRAIL_TRIGGER_FROZEN) {
		poll(NULL, 0, 10);
		WORKS(ioctl(fd, KTRAIL_IOC_TRIGGER_STATUS, &trigger));
	}
	switch_cpu1("1");
	add_channel(fd, 1);
	return fd;
}

static const struct ktrail_ring *map_ring(int fd, __u32 channel, __u32 cpu)
{
	int stream = WORKS(CALL(fd, OPEN_STREAM, open_stream,
				.channel = channel, .cpu = cpu));

	return map(stream, PAGE, PROT_READ, MAP_SHARED, 0);
}

static void make_calls(int cpu)
{
	run_on(cpu);
	for (int i = 0; i < CALLS; i++)
		getppid();
}

static void freeze(void)
{
	int fd = fire(0, KTRAIL_ENABLE_TRIGGER);

	for (int i = 0; i < 4; i++) {
		const struct ktrail_ring *ring = map_ring(fd, i / 2, i % 2);
		__u64 head = ring->head, lost = ring->lost;

		make_calls(i % 2);
		HOLDS(ring->buffer_size == BUFFER && ring->head == head);
		HOLDS(ring->lost >= lost + CALLS);
	}
	WORKS(ioctl(fd, KTRAIL_IOC_REARM, &(__u64){ KTRAIL_MAX_DELAY }));
	make_calls(1);
	HOLDS(map_ring(fd, 1, 1)->events >= CALLS);
}

static void keep(void)
{
	int fd = fire(KTRAIL_SESSION_SPARE,
		      KTRAIL_ENABLE_TRIGGER | KTRAIL_ENABLE_KEEP);
	struct ktrail_channel_status status = {};
	const struct ktrail_kept *kept = NULL;

	for (int i = 0; i < 4; i++) {
		const struct ktrail_ring *ring = map_ring(fd, i / 2, i % 2);

		kept = (const void *)ring + KTRAIL_KEPT_OFFSET;
		make_calls(i % 2);
		HOLDS(ring->buffer_size == 2 * BUFFER);
		HOLDS(kept->until && kept->end);
		HOLDS(ring->events >= CALLS && !ring->lost);
	}
	WORKS(ioctl(fd, KTRAIL_IOC_CHANNEL_STATUS, &status));
	HOLDS(status.channel.buffer_size == BUFFER);
	WORKS(ioctl(fd, KTRAIL_IOC_REARM, &(__u64){ KTRAIL_MAX_DELAY }));
	HOLDS(!kept->until && !kept->end);

	REFUSED(EINVAL, CALL(fd, ENABLE, enable, .name = "sched_switch",
			     .flags = KTRAIL_ENABLE_KEEP));
	REFUSED(EINVAL, CALL(open_device(), CREATE, create, .name = "discard",
			     KTRAIL_SESSION_SPARE));
}

static void state_only(void)
{
	struct ktrail_status status;
	int fd = open_device();

	run_on(1);
	WORKS(CALL(fd, CREATE, create, .name = "abi",
		   KTRAIL_SESSION_STATE_ONLY | KTRAIL_SESSION_TRANSIENT));
	run_on(0);
	WORKS(CALL(fd, ADD_CHANNEL, channel, .name = "c",
		   .buffer_size = BUFFER));
	WORKS(CALL(fd, ENABLE, enable, .name = "lttng_statedump_end"));
	REFUSED(EOPNOTSUPP, CALL(fd, ENABLE, enable, .name = "sched_switch"));
	REFUSED(EOPNOTSUPP, CALL(fd, ENABLE, enable, .name = "mark"));
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	WORKS(ioctl(fd, KTRAIL_IOC_STATEDUMP));
	WORKS(ioctl(fd, KTRAIL_IOC_STATUS, &status));
	HOLDS(status.nr_streams == 1 && status.state == KTRAIL_STATE_STOPPED);
	HOLDS(map_ring(fd, 0, 1)->events == 1);

	switch_cpu1("0");
	REFUSED(ENODEV, ioctl(fd, KTRAIL_IOC_START));
	switch_cpu1("1");
}

/* Each snapshot starts such a session again, and needs all the mappings. */
static void mappings_again(void)
{
	const struct ktrail_ring *ring;
	int fd = open_device();
	__u64 first;

	run_on(0);
	WORKS(CALL(fd, CREATE, create, .name = "abi",
		   KTRAIL_SESSION_STATE_ONLY | KTRAIL_SESSION_TRANSIENT));
	WORKS(CALL(fd, ADD_CHANNEL, channel, .name = "c",
		   .buffer_size = 1 << 20));
	WORKS(CALL(fd, ENABLE, enable, .name = "user_mapping"));
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	ring = map_ring(fd, 0, 0);
	first = ring->events;
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	HOLDS(first && ring->events > first);
}

static const struct test_case cases[] = {
	{ "freeze", freeze },
	{ "keep", keep },
	{ "state-only", state_only },
	{ "mappings-again", mappings_again },
};

int main(int argc, char **argv)
{
	return run_case(cases, COUNT(cases), argv);
}
