// SPDX-License-Identifier: GPL-2.0
/* The ring's rules, one at a time. rig_finish() checks those common to all. */

#include "ring_rig.h"

#define for_each_config(i)       \
	for (unsigned int i = 0; \
	     i < RIG_CONFIGS && (rig_start(rig_config(i)), 1); i++)

#define TEST(name) static void name(void **state __attribute__((unused)))

static u32 compact_size(void)
{
	return rig.config.header_type == 1 ? 4 : 6;
}

static u32 extended_size(void)
{
	return rig.config.header_type == 1 ? 13 : 14;
}

static const struct rig_write *write_small(void)
{
	return rig_write(RIG_ID_PLAIN, RIG_MIN_PAYLOAD);
}

static u32 header_after_gap(int header_type, u64 gap)
{
	const struct rig_write *first, *second;

	rig_start((struct rig_config){ header_type, .packets = 2 });
	rig.tick = 0;
	first = write_small();
	rig.clock += gap;
	second = write_small();
	rig_finish();
	assert_int_equal(second->time - first->time, gap);
	return second->header_size;
}

TEST(gap_of_2_pow_27_uses_extended_header)
{
	assert_int_equal(header_after_gap(1, (1 << 27) - 1), 4);
	assert_int_equal(header_after_gap(1, 1 << 27), 13);
	assert_int_equal(header_after_gap(1, 1ULL << 32), 13);
}

TEST(gap_of_2_pow_32_uses_extended_header_of_type_2)
{
	assert_int_equal(header_after_gap(2, (1ULL << 32) - 1), 6);
	assert_int_equal(header_after_gap(2, 1ULL << 32), 14);
}

TEST(dropped_event_does_not_hide_a_long_gap)
{
	for_each_config(i)
	{
		const struct rig_write *late;

		write_small();
		rig.clock += 1ULL << 32;
		assert_false(
			rig_write(RIG_ID_PLAIN, RIG_PACKET_SIZE)->recorded);
		late = write_small();
		rig_finish();
		assert_int_equal(late->header_size, extended_size());
	}
}

TEST(id_beyond_the_compact_range_uses_extended_header)
{
	for (int type = 1; type <= 2; type++) {
		u32 escape = type == 1 ? 31 : 65535;

		rig_start((struct rig_config){ type, .packets = 2 });
		for (u32 id = escape - 1; id <= escape + 1; id++)
			rig_write(id, RIG_MIN_PAYLOAD);
		rig_finish();
		assert_int_equal(rig.writes[0].header_size, compact_size());
		assert_int_equal(rig.writes[1].header_size, extended_size());
		assert_int_equal(rig.writes[2].header_size, extended_size());
	}
}

TEST(only_a_packets_first_event_leaves_the_fast_path)
{
	rig_start((struct rig_config){ 1, .overwrite = true, .packets = 2 });
	for (int i = 0; i < 1000; i++)
		write_small();
	rig_finish();
	assert_int_equal(rig.nr_fast, rig.nr_writes - rig.nr_packets);
}

TEST(time_stands_still_while_the_clock_steps_back)
{
	for_each_config(i)
	{
		u64 time = write_small()->time;

		rig.clock -= 1000;
		assert_int_equal(write_small()->time, time);
		rig_flush();
		assert_int_equal(write_small()->time, time);
		rig.clock += 2000;
		assert_true(write_small()->time > time);
		rig_finish();
	}
}

static void write_inside_each_reservation(void)
{
	static u32 entered[8];

	if (rig.ring->nest != rig.level ||
	    entered[rig.level] == rig.nr_writes || rig.nr_writes > rig.level)
		return;
	entered[rig.level] = rig.nr_writes;
	write_small();
	entered[rig.level] = 0;
}

TEST(fifth_nested_write_is_counted_as_lost)
{
	for_each_config(i)
	{
		rig.interrupt = write_inside_each_reservation;
		write_small();
		assert_int_equal(rig.nr_writes, 5);
		assert_int_equal(rig.nr_dropped, 1);
		assert_false(rig.writes[4].recorded);
		rig_finish();
	}
}

static void flood_the_open_reservation(void)
{
	if (!rig.writes[0].recorded)
		return;
	rig.interrupt = NULL;
	for (int i = 0; i < 100; i++)
		write_small();
	assert_int_equal(rig.nr_packets, 0);
}

TEST(nested_writers_never_lap_an_unfinished_record)
{
	for_each_config(i)
	{
		rig.interrupt = flood_the_open_reservation;
		write_small();
		assert_true(rig.nr_dropped > 0);
		assert_int_equal(rig.nr_packets, rig.config.packets - 1);
		rig_finish();
	}
}

TEST(full_ring_drops_in_discard_mode_only)
{
	for_each_config(i)
	{
		for (u32 n = 0; n < 10; n++)
			assert_int_equal(rig_write(RIG_ID_PLAIN, 150)->recorded,
					 rig.config.overwrite ||
						 n < rig.config.packets);
		rig_finish();
	}
}

TEST(flushing_a_quiet_ring_adds_no_packet)
{
	for_each_config(i)
	{
		rig_flush();
		assert_int_equal(rig.nr_packets, 0);
		write_small();
		for (int n = 0; n < 20; n++)
			rig_flush();
		assert_int_equal(rig.nr_packets, 1);
		assert_int_equal(rig.ring->head, 2 * RIG_PACKET_SIZE);
		rig_finish();
	}
}

TEST(reader_moves_only_its_own_position_and_within_bounds)
{
	u64 head;

	rig_start((struct rig_config){ 1, .packets = 4 });
	write_small();
	rig_flush();
	write_small();
	head = rig.ring->head;

	assert_false(ring_release(rig.ring, 3));
	assert_false(ring_release(rig.ring, ~0ULL));
	rig_release();
	assert_false(ring_release(rig.ring, 1));
	assert_int_equal(rig.ring->consumed, 2);
	assert_int_equal(rig.ring->head, head);
	rig_finish();
}

TEST(empty_records_are_kept)
{
	for_each_config(i)
	{
		for (int n = 0; n < 200; n++) {
			assert_true(rig_write(RIG_ID_EMPTY, 0)->recorded);
			rig_release();
		}
		rig_finish();
	}
}

TEST(largest_record_fits_and_one_more_byte_is_lost)
{
	for_each_config(i)
	{
		u32 largest = RIG_PACKET_ROOM - compact_size();

		assert_true(rig_write(RIG_ID_PLAIN, largest)->recorded);
		assert_false(rig_write(RIG_ID_PLAIN, largest + 1)->recorded);
		assert_false(rig_write(RIG_ID_PLAIN, UINT32_MAX)->recorded);
		assert_true(rig_write(RIG_ID_PLAIN, largest)->recorded);
		rig_finish();
	}
}

TEST(record_that_would_end_on_the_boundary_opens_a_packet)
{
	for_each_config(i)
	{
		u32 header = rig.config.slow ? extended_size() : compact_size();

		rig_leave_room(header + RIG_MIN_PAYLOAD);
		write_small();
		assert_int_equal(rig.nr_packets, 0);

		rig_start(rig.config);
		rig_leave_room(header + RIG_MIN_PAYLOAD - 1);
		write_small();
		assert_int_equal(rig.nr_packets, 1);
		rig_finish();
	}
}

TEST(aligned_payload_has_zero_padding_at_every_offset)
{
	for (u32 room = 0; room < 48; room++) {
		for_each_config(i)
		{
			rig_leave_room(room);
			assert_true(rig_write(RIG_ID_ALIGNED, 8)->recorded);
			rig_finish();
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gap_of_2_pow_27_uses_extended_header),
		cmocka_unit_test(
			gap_of_2_pow_32_uses_extended_header_of_type_2),
		cmocka_unit_test(dropped_event_does_not_hide_a_long_gap),
		cmocka_unit_test(
			id_beyond_the_compact_range_uses_extended_header),
		cmocka_unit_test(
			only_a_packets_first_event_leaves_the_fast_path),
		cmocka_unit_test(time_stands_still_while_the_clock_steps_back),
		cmocka_unit_test(fifth_nested_write_is_counted_as_lost),
		cmocka_unit_test(nested_writers_never_lap_an_unfinished_record),
		cmocka_unit_test(full_ring_drops_in_discard_mode_only),
		cmocka_unit_test(flushing_a_quiet_ring_adds_no_packet),
		cmocka_unit_test(
			reader_moves_only_its_own_position_and_within_bounds),
		cmocka_unit_test(empty_records_are_kept),
		cmocka_unit_test(largest_record_fits_and_one_more_byte_is_lost),
		cmocka_unit_test(
			record_that_would_end_on_the_boundary_opens_a_packet),
		cmocka_unit_test(
			aligned_payload_has_zero_padding_at_every_offset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
