/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the time of chosen tasks went, and their longest stalls, each with the
 * chain of what it waited for. Give stalls_analysis and a struct stalls_request
 * to report_run_with(). All results last until report_free().
 */
#ifndef KTRAIL_WHY_STALLS_H
#define KTRAIL_WHY_STALLS_H

#include "lib/util/lists.h"
#include "tools/analysis/report/analysis.h"
#include "tools/analysis/why/tally.h"

struct stalls_request {
	/* If empty, the recorded command and its descendants. */
	struct patterns tasks;
	bool all_tasks;
	__u32 max_tasks; /* unless 0, a trace with more gives no accounts */
	__u64 at; /* unless 0, only the stalls that hold this time are kept */
};

enum link_kind {
	/* The first four are the states of a task that ended the wait before. */
	LINK_UNKNOWN = STATE_UNKNOWN,
	LINK_RUNNING = STATE_RUNNING,
	LINK_RUNNABLE = STATE_RUNNABLE,
	LINK_ASLEEP = STATE_ASLEEP,
	LINK_UNBORN, /* such a task that had not been forked; its parent follows */
	LINK_WAKER, /* it ended the wait, and is not followed further */
	LINK_HOLDER, /* it held the CPU; the idle task stands for nobody */
	LINK_SUCCESSOR, /* it took the CPU, and a scope hides who came after */
};

struct link {
	enum link_kind kind;
	bool is_partial; /* its time is a lower bound */
	int prio; /* of a task */
	const struct actor *actor;
	const char *name; /* the actor's at that time */
	const char *call; /* for LINK_ASLEEP, or NULL */
	const struct stack *stack; /* likewise */
	/* For so long it did that; for a timer, it was so late. 0 if not known. */
	__u64 time;
	/* For the first four kinds: the wait that it ended, in which that time lies. */
	__u64 from, until;
};

/* A sleep, or a wait for a CPU. */
struct stall {
	struct task_span span;
	const char *name; /* the task's at that time */
	int prio;
	__u32 nr_links; /* 0 if nothing is known of its cause */
	struct link chain[];
};

struct account {
	const struct task *task;
	const struct task_times *times;
	/* The largest first. They may add up to less than the time in the state. */
	const struct tally *holders; /* while it was runnable */
	const struct tally *sleeps; /* by call and waker */
	const struct tally *runs; /* its samples, by their code */
	__u64 nr_samples;
	struct stall *const *stalls; /* the longest first */
	size_t nr_stalls;
};

extern const struct analysis stalls_analysis;

/* Whether the trace has more tasks than the request allows. */
bool stalls_were_given_up(const struct report *report);

/* A new array of struct account, for the chosen tasks that lived in the window. */
GArray *stalls_accounts(const struct report *report);

/* Sorts pointers to struct stall, the longest first. */
void stalls_sort(GPtrArray *stalls);

static inline __u64 stall_time(const struct stall *stall)
{
	return stall->span.until - stall->span.from;
}

/* Whether two stalls have the same state and call. */
static inline bool stalls_are_alike(const struct stall *a,
				    const struct stall *b)
{
	return a->span.state == b->span.state && a->span.call == b->span.call;
}

#endif
