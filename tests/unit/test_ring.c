// SPDX-License-Identifier: GPL-2.0
/* The ring's rules, one at a time. rig_finish() checks those common to all. */

#include "ring_rig.h"

/* Starts the rig in each configuration in turn; false after the last. */
static bool start_config(unsigned int index)
{
	if (index < RIG_CONFIGS)
		rig_start(rig_config(index));
	return index < RIG_CONFIGS;
}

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

static void gap_of_2_pow_27_uses_extended_header(void **state)
{
	assert_int_equal(header_after_gap(1, (1 << 27) - 1), 4);
	assert_int_equal(header_after_gap(1, 1 << 27), 13);
	assert_int_equal(header_after_gap(1, 1ULL << 32), 13);
}

static void gap_of_2_pow_32_uses_extended_header_of_type_2(void **state)
{
	assert_int_equal(header_after_gap(2, (1ULL << 32) - 1), 6);
	assert_int_equal(header_after_gap(2, 1ULL << 32), 14);
}

static void dropped_event_does_not_hide_a_long_gap(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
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

static void id_beyond_the_compact_range_uses_extended_header(void **state)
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

static void only_a_packets_first_event_leaves_the_fast_path(void **state)
{
	rig_start((struct rig_config){ 1, .overwrite = true, .packets = 2 });
	for (int i = 0; i < 1000; i++)
		write_small();
	rig_finish();
	assert_int_equal(rig.nr_fast, rig.nr_writes - rig.nr_packets);
}

static void time_stands_still_while_the_clock_steps_back(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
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

static void fifth_nested_write_is_counted_as_lost(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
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

static void nested_writers_never_lap_an_unfinished_record(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
		rig.interrupt = flood_the_open_reservation;
		write_small();
		assert_true(rig.nr_dropped > 0);
		assert_int_equal(rig.nr_packets, rig.config.packets - 1);
		rig_finish();
	}
}

static void full_ring_drops_in_discard_mode_only(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
		for (u32 n = 0; n < 10; n++)
			assert_int_equal(rig_write(RIG_ID_PLAIN, 150)->recorded,
					 rig.config.overwrite ||
						 n < rig.config.packets);
		rig_finish();
	}
}

static void flushing_a_quiet_ring_adds_no_packet(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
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

static void reader_moves_only_its_own_position_and_within_bounds(void **state)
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

static void empty_records_are_kept(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
		for (int n = 0; n < 200; n++) {
			assert_true(rig_write(RIG_ID_EMPTY, 0)->recorded);
			rig_release();
		}
		rig_finish();
	}
}

static void largest_record_fits_and_one_more_byte_is_lost(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
		u32 largest = RIG_PACKET_ROOM - compact_size();

		assert_true(rig_write(RIG_ID_PLAIN, largest)->recorded);
		assert_false(rig_write(RIG_ID_PLAIN, largest + 1)->recorded);
		assert_false(rig_write(RIG_ID_PLAIN, UINT32_MAX)->recorded);
		assert_true(rig_write(RIG_ID_PLAIN, largest)->recorded);
		rig_finish();
	}
}

static void record_that_would_end_on_the_boundary_opens_a_packet(void **state)
{
	for (unsigned int i = 0; start_config(i); i++) {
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

static void aligned_payload_has_zero_padding_at_every_offset(void **state)
{
	for (u32 room = 0; room < 48; room++) {
		for (unsigned int i = 0; start_config(i); i++) {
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
