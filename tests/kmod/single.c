// SPDX-License-Identifier: GPL-2.0
/* Events from the task that asks for them. */

#include <linux/delay.h>
#include <linux/cpuhotplug.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "test.h"

KTRAIL_EVENT(test_sized, KTRAIL_UINT(length, 32),
	     KTRAIL_SEQUENCE(bytes, length, KTRAIL_UINT(, 8)));
KTRAIL_EVENT(test_clock, KTRAIL_UINT(before, 64));
KTRAIL_EVENT(test_counted, KTRAIL_UINT(writer, 32), KTRAIL_UINT(number, 32));
KTRAIL_EVENT(test_empty);

/* More than the compact header of type 1 has ids for. */
static struct {
	struct ktrail_event event;
	char name[16];
} many[40];

static const struct ktrail_field many_fields[] = { KTRAIL_UINT(index, 8), {} };

/* A payload of @size bytes in all. */
static int emit_sized(u64 size)
{
	u8 *bytes;

	if (size < sizeof(u32) || size > KMALLOC_MAX_SIZE)
		return -EINVAL;
	bytes = kmalloc(size, GFP_KERNEL);
	if (!bytes)
		return -ENOMEM;
	memset(bytes, 7, size);
	ktrail_emit(&test_sized, size - sizeof(u32), bytes);
	kfree(bytes);
	return 0;
}

static int emit_empty(u64 count)
{
	while (count--)
		ktrail_emit(&test_empty);
	return 0;
}

static int emit_clock(u64 unused)
{
	ktrail_emit(&test_clock, ktime_get_ns());
	return 0;
}

/* Over many ticks, at each of which the kernel updates the clock's base and rate. */
static int emit_clocks(u64 count)
{
	while (count--) {
		emit_clock(0);
		udelay(100);
		cond_resched();
	}
	return 0;
}

static int emit_counted(u64 count)
{
	for (u64 i = 0; i < count; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		ktrail_emit(&test_counted, current->pid, i);
		if (i % 1024 == 0)
			cond_resched();
	}
	return 0;
}

/* Unused on x86. It comes after a dying CPU has run its last irq_work. */
#define DYING_STATE CPUHP_AP_DUMMY_TIMER_STARTING

static u64 dying_goal, dying_emitted;

static int on_dying(unsigned int cpu)
{
	for (; dying_emitted < dying_goal; dying_emitted++)
		ktrail_emit(&test_counted, 0, dying_emitted);
	return 0;
}

static int emit_when_dying(u64 count)
{
	int err;

	if (!count)
		return -EINVAL;
	err = cpuhp_setup_state_nocalls(DYING_STATE, KBUILD_MODNAME, NULL,
					on_dying);
	if (!err)
		dying_goal = count;
	return err;
}

static int emit_many(u64 unused)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(many); i++)
		ktrail_emit(&many[i].event, i);
	return 0;
}

static void unregister_many(unsigned int count)
{
	while (count--)
		ktrail_unregister(&many[count].event);
}

static int single_init(struct dentry *directory)
{
	debugfs_create_u64("dying_emitted", 0400, directory, &dying_emitted);
	for (unsigned int i = 0; i < ARRAY_SIZE(many); i++) {
		int err;

		snprintf(many[i].name, sizeof(many[i].name), "test_many_%02u",
			 i);
		many[i].event.name = many[i].name;
		many[i].event.fields = many_fields;
		err = ktrail_register(&many[i].event);
		if (err) {
			unregister_many(i);
			return err;
		}
	}
	return 0;
}

static void single_exit(void)
{
	if (dying_goal)
		cpuhp_remove_state_nocalls(DYING_STATE);
	unregister_many(ARRAY_SIZE(many));
}

const struct test_part single_part = {
	.events = TEST_EVENTS(&test_sized, &test_empty, &test_clock,
			      &test_counted),
	.commands = TEST_COMMANDS(
		{ "sized", emit_sized }, { "empty", emit_empty },
		{ "clock", emit_clock }, { "clocks", emit_clocks },
		{ "counted", emit_counted }, { "many", emit_many },
		{ "counted_when_dying", emit_when_dying }),
	.init = single_init,
	.exit = single_exit,
};
