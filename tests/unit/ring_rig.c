// SPDX-License-Identifier: GPL-2.0
/* Drives the ring as ring.h tells its callers to. */

#include <stdlib.h>
#include <string.h>

#include "ring_rig.h"

#define POISON 0xa5

struct rig rig;

struct rig_config rig_config(unsigned int index)
{
	return (struct rig_config){
		.header_type = index & 1 ? 2 : 1,
		.overwrite = index & 2,
		.slow = index & 4,
		.packets = index & 8 ? 4 : 2,
	};
}

void rig_start(struct rig_config config)
{
	size_t size = config.packets * RIG_PACKET_SIZE;

	/* Of the exact size, so that the sanitiser sees a store beyond it. */
	if (!rig.ring || rig.ring->buffer_size != size) {
		free(rig.ring);
		rig.ring = malloc(RING_DATA_OFFSET + size);
		assert_non_null(rig.ring);
	}
	memset(rig.ring, 0, RING_DATA_OFFSET);
	memset((u8 *)rig.ring + RING_DATA_OFFSET, POISON, size);
	ring_init(rig.ring, size, RIG_PACKET_SIZE, config.overwrite);
	memset(rig.ring->uuid, 0x11, sizeof(rig.ring->uuid));
	rig.ring->cpu = RIG_CPU;

	rig.config = config;
	rig.interrupt = NULL;
	rig.level = 0;
	/* The low bits of either header type wrap within a few events. */
	rig.clock = (5ULL << 32) - 40;
	rig.tick = 7;
	rig.highest_clock = 0;
	rig.nr_writes = 0;
	rig.nr_dropped = 0;
	rig.nr_fast = 0;
	rig.nr_packets = 0;
	rig.nr_skipped = 0;
	rig.stream_size = 0;
	rig.released_size = 0;
	rig.commit = rig.ring->commit;
	rig.woken = KTRAIL_FIRST_SEQUENCE;
	rig.reading = false;
}

static struct ktrail_packet *packet_at(u64 sequence)
{
	return ring_at(rig.ring, sequence * RIG_PACKET_SIZE);
}

static void poison(u64 sequence)
{
	if (!rig.config.no_poison)
		memset(packet_at(sequence), POISON, RIG_PACKET_SIZE);
}

static void copy_published_packets(void)
{
	u64 next = KTRAIL_FIRST_SEQUENCE + rig.nr_packets + rig.nr_skipped;
	const struct ktrail_kept *kept = ring_kept(rig.ring);

	assert_in_range(rig.ring->commit, rig.commit, rig.ring->head);
	rig.commit = rig.ring->commit;

	for (; next < rig.commit / RIG_PACKET_SIZE; next++) {
		struct ktrail_packet *copy = (void *)rig.stream +
					     rig.stream_size;
		u64 size = packet_at(next)->content_size / 8;

		if (next >= kept->skipped_first && next < kept->skipped_end) {
			rig.nr_skipped++;
			continue;
		}
		assert_in_range(size, sizeof(struct ktrail_packet),
				RIG_PACKET_SIZE - 1);
		memcpy(copy, packet_at(next), size);
		copy->packet_seq_num -= rig.nr_skipped;
		rig.stream_size += size;
		rig.nr_packets++;
		if (rig.config.overwrite &&
		    rig.ring->head <=
			    (next + rig.config.packets) * RIG_PACKET_SIZE)
			poison(next);
	}
}

void ring_hook(void)
{
	if (rig.reading)
		return;
	if (rig.ring->commit != rig.commit)
		copy_published_packets();
	if (rig.interrupt)
		rig.interrupt();
}

u64 rig_clock(void)
{
	ring_hook();
	rig.clock += rig.tick;
	if (rig.clock > rig.highest_clock)
		rig.highest_clock = rig.clock;
	return rig.clock;
}

void rig_release(void)
{
	u64 produced = rig.ring->commit / RIG_PACKET_SIZE;

	if (rig.config.overwrite)
		return;

	copy_published_packets();
	for (u64 at = rig.ring->consumed; at < produced; at++) {
		size_t size = packet_at(at)->content_size / 8;

		/* A slow reader finds what the quick one did. */
		assert_int_equal(memcmp(packet_at(at),
					rig.stream + rig.released_size, size),
				 0);
		rig.released_size += size;
		poison(at);
	}
	rig.reading = true;
	assert_true(ring_release(rig.ring, produced));
	rig.reading = false;
}

static void wake_if(bool closed)
{
	if (closed)
		rig.woken = rig.ring->commit / RIG_PACKET_SIZE;
}

static void leave(void)
{
	if (--rig.level)
		return;

	/* With no writer left, all is published and the reader was told. */
	copy_published_packets();
	assert_int_equal(rig.ring->nest, 0);
	assert_int_equal(rig.ring->commit, rig.ring->head);
	assert_int_equal(rig.woken, rig.ring->commit / RIG_PACKET_SIZE);
}

static void put_payload(struct rig_write *write, u8 *at)
{
	struct ktrail_ring *ring = rig.ring;
	u64 end = at + write->size - (u8 *)ring_at(ring, 0);
	u32 number = write - rig.writes;

	write->recorded = true;
	write->position = ring->head - (ring->head - end) % ring->buffer_size;
	ring_hook();
	/* The record is still unpublished, whatever came in between. */
	assert_true(ring->commit < write->position);
	if (write->id == RIG_ID_EMPTY)
		return;

	at = ktrail_put(at, u32, number);
	at = ktrail_put(at, u8, write->size - RIG_MIN_PAYLOAD);
	for (u32 i = 0; i < write->size - RIG_MIN_PAYLOAD; i++)
		at[i] = rig_fill(number, i);
}

static bool write_fast(struct rig_write *write, enum ktrail_header_form form)
{
	u64 now = rig_clock(), end;
	void *at;

	if (ring_busy(rig.ring))
		return false;
	if (!ring_try_reserve(rig.ring, form, write->id, write->size, now, &at,
			      &end)) {
		wake_if(ring_publish(rig.ring));
		return false;
	}

	write->time = now;
	put_payload(write, at);
	if (!ring_try_commit(rig.ring, end))
		wake_if(ring_publish(rig.ring));
	rig.nr_fast++;
	return true;
}

static void write_slow(struct rig_write *write, enum ktrail_header_form form)
{
	bool aligned = write->id == RIG_ID_ALIGNED;
	struct ring_request request = {
		.form = form,
		.id = write->id,
		.context_size = aligned ? RIG_CONTEXT_SIZE : 0,
		.payload_size = write->size,
		.align = aligned ? RIG_ALIGN : 1,
	};
	struct ring_write open;

	if (ring_reserve(rig.ring, &request, &open)) {
		write->time = open.time;
		memset(open.context, 'c', request.context_size);
		put_payload(write, open.payload);
	} else {
		rig.nr_dropped++;
	}
	wake_if(ring_commit(rig.ring, &open));
}

const struct rig_write *rig_write(u32 id, u32 size)
{
	enum ktrail_header_form form;
	struct rig_write *write;

	assert_true(rig.nr_writes < RIG_MAX_WRITES);
	write = &rig.writes[rig.nr_writes++];
	*write = (struct rig_write){ .id = id, .size = size };
	form = ktrail_best_form(rig.config.header_type, id);

	write->began = ++rig.step;
	rig.level++;
	if (rig.config.slow || id == RIG_ID_ALIGNED || !write_fast(write, form))
		write_slow(write, form);
	leave();
	write->ended = ++rig.step;
	assert_true(write->time <= rig.highest_clock);
	return write;
}

void rig_flush(void)
{
	rig.level++;
	wake_if(ring_flush(rig.ring));
	leave();
}

void rig_leave_room(u32 room)
{
	rig_flush();
	rig_write(RIG_ID_PLAIN, RIG_PACKET_ROOM - room -
					ktrail_best_form(rig.config.header_type,
							 RIG_ID_PLAIN));
	assert_int_equal(rig.ring->head % RIG_PACKET_SIZE,
			 RIG_PACKET_SIZE - 1 - room);
}

void rig_finish(void)
{
	rig.interrupt = NULL;
	rig_release();
	assert_true(rig_write(RIG_ID_PLAIN, RIG_MIN_PAYLOAD)->recorded);
	rig_flush();
	rig_release();

	assert_int_equal(rig.ring->lost, rig.nr_dropped);
	assert_int_equal(rig.ring->events + rig.ring->nested_events +
				 rig.ring->lost,
			 rig.nr_writes);
	rig_check_stream();
}
