// SPDX-License-Identifier: GPL-2.0
/* The time from a task's wake-up to its switch, and who kept it waiting. */
#include "tools/analysis/report/analysis.h"
#include "tools/analysis/state/task_slots.h"

#define WORST_WAKEUPS 50
#define MAX_TURNS 500

/* A woken task's stay on one CPU's queue. */
struct stay {
	__u32 cpu;
	__u64 from, until;
};

struct task_waits {
	__u64 count, total, longest;
};

struct wakeup {
	const struct task *task;
	const char *name, *holder_name; /* at the end of the wait */
	__u32 cpu; /* where it waited longest */
	int prio;
	__u64 from, until;
	struct holder holder;
	GArray *turns; /* the longest of that stay, for the timeline */
};

struct wakeups {
	struct report *report;
	GArray *tasks;
	/* For each task that has migrated, its longest stay so far. */
	struct task_slots stays;
	GArray *worst; /* the worst first */
	struct stats stats;
};

static void clear_wakeup(void *wakeup)
{
	g_array_unref(((struct wakeup *)wakeup)->turns);
}

static void *wakeups_init(struct report *report)
{
	struct wakeups *wakeups = g_new0(struct wakeups, 1);

	wakeups->report = report;
	wakeups->tasks = ARRAY_NEW(struct task_waits);
	wakeups->stays = task_slots_new(sizeof(struct stay));
	wakeups->worst = ARRAY_NEW(struct wakeup);
	g_array_set_clear_func(wakeups->worst, clear_wakeup);
	return wakeups;
}

static void wakeups_free(void *state)
{
	struct wakeups *wakeups = state;

	g_array_unref(wakeups->tasks);
	task_slots_free(&wakeups->stays);
	g_array_unref(wakeups->worst);
	g_free(wakeups);
}

static struct task_waits *waits_of(const struct wakeups *wakeups,
				   const struct task *task)
{
	return ARRAY_SLOT(wakeups->tasks, struct task_waits, task->index);
}

static int longer_first(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	return (a->until - a->from < b->until - b->from) -
	       (a->until - a->from > b->until - b->from);
}

/* The place of a wait of @latency among the worst. */
static size_t place_of(const GArray *worst, __u64 latency)
{
	size_t place = worst->len;

	for (; place; place--) {
		const struct wakeup *other =
			&g_array_index(worst, struct wakeup, place - 1);

		if (other->until - other->from >= latency)
			break;
	}
	return place;
}

static void add_to_worst(struct wakeups *wakeups, size_t place,
			 struct wakeup wakeup, struct stay stay)
{
	wakeup.cpu = stay.cpu == NO_CPU ? wakeup.task->life.cpu : stay.cpu;
	wakeup.turns = report_turns(wakeups->report, stay.cpu, stay.from,
				    stay.until);
	wakeup.holder = turns_holder(wakeup.turns);
	wakeup.holder_name = wakeup.holder.actor ? wakeup.holder.actor->name :
						   NULL;
	if (wakeup.turns->len > MAX_TURNS) {
		g_array_sort(wakeup.turns, longer_first);
		g_array_set_size(wakeup.turns, MAX_TURNS);
	}
	g_array_insert_val(wakeups->worst, place, wakeup);
	g_array_set_size(wakeups->worst,
			 MIN(wakeups->worst->len, WORST_WAKEUPS));
}

static void measure(struct wakeups *wakeups, const struct task_span *span,
		    struct stay longest_stay)
{
	struct task_waits *waits = waits_of(wakeups, span->task);
	__u64 latency = span->until - span->woken_at;
	size_t place = place_of(wakeups->worst, latency);
	const struct task *task = span->task;

	stats_add(&wakeups->stats, latency);
	waits->count++;
	waits->total += latency;
	waits->longest = MAX(waits->longest, latency);
	if (place < WORST_WAKEUPS)
		add_to_worst(wakeups, place,
			     (struct wakeup){ .task = task,
					      .name = task->actor.name,
					      .prio = task->life.prio,
					      .from = span->woken_at,
					      .until = span->until },
			     longest_stay);
}

static void wakeups_span(void *state, const struct task_span *span)
{
	struct stay stay = { span->cpu, MAX(span->queued_at, span->woken_at),
			     span->until };
	struct wakeups *wakeups = state;
	const struct stay *earlier;

	if (span->state != STATE_RUNNABLE)
		return;
	earlier = task_slot_find(&wakeups->stays, span->task);
	/* A stay that began before the wake-up is left from an earlier wait. */
	if (earlier && earlier->from >= span->woken_at &&
	    earlier->until - earlier->from > stay.until - stay.from)
		stay = *earlier;
	if (span->is_migration) {
		*(struct stay *)task_slot_get(&wakeups->stays,
					      span->task) = stay;
		return;
	}
	if (earlier)
		task_slot_release(&wakeups->stays, span->task);
	if (span->woken_at)
		measure(wakeups, span, stay);
}

static void wakeups_emit(void *state, json_object *rows)
{
	const struct wakeups *wakeups = state;

	for (size_t i = 0; i < wakeups->worst->len; i++) {
		const struct wakeup *wakeup = &g_array_index(wakeups->worst,
							     struct wakeup, i);
		const struct actor *holder = wakeup->holder.actor;
		json_object *row = json_add_object(rows, NULL);

		json_add_number(row, "latency_ns",
				wakeup->until - wakeup->from);
		named_actor_to_json(&wakeup->task->actor, wakeup->name, row,
				    "task", "tid");
		json_add_signed(row, "prio", wakeup->prio);
		json_add_number(row, "cpu", wakeup->cpu);
		report_add_moment(wakeups->report, row, "at_ns", wakeup->from);
		named_actor_to_json(holder, wakeup->holder_name, row, "holder",
				    "holder_tid");
		json_add_text(row, "holder_kind", actor_kind_name(holder));
		json_add_number(row, "held_ns", wakeup->holder.time);
	}
}

static void wakeups_emit_summary(void *wakeups, json_object *root)
{
	stats_to_json(&((struct wakeups *)wakeups)->stats,
		      json_add_object(root, "wakeup_latency"));
}

static bool has_wakeups(const struct trace_info *info)
{
	return info->declares[ROLE_SWITCH] &&
	       (info->declares[ROLE_WAKING] || info->declares[ROLE_WAKEUP] ||
		info->declares[ROLE_WAKEUP_NEW]);
}

static const struct section wakeups_section = {
	.key = "wakeups",
	.title = "Worst wake-up latencies",
	.emit = wakeups_emit,
	.was_recorded = has_wakeups,
	.events = "sched_switch,sched_wak*",
	.if_empty = "none was measured",
	.screen_rows = 3,
	.weight_key = "latency_ns",
	.columns = {
		COLUMN("latency_ns", "Latency", TIME),
		COLUMN("task", "Task", TEXT),
		COLUMN("tid", "TID", ID),
		COLUMN("at_ns", "Woken at", MOMENT),
		COLUMN("cpu", "CPU", ID),
		COLUMN("holder", "Held by", TEXT),
		COLUMN("holder_tid", "TID", ID),
		COLUMN("held_ns", "For", TIME),
	},
};

const struct analysis wakeups_analysis = {
	.init = wakeups_init,
	.feed_span = wakeups_span,
	.sections = { &wakeups_section },
	.emit_summary = wakeups_emit_summary,
	.free = wakeups_free,
};

void wakeups_add_task_columns(const struct report *report,
			      const struct task *task, json_object *row)
{
	const struct task_waits *waits =
		waits_of(report_state(report, &wakeups_analysis), task);

	json_add_number(row, "wakeups", waits->count);
	json_add_number(row, "wait_ns", waits->total);
	json_add_number(row, "max_wait_ns", waits->longest);
}

const GArray *wakeups_turns(const struct report *report, size_t index)
{
	const struct wakeups *wakeups = report_state(report, &wakeups_analysis);

	return g_array_index(wakeups->worst, struct wakeup, index).turns;
}
