// SPDX-License-Identifier: GPL-2.0
/*
 * Every kind of field, in packets written byte by byte. Three Babeltraces and
 * the walker must agree on each, in each format.
 */
#include <endian.h>
#include <errno.h>

#include "trace_fixture.h"
#include "lib/util/common.h"
#include "metadata/walk.h"

#define INT(text, size, alignment)                                \
	.kind = KTRAIL_FIELD_INTEGER, .name = text, .bits = size, \
	.align = alignment, .base = 10
#define U8(text) INT(text, 8, 8)
#define LIST(member, type, ...)                   \
	.member = (struct type[]){ __VA_ARGS__ }, \
	.nr_##member = ARRAY_SIZE(((struct type[]){ __VA_ARGS__ }))
#define OF(...) LIST(children, field, __VA_ARGS__)
#define LABELS(...) LIST(labels, label, __VA_ARGS__)
#define LABEL(text, first, last)                         \
	{                                                \
		.name = text, .low = first, .high = last \
	}
#define ARRAY(text, count) \
	.kind = KTRAIL_FIELD_ARRAY, .name = text, .length = count
#define SEQUENCE(text, count) \
	.kind = KTRAIL_FIELD_SEQUENCE, .name = text, .ref = count
#define STRUCT(text) .kind = KTRAIL_FIELD_STRUCT, .name = text
#define VARIANT(text, tag) \
	.kind = KTRAIL_FIELD_VARIANT, .name = text, .ref = tag
#define STRING(text) .kind = KTRAIL_FIELD_STRING, .name = text
#define BYTES(literal) literal, sizeof(literal) - 1

#if BYTE_ORDER == BIG_ENDIAN
#define NATIVE(little, big) big
#else
#define NATIVE(little, big) little
#endif
#define TOP_BIT NATIVE("\0\0\0\0\0\0\0\x80", "\x80\0\0\0\0\0\0\0")

/* Type 1, id 0, time 0. The payload then starts at byte 88 of the packet. */
#define HEADER "\0\0\0\0"

#define BABELTRACE21 "\"${ROOT:-.}/scripts/babeltrace21\""

static struct trace_fixture trace;
static union {
	struct ktrail_packet head;
	__u8 bytes[512];
} packet;
static size_t packet_size;

/* A fetch speaks on standard error, which would spoil a comparison. */
static int fetch_reader(void **state)
{
	return system(BABELTRACE21 " --version >/dev/null");
}

static int set_up(void **state)
{
	fixture_open(&trace);
	return 0;
}

static int tear_down(void **state)
{
	fixture_close(&trace);
	return 0;
}

static void declare(__u32 header_type, struct field context,
		    struct field payload)
{
	const struct channel channel = {
		.name = "c",
		.header_type = header_type,
		.context = context,
	};
	const struct event event = { .name = "e", .payload = payload };

	assert_null(schema_add_channel(&trace.schema, &channel));
	assert_null(schema_add_event(&trace.schema, 0, &event));
}

static void store(const char *records, size_t size)
{
	const struct ktrail_packet *head = &packet.head;

	packet_size = sizeof(*head) + size;
	packet.head = trace.file.last;
	packet.head.timestamp_end = 100 * NS_PER_S;
	packet.head.content_size = 8 * packet_size;
	packet.head.packet_size = 8 * packet_size;
	memcpy(packet.bytes + sizeof(*head), records, size);
	assert_int_equal(stream_file_append(&trace.file, &head, 1), 0);
}

/* Walks a copy of just @size bytes, so that the sanitizer guards its end. */
static int walk_all(size_t size, struct walk_record *records)
{
	void *copy = memcpy(malloc(size), &packet, size);
	struct walk walk;
	int count = 0, ret;

	walk_init(&walk, trace.schema.channels, copy, size);
	while ((ret = walk_next(&walk, &records[count])) > 0)
		count++;
	free(copy);
	return ret ?: count;
}

static void expect_same_in(enum metadata_format format, const char *reader)
{
	char *plain = strdup(fixture_read(&trace, "babeltrace2"));

	trace.dir.format = format;
	assert_string_equal(fixture_read(&trace, reader), plain);
	trace.dir.format = FORMAT_UNSET;
	free(plain);
}

/* The packet's one record must show as given, and not survive any cut. */
static void expect(const char *shown2, const char *shown1)
{
	static const char *const readers[] = { "babeltrace2", "babeltrace" };
	struct walk_record records[2];

	assert_int_equal(walk_all(packet_size, records), 1);
	assert_int_equal(records->end, packet_size);
	for (size_t size = sizeof(packet.head) + 1; size < packet_size; size++)
		assert_int_equal(walk_all(size, records), -EBADMSG);

	for (int i = 0; i < 2; i++) {
		const char *text = fixture_read(&trace, readers[i]);

		assert_contains(text, i && shown1 ? shown1 : shown2);
		assert_string_equal(strchr(text, '\n'), "\n");
	}
	expect_same_in(FORMAT_CTF2, BABELTRACE21);
}

static void record(struct field payload, const char *bytes, size_t size)
{
	declare(KTRAIL_HEADER_TYPE1, (struct field){}, payload);
	store(bytes, size);
}

static void bit_fields_in_both_byte_orders(void **state)
{
	const __u8 be = KTRAIL_FIELD_BIG_ENDIAN,
		   le = KTRAIL_FIELD_LITTLE_ENDIAN;

	record((struct field){ OF({ INT("a", 4, 1), .flags = le },
				  { INT("b", 32, 1), .flags = le },
				  { INT("c", 4, 1), .flags = le },
				  { INT("d", 4, 1), .flags = be },
				  { INT("e", 32, 1), .flags = be },
				  { INT("f", 4, 1), .flags = be }) },
	       BYTES(HEADER "\x4e\x3d\x2c\x1b\xfa\xea\x1b\x2c\x3d\x4f"));
	expect("{ a = 14, b = 2712847316, c = 15, d = 14, e = 2712847316, f = 15 }",
	       NULL);
}

static void signs_and_bases(void **state)
{
	struct field fields[] = {
		{ INT("s", 64, 8), .flags = KTRAIL_FIELD_SIGNED },
		{ U8("b") },
		{ U8("o") },
		{ U8("x") },
	};

	fields[1].base = 2;
	fields[2].base = 8;
	fields[3].base = 16;
	record((struct field){ .children = fields, .nr_children = 4 },
	       BYTES(HEADER TOP_BIT "\x05\x09\xab"));
	expect("{ s = -9223372036854775808, b = 0b00000101, o = 011, x = 0xAB }",
	       NULL);
}

static void alignment_counts_from_the_packet_start(void **state)
{
	struct walk_record records[2];

	/* The context ends at byte 89, so the payload starts at 96. */
	declare(KTRAIL_HEADER_TYPE1, (struct field){ OF({ U8("c") }) },
		(struct field){
			OF({ U8("a") },
			   { ARRAY("b", 2), OF({ INT(NULL, 8, 64) }) }) });
	store(BYTES(HEADER "\7.......\1.......\2.......\3"));
	expect("{ c = 7 }, { a = 1, b = [ [0] = 2, [1] = 3 ] }", NULL);
	walk_all(packet_size, records);
	assert_int_equal(records->payload_begin, 8 * 96);
}

static void last_record_may_end_in_mid_byte(void **state)
{
	struct walk_record records[2];

	record((struct field){ OF({ INT("padding", 3, 1) }) },
	       BYTES(HEADER NATIVE("\x05", "\xa0")));
	expect("{ padding = 5, padding_ = { } }", NULL);
	walk_all(packet_size, records);
	assert_int_equal(records->payload_end - records->payload_begin, 3);
}

static void context_may_end_in_mid_byte(void **state)
{
	declare(KTRAIL_HEADER_TYPE1, (struct field){ OF({ INT("c", 3, 1) }) },
		(struct field){});
	store(BYTES(HEADER NATIVE("\x05", "\xa0")));
	expect("{ c = 5 }", NULL);
}

static void sequence_of_bits_is_padded(void **state)
{
	record((struct field){ OF({ INT("n", 4, 1) },
				  { SEQUENCE("s", "n"),
				    OF({ INT(NULL, 3, 1) }) }) },
	       BYTES(HEADER NATIVE("\xd2\x01", "\x2a\xc0")));
	expect("{ n = 2, s = [ [0] = 5, [1] = 3 ], padding = { } }", NULL);
}

static void enumerations_with_ranges(void **state)
{
	record((struct field){ OF({ U8("e"), .flags = KTRAIL_FIELD_SIGNED,
				    LABELS(LABEL("below 0", -128, -1),
					   LABEL("zero", 0, 0)) },
				  { INT("u", 64, 8),
				    LABELS(LABEL("max", ~0ULL, ~0ULL)) }) },
	       BYTES(HEADER "\xfe\xff\xff\xff\xff\xff\xff\xff\xff"));
	expect("{ e = ( \"below 0\" : container = -2 ), u = ( \"max\" : container = 18446744073709551615 ) }",
	       NULL);
}

static void floats(void **state)
{
	record((struct field){ OF({ KTRAIL_FIELD_FLOAT, .name = "f", .bits = 32,
				    .align = 8 },
				  { KTRAIL_FIELD_FLOAT, KTRAIL_FIELD_BIG_ENDIAN,
				    .name = "d", .bits = 64, .align = 8 }) },
	       BYTES(HEADER NATIVE("\0\0\xc0\x3f",
				   "\x3f\xc0\0\0") "\xc0\x02\0\0\0\0\0\0"));
	expect("{ f = 1.5, d = -2.25 }", NULL);
}

static void strings_and_text_arrays(void **state)
{
	record((struct field){ OF(
		       { STRING("s") },
		       { ARRAY("a", 4),
			 OF({ U8(NULL), .flags = KTRAIL_FIELD_TEXT }) },
		       { U8("n") },
		       { SEQUENCE("q", "n"),
			 OF({ U8(NULL), .flags = KTRAIL_FIELD_TEXT }) }) },
	       BYTES(HEADER "tty\0sh\0\0\2hi"));
	expect("{ s = \"tty\", a = \"sh\", n = 2, q = \"hi\" }", NULL);
}

static void nested_arrays_sequences_and_structures(void **state)
{
	record((struct field){ OF(
		       { U8("n") },
		       { SEQUENCE("q", "n"),
			 OF({ ARRAY(NULL, 2), OF({ U8(NULL) }) }) },
		       { ARRAY("a", 2),
			 OF({ ARRAY(NULL, 1), OF({ U8(NULL) }) }) },
		       { ARRAY("s", 1),
			 OF({ STRUCT(NULL),
			      OF({ U8("n") }, { SEQUENCE("t", "n"),
						OF({ STRING(NULL) }) }) }) }) },
	       BYTES(HEADER "\1\2\3\4\5\2x\0y\0"));
	expect("{ n = 1, q = [ [0] = [ [0] = 2, [1] = 3 ] ], a = [ [0] = [ [0] = 4 ], [1] = [ [0] = 5 ] ], s = [ [0] = { n = 2, t = [ [0] = \"x\", [1] = \"y\" ] } ] }",
	       NULL);
}

static void variants_follow_their_tag(void **state)
{
	struct walk_record records[2];

	record((struct field){ OF(
		       { U8("tag"), .flags = KTRAIL_FIELD_SIGNED,
			 LABELS(LABEL("int", 0, 0), LABEL("no option", 1, 1),
				LABEL("a b", 2, 3), LABEL("a b", -4, -2)) },
		       { VARIANT("v", "tag"),
			 OF({ U8("int") }, { U8("no label") },
			    { STRUCT("a b"), OF({ STRING("s") }) }) }) },
	       BYTES(HEADER "\xfdhi\0"));
	expect("v = { { s = \"hi\" } }", "v = { a_b = { s = \"hi\" } }");

	packet.bytes[packet_size - 4] = 9;
	assert_int_equal(walk_all(packet_size, records), -EBADMSG);
}

static void awkward_field_names_stay_distinct(void **state)
{
	record((struct field){ OF({ U8("event") }, { U8("Bool") },
				  { U8("a-b") }, { U8("a.b") }, { U8("_x") },
				  { U8("x") }, { U8("") }, { U8("1") }) },
	       BYTES(HEADER "\1\2\3\4\5\6\7\10"));
	expect("{ event = 1, Bool_1 = 2, a_b = 3, a_b_3 = 4, _x = 5, x_5 = 6, _6 = 7, 1 = 8 }",
	       NULL);
}

static void text_is_escaped(void **state)
{
	struct schema *schema = &trace.schema;

	assert_null(schema_add_setting(schema, "hostname", "h\"\\\t1\";"));
	assert_null(schema_add_setting(schema, "event", "two\nlines"));
	assert_null(schema_add_setting(schema, "1 = 2", "\xc3\xa9"));
	assert_null(schema_add_setting(schema, "tracer_major", "text"));
	record((struct field){}, BYTES(HEADER));
	schema->channels->events->name = "a\"; b\\";
	expect("h\"\\\t1\"; a\"; b\\:", NULL);
}

static void invalid_utf8_is_replaced(void **state)
{
#define BAD "\xef\xbf\xbd"
	/* A stray byte, an overlong form, a surrogate, and a cut character. */
	assert_null(schema_add_setting(
		&trace.schema, "hostname",
		"\xff-\xc0\xaf-\xed\xa0\x80-\xc3\xa9\x1e\x7f\xe2\x82"));
	record((struct field){ OF({ U8("e"), LABELS(LABEL("\xfe", 0, 0),
						    LABEL("\xff", 1, 1)) }) },
	       BYTES(HEADER "\1"));
	expect(BAD "-" BAD BAD "-" BAD BAD BAD "-\xc3\xa9\x1e\x7f" BAD BAD
		   " e: { cpu_id = 0 }, { e = ( \"" BAD "\"",
	       NULL);
}

static void unpacked_text_reads_the_same_in_ctf1_and_ctf2(void **state)
{
	record((struct field){ OF(
		       { ARRAY("a", 2), OF({ INT(NULL, 8, 16),
					     .flags = KTRAIL_FIELD_TEXT }) }) },
	       BYTES(HEADER "h.i"));
	expect_same_in(FORMAT_CTF2, BABELTRACE21);
}

static void metadata_may_span_packets(void **state)
{
	static char value[10000];

	memset(value, 'x', sizeof(value) - 1);
	assert_null(schema_add_setting(&trace.schema, "long", value));
	record((struct field){ OF({ U8("a") }) }, BYTES(HEADER "\7"));
	expect_same_in(FORMAT_CTF1_PACKETS, "babeltrace2");
	expect_same_in(FORMAT_CTF1_PACKETS, BABELTRACE21);
	trace.dir.format = FORMAT_CTF1_PACKETS;
	assert_contains(fixture_read(&trace, "babeltrace"), "{ a = 7 }");
}

static void second_channel_has_its_own_events(void **state)
{
	const struct channel other = { .id = 4,
				       .name = "d",
				       .header_type = KTRAIL_HEADER_TYPE2 };
	const struct event event = { .name = "other" };

	declare(KTRAIL_HEADER_TYPE1, (struct field){}, (struct field){});
	assert_null(schema_add_channel(&trace.schema, &other));
	assert_null(schema_add_event(&trace.schema, other.id, &event));
	trace.file.last.stream_id = other.id;
	store(BYTES("\0\0\0\0\0\0"));
	assert_contains(fixture_read(&trace, "babeltrace2"), "other:");
	expect_same_in(FORMAT_CTF2, BABELTRACE21);
}

static void identity_is_read_back(void **state)
{
	struct rendering_record rendering;
	struct schema schema;

	assert_int_equal(trace_dir_read_schema(trace.dir.fd, &schema,
					       &rendering),
			 -ENOENT);
	trace.schema.uuid[15] = 7;
	assert_null(schema_add_setting(&trace.schema, SETTING_FORMAT, "ctf2"));
	for (__s64 offset = -5; offset < 0; offset += 4) {
		assert_null(schema_add_clock_step(&trace.schema,
						  (struct clock_step){
							  .offset = offset }));
		assert_int_equal(
			trace_dir_write_metadata(&trace.dir, &trace.schema), 0);
	}
	assert_int_equal(
		trace_dir_read_schema(trace.dir.fd, &schema, &rendering), 0);
	assert_memory_equal(schema.uuid, trace.schema.uuid, 16);
	assert_int_equal(rendering.format, FORMAT_CTF2);
	assert_int_equal(rendering.clock_offset, -5);
	schema_free(&schema);
}

static void huge_lengths_end_at_once(void **state)
{
	struct walk_record records[2];

	record((struct field){ OF(
		       { INT("n", 64, 8) },
		       { SEQUENCE("empty", "n"), OF({ STRUCT(NULL) }) },
		       { SEQUENCE("q", "n"), OF({ INT(NULL, 64, 8) }) }) },
	       BYTES(HEADER TOP_BIT));
	assert_int_equal(walk_all(packet_size, records), -EBADMSG);
}

/* Three records: compact, compact after a wrap, and extended with id 70000. */
static void expect_times(__u32 type, const char *bytes, size_t size, __u64 wrap)
{
	const struct event far = { .id = 70000, .name = "far" };
	const __u64 times[] = { 16, wrap + 8, 1ULL << 33 };
	struct walk_record records[4];

	declare(type, (struct field){}, (struct field){});
	store(bytes, size);
	assert_int_equal(walk_all(packet_size, records), -ENOENT);
	assert_null(schema_add_event(&trace.schema, 0, &far));
	assert_int_equal(walk_all(packet_size, records), 3);

	for (int i = 0; i < 3; i++) {
		char line[64];

		assert_int_equal(records[i].time, times[i]);
		snprintf(line, sizeof(line),
			 "[%llu.%09llu] %s:", times[i] / NS_PER_S,
			 times[i] % NS_PER_S, records[i].event->name);
		assert_contains(fixture_read(&trace, "babeltrace2"), line);
		*strchr(line, ' ') = 0;
		assert_contains(fixture_read(&trace, "babeltrace"), line + 1);
	}
	expect_same_in(FORMAT_CTF2, BABELTRACE21);
}

#define EXTENDED                                 \
	NATIVE("\x70\x11\x01\0\0\0\0\0\2\0\0\0", \
	       "\0\x01\x11\x70\0\0\0\2\0\0\0\0")

static void type_1_headers_give_full_times(void **state)
{
	expect_times(KTRAIL_HEADER_TYPE1,
		     BYTES(NATIVE("\0\2\0\0\0\1\0\0\x1f",
				  "\0\0\0\x10\0\0\0\x08\xf8") EXTENDED),
		     1ULL << 27);
}

static void type_2_headers_give_full_times(void **state)
{
	expect_times(KTRAIL_HEADER_TYPE2,
		     BYTES(NATIVE("\0\0\x10\0\0\0\0\0\x08\0\0\0\xff\xff",
				  "\0\0\0\0\0\x10\0\0\0\0\0\x08\xff\xff")
				   EXTENDED),
		     1ULL << 32);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(bit_fields_in_both_byte_orders,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(signs_and_bases, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			alignment_counts_from_the_packet_start, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(last_record_may_end_in_mid_byte,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(context_may_end_in_mid_byte,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(sequence_of_bits_is_padded,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(enumerations_with_ranges,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(floats, set_up, tear_down),
		cmocka_unit_test_setup_teardown(strings_and_text_arrays, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			nested_arrays_sequences_and_structures, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(variants_follow_their_tag,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			awkward_field_names_stay_distinct, set_up, tear_down),
		cmocka_unit_test_setup_teardown(text_is_escaped, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(huge_lengths_end_at_once,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(type_1_headers_give_full_times,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(type_2_headers_give_full_times,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(invalid_utf8_is_replaced,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			unpacked_text_reads_the_same_in_ctf1_and_ctf2, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(metadata_may_span_packets,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(identity_is_read_back, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			second_channel_has_its_own_events, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, fetch_reader, NULL);
}
