// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "drain/snapshot/history.h"
#include "util/message.h"
#include "walk.h"

/* A reader that is descheduled can be lapped on every packet. */
#define CAPTURE_ATTEMPTS 8

/* The same ring with no writer, so that it is read in the same way. */
static int make_private(struct history *history, const struct ring_view *ring)
{
	struct ring_window *window = &history->window;
	struct ktrail_ring *control;

	control = calloc(1, sizeof(*control) + ring->buffer_size);
	if (!control)
		return fail_no_memory();
	history->copy = control;
	history->view.control = control;
	history->view.data = (const __u8 *)(control + 1);

	for (int i = 0; i < CAPTURE_ATTEMPTS; i++) {
		ring_window_take(ring, window);
		for (__u64 next = window->first; next < window->end; next++) {
			void *slot = (void *)ring_view_packet(&history->view,
							      next);

			/* The older packets would stand before a gap. */
			if (ring_copy_packet(ring, window, next, slot) ==
			    -ESTALE)
				window->first = next + 1;
		}
		if (window->first < window->end ||
		    window->end == KTRAIL_FIRST_SEQUENCE)
			break;
	}
	control->head = window->commit;
	return 0;
}

/*
 * A packet has only a running total, so the losses of the oldest one cannot be
 * told from those before it. Leaving it out makes the count exact.
 */
static void find_loss_before(struct history *history, __u64 precious)
{
	struct ring_window *window = &history->window;
	struct ktrail_packet oldest;

	if (window->first == KTRAIL_FIRST_SEQUENCE ||
	    window->first + 1 >= window->end ||
	    ring_copy_header(&history->view, window, window->first, &oldest))
		return;
	history->lost_before = oldest.events_discarded;
	if (oldest.events_discarded && oldest.timestamp_end < precious)
		window->first++;
}

int history_capture(struct history *history, const struct ring_view *ring,
		    bool private, __u64 precious)
{
	int err = 0;

	*history = (struct history){ .view = *ring };
	history->scratch = malloc(ring->packet_size);
	if (!history->scratch)
		return fail_no_memory();
	if (private)
		err = make_private(history, ring);
	else
		ring_window_take(ring, &history->window);
	if (!err)
		find_loss_before(history, precious);
	return err;
}

void history_free(struct history *history)
{
	free(history->scratch);
	free(history->copy);
}

static unsigned int alignment_of(const struct field *field)
{
	unsigned int bits = field->align;

	for (__u32 i = 0; i < field->nr_children; i++)
		bits = MAX(bits, alignment_of(&field->children[i]));
	return bits;
}

/* Records keep their padding only if they move by a multiple of this. */
static size_t step_of(const struct channel *channel)
{
	unsigned int bits = MAX(alignment_of(&channel->context), 8);

	for (size_t i = 0; i < channel->nr_events; i++)
		bits = MAX(bits, alignment_of(&channel->events[i].payload));
	return bits / 8;
}

/* Takes the records before @since out of @packet. -ENODATA if that is all. */
static int trim(const struct channel *channel, struct ktrail_packet *packet,
		__u64 since)
{
	size_t size = packet->content_size / 8, step = step_of(channel);
	struct walk_record record;
	struct walk walk;
	int ret;

	walk_init(&walk, channel, packet, size);
	do {
		ret = walk_next(&walk, &record);
		if (ret <= 0)
			return ret ? -EBADMSG : -ENODATA;
	} while (record.time < since ||
		 (record.begin - sizeof(*packet)) % step);

	memmove(packet + 1, (char *)packet + record.begin, size - record.begin);
	/* A compact header counts from here. */
	packet->timestamp_begin = record.time;
	packet->content_size = 8 * (sizeof(*packet) + size - record.begin);
	packet->packet_size = packet->content_size;
	return 0;
}

/* Into the scratch space: the header, and the rest if @whole or it is cut. */
static int load(struct history *history, __u64 sequence, __u64 since,
		bool whole)
{
	const struct ring_window *window = &history->window;
	struct ktrail_packet *packet = history->scratch;
	int err = ring_copy_header(&history->view, window, sequence, packet);

	if (err)
		return err;
	if (packet->timestamp_end < since)
		return -ERANGE;
	if (whole || packet->timestamp_begin < since)
		err = ring_copy_packet(&history->view, window, sequence,
				       packet);
	if (!err && packet->timestamp_begin < since)
		err = trim(history->channel, packet, since);
	return err;
}

__u64 history_size(struct history *history, __u64 since, size_t overhead)
{
	const struct ring_window *window = &history->window;
	__u64 size = 0;

	for (__u64 next = window->first; next < window->end; next++)
		if (!load(history, next, since, false))
			size += history->scratch->packet_size / 8 + overhead;
	/* Losses add an empty packet at either end. */
	if (window->lost > history->lost_before)
		size += 2 * (sizeof(struct ktrail_packet) + overhead);
	return size;
}

static int count_events(const struct history *history,
			struct history_totals *run)
{
	const struct ktrail_packet *packet = history->scratch;
	struct walk_record record;
	struct walk walk;
	int ret;

	walk_init(&walk, history->channel, packet, packet->content_size / 8);
	while ((ret = walk_next(&walk, &record)) > 0) {
		run->first = MIN(run->first, record.time);
		run->events++;
	}
	return ret;
}

/* A stop closes the last packet with the drops that came after the freeze. */
static __u64 own_losses(const struct history *history, __u64 total)
{
	total = MIN(total, history->window.lost);
	return MAX(total, history->lost_before) - history->lost_before;
}

static int store(const struct history *history, struct stream_file *file)
{
	struct ktrail_packet *packet = history->scratch;
	const struct ktrail_packet *batch = packet;

	memcpy(packet->uuid, file->last.uuid, sizeof(packet->uuid));
	packet->events_discarded = own_losses(history,
					      packet->events_discarded);
	return stream_file_append(file, &batch, 1);
}

int history_write(struct history *history, __u64 since,
		  struct stream_file *file, struct history_totals *totals)
{
	const struct ring_window *window = &history->window;
	bool overwritten = window->first > KTRAIL_FIRST_SEQUENCE;
	struct history_totals run = { .first = NEVER };
	int err = 0;

	for (__u64 next = window->first; next < window->end && !err; next++) {
		err = load(history, next, since, true);
		if (err == -ERANGE)
			history->lost_before =
				history->scratch->events_discarded;
		if (err == -ERANGE || err == -ENODATA) {
			overwritten = false;
			err = 0;
		} else if (err == -ESTALE) {
			overwritten = true;
			run = (struct history_totals){ .first = NEVER };
			err = stream_file_reset(file);
		} else if (err || count_events(history, &run)) {
			err = fail(EBADMSG,
				   "packet %llu of stream %s is damaged", next,
				   file->name);
		} else {
			err = store(history, file);
		}
	}
	if (!err && window->time >= since)
		err = stream_file_finish(
			file, own_losses(history, window->lost), window->time);

	totals->events += run.events;
	totals->lost += file->last.events_discarded;
	totals->bytes += file->size;
	totals->first = MIN(totals->first, run.first);
	if (overwritten)
		totals->complete_from = MAX(totals->complete_from,
					    MIN(run.first, window->time));
	return err;
}
