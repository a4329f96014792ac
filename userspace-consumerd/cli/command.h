/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands of ktrail have in common. */
#ifndef KTRAIL_COMMAND_H
#define KTRAIL_COMMAND_H

#include <limits.h>
#include <stdlib.h>

#include "control/channel.h"
#include "control/scope.h"
#include "control/select.h"
#include "drain/drain.h"

/* A command names the groups of options that it takes. */
enum option_group {
	OPTIONS_SELECT = 1 << 0,
	OPTIONS_OUTPUT = 1 << 1,
	OPTIONS_RECORD = 1 << 2,
	OPTIONS_CHANNEL = 1 << 3,
	OPTIONS_BUFFER = 1 << 4,
	OPTIONS_SESSION = 1 << 5,
	OPTIONS_FIELDS = 1 << 6,
	OPTIONS_JSON = 1 << 7,
	OPTIONS_FILTER = 1 << 16,
	OPTIONS_SCOPE = 1 << 17,
};

struct arguments {
	char **operands; /* ends with NULL */
	int nr_operands;
	struct patterns events;
	const char *filter;
	struct scope_options scope;
	bool contexts;
	const char *channel;
	struct buffer_options buffer;
	struct session_options session;
	struct drain_options drain;
	__u64 duration; /* 0 for no limit */
	bool fields;
	bool json;
	bool help;
};

struct command {
	const char *name;
	const char *synopsis;
	const char *summary;
	const char *details; /* or NULL */
	const char *examples;
	unsigned int options;
	int min_operands;
	int max_operands;
	bool runs_program; /* options end at the first operand */
	int (*run)(struct arguments *arguments); /* gives the exit status */
};

extern const struct command record_command, list_command, create_command,
	enable_command, disable_command, start_command, stop_command,
	destroy_command, status_command, snapshot_command, recover_command,
	mark_command;

/* @argv starts at the command's name. */
int options_parse(const struct command *command, int argc, char **argv,
		  struct arguments *arguments);
void options_print_help(const struct command *command);

/* Adds the patterns in the comma-separated @list, which is cut up for it. */
int options_add_patterns(struct patterns *patterns, char *list);

static inline int exit_status(int err)
{
	return err < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
