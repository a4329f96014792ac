/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring's environment in a process, with the barriers that it has in the
 * kernel. A thread stands for a CPU, and its signals for interrupts.
 */
#ifndef _KTRAIL_NATIVE_RING_ENV_H
#define _KTRAIL_NATIVE_RING_ENV_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/cdefs.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#define RING_DATA_OFFSET 4096

/* Each program has its own. */
u64 native_clock(void);
#define ring_clock(ring) native_clock()

#define ring_load(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define ring_load_operand(p) ring_load(p)
#define ring_store(p, value)                                  \
	do {                                                  \
		__atomic_signal_fence(__ATOMIC_SEQ_CST);      \
		__atomic_store_n(p, value, __ATOMIC_RELAXED); \
		__atomic_signal_fence(__ATOMIC_SEQ_CST);      \
	} while (0)

#define ring_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define ring_store_release(p, value) \
	__atomic_store_n(p, value, __ATOMIC_RELEASE)
#define ring_write_barrier() __atomic_thread_fence(__ATOMIC_RELEASE)
#define ring_full_barrier() __atomic_thread_fence(__ATOMIC_SEQ_CST)

static inline bool ring_local_cmpxchg(u64 *p, u64 old, u64 new)
{
	bool done;

#ifdef __x86_64__
	/* As in the kernel, with no LOCK prefix. */
	asm volatile("cmpxchgq %3, %1"
		     : "=@ccz"(done), "+m"(*p), "+a"(old)
		     : "r"(new)
		     : "memory");
#else
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	done = __atomic_compare_exchange_n(p, &old, new, false,
					   __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
#endif
	return done;
}

static inline void ring_local_inc(u64 *p)
{
	u64 old;

	do
		old = ring_load(p);
	while (!ring_local_cmpxchg(p, old, old + 1));
}

#endif
