// SPDX-License-Identifier: GPL-2.0

#include <string.h>

#include "ring_plan.h"

struct plan plan;

static void follow_plan(void)
{
	unsigned int level = rig.level - 1, last = plan.depth - 1;

	if (plan.observe && (!plan.depth || plan.seen[last] > plan.at[last]))
		plan.observe();
	if (level < plan.depth && plan.seen[level]++ == plan.at[level])
		plan.action[level + 1]();
}

void plan_run(void)
{
	memset(plan.seen, 0, sizeof(plan.seen));
	rig.interrupt = follow_plan;
	plan.action[0]();
	rig.interrupt = NULL;
}

bool plan_next(void)
{
	for (unsigned int level = plan.depth; level--;) {
		if (++plan.at[level] < plan.seen[level])
			return true;
		plan.at[level] = 0;
	}
	return false;
}
