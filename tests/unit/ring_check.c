// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes the rig's stream by the rules of CTF and compares it with the log of
 * writes. It shares no constant or structure with the encoder, on purpose.
 */

#include <string.h>

#include "ring_rig.h"

struct decoder {
	const u8 *packet;
	size_t bit;
	u64 time;
	u64 lost;
	u64 latest_start; /* of the writes decoded so far */
	u32 records;
	u32 next_empty;
};

static u64 take(struct decoder *d, unsigned int bits)
{
	u64 value = 0;

	while (bits) {
		unsigned int used = d->bit % 8,
			     n = bits < 8 - used ? bits : 8 - used;
		unsigned int byte = d->packet[d->bit / 8];

		if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
			value = value << n |
				(byte >> (8 - used - n) & ((1 << n) - 1));
		else
			value = value >> n | (u64)(byte >> used) << (64 - n);
		d->bit += n;
		bits -= n;
	}
	return value;
}

static u64 field(struct decoder *d, unsigned int bits)
{
	u64 value = take(d, bits);

	return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? value :
							value >> (64 - bits);
}

static void advance(struct decoder *d, u64 time)
{
	assert_true(time >= d->time);
	d->time = time;
}

static u32 decode_header(struct decoder *d)
{
	unsigned int id_bits = rig.config.header_type == 1 ? 5 : 16;
	unsigned int time_bits = rig.config.header_type == 1 ? 27 : 32;
	u64 period = 1ULL << time_bits, time;
	u32 id = field(d, id_bits);

	if (id == (1U << id_bits) - 1) {
		d->bit += -d->bit % 8;
		id = field(d, 32);
		time = field(d, 64);
	} else {
		time = d->time / period * period + field(d, time_bits);
		if (time < d->time)
			time += period;
	}
	advance(d, time);
	return id;
}

/* An empty record has no number, so its time has to identify it. */
static struct rig_write *find_empty(struct decoder *d)
{
	struct rig_write *found = NULL;

	for (u32 i = d->next_empty; i < rig.nr_writes; i++) {
		struct rig_write *write = &rig.writes[i];

		if (found && write->began > found->ended)
			break;
		if (write->id != RIG_ID_EMPTY || !write->recorded ||
		    write->header_size)
			d->next_empty += i == d->next_empty;
		else if (write->time == d->time)
			found = write;
	}
	assert_non_null(found);
	return found;
}

static struct rig_write *decode_payload(struct decoder *d, u32 id)
{
	u32 number, length;

	if (id == RIG_ID_EMPTY)
		return find_empty(d);
	if (id == RIG_ID_ALIGNED) {
		assert_int_equal(field(d, 24), 0x636363);
		while (d->bit % (RIG_ALIGN * 8))
			assert_int_equal(field(d, 8), 0);
	}

	number = field(d, 32);
	length = field(d, 8);
	assert_true(number < rig.nr_writes);
	assert_int_equal(length + RIG_MIN_PAYLOAD, rig.writes[number].size);
	for (u32 i = 0; i < length; i++, d->bit += 8)
		if (d->packet[d->bit / 8] != rig_fill(number, i))
			fail_msg("record %u is torn at byte %u", number, i);
	return &rig.writes[number];
}

static void decode_record(struct decoder *d)
{
	size_t start = d->bit;
	u32 id = decode_header(d);
	u32 header_size = (d->bit - start) / 8;
	struct rig_write *write = decode_payload(d, id);

	assert_true(write->recorded);
	assert_int_equal(write->id, id);
	assert_int_equal(write->time, d->time);
	/* Not seen before. */
	assert_int_equal(write->header_size, 0);
	write->header_size = header_size;
	d->records++;

	/* No write lies behind one that began after it had ended. */
	if (id == RIG_ID_EMPTY)
		return;
	assert_true(write->ended > d->latest_start);
	if (write->began > d->latest_start)
		d->latest_start = write->began;
}

static void decode_packet(struct decoder *d, u64 sequence)
{
	u64 end_time, size, lost;

	assert_int_equal(field(d, 32), 0xc1fc1fc1);
	assert_int_equal(field(d, 64), 0x1111111111111111);
	assert_int_equal(field(d, 64), 0x1111111111111111);
	assert_int_equal(field(d, 32), 0);
	assert_int_equal(field(d, 64), RIG_CPU);
	advance(d, field(d, 64));
	end_time = field(d, 64);
	size = field(d, 64);
	assert_int_equal(field(d, 64), size);
	assert_int_equal(field(d, 64), sequence);
	lost = field(d, 64);
	assert_true(lost >= d->lost);
	d->lost = lost;
	assert_int_equal(field(d, 32), RIG_CPU);

	/* No packet is empty. */
	do
		decode_record(d);
	while (d->bit < size);
	assert_int_equal(d->bit, size);
	advance(d, end_time);

	d->packet += size / 8;
	d->bit = 0;
}

void rig_check_stream(void)
{
	struct decoder d = { .packet = rig.stream };

	for (u32 i = 0; i < rig.nr_packets; i++)
		decode_packet(&d, i + 1);
	assert_ptr_equal(d.packet, rig.stream + rig.stream_size);
	assert_int_equal(d.records + d.lost, rig.nr_writes);
}
