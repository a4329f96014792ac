// SPDX-License-Identifier: GPL-2.0
/* System calls by count, errors and the time from entry to exit. */
#include "tools/analysis/report/analysis.h"
#include "tools/analysis/text/names.h"
#include "tools/analysis/text/text.h"

/* Above every errno, including the kernel's internal ones, which end near 530. */
#define NR_ERRNOS 576
#define SLOWEST_CALLS 50

struct call_use {
	const char *name;
	__u64 entries, exits, errors;
	__u64 unentered; /* calls that count though no entry is in the window */
	__u64 unclaimed; /* entries of unknown tasks that no exit accounts for */
	__u64 time; /* within the window, and with the calls that reach beyond it */
	/* The last call that was offered as one of the slowest. */
	const struct task *slow_task;
	__u64 slow_time;
	struct stats stats;
	__u64 by_errno[NR_ERRNOS];
};

struct slow_call {
	const struct task *task; /* or NULL */
	const char *task_name, *name;
	__u64 from, until;
	bool is_open;
};

struct calls {
	struct report *report;
	GArray *slowest; /* the slowest first */
	__u64 least_slow; /* a call must take longer to be among them */
	GHashTable *by_name;
	/* the same, by the index of an entry or exit */
	struct call_use **by_type;
};

static void *calls_init(struct report *report)
{
	struct calls *calls = g_new(struct calls, 1);

	*calls = (struct calls){
		.report = report,
		.slowest = ARRAY_NEW(struct slow_call),
		.by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.by_type = g_new0(struct call_use *,
				  report->reader->info.nr_types),
	};
	return calls;
}

static void calls_free(void *state)
{
	struct calls *calls = state;

	g_hash_table_unref(calls->by_name);
	g_array_unref(calls->slowest);
	g_free(calls->by_type);
	g_free(calls);
}

static struct call_use *use_of(struct calls *calls,
			       const struct event_type *type)
{
	struct call_use **use = &calls->by_type[type->index];

	if (!*use)
		*use = g_hash_table_lookup(calls->by_name, type->subject);
	if (!*use) {
		*use = g_new0(struct call_use, 1);
		(*use)->name = type->subject;
		g_hash_table_insert(calls->by_name, (void *)type->subject,
				    *use);
	}
	return *use;
}

static void calls_enter(void *state, const struct item *item,
			const struct facts *facts)
{
	struct call_use *use = state;

	if (facts->is_repeat)
		return;
	use->entries++;
	use->unclaimed += !facts->task;
}

static __u64 duration_at(const GArray *slowest, size_t index)
{
	const struct slow_call *call = &g_array_index(slowest, struct slow_call,
						      index);

	return call->until - call->from;
}

/* A task has one row for each call, lest one idle loop fill the table. */
static void add_to_slowest(struct calls *calls, struct slow_call call)
{
	GArray *slowest = calls->slowest;
	size_t place;

	for (place = 0; place < slowest->len; place++) {
		const struct slow_call *other =
			&g_array_index(slowest, struct slow_call, place);

		if (other->task != call.task || other->name != call.name)
			continue;
		if (duration_at(slowest, place) >= call.until - call.from)
			return;
		g_array_remove_index(slowest, place);
		break;
	}
	while (place &&
	       duration_at(slowest, place - 1) < call.until - call.from)
		place--;
	g_array_insert_val(slowest, place, call);
	if (slowest->len < SLOWEST_CALLS)
		return;
	g_array_set_size(slowest, SLOWEST_CALLS);
	calls->least_slow = duration_at(slowest, SLOWEST_CALLS - 1);
}

static inline void add_time(struct calls *calls, struct call_use *use,
			    const struct slow_call *call)
{
	const struct report *report = calls->report;
	__u64 from = CLAMP(report->from, call->from, call->until);

	use->time += call->until - from;
	/* The second test spares most calls a search of the table. */
	if (call->until - call->from > calls->least_slow &&
	    (call->task != use->slow_task ||
	     call->until - call->from > use->slow_time)) {
		use->slow_task = call->task;
		use->slow_time = call->until - call->from;
		add_to_slowest(calls, *call);
	}
}

/* Others may read a page, so it must hold no address. */
static bool may_be_address(const char *call, __s64 result)
{
	static const char *const parts[] = { "map", "brk", "shmat", "sigreturn",
					     "unknown" };

	for (size_t i = 0; result && i < ARRAY_SIZE(parts); i++)
		if (strstr(call, parts[i]))
			return true;
	return result < 0 || result > INT32_MAX;
}

/* @exit is NULL for a call that is still open. */
static void draw_call(const struct report *report, const struct task *task,
		      const struct call *call, const struct item *exit)
{
	struct timeline_span span = {
		.actor = &task->actor,
		.label = call->type->subject,
		.until = exit ? exit->time : report->to,
		.outcome = OUTCOME_OPEN,
	};

	span.from = CLAMP(report->from, call->since, span.until);
	if (exit && item_errno(exit, call->type)) {
		span.outcome = OUTCOME_ERROR;
		span.value = item_errno(exit, call->type);
	} else if (exit) {
		span.value = item_integer(exit, SLOT_RET);
		span.outcome = may_be_address(span.label, span.value) ?
				       OUTCOME_HIDDEN :
				       OUTCOME_VALUE;
	}
	timeline_add(report->timeline, LAYER_CALLS, span);
}

/* Whether the entry and the exit @item are sure to be of one call of one task. */
static bool can_time(const struct report *report, const struct item *item,
		     const struct facts *facts)
{
	if (!tracker_knows_tasks(&report->reader->info, item->type))
		return false;
	if (!report->trusted)
		return true;
	if (report->lacks_cpus && facts->call.left_cpu)
		return false;
	return item_has(item, SLOT_CURRENT_TID) ||
	       (facts->task && report_trusts(report, facts->task));
}

/*
 * Whether no entry has counted the call of an exit. Without the task of both, they
 * may not have been paired, and only a surplus of exits shows another call.
 */
static bool is_uncounted(const struct call_use *use, const struct facts *facts)
{
	if (facts->had_entry)
		return false;
	return (facts->task && !use->unclaimed) ||
	       use->exits > use->entries + use->unentered;
}

/* Whether an exit is taken to end a call that an unknown task entered. */
static bool claims_entry(const struct report *report,
			 const struct call_use *use, const struct facts *facts)
{
	/* Where switches are missing, an exit may be put down to the wrong task. */
	if (!use->unclaimed || report->trusted)
		return false;
	/* Across a gap, the entry and the exit on a CPU may be of two tasks. */
	return facts->task ? !facts->had_entry : !!facts->call.type;
}

static void calls_exit(void *state, const struct item *item,
		       const struct facts *facts)
{
	const struct call *call = &facts->call;
	struct calls *calls = state;
	const struct report *report = calls->report;
	struct call_use *use = use_of(calls, call->type ?: item->type);
	int error = item_errno(item, call->type);

	if (facts->is_repeat)
		return;
	use->exits++;
	if (error) {
		use->errors++;
		use->by_errno[error < NR_ERRNOS ? error : 0]++;
	}
	/* seccomp denies a call before its entry is traced. */
	use->unentered += call->type ? call->since < report->first_item :
				       error && is_uncounted(use, facts);
	use->unclaimed -= claims_entry(report, use, facts);
	if (!call->type || !can_time(report, item, facts))
		return;
	if (call->since >= report->first_item)
		stats_add(&use->stats, item->time - call->since);
	add_time(calls, use,
		 &(struct slow_call){ facts->task, facts->name, use->name,
				      call->since, item->time, false });
	if (report->timeline && facts->task)
		draw_call(report, facts->task, call, item);
}

static void calls_finish(void *state)
{
	struct calls *calls = state;
	const struct report *report = calls->report;
	const struct tracker *tracker = &report->replay.tracker;

	for (size_t i = 0; i < tracker->tasks->len; i++) {
		const struct task *task = tracker->tasks->pdata[i];
		const struct call *call = tracker_open_call(tracker, task);
		struct call_use *use;

		/* The call of a task that has ended never returns. */
		if (!call || report->lacks_cpus ||
		    task->life.state == STATE_DEAD || task->life.is_exiting ||
		    g_str_has_prefix(call->type->subject, "exit") ||
		    !report_trusts(report, task))
			continue;
		use = use_of(calls, call->type);
		use->unentered += call->since < report->first_item;
		add_time(calls, use,
			 &(struct slow_call){ task, task->actor.name, use->name,
					      call->since, report->to, true });
		if (report->timeline)
			draw_call(report, task, call, NULL);
	}
}

static struct handler calls_handler(void *state, const struct event_type *type)
{
	if (type->role == ROLE_CALL_ENTRY)
		return (struct handler){ calls_enter, use_of(state, type) };
	return (struct handler){ type->role == ROLE_CALL_EXIT ? calls_exit :
								NULL,
				 state };
}

static const char *commonest_error(const struct call_use *use)
{
	int commonest = 0;

	for (int error = 1; error < NR_ERRNOS; error++)
		if (use->by_errno[error] > use->by_errno[commonest])
			commonest = error;
	return commonest ? errno_name(commonest) : NULL;
}

static void calls_emit(void *state, json_object *rows)
{
	g_autoptr(GList)
		all = g_hash_table_get_values(((struct calls *)state)->by_name);

	for (GList *link = all; link; link = link->next) {
		const struct call_use *use = link->data;
		json_object *row = json_add_object(rows, NULL);

		json_add_traced(row, "name", use->name);
		json_add_number(row, "count",
				use->entries ? use->entries + use->unentered :
					       MAX(use->exits, use->unentered));
		json_add_number(row, "time_ns", use->time);
		json_add_number(row, "errors", use->errors);
		json_add_if_any(row, "commonest_error", commonest_error(use));
		stats_to_json(&use->stats, row);
	}
}

static void slowest_emit(void *state, json_object *rows)
{
	const struct calls *calls = state;

	for (size_t i = 0; i < calls->slowest->len; i++) {
		const struct slow_call *call =
			&g_array_index(calls->slowest, struct slow_call, i);
		json_object *row = json_add_object(rows, NULL);

		json_add_number(row, "duration_ns", call->until - call->from);
		json_add_bool(row, "partial", call->is_open);
		json_add_traced(row, "name", call->name);
		named_actor_to_json(call->task ? &call->task->actor : NULL,
				    call->task_name, row, "task", "tid");
		report_add_moment(calls->report, row, "at_ns", call->from);
	}
}

static void calls_emit_summary(void *state, json_object *root)
{
	const struct calls *calls = state;
	const struct trace_info *info = &calls->report->reader->info;

	for (size_t i = 0; info->has_packets && i < info->nr_types; i++) {
		if (info->types[i].role != ROLE_CALL_EXIT ||
		    tracker_knows_tasks(info, &info->types[i]))
			continue;
		report_add_note(
			root,
			"To time system calls, record with -c tid,procname or -e sched_switch.");
		return;
	}
}

static bool has_calls(const struct trace_info *info)
{
	return info->declares[ROLE_CALL_ENTRY] ||
	       info->declares[ROLE_CALL_EXIT] || info_has_foreign_calls(info);
}

static const struct section calls_section = {
	.key = "syscalls",
	.title = "System calls",
	.emit = calls_emit,
	.order = "time_ns",
	.weight_key = "time_ns",
	.was_recorded = has_calls,
	.events = "syscall:*",
	.if_empty = "none was recorded",
	.screen_rows = 3,
	.columns = {
		COLUMN("name", "Call", TEXT),
		COLUMN("count", "Count", COUNT),
		COLUMN("errors", "Errors", COUNT),
		OPTIONAL("commonest_error", "Mostly", TEXT),
		OPTIONAL("time_ns", "Total", TIME),
		PERCENTILES,
	},
};

static const struct section slowest_section = {
	.key = "slowest_calls",
	.title = "Slowest calls",
	.emit = slowest_emit,
	.is_extract = true,
	.screen_rows = 3,
	.weight_key = "duration_ns",
	.columns = {
		COLUMN("duration_ns", "Time", LEAST),
		COLUMN("name", "Call", TEXT),
		COLUMN("task", "Task", TEXT),
		COLUMN("tid", "TID", ID),
		COLUMN("at_ns", "Began at", MOMENT),
	},
};

const struct analysis calls_analysis = {
	.init = calls_init,
	.handler_for = calls_handler,
	.sections = { &calls_section, &slowest_section },
	.finish = calls_finish,
	.emit_summary = calls_emit_summary,
	.free = calls_free,
};
