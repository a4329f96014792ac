// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "drain/ring_copy.h"
#include "util/message.h"
#include "walk.h"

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

void ring_window_take(const struct ring_view *view, struct ring_window *window)
{
	__u64 time, nested_time;

	/* First, so that the time and the loss count cover all below it. */
	window->commit = ring_view_commit(view);
	time = load(&view->control->time);
	nested_time = load(&view->control->nested_time);
	window->time = MAX(time, nested_time);
	window->lost = ring_view_lost(view);
	window->first = oldest_packet(view);
	window->end = howmany(window->commit, view->packet_size);
}

int ring_copy_packet(const struct ring_view *view,
		     const struct ring_window *window, __u64 sequence,
		     struct ktrail_packet *copy)
{
	const struct ktrail_packet *packet = ring_view_packet(view, sequence);
	bool open = sequence == window->commit / view->packet_size;
	__u64 size = open ? window->commit % view->packet_size :
			    packet->packet_size / 8;

	/* The size may be torn, and is only bounded until the check below. */
	memcpy(copy, packet, MIN(MAX(size, sizeof(*copy)), view->packet_size));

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

static int count_events(const struct channel *channel,
			const struct ktrail_packet *packet, __u64 *events)
{
	struct walk_record record;
	struct walk walk;
	int ret;

	walk_init(&walk, channel, packet, packet->content_size / 8);
	while ((ret = walk_next(&walk, &record)) > 0)
		++*events;
	return ret;
}

int ring_copy_to_file(const struct ring_view *view,
		      const struct ring_window *window,
		      const struct channel *channel, struct stream_file *file,
		      __u64 *events)
{
	struct ktrail_packet *copy = malloc(view->packet_size);
	const struct ktrail_packet *packet = copy;
	int err = copy ? 0 : fail_no_memory();

	*events = 0;
	for (__u64 next = window->first; next < window->end && !err; next++) {
		err = ring_copy_packet(view, window, next, copy);
		if (err == -ESTALE) {
			/* The older packets would stand before a gap. */
			*events = 0;
			err = stream_file_reset(file);
		} else if (err || count_events(channel, copy, events)) {
			err = fail(EBADMSG,
				   "packet %llu of stream %s is damaged", next,
				   file->name);
		} else {
			err = stream_file_append(file, &packet, 1);
		}
	}
	free(copy);
	return err ?: stream_file_finish(file, window->lost, window->time);
}
