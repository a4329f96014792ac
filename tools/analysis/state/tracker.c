// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/analysis/state/call_pairing.h"
#include "tools/analysis/state/descriptors.h"
#include "tools/analysis/state/schedule.h"

/* Tasks are allocated together, which saves a tenth of their memory. */
#define TASKS_PER_BLOCK 256

static struct task *allocate_task(const GPtrArray *tasks)
{
	if (tasks->len % TASKS_PER_BLOCK)
		return (struct task *)tasks->pdata[tasks->len - 1] + 1;
	return g_new0(struct task, TASKS_PER_BLOCK);
}

static void free_tasks(GPtrArray *tasks)
{
	for (size_t i = tasks->len; i--;) {
		struct task *task = tasks->pdata[i];

		call_arguments_free(&task->arguments);
		if (!(i % TASKS_PER_BLOCK))
			g_free(task);
	}
	g_ptr_array_unref(tasks);
}

static void clear_cpu(void *cpu)
{
	call_arguments_free(&((struct cpu *)cpu)->arguments);
}

void tracker_init(struct tracker *tracker, const struct trace_info *info)
{
	*tracker = (struct tracker){
		.info = info,
		.tasks = g_ptr_array_new(),
		.by_tid = g_hash_table_new(NULL, NULL),
		.recent = g_new0(struct task *, TRACKER_RECENT_TASKS),
		.cpus = ARRAY_NEW(struct cpu),
		.disk_names = g_hash_table_new(NULL, NULL),
		.file_tables = descriptors_new(),
		.command_pid = kept_command_pid(&info->schema),
		.off_cpu = g_ptr_array_new(),
		.spans = ARRAY_NEW(struct task_span),
	};
	coverage_init(&tracker->coverage, info);
	g_array_set_clear_func(tracker->cpus, clear_cpu);
}

void tracker_free(struct tracker *tracker)
{
	free_tasks(tracker->tasks);
	g_hash_table_unref(tracker->by_tid);
	g_free(tracker->recent);
	g_array_unref(tracker->cpus);
	g_hash_table_unref(tracker->disk_names);
	g_hash_table_unref(tracker->file_tables);
	g_ptr_array_unref(tracker->off_cpu);
	g_array_unref(tracker->spans);
	coverage_free(&tracker->coverage);
}

void tracker_end_feeding(struct tracker *tracker)
{
	g_hash_table_remove_all(tracker->by_tid);
	g_free(g_ptr_array_steal(tracker->off_cpu, NULL));
}

static struct task **recent_task(struct tracker *tracker, int tid)
{
	return &tracker->recent[(__u32)tid % TRACKER_RECENT_TASKS];
}

struct task *tracker_new_task(struct tracker *tracker, int tid)
{
	struct task *task = allocate_task(tracker->tasks);

	task->actor = (struct actor){ ACTOR_TASK, tid, tid ? "" : "<idle>" };
	task->index = tracker->tasks->len;
	g_ptr_array_add(tracker->tasks, task);
	g_hash_table_insert(tracker->by_tid, GINT_TO_POINTER(tid), task);
	*recent_task(tracker, tid) = task;
	return task;
}

static void rename_task(struct task *task, const char *name)
{
	if (task->actor.id && *name && strcmp(task->actor.name, name))
		task->actor.name = g_intern_string(name);
}

static struct task *known_task(struct tracker *tracker, int tid)
{
	struct task **recent = recent_task(tracker, tid);

	if (!*recent || (*recent)->actor.id != tid)
		*recent = g_hash_table_lookup(tracker->by_tid,
					      GINT_TO_POINTER(tid));
	return *recent;
}

static struct task *find_task(struct tracker *tracker, const struct item *event,
			      enum slot tid_slot, enum slot name_slot)
{
	int tid = item_integer(event, tid_slot);
	struct task *task = known_task(tracker, tid);

	if (!task) {
		task = tracker_new_task(tracker, tid);
		task->life.is_in_command = tid && tid == tracker->command_pid;
	}
	rename_task(task, item_text(event, name_slot));
	return task;
}

/* As find_task(), for an event of a living task: a dead owner means a reused id. */
static struct task *find_living_task(struct tracker *tracker,
				     const struct item *event,
				     enum slot tid_slot, enum slot name_slot)
{
	struct task *task = known_task(tracker, item_integer(event, tid_slot));

	if (task && task->life.state == STATE_DEAD) {
		struct task *heir = tracker_new_task(tracker, task->actor.id);

		heir->life.since = task->life.since;
		heir->life.has_reused_id = true;
	}
	return find_task(tracker, event, tid_slot, name_slot);
}

static void move_call(struct call *call, struct call_arguments *arguments,
		      struct task *to)
{
	struct call_arguments unused = to->arguments;

	to->call = *call;
	to->arguments = *arguments;
	*arguments = unused;
	call->type = NULL;
}

/* A thread that calls execve() takes the id of its process, whose leader dies. */
static struct task *take_over(struct tracker *tracker, struct cpu *cpu,
			      struct task *thread, int pid, __u64 now)
{
	struct task *leader = known_task(tracker, pid);
	struct task *heir = tracker_new_task(tracker, pid);

	/* A leader that still runs is ended by its own last switch. */
	if (leader && leader->life.state != STATE_RUNNING)
		schedule_mark_dead(tracker, leader, now);
	heir->actor.name = thread->actor.name;
	heir->pid = pid;
	heir->file_table = thread->file_table;
	move_call(&thread->call, &thread->arguments, heir);
	if (cpu->task != thread && thread->life.state == STATE_RUNNING)
		schedule_mark_dead(tracker, thread, now);
	schedule_change_id(tracker, thread, heir, now);
	if (cpu->task == thread)
		cpu->task = heir;
	return heir;
}

/* In that exchange of ids, either task can leave its CPU under the other's id. */
static __attribute__((noinline)) struct task *unexpected_task(
	struct tracker *tracker, struct cpu *cpu, const struct item *event)
{
	int tid = item_integer(event, SLOT_PREV_TID);
	const struct task *named = known_task(tracker, tid);
	struct task *task = cpu->task;

	if (cpu->is_followed && named && tid && task->actor.id) {
		if (task->life.is_exiting && named->pid == task->actor.id)
			return task;
		if (named->life.is_exiting && task->pid == tid)
			return take_over(tracker, cpu, task, tid, event->time);
	}
	return find_living_task(tracker, event, SLOT_PREV_TID, SLOT_PREV_COMM);
}

static struct task *leaving_task(struct tracker *tracker, struct cpu *cpu,
				 const struct item *event)
{
	if (!cpu->is_followed ||
	    cpu->task->actor.id != item_integer(event, SLOT_PREV_TID))
		return unexpected_task(tracker, cpu, event);
	rename_task(cpu->task, item_text(event, SLOT_PREV_COMM));
	return cpu->task;
}

static struct task *running_task(struct tracker *tracker, struct cpu *cpu,
				 const struct item *event)
{
	if (event->type->role == ROLE_SWITCH)
		return leaving_task(tracker, cpu, event);
	if (item_has(event, SLOT_CURRENT_TID))
		return find_task(tracker, event, SLOT_CURRENT_TID,
				 SLOT_CURRENT_COMM);
	/* A task outside the scope may have left the CPU unseen. */
	if (cpu->is_followed ||
	    (cpu->task && schedule_follows(tracker, cpu->task) &&
	     (!tracker->coverage.limits_tasks ||
	      cpu->task->life.since <= cpu->since)))
		return cpu->task;
	return NULL;
}

static void on_switch(struct tracker *tracker, struct cpu *cpu,
		      const struct item *event, struct facts *facts)
{
	struct task *leaving = facts->task;

	facts->subject = find_living_task(tracker, event, SLOT_TID, SLOT_COMM);
	schedule_switch(tracker, event, facts);
	/* A call that began while the task was unknown is this task's. */
	if (cpu->call.type && facts->reveals)
		move_call(&cpu->call, &cpu->arguments, leaving);
	leaving->call.left_cpu = true;
	cpu->call.type = NULL;
	cpu->task = facts->subject;
}

static void on_fork(struct tracker *tracker, const struct item *event,
		    struct facts *facts)
{
	int tid = item_integer(event, SLOT_TID);
	struct task *old = known_task(tracker, tid);

	if (item_has(event, SLOT_PREV_TID))
		facts->task = find_task(tracker, event, SLOT_PREV_TID,
					SLOT_PREV_COMM);
	/* Another channel may have reported this fork already. */
	if (!tid ||
	    (tracker->info->schema.nr_channels > 1 && old && old->life.born &&
	     !old->life.successor && old->life.state != STATE_RUNNING &&
	     old->life.born >= tracker->gap_until)) {
		facts->subject = old;
		return;
	}
	if (old)
		schedule_mark_dead(tracker, old, event->time);
	facts->subject = tracker_new_task(tracker, tid);
	facts->subject->pid = item_integer(event, SLOT_PID);
	rename_task(facts->subject, item_text(event, SLOT_COMM));
	schedule_fork(tracker, facts->task, facts->subject, event->time);
}

/*
 * An execveat() that succeeds exits as execve(). If the trace does not keep that
 * exit, sched_process_exec ends the call.
 */
static void end_execveat(const struct tracker *tracker, struct task *task,
			 struct facts *facts)
{
	if (!task->call.type || tracker->coverage.keeps_execve_exit ||
	    strcmp(task->call.type->subject, "execveat"))
		return;
	if (task->call.since >= tracker->gap_until) {
		facts->call = task->call;
		facts->arguments = &task->arguments;
	}
	task->call.type = NULL;
}

static void on_exec(struct tracker *tracker, struct cpu *cpu,
		    const struct item *event, struct facts *facts)
{
	struct task *thread = known_task(tracker,
					 item_integer(event, SLOT_PREV_TID));
	const char *path = item_text(event, SLOT_TEXT);
	const char *slash = strrchr(path, '/');
	int tid = item_integer(event, SLOT_TID);
	char name[COMM_SIZE];
	bool takes_over = thread && thread->actor.id &&
			  thread->actor.id != tid &&
			  thread->life.state != STATE_DEAD;

	if (takes_over)
		facts->task = take_over(tracker, cpu, thread, tid, event->time);
	facts->subject = find_task(tracker, event, SLOT_TID, SLOT_COMM);
	facts->subject->pid = tid;
	end_execveat(tracker, facts->subject, facts);
	if (tracker->coverage.keeps[ROLE_TASK_RENAME] && !takes_over)
		return;
	g_strlcpy(name, slash ? slash + 1 : path, sizeof(name));
	rename_task(facts->subject, name);
}

static void on_rename(struct tracker *tracker, struct cpu *cpu,
		      const struct item *event, struct facts *facts)
{
	int tid = item_integer(event, SLOT_TID);
	const struct task *named = known_task(tracker, tid);

	if (!item_has(event, SLOT_TID))
		return;
	/* execve() gives the new name after the thread has taken its process's id. */
	if (tid && named && named->life.is_exiting && cpu->is_followed &&
	    cpu->task != named && cpu->task->pid == tid)
		facts->task = take_over(tracker, cpu, cpu->task, tid,
					event->time);
	facts->subject = find_task(tracker, event, SLOT_TID, SLOT_COMM);
}

/* For the events that name another task than the running one. */
static __attribute__((noinline)) void on_task_event(struct tracker *tracker,
						    const struct item *event,
						    struct facts *facts)
{
	enum role role = event->type->role;

	facts->subject = role_is_wake(role) ?
				 find_living_task(tracker, event, SLOT_TID,
						  SLOT_COMM) :
				 find_task(tracker, event, SLOT_TID, SLOT_COMM);
	if (role_is_wake(role)) {
		schedule_wake(tracker, event, facts->subject);
	} else if (role == ROLE_MIGRATE) {
		schedule_migrate(tracker, event, facts->subject);
	} else if (role == ROLE_TASK_EXIT) {
		facts->subject->life.is_exiting = true;
	} else if (role == ROLE_DESCRIPTOR || role == ROLE_DUMPED_DESCRIPTOR) {
		descriptors_feed(tracker, event, facts->subject);
	} else if (role == ROLE_MEMBER) {
		/* What it does outside the scope goes unseen. */
		if (!item_integer(event, SLOT_STATE))
			g_hash_table_remove(tracker->file_tables,
					    &facts->subject->file_table);
		schedule_set_member(tracker, facts->subject,
				    item_integer(event, SLOT_STATE),
				    event->time);
	} else if (role == ROLE_WAKER) {
		facts->task = find_task(tracker, event, SLOT_PREV_TID,
					SLOT_PREV_COMM);
		facts->name = facts->task->actor.name;
	} else if (role == ROLE_TASK_STATE) {
		facts->subject->pid = item_integer(event, SLOT_PID);
		facts->subject->file_table = item_integer(event,
							  SLOT_FILE_TABLE);
		schedule_dump(tracker, event, facts->subject);
	}
}

static void name_disk(struct tracker *tracker, const struct item *event)
{
	void *dev = GUINT_TO_POINTER(item_integer(event, SLOT_DEV));
	const char *name = item_text(event, SLOT_NAME);

	if (*name &&
	    g_strcmp0(name, g_hash_table_lookup(tracker->disk_names, dev)))
		g_hash_table_insert(tracker->disk_names, dev,
				    (void *)g_intern_string(name));
}

static void on_event(struct tracker *tracker, struct cpu *cpu,
		     const struct item *event, struct facts *facts)
{
	facts->task = running_task(tracker, cpu, event);
	if (facts->task)
		facts->name = facts->task->actor.name;
	else if (item_has(event, SLOT_CURRENT_COMM))
		facts->name =
			g_intern_string(item_text(event, SLOT_CURRENT_COMM));

	switch (event->type->role) {
	case ROLE_CALL_ENTRY:
	case ROLE_CALL_EXIT:
	case ROLE_LATE_STRING:
		call_pairing_feed(tracker, cpu, event, facts);
		break;
	case ROLE_SWITCH:
		on_switch(tracker, cpu, event, facts);
		break;
	case ROLE_FORK:
		on_fork(tracker, event, facts);
		break;
	case ROLE_EXEC:
		on_exec(tracker, cpu, event, facts);
		break;
	case ROLE_TASK_RENAME:
		on_rename(tracker, cpu, event, facts);
		break;
	case ROLE_WAKING:
	case ROLE_WAKEUP:
	case ROLE_WAKEUP_NEW:
	case ROLE_MIGRATE:
	case ROLE_TASK_EXIT:
	case ROLE_MEMBER:
	case ROLE_WAKER:
	case ROLE_TASK_STATE:
		on_task_event(tracker, event, facts);
		break;
	case ROLE_DESCRIPTOR:
	case ROLE_DUMPED_DESCRIPTOR:
	case ROLE_SIGNAL:
		/* LTTng's dump of descriptors names no task. */
		if (item_has(event, SLOT_TID))
			on_task_event(tracker, event, facts);
		break;
	case ROLE_CPU_SAMPLE:
	case ROLE_SLEEP_SAMPLE:
		if (facts->task)
			facts->task->pid = item_integer(event, SLOT_PID);
		break;
	case ROLE_DISK_NAME:
	case ROLE_BLOCK_ISSUE:
	case ROLE_BIO_QUEUE:
		name_disk(tracker, event);
		break;
	default:
		break;
	}
}

/* The task may have left the CPU while events were missing. */
static void lose_track(struct cpu *cpu)
{
	if (cpu->task)
		cpu->task->call.left_cpu = true;
	cpu->task = NULL;
	cpu->call.type = NULL;
}

bool tracker_advance(struct tracker *tracker, __u64 time)
{
	struct kept_span pause;
	bool is_break = coverage_find_break(&tracker->coverage, time, &pause);

	/* The spans that a break ends were kept under the earlier rules. */
	if (is_break)
		schedule_interrupt(tracker, NO_CPU, pause.from);
	coverage_advance(&tracker->coverage, time);
	if (is_break || !descriptors_are_followed(tracker, time))
		g_hash_table_remove_all(tracker->file_tables);
	if (!is_break)
		return false;

	for (__u32 id = 0; id < tracker->cpus->len; id++)
		lose_track(tracker_cpu(tracker, id));
	tracker->paused_at = pause.from;
	tracker->paused_until = pause.to;
	tracker->gap_until = MAX(tracker->gap_until, pause.to);
	return true;
}

void tracker_feed(struct tracker *tracker, const struct item *item,
		  struct facts *facts)
{
	struct cpu *cpu = tracker_cpu(tracker, item->cpu);

	*facts = (struct facts){ .name = "" };
	tracker->nr_spans = 0;
	if (G_UNLIKELY(item->time >= tracker->coverage.next_change))
		facts->follows_pause = tracker_advance(tracker, item->time);
	switch (item->kind) {
	case ITEM_EVENT:
		on_event(tracker, cpu, item, facts);
		break;
	case ITEM_GAP:
		schedule_interrupt(tracker, item->cpu, item->time);
		g_hash_table_remove_all(tracker->file_tables);
		tracker->lost_until = MAX(tracker->lost_until, item->gap.until);
		cpu->gap_until = MAX(cpu->gap_until, item->gap.until);
		tracker->gap_until = MAX(tracker->gap_until, item->gap.until);
		break;
	case ITEM_GAP_END:
		schedule_close_cpu(tracker, item->cpu, item->time);
		cpu->since = item->time;
		lose_track(cpu);
		break;
	}
	tracker->serial++;
}
