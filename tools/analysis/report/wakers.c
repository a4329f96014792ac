// SPDX-License-Identifier: GPL-2.0
/*
 * sched_waking is recorded where the waker runs. That may be an interrupt, which
 * has nothing to do with the task beneath it. A timer's function or the completion
 * of a request says more than the interrupt that it runs in.
 */
#include <string.h>

#include "tools/analysis/report/analysis.h"
#include "tools/analysis/report/wakers.h"
#include "tools/analysis/state/task_slots.h"
#include "tools/analysis/text/names.h"

#define MAX_COMPLETION_TIME NS_PER_MS

/* The values of irq_context in scope_waker. */
#define CONTEXT_TASK 0
#define CONTEXT_SOFTIRQ 1

static const struct actor timer = { ACTOR_TIMER, 0, "a timer" };
static const struct actor some_irq = { ACTOR_IRQ, -1, "an interrupt" };
static const struct actor some_softirq = { ACTOR_SOFTIRQ, -1,
					   "a soft interrupt" };

struct waker_cpu {
	/* The last completion of I/O, and the interrupt that it came in, if any. */
	__u32 dev;
	__u64 completed_at, completed_in;
	/* The last packet that a task sent to the loopback device. */
	const struct task *sender;
	__u64 sent_at;
};

struct wakers {
	struct report *report;
	const struct tracker *tracker;
	GArray *cpus;
	struct task_slots causes;
	GHashTable *disks; /* actors, by device number */
	bool idle_woke_a_task;
};

static void *wakers_init(struct report *report)
{
	struct wakers *wakers = g_new(struct wakers, 1);

	*wakers = (struct wakers){
		.report = report,
		.tracker = &report->replay.tracker,
		.cpus = ARRAY_NEW(struct waker_cpu),
		.causes = task_slots_new(sizeof(struct cause)),
		.disks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	return wakers;
}

static void wakers_free(void *state)
{
	struct wakers *wakers = state;

	g_array_unref(wakers->cpus);
	task_slots_free(&wakers->causes);
	g_hash_table_unref(wakers->disks);
	g_free(wakers);
}

static struct waker_cpu *cpu_of(const struct wakers *wakers, __u32 id)
{
	return ARRAY_SLOT(wakers->cpus, struct waker_cpu, id);
}

static struct cause *cause_of(struct wakers *wakers, const struct task *task)
{
	return task_slot_get(&wakers->causes, task);
}

static const struct actor *disk_actor(struct wakers *wakers, __u32 dev)
{
	struct actor *disk = g_hash_table_lookup(wakers->disks,
						 GUINT_TO_POINTER(dev));

	if (!disk) {
		disk = g_new(struct actor, 1);
		*disk = (struct actor){ ACTOR_DISK, dev,
					report_disk_name(wakers->report, dev) };
		g_hash_table_insert(wakers->disks, GUINT_TO_POINTER(dev), disk);
	}
	return disk;
}

static void wakers_complete(void *state, const struct item *item,
			    const struct facts *facts)
{
	const struct wakers *wakers = state;
	struct waker_cpu *cpu = cpu_of(wakers, item->cpu);

	cpu->dev = item_integer(item, SLOT_DEV);
	cpu->completed_at = item->time;
	cpu->completed_in = interrupts_entered_at(wakers->report, item->cpu);
}

static void wakers_send(void *state, const struct item *item,
			const struct facts *facts)
{
	const struct wakers *wakers = state;
	struct waker_cpu *cpu = cpu_of(wakers, item->cpu);

	if (strcmp(item_text(item, SLOT_NAME), "lo") ||
	    interrupts_innermost(wakers->report, item->cpu))
		return;
	cpu->sender = facts->task;
	cpu->sent_at = item->time;
}

/* Whether the wake-up of @woken is part of the last completion on this CPU. */
static bool follows_completion(const struct wakers *wakers, __u32 id,
			       const struct task *woken)
{
	const struct cpu *cpu = tracker_cpu(wakers->tracker, id);
	__u64 entered_at = interrupts_entered_at(wakers->report, id);
	struct waker_cpu *last = cpu_of(wakers, id);
	bool follows = last->completed_at > cpu->since &&
		       last->completed_in == entered_at;

	if (!follows || entered_at)
		return follows;
	/* Outside the scope, nothing shows where the completion's work ends. */
	if (!cpu->is_followed) {
		follows = wakers->report->replay.time - last->completed_at <=
			  MAX_COMPLETION_TIME;
		last->completed_at = 0;
	}
	/* A kernel thread completes I/O too, but does other work besides. */
	return follows && woken->life.sleeps_deeply &&
	       !(cpu->is_followed && cpu->task->call.type);
}

/* The kernel delivers a local packet in a soft interrupt of its sender's call. */
static bool delivers_for(const struct wakers *wakers, __u32 id,
			 const struct actor *interrupt, const struct task *task)
{
	const struct waker_cpu *cpu = cpu_of(wakers, id);

	return interrupt->kind == ACTOR_SOFTIRQ &&
	       interrupt->id == SOFTIRQ_NET_RX && task && cpu->sender == task &&
	       task->call.type && cpu->sent_at >= task->call.since &&
	       interrupts_last_receive(wakers->report, id) < cpu->sent_at;
}

static const struct actor *find_waker(struct wakers *wakers,
				      const struct item *item,
				      const struct facts *facts)
{
	const struct report *report = wakers->report;
	const struct actor *interrupt = interrupts_innermost(report, item->cpu);
	const struct task *task = facts->task;

	if (timers_firing(report, item->cpu))
		return &timer;
	if (follows_completion(wakers, item->cpu, facts->subject))
		return disk_actor(wakers, cpu_of(wakers, item->cpu)->dev);
	if (interrupt)
		return delivers_for(wakers, item->cpu, interrupt, task) ?
			       &task->actor :
			       interrupt;
	if (!task || !report_trusts(report, task))
		return NULL;
	if (!task->actor.id) {
		wakers->idle_woke_a_task = true;
		return &some_irq;
	}
	return item->type->role == ROLE_WAKEUP_NEW ||
			       interrupts_none_is_open(report, item->cpu,
						       task) ?
		       &task->actor :
		       NULL;
}

static void wakers_wake(void *state, const struct item *item,
			const struct facts *facts)
{
	struct wakers *wakers = state;
	struct cause cause = {};

	if (coverage_keeps(&wakers->tracker->coverage, item->type))
		cause.actor = find_waker(wakers, item, facts);
	if (cause.actor)
		cause.name = cause.actor->name;
	if (cause.actor == &timer) {
		struct timer_firing *firing = timers_firing(wakers->report,
							    item->cpu);

		firing->woken = facts->subject;
		cause.late = firing->late;
		cause.holder = firing->holder.actor;
	}
	*cause_of(wakers, facts->subject) = cause;
}

/* scope_waker tells what a scope hides: the waker's task, or that it was an interrupt. */
static void wakers_outsider(void *state, const struct item *item,
			    const struct facts *facts)
{
	struct cause *cause = cause_of(state, facts->subject);
	int context = item_integer(item, SLOT_KIND);

	if (cause->actor)
		return;
	if (context == CONTEXT_TASK && facts->task->actor.id)
		cause->actor = &facts->task->actor;
	else if (context == CONTEXT_SOFTIRQ)
		cause->actor = &some_softirq;
	else
		cause->actor = &some_irq;
	cause->name = cause->actor->name;
}

/* The next sleep must not inherit this cause, should its own be missing. */
static void wakers_span(void *state, const struct task_span *span)
{
	struct wakers *wakers = state;

	if (span->state == STATE_RUNNABLE && !span->is_migration)
		task_slot_release(&wakers->causes, span->task);
}

static struct handler wakers_handler(void *state, const struct event_type *type)
{
	if (type->role == ROLE_WAKING || type->role == ROLE_WAKEUP_NEW)
		return (struct handler){ wakers_wake, state };
	if (type->role == ROLE_WAKER)
		return (struct handler){ wakers_outsider, state };
	if (type->role == ROLE_BLOCK_COMPLETE ||
	    type->role == ROLE_BIO_COMPLETE)
		return (struct handler){ wakers_complete, state };
	if (!strcmp(type->name, "net_dev_queue"))
		return (struct handler){ wakers_send, state };
	return (struct handler){};
}

/* An idle CPU wakes tasks in interrupts, so a scope must have hidden those. */
static void wakers_finish(void *state)
{
	struct wakers *wakers = state;

	if (wakers->idle_woke_a_task &&
	    wakers->tracker->coverage.keeps_interrupts &&
	    !interrupts_came_while_idle(wakers->report))
		wakers->report->lacks_switches = true;
}

const struct analysis wakers_analysis = {
	.init = wakers_init,
	.handler_for = wakers_handler,
	.feed_span = wakers_span,
	.finish = wakers_finish,
	.free = wakers_free,
};

struct cause wakers_cause(const struct report *report, const struct task *task)
{
	const struct wakers *wakers = report_state(report, &wakers_analysis);
	const struct cause *cause = task_slot_find(&wakers->causes, task);

	return cause ? *cause : (struct cause){};
}
