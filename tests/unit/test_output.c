// SPDX-License-Identifier: GPL-2.0
/* Stream files, and the copy out of a ring that is being overwritten. */
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "drain/ring_copy.h"
#include "trace_fixture.h"

#define SLOT_SIZE 128
#define NR_SLOTS 4
/* A header, and one record of type 1 with no fields. */
#define USED (sizeof(struct ktrail_packet) + 4)

static struct trace_fixture trace;
static struct ktrail_ring ring;
static __u8 data[NR_SLOTS * SLOT_SIZE];
static const struct ring_view view = { &ring, data, sizeof(data), SLOT_SIZE };

static int set_up(void **state __attribute__((unused)))
{
	const struct channel channel = {
		.name = "c",
		.header_type = KTRAIL_HEADER_TYPE1,
	};
	const struct event event = { .name = "e" };

	fixture_open(&trace);
	assert_null(schema_add_channel(&trace.schema, &channel));
	assert_null(schema_add_event(&trace.schema, 0, &event));
	ring = (struct ktrail_ring){};
	return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
	fixture_close(&trace);
	return 0;
}

/* Writes and closes a packet, with one event at the time @sequence. */
static const struct ktrail_packet *produce(__u64 sequence, __u64 lost)
{
	struct ktrail_packet *packet = (void *)ring_view_packet(&view,
								sequence);
	__u32 header = sequence << KTRAIL_TYPE1_ID_BITS;

	*packet = (struct ktrail_packet){
		.magic = KTRAIL_PACKET_MAGIC,
		.timestamp_begin = sequence,
		.timestamp_end = sequence,
		.content_size = 8 * USED,
		.packet_size = 8 * USED,
		.packet_seq_num = sequence,
		.events_discarded = lost,
	};
	memcpy(packet + 1, &header, sizeof(header));
	ring.head = (sequence + 1) * SLOT_SIZE;
	ring.commit = ring.head;
	ring.time = sequence;
	return packet;
}

static const char *decode(void)
{
	return fixture_read(&trace, "babeltrace2");
}

static void loss_before_the_first_and_after_the_last_packet_is_counted(
	void **state __attribute__((unused)))
{
	const struct ktrail_packet *packet = produce(1, 5);

	assert_int_equal(stream_file_append(&trace.file, &packet, 1), 0);
	assert_int_equal(stream_file_finish(&trace.file, 12, 9), 0);
	assert_contains(decode(), "discarded 5 events");
	assert_contains(decode(), "discarded 7 events");
	assert_null(strstr(decode(), "packet"));
}

static void loss_is_counted_in_a_stream_without_packets(void **state
							__attribute__((unused)))
{
	assert_int_equal(stream_file_finish(&trace.file, 3, 9), 0);
	assert_contains(decode(), "discarded 3 events");
}

static void no_loss_adds_no_packet(void **state __attribute__((unused)))
{
	const struct ktrail_packet *packet = produce(1, 0);

	assert_int_equal(stream_file_append(&trace.file, &packet, 1), 0);
	assert_int_equal(stream_file_finish(&trace.file, 0, 9), 0);
	assert_int_equal(lseek(trace.file.fd, 0, SEEK_END), USED);
}

static void failed_write_leaves_whole_packets(void **state
					      __attribute__((unused)))
{
	const struct ktrail_packet *packets[] = { produce(1, 0),
						  produce(2, 0) };
	static char message[BUFSIZ];
	struct rlimit usual, small;
	int err;

	getrlimit(RLIMIT_FSIZE, &usual);
	small = (struct rlimit){ 2 * USED - 1, usual.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	/* The limit would cut the message too, if standard error is a file. */
	setvbuf(stderr, message, _IOFBF, sizeof(message));
	setrlimit(RLIMIT_FSIZE, &small);
	err = stream_file_append(&trace.file, packets, 2);
	setrlimit(RLIMIT_FSIZE, &usual);
	setvbuf(stderr, NULL, _IONBF, 0);

	assert_int_equal(err, -EFBIG);
	assert_int_equal(trace.file.last.packet_seq_num, 1);
	assert_int_equal(lseek(trace.file.fd, 0, SEEK_END), USED);
	assert_contains(decode(), "[0.000000001] e");
}

static void clock_offset_stays_as_first_written(void **state
						__attribute__((unused)))
{
	const struct ktrail_packet *packet = produce(1, 0);
	struct clock_step step = { .offset = 7000000002 };

	assert_int_equal(stream_file_append(&trace.file, &packet, 1), 0);
	assert_null(schema_add_clock_step(&trace.schema, step));
	assert_contains(decode(), "[7.000000003] e");
	step.offset *= 2;
	assert_null(schema_add_clock_step(&trace.schema, step));
	assert_contains(decode(), "[7.000000003] e");
}

static __u64 copy_out(const struct ring_window *window)
{
	__u64 events;

	assert_int_equal(ring_copy_to_file(&view, window, trace.schema.channels,
					   &trace.file, &events),
			 0);
	return events;
}

static void copy_closes_the_open_packet(void **state __attribute__((unused)))
{
	struct ktrail_packet *open;
	struct ring_window window;

	for (int sequence = 1; sequence < 7; sequence++)
		produce(sequence, 0);
	open = (struct ktrail_packet *)produce(7, 0);
	open->timestamp_end = 0;
	open->packet_size = ~0ULL;
	ring.head = 7 * SLOT_SIZE + USED;
	ring.commit = ring.head;

	ring_window_take(&view, &window);
	assert_int_equal(copy_out(&window), NR_SLOTS);
	assert_contains(decode(), "[0.000000004] e");
	assert_contains(decode(), "[0.000000007] e");
}

static void copy_leaves_out_what_the_writer_has_claimed(void **state
							__attribute__((unused)))
{
	struct ring_window window;

	for (int sequence = 1; sequence <= NR_SLOTS; sequence++)
		produce(sequence, 0);
	ring_window_take(&view, &window);
	/* Only head shows it: the old packet's bytes are still intact. */
	ring.head++;

	assert_int_equal(copy_out(&window), NR_SLOTS - 1);
	assert_null(strstr(decode(), "[0.000000001] e"));
}

static void copy_refuses_an_impossible_size(void **state
					    __attribute__((unused)))
{
	struct ktrail_packet *packet = (struct ktrail_packet *)produce(1, 0);
	struct ktrail_packet *copy = malloc(SLOT_SIZE);
	struct ring_window window;

	packet->packet_size = 8 * (SLOT_SIZE + 1);
	packet->content_size = packet->packet_size;
	ring_window_take(&view, &window);
	assert_int_equal(ring_copy_packet(&view, &window, 1, copy), -EBADMSG);
	free(copy);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(
			loss_before_the_first_and_after_the_last_packet_is_counted,
			set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			loss_is_counted_in_a_stream_without_packets, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(no_loss_adds_no_packet, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			failed_write_leaves_whole_packets, set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			clock_offset_stays_as_first_written, set_up, tear_down),
		cmocka_unit_test_setup_teardown(copy_closes_the_open_packet,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			copy_leaves_out_what_the_writer_has_claimed, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(copy_refuses_an_impossible_size,
						set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
