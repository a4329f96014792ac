// SPDX-License-Identifier: GPL-2.0
/* Every option of every command, declared once for parsing and for help. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "util/message.h"
#include "util/units.h"

#define EVERY_COMMAND (~0U)

/* An option with a short form has that letter as its key. */
enum {
	KEY_DURATION = UCHAR_MAX + 1,
	KEY_FLUSH_PERIOD,
	KEY_PID,
	KEY_CGROUP,
	KEY_CPUS,
	KEY_CONTEXTS,
	KEY_CHANNEL,
	KEY_BUFFER_SIZE,
	KEY_PACKET_SIZE,
	KEY_HEADER_TYPE,
	KEY_OVERWRITE,
	KEY_PERSISTENT,
	KEY_REPLACE,
	KEY_OWN_SYSCALLS,
	KEY_TRACER_NAME,
	KEY_FIELDS,
	KEY_JSON,
};

static const struct option_spec {
	int key;
	unsigned int group;
	const char *name;
	const char *value;
	const char *help;
} specs[] = {
	{ 'e', OPTIONS_SELECT, "event", "EVENT,...",
	  "events to record; may be repeated" },
	{ 'f', OPTIONS_FILTER, "filter", "FILTER",
	  "keep only the events that match, as in 'ret < 0'" },
	{ 'c', OPTIONS_BUFFER, "context", "NAME,...",
	  "add these to every event, as in tid,procname" },
	{ KEY_PID, OPTIONS_SCOPE, "pid", "PID,...",
	  "only these processes or threads" },
	{ 'F', OPTIONS_SCOPE, "follow", NULL,
	  "only COMMAND or --pid, and descendants" },
	{ KEY_CGROUP, OPTIONS_SCOPE, "cgroup", "PATH",
	  "only the tasks in and below this cgroup" },
	{ KEY_CPUS, OPTIONS_SCOPE, "cpus", "LIST",
	  "only these CPUs, as in 0,2-5" },
	{ KEY_CONTEXTS, OPTIONS_FIELDS, "contexts", NULL,
	  "list the contexts instead" },
	{ 'o', OPTIONS_OUTPUT, "output", "DIR", "a new or empty directory" },
	{ KEY_DURATION, OPTIONS_RECORD, "duration", "T",
	  "stop after this time, as in 200ms or 2m" },
	{ KEY_FLUSH_PERIOD, OPTIONS_RECORD, "flush-period", "T",
	  "store partial packets this often (1s; 0: never)" },
	{ KEY_CHANNEL, OPTIONS_CHANNEL, "channel", "C", "the channel to use" },
	{ KEY_BUFFER_SIZE, OPTIONS_BUFFER, "buffer-size", "SIZE",
	  "the buffer of each CPU, as in 64k or 16MiB" },
	{ KEY_PACKET_SIZE, OPTIONS_BUFFER, "packet-size", "SIZE",
	  "the unit in which a buffer is drained" },
	{ KEY_HEADER_TYPE, OPTIONS_BUFFER, "header-type", "1|2|auto",
	  "event headers of 4 or 6 bytes (auto)" },
	{ KEY_OVERWRITE, OPTIONS_SESSION, "overwrite", NULL,
	  "keep only the newest events" },
	{ KEY_PERSISTENT, OPTIONS_SESSION, "persistent", NULL,
	  "record into memory that outlasts a reboot" },
	{ KEY_REPLACE, OPTIONS_SESSION, "replace", NULL,
	  "destroy an unrecovered trace in that memory" },
	{ KEY_OWN_SYSCALLS, OPTIONS_SESSION, "own-syscalls", NULL,
	  "record the consumer's system calls too" },
	{ KEY_TRACER_NAME, OPTIONS_SESSION, "tracer-name", "NAME",
	  "tracer_name in the metadata (lttng-modules)" },
	{ KEY_FIELDS, OPTIONS_FIELDS, "fields", NULL,
	  "show the fields of each event" },
	{ KEY_JSON, OPTIONS_JSON, "json", NULL, "print JSON" },
	{ 'h', EVERY_COMMAND, "help", NULL, "show this text" },
};

static bool takes(const struct command *command, const struct option_spec *spec)
{
	return spec->group == EVERY_COMMAND || (command->options & spec->group);
}

void options_print_help(const struct command *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		const struct option_spec *spec = &specs[i];
		char form[64];

		if (!takes(command, spec))
			continue;
		if (spec->key <= UCHAR_MAX)
			printf("  -%c, ", spec->key);
		else
			printf("%6s", "");
		snprintf(form, sizeof(form), "--%s %s", spec->name,
			 spec->value ?: "");
		printf("%-24s%s\n", form, spec->help);
	}
}

int options_add_patterns(struct patterns *patterns, char *list)
{
	while (list) {
		const char **items = reallocarray((void *)patterns->items,
						  patterns->count + 1,
						  sizeof(*items));

		if (!items)
			return fail_no_memory();
		patterns->items = items;
		items[patterns->count++] = strsep(&list, ",");
	}
	return 0;
}

static int parse_header_type(const char *text, __u32 *type)
{
	if (!strcmp(text, "auto"))
		*type = KTRAIL_HEADER_AUTO;
	else if (!strcmp(text, "1"))
		*type = KTRAIL_HEADER_TYPE1;
	else if (!strcmp(text, "2"))
		*type = KTRAIL_HEADER_TYPE2;
	else
		return fail(EINVAL, "--header-type: '%s' is not 1, 2 or auto",
			    text);
	return 0;
}

static int parse_duration(const char *text, __u64 *duration)
{
	int err = parse_time_option("--duration", text, duration);

	if (!err && !*duration)
		return fail(
			EINVAL,
			"--duration is 0; leave it out to record without a limit");
	return err;
}

static int apply(struct arguments *arguments, int key, char *value)
{
	struct buffer_options *buffer = &arguments->buffer;

	switch (key) {
	case 'e':
		return options_add_patterns(&arguments->events, value);
	case 'f':
		if (arguments->filter)
			return fail(
				EINVAL,
				"-f is given twice; join the filters with && or ||");
		arguments->filter = value;
		break;
	case 'c':
		return options_add_patterns(&buffer->context_names, value);
	case KEY_PID:
		return number_list_parse(&arguments->scope.pids, "--pid",
					 value);
	case KEY_CPUS:
		return number_list_parse(&arguments->scope.cpus, "--cpus",
					 value);
	case KEY_CGROUP:
		arguments->scope.cgroup = value;
		break;
	case 'F':
		arguments->scope.follow = true;
		break;
	case KEY_CONTEXTS:
		arguments->contexts = true;
		break;
	case 'o':
		arguments->drain.directory = value;
		break;
	case KEY_DURATION:
		return parse_duration(value, &arguments->duration);
	case KEY_FLUSH_PERIOD:
		return parse_time_option("--flush-period", value,
					 &arguments->drain.flush_period);
	case KEY_CHANNEL:
		arguments->channel = value;
		break;
	case KEY_BUFFER_SIZE:
		buffer->has_buffer_size = true;
		return parse_size_option("--buffer-size", value,
					 &buffer->buffer_size);
	case KEY_PACKET_SIZE:
		buffer->has_packet_size = true;
		return parse_size_option("--packet-size", value,
					 &buffer->packet_size);
	case KEY_HEADER_TYPE:
		return parse_header_type(value, &buffer->header_type);
	case KEY_OVERWRITE:
		arguments->session.flags |= KTRAIL_SESSION_OVERWRITE;
		break;
	case KEY_PERSISTENT:
		arguments->session.flags |= KTRAIL_SESSION_PERSISTENT;
		break;
	case KEY_REPLACE:
		arguments->session.flags |= KTRAIL_SESSION_REPLACE;
		break;
	case KEY_OWN_SYSCALLS:
		arguments->session.flags |= KTRAIL_SESSION_OWN_SYSCALLS;
		break;
	case KEY_TRACER_NAME:
		arguments->session.tracer_name = value;
		break;
	case KEY_FIELDS:
		arguments->fields = true;
		break;
	case KEY_JSON:
		arguments->json = true;
		break;
	case 'h':
		arguments->help = true;
		break;
	}
	return 0;
}

static void describe_to_getopt(const struct command *command,
			       struct option *longs, char *shorts)
{
	if (command->runs_program)
		*shorts++ = '+';
	*shorts++ = ':';
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		const struct option_spec *spec = &specs[i];

		if (!takes(command, spec))
			continue;
		*longs++ = (struct option){
			.name = spec->name,
			.has_arg = spec->value ? required_argument :
						 no_argument,
			.val = spec->key,
		};
		if (spec->key > UCHAR_MAX)
			continue;
		*shorts++ = spec->key;
		if (spec->value)
			*shorts++ = ':';
	}
}

static int refuse_option(const struct command *command, int key,
			 const char *word)
{
	const char letter[] = { '-', optopt, 0 };

	/* Inside a cluster of letters, getopt has not yet left the word. */
	if (optopt && optopt <= UCHAR_MAX && strncmp(word, "--", 2))
		word = letter;
	return fail(EINVAL, "option '%s' %s; see 'ktrail %s --help'", word,
		    key == ':' ? "needs a value" : "is unknown", command->name);
}

static int check_combination(const struct arguments *arguments)
{
	__u32 flags = arguments->session.flags;

	if (flags & KTRAIL_SESSION_REPLACE &&
	    !(flags & KTRAIL_SESSION_PERSISTENT))
		return fail(
			EINVAL,
			"--replace is for reserved memory; add --persistent");
	return 0;
}

int options_parse(const struct command *command, int argc, char **argv,
		  struct arguments *arguments)
{
	struct option longs[ARRAY_SIZE(specs) + 1] = {};
	char shorts[2 * ARRAY_SIZE(specs) + sizeof("+:")] = {};
	int key;

	*arguments = (struct arguments){
		.drain.flush_period = DEFAULT_FLUSH_PERIOD,
	};
	describe_to_getopt(command, longs, shorts);
	while ((key = getopt_long(argc, argv, shorts, longs, NULL)) >= 0) {
		int err;

		if (key == '?' || key == ':')
			return refuse_option(command, key, argv[optind - 1]);
		err = apply(arguments, key, optarg);
		if (err || arguments->help)
			return err;
	}

	arguments->operands = argv + optind;
	arguments->nr_operands = argc - optind;
	if (arguments->nr_operands < command->min_operands ||
	    arguments->nr_operands > command->max_operands)
		return fail(EINVAL, "too %s arguments; usage: ktrail %s %s",
			    arguments->nr_operands < command->min_operands ?
				    "few" :
				    "many",
			    command->name, command->synopsis);
	return check_combination(arguments);
}
