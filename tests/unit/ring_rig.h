/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One ring with its writers, its clock and its reader.
 *
 * The reader copies each packet the moment that it is published, so even in
 * overwrite mode the stream holds all that was recorded. rig_finish() compares
 * that stream with a log of what the writers did.
 */
#ifndef _KTRAIL_TEST_RING_RIG_H
#define _KTRAIL_TEST_RING_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ring.h"

#define RIG_PACKET_SIZE 256
#define RIG_PACKET_ROOM (RIG_PACKET_SIZE - sizeof(struct ktrail_packet) - 1)
#define RIG_MAX_WRITES 40000
#define RIG_CPU 3

/*
 * A payload is a 32-bit number, an 8-bit length and that many bytes of fill,
 * except with these ids: one has none, and one is aligned behind a context.
 */
#define RIG_MIN_PAYLOAD 5
#define RIG_ID_EMPTY 0
#define RIG_ID_PLAIN 1
#define RIG_ID_ALIGNED 2
#define RIG_CONTEXT_SIZE 3
#define RIG_ALIGN 8

struct rig_config {
	int header_type;
	bool overwrite;
	bool slow; /* never try the fast path */
	bool no_poison; /* leave the packets that were read in the ring */
	unsigned int packets;
};

struct rig_write {
	u32 id;
	u32 size;
	bool recorded;
	u64 time;
	u64 position; /* of its end, if it was recorded */
	u64 began, ended; /* in steps of the rig */
	u32 header_size; /* as rig_finish() decoded it */
};

struct rig {
	struct rig_config config;
	struct ktrail_ring *ring;

	/* Runs before each shared access, those that it causes included. */
	void (*interrupt)(void);
	unsigned int level; /* operations in progress */
	u64 clock; /* the last reading */
	u64 tick; /* what each reading adds */

	struct rig_write writes[RIG_MAX_WRITES];
	u32 nr_writes, nr_dropped, nr_fast;
	u8 stream[RIG_MAX_WRITES * RIG_PACKET_SIZE];
	size_t stream_size;
	u32 nr_packets;
	u32 nr_skipped; /* sequence numbers, which the stream closes up */

	/* Private to the rig. */
	u64 step, highest_clock, commit, woken;
	size_t released_size;
	bool reading;
};

extern struct rig rig;

/* Both header types, both modes, both paths, and rings of 2 and 4 packets. */
#define RIG_CONFIGS 16
struct rig_config rig_config(unsigned int index);

void rig_start(struct rig_config config);
const struct rig_write *rig_write(u32 id, u32 size);
void rig_flush(void);
/* Hands every closed packet back. In overwrite mode it does nothing. */
void rig_release(void);
/* Writes until exactly @room more bytes fit in the open packet. */
void rig_leave_room(u32 room);
/* Adds an event whose packet has the final loss count, then checks it all. */
void rig_finish(void);

static inline u8 rig_fill(u32 number, u32 index)
{
	return number * 7 + index + 1;
}

/* ring_check.c */
void rig_check_stream(void);

#endif
