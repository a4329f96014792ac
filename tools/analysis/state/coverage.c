// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include <glib.h>

#include "tools/analysis/state/coverage.h"

struct type_coverage {
	const struct event_type *exit; /* for the entry of a call, or NULL */
	const struct event_type *entry; /* for an exit, likewise */
	bool is_known, is_kept, is_filtered; /* until the next change */
};

static bool is_about_event(const struct statement *statement)
{
	return statement->kind == KTRAIL_STATEMENT_ENABLE ||
	       statement->kind == KTRAIL_STATEMENT_FILTER ||
	       statement->kind == KTRAIL_STATEMENT_DISABLE;
}

static void find_exits(struct coverage *coverage)
{
	g_autoptr(GHashTable) exits = g_hash_table_new(NULL, NULL);
	const struct trace_info *info = coverage->info;

	for (size_t i = 0; i < info->nr_types; i++)
		if (info->types[i].role == ROLE_CALL_EXIT)
			g_hash_table_insert(exits,
					    (void *)info->types[i].subject,
					    &info->types[i]);
	/* The exit of rt_sigreturn has another name. */
	g_hash_table_remove(exits, g_intern_static_string("rt_sigreturn"));
	for (size_t i = 0; i < info->nr_types; i++) {
		const struct event_type *exit =
			g_hash_table_lookup(exits, info->types[i].subject);

		if (!exit || info->types[i].role != ROLE_CALL_ENTRY)
			continue;
		coverage->types[i].exit = exit;
		coverage->types[exit->index].entry = &info->types[i];
	}
}

bool coverage_look_up(const struct coverage *coverage,
		      const struct event_type *type)
{
	struct type_coverage *known = &coverage->types[type->index];

	if (!known->is_known) {
		enum kept_level level =
			kept_event(&coverage->info->schema, type->channel->id,
				   type->event->id, coverage->time, NULL);

		known->is_kept = level == KEPT_ALL || level == KEPT_UNKNOWN;
		known->is_filtered = level == KEPT_FILTERED;
		known->is_known = true;
	}
	return known->is_kept;
}

bool coverage_keeps_exit(const struct coverage *coverage,
			 const struct event_type *entry)
{
	const struct event_type *exit = coverage->types[entry->index].exit;

	return exit && coverage_keeps(coverage, exit);
}

bool coverage_filters_other_end(const struct coverage *coverage,
				const struct event_type *type)
{
	const struct type_coverage *known = &coverage->types[type->index];
	const struct event_type *other = known->exit ?: known->entry;

	return other && coverage_keeps(coverage, type) &&
	       !coverage_keeps(coverage, other) &&
	       coverage->types[other->index].is_filtered;
}

static void find_roles(struct coverage *coverage)
{
	const struct trace_info *info = coverage->info;
	bool *keeps = coverage->keeps;
	bool lacks_a_vector = false;

	coverage->keeps_execve_exit = false;
	memset(coverage->keeps, 0, sizeof(coverage->keeps));
	for (size_t i = 0; coverage->is_recording && i < info->nr_types; i++) {
		const struct event_type *type = &info->types[i];

		if (type->role == ROLE_CALL_EXIT &&
		    !strcmp(type->subject, "execve"))
			coverage->keeps_execve_exit |= coverage_keeps(coverage,
								      type);
		if (type->role == ROLE_OTHER || role_is_call(type->role))
			continue;
		if (coverage_keeps(coverage, type))
			keeps[type->role] = true;
		else if (type->role == ROLE_VECTOR_ENTRY ||
			 type->role == ROLE_VECTOR_EXIT)
			lacks_a_vector = true;
	}
	coverage->keeps_wakeups = (keeps[ROLE_WAKING] || keeps[ROLE_WAKEUP]) &&
				  !coverage->scope.nr_cpus;
	/* Outside x86, the timer's interrupt is a line like any other. */
	coverage->keeps_interrupts =
		keeps[ROLE_IRQ_ENTRY] && keeps[ROLE_IRQ_EXIT] &&
		keeps[ROLE_SOFTIRQ_ENTRY] && keeps[ROLE_SOFTIRQ_EXIT] &&
		!lacks_a_vector &&
		((keeps[ROLE_VECTOR_ENTRY] && keeps[ROLE_VECTOR_EXIT]) ||
		 (keeps[ROLE_TIMER_ENTRY] && keeps[ROLE_TIMER_EXIT]));
}

static void describe(struct coverage *coverage, __u64 time)
{
	const struct schema *schema = &coverage->info->schema;
	struct kept_span run, freeze;

	coverage->time = time;
	coverage->next_change = kept_next_change(schema, time);
	coverage->is_stated = time < kept_known_until(schema);
	coverage->is_recording = !coverage->is_stated ||
				 (kept_run(schema, time, &run) &&
				  run.from <= time);
	if (kept_freeze(schema, time, &freeze)) {
		if (freeze.from <= time)
			coverage->is_recording = false;
		else
			coverage->next_change = MIN(coverage->next_change,
						    freeze.from);
	}
	coverage->scope = kept_scope_at(schema, time);
	coverage->limits_tasks = kept_scope_limits_tasks(&coverage->scope);
	for (size_t i = 0; i < coverage->info->nr_types; i++)
		coverage->types[i].is_known = false;
	find_roles(coverage);
}

void coverage_init(struct coverage *coverage, const struct trace_info *info)
{
	*coverage = (struct coverage){
		.info = info,
		.types = g_new0(struct type_coverage, info->nr_types),
	};
	for (size_t i = 0; i < info->schema.nr_statements; i++)
		coverage->varies_by_type |=
			is_about_event(&info->schema.statements[i]);
	find_exits(coverage);
	describe(coverage, 0);
}

void coverage_free(struct coverage *coverage)
{
	g_free(coverage->types);
}

/* Whether @statement can make an analysis miss an event that it counts on. */
static bool is_break(const struct coverage *coverage,
		     const struct statement *statement)
{
	const struct trace_info *info = coverage->info;

	if (!is_about_event(statement))
		return statement->kind != KTRAIL_STATEMENT_FILTER_TEXT &&
		       statement->kind != KTRAIL_STATEMENT_IGNORE;
	for (size_t i = 0; i < info->nr_types; i++)
		if (info->types[i].event->id == statement->event &&
		    info->types[i].channel->id == statement->channel)
			return info->types[i].role != ROLE_OTHER;
	return false;
}

static void widen(struct kept_span *pause, __u64 time)
{
	pause->from = MIN(pause->from, time);
	pause->to = MAX(pause->to, time);
}

bool coverage_find_break(const struct coverage *coverage, __u64 time,
			 struct kept_span *pause)
{
	const struct schema *schema = &coverage->info->schema;
	struct kept_span freeze;

	*pause = (struct kept_span){ KEPT_FOREVER, 0 };
	if (kept_freeze(schema, coverage->time, &freeze) &&
	    freeze.from > coverage->time && freeze.from <= time)
		widen(pause, freeze.from);
	for (size_t i = coverage->next_statement;
	     i < schema->nr_statements && schema->statements[i].time <= time;
	     i++)
		if (is_break(coverage, &schema->statements[i]))
			widen(pause, schema->statements[i].time);
	return pause->from != KEPT_FOREVER;
}

void coverage_advance(struct coverage *coverage, __u64 time)
{
	const struct schema *schema = &coverage->info->schema;

	for (; coverage->next_statement < schema->nr_statements;
	     coverage->next_statement++) {
		const struct statement *statement =
			&schema->statements[coverage->next_statement];

		if (statement->time > time)
			break;
		if (statement->kind == KTRAIL_STATEMENT_SCOPE)
			coverage->scope_since = statement->time;
		if (statement->kind == KTRAIL_STATEMENT_STOP)
			coverage->has_stopped = true;
		if (statement->kind == KTRAIL_STATEMENT_START &&
		    coverage->has_stopped)
			coverage->restarted_at = statement->time;
	}
	describe(coverage, time);
}
