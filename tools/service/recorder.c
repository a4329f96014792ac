// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/control/contexts.h"
#include "lib/control/enable.h"
#include "lib/control/functions.h"
#include "lib/control/probes.h"
#include "lib/system/module.h"
#include "lib/util/message.h"
#include "lib/util/offline.h"
#include "lib/util/signals.h"
#include "lib/util/units.h"
#include "tools/service/recorder.h"
#include "tools/service/reserve.h"
#include "tools/service/store.h"
#include "userspace-consumerd/drain.h"

/* Ordinary memory is better than a reserved buffer smaller than this. */
#define LEAST_PERSISTENT_BUFFER (64 << 10)

typedef int names_check(const struct patterns *names);

static int create_trial_session(struct session *session)
{
	const struct session_options options = { .overwrite = true };

	return session_create_transient(session, "check", &options);
}

/* Probes and functions have events only in a session, so this makes one. */
static int check_request(struct event_request request)
{
	struct session session;
	int err = create_trial_session(&session);

	if (err)
		return err;
	err = events_check(&session, &request);
	session_close(&session);
	return err;
}

static int check_events(const struct patterns *names)
{
	return check_request((struct event_request){ .events = *names });
}

static int check_triggers(const struct patterns *names)
{
	return check_request(
		(struct event_request){ .trigger.events = *names });
}

static struct trigger_options trigger_at(const struct config *config, size_t i)
{
	return (struct trigger_options){
		.events = { &config->triggers.names.items[i], 1 },
		.filter = config->triggers.filters[i],
		.run_on = config->run_on,
	};
}

static int check_conditions(const struct config *config)
{
	const struct config_list *list = &config->triggers;
	int err = 0;

	for (size_t i = 0; i < list->names.count; i++) {
		const struct event_request request = {
			.trigger = trigger_at(config, i)
		};

		if (list->filters[i] && check_request(request))
			err = fail(EINVAL,
				   "%s:%u: correct the condition of '%s'",
				   config->path, list->lines[i],
				   list->names.items[i]);
	}
	return err;
}

/*
 * A session takes all its functions at once, and they share one event. So the
 * triggers on functions become one, @merged. Free @names even after a failure.
 */
static int merge_function_triggers(const struct config *config,
				   struct trigger_options *merged,
				   const char ***names)
{
	const struct config_list *list = &config->triggers;

	*names = calloc(list->names.count + 1, sizeof(**names));
	if (!*names)
		return fail_no_memory();
	*merged = (struct trigger_options){ .events.items = *names,
					    .run_on = config->run_on };
	for (size_t i = 0; i < list->names.count; i++) {
		const char *name = list->names.items[i];

		if (!function_glob_of(name))
			continue;
		if (merged->events.count &&
		    strcmp(merged->filter ?: "", list->filters[i] ?: ""))
			return fail(
				EINVAL,
				"%s:%u: '%s' has another condition than '%s'; all triggers on functions need the same one",
				config->path, list->lines[i], name, **names);
		merged->filter = list->filters[i];
		(*names)[merged->events.count++] = name;
	}
	return 0;
}

static unsigned int first_function_line(const struct config_list *list)
{
	size_t i = 0;

	while (!function_glob_of(list->names.items[i]))
		i++;
	return list->lines[i];
}

/* The two lists together may have too many functions. */
static int check_function_triggers(const struct config *config)
{
	struct event_request request = { .events = config->events.names };
	const char **names;
	int err = merge_function_triggers(config, &request.trigger, &names);

	if (!err && request.trigger.events.count && check_request(request))
		err = fail(EINVAL,
			   "%s:%u: these triggers do not go with the events",
			   config->path,
			   first_function_line(&config->triggers));
	free(names);
	return err;
}

static int check_contexts(const struct patterns *names)
{
	__u64 set = 0;

	return contexts_resolve(names, &set);
}

static int check_list(const struct config *config,
		      const struct config_list *list, names_check *check)
{
	struct error error;
	int err;

	if (!list->names.count)
		return 0;
	/* One check of all names is much faster, but does not tell the line. */
	error_catch(&error);
	err = check(&list->names);
	error_end_catch(&error);
	if (!err)
		return 0;

	err = 0;
	for (size_t i = 0; i < list->names.count; i++) {
		const struct patterns one = { &list->names.items[i], 1 };

		if (check(&one))
			err = fail(EINVAL, "%s:%u: correct or remove '%s'%s",
				   config->path, list->lines[i], one.items[0],
				   list->filters[i] ? "; " TRIGGER_FORMS : "");
	}
	if (!err && check(&list->names))
		err = fail(EINVAL, "%s:%u: these names do not go together",
			   config->path, list->lines[0]);
	return err;
}

int recorder_check(const struct config *config)
{
	int events_err, triggers_err, context_err;
	struct session session;
	/* Without a session every name would fail, through no fault of its own. */
	int err = create_trial_session(&session);

	if (err)
		return err;
	session_close(&session);
	/* Go on after an error, to name every mistake at once. */
	events_err = check_list(config, &config->events, check_events);
	triggers_err = check_list(config, &config->triggers, check_triggers);
	if (!triggers_err)
		triggers_err = check_conditions(config);
	if (!triggers_err && !events_err)
		triggers_err = check_function_triggers(config);
	context_err = check_list(config, &config->context, check_contexts);
	probes_remove_orphans();
	return context_err ?: triggers_err ?: events_err;
}

/* Recording in some way beats not recording, so nothing here is a failure. */
static bool fit_reserved_memory(__u64 *buffer_size, bool has_triggers)
{
	struct ktrail_region region;
	__u64 size = *buffer_size;

	if (reserve_status(&region))
		return false;
	if (region.state == KTRAIL_REGION_UNSAVED) {
		notice("leaving reserved memory alone, since it holds a trace; run 'ktrail recover -o DIR', then restart the recorder");
		return false;
	}
	if (reserve_needed(size, has_triggers) <= region.free)
		return true;

	while (size >= LEAST_PERSISTENT_BUFFER &&
	       reserve_needed(size, has_triggers) > region.free)
		size /= 2;
	notice("buffers of %s%s do not fit the %s of reserved memory that is free; 'ktrail doctor' gives the argument for more",
	       format_size(*buffer_size).text,
	       has_triggers ? ", doubled for the triggers," : "",
	       format_size(region.free).text);
	if (size < LEAST_PERSISTENT_BUFFER)
		return false;
	*buffer_size = size;
	return true;
}

static int enable_configured(struct session *session,
			     const struct config *config,
			     struct event_request *request)
{
	const char **names;
	int err = merge_function_triggers(config, &request->trigger, &names) ?:
			  events_enable(session, request);

	free(names);
	for (size_t i = 0; !err && i < config->triggers.names.count; i++) {
		struct event_request one = { .trigger = trigger_at(config, i) };

		if (!has_function_pattern(&one.trigger.events))
			err = events_enable(session, &one);
	}
	return err;
}

int recorder_start(const struct config *config)
{
	struct session_options options = {
		.overwrite = true,
		.spare = config->triggers.names.count,
	};
	struct event_request request = {
		.events = config->events.names,
		.default_events = true,
		.buffer.buffer_size = roundup_pow_of_two(config->buffer_size),
		.buffer.has_buffer_size = true,
		.buffer.context_names = config->context.names,
	};
	struct session session;
	int err = recorder_check(config);

	if (err)
		return err;
	options.persistent = config->persistent &&
			     fit_reserved_memory(&request.buffer.buffer_size,
						 options.spare);
	err = session_create(&session, RECORDER_SESSION, &options);
	if (err)
		return err;
	err = enable_configured(&session, config, &request) ?:
		      session_start(&session);
	if (err)
		session_destroy(&session);
	else
		notice("session '" RECORDER_SESSION
		       "' keeps the newest %s of each CPU in %s memory",
		       format_size(request.buffer.buffer_size).text,
		       options.persistent ? "reserved" : "ordinary");
	session_close(&session);
	probes_remove_orphans();
	return err;
}

/* The reader is another program. Its one line goes to the log, beside ours. */
static void explain_snapshot(char *path)
{
	struct path program;
	char *const argv[] = { program.text, "why", "--trigger", path, NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;
	int error;

	if (offline_program(&program))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
					 STDOUT_FILENO);
	error = posix_spawn(&child, program.text, &actions, NULL, argv,
			    environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		fail(error, "cannot run %s to explain %s: %m", program.text,
		     path);
	else
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

int recorder_watch(const struct config *config)
{
	struct drain_options options = {
		.cool_down = config->cool_down,
		.keep = config->keep_snapshots,
		.always_on = true,
		.after_trigger = explain_snapshot,
	};
	int signal_fd = signals_open(0), err;
	struct session session;
	struct drain *drain;
	char *path;

	if (signal_fd < 0)
		return signal_fd;
	err = session_open(&session, RECORDER_SESSION);
	if (err)
		return err;
	err = store_directory(config, "snapshots", &path);
	if (!err) {
		options.directory = path;
		err = drain_open(&drain, &session, &options);
		err = err ?: drain_until_end(drain, signal_fd);
		free(path);
	}
	session_close(&session);
	return err;
}

int recorder_stop(void)
{
	struct session session;
	int err;

	if (!module_is_loaded())
		return 0;
	err = session_try_open(&session, RECORDER_SESSION);
	if (err)
		return err == -ENOENT ? 0 : err;
	err = session_destroy(&session);
	session_close(&session);
	probes_remove_orphans();
	return err;
}
