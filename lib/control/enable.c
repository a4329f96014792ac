// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/control/enable.h"
#include "lib/control/functions.h"
#include "lib/control/supplement.h"
#include "lib/control/trace_marker.h"
#include "lib/util/message.h"
#include "lib/util/units.h"

#define STATEDUMP_EVENTS "lttng_statedump_*"
#define DEFAULT_DATA_SIZE 32
#define PROFILE_BUFFER_SIZE (8 << 20)
/* Room for the packet's header and a sample's fields, beside the user stack. */
#define STACK_OVERHEAD (2 << 10)

struct enabled {
	struct ktrail_event_status *events;
	ssize_t count;
};

static bool is_enabled(const struct enabled *enabled, __u32 channel,
		       const struct event *event)
{
	for (ssize_t i = 0; i < enabled->count; i++)
		if (enabled->events[i].channel == channel &&
		    !strcmp(enabled->events[i].name, event->name))
			return true;
	return false;
}

static int dump_state(struct session *session)
{
	int err = session_refresh(session);

	/* A session that is not running dumps the state when it starts. */
	if (err || session->status.state != KTRAIL_STATE_RUNNING)
		return err;
	err = device_statedump(session->fd);
	return err ? session_fail(session, err, "dump the state into") : 0;
}

static int define_bridged(const struct session *session,
			  const struct bridged *bridged)
{
	struct ktrail_define request = {
		.record = (unsigned long)bridged->record,
		.record_size = bridged->record->record.size,
		.steps = (unsigned long)bridged->steps,
		.nr_steps = bridged->nr_steps,
		.tracefs_id = bridged->tracefs_id,
	};

	return device_define(session->fd, &request);
}

/* Whether perf has refused this one event, and not run out of a resource. */
static bool is_refusal(int err)
{
	return err == -EPERM || err == -EINVAL || err == -ENOENT ||
	       err == -EOPNOTSUPP || err == -EBUSY || err == -ENODEV;
}

static bool copies_stacks(const struct choice *choice)
{
	return !choice->optional &&
	       (!strcmp(choice->event->name, CPU_SAMPLE_EVENT) ||
		!strcmp(choice->event->name, SLEEP_SAMPLE_EVENT));
}

static bool any_copies_stacks(const struct choices *choices)
{
	for (size_t i = 0; i < choices->count; i++)
		if (copies_stacks(&choices->items[i]))
			return true;
	return false;
}

/* Data and stacks may hold secrets, so a mere glob copies neither. */
static void fit_settings(struct ktrail_enable *request,
			 const struct choice *choice)
{
	const char *name = choice->event->name;

	if (strcmp(name, DATA_EVENT))
		request->data_size = 0;
	else if (!request->data_size && !choice->optional)
		request->data_size = DEFAULT_DATA_SIZE;
	if (strcmp(name, CPU_SAMPLE_EVENT))
		request->sample_rate = 0;
	if (!copies_stacks(choice))
		request->stack_size = 0;
}

static int explain_enable(const struct session *session, const char *name,
			  int err)
{
	if (err == -EBUSY && !strcmp(name, CPU_SAMPLE_EVENT))
		return fail(
			-err,
			"'%s' is enabled with another rate; disable it before you change that",
			name);
	return fail(-err, "cannot enable '%s' in session '%s': %m", name,
		    session->status.name);
}

static int enable_one(struct session *session, struct ktrail_enable request,
		      const struct choice *choice)
{
	const char *name = choice->event->name;
	int err = choice->bridged && !choice->bridged->is_defined ?
			  define_bridged(session, choice->bridged) :
			  0;

	fit_settings(&request, choice);
	request.filter = (unsigned long)choice->filter.data;
	request.filter_size = choice->filter.size;
	if (request.filter_size && !request.flags && session->abi_minor >= 1)
		request.flags = KTRAIL_ENABLE_FILTER_TEXT;
	err = err ?: device_enable_with(session->fd, name, &request);
	if (!err)
		return 0;

	if (!choice->bridged || !is_refusal(err))
		return explain_enable(session, name, err);
	if (!choice->optional)
		return fail(
			-err,
			"the kernel refuses to hand over '%s': %m; leave it out",
			name);
	notice("skipping '%s', which the kernel refuses to hand over: %s", name,
	       strerror(-err));
	return 0;
}

static __u32 trigger_flags(const struct session *session)
{
	if (session->abi_minor >= 1)
		return KTRAIL_ENABLE_TRIGGER | KTRAIL_ENABLE_KEEP;
	notice(OUTDATED_MODULE
	       ", so a trigger stops the recording until its snapshot is saved; to record on, " RELOAD_MODULE);
	return KTRAIL_ENABLE_TRIGGER;
}

/*
 * A trigger's event is recorded whether or not it fires. Latencies are many, so one
 * that is enabled only as a trigger is recorded only if it meets the threshold.
 */
static int enable_new(struct session *session, struct ktrail_enable request,
		      const struct choice *choice)
{
	const struct ktrail_enable plain = { .channel = request.channel };
	const char *name = choice->event->name;
	int err = 0;

	if (!strcmp(name, TRACE_MARKER_EVENT))
		trace_marker_allow();
	if (request.flags & KTRAIL_ENABLE_TRIGGER && choice->filter.size &&
	    !strncmp(name, LATENCY_PREFIX, strlen(LATENCY_PREFIX)))
		err = enable_one(session, plain, choice);
	return err ?: enable_one(session, request, choice);
}

static int enable_all(struct session *session, __u32 channel,
		      const struct choices *choices,
		      const struct event_request *options)
{
	const struct ktrail_enable request = {
		.channel = channel,
		.flags = choices->triggers ? trigger_flags(session) : 0,
		.run_on = choices->run_on,
		.data_size = choices->triggers ? 0 : options->data_size,
		.stack_size = buffer_options_stack_size(&options->buffer),
		.sample_rate = options->sample_rate,
	};
	bool wants_dump = false;
	struct enabled before;
	int err = 0;

	if (!choices->count)
		return 0;
	before.count = session_list_events(session, &before.events);
	if (before.count < 0)
		return before.count;

	/*
	 * A filter that has been replaced cannot be read back. So the events that
	 * are new come first: attaching them is what can fail.
	 */
	for (int old = 0; old <= 1; old++) {
		for (size_t i = 0; i < choices->count && !err; i++) {
			const struct event *event = choices->items[i].event;

			if (is_enabled(&before, channel, event) != old)
				continue;
			err = (old ? enable_one : enable_new)(
				session, request, &choices->items[i]);
			wants_dump |=
				!old &&
				(pattern_matches(STATEDUMP_EVENTS, event) ||
				 pattern_matches(MAPPING_EVENT, event));
		}
	}
	if (!err && wants_dump)
		err = dump_state(session);
	free(before.events);
	return err;
}

/* Returns the id of the channel to enable events in, which may be new. */
static int target_channel(struct session *session,
			  struct event_request *request)
{
	const char *name = request->channel ?: DEFAULT_CHANNEL;
	struct buffer_options *buffer = &request->buffer;
	bool sized = buffer->has_buffer_size || buffer->has_packet_size;
	int id = channel_find(session, name);
	struct ktrail_channel_status first;
	int err;

	if (id >= 0 &&
	    (sized || buffer->header_type || buffer->context_names.count))
		return fail(
			EEXIST,
			"channel '%s' exists and its buffers and contexts cannot change; name a new one with --channel",
			name);
	if (id != -ENOENT)
		return id;

	err = buffer_options_check(buffer);
	if (!err && !sized && session->status.nr_channels) {
		err = channel_status(session, 0, &first);
		buffer->buffer_size = first.channel.buffer_size;
		buffer->packet_size = first.channel.packet_size;
	} else if (!sized && request->profile) {
		buffer->buffer_size = PROFILE_BUFFER_SIZE;
	}
	return err ?: channel_add(session, name, buffer);
}

/* An event that does not fit in a packet would be lost every time. */
static int check_room_for_stacks(const struct session *session, __u32 channel,
				 __u64 sampled)
{
	struct ktrail_channel_status status;
	int err = channel_status(session, channel, &status);
	__u64 size = sampled + status.channel.stack_size;

	if (err || !size || size + STACK_OVERHEAD <= status.channel.packet_size)
		return err;
	return fail(
		EINVAL,
		"%s of user stack do not fit in a packet of %s; raise --packet-size or --buffer-size, or use --frame-pointers",
		format_size(size).text,
		format_size(status.channel.packet_size).text);
}

static int choose_functions(struct function_list *functions,
			    struct session *session,
			    const struct event_request *request)
{
	const struct function_request wanted = { &request->events,
						 &request->trigger.events,
						 &request->roots,
						 KTRAIL_MAX_FUNCTIONS };

	if (has_function_pattern(wanted.events) ||
	    has_function_pattern(wanted.triggers))
		return functions_find(functions, &wanted) ?:
			       functions_define(session, functions);
	if (request->roots.count)
		return fail(
			EINVAL,
			"--under narrows the functions that are traced; name those too, as in -e 'func:ext4_*'");
	return 0;
}

static struct choice *find_choice(const struct choices *choices,
				  const char *name)
{
	for (size_t i = 0; i < choices->count; i++)
		if (!strcmp(choices->items[i].event->name, name))
			return &choices->items[i];
	return NULL;
}

/* Where a filter chooses among the exits, all the entries would flood the trace. */
static void drop_unfiltered_entries(struct choices *events)
{
	struct choice *entry = find_choice(events, FUNCTION_ENTRY_EVENT);
	struct choice *exit = find_choice(events, FUNCTION_EXIT_EVENT);

	if (entry && exit && exit->filter.size && !entry->filter.size)
		*entry = events->items[--events->count];
}

/* All traced functions share one event, so its trigger must tell them apart. */
static int narrow_function_trigger(struct choices *triggers,
				   const struct function_list *functions,
				   const char *filter)
{
	struct choices one = {
		.items = find_choice(triggers, FUNCTION_EXIT_EVENT), .count = 1
	};
	char *which, *both = NULL;
	int err = functions_trigger_filter(functions, &which);

	if (err || !which)
		return err;
	if (one.items->filter.size &&
	    asprintf(&both, "(%s) && (%s)", which, filter) < 0) {
		free(which);
		return fail_no_memory();
	}
	free(one.items->filter.data);
	one.items->filter = (struct filter_code){};
	err = choose_filter(&one, both ?: which);
	free(both);
	free(which);
	return err;
}

struct all_choices {
	struct function_list functions;
	struct choices events, more, triggers;
};

static int choose_all(struct all_choices *all, struct session *session,
		      struct event_request *request)
{
	int err = choose_functions(&all->functions, session, request);

	if (!err && (request->events.count || request->default_events))
		err = choose_events(&all->events, session, &request->events) ?:
			      choose_filter(&all->events, request->filter);
	if (err)
		return err;
	drop_unfiltered_entries(&all->events);
	err = choose_supplement(&all->more, &all->events, request);
	if (err)
		return err;
	err = choose_triggers(&all->triggers, session, &request->trigger);
	if (err)
		return err;
	return narrow_function_trigger(&all->triggers, &all->functions,
				       request->trigger.filter);
}

static void disable_new(const struct session *session, __u32 channel,
			const struct choices *choices,
			const struct enabled *before)
{
	for (size_t i = 0; i < choices->count; i++) {
		const struct event *event = choices->items[i].event;

		if (!is_enabled(before, channel, event))
			device_disable(session->fd, channel, event->name);
	}
}

static int enable_chosen(struct session *session, __u32 channel,
			 const struct all_choices *all,
			 const struct event_request *request)
{
	bool copies = any_copies_stacks(&all->events) ||
		      any_copies_stacks(&all->more);
	__u64 sampled = copies ? buffer_options_stack_size(&request->buffer) :
				 0;
	const struct choices *sets[] = { &all->events, &all->more,
					 &all->triggers };
	int err = check_room_for_stacks(session, channel, sampled);
	struct enabled before;

	if (err)
		return err;
	before.count = session_list_events(session, &before.events);
	if (before.count < 0)
		return before.count;
	for (size_t i = 0; i < ARRAY_SIZE(sets) && !err; i++)
		err = enable_all(session, channel, sets[i], request);
	for (size_t i = 0; i < ARRAY_SIZE(sets) && err; i++)
		disable_new(session, channel, sets[i], &before);
	free(before.events);
	return err;
}

static void all_choices_free(struct all_choices *all)
{
	functions_free(&all->functions);
	choices_free(&all->events);
	choices_free(&all->more);
	choices_free(&all->triggers);
}

int events_check(struct session *session, struct event_request *request)
{
	struct all_choices all = {};
	int err = choose_all(&all, session, request);

	all_choices_free(&all);
	return err;
}

int events_enable(struct session *session, struct event_request *request)
{
	struct all_choices all = {};
	/* Choose the events first, since a new channel cannot be removed again. */
	int err = choose_all(&all, session, request);

	if (!err) {
		int channel = target_channel(session, request);

		err = channel < 0 ?
			      channel :
			      enable_chosen(session, channel, &all, request);
	}
	all_choices_free(&all);
	return err;
}
