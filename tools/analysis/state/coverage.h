/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a trace keeps at one time, from its statements. A trace without them is
 * taken to keep every event that it declares, until its events show otherwise.
 */
#ifndef KTRAIL_STATE_COVERAGE_H
#define KTRAIL_STATE_COVERAGE_H

#include "lib/trace/decode/info.h"
#include "metadata/kept.h"

struct coverage {
	const struct trace_info *info;
	__u64 time;
	__u64 next_change; /* the members below hold until then */
	bool is_stated;
	bool is_recording;

	struct kept_scope scope;
	__u64 scope_since;
	__u64 restarted_at; /* the last start after a stop, or 0 */
	bool has_stopped;
	bool limits_tasks;

	/* Whether all events of a role are kept, within the scope. */
	bool keeps[NR_ROLES];
	bool keeps_wakeups; /* on every CPU */
	bool keeps_interrupts;
	bool keeps_execve_exit; /* which also ends an execveat() that succeeds */

	/* Private. */
	size_t next_statement;
	bool varies_by_type;
	struct type_coverage *types;
};

void coverage_init(struct coverage *coverage, const struct trace_info *info);
void coverage_free(struct coverage *coverage);

/*
 * Whether a break lies ahead, up to @time, across which no interval can be
 * measured. If so, @pause becomes its first and its last moment.
 */
bool coverage_find_break(const struct coverage *coverage, __u64 time,
			 struct kept_span *pause);
void coverage_advance(struct coverage *coverage, __u64 time);

bool coverage_look_up(const struct coverage *coverage,
		      const struct event_type *type);

/* Whether events of @type are neither filtered nor disabled. */
static inline bool coverage_keeps(const struct coverage *coverage,
				  const struct event_type *type)
{
	return !coverage->varies_by_type || coverage_look_up(coverage, type);
}

/* Whether the exit of a call that began with @entry would be in the trace. */
bool coverage_keeps_exit(const struct coverage *coverage,
			 const struct event_type *entry);

/* Whether a filter chose among calls by their other end than this one of @type. */
bool coverage_filters_other_end(const struct coverage *coverage,
				const struct event_type *type);

#endif
