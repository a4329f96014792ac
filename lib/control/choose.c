// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/control/bridge/available.h"
#include "lib/control/bridge/probe_spec.h"
#include "lib/control/choose.h"
#include "lib/control/probes.h"
#include "lib/util/message.h"

static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

/* Reading tracefs takes time, and may mount it. */
static bool needs_tracefs(const struct channel *native, const char *pattern)
{
	if (function_glob_of(pattern))
		return false;
	if (is_glob(pattern))
		return !is_syscall_pattern(pattern);
	for (size_t i = 0; i < native->nr_events; i++)
		if (pattern_matches(pattern, &native->events[i]))
			return false;
	return true;
}

static int select_from_all(struct selection *selection, struct schema *catalog,
			   const struct patterns *patterns)
{
	const char **items = pool_alloc(&catalog->pool, patterns->count,
					sizeof(*items));
	struct patterns plain = { .items = items };
	bool bridge = false;
	int err;

	if (!items)
		return fail_no_memory();
	for (size_t i = 0; i < patterns->count; i++) {
		if (is_probe(patterns->items[i]))
			continue;
		items[plain.count++] = patterns->items[i];
		bridge |= needs_tracefs(catalog->channels, patterns->items[i]);
	}
	err = bridge ? bridge_list(catalog) : 0;
	return err ?: select_events(selection, catalog->channels, &plain);
}

static int add_selected(struct choices *choices,
			const struct selection *selection,
			const struct patterns *patterns)
{
	/* Each pattern may add a probe. */
	choices->items = pool_alloc(&choices->catalog.pool,
				    selection->count + patterns->count,
				    sizeof(*choices->items));
	if (!choices->items)
		return fail_no_memory();

	for (size_t i = 0; i < selection->count; i++)
		choices->items[choices->count++] = (struct choice){
			.event = selection->events[i],
			.optional = !patterns_have(patterns,
						   selection->events[i]->name),
		};
	return 0;
}

/* @session may be NULL. */
static int choose_names_in(struct choices *choices,
			   const struct session *session,
			   const struct patterns *patterns)
{
	struct schema *catalog = &choices->catalog;
	struct selection selection = {};
	int err;

	if (session)
		err = catalog_load_from(catalog, session->fd, TABLE_CATALOG);
	else
		err = catalog_load(catalog, TABLE_CATALOG);
	if (!err && patterns->count)
		err = select_from_all(&selection, catalog, patterns);
	else if (!err)
		err = select_default_events(&selection, catalog->channels);
	err = err ?: add_selected(choices, &selection, patterns);
	selection_free(&selection);
	return err;
}

int choose_names(struct choices *choices, const struct patterns *patterns)
{
	return choose_names_in(choices, NULL, patterns);
}

int choose_if_offered(struct choices *choices, const struct patterns *patterns)
{
	struct selection selection = {};
	int err = catalog_load(&choices->catalog, TABLE_CATALOG);

	if (!err)
		err = select_matches(&selection, choices->catalog.channels,
				     patterns);
	err = err ?: add_selected(choices, &selection, patterns);
	selection_free(&selection);
	return err;
}

int choose_contexts(struct choices *choices, const struct patterns *patterns)
{
	struct selection selection = {};
	int err = catalog_load(&choices->catalog, TABLE_CONTEXTS);

	err = err   ?:
		      select_events(&selection, choices->catalog.channels,
				    patterns);
	err = err ?: add_selected(choices, &selection, patterns);
	selection_free(&selection);
	return err;
}

/* Returns 1 for an event that a glob has to do without. */
static int describe_bridged(struct choice *choice, struct pool *pool)
{
	struct bridged *bridged = pool_alloc(pool, 1, sizeof(*bridged));
	const char *name = choice->event->name, *fault;

	if (!bridged)
		return fail_no_memory();
	fault = bridge_describe(bridged, name, name, pool);
	if (fault && !choice->optional)
		return fail(EBADMSG, "cannot record '%s': %s", name, fault);
	if (fault) {
		notice("skipping '%s': %s", name, fault);
		return 1;
	}
	choice->bridged = bridged;
	choice->event = &bridged->event;
	return 0;
}

static int describe_all(struct choices *choices)
{
	size_t kept = 0;

	for (size_t i = 0; i < choices->count; i++) {
		struct choice choice = choices->items[i];
		int ret = 0;

		if (choice.event->flags & EVENT_BRIDGED)
			ret = describe_bridged(&choice, &choices->catalog.pool);
		if (ret < 0)
			return ret;
		if (!ret)
			choices->items[kept++] = choice;
	}
	choices->count = kept;
	return 0;
}

static int add_probe(struct choices *choices, struct session *session,
		     const char *spec)
{
	struct pool *pool = &choices->catalog.pool;
	size_t length = strcspn(spec, " ");
	struct bridged *bridged;
	int err;

	for (size_t i = 0; i < choices->count; i++) {
		const char *name = choices->items[i].event->name;

		if (strlen(name) == length && !strncmp(name, spec, length))
			return fail(
				EEXIST,
				"'%s' is given twice; one probe can fetch all that you need",
				name);
	}

	bridged = pool_alloc(pool, 1, sizeof(*bridged));
	err = bridged ? probe_create(session, spec, bridged, pool) :
			fail_no_memory();
	if (!err)
		choices->items[choices->count++] = (struct choice){
			.event = &bridged->event,
			.bridged = bridged,
		};
	return err;
}

int choose_events(struct choices *choices, struct session *session,
		  const struct patterns *patterns)
{
	int err = choose_names_in(choices, session, patterns) ?:
			  describe_all(choices);

	for (size_t i = 0; !err && i < patterns->count; i++)
		if (is_probe(patterns->items[i]))
			err = add_probe(choices, session, patterns->items[i]);
	return err;
}

void choices_free(struct choices *choices)
{
	for (size_t i = 0; i < choices->count; i++)
		free(choices->items[i].filter.data);
	schema_free(&choices->catalog);
	*choices = (struct choices){};
}
