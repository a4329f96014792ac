// SPDX-License-Identifier: GPL-2.0
/* A ring keeps a trigger's history, and records on beside it. */

#include <errno.h>
#include <string.h>

#include "lib/snapshot/ring_copy.h"
#include "ring_plan.h"

#define PACKETS 8
#define HALF (PACKETS / 2)
/* Three such records fill a packet. */
#define PAYLOAD 40

static struct ktrail_kept *kept;
static struct ring_view view;

static void write_one(void)
{
	rig_write(RIG_ID_PLAIN, PAYLOAD);
}

static u64 open_packet(void)
{
	return rig.ring->head / RIG_PACKET_SIZE;
}

static void write_until_packet(u64 sequence)
{
	while (open_packet() < sequence)
		write_one();
}

/* Index 0 to 3: both header types, and both paths. */
static void start(unsigned int index, unsigned int packets, u64 sequence)
{
	rig_start((struct rig_config){ .header_type = 1 + index % 2,
				       .slow = index & 2,
				       .overwrite = true,
				       .no_poison = true,
				       .packets = packets });
	kept = ring_kept(rig.ring);
	view = (struct ring_view){ rig.ring, ring_at(rig.ring, 0),
				   rig.ring->buffer_size, RIG_PACKET_SIZE,
				   kept };
	write_one();
	write_until_packet(sequence);
}

static void trigger(u64 run_on)
{
	ring_keep(rig.ring, rig.clock + run_on, rig.ring->head);
}

static void rearm(void)
{
	ring_stop_keeping(rig.ring);
	ring_forget_kept(rig.ring);
}

static void assert_kept_packets_are_there(void)
{
	for (u64 at = kept->first; at < kept->end; at++)
		assert_int_equal(ring_view_packet(&view, at)->packet_seq_num,
				 at);
}

static void history_outlasts_many_laps_and_nothing_is_lost(void **state)
{
	for (unsigned int i = 0; i < 4; i++) {
		start(i, PACKETS, 20);
		trigger(0);
		write_until_packet(100);
		assert_int_equal(kept->first, 21 - HALF);
		assert_int_equal(kept->end, 21);
		assert_kept_packets_are_there();
		assert_true(rig.nr_skipped > 0);
		rig_finish();
		assert_int_equal(rig.nr_dropped, 0);
	}
}

static void short_history_leaves_the_rest_to_the_writer(void **state)
{
	start(0, PACKETS, 1);
	trigger(0);
	write_until_packet(PACKETS + 1);
	assert_int_equal(kept->end - kept->first, 1);
	assert_int_equal(open_packet(), PACKETS + 2);
	rig_finish();
}

static void running_on_never_pushes_the_trigger_out(void **state)
{
	start(0, PACKETS, 20);
	trigger(1ULL << 40);
	write_until_packet(100);
	assert_int_equal(kept->first, 20);
	assert_kept_packets_are_there();
	rig_finish();
	assert_int_equal(rig.nr_dropped, 0);
}

static void released_slots_are_used_again(void **state)
{
	u32 skipped;

	start(0, PACKETS, 20);
	trigger(0);
	write_until_packet(40);
	rearm();
	write_one();
	skipped = rig.nr_skipped;
	write_until_packet(80);
	assert_int_equal(rig.nr_skipped, skipped);
	rig_finish();
}

static void next_history_holds_no_number_that_was_left_out(void **state)
{
	for (u64 sequence = 29; sequence < 29 + 2 * PACKETS; sequence++) {
		start(0, PACKETS, 20);
		trigger(0);
		write_until_packet(sequence);
		rearm();
		trigger(0);
		write_until_packet(100);
		assert_true(kept->first < kept->end);
		assert_kept_packets_are_there();
		rig_finish();
	}
}

static void ring_of_two_packets_counts_what_it_cannot_hold(void **state)
{
	start(0, 2, 5);
	trigger(0);
	for (int i = 0; i < 20; i++)
		write_one();
	assert_kept_packets_are_there();
	assert_true(rig.nr_dropped > 0);
	rearm();
	rig_finish();
}

static void assert_count_after_kept_is_exact(void)
{
	u64 wanted = 0, time;

	for (u32 i = 0; i < rig.nr_writes; i++)
		wanted += rig.writes[i].recorded &&
			  rig.writes[i].position > kept->end * RIG_PACKET_SIZE;
	assert_int_equal(ring_events_after_kept(&view, &time), wanted);
}

/* At the end of the history, and where the writer first steps over it. */
static void nested_writers_agree_on_the_history_and_the_count(void **state)
{
	static const action_t actions[] = { write_one, write_one, write_one };

	for (unsigned int i = 0; i < 16; i++) {
		plan = (struct plan){ .action = actions, .depth = 2 };
		do {
			start(i & 2, 4, 5);
			trigger(0);
			if (i & 1)
				write_until_packet(7);
			for (unsigned int before = i / 4; before--;)
				write_one();
			plan_run();
			write_until_packet(open_packet() + 1);
			assert_int_equal(kept->first, 4);
			assert_int_equal(kept->end, 6);
			assert_kept_packets_are_there();
			assert_count_after_kept_is_exact();
			rig_finish();
		} while (plan_next());
	}
}

static void reader_finds_the_history_behind_the_writer(void **state)
{
	u8 copy[RIG_PACKET_SIZE];
	struct ring_window window;

	start(0, PACKETS, 20);
	trigger(0);
	write_until_packet(100);
	ring_window_take(&view, &window);
	assert_true(ring_window_end_at(&view, &window, kept->until));
	assert_int_equal(window.first, 21 - HALF);
	assert_int_equal(window.end, 21);
	assert_int_equal(ring_copy_packet(&view, &window, 20, (void *)copy), 0);

	rearm();
	assert_int_equal(ring_copy_packet(&view, &window, 20, (void *)copy),
			 -ESTALE);
}

static void ring_that_was_empty_at_the_trigger_lacks_nothing(void **state)
{
	struct ring_window window;

	start(0, PACKETS, 1);
	rig_start(rig.config);
	trigger(0);
	write_until_packet(100);
	ring_window_take(&view, &window);
	assert_true(ring_window_end_at(&view, &window, kept->until));
	assert_int_equal(window.first, window.end);
}

static void reader_learns_that_running_on_overflowed(void **state)
{
	struct ring_window window;

	start(0, PACKETS, 20);
	trigger(1ULL << 40);
	write_until_packet(100);
	ring_window_take(&view, &window);
	assert_false(ring_window_end_at(&view, &window, kept->until));
	assert_int_equal(window.end, 20 + HALF);
}

static void reader_of_the_newest_packets_steps_over_the_history(void **state)
{
	for (u64 sequence = 29; sequence < 29 + PACKETS; sequence++) {
		struct ktrail_packet header;
		struct ring_window window;
		u64 time = 0;
		int found = 0;

		start(0, PACKETS, 20);
		trigger(0);
		write_until_packet(sequence);
		ring_window_take(&view, &window);
		for (u64 at = window.first; at < window.end; at++) {
			int err = ring_copy_header(&view, &window, at, &header);

			if (err == -ENOENT)
				continue;
			assert_int_equal(err, 0);
			/* Each begins where the one before ended. */
			assert_int_equal(header.timestamp_begin,
					 time ?: header.timestamp_begin);
			time = header.timestamp_end;
			found++;
		}
		assert_int_equal(found, HALF);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			history_outlasts_many_laps_and_nothing_is_lost),
		cmocka_unit_test(short_history_leaves_the_rest_to_the_writer),
		cmocka_unit_test(running_on_never_pushes_the_trigger_out),
		cmocka_unit_test(released_slots_are_used_again),
		cmocka_unit_test(
			next_history_holds_no_number_that_was_left_out),
		cmocka_unit_test(
			ring_of_two_packets_counts_what_it_cannot_hold),
		cmocka_unit_test(
			nested_writers_agree_on_the_history_and_the_count),
		cmocka_unit_test(reader_finds_the_history_behind_the_writer),
		cmocka_unit_test(
			ring_that_was_empty_at_the_trigger_lacks_nothing),
		cmocka_unit_test(reader_learns_that_running_on_overflowed),
		cmocka_unit_test(
			reader_of_the_newest_packets_steps_over_the_history),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
