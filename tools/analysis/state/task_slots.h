/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An element for each task that needs one just now, such as while it waits for a
 * CPU. A trace can have a million tasks, and any other costs only an index.
 */
#ifndef KTRAIL_STATE_TASK_SLOTS_H
#define KTRAIL_STATE_TASK_SLOTS_H

#include "tools/analysis/state/tracker.h"

struct task_slots {
	size_t size; /* of an element */
	GArray *elements;
	GArray *numbers; /* by task: its element's index plus 1, or 0 */
	GArray *unused; /* such numbers */
};

struct task_slots task_slots_new(size_t size);
void task_slots_free(struct task_slots *slots);

/* The element of @task, or NULL. It moves when another task gets one. */
void *task_slot_find(const struct task_slots *slots, const struct task *task);
/* The same, but a task that has none gets a zeroed one. */
void *task_slot_get(struct task_slots *slots, const struct task *task);
void task_slot_release(struct task_slots *slots, const struct task *task);

#endif
