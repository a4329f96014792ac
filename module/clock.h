/* SPDX-License-Identifier: GPL-2.0 */
/* A session's clock, and its distance to the wall clock in the schema. */
#ifndef _KTRAIL_CLOCK_H
#define _KTRAIL_CLOCK_H

#include <linux/irq_work.h>
#include <linux/notifier.h>
#include <linux/workqueue.h>

struct kt_schema;

struct kt_clock {
	u64 scale[2]; /* see ring_read_clock() */
	struct kt_schema *schema;
	s64 offset; /* the last one in the schema */
	struct notifier_block notifier;
	struct irq_work was_set;
	struct work_struct note;
};

/* Writes the first record. -EOPNOTSUPP if @cycles cannot be had. */
int kt_clock_init(struct kt_clock *clock, struct kt_schema *schema,
		  bool cycles);

u64 kt_clock_now(const struct kt_clock *clock);

/* Between these two, each step of the wall clock adds a record. */
void kt_clock_watch(struct kt_clock *clock);
void kt_clock_unwatch(struct kt_clock *clock);

#endif
