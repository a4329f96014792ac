// SPDX-License-Identifier: GPL-2.0
#include <ktrail/abi.h>

#include "tools/analysis/state/schedule.h"

/* The bits of prev_state. Which higher bit means preemption varies by kernel. */
#define PREV_INTERRUPTIBLE 0x01
#define PREV_UNINTERRUPTIBLE 0x02
#define PREV_DEAD 0x30
#define PREV_SLEEPS 0xff

/* In a state dump. */
#define DUMP_ASLEEP 5

bool schedule_is_member(const struct tracker *tracker, const struct task *task)
{
	const struct coverage *coverage = &tracker->coverage;
	const struct life *life = &task->life;
	__u64 doubt = 0;

	/* A gap or a stop can hide a move or a reused id. scope_task soon says it again. */
	if (coverage->keeps[ROLE_MEMBER])
		doubt = MAX(tracker->lost_until, coverage->restarted_at);
	if (life->member_since)
		return life->member_since >= MAX(doubt, coverage->scope_since);
	return !doubt && life->born <= coverage->scope_since &&
	       !life->has_reused_id &&
	       kept_scope_has_task(&coverage->scope, task->actor.id,
				   task->pid) == MEMBER_YES;
}

/* Whether every event that can end a wait of @task is kept at @now. */
static bool follows_waits(const struct tracker *tracker,
			  const struct task *task, __u64 now)
{
	return now >= tracker->gap_until && !tracker->coverage.scope.nr_cpus &&
	       schedule_follows(tracker, task);
}

static struct task_span *add_span(struct tracker *tracker,
				  const struct task *task,
				  enum task_state state, __u64 from,
				  __u64 until)
{
	struct task_span *span = ARRAY_SLOT(tracker->spans, struct task_span,
					    tracker->nr_spans++);

	*span = (struct task_span){ .task = task,
				    .state = state,
				    .from = from,
				    .until = until,
				    .is_cut = task->life.began_unseen,
				    .was_preempted = task->life.was_preempted,
				    .cpu = task->life.cpu,
				    .queued_at = task->life.queued_at };
	return span;
}

/* Returns the span that this ends, which is valid until another is added. */
static struct task_span *enter_state(struct tracker *tracker, struct task *task,
				     enum task_state state, __u64 now)
{
	struct life *life = &task->life;
	struct task_span *span = add_span(tracker, task, life->state,
					  MIN(life->since, now), now);

	if (life->state == STATE_ASLEEP) {
		const struct call *call = tracker_open_call(tracker, task);

		span->call = call ? call->type->subject : NULL;
	}
	life->began_unseen = false;
	life->state = state;
	life->since = MAX(life->since, now);
	if ((state == STATE_RUNNABLE || state == STATE_ASLEEP) &&
	    !life->is_listed) {
		life->is_listed = true;
		g_ptr_array_add(tracker->off_cpu, task);
	}
	return span;
}

/* An event contradicts the state of @task, so none of its span can be trusted. */
static void discard_state(struct tracker *tracker, struct task *task)
{
	if (task->life.state == STATE_RUNNING)
		tracker_cpu(tracker, task->life.cpu)->is_followed = false;
	if (task->life.state != STATE_DEAD)
		task->life.state = STATE_UNKNOWN;
}

/* Ends the span of @task at @now, beyond which nothing is known of it. */
static void cut_span(struct tracker *tracker, struct task *task, __u64 now)
{
	const struct life *life = &task->life;
	struct task_span *span;

	/* Only its switch could show that a wait went on all this time. */
	if (life->state == STATE_RUNNABLE &&
	    (life->may_be_running || !tracker->coverage.is_stated))
		discard_state(tracker, task);
	if (life->state == STATE_RUNNING)
		tracker_cpu(tracker, life->cpu)->is_followed = false;
	if (life->state == STATE_UNKNOWN || life->state == STATE_DEAD)
		return;
	span = enter_state(tracker, task, STATE_UNKNOWN, now);
	span->is_cut = true;
	span->is_open = true;
}

/* All CPUs share one idle task, so its spans are timed by the CPU. */
static void add_idle_span(struct tracker *tracker, const struct task *idle,
			  __u32 id, __u64 from, __u64 until)
{
	add_span(tracker, idle, STATE_RUNNING, from, until)->cpu = id;
}

void schedule_close_cpu(struct tracker *tracker, __u32 id, __u64 now)
{
	struct cpu *cpu = tracker_cpu(tracker, id);

	if (!cpu->is_followed)
		return;
	if (cpu->task->actor.id)
		cut_span(tracker, cpu->task, now);
	else
		add_idle_span(tracker, cpu->task, id, cpu->since, now);
	cpu->is_followed = false;
}

void schedule_close_task(struct tracker *tracker, struct task *task, __u64 now)
{
	cut_span(tracker, task, now);
	if (task->actor.id && task->life.state == STATE_UNKNOWN)
		enter_state(tracker, task, STATE_UNKNOWN, now);
}

void schedule_interrupt(struct tracker *tracker, __u32 id, __u64 now)
{
	/* The event that takes a running task out of a cgroup may be on any CPU. */
	bool all_cpus = id == NO_CPU || tracker->coverage.scope.has_cgroup;

	for (size_t i = 0; i < tracker->off_cpu->len; i++) {
		struct task *task = tracker->off_cpu->pdata[i];

		task->life.is_listed = false;
		if (task->life.state != STATE_RUNNING)
			cut_span(tracker, task, now);
	}
	g_ptr_array_set_size(tracker->off_cpu, 0);
	for (__u32 i = 0; i < tracker->cpus->len; i++)
		if (all_cpus || i == id)
			schedule_close_cpu(tracker, i, now);
}

static void vouch(struct task *task, const struct task *partner)
{
	if (!partner->actor.id || partner->life.is_kernel ||
	    partner->life.lacks_switches)
		task->life.is_vouched_for = true;
}

/*
 * A scope keeps a switch for the sake of one of its two tasks. So if one is
 * outside the scope, the other is inside. Only a trace without statements needs that.
 */
static void weigh_switch(struct tracker *tracker, const struct cpu *cpu,
			 struct task *prev, struct task *next)
{
	if (cpu->is_followed && cpu->task != prev) {
		tracker->evidence.broken_chains++;
		cpu->task->life.lacks_switches = true;
		prev->life.lacks_switches = true;
	}
	vouch(prev, next);
	vouch(next, prev);
}

/* Returns since when @prev must have run, though its switch in was not seen. */
static __u64 reveal(struct tracker *tracker, const struct cpu *cpu,
		    struct task *prev, __u64 now)
{
	__u64 since = MAX(cpu->since, cpu->gap_until);

	if (cpu->is_followed || !schedule_follows(tracker, prev) ||
	    prev->life.state == STATE_RUNNING)
		return NEVER;
	since = MAX(since, tracker->paused_until);
	since = MAX(since, MAX(prev->life.since, prev->life.member_since));
	return since <= now ? since : NEVER;
}

static enum task_state state_after_switch(const struct tracker *tracker,
					  const struct item *event,
					  const struct task *prev)
{
	__u64 bits = item_integer(event, SLOT_STATE) & PREV_SLEEPS;

	if (bits & PREV_DEAD ||
	    (prev->life.is_exiting && bits > PREV_UNINTERRUPTIBLE))
		return STATE_DEAD;
	if (!item_has(event, SLOT_STATE) ||
	    !follows_waits(tracker, prev, event->time))
		return STATE_UNKNOWN;
	if (!bits)
		return STATE_RUNNABLE;
	return tracker->coverage.keeps_wakeups ? STATE_ASLEEP : STATE_UNKNOWN;
}

static void begin_wait(struct life *life, __u32 cpu, __u64 now)
{
	life->cpu = cpu;
	life->queued_at = now;
	life->woken_at = 0;
	life->had_wakeup = false;
	life->may_be_running = false;
}

static void switch_out(struct tracker *tracker, const struct item *event,
		       struct facts *facts)
{
	struct cpu *cpu = tracker_cpu(tracker, event->cpu);
	__u64 bits = item_integer(event, SLOT_STATE);
	struct task *prev = facts->task;
	struct life *life = &prev->life;
	__u64 now = event->time, since = cpu->since;

	if (!cpu->is_followed || cpu->task != prev) {
		since = reveal(tracker, cpu, prev, now);
		facts->reveals = since != NEVER;
		facts->ran_since = since;
		if (cpu->is_followed)
			discard_state(tracker, cpu->task);
		discard_state(tracker, prev);
	}
	if (!prev->actor.id) {
		if (since != NEVER)
			add_idle_span(tracker, prev, event->cpu, since, now);
		return;
	}
	if (life->state == STATE_DEAD)
		return;
	if (facts->reveals)
		enter_state(tracker, prev, STATE_RUNNING, since);
	life->cpu = event->cpu;
	enter_state(tracker, prev, state_after_switch(tracker, event, prev),
		    now);
	begin_wait(life, event->cpu, now);
	life->is_queued = true;
	life->was_preempted = true;
	life->successor = facts->subject->index + 1;
	life->prio = item_prio(event, SLOT_PREV_PRIO);
	life->is_uninterruptible = bits == PREV_UNINTERRUPTIBLE;
	life->sleeps_deeply = !(bits & PREV_INTERRUPTIBLE);
}

/* Without the events of migrations, a task may have waited anywhere. */
static void settle_queue(struct life *life, __u32 cpu)
{
	if (!life->is_queued)
		life->cpu = cpu;
	else if (life->cpu != cpu)
		life->cpu = NO_CPU;
}

static void switch_in(struct tracker *tracker, const struct item *event,
		      struct task *next)
{
	struct cpu *cpu = tracker_cpu(tracker, event->cpu);
	bool follows = event->time >= cpu->gap_until &&
		       schedule_follows(tracker, next);
	struct life *life = &next->life;

	if (next->actor.id) {
		bool waited = life->state == STATE_RUNNABLE;
		struct task_span *span;

		if (life->state == STATE_ASLEEP && life->since != life->born &&
		    tracker->coverage.keeps[ROLE_WAKING])
			tracker->evidence.missed_wakeups++;
		if (waited)
			settle_queue(life, event->cpu);
		else
			discard_state(tracker, next);
		span = enter_state(tracker, next,
				   follows ? STATE_RUNNING : STATE_UNKNOWN,
				   event->time);
		span->woken_at = waited ? life->woken_at : 0;
		life->cpu = event->cpu;
		life->prio = item_prio(event, SLOT_PRIO);
	}
	cpu->is_followed = follows;
	cpu->since = event->time;
}

void schedule_switch(struct tracker *tracker, const struct item *event,
		     struct facts *facts)
{
	struct cpu *cpu = tracker_cpu(tracker, event->cpu);

	/* Each channel that has the event reports the same switch. */
	if (tracker->info->schema.nr_channels > 1 &&
	    cpu->task == facts->subject)
		return;
	if (!tracker->coverage.is_stated)
		weigh_switch(tracker, cpu, facts->task, facts->subject);
	tracker->evidence.switches++;
	switch_out(tracker, event, facts);
	switch_in(tracker, event, facts->subject);
}

static __u32 target_of(struct tracker *tracker, const struct item *event,
		       struct task *task)
{
	__u32 id = item_integer(event, SLOT_CPU);

	if (id >= tracker->cpus->len || !tracker_cpu(tracker, id)->since)
		task->life.far_cpu = id + 1;
	return id;
}

void schedule_wake(struct tracker *tracker, const struct item *event,
		   struct task *task)
{
	__u32 target = target_of(tracker, event, task);
	/* sched_waking comes before a CPU is chosen, and names the last one. */
	bool is_queued = event->type->role != ROLE_WAKING;
	struct life *life = &task->life;
	__u64 now = event->time;

	/* A task can be woken before it has gone to sleep. */
	if (life->state == STATE_RUNNING || life->state == STATE_DEAD ||
	    !task->actor.id || !follows_waits(tracker, task, now) ||
	    !coverage_keeps(&tracker->coverage, event->type))
		return;
	if (life->state == STATE_RUNNABLE && life->had_wakeup &&
	    tracker->info->schema.nr_channels == 1) {
		tracker->evidence.missed_wakeups++;
		discard_state(tracker, task);
	}
	if (life->state != STATE_RUNNABLE) {
		bool was_unknown = life->state == STATE_UNKNOWN;

		enter_state(tracker, task, STATE_RUNNABLE, now);
		begin_wait(life, target, now);
		life->may_be_running = was_unknown;
		life->began_unseen = was_unknown;
		life->was_preempted = false;
		life->is_queued = false;
	}
	/* A wait is timed from its sched_waking, which a gap may have hidden. */
	if (event->type->role != ROLE_WAKEUP || !life->may_be_running ||
	    !tracker->coverage.keeps[ROLE_WAKING])
		life->woken_at = life->woken_at ?: now;
	life->had_wakeup |= is_queued;
	if (!life->is_queued) {
		life->cpu = target;
		life->is_queued = is_queued;
	}
}

void schedule_migrate(struct tracker *tracker, const struct item *event,
		      struct task *task)
{
	__u32 target = target_of(tracker, event, task);
	struct life *life = &task->life;
	struct task_span *span;

	if (life->state != STATE_RUNNABLE)
		return;
	span = add_span(tracker, task, STATE_RUNNABLE, life->since,
			event->time);
	span->is_migration = true;
	span->woken_at = life->woken_at;
	life->cpu = target;
	life->queued_at = event->time;
	life->is_queued = true;
}

static bool inherits_scope(const struct tracker *tracker,
			   const struct task *parent, const struct task *child)
{
	const struct kept_scope *scope = &tracker->coverage.scope;

	if (!parent || !scope->nr_pids || scope->has_cgroup ||
	    !schedule_is_member(tracker, parent))
		return false;
	return scope->follows ||
	       (child->pid && child->pid != child->actor.id &&
		kept_scope_has_task(scope, child->pid, child->pid) ==
			MEMBER_YES);
}

void schedule_fork(struct tracker *tracker, struct task *parent,
		   struct task *child, __u64 now)
{
	struct life *life = &child->life;

	life->born = now;
	life->since = now;
	if (parent) {
		life->parent = parent->index + 1;
		life->is_kernel = parent->life.is_kernel;
	}
	life->is_in_command = parent && parent->life.is_in_command;
	if (inherits_scope(tracker, parent, child))
		life->member_since = now;
	/* It sleeps, in effect, until its parent has made it ready. */
	if (tracker->coverage.keeps[ROLE_WAKEUP_NEW] &&
	    follows_waits(tracker, child, now))
		enter_state(tracker, child, STATE_ASLEEP, now);
}

void schedule_dump(struct tracker *tracker, const struct item *event,
		   struct task *task)
{
	int status = item_integer(event, SLOT_STATE);

	task->life.is_kernel = item_integer(event, SLOT_KIND) == 1;
	/* The dump of a snapshot calls runnable tasks asleep, for other readers. */
	if (task->life.state != STATE_UNKNOWN || !task->actor.id ||
	    tracker->info->schema.flags & KTRAIL_SESSION_OVERWRITE)
		return;
	if (status == DUMP_ASLEEP && tracker->coverage.is_stated &&
	    tracker->coverage.keeps_wakeups &&
	    follows_waits(tracker, task, event->time)) {
		enter_state(tracker, task, STATE_ASLEEP, event->time);
		task->life.began_unseen = true;
	}
}

void schedule_set_member(struct tracker *tracker, struct task *task,
			 bool is_member, __u64 now)
{
	if (!is_member) {
		cut_span(tracker, task, now);
		task->life.member_since = 0;
		task->call.type = NULL;
	} else if (!schedule_is_member(tracker, task)) {
		task->life.member_since = now;
	}
}

void schedule_mark_dead(struct tracker *tracker, struct task *task, __u64 now)
{
	if (task->life.state == STATE_DEAD || !task->actor.id)
		return;
	discard_state(tracker, task);
	enter_state(tracker, task, STATE_DEAD, now);
}

void schedule_change_id(struct tracker *tracker, struct task *old,
			struct task *heir, __u64 now)
{
	if (old->life.state != STATE_RUNNING)
		discard_state(tracker, old);
	heir->life = old->life;
	heir->life.born = now;
	heir->life.since = now;
	heir->life.parent = old->index + 1;
	heir->life.is_listed = false;
	if (old->life.state != STATE_DEAD)
		enter_state(tracker, old, STATE_DEAD, now);
	else
		heir->life.state = STATE_UNKNOWN;
}
