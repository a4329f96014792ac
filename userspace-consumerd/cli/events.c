// SPDX-License-Identifier: GPL-2.0
/* ktrail enable and disable. */
#include <errno.h>

#include "cli/command.h"
#include "control/enable.h"
#include "util/message.h"

/* Returns the id of the channel to enable events in, which may be new. */
static int target_channel(struct session *session, struct arguments *arguments)
{
	const char *name = arguments->channel ?: DEFAULT_CHANNEL;
	struct buffer_options *buffer = &arguments->buffer;
	bool sized = buffer->has_buffer_size || buffer->has_packet_size;
	int id = channel_find(session, name);
	struct ktrail_channel_status first;
	int err = 0;

	if (id >= 0 && (sized || buffer->header_type))
		return fail(
			EEXIST,
			"channel '%s' exists and its buffers cannot change; name a new one with --channel",
			name);
	if (id != -ENOENT)
		return id;

	if (sized) {
		err = buffer_options_check(buffer);
	} else if (session->status.nr_channels) {
		err = channel_status(session, 0, &first);
		buffer->buffer_size = first.channel.buffer_size;
		buffer->packet_size = first.channel.packet_size;
	}
	return err ?: channel_add(session, name, buffer);
}

static int enable(struct session *session, const struct channel *catalog,
		  struct arguments *arguments)
{
	struct selection selection = {};
	int ret;

	/* The events first: a channel cannot be taken back. */
	ret = select_events(&selection, catalog, &arguments->events) ?:
		      target_channel(session, arguments);
	if (ret >= 0)
		ret = events_enable(session, ret, &selection);
	selection_free(&selection);
	return ret;
}

static int disable(struct session *session, const struct channel *catalog,
		   struct arguments *arguments)
{
	const char *name = session->status.name;
	int channel = ANY_CHANNEL;

	if (arguments->channel) {
		channel = channel_find(session, arguments->channel);
		if (channel == -ENOENT)
			return fail(
				ENOENT,
				"session '%s' has no channel '%s'; 'ktrail status %s' lists them",
				name, arguments->channel, name);
		if (channel < 0)
			return channel;
	}
	return events_disable(session, channel, catalog, &arguments->events);
}

static int change_events(struct arguments *arguments, typeof(enable) *change)
{
	struct schema catalog = {};
	struct session session;
	int err = 0;

	for (int i = 1; i < arguments->nr_operands && !err; i++)
		err = options_add_events(arguments, arguments->operands[i]);
	if (err || session_open(&session, arguments->operands[0]))
		return EXIT_FAILURE;
	err = catalog_load(&catalog) ?:
		      change(&session, catalog.channels, arguments);
	schema_free(&catalog);
	session_close(&session);
	return exit_status(err);
}

static int run_enable(struct arguments *arguments)
{
	return change_events(arguments, enable);
}

static int run_disable(struct arguments *arguments)
{
	return change_events(arguments, disable);
}

const struct command enable_command = {
	.name = "enable",
	.synopsis = "NAME EVENT... [OPTIONS]",
	.summary = "Add events to a session, running or not",
	.details =
		"EVENT is a name or glob from 'ktrail list', the kernel's own name, or\n"
		"syscall:NAME for a call's entry and exit. A missing channel is created,\n"
		"with the sizes given or else those of the first channel.\n",
	.examples =
		"  ktrail enable web sched_switch 'syscall:*'\n"
		"  ktrail enable web 'block_*' --channel disk --buffer-size 1M\n",
	.options = OPTIONS_CHANNEL | OPTIONS_BUFFER,
	.min_operands = 2,
	.max_operands = INT_MAX,
	.run = run_enable,
};

const struct command disable_command = {
	.name = "disable",
	.synopsis = "NAME EVENT... [--channel C]",
	.summary = "Take events out of a session",
	.details = "Without --channel, they are taken out of every channel.\n",
	.examples = "  ktrail disable web syscall:read syscall:write\n",
	.options = OPTIONS_CHANNEL,
	.min_operands = 2,
	.max_operands = INT_MAX,
	.run = run_disable,
};
