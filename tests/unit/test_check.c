// SPDX-License-Identifier: GPL-2.0
/* The check and the repair, on a small trace that is damaged in every place. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ktrail/ctf.h>

#include "tools/check/check.h"
#include "tools/check/repair.h"
#include "trace_fixture.h"
#include "lib/util/mapped_file.h"
#include "lib/util/tree.h"

#define NR_PACKETS 5
#define NR_EVENTS 3 /* in each packet */
#define EVENT_SIZE 8
#define CONTENT_SIZE (sizeof(struct ktrail_packet) + NR_EVENTS * EVENT_SIZE)
#define STREAM "c_0"

static struct trace_fixture trace;
static struct check_result result;
static __u8 stream[NR_PACKETS * (CONTENT_SIZE + sizeof(struct packet_trailer))];
static size_t packet_size, stream_size;

/* Thousands of repairs would wait for the disk, and these tests need none. */
int fsync(int fd)
{
	return 0;
}

int fdatasync(int fd)
{
	return 0;
}

static struct ktrail_packet *packet(int i)
{
	return (void *)stream + i * packet_size;
}

static void build(bool checksums)
{
	packet_size = CONTENT_SIZE + checksums * sizeof(struct packet_trailer);
	stream_size = NR_PACKETS * packet_size;
	for (int i = 0; i < NR_PACKETS; i++) {
		__u64 time = 1000 * (i + 1);
		struct packet_trailer trailer;
		void *at = packet(i) + 1;

		*packet(i) = (struct ktrail_packet){
			.magic = KTRAIL_PACKET_MAGIC,
			.timestamp_begin = time,
			.timestamp_end = time + 900,
			.content_size = 8 * CONTENT_SIZE,
			.packet_size = 8 * packet_size,
			.packet_seq_num = 1 + i,
		};
		for (int j = 0; j < NR_EVENTS; j++) {
			at = ktrail_put_header(at, KTRAIL_COMPACT1, 0,
					       time + j);
			at = ktrail_put(at, __u32, 10 * i + j);
		}
		trailer = packet_trailer_of(packet(i), packet(i) + 1);
		memcpy(at, &trailer, packet_size - CONTENT_SIZE);
	}
}

static void put(const char *name, const void *data, size_t size)
{
	int fd;

	unlinkat(trace.dir.fd, name, 0);
	fd = openat(trace.dir.fd, name, O_WRONLY | O_CREAT, 0600);
	assert_int_equal(write(fd, data, size), size);
	close(fd);
}

static void assert_file(const char *name, const void *data, size_t size)
{
	struct mapped_file file;

	assert_int_equal(mapped_file_open(&file, trace.dir.fd, name), 0);
	assert_int_equal(file.size, size);
	assert_memory_equal(file.data, data, size);
	mapped_file_close(&file);
}

static void assert_kept(size_t offset, size_t size)
{
	char name[64];

	sprintf(name, REMOVED_DIRECTORY "/" STREAM ".%zu", offset);
	assert_file(name, stream + offset, size);
}

static int set_up(void **state)
{
	static struct field n = { KTRAIL_FIELD_INTEGER, .name = "n", .bits = 32,
				  .align = 8, .base = 10 };
	const struct channel channel = { .name = "c", .header_type = 1 };
	const struct event event = {
		.name = "e",
		.payload = { .children = &n, .nr_children = 1 },
	};

	fixture_open(&trace);
	flock(trace.dir.fd, LOCK_UN);
	trace.schema.name = "test";
	assert_null(schema_add_channel(&trace.schema, &channel));
	assert_null(schema_add_event(&trace.schema, 0, &event));
	build(false);
	put(STREAM, stream, stream_size);
	return trace_dir_write_metadata(&trace.dir, &trace.schema);
}

static int tear_down(void **state)
{
	result_free(&result);
	result = (struct check_result){};
	tree_remove(AT_FDCWD, trace.dir.path);
	fixture_close(&trace);
	return 0;
}

static bool is_damaged(bool repair)
{
	result_free(&result);
	assert_int_equal(check_traces(trace.dir.path, repair, NULL, &result),
			 0);
	return result_is_damaged(&result);
}

/* Returns whether there was damage. None may be left. */
static bool mend(void)
{
	bool damaged;

	tree_remove(trace.dir.fd, REMOVED_DIRECTORY);
	damaged = is_damaged(false);
	assert_int_equal(faccessat(trace.dir.fd, REMOVED_DIRECTORY, F_OK, 0),
			 -1);
	assert_false(is_damaged(true));
	assert_int_equal(!!result.faults[CURE_DONE], damaged);
	assert_false(is_damaged(true));
	assert_int_equal(result.nr_findings, 0);
	return damaged;
}

static void assert_only_packet_went(int i)
{
	__u8 rest[sizeof(stream)];

	memcpy(mempcpy(rest, stream, i * packet_size), packet(i + 1),
	       stream_size - (i + 1) * packet_size);
	assert_file(STREAM, rest, stream_size - packet_size);
	assert_kept(i * packet_size, packet_size);
}

static void cut_at_every_offset_keeps_the_whole_packets(void **state)
{
	build(true);
	for (size_t size = 0; size <= stream_size; size++) {
		size_t whole = size - size % packet_size;

		put(STREAM, stream, size);
		assert_int_equal(mend(), size != whole);
		assert_file(STREAM, stream, whole);
		if (size != whole)
			assert_kept(whole, size - whole);
	}
}

static void zeros_from_every_offset_are_removed(void **state)
{
	/* Zeros in the last event's payload alone would pass for its value. */
	for (size_t at = 0; at < NR_PACKETS * CONTENT_SIZE; at++) {
		size_t whole = at - at % CONTENT_SIZE;

		if (at - whole > CONTENT_SIZE - EVENT_SIZE)
			continue;
		build(false);
		memset(stream + at, 0, stream_size - at);
		put(STREAM, stream, stream_size);
		assert_true(mend());
		assert_file(STREAM, stream, whole);
		assert_kept(whole, stream_size - whole);
	}
}

static void with_checksums_any_flip_costs_just_its_packet(void **state)
{
	for (size_t at = 0; at < sizeof(stream); at++) {
		build(true);
		stream[at] ^= 1 << at % 8;
		put(STREAM, stream, stream_size);
		assert_true(mend());
		assert_only_packet_went(at / packet_size);
	}
}

static void
without_checksums_a_bad_header_costs_at_most_one_packet(void **state)
{
	for (int i = 0; i < NR_PACKETS; i++) {
		for (size_t at = 0; at < sizeof(struct ktrail_packet); at++) {
			build(false);
			((__u8 *)packet(i))[at] ^= 0x10;
			put(STREAM, stream, stream_size);
			mend();
			assert_in_range(result.recordings->streams->packets,
					NR_PACKETS - 1, NR_PACKETS);
		}
	}
}

static void one_number_too_high_does_not_condemn_the_rest(void **state)
{
	for (int i = 0; i < NR_PACKETS - 1; i++) {
		build(false);
		packet(i)->timestamp_end += 1 << 20;
		put(STREAM, stream, stream_size);
		assert_true(mend());
		assert_only_packet_went(i);
	}
}

static void repaired_hole_is_read_and_counted(void **state)
{
	const char *text;

	memset(packet(2), 0, packet_size);
	put(STREAM, stream, stream_size);
	assert_true(mend());
	assert_only_packet_went(2);
	assert_int_equal(result.recordings->streams->missing_packets, 1);
	assert_int_equal(result.recordings->streams->events, 4 * NR_EVENTS);
	text = fixture_read(&trace, "babeltrace2");
	assert_contains(text, "discarded 1 packet");
	assert_contains(text, "{ n = 12 }");
	assert_contains(text, "{ n = 42 }");
}

static void event_out_of_order_is_found(void **state)
{
	ktrail_put_header(packet(1) + 1, KTRAIL_COMPACT1, 0, 2500);
	put(STREAM, stream, stream_size);
	assert_true(is_damaged(false));
	assert_contains(result.findings->fault, "time order");
}

static void metadata_cut_anywhere_is_rendered_again(void **state)
{
	struct mapped_file good;

	for (int format = FORMAT_CTF1; format < NR_FORMATS; format++) {
		trace.dir.format = format;
		assert_int_equal(
			trace_dir_write_metadata(&trace.dir, &trace.schema), 0);
		assert_int_equal(mapped_file_open(&good, trace.dir.fd,
						  METADATA_FILE),
				 0);
		for (size_t size = 0; size < good.size; size += 97) {
			put(METADATA_FILE, good.data, size);
			assert_true(mend());
			assert_file(METADATA_FILE, good.data, good.size);
			assert_file(REMOVED_DIRECTORY "/metadata.0", good.data,
				    size);
		}
		unlinkat(trace.dir.fd, METADATA_FILE, 0);
		assert_true(mend());
		assert_file(METADATA_FILE, good.data, good.size);
		mapped_file_close(&good);
	}
}

static void packets_are_repaired_without_a_schema_table(void **state)
{
	for (int format = FORMAT_CTF1; format < NR_FORMATS; format++) {
		trace.dir.format = format;
		assert_int_equal(
			trace_dir_write_metadata(&trace.dir, &trace.schema), 0);
		put(SCHEMA_FILE, "cut", 3);
		put(STREAM, stream, stream_size - 1);
		assert_true(mend());
		assert_file(STREAM, stream, stream_size - packet_size);
		assert_true(result.recordings->records_unchecked);
		assert_int_equal(result.recordings->format, format);
	}
}

static void nothing_is_touched_if_both_descriptions_are_lost(void **state)
{
	put(SCHEMA_FILE, "", 0);
	put(METADATA_FILE, "/* CTF 1.8 */\n", 14);
	put(STREAM, stream, stream_size - 1);
	assert_true(is_damaged(true));
	assert_int_equal(result.faults[CURE_NONE], 1);
	assert_file(STREAM, stream, stream_size - 1);
}

static void second_repair_keeps_what_the_first_removed(void **state)
{
	for (size_t size = 10; size <= 11; size++) {
		put(STREAM, stream, size);
		assert_false(is_damaged(true));
	}
	assert_kept(0, 10);
	assert_file(REMOVED_DIRECTORY "/" STREAM ".0-2", stream, 11);
}

static void repair_changes_nothing_through_a_link(void **state)
{
	const int dir = trace.dir.fd;

	put(".other", stream, stream_size - 1);
	for (int hard = 0; hard < 2; hard++) {
		unlinkat(dir, STREAM, 0);
		assert_int_equal(hard ? linkat(dir, ".other", dir, STREAM, 0) :
					symlinkat(".other", dir, STREAM),
				 0);
		assert_true(mend());
		assert_file(".other", stream, stream_size - 1);
	}
}

static void unfinished_packet_is_no_damage_while_it_is_written(void **state)
{
	put(STREAM, stream, stream_size - 1);
	flock(trace.dir.fd, LOCK_EX);
	assert_false(is_damaged(false));
	result_free(&result);
	assert_int_equal(check_traces(trace.dir.path, true, NULL, &result),
			 -EBUSY);
	assert_file(STREAM, stream, stream_size - 1);
}

static void list_of_findings_is_bounded(void **state)
{
	char name[32];

	for (int i = 0; i < 2 * RESULT_MAX_FINDINGS; i++) {
		sprintf(name, "stray%d", i);
		put(name, "text", 4);
	}
	assert_true(is_damaged(false));
	assert_int_equal(result.nr_findings, RESULT_MAX_FINDINGS);
	assert_int_equal(result.faults[CURE_REPAIR], 2 * RESULT_MAX_FINDINGS);
	assert_true(mend());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(
			cut_at_every_offset_keeps_the_whole_packets, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			zeros_from_every_offset_are_removed, set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			with_checksums_any_flip_costs_just_its_packet, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			without_checksums_a_bad_header_costs_at_most_one_packet,
			set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			one_number_too_high_does_not_condemn_the_rest, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			repaired_hole_is_read_and_counted, set_up, tear_down),
		cmocka_unit_test_setup_teardown(event_out_of_order_is_found,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			metadata_cut_anywhere_is_rendered_again, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			packets_are_repaired_without_a_schema_table, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			nothing_is_touched_if_both_descriptions_are_lost,
			set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			second_repair_keeps_what_the_first_removed, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(
			repair_changes_nothing_through_a_link, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(list_of_findings_is_bounded,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			unfinished_packet_is_no_damage_while_it_is_written,
			set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
