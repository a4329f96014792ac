// SPDX-License-Identifier: GPL-2.0
/* Interrupts a writer at each of its shared accesses in turn. */

#include <string.h>

#include "ring_plan.h"

static void record(void)
{
	rig_write(RIG_ID_PLAIN, 10);
}

static void record_early(void)
{
	rig.clock -= 500;
	record();
}

static void record_late(void)
{
	rig.clock += 1ULL << 32;
	record();
	rig.clock -= 1ULL << 32;
}

static void record_a_lap(void)
{
	for (u32 i = 0; i <= rig.config.packets; i++)
		rig_write(RIG_ID_PLAIN, 120);
}

static void drop_and_close(void)
{
	rig_write(RIG_ID_PLAIN, RIG_PACKET_SIZE);
	record();
	rig_flush();
	rig_write(RIG_ID_PLAIN, RIG_PACKET_SIZE);
}

static void release_and_record(void)
{
	rig_release();
	record();
}

#define NO_PACKET (-1)

struct start {
	int room; /* in the open packet */
	bool full; /* no further packet is free */
};

static void prepare(struct rig_config config, struct start start)
{
	rig_start(config);
	for (u32 i = 1; start.full && i < config.packets; i++)
		rig_leave_room(140);
	if (start.room != NO_PACKET) {
		rig_leave_room(start.room);
	} else if (start.full) {
		record();
		rig_flush();
	}
}

static void explore_from(struct rig_config config, struct start start)
{
	unsigned int runs = 0;

	memset(plan.at, 0, sizeof(plan.at));
	do {
		prepare(config, start);
		plan_run();
		/* It finds whatever state the fast path was left in. */
		record();
		rig_finish();
		runs++;
	} while (plan_next());
	assert_true(runs >= 5 * plan.depth);
}

/* The deeper the nesting, the fewer starting points there is time for. */
static void explore(const action_t *action, unsigned int depth)
{
	static const struct start starts[] = {
		{ 30, false },	      { 0, true },	   { 140, false },
		{ NO_PACKET, false }, { NO_PACKET, true }, { 30, true },
		{ 0, false },	      { 50, false },
	};
	unsigned int nr_starts = depth == 3 ? 2 :
					      sizeof(starts) / sizeof(*starts);

	plan.action = action;
	plan.depth = depth;
	for (unsigned int i = 0; i < (depth == 1 ? RIG_CONFIGS : 4); i++) {
		for (unsigned int n = 0; n < nr_starts; n++)
			explore_from(rig_config(i), starts[n]);
		for (int room = 1; depth == 1 && room < 50; room++) {
			explore_from(rig_config(i),
				     (struct start){ room, false });
			explore_from(rig_config(i),
				     (struct start){ room, true });
		}
	}
}

#define EXPLORE(name, ...)                                             \
	static void name(void **state)                                 \
	{                                                              \
		static const action_t action[] = { __VA_ARGS__ };      \
                                                                       \
		(void)state;                                           \
		explore(action, sizeof(action) / sizeof(*action) - 1); \
	}

/* clang-format off */
EXPLORE(nested_write_keeps_buffer_order_and_time_order, record, record)
EXPLORE(nested_write_with_an_earlier_clock_never_steps_back, record, record_early)
EXPLORE(nested_write_after_a_long_gap_leaves_times_exact, record, record_late)
EXPLORE(packet_times_hold_when_commits_finish_out_of_order, record, record_a_lap)
EXPLORE(loss_count_never_falls_while_packets_close, record, drop_and_close)
EXPLORE(loss_count_never_falls_during_a_flush, rig_flush, drop_and_close)
EXPLORE(flush_inside_a_write_tears_nothing, record, rig_flush)
EXPLORE(write_inside_a_flush_is_kept, rig_flush, record)
EXPLORE(flush_inside_a_flush_adds_no_packet, rig_flush, rig_flush)
EXPLORE(reader_may_release_at_any_moment, record, release_and_record)
EXPLORE(writes_nest_two_deep, record, record, record)
EXPLORE(time_never_steps_back_two_deep, record, record_early, record_late)
EXPLORE(flush_interrupts_a_nested_write, record, record, rig_flush)
EXPLORE(write_interrupts_a_nested_flush, record, rig_flush, record_early)
EXPLORE(writes_nest_three_deep, record, record, record_early, record)
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			nested_write_keeps_buffer_order_and_time_order),
		cmocka_unit_test(
			nested_write_with_an_earlier_clock_never_steps_back),
		cmocka_unit_test(
			nested_write_after_a_long_gap_leaves_times_exact),
		cmocka_unit_test(
			packet_times_hold_when_commits_finish_out_of_order),
		cmocka_unit_test(loss_count_never_falls_while_packets_close),
		cmocka_unit_test(loss_count_never_falls_during_a_flush),
		cmocka_unit_test(flush_inside_a_write_tears_nothing),
		cmocka_unit_test(write_inside_a_flush_is_kept),
		cmocka_unit_test(flush_inside_a_flush_adds_no_packet),
		cmocka_unit_test(reader_may_release_at_any_moment),
		cmocka_unit_test(writes_nest_two_deep),
		cmocka_unit_test(time_never_steps_back_two_deep),
		cmocka_unit_test(flush_interrupts_a_nested_write),
		cmocka_unit_test(write_interrupts_a_nested_flush),
		cmocka_unit_test(writes_nest_three_deep),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
