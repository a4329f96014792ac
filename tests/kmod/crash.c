// SPDX-License-Identifier: GPL-2.0
/*
 * Numbered events, and then the end of the machine. Each command logs
 * the last number and the wall-clock time, so that a test need not take the
 * trace's word.
 */

#include <linux/kprobes.h>
#include <linux/timekeeping.h>

#include <asm/apic.h>
#include <asm/nmi.h>

#include "test.h"

/* Enough to run over the end of a small packet. */
#define NMI_EVENTS 300

KTRAIL_EVENT(test_last, KTRAIL_UINT(number, 32));
KTRAIL_EVENT(test_unfinished, KTRAIL_UINT(number, 32));

static u32 next_number;
static int victim = -1; /* the CPU that is to die in its next commit */

static void emit_numbers(u64 count)
{
	while (count--)
		ktrail_emit(&test_last, next_number++);
}

static void log_last_number(void)
{
	pr_emerg("ktrail_test: at %llu last number %u\n",
		 ktime_get_real_fast_ns(), next_number - 1);
}

static int emit_and_live(u64 count)
{
	emit_numbers(count);
	log_last_number();
	return 0;
}

static int panic_in_task(u64 count)
{
	emit_and_live(count);
	panic("ktrail_test: from a task");
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(victim) != smp_processor_id())
		return NMI_DONE;
	WRITE_ONCE(victim, -1);
	emit_and_live(NMI_EVENTS);
	panic("ktrail_test: from an NMI");
}

static int before_commit(struct kprobe *probe, struct pt_regs *regs)
{
	if (READ_ONCE(victim) != smp_processor_id())
		return 0;
	apic->send_IPI_mask(cpumask_of(victim), NMI_VECTOR);
	for (;;)
		cpu_relax();
}

/*
 * Too long for header type 1, so the next event cannot take the ordinary path.
 * By the ring's own clock: mdelay() is short if a busy host upset its calibration.
 */
static void leave_gap(void)
{
	u64 end = ktime_get_mono_fast_ns() + 150 * NSEC_PER_MSEC;

	while (ktime_get_mono_fast_ns() < end)
		cpu_relax();
}

/* The NMI comes between the reservation of test_unfinished and its commit. */
static int panic_in_nmi(u64 count)
{
	static struct kprobe probe = {
		.symbol_name = "ktrail:ring_commit",
		.pre_handler = before_commit,
	};
	int err = register_nmi_handler(NMI_LOCAL, on_nmi, 0, "ktrail_crash");

	if (err)
		return err;
	err = register_kprobe(&probe);
	if (!err) {
		local_irq_disable();
		emit_numbers(count);
		WRITE_ONCE(victim, smp_processor_id());
		leave_gap();
		ktrail_emit(&test_unfinished, next_number);
		WRITE_ONCE(victim, -1);
		local_irq_enable();
		unregister_kprobe(&probe);
	}
	unregister_nmi_handler(NMI_LOCAL, "ktrail_crash");
	return err ?: -ESRCH;
}

const struct test_part crash_part = {
	.events = TEST_EVENTS(&test_last, &test_unfinished),
	.commands = TEST_COMMANDS({ "last", emit_and_live },
				  { "panic", panic_in_task },
				  { "panic_in_nmi", panic_in_nmi }),
};
