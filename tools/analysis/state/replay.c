// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/state/replay.h"

/* The least number of items between two checkpoints. */
#define MIN_INTERVAL (1 << 18)
/* A checkpoint takes about 100 bytes for each task, and an item about 25. */
#define LEAST_ITEMS_PER_TASK 64
#define USUAL_ITEMS_PER_TASK 512
#define BYTES_PER_ITEM 25
/* How many checkpoints a large trace gets, unless it has very many tasks. */
#define FEWEST_CHECKPOINTS 64
#define MOST_CHECKPOINTS 512

static void plan_checkpoint(struct replay *replay, __u64 serial, __u64 nr_tasks)
{
	__u64 items = replay->reader->recording->stream_bytes / BYTES_PER_ITEM;
	__u64 interval = CLAMP(nr_tasks * USUAL_ITEMS_PER_TASK,
			       items / MOST_CHECKPOINTS,
			       items / FEWEST_CHECKPOINTS);

	interval = MAX(interval, nr_tasks * LEAST_ITEMS_PER_TASK);
	replay->next_checkpoint = serial + MAX(interval, MIN_INTERVAL);
}

/* New checkpoints can only follow those that the index has. */
static void plan_after_index(struct replay *replay)
{
	const struct checkpoint *last = index_find(&replay->index, NEVER);

	plan_checkpoint(replay, last ? last->serial : 0,
			last ? last->nr_tasks : 0);
}

void replay_open(struct replay *replay, struct reader *reader)
{
	*replay = (struct replay){ .reader = reader, .time = reader->start };
	tracker_init(&replay->tracker, &reader->info);
	index_load(&replay->index, reader);
	plan_after_index(replay);
	if (reader->live)
		replay->next_checkpoint = NEVER;
}

void replay_close(struct replay *replay)
{
	index_close(&replay->index);
	tracker_free(&replay->tracker);
}

void replay_take_checkpoint(struct replay *replay, __u64 time)
{
	index_add(&replay->index, &replay->tracker, time);
	plan_checkpoint(replay, replay->tracker.serial,
			replay->tracker.tasks->len);
}

void replay_offer_checkpoint(struct replay *replay, __u64 time)
{
	const struct checkpoint *last = index_find(&replay->index, NEVER);
	const struct tracker *tracker = &replay->tracker;
	__u64 items = tracker->serial - (last ? last->serial : 0);

	/* The plan did not know of the tasks that have come since. */
	if (items < (__u64)tracker->tasks->len * LEAST_ITEMS_PER_TASK / 2)
		replay->next_checkpoint = tracker->serial + MIN_INTERVAL;
	else
		replay_take_checkpoint(replay, time);
}

static void reset_tracker(struct replay *replay)
{
	tracker_free(&replay->tracker);
	tracker_init(&replay->tracker, &replay->reader->info);
}

int replay_approach(struct replay *replay, __u64 time)
{
	const struct checkpoint *checkpoint = index_find(&replay->index, time);
	const struct tracker *tracker = &replay->tracker;
	bool is_before = !tracker->serial ||
			 MAX(replay->time, tracker->gap_until) < time;

	if (is_before && (!checkpoint || checkpoint->serial <= tracker->serial))
		return 0;
	reset_tracker(replay);
	if (checkpoint && !checkpoint_restore(checkpoint, &replay->tracker)) {
		checkpoint = NULL;
		reset_tracker(replay);
		index_clear(&replay->index);
		plan_after_index(replay);
	}
	replay->time = checkpoint ? checkpoint->time : replay->reader->start;
	return reader_seek(replay->reader, checkpoint ? checkpoint->time : 0);
}

int replay_seek(struct replay *replay, __u64 time)
{
	int result = replay_approach(replay, time);
	const struct item *item;
	struct facts facts;

	if (result || !time)
		return result;
	do {
		result = replay_next(replay, time - 1, &item, &facts);
	} while (result > 0);
	return result;
}
