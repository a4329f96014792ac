/* SPDX-License-Identifier: GPL-2.0 */
/* The events of ring-stress, and what a packet of them must look like. */
#ifndef KTRAIL_STRESS_CHECK_H
#define KTRAIL_STRESS_CHECK_H

#include "native.h"

#define NR_CONTEXTS KTRAIL_MAX_NESTING
#define MAX_FILL 60

#define require(condition)                                                \
	do {                                                              \
		if (!(condition))                                         \
			errx(1, "%s:%d: %s is false", __FILE__, __LINE__, \
			     #condition);                                 \
	} while (0)

/* All of it follows from the number and the context. */
struct payload {
	u32 number; /* of the records that this context has written */
	u8 context;
	u8 fill[MAX_FILL];
} __attribute__((packed));

/* What the next packet must go on from. */
struct progress {
	u64 time, lost;
	u32 next[NR_CONTEXTS];
	u32 unknown; /* a bit for each context whose next number may be any */
};

/* Returns its size. */
static inline u32 payload_make(struct payload *payload, u8 context, u32 number)
{
	u32 hash = (number * NR_CONTEXTS + context) * 2654435761U;

	payload->number = number;
	payload->context = context;
	memset(payload->fill, hash >> 24, MAX_FILL);
	return offsetof(struct payload, fill) + (hash >> 8) % MAX_FILL;
}

/* These two return the address of what follows. */
static inline const u8 *check_header(const u8 *at, struct progress *progress)
{
	const u64 mask = ktrail_max_gap(KTRAIL_COMPACT1);
	enum ktrail_header_form form = KTRAIL_EXTENDED1;
	u8 expected[KTRAIL_EXTENDED1];
	u64 time;
	u32 word, low;

	memcpy(&word, at, sizeof(word));
	low = KTRAIL_NATIVE_BIG_ENDIAN ? word : word >> KTRAIL_TYPE1_ID_BITS;
	if (word == ktrail_type1_word(EVENT_ID, low)) {
		form = KTRAIL_COMPACT1;
		time = progress->time + ((low - progress->time) & mask);
	} else {
		memcpy(&time, at + form - sizeof(time), sizeof(time));
	}
	ktrail_put_header(expected, form, EVENT_ID, time);
	require(!memcmp(at, expected, form));
	require(time >= progress->time);
	progress->time = time;
	return at + form;
}

static inline const u8 *check_payload(const u8 *at, struct progress *progress)
{
	const struct payload *found = (const void *)at;
	struct payload expected;
	u32 context = found->context, size;

	require(context < NR_CONTEXTS);
	if (progress->unknown & 1U << context)
		progress->next[context] = found->number;
	progress->unknown &= ~(1U << context);
	size = payload_make(&expected, context, progress->next[context]++);
	require(!memcmp(found, &expected, size));
	return at + size;
}

static inline void check_packet(const struct ktrail_packet *packet,
				u64 sequence, struct progress *progress)
{
	const u8 *at = (const u8 *)(packet + 1);
	const u8 *end = (const u8 *)packet + packet->content_size / 8;

	require(packet->magic == KTRAIL_PACKET_MAGIC);
	require(packet->packet_seq_num == sequence);
	require(packet->timestamp_begin >= progress->time);
	require(packet->events_discarded >= progress->lost);
	require(at < end);

	progress->time = packet->timestamp_begin;
	while (at < end)
		at = check_payload(check_header(at, progress), progress);
	require(at == end);
	require(packet->timestamp_end >= progress->time);
	progress->time = packet->timestamp_end;
	progress->lost = packet->events_discarded;
}

#endif
