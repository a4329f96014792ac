// SPDX-License-Identifier: GPL-2.0
/* ktrail list. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "lib/control/bridge/probe_spec.h"
#include "lib/control/choose.h"
#include "lib/control/functions.h"
#include "lib/control/probe_kind.h"
#include "lib/control/probes.h"
#include "lib/util/json_out.h"
#include "tools/cli/command.h"

#define TYPE_SIZE 256

static struct {
	bool fields;
	bool contexts;
	bool probes;
} options;

static const struct option_spec list_options[] = {
	{ 0, "fields", NULL, "show the fields of each event", option_flag,
	  offsetof(typeof(options), fields), false },
	{ 0, "probes", NULL,
	  "show how each is recorded: native, generated or bridge", option_flag,
	  offsetof(typeof(options), probes), false },
	{ 0, "contexts", NULL, "list the contexts instead", option_flag,
	  offsetof(typeof(options), contexts), false },
	{},
};

static void format_scalar(char *text, size_t size, const struct field *field)
{
	if (field->kind == KTRAIL_FIELD_STRUCT)
		snprintf(text, size, "struct");
	else if (field->kind == KTRAIL_FIELD_VARIANT)
		snprintf(text, size, "variant<%s>", field->ref);
	else if (field->kind == KTRAIL_FIELD_STRING)
		snprintf(text, size, "string");
	else if (field->kind == KTRAIL_FIELD_FLOAT)
		snprintf(text, size, "f%u", field->bits);
	else if (field->flags & KTRAIL_FIELD_TEXT)
		snprintf(text, size, "char");
	else
		snprintf(text, size, "%s%c%u", field->nr_labels ? "enum " : "",
			 field->flags & KTRAIL_FIELD_SIGNED ? 's' : 'u',
			 field->bits);
}

/* Writes a type such as u32 or char[16], and returns its innermost field. */
static const struct field *format_type(char text[TYPE_SIZE],
				       const struct field *field)
{
	const struct field *element = field;

	while (element->kind == KTRAIL_FIELD_ARRAY ||
	       element->kind == KTRAIL_FIELD_SEQUENCE)
		element = element->children;
	format_scalar(text, TYPE_SIZE, element);

	for (; field != element; field = field->children) {
		size_t used = strlen(text);

		if (field->kind == KTRAIL_FIELD_ARRAY)
			snprintf(text + used, TYPE_SIZE - used, "[%u]",
				 field->length);
		else
			snprintf(text + used, TYPE_SIZE - used, "[%s]",
				 field->ref);
	}
	return element;
}

static void print_fields(const struct field *parent, int depth)
{
	for (__u32 i = 0; i < parent->nr_children; i++) {
		const struct field *field = &parent->children[i];
		char type[TYPE_SIZE];
		const struct field *element = format_type(type, field);

		printf("%*s%s: %s\n", 4 * depth, "", field->name, type);
		print_fields(element, depth + 1);
	}
}

static void add_fields(json_object *owner, const struct field *parent)
{
	json_object *fields = json_add_array(owner, "fields");

	for (__u32 i = 0; i < parent->nr_children; i++) {
		const struct field *field = &parent->children[i];
		json_object *object = json_add_object(fields, NULL);
		char type[TYPE_SIZE];
		const struct field *element = format_type(type, field);

		json_add_text(object, "name", field->name);
		json_add_text(object, "type", type);
		if (element->nr_children)
			add_fields(object, element);
	}
}

static void print_json(const struct choices *choices)
{
	json_object *root = json_new_object();
	json_object *events = json_add_array(root, "events");

	for (size_t i = 0; i < choices->count; i++) {
		const struct event *event = choices->items[i].event;
		json_object *object = json_add_object(events, NULL);

		json_add_text(object, "name", event->name);
		if (event->alias)
			json_add_text(object, "alias", event->alias);
		if (!options.contexts)
			json_add_text(
				object, "probe",
				probe_kind_names[choices->items[i].probe_kind]);
		add_fields(object, &event->payload);
	}
	json_print(root);
	json_object_put(root);
}

static void print_text(const struct choices *choices, bool fields)
{
	for (size_t i = 0; i < choices->count; i++) {
		const struct event *event = choices->items[i].event;

		if (options.probes && !options.contexts)
			printf("%-10s",
			       probe_kind_names[choices->items[i].probe_kind]);
		if (fields && event->alias)
			printf("%s (%s)\n", event->name, event->alias);
		else
			puts(event->name);
		if (fields)
			print_fields(&event->payload, 1);
	}
}

static int compare_names(const void *a, const void *b)
{
	const struct choice *left = a, *right = b;

	return strcmp(left->event->name, right->event->name);
}

/* A probe has no fields until it exists, and it exists only in a session. */
static int choose_probes(struct choices *choices,
			 const struct patterns *patterns)
{
	const struct session_options plain = {};
	struct session session;
	int err = session_create_transient(&session, "list", &plain);

	if (err)
		return err;
	err = choose_events(choices, &session, patterns);
	session_close(&session);
	probes_remove_orphans();
	return err;
}

static int choose_listed(struct choices *choices,
			 const struct arguments *arguments)
{
	const struct patterns *patterns = &arguments->request.events;

	if (options.contexts)
		return choose_contexts(choices, patterns);
	for (size_t i = 0; i < patterns->count; i++)
		if (is_probe(patterns->items[i]))
			return choose_probes(choices, patterns);
	if (options.fields || arguments->json)
		return choose_events(choices, NULL, patterns);
	return choose_names(choices, patterns);
}

static int list_functions(const struct arguments *arguments)
{
	const struct patterns none = {};
	const struct function_request request = { &arguments->request.events,
						  &none, &none, SIZE_MAX };
	json_object *root = json_new_object();
	json_object *rows = json_add_array(root, "functions");
	struct function_list list = {};
	int err = functions_find(&list, &request);

	for (size_t i = 0; !err && i < list.count; i++) {
		const struct kernel_symbol *it = &list.items[i].symbol;
		json_object *row = json_add_object(rows, NULL);

		json_add_text(row, "name", it->name);
		json_add_text(row, "module", it->module);
		if (!arguments->json)
			printf("func:%s%s%s\n", it->module,
			       *it->module ? ":" : "", it->name);
	}
	if (!err && arguments->json)
		json_print(root);
	json_object_put(root);
	functions_free(&list);
	return err;
}

static int run_list(struct arguments *arguments)
{
	struct choices choices = {};
	char all[] = "*";
	int err;

	err = option_patterns(NULL, arguments->operands[0] ?: all,
			      &arguments->request.events);
	if (!err && has_function_pattern(&arguments->request.events))
		return exit_status(list_functions(arguments));
	err = err ?: choose_listed(&choices, arguments);
	if (!err && (options.probes || arguments->json))
		err = find_probe_kinds(&choices);
	if (!err) {
		qsort(choices.items, choices.count, sizeof(*choices.items),
		      compare_names);
		if (arguments->json)
			print_json(&choices);
		else
			print_text(&choices, options.fields);
	}
	choices_free(&choices);
	return exit_status(err);
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[GLOB] [--fields] [--probes] [--json] [--contexts]",
	.summary = "List the events that can be recorded",
	.examples = "  ktrail list 'sched_*'\n"
		    "  ktrail list syscall:openat --fields\n"
		    "  ktrail list 'func:vfs_*'\n"
		    "  ktrail list kprobe:vfs_read --fields\n",
	.options = OPTIONS_JSON,
	.own_options = { list_options, &options },
	.max_operands = 1,
	.run = run_list,
};
