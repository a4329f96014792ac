/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a schema's distance from timestamps to the wall clock up to date. */
#ifndef _KTRAIL_CLOCK_H
#define _KTRAIL_CLOCK_H

#include <linux/irq_work.h>
#include <linux/notifier.h>
#include <linux/workqueue.h>

struct kt_schema;

struct kt_clock {
	struct kt_schema *schema;
	s64 offset; /* the last one in the schema */
	struct notifier_block notifier;
	struct irq_work was_set;
	struct work_struct note;
};

/* Writes the first record. */
int kt_clock_init(struct kt_clock *clock, struct kt_schema *schema);

/* Between these two, each step of the wall clock adds a record. */
void kt_clock_watch(struct kt_clock *clock);
void kt_clock_unwatch(struct kt_clock *clock);

#endif
