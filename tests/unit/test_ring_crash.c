// SPDX-License-Identifier: GPL-2.0
/* Recovers the ring as it stands at each shared access of its writers. */

#include <string.h>
#include <sys/param.h>

#include "tools/recover/salvage.h"
#include "ring_plan.h"
#include "metadata/walk.h"

#define MAX_RING (RING_DATA_OFFSET + 4 * RIG_PACKET_SIZE)
#define MAX_WRITES 64

static struct schema schema;
static u32 event_id;

static struct {
	bool found[MAX_WRITES];
	u64 position, time;
} seen;

static u64 rescued;

#define INTEGER(text, width, alignment)                                    \
	{                                                                  \
		.kind = KTRAIL_FIELD_INTEGER, .name = text, .bits = width, \
		.align = alignment, .base = 10                             \
	}

static void declare(struct rig_config config)
{
	static struct field byte, context, fields[3];
	bool aligned = event_id == RIG_ID_ALIGNED;
	const struct channel channel = {
		.name = "rig",
		.header_type = config.header_type,
		.buffer_size = config.packets * RIG_PACKET_SIZE,
		.packet_size = RIG_PACKET_SIZE,
		.context = { .kind = KTRAIL_FIELD_STRUCT,
			     .nr_children = aligned,
			     .children = &context },
	};
	const struct event event = {
		.id = event_id,
		.name = "write",
		.payload = { .kind = KTRAIL_FIELD_STRUCT,
			     .nr_children = 3,
			     .children = fields },
	};

	byte = (struct field)INTEGER(NULL, 8, 8);
	context = (struct field)INTEGER("context", 8 * RIG_CONTEXT_SIZE, 8);
	fields[0] = (struct field)INTEGER("number", 32,
					  aligned ? 8 * RIG_ALIGN : 8);
	fields[1] = (struct field)INTEGER("length", 8, 8);
	fields[2] = (struct field){ .kind = KTRAIL_FIELD_SEQUENCE,
				    .name = "fill",
				    .ref = "length",
				    .nr_children = 1,
				    .children = &byte };
	schema_free(&schema);
	assert_null(schema_add_channel(&schema, &channel));
	assert_null(schema_add_event(&schema, 0, &event));
}

static bool read_ring(void *ring, u64 offset, void *data, size_t size)
{
	memcpy(data, ring + offset, size);
	return true;
}

static void check_record(const u8 *payload, u64 time)
{
	const struct rig_write *write;
	u32 number;

	memcpy(&number, payload, sizeof(number));
	assert_true(number < rig.nr_writes);
	write = &rig.writes[number];
	assert_int_equal(payload[4] + RIG_MIN_PAYLOAD, write->size);
	for (u32 i = 0; i < payload[4]; i++)
		if (payload[RIG_MIN_PAYLOAD + i] != rig_fill(number, i))
			fail_msg("record %u is torn at byte %u", number, i);
	assert_int_equal(time, write->time);
	assert_true(time >= seen.time && write->position > seen.position);
	seen.time = time;
	seen.position = write->position;
	seen.found[number] = true;
}

static int check_packet(void *unused, struct gap gap,
			struct ktrail_packet *packet)
{
	struct walk_record record;
	struct walk walk;
	int ret;

	assert_null(gap.cause);
	assert_true(packet->timestamp_begin >= seen.time);
	walk_init(&walk, schema.channels, packet, packet->content_size / 8);
	while ((ret = walk_next(&walk, &record)) > 0)
		check_record((u8 *)packet + record.payload_begin / 8,
			     record.time);
	assert_int_equal(ret, 0);
	assert_true(packet->timestamp_end >= seen.time);
	seen.time = packet->timestamp_end;
	return 0;
}

/* Most accesses are loads, and leave the image that was just recovered. */
static bool ring_has_changed(void)
{
	static u8 image[MAX_RING];
	static u64 step;
	size_t size = RING_DATA_OFFSET + rig.ring->buffer_size;

	if (step == rig.step && !memcmp(image, rig.ring, size))
		return false;
	memcpy(image, rig.ring, size);
	step = rig.step;
	return true;
}

static bool is_overwritten(const struct rig_write *write)
{
	u64 start = write->position - write->position % RIG_PACKET_SIZE;

	return rig.ring->head > start + rig.ring->buffer_size;
}

static void crash(void)
{
	struct salvage_totals totals = {};
	struct salvage_tail tail;
	struct dead_ring ring;

	if (!ring_has_changed())
		return;
	ring = (struct dead_ring){
		.channel = schema.channels,
		.uuid = rig.ring->uuid,
		.cpu = RIG_CPU,
		.data_offset = RING_DATA_OFFSET,
		.read = read_ring,
		.memory = rig.ring,
	};
	assert_true(rig.nr_writes <= MAX_WRITES);
	memset(&seen, 0, sizeof(seen));
	assert_int_equal(dead_ring_open(&ring), 0);
	assert_true(ring.has_control);
	assert_int_equal(
		salvage_ring(&ring, check_packet, NULL, &totals, &tail), 0);
	dead_ring_close(&ring);
	assert_int_equal(totals.stale_controls, 0);
	assert_int_equal(totals.damaged_packets, 0);
	if (ring.first == KTRAIL_FIRST_SEQUENCE)
		assert_int_equal(tail.lost, rig.ring->lost);
	rescued += totals.rescued;

	for (u32 i = 0; i < rig.nr_writes; i++) {
		const struct rig_write *write = &rig.writes[i];

		if (write->ended && write->recorded && !is_overwritten(write) &&
		    !seen.found[i])
			fail_msg("write %u of %u is missing", i, rig.nr_writes);
	}
}

static void record(void)
{
	rig_write(event_id, 10);
}

static void record_twice(void)
{
	record();
	rig_write(event_id, 13);
}

static void record_a_lap(void)
{
	for (u32 i = 0; i <= rig.config.packets; i++)
		rig_write(event_id, 120);
}

static void flush_and_record(void)
{
	rig_flush();
	record();
}

/* The ring has wrapped, so stale records and headers lie in every hole. */
static void prepare(struct rig_config config, u32 filled)
{
	rig_start(config);
	for (u32 i = 0; i < config.packets; i++) {
		record_twice();
		rig_flush();
		rig_release();
	}
	if (filled)
		rig_write(event_id, filled);
}

static void explore_from(unsigned int index, u32 filled)
{
	struct rig_config config = rig_config(index);

	config.no_poison = true;
	declare(config);
	do {
		prepare(config, filled);
		plan_run();
		crash();
	} while (plan_next());
}

/* How full the open packet is decides which of the writers opens the next. */
static void explore(u32 id, const action_t *action, unsigned int depth)
{
	static const u32 fills[] = { 130, 150, 0, 105, 160, 5 };

	event_id = id;
	plan = (struct plan){ action, depth, .observe = crash };
	rescued = 0;
	if (depth == 3) {
		explore_from(10, fills[0]);
	} else if (depth == 2) {
		for (unsigned int i = 0; i < 4; i++)
			explore_from(i | (i & 1) << 3, fills[i]);
	} else {
		for (unsigned int i = 0; i < RIG_CONFIGS; i++)
			for (size_t j = 0; j < ARRAY_SIZE(fills); j++)
				explore_from(i, fills[j]);
	}
	schema_free(&schema);
	assert_true(rescued || !depth);
}

#define CRASHES(name, id, ...)                                    \
	static void name(void **state)                            \
	{                                                         \
		static const action_t action[] = { __VA_ARGS__ }; \
                                                                  \
		(void)state;                                      \
		explore(id, action, ARRAY_SIZE(action) - 1);      \
	}

/* clang-format off */
CRASHES(lone_writer_loses_only_its_open_record, RIG_ID_PLAIN, record_a_lap)
CRASHES(events_behind_a_hole_come_back, RIG_ID_PLAIN, record_twice, record_twice)
CRASHES(packets_behind_a_hole_come_back, RIG_ID_PLAIN, record, record_a_lap)
CRASHES(flush_behind_a_hole_is_stepped_over, RIG_ID_PLAIN, record, flush_and_record)
CRASHES(events_inside_a_flush_come_back, RIG_ID_PLAIN, rig_flush, record_twice)
CRASHES(aligned_payloads_are_padded_anew, RIG_ID_ALIGNED, record, record_twice)
CRASHES(events_two_deep_come_back, RIG_ID_PLAIN, record, record_twice, record)
CRASHES(flush_two_deep_is_stepped_over, RIG_ID_PLAIN, record, record, flush_and_record)
CRASHES(events_three_deep_come_back, RIG_ID_PLAIN, record, record, record, record)
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lone_writer_loses_only_its_open_record),
		cmocka_unit_test(events_behind_a_hole_come_back),
		cmocka_unit_test(packets_behind_a_hole_come_back),
		cmocka_unit_test(flush_behind_a_hole_is_stepped_over),
		cmocka_unit_test(events_inside_a_flush_come_back),
		cmocka_unit_test(aligned_payloads_are_padded_anew),
		cmocka_unit_test(events_two_deep_come_back),
		cmocka_unit_test(flush_two_deep_is_stepped_over),
		cmocka_unit_test(events_three_deep_come_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
