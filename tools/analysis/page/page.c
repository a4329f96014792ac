// SPDX-License-Identifier: GPL-2.0
/* data.js describes what the page is given. */
#include <stdio.h>
#include <string.h>

#include "tools/analysis/page/assets.h"
#include "tools/analysis/page/packing.h"
#include "tools/analysis/page/page.h"
#include "tools/analysis/report/screen.h"
#include "tools/analysis/why/stalls.h"
#include "tools/analysis/why/trigger.h"

/* Following stalls takes about 350 bytes for each task. */
#define MAX_TASKS_FOR_STALLS 100000

/* clang-format off */
#define FILE_BYTES(name) ".incbin \"tools/analysis/page/" name "\"\n"
#define EMBED(symbol, bytes) \
	__asm__(".pushsection .rodata\n" #symbol ":\n" bytes ".byte 0\n" \
		".popsection")

EMBED(page_html, FILE_BYTES("page.html"));
EMBED(page_style, FILE_BYTES("page.css"));
EMBED(page_script,
      FILE_BYTES("data.js") FILE_BYTES("format.js") FILE_BYTES("address.js")
      FILE_BYTES("paint.js") FILE_BYTES("lanes.js") FILE_BYTES("lane_list.js")
      FILE_BYTES("timeline.js") FILE_BYTES("input.js")
      FILE_BYTES("histograms.js") FILE_BYTES("tables.js")
      FILE_BYTES("flame.js") FILE_BYTES("main.js"));
/* clang-format on */

/* A browser takes seconds to lay out a longer table. */
#define MAX_ROWS 10000

static void add_section(const struct section *section, json_object *rows,
			json_object *object)
{
	static const char *const kinds[] = {
		[CELL_TEXT] = "text",	  [CELL_ID] = "id",
		[CELL_COUNT] = "count",	  [CELL_TIME] = "time",
		[CELL_MOMENT] = "moment", [CELL_SHARE] = "share",
		[CELL_SIZE] = "size",	  [CELL_LEAST] = "least",
	};
	json_object *columns = json_add_array(object, "columns");

	json_add_text(object, "key", section->key);
	json_add_text(object, "title", section->title);
	json_add_text(object, "if_empty", section->if_empty ?: "");
	for (const struct column *it = section->columns; it->key; it++) {
		json_object *column;

		if (!column_is_used(it, rows))
			continue;
		column = json_add_object(columns, NULL);
		json_add_text(column, "key", it->key);
		json_add_text(column, "heading", it->heading);
		json_add_text(column, "kind", kinds[it->kind]);
	}
}

/* Without a "<", traced text can neither end the script nor open a comment. */
static void print_data(json_object *root)
{
	for (const char *at = json_text(root); *at; at++)
		if (*at == '<')
			fputs("\\u003c", stdout);
		else
			putchar_unlocked(*at);
}

/* Prints @template up to @placeholder, and returns the rest. */
static const char *print_until(const char *template, const char *placeholder)
{
	const char *found = strstr(template, placeholder);

	fwrite(template, 1, found - template, stdout);
	return found + strlen(placeholder);
}

/* Says what the page leaves out of a trace with very many tasks. */
static void add_notes(const struct report *report, json_object *root)
{
	const struct section *section;
	bool lacks_tasks = false;

	for_each_section(section, i) {
		json_object *rows = json_object_object_get(root, section->key);
		g_autofree char *note = g_strdup_printf(
			"%s: the table has the first %zu of %zu rows. 'ktrail report --json' has them all.",
			section->title, json_object_array_length(rows),
			section_total(rows));

		if (json_object_array_length(rows) < section_total(rows))
			report_add_note(root, note);
	}
	if (stalls_were_given_up(report))
		report_add_note(
			root,
			"There are too many tasks to follow the stalls of all. 'ktrail why --task' explains those of one.");
	for (size_t i = 0; i < NR_LAYERS; i++)
		lacks_tasks |= report->timeline->layers[i].lacks_tasks;
	if (lacks_tasks)
		report_add_note(
			root,
			"The timeline has too many tasks to tell them all apart, so the lanes of short-lived ones are missing or partial. Use --from and --to for a shorter period.");
}

/* Others may read a page, so it holds no path, argument or address. */
static void hide_private(json_object *root)
{
	json_object *processes = json_object_object_get(root, "processes");
	json_object *faults = json_object_object_get(root, "faults");
	const struct section *section;

	for (size_t i = 0; i < json_object_array_length(processes); i++) {
		json_object *row = json_object_array_get_idx(processes, i);

		json_object_object_add(
			row, "command",
			json_object_get(json_object_object_get(row, "task")));
	}
	for (size_t i = 0; i < json_object_array_length(faults); i++)
		json_object_object_del(json_object_array_get_idx(faults, i),
				       "address");
	for_each_section(section, i)
		if (section->is_private)
			json_add_array(root, section->key);
	json_add_null(json_object_object_get(root, "trace"), "command");
}

/* It becomes one line of text, without the event's fields. */
static void sum_up_trigger(json_object *trace)
{
	json_object *trigger = json_object_object_get(trace, "trigger");
	g_autoptr(GString) line = g_string_new(NULL);

	if (!trigger)
		return;
	json_object_object_del(trigger, "fields");
	screen_append_trigger(line, trigger);
	json_add_text(trace, "trigger", line->str);
}

static void print_page(struct report *report)
{
	json_object *root = report_to_json(report, MAX_ROWS);
	const struct section *section;
	json_object *list = json_add_array(root, "sections");
	const char *rest;

	hide_private(root);
	sum_up_trigger(json_object_object_get(root, "trace"));
	for_each_section(section, i)
		add_section(section, json_object_object_get(root, section->key),
			    json_add_object(list, NULL));
	add_notes(report, root);
	pack_timeline(report, root);

	rest = print_until(page_html, "/* STYLE */");
	fputs(page_style, stdout);
	rest = print_until(rest, "/* DATA */");
	print_data(root);
	rest = print_until(rest, "/* SCRIPT */");
	fputs(page_script, stdout);
	fputs(rest, stdout);
	json_object_put(root);
}

int page_print(struct reader *reader, struct window window)
{
	static const struct stalls_request request = {
		.all_tasks = true,
		.max_tasks = MAX_TASKS_FOR_STALLS,
	};
	json_object *trigger = trigger_describe(reader);
	struct timeline timeline;
	struct report report;
	int err;

	timeline_init(&timeline);
	err = report_run_with(&report, reader, window, &timeline,
			      &stalls_analysis, &request);
	report.trigger = trigger;
	tracker_end_feeding(&report.replay.tracker);
	if (!err)
		print_page(&report);
	report_free(&report);
	timeline_free(&timeline);
	return err;
}
