// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/control/probes.h"
#include "lib/util/child.h"
#include "lib/util/message.h"
#include "lib/util/signals.h"
#include "lib/util/units.h"
#include "tools/cli/recording.h"

#define REDRAW_PERIOD (250 * NS_PER_MS)

struct record_run {
	const struct recording_plan *plan;
	struct arguments *arguments;
	struct session session;
	struct drain *drain;
	struct child child;
	int signal_fd;
	bool timed_out;
};

/* The command waits from here on, so that -F knows its id before it runs. */
static int prepare_command(struct record_run *recording)
{
	struct arguments *arguments = recording->arguments;
	int err;

	if (!arguments->nr_operands)
		return 0;
	err = child_prepare(&recording->child, arguments->operands);
	if (!err && arguments->scope.follow)
		err = number_list_add(&arguments->scope.pids,
				      recording->child.pid);
	return err;
}

/* The session is transient: however this process ends, tracing ends too. */
static int set_up_session(struct session *session, struct arguments *arguments)
{
	int err;

	arguments->request.default_events = true;
	arguments->request.is_for_reading = true;
	arguments->request.is_of_new_command = arguments->nr_operands &&
					       arguments->scope.follow &&
					       arguments->scope.pids.count == 1;
	err = session_create_transient(session, "record", &arguments->session);
	err = err ?: scope_apply(session, &arguments->scope);
	return err ?: events_enable(session, &arguments->request);
}

static int begin_recording(struct record_run *recording)
{
	struct arguments *arguments = recording->arguments;
	int err;

	recording->signal_fd = signals_open(SIGCHLD);
	if (recording->signal_fd < 0)
		return recording->signal_fd;
	err = drain_open(&recording->drain, &recording->session,
			 &arguments->drain);
	if (err)
		return err;

	err = session_start(&recording->session) ?:
		      drain_refresh(recording->drain);
	if (!err && recording->plan->before_command)
		err = recording->plan->before_command();
	if (!err && arguments->nr_operands)
		err = child_start(&recording->child, arguments->operands);
	if (err) {
		drain_abandon(recording->drain);
		recording->drain = NULL;
	}
	return err;
}

/* Takes one signal, and says whether it ends the recording. */
static bool take_signal(struct record_run *recording)
{
	struct signalfd_siginfo info = signals_next(recording->signal_fd);

	if (recording->drain && drain_take_signal(recording->drain, &info))
		return false;
	if (info.ssi_signo == SIGCHLD)
		return child_reap(&recording->child);
	/* A terminal has sent its interrupt to the command already. */
	if (info.ssi_signo != SIGINT || info.ssi_code != SI_KERNEL)
		child_signal(&recording->child, info.ssi_signo);
	return true;
}

static int show_progress(const struct record_run *recording, __u64 elapsed)
{
	struct event_counts counts;
	int err = channel_count_events(&recording->session, &counts);

	/* A background job must not draw over the shell's prompt. */
	if (!err && (tcgetpgrp(STDERR_FILENO) < 0 ||
		     tcgetpgrp(STDERR_FILENO) == getpgrp()))
		progress(
			"recording for %llus: %llu events, %llu lost, %s written",
			elapsed / NS_PER_S, counts.events, counts.lost,
			format_size(drain_bytes(recording->drain)).text);
	return err;
}

static int wait_for_end(struct record_run *recording)
{
	__u64 start = monotonic_ns();
	const struct recording_plan *plan = recording->plan;
	__u64 end = plan->duration ? start + plan->duration : NEVER;
	/* A stream's reader may be printing to the same terminal. */
	bool draws = isatty(STDERR_FILENO) && !plan->arguments->drain.stream;
	__u64 redraw = draws || plan->is_over ? start + REDRAW_PERIOD : NEVER;

	for (;;) {
		int wake = drain_wait(recording->drain, recording->signal_fd,
				      MIN(end, redraw));
		__u64 now = monotonic_ns();

		if (wake < 0)
			return wake;
		if (wake == DRAIN_STOPPED ||
		    (wake == DRAIN_INPUT && take_signal(recording)))
			return 0;
		if (now >= end) {
			recording->timed_out = true;
			return 0;
		}
		if (now >= redraw) {
			int err = draws ? show_progress(recording,
							now - start) :
					  0;

			if (err || (plan->is_over && plan->is_over()))
				return err;
			redraw = now + REDRAW_PERIOD;
		}
	}
}

/* @err is that of the recording so far. */
static int finish_recording(struct record_run *recording, int err)
{
	struct session *session = &recording->session;
	int ret = device_stop(session->fd);

	/* Someone else may have stopped or destroyed it. */
	if (ret && ret != -EALREADY && ret != -EIDRM)
		err = session_fail(session, ret, "stop");
	err = drain_finish(recording->drain, err);
	recording->drain = NULL;
	return err;
}

static int await_command(struct record_run *recording)
{
	struct child *child = &recording->child;

	if (recording->timed_out)
		child_signal(child, SIGTERM);
	while (child->pid)
		take_signal(recording);
	/* Running out of time is what the user asked for, and no failure. */
	if (recording->timed_out && child->status == EXIT_SIGNAL_BASE + SIGTERM)
		return EXIT_SUCCESS;
	return child->status;
}

int recording_run(const struct recording_plan *plan)
{
	struct arguments *arguments = plan->arguments;
	struct record_run recording = {
		.plan = plan,
		.arguments = arguments,
		.session.fd = -1,
	};
	int err;

	err = prepare_command(&recording);
	err = err ?: set_up_session(&recording.session, arguments);
	if (!err && arguments->nr_operands)
		err = session_set_command(&recording.session,
					  recording.child.pid,
					  arguments->operands);
	err = err ?: begin_recording(&recording);
	if (!err)
		err = finish_recording(&recording, wait_for_end(&recording));
	child_cancel(&recording.child);
	if (recording.session.fd >= 0) {
		session_close(&recording.session);
		probes_remove_orphans();
	}
	return await_command(&recording) ?: exit_status(err);
}
