// SPDX-License-Identifier: GPL-2.0
/* Strings that are NULL, or that another CPU changes meanwhile. */

#include <linux/kthread.h>
#include <linux/sched/signal.h>

#include "test.h"

#define GUARD 0x5afe5afe

KTRAIL_EVENT(test_string, KTRAIL_STRING(text), KTRAIL_HEX(guard, 32));

static char text[201];

static int emit_null(u64 unused)
{
	ktrail_emit(&test_string, NULL, GUARD);
	return 0;
}

/* The text is now 3 and now 200 characters long. */
static int keep_changing(void *unused)
{
	for (unsigned int i = 0; !kthread_should_stop(); i++) {
		WRITE_ONCE(text[3], i & 16 ? 'x' : '\0');
		if (i % 4096 == 0)
			cond_resched();
	}
	return 0;
}

/* The caller is bound to one CPU. */
static int emit_changing(u64 count)
{
	unsigned int other = cpumask_any_but(cpu_online_mask,
					     raw_smp_processor_id());
	struct task_struct *changer;

	if (other >= nr_cpu_ids)
		return -ENODEV;
	memset(text, 'x', sizeof(text) - 1);
	changer = kthread_run_on_cpu(keep_changing, NULL, other,
				     "ktrail_text/%u");
	if (IS_ERR(changer))
		return PTR_ERR(changer);

	/* Every so often, make sure that the other CPU is at work. */
	while (count-- && !fatal_signal_pending(current)) {
		char seen = READ_ONCE(text[3]);

		while (count % 64 == 0 && READ_ONCE(text[3]) == seen &&
		       !fatal_signal_pending(current))
			cond_resched();
		ktrail_emit(&test_string, text, GUARD);
	}
	kthread_stop(changer);
	return 0;
}

const struct test_part strings_part = {
	.events = TEST_EVENTS(&test_string),
	.commands = TEST_COMMANDS({ "null_string", emit_null },
				  { "changing_string", emit_changing }),
};
