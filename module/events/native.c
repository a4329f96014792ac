// SPDX-License-Identifier: GPL-2.0

#include <linux/string.h>

#include "native.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void match(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

struct tracepoint *kt_find_tracepoint(const char *name)
{
	struct search search = { name };

	for_each_kernel_tracepoint(match, &search);
	return search.found;
}

static struct tracepoint *tracepoint_of(const struct kt_native *native)
{
	return kt_find_tracepoint(strchr(native->alias, ':') + 1);
}

static int attach(struct kt_event *event)
{
	const struct kt_native *native = event->type->data;

	return tracepoint_probe_register(tracepoint_of(native), native->probe,
					 event);
}

static void detach(struct kt_event *event)
{
	const struct kt_native *native = event->type->data;

	tracepoint_probe_unregister(tracepoint_of(native), native->probe,
				    event);
}

static const struct kt_source source = { attach, detach };

static int add_table(const struct kt_native *native)
{
	for (; native->name; native++) {
		const struct kt_type_info info = {
			.name = native->name,
			.alias = native->alias,
			.fields = native->fields,
			.source = &source,
			.data = native,
		};
		int err;

		if (!native->probe || !tracepoint_of(native))
			continue;
		err = PTR_ERR_OR_ZERO(kt_catalog_add(&info));
		if (err && err != -EEXIST)
			return err;
	}
	return 0;
}

int kt_native_init(void)
{
	static const struct kt_native *const tables[] = {
		kt_sched_events, kt_irq_events, kt_timer_events,
		kt_block_events, kt_net_events, kt_memory_events,
		kt_power_events,
	};
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(tables); i++)
		err = add_table(tables[i]);
	return err;
}
