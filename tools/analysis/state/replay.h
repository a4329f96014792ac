/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's items, each with what the tracker knows at that moment. It
 * takes checkpoints as it goes, so a later pass or command can start anywhere.
 */
#ifndef KTRAIL_STATE_REPLAY_H
#define KTRAIL_STATE_REPLAY_H

#include "tools/analysis/state/index.h"

struct replay {
	struct reader *reader;
	struct tracker tracker;
	__u64 time; /* of the last item, or the reader's start before any */
	bool reached_limit; /* the last replay_next() stopped before the end */

	/* Private. */
	struct index index;
	__u64 next_checkpoint; /* as a serial number of the tracker */
};

/* @reader must be at its start. */
void replay_open(struct replay *replay, struct reader *reader);
void replay_close(struct replay *replay);

void replay_take_checkpoint(struct replay *replay, __u64 time);
/* The same, unless the checkpoint would be large beside the items that it skips. */
void replay_offer_checkpoint(struct replay *replay, __u64 time);

/*
 * Returns 1 with the next item, 0 if there is none up to the time @limit, or an
 * error. The item and its facts last until the next call.
 */
static inline int replay_next(struct replay *replay, __u64 limit,
			      const struct item **item, struct facts *facts)
{
	int result = reader_peek(replay->reader, item);

	if (result <= 0 || (*item)->time > limit) {
		replay->reached_limit = result > 0;
		return MIN(result, 0);
	}
	if (replay->tracker.serial >= replay->next_checkpoint &&
	    (*item)->time > replay->time)
		replay_offer_checkpoint(replay, (*item)->time);
	replay->time = (*item)->time;
	reader_take(replay->reader);
	tracker_feed(&replay->tracker, *item, facts);
	return 1;
}

/*
 * Moves, forwards or backwards, to the nearest known place before @time and
 * before every gap that reaches it. If it moves, all pointers to tasks are void.
 */
int replay_approach(struct replay *replay, __u64 time);

/* The same, and then passes all items before @time. */
int replay_seek(struct replay *replay, __u64 time);

#endif
