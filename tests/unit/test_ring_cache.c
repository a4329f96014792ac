// SPDX-License-Identifier: GPL-2.0
/*
 * Recovery after a reset that discards a write-back cache. The real writer runs
 * a random workload, and its memory is copied at many moments. An image then has
 * a random subset of its cache lines from earlier moments.
 */

#include <string.h>

#include "dice.h"
#include "metadata/walk.h"
#include "ring_rig.h"
#include "tools/recover/salvage.h"

#define LINE 64
#define PACKETS 8
#define RING_SIZE (RING_DATA_OFFSET + PACKETS * RIG_PACKET_SIZE)
#define MAX_MOMENTS 1024
#define MAX_WRITES 1024
#define WORKLOADS 150
#define IMAGES 40

static struct schema schema;
static u8 moments[MAX_MOMENTS][RING_SIZE];
static unsigned int nr_moments;
static _Alignas(8) u8 image[RING_SIZE];

static struct {
	struct salvage_totals totals;
	bool found[MAX_WRITES];
	bool follows_gap[MAX_WRITES];
	u64 time; /* of the last event */
} result;

/* What the images have exercised. */
static struct {
	unsigned int stale_controls, counted_gaps;
	unsigned int whole, torn,
		unnoticed; /* events, by the fate of their packet */
} met;

static void declare(int header_type)
{
	static struct field byte, fields[3];
	const struct field integer = {
		.kind = KTRAIL_FIELD_INTEGER, .bits = 8, .align = 8, .base = 10
	};
	const struct channel channel = {
		.name = "rig",
		.header_type = header_type,
		.buffer_size = PACKETS * RIG_PACKET_SIZE,
		.packet_size = RIG_PACKET_SIZE,
	};
	const struct event event = {
		.id = RIG_ID_PLAIN,
		.name = "write",
		.payload = { .nr_children = 3, .children = fields },
	};

	byte = fields[0] = fields[1] = integer;
	fields[0].name = "number";
	fields[0].bits = 32;
	fields[1].name = "length";
	fields[2] = (struct field){ .kind = KTRAIL_FIELD_SEQUENCE,
				    .name = "fill",
				    .ref = "length",
				    .nr_children = 1,
				    .children = &byte };
	schema_free(&schema);
	assert_null(schema_add_channel(&schema, &channel));
	assert_null(schema_add_event(&schema, 0, &event));
}

static void note_moment(void)
{
	assert_true(nr_moments < MAX_MOMENTS);
	memcpy(moments[nr_moments++], rig.ring, RING_SIZE);
}

static void write_one(void)
{
	rig_write(RIG_ID_PLAIN, RIG_MIN_PAYLOAD + below(24));
}

static void interrupt_sometimes(void)
{
	if (!below(50))
		note_moment();
	if (rig.level == 1 && !below(200))
		write_one();
}

/* Short ones end in the first lap, where the slots were zeroes before. */
static void run_workload(bool with_trigger)
{
	unsigned int writes = 1 + below(below(3) ? 200 : 40);
	unsigned int trigger = with_trigger ? below(writes) : writes;
	unsigned int rearm = trigger + 1 + below(3 * writes);

	rig_start((struct rig_config){ .header_type = 1 + below(2),
				       .overwrite = true,
				       .no_poison = true,
				       .packets = PACKETS });
	declare(rig.config.header_type);
	memset(ring_at(rig.ring, 0), 0, rig.ring->buffer_size);
	nr_moments = 0;
	note_moment();
	for (unsigned int i = 0; i < writes; i++) {
		if (i == trigger)
			ring_keep(rig.ring, rig.clock, rig.ring->head);
		if (i == rearm) {
			ring_stop_keeping(rig.ring);
			ring_forget_kept(rig.ring);
		}
		rig.interrupt = interrupt_sometimes;
		write_one();
		rig.interrupt = NULL;
		note_moment();
	}
}

/* One line in @rarity is old, by up to @age moments. */
static void make_image(unsigned int rarity, unsigned int age)
{
	age = MIN(age, nr_moments);
	for (size_t at = 0; at < RING_SIZE; at += LINE) {
		unsigned int back = below(rarity) ? 0 : below(age);

		memcpy(image + at, moments[nr_moments - 1 - back] + at, LINE);
	}
}

static bool read_image(void *unused, u64 offset, void *data, size_t size)
{
	memcpy(data, image + offset, size);
	return true;
}

/* Times are unique. A payload is not compared: nothing guards its bytes. */
static u32 write_at(u64 time)
{
	for (u32 i = 0; i < rig.nr_writes; i++)
		if (rig.writes[i].recorded && rig.writes[i].time == time)
			return i;
	fail_msg("an event at %llu was never written", time);
	return 0;
}

static int take_packet(void *unused, struct gap gap,
		       struct ktrail_packet *packet)
{
	struct walk_record record;
	struct walk walk;
	int ret;

	walk_init(&walk, schema.channels, packet, packet_content_bytes(packet));
	while ((ret = walk_next(&walk, &record)) > 0) {
		u32 number = write_at(record.time);

		assert_true(record.time > result.time);
		result.time = record.time;
		result.found[number] = true;
		result.follows_gap[number] = gap.cause;
		gap.cause = NULL;
	}
	return ret;
}

static void recover_image(void)
{
	struct salvage_tail tail;
	struct dead_ring ring = {
		.channel = schema.channels,
		.uuid = rig.ring->uuid,
		.cpu = RIG_CPU,
		.data_offset = RING_DATA_OFFSET,
		.overwrite = true,
		.read = read_image,
	};

	assert_true(rig.nr_writes <= MAX_WRITES);
	memset(&result, 0, sizeof(result));
	assert_int_equal(dead_ring_open(&ring), 0);
	assert_int_equal(salvage_ring(&ring, take_packet, NULL, &result.totals,
				      &tail),
			 0);
	dead_ring_close(&ring);
}

/* The packet of @write at the reset, or NULL if the ring had given it up. */
static const struct ktrail_packet *packet_of(const struct rig_write *write)
{
	const struct ktrail_kept *kept = ring_kept(rig.ring);
	u64 sequence = write->position / RIG_PACKET_SIZE;

	if (!write->recorded ||
	    (sequence + PACKETS <= rig.ring->head / RIG_PACKET_SIZE &&
	     (sequence < kept->first || sequence >= kept->end)))
		return NULL;
	return ring_at(rig.ring, sequence * RIG_PACKET_SIZE);
}

static bool is_current(const void *start, size_t size)
{
	return !memcmp(image + ((u8 *)start - (u8 *)rig.ring), start, size);
}

/* The size of the open packet is in the control block. */
static bool is_whole(const struct ktrail_packet *packet)
{
	if (packet->packet_seq_num < rig.ring->head / RIG_PACKET_SIZE)
		return is_current(packet, packet_content_bytes(packet));
	return is_current(packet, rig.ring->head % RIG_PACKET_SIZE) &&
	       is_current(rig.ring, RING_DATA_OFFSET);
}

/* The first event that came back after @write, or -1. */
static int next_found(const struct rig_write *write)
{
	int next = -1;

	for (u32 i = 0; i < rig.nr_writes; i++)
		if (result.found[i] && rig.writes[i].time > write->time &&
		    (next < 0 || rig.writes[i].time < rig.writes[next].time))
			next = i;
	return next;
}

static bool has_earlier_found(const struct rig_write *write)
{
	for (u32 i = 0; i < rig.nr_writes; i++)
		if (result.found[i] && rig.writes[i].time < write->time)
			return true;
	return false;
}

/* Whether the closed packet of @write came back, although a line of it is old. */
static bool passed_for_whole(const struct rig_write *write)
{
	u64 sequence = write->position / RIG_PACKET_SIZE;

	for (u32 i = 0; i < rig.nr_writes; i++)
		if (result.found[i] &&
		    rig.writes[i].position / RIG_PACKET_SIZE == sequence)
			return true;
	return false;
}

/*
 * Whether recovery has to take @write for unfinished: the control block is from
 * the middle of it, or the last that is known is an interrupt on top of it.
 */
static bool seems_unfinished(const struct rig_write *write)
{
	const struct ktrail_ring *control = (const void *)image;

	if (!result.totals.stale_controls)
		return write->position > control->commit &&
		       write->position <= control->head;
	return write->position == control->done[0][0].begin ||
	       write->position == control->done[0][1].begin;
}

static void check_missing(const struct rig_write *write)
{
	const struct ktrail_ring *control = (const void *)image;
	const struct salvage_totals *totals = &result.totals;
	int next = next_found(write);

	/* Between two events, the gap is shown at its place. */
	if (next >= 0 && has_earlier_found(write)) {
		if (!result.follows_gap[next]) {
			assert_true(passed_for_whole(write));
			met.unnoticed++;
		}
		return;
	}
	/* What left no trace in memory looks like an earlier reset. */
	if (next < 0 && write->position > control->commit)
		return;
	/* Nothing shows that a history was kept if its range is out of date. */
	if (next >= 0 &&
	    !is_current(ring_kept(rig.ring), sizeof(struct ktrail_kept)))
		return;
	assert_true(totals->damaged_packets || totals->stale_controls);
	assert_true(totals->lost_more);
}

static void check_image(void)
{
	const struct ktrail_ring *control = (const void *)image;

	recover_image();
	for (u32 i = 0; i < rig.nr_writes; i++) {
		const struct rig_write *write = &rig.writes[i];
		const struct ktrail_packet *packet = packet_of(write);

		if (result.found[i] && write->position > control->head)
			assert_true(result.totals.stale_controls);
		if (!packet || (!result.found[i] && seems_unfinished(write)))
			continue;
		if (is_whole(packet) && !result.found[i])
			fail_msg("whole packet %llu is missing",
				 packet->packet_seq_num);
		if (!result.found[i])
			check_missing(write);
		met.whole += is_whole(packet);
		met.torn += !result.found[i];
	}
	met.stale_controls += result.totals.stale_controls;
}

/* With a current control page, a count that recovery calls exact is so. */
static void check_count(void)
{
	u64 missing = 0;

	for (u32 i = 0; i < rig.nr_writes; i++)
		missing += rig.writes[i].recorded && !result.found[i] &&
			   has_earlier_found(&rig.writes[i]) &&
			   next_found(&rig.writes[i]) >= 0;
	if (result.totals.lost_more || !missing ||
	    !is_current(rig.ring, RING_DATA_OFFSET))
		return;
	assert_int_equal(result.totals.overwritten, missing);
	met.counted_gaps++;
}

static void explore(bool with_trigger)
{
	static const unsigned int rarities[] = { 1, 2, 8, 32 };
	static const unsigned int ages[] = { 4, 20, 100, MAX_MOMENTS };

	memset(&met, 0, sizeof(met));
	for (int i = 0; i < WORKLOADS; i++) {
		run_workload(with_trigger);
		make_image(1, 1);
		check_image();
		check_count();
		assert_false(result.totals.lost_more);
		assert_int_equal(result.totals.damaged_packets, 0);

		for (int j = 0; j < IMAGES; j++) {
			make_image(one_of(rarities), one_of(ages));
			check_image();
			check_count();
		}
	}
	schema_free(&schema);
	assert_true(met.stale_controls > WORKLOADS);
	assert_true(met.torn > WORKLOADS);
	assert_true(met.whole > WORKLOADS);
	/* With no checksum, old bytes can by chance make well-formed records. */
	assert_in_range(met.unnoticed, 0, met.torn / 10000);
}

static void whole_packets_come_back_and_the_rest_are_reported(void **state)
{
	explore(false);
}

static void whole_packets_come_back_beside_a_kept_history(void **state)
{
	explore(true);
	assert_true(met.counted_gaps > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			whole_packets_come_back_and_the_rest_are_reported),
		cmocka_unit_test(whole_packets_come_back_beside_a_kept_history),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
