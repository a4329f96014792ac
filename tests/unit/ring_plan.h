/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupts the rig's writers at each of their shared accesses in turn. */
#ifndef _KTRAIL_TEST_RING_PLAN_H
#define _KTRAIL_TEST_RING_PLAN_H

#include "ring_rig.h"

#define MAX_DEPTH 3

typedef void (*action_t)(void);

/* action[0] is interrupted by action[1], and that by action[2], and so on. */
struct plan {
	const action_t *action;
	unsigned int depth;
	/* Optional: runs at each access once the last action has begun. */
	action_t observe;
	unsigned int at[MAX_DEPTH];
	unsigned int seen[MAX_DEPTH];
};

extern struct plan plan;

/* Runs the actions once, on a rig that is ready for them. */
void plan_run(void);

/* Steps to the next combination of points. After the last, back to the first. */
bool plan_next(void);

#endif
