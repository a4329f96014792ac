// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/analysis/state/array.h"
#include "tools/analysis/state/task_slots.h"

struct task_slots task_slots_new(size_t size)
{
	return (struct task_slots){ size, g_array_new(false, true, size),
				    ARRAY_NEW(__u32), ARRAY_NEW(__u32) };
}

void task_slots_free(struct task_slots *slots)
{
	g_array_unref(slots->elements);
	g_array_unref(slots->numbers);
	g_array_unref(slots->unused);
}

void *task_slot_find(const struct task_slots *slots, const struct task *task)
{
	__u32 number = *ARRAY_SLOT(slots->numbers, __u32, task->index);

	return number ? array_slot(slots->elements, slots->size, number - 1) :
			NULL;
}

void *task_slot_get(struct task_slots *slots, const struct task *task)
{
	__u32 *number = ARRAY_SLOT(slots->numbers, __u32, task->index);
	GArray *unused = slots->unused;

	if (!*number && unused->len) {
		*number = g_array_index(unused, __u32, unused->len - 1);
		g_array_set_size(unused, unused->len - 1);
	}
	*number = *number ?: slots->elements->len + 1;
	return task_slot_find(slots, task);
}

void task_slot_release(struct task_slots *slots, const struct task *task)
{
	__u32 *number = ARRAY_SLOT(slots->numbers, __u32, task->index);

	if (!*number)
		return;
	memset(task_slot_find(slots, task), 0, slots->size);
	g_array_append_vals(slots->unused, number, 1);
	*number = 0;
}
