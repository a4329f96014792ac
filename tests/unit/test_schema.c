// SPDX-License-Identifier: GPL-2.0
/* The parser of the schema table, on good tables and on damaged ones. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <ktrail/abi.h>

#include "metadata/parse.h"
#include "metadata/render.h"
#include "metadata/serialize.h"

#define NR_NODES 12

/* A table whose parts a test can reach by name. */
static struct table {
	struct {
		struct ktrail_session_record head;
		char name[8];
	} session;
	struct {
		struct ktrail_setting_record head;
		char key[8], value[8];
	} setting;
	struct ktrail_clock_record clock;
	struct {
		struct ktrail_channel_record head;
		char name[8];
	} channel;
	struct {
		struct ktrail_event_record head;
		struct ktrail_field_node nodes[NR_NODES];
		struct ktrail_label_node labels[2];
		char name[8], n[4], list[8], tag[4], v[4], a[2], b[2];
	} event;
} table;

static struct schema schema;

#define AT(part, member) offsetof(typeof(table.part), member)
#define HEAD(part, type)                                 \
	{                                                \
		.size = sizeof(table.part), .kind = type \
	}
#define BYTE .kind = KTRAIL_FIELD_INTEGER, .bits = 8, .align = 8, .base = 10

static const struct table good = {
	.session.head = {
		.record = HEAD(session, KTRAIL_RECORD_SESSION),
		.magic = KTRAIL_SCHEMA_MAGIC,
		.version = KTRAIL_SCHEMA_VERSION,
		.name = AT(session, name),
	},
	.session.name = "web",
	.setting.head = {
		.record = HEAD(setting, KTRAIL_RECORD_SETTING),
		.key = AT(setting, key),
		.value = AT(setting, value),
	},
	.setting.key = "machine",
	.setting.value = "x86_64",
	.clock = { HEAD(clock, KTRAIL_RECORD_CLOCK), .offset = 42 },
	.channel.head = {
		.record = HEAD(channel, KTRAIL_RECORD_CHANNEL),
		.header_type = KTRAIL_HEADER_TYPE1,
		.buffer_size = 8192,
		.packet_size = 4096,
		.name = AT(channel, name),
	},
	.channel.name = "kernel",
	.event.head = {
		.record = HEAD(event, KTRAIL_RECORD_EVENT),
		.id = 7,
		.name = AT(event, name),
		.fields = { AT(event, nodes), 7 },
	},
	.event.nodes = {
		{ BYTE, .name = AT(event, n) },
		{ KTRAIL_FIELD_SEQUENCE, .nr_children = 1,
		  .name = AT(event, list), .ref = AT(event, n) },
		{ BYTE },
		{ BYTE, .name = AT(event, tag), .nr_labels = 2,
		  .labels = AT(event, labels) },
		{ KTRAIL_FIELD_VARIANT, .nr_children = 2,
		  .name = AT(event, v), .ref = AT(event, tag) },
		{ BYTE, .name = AT(event, a) },
		{ KTRAIL_FIELD_STRING, .name = AT(event, b) },
	},
	.event.labels = { { 0, 0, AT(event, a), 0 }, { 1, 9, AT(event, b), 0 } },
	.event.name = "sample",
	.event.n = "n",
	.event.list = "list",
	.event.tag = "tag",
	.event.v = "v",
	.event.a = "a",
	.event.b = "b",
};

static int set_up(void **state)
{
	table = good;
	return 0;
}

static int tear_down(void **state)
{
	schema_free(&schema);
	return 0;
}

static void seal(void *record, size_t size)
{
	*(__u32 *)record = crc32(0, (Bytef *)record + 4, size - 4);
}

/* Gives every record a right checksum, so that damage gets past that. */
static const char *parse_sealed(void)
{
	seal(&table.session, sizeof(table.session));
	seal(&table.setting, sizeof(table.setting));
	seal(&table.clock, sizeof(table.clock));
	seal(&table.channel, sizeof(table.channel));
	seal(&table.event, sizeof(table.event));
	schema_free(&schema);
	return schema_parse(&schema, &table, sizeof(table));
}

static void assert_fault(const char *words)
{
	const char *fault = parse_sealed();

	if (!fault || !strstr(fault, words))
		fail_msg("wanted '%s', got '%s'", words, fault ?: "success");
	table = good;
}

static void table_becomes_a_tree(void **state)
{
	const struct field *fields;
	const struct event *event;

	assert_null(parse_sealed());
	assert_string_equal(schema.name, "web");
	assert_string_equal(schema_setting(&schema, "machine"), "x86_64");
	assert_int_equal(schema_clock_offset(&schema), 42);
	event = channel_event(schema_channel(&schema, 0), 7);
	assert_string_equal(event->name, "sample");
	assert_int_equal(event->payload.nr_children, 4);
	fields = event->payload.children;
	assert_ptr_equal(fields[1].referent, &fields[0]);
	assert_ptr_equal(fields[3].referent, &fields[2]);
	assert_string_equal(field_find_label(&fields[2], 9)->name, "b");
	assert_null(field_find_label(&fields[2], 10));
}

static void cut_table_keeps_whole_records_and_can_be_continued(void **state)
{
	assert_null(parse_sealed());
	for (size_t size = 1; size < sizeof(table); size++) {
		char *part = memcpy(malloc(size), &table, size);
		const char *fault;

		schema_free(&schema);
		fault = schema_parse(&schema, part, size);
		free(part);
		assert_int_equal(!fault, schema.size == size);
		assert_null(schema_parse(&schema, (char *)&table + schema.size,
					 sizeof(table) - schema.size));
		assert_int_equal(schema.channels->nr_events, 1);
	}
}

static void every_flipped_bit_is_noticed(void **state)
{
	assert_null(parse_sealed());
	for (size_t bit = 0; bit < 8 * sizeof(table); bit++) {
		struct table copy = table;

		((__u8 *)&copy)[bit / 8] ^= 1 << bit % 8;
		schema_free(&schema);
		assert_non_null(schema_parse(&schema, &copy, sizeof(copy)));
	}
}

static void unknown_records_are_skipped(void **state)
{
	table.clock.record.kind = 99;
	assert_null(parse_sealed());
	assert_int_equal(schema.nr_clock_steps, 0);
	assert_int_equal(schema.size, sizeof(table));
}

static void bad_records_are_refused(void **state)
{
	table.session.head.magic++;
	assert_fault("magic");
	table.session.head.version++;
	assert_fault("version");
	table.session.head.record.kind = KTRAIL_RECORD_CLOCK;
	assert_fault("not first");
	strcpy(table.channel.name, "a/../b");
	assert_fault("not a file name");
	table.channel.head.packet_size = 5000;
	assert_fault("impossible sizes");
	table.event.head.channel = 1;
	assert_fault("unknown channel");
	table.event.head.name = sizeof(table.event);
	assert_fault("out of its record");
	table.event.b[1] = 'b';
	assert_fault("no terminator");
}

static void bad_fields_are_refused(void **state)
{
	struct ktrail_field_node *nodes = table.event.nodes;

	table.event.head.fields.nr_nodes = ~0U;
	assert_fault("out of its record");
	nodes[3].nr_labels = ~0U;
	assert_fault("out of its record");
	nodes[4].nr_children = 3;
	assert_fault("children are missing");
	nodes[0].bits = 65;
	assert_fault("1 to 64 bits");
	nodes[0].align = 3;
	assert_fault("alignment");
	nodes[0].flags = KTRAIL_FIELD_SIGNED;
	assert_fault("unsigned");
	nodes[1].ref = AT(event, tag);
	assert_fault("not an earlier integer");
	table.event.labels[1].high = 256;
	assert_fault("does not fit");
	table.event.labels[1].low = 0;
	assert_fault("overlap");
}

static void nest(unsigned int depth)
{
	table.event.head.fields.nr_nodes = depth;
	for (unsigned int i = 0; i < depth; i++)
		table.event.nodes[i] = (struct ktrail_field_node){
			.kind = KTRAIL_FIELD_STRUCT,
			.nr_children = i + 1 < depth,
			.name = AT(event, a),
		};
}

static void nesting_is_limited(void **state)
{
	nest(KTRAIL_MAX_FIELD_DEPTH);
	assert_null(parse_sealed());
	nest(KTRAIL_MAX_FIELD_DEPTH + 1);
	assert_fault("too deeply");
}

/* The sanitizers judge the accesses; whatever is kept must render. */
static void random_damage_is_survived(void **state)
{
	unsigned int seed = 1, refused = 0;

	for (int round = 0; round < 20000; round++) {
		size_t size;
		char *text;

		table = good;
		for (int i = 0; i <= round % 4; i++) {
			size_t at = rand_r(&seed) % sizeof(table);

			((__u8 *)&table)[at] = rand_r(&seed) >> (round & 24);
		}
		refused += !!parse_sealed();
		text = metadata_render(&schema, schema_clock_offset(&schema),
				       FORMAT_CTF1 + round % 3, &size);
		assert_non_null(text);
		free(text);
	}
	assert_in_range(refused, 2000, 18000);
}

static void catalog_numbers_its_events(void **state)
{
	typeof(table.event) catalog[2] = { good.event, good.event };

	catalog[0].head.id = 0;
	catalog[1].head.id = 0;
	seal(&catalog[0], sizeof(*catalog));
	seal(&catalog[1], sizeof(*catalog));
	assert_null(schema_parse_catalog(&schema, catalog, sizeof(catalog)));
	assert_int_equal(schema.channels->nr_events, 2);
	assert_int_equal(schema.channels->events[1].id, 1);
}

static void callers_can_add_channels_and_events(void **state)
{
	const struct channel channel = {
		.id = 5,
		.name = "extra",
		.header_type = KTRAIL_HEADER_TYPE2,
	};
	const struct event event = { .id = 3, .name = "added" };

	assert_null(parse_sealed());
	assert_null(schema_add_channel(&schema, &channel));
	assert_non_null(schema_add_channel(&schema, &channel));
	assert_null(schema_add_event(&schema, 5, &event));
	assert_null(schema_add_event(&schema, 0, &event));
	assert_non_null(schema_add_event(&schema, 0, &event));
	assert_string_equal(channel_event(schema.channels, 3)->name, "added");
	assert_string_equal(channel_event(schema.channels, 7)->name, "sample");
}

static void stored_table_has_what_the_tools_added(void **state)
{
	const struct channel channel = { .id = 5,
					 .name = "extra",
					 .header_type = KTRAIL_HEADER_TYPE2 };
	struct schema again = {};
	char *before, *after;
	size_t size;
	void *stored;

	assert_null(parse_sealed());
	assert_null(schema_add_channel(&schema, &channel));
	assert_null(schema_add_setting(&schema, "recovered", "1"));
	schema.uuid[3] = 9;
	stored = serialize_schema(&schema, &size);
	assert_null(schema_parse(&again, stored, size));
	assert_int_equal(schema_clock_offset(&again), 42);

	before = metadata_render(&schema, 0, FORMAT_CTF1, &size);
	after = metadata_render(&again, 0, FORMAT_CTF1, &size);
	assert_string_equal(before, after);
	free(before);
	free(after);
	free(stored);
	schema_free(&again);
}

static void only_additions_are_rendered_again(void **state)
{
	/* Its id puts it before the event that is there. */
	const struct event event = { .id = 3, .name = "added" };

	for (int format = FORMAT_CTF1; format < NR_FORMATS; format++) {
		struct metadata_point point = {};
		size_t size;
		char *text;

		assert_null(parse_sealed());
		free(metadata_render_since(&schema, 0, format, &point, &size));
		assert_true(size);
		free(metadata_render_since(&schema, 0, format, &point, &size));
		assert_int_equal(size, 0);

		assert_null(schema_add_event(&schema, 0, &event));
		text = metadata_render_since(&schema, 0, format, &point, &size);
		assert_non_null(memmem(text, size, "added", 5));
		assert_null(memmem(text, size, "sample", 6));
		assert_null(memmem(text, size, "timestamp", 9));
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(table_becomes_a_tree, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			cut_table_keeps_whole_records_and_can_be_continued,
			set_up, tear_down),
		cmocka_unit_test_setup_teardown(every_flipped_bit_is_noticed,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(unknown_records_are_skipped,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(bad_records_are_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(bad_fields_are_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(nesting_is_limited, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(random_damage_is_survived,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(catalog_numbers_its_events,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			callers_can_add_channels_and_events, set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			stored_table_has_what_the_tools_added, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			only_additions_are_rendered_again, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
