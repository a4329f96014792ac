/* SPDX-License-Identifier: GPL-2.0 */
/* What the stress test and the benchmark share: a ring, and a probe for it. */
#ifndef KTRAIL_NATIVE_H
#define KTRAIL_NATIVE_H

#include <err.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "ring.h"

#define EVENT_ID 1

static __always_inline u64 read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static inline struct ktrail_ring *new_ring(u64 size, u32 packet_size,
					   bool overwrite)
{
	void *ring = mmap(NULL, RING_DATA_OFFSET + size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (ring == MAP_FAILED)
		err(1, "cannot allocate a ring");
	ring_init(ring, size, packet_size, overwrite);
	return ring;
}

/* Binds this thread to the @nth of the CPUs that it may use. */
static inline void take_cpu(int nth)
{
	cpu_set_t set;
	int cpu = 0;

	if (sched_getaffinity(0, sizeof(set), &set) || CPU_COUNT(&set) < 2)
		errx(1, "this needs two CPUs");
	while (!CPU_ISSET(cpu, &set) || nth--)
		cpu++;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

/* The two paths of a probe, as ring.h lays them out. */
static __always_inline bool write_ordinary(struct ktrail_ring *ring, u64 now,
					   const void *payload, u32 size)
{
	void *at;
	u64 end;

	if (unlikely(ring_busy(ring)))
		return false;
	if (unlikely(!ring_try_reserve(ring, KTRAIL_COMPACT1, EVENT_ID, size,
				       now, &at, &end))) {
		ring_publish(ring);
		return false;
	}
	memcpy(at, payload, size);
	if (unlikely(!ring_try_commit(ring, end)))
		ring_publish(ring);
	return true;
}

static inline bool write_general(struct ktrail_ring *ring, const void *payload,
				 u32 size)
{
	const struct ring_request request = {
		.form = KTRAIL_COMPACT1,
		.id = EVENT_ID,
		.payload_size = size,
		.align = 1,
	};
	struct ring_write write;
	bool written = ring_reserve(ring, &request, &write);

	if (written)
		memcpy(write.payload, payload, size);
	ring_commit(ring, &write);
	return written;
}

#endif
