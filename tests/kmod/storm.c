// SPDX-License-Identifier: GPL-2.0
/*
 * Numbered events from all four contexts on every CPU at once.
 *
 * A thread on each CPU emits without pause. Two timers interrupt it, and one of
 * them also sends an NMI to the next CPU. Writing N to "storm" runs this until
 * each thread has emitted N events and every other context has interrupted an
 * open emit MIN_NESTED times. "emitted" then has a line for each CPU and
 * context: CPU CONTEXT EMITTED NESTED.
 */

#include <linux/cpu.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/seq_file.h>

#include <asm/apic.h>
#include <asm/nmi.h>

#include "test.h"

#define MIN_NESTED 50
#define BURST 4
#define HARD_PAUSE_NS (230 * NSEC_PER_USEC)
#define SOFT_PAUSE_NS (310 * NSEC_PER_USEC)

enum context {
	TASK,
	SOFTIRQ,
	HARDIRQ,
	NMI,
	NR_CONTEXTS
};

KTRAIL_EVENT(test_numbered, KTRAIL_UINT(context, 8), KTRAIL_UINT(cpu, 16),
	     KTRAIL_UINT(number, 32), KTRAIL_UINT(check, 32));

struct storm {
	struct task_struct *thread;
	struct completion done;
	struct hrtimer hard, soft;
	unsigned int open; /* emits in progress */
	u32 emitted[NR_CONTEXTS];
	u32 nested[NR_CONTEXTS];
	bool nmi_wanted;
};

static DEFINE_PER_CPU(struct storm, storms);
static DEFINE_MUTEX(storm_lock);
static u64 goal;

/* Asks the kernel for the context, so that the label cannot be wrong. */
static void emit(unsigned int count)
{
	enum context context = interrupt_context_level() ?:
							   !!in_serving_softirq();
	struct storm *storm = this_cpu_ptr(&storms);
	unsigned int open = READ_ONCE(storm->open), cpu = smp_processor_id();

	storm->nested[context] += !!open;
	WRITE_ONCE(storm->open, open + 1);
	while (count--) {
		u32 number = storm->emitted[context]++;

		ktrail_emit(&test_numbered, context, cpu, number,
			    (number * 31ULL + context * 7 + cpu) % 1000003);
	}
	WRITE_ONCE(storm->open, open);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct storm *storm = this_cpu_ptr(&storms);

	if (READ_ONCE(storm->nmi_wanted)) {
		emit(BURST);
		/* Pairs with calm(), which then finds the final counts. */
		smp_store_release(&storm->nmi_wanted, false);
	}
	return NMI_HANDLED;
}

static void send_nmi_to_next_cpu(void)
{
	unsigned int cpu = cpumask_next(smp_processor_id(), cpu_online_mask);

	if (cpu >= nr_cpu_ids)
		cpu = cpumask_first(cpu_online_mask);
	if (READ_ONCE(per_cpu(storms, cpu).nmi_wanted))
		return;
	WRITE_ONCE(per_cpu(storms, cpu).nmi_wanted, true);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	bool hard = timer == &this_cpu_ptr(&storms)->hard;

	if (hard)
		send_nmi_to_next_cpu();
	emit(BURST);
	/* From now, so that a slow machine still gets back to its task. */
	hrtimer_set_expires(timer, ktime_get() + (hard ? HARD_PAUSE_NS :
							 SOFT_PAUSE_NS));
	return HRTIMER_RESTART;
}

static void setup_timer_for(struct hrtimer *timer, enum hrtimer_mode mode)
{
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, on_timer, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = on_timer;
#endif
}

static bool reached_goal(const struct storm *storm)
{
	for (int context = SOFTIRQ; context < NR_CONTEXTS; context++)
		if (READ_ONCE(storm->nested[context]) < MIN_NESTED)
			return false;
	return storm->emitted[TASK] >= goal;
}

static int storm_thread(void *data)
{
	struct storm *storm = data;

	hrtimer_start(&storm->hard, HARD_PAUSE_NS,
		      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&storm->soft, SOFT_PAUSE_NS,
		      HRTIMER_MODE_REL_PINNED_SOFT);
	while (!reached_goal(storm) && !kthread_should_stop()) {
		emit(16);
		cond_resched();
	}
	complete(&storm->done);
	return 0;
}

static int start_on(unsigned int cpu)
{
	struct storm *storm = &per_cpu(storms, cpu);
	struct task_struct *thread;

	thread = kthread_create_on_cpu(storm_thread, storm, cpu,
				       "ktrail_storm/%u");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	init_completion(&storm->done);
	setup_timer_for(&storm->hard, HRTIMER_MODE_REL_PINNED_HARD);
	setup_timer_for(&storm->soft, HRTIMER_MODE_REL_PINNED_SOFT);
	storm->thread = get_task_struct(thread);
	wake_up_process(thread);
	return 0;
}

static void calm(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		struct storm *storm = &per_cpu(storms, cpu);

		if (!storm->thread)
			continue;
		kthread_stop(storm->thread);
		put_task_struct(storm->thread);
		hrtimer_cancel(&storm->hard);
		hrtimer_cancel(&storm->soft);
	}
	for_each_online_cpu(cpu) {
		/* Pairs with the release in on_nmi(). */
		while (smp_load_acquire(&per_cpu(storms, cpu).nmi_wanted))
			cpu_relax();
	}
}

static int run_storm(u64 count)
{
	unsigned int cpu;
	int err = 0;

	mutex_lock(&storm_lock);
	cpus_read_lock();
	goal = count;
	for_each_possible_cpu(cpu)
		memset(&per_cpu(storms, cpu), 0, sizeof(struct storm));

	/* A CPU's NMI to itself would always land outside an emit. */
	if (num_online_cpus() < 2)
		err = -ENODEV;
	for_each_online_cpu(cpu)
		err = err ?: start_on(cpu);
	for_each_online_cpu(cpu)
		err = err   ?:
			      wait_for_completion_killable(
				      &per_cpu(storms, cpu).done);
	calm();

	cpus_read_unlock();
	mutex_unlock(&storm_lock);
	return err;
}

static int emitted_show(struct seq_file *file, void *unused)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct storm *storm = &per_cpu(storms, cpu);

		for (int i = 0; storm->thread && i < NR_CONTEXTS; i++)
			seq_printf(file, "%u %d %u %u\n", cpu, i,
				   storm->emitted[i], storm->nested[i]);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(emitted);

static int storm_init(struct dentry *directory)
{
	debugfs_create_file("emitted", 0400, directory, NULL, &emitted_fops);
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

static void storm_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

const struct test_part storm_part = {
	.events = TEST_EVENTS(&test_numbered),
	.commands = TEST_COMMANDS({ "storm", run_storm }),
	.init = storm_init,
	.exit = storm_exit,
};
