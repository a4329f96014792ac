/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows which task runs on each CPU, and each task's state and system call.
 * It holds all that a window needs to know of the time before it, so whatever is
 * added here must also be saved and restored in checkpoint.c.
 */
#ifndef KTRAIL_STATE_TRACKER_H
#define KTRAIL_STATE_TRACKER_H

#include "lib/trace/decode/info.h"
#include "lib/trace/decode/item.h"
#include "tools/analysis/state/array.h"
#include "tools/analysis/state/coverage.h"
#include "tools/analysis/state/life.h"

#define TRACKER_RECENT_TASKS 4096
/* The kernel's room for a task's name, with its NUL. */
#define COMM_SIZE 16

enum actor_kind {
	ACTOR_TASK,
	ACTOR_IRQ,
	ACTOR_VECTOR,
	ACTOR_SOFTIRQ,
	ACTOR_TIMER,
	ACTOR_DISK,
	ACTOR_OTHER_TASKS, /* several tasks that are shown as one */
};

/* Whatever can hold a CPU or end a sleep. */
struct actor {
	enum actor_kind kind;
	int id; /* a tid, where 0 is every CPU's idle task; or a number */
	const char *name; /* interned; "" while unknown */
};

struct call {
	const struct event_type *type; /* of its entry; NULL if there is none */
	__u64 since;
	__u64 serial : 63;
	__u64 left_cpu : 1;
};

/* A copy of the entry of the last call. */
struct call_arguments {
	struct item_buffer buffer;
	const __u8 *context, *end; /* in the buffer, as in struct item */
	GHashTable *late_strings; /* by argument, or NULL */
};

/* An id that is used again makes a new task. */
struct task {
	struct actor actor;
	int pid; /* 0 while unknown */
	__u32 index; /* in tracker.tasks, and the same after a seek */
	struct call call;
	struct call_arguments arguments;
	struct life life;
	__u64 file_table; /* its key in tracker.file_tables, or 0 */
};

struct cpu {
	struct task *task; /* NULL before its first switch, and after a gap */
	/* These two serve while the task is unknown. */
	struct call call;
	struct call_arguments arguments;
	__u64 gap_until;
	__u64 since; /* its last switch, or the end of a gap after that */
	bool is_followed; /* its next switch cannot be missed */
};

/* Signs that a trace without statements had a scope or a filter. */
struct evidence {
	__u64 switches;
	__u64 broken_chains; /* a task left a CPU that another had got */
	__u64 missed_wakeups; /* or a switch that is missing between two */
	__u64 missed_exits; /* of system calls */
};

struct tracker {
	const struct trace_info *info;
	GPtrArray *tasks;
	GHashTable *by_tid;
	/* a cache of by_tid, by the low bits of the tid */
	struct task **recent;
	GArray *cpus;
	GHashTable *disk_names; /* interned, by device number */
	GHashTable *file_tables; /* see descriptors.h */
	struct coverage coverage;
	struct evidence evidence;
	int command_pid; /* or 0 */
	__u64 lost_until; /* the end of the last loss on any CPU */
	__u64 paused_at, paused_until; /* the last break in the coverage */
	__u64 gap_until; /* the later of lost_until and paused_until */
	/* Every task that is runnable or asleep, and some that no longer are. */
	GPtrArray *off_cpu;
	/* The first nr_spans are the struct task_span that the last item ended. */
	GArray *spans;
	size_t nr_spans;
	__u64 serial; /* how many items came before this one */
};

/* What is known of an item beyond its own fields. */
struct facts {
	struct task *task; /* that was running, or NULL */
	const char *name; /* interned; a context can give it without a task */
	struct task *subject; /* that it is about, or NULL */
	/* For a switch: the task that leaves is only now known to have run. */
	bool reveals;
	bool had_entry; /* for an exit, even if a gap lies between */
	bool is_repeat; /* of a 32-bit call, which other events describe better */
	bool follows_pause; /* a break in the coverage lies before this item */
	__u64 ran_since; /* if it reveals */
	/* For an exit or a late string, its call, unless a gap lies between. */
	struct call call;
	const struct call_arguments *arguments;
};

void tracker_init(struct tracker *tracker, const struct trace_info *info);
void tracker_free(struct tracker *tracker);
/* Frees what only further items would need. The tasks stay. */
void tracker_end_feeding(struct tracker *tracker);
void tracker_feed(struct tracker *tracker, const struct item *item,
		  struct facts *facts);

/* The entry of facts->call, which must have a type. */
struct item facts_entry(const struct facts *facts);

/* Passes the changes of coverage up to @time. Returns whether one was a break. */
bool tracker_advance(struct tracker *tracker, __u64 time);

/* The call that @task is known to be in, or NULL. */
const struct call *tracker_open_call(const struct tracker *tracker,
				     const struct task *task);

/* The task that @actor is, or NULL if it is none or the idle task. */
static inline const struct task *actor_task(const struct actor *actor)
{
	return actor && actor->kind == ACTOR_TASK && actor->id ?
		       (const struct task *)actor :
		       NULL;
}

/* The task that a member of struct life refers to, or NULL. */
static inline struct task *tracker_task(const struct tracker *tracker,
					__u32 number)
{
	return number ? tracker->tasks->pdata[number - 1] : NULL;
}

/* Adds a task, which from now on is the one that has @tid. */
struct task *tracker_new_task(struct tracker *tracker, int tid);

/* Whether the tracker can ever tell which task an event of @type belongs to. */
static inline bool tracker_knows_tasks(const struct trace_info *info,
				       const struct event_type *type)
{
	return info->declares[ROLE_SWITCH] ||
	       type->slots[SLOT_CURRENT_TID].field;
}

/* The pointer is valid until a CPU with a higher number is asked for. */
static inline struct cpu *tracker_cpu(const struct tracker *tracker, __u32 id)
{
	return ARRAY_SLOT(tracker->cpus, struct cpu, id);
}

#endif
