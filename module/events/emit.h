/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two ways from a probe into a ring. Both need preemption off.
 *
 * An event of known size is written in place by its probe. Every other one, and
 * one that the ring's ordinary path turns away, is built in a scratch buffer
 * and copied by kt_emit(). So a string is measured and copied only once.
 */
#ifndef _KTRAIL_EMIT_H
#define _KTRAIL_EMIT_H

#include <linux/sizes.h>

#include "event.h"

/* The largest payload. */
#define KT_SCRATCH_SIZE SZ_16K

int kt_scratch_init(void);
void kt_scratch_exit(void);

/*
 * Returns a buffer that kt_scratch_put() must give back. NULL if the event is
 * off, or if writers nest too deep, which counts as a loss.
 */
void *kt_scratch_get(struct kt_event *event);
void kt_scratch_put(void);

void kt_emit(struct kt_event *event, const void *payload, size_t size);

/* Counts an event that could not be built. */
void kt_emit_lost(struct kt_event *event);

/* Copies a kernel string, cut to @size with its NUL. Returns the end. */
void *kt_put_string(void *at, const char *text, size_t size);

void kt_publish(struct kt_event *event);

static __always_inline bool kt_event_on(struct kt_event *event)
{
	return READ_ONCE(event->mode) != KT_MODE_OFF;
}

struct kt_slot {
	struct ktrail_ring *ring;
	void *at;
	u64 end;
};

static __always_inline bool kt_try_reserve(struct kt_event *event,
					   enum ktrail_header_form form,
					   u64 now, size_t size,
					   struct kt_slot *slot)
{
	slot->ring = this_cpu_read(event->cpus->ring);
	if (unlikely(ring_busy(slot->ring)))
		return false;
	if (likely(ring_try_reserve(slot->ring, form, event->id, size, now,
				    &slot->at, &slot->end)))
		return true;
	kt_publish(event);
	return false;
}

static __always_inline void kt_commit(struct kt_event *event,
				      struct kt_slot *slot)
{
	if (unlikely(!ring_try_commit(slot->ring, slot->end)))
		kt_publish(event);
}

/* The clock comes first, so that few registers must survive its call. */
#define __kt_write_as(event, form, size, fill, ...)                            \
	({                                                                     \
		u64 __now = ring_clock();                                      \
		struct kt_slot __slot;                                         \
		bool __ok = kt_try_reserve(event, form, __now, size, &__slot); \
                                                                               \
		if (likely(__ok)) {                                            \
			fill(__slot.at, __VA_ARGS__);                          \
			kt_commit(event, &__slot);                             \
		}                                                              \
		__ok;                                                          \
	})

/*
 * Has fill(at, ...) write @size bytes straight into the ring. False if that was
 * not possible, and the event must take the other way.
 */
#define kt_write_in_place(event, size, fill, ...)                            \
	({                                                                   \
		u8 __mode = READ_ONCE((event)->mode);                        \
		bool __done = false;                                         \
                                                                             \
		if (likely(__mode == KTRAIL_COMPACT1))                       \
			__done = __kt_write_as(event, KTRAIL_COMPACT1, size, \
					       fill, __VA_ARGS__);           \
		else if (likely(__mode == KTRAIL_COMPACT2))                  \
			__done = __kt_write_as(event, KTRAIL_COMPACT2, size, \
					       fill, __VA_ARGS__);           \
		likely(__done);                                              \
	})

/* Has fill(at, ...) build the payload and return its end, then emits it. */
#define kt_write_copy(event, fill, ...)                                  \
	do {                                                             \
		void *__buffer = kt_scratch_get(event);                  \
                                                                         \
		if (__buffer) {                                          \
			kt_emit(event, __buffer,                         \
				fill(__buffer, __VA_ARGS__) - __buffer); \
			kt_scratch_put();                                \
		}                                                        \
	} while (0)

#endif
