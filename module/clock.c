// SPDX-License-Identifier: GPL-2.0

#include <linux/ktime.h>
#include <linux/pvclock_gtod.h>

#include "clock.h"
#include "compat.h"
#include "record.h"
#include "ring/ring.h"
#include "schema.h"

/* Both clocks are slewed alike, so the offset moves only when one is set. */
static int note_offset(struct kt_clock *clock)
{
	struct ktrail_clock_record record = {
		.record = { .size = sizeof(record),
			    .kind = KTRAIL_RECORD_CLOCK },
		.since = ktime_get_ns(),
		.offset = ktime_to_ns(ktime_mono_to_real(0)),
	};
	int err;

	if (record.offset == clock->offset)
		return 0;
	kt_record_seal(&record.record);
	err = kt_schema_append(clock->schema, &record.record);
	if (!err)
		clock->offset = record.offset;
	return err;
}

static void note_work(struct work_struct *work)
{
	note_offset(container_of(work, struct kt_clock, note));
}

static void queue_note(struct irq_work *work)
{
	queue_work(kt_unbound_wq,
		   &container_of(work, struct kt_clock, was_set)->note);
}

/*
 * Unlike a timer, this wakes no CPU. It runs inside the timekeeper's update,
 * where nothing may read the time, as waking a worker would.
 */
static int on_update(struct notifier_block *block, unsigned long was_set,
		     void *unused)
{
	if (was_set)
		irq_work_queue(&container_of(block, struct kt_clock, notifier)
					->was_set);
	return NOTIFY_OK;
}

u64 kt_clock_now(const struct kt_clock *clock)
{
	return ring_read_clock(clock->scale);
}

static int use_cycles(struct kt_clock *clock, struct kt_schema *schema)
{
	u32 khz = kt_cycles_khz();
	unsigned long flags;

	/* Below this rate the multiplier would not fit in 32 bits. */
	if (khz <= NSEC_PER_MSEC >> (32 - RING_CLOCK_SHIFT))
		return -EOPNOTSUPP;
	clock->scale[0] = div_u64((u64)NSEC_PER_MSEC << RING_CLOCK_SHIFT, khz);
	local_irq_save(flags);
	clock->scale[1] = ktime_get_ns() - kt_clock_now(clock);
	local_irq_restore(flags);
	return kt_schema_set(schema, "clock_source", "cycles");
}

int kt_clock_init(struct kt_clock *clock, struct kt_schema *schema, bool cycles)
{
	int err = cycles ? use_cycles(clock, schema) : 0;

	clock->schema = schema;
	clock->offset = S64_MIN;
	clock->notifier.notifier_call = on_update;
	kt_init_irq_work(&clock->was_set, queue_note);
	INIT_WORK(&clock->note, note_work);
	return err ?: note_offset(clock);
}

static void settle(struct kt_clock *clock)
{
	irq_work_sync(&clock->was_set);
	flush_work(&clock->note);
}

/* Registering reports a step, which covers the time since the last watch. */
void kt_clock_watch(struct kt_clock *clock)
{
	kt_monotonic_get();
	pvclock_gtod_register_notifier(&clock->notifier);
	settle(clock);
}

void kt_clock_unwatch(struct kt_clock *clock)
{
	pvclock_gtod_unregister_notifier(&clock->notifier);
	kt_monotonic_put();
	settle(clock);
}
