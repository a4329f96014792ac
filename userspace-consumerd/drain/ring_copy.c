// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "drain/ring_copy.h"
#include "output/stream_file.h"

#define MAX_TRIES 100000

static __u64 load(const __u64 *shared)
{
	return __atomic_load_n(shared, __ATOMIC_RELAXED);
}

/* The oldest packet whose slot the writer has not claimed again. */
static __u64 oldest_packet(const struct ring_view *view)
{
	__u64 opened = howmany(load(&view->control->head), view->packet_size);
	__u64 slots = view->buffer_size / view->packet_size;

	return MAX(opened, slots + KTRAIL_FIRST_SEQUENCE) - slots;
}

/* What a frozen ring drops lies beyond its last record. */
static __u64 lost_before_freeze(const struct ring_view *view)
{
	__u64 frozen, lost;
	int tries = 0;

	/* Under a flood both rise all the time, frozen_lost first. */
	do {
		frozen = load(&view->control->frozen_lost);
		/* Both pair with the writer's barrier between the two counts. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		lost = ring_view_lost(view);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (frozen != load(&view->control->frozen_lost) &&
		 ++tries < MAX_TRIES);
	return MAX(lost, frozen) - frozen;
}

void ring_window_take(const struct ring_view *view, struct ring_window *window)
{
	__u64 time, nested_time;

	/* First, so that the time and the loss count cover all below it. */
	window->commit = ring_view_commit(view);
	time = load(&view->control->time);
	nested_time = load(&view->control->nested_time);
	window->time = MAX(time, nested_time);
	window->lost = lost_before_freeze(view);
	window->first = oldest_packet(view);
	window->end = howmany(window->commit, view->packet_size);
}

static int copy_up_to(const struct ring_view *view,
		      const struct ring_window *window, __u64 sequence,
		      struct ktrail_packet *copy, size_t room)
{
	const struct ktrail_packet *packet = ring_view_packet(view, sequence);
	bool open = sequence == window->commit / view->packet_size;
	__u64 size = open ? window->commit % view->packet_size :
			    packet->packet_size / 8;

	/* The size may be torn, and is only bounded until the check below. */
	memcpy(copy, packet, MIN(MAX(size, sizeof(*copy)), room));

	/*
	 * Pairs with the writer's barrier after it moves head: if the copy saw
	 * any byte of a later lap, this load sees the head that claimed it.
	 */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (sequence < oldest_packet(view))
		return -ESTALE;

	if (open) {
		copy->timestamp_end = window->time;
		copy->content_size = 8 * size;
		copy->packet_size = 8 * size;
		copy->events_discarded = window->lost;
	}
	if (copy->magic != KTRAIL_PACKET_MAGIC ||
	    copy->packet_seq_num != sequence ||
	    !packet_size_is_valid(copy, view->packet_size))
		return -EBADMSG;
	return 0;
}

int ring_copy_packet(const struct ring_view *view,
		     const struct ring_window *window, __u64 sequence,
		     struct ktrail_packet *copy)
{
	return copy_up_to(view, window, sequence, copy, view->packet_size);
}

int ring_copy_header(const struct ring_view *view,
		     const struct ring_window *window, __u64 sequence,
		     struct ktrail_packet *copy)
{
	return copy_up_to(view, window, sequence, copy, sizeof(*copy));
}
