// SPDX-License-Identifier: GPL-2.0
/* Which events a pattern selects, and what a typo is taken for. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/control/select.h"
#include "lib/util/common.h"
#include "lib/util/nearest.h"

static struct event events[] = {
	{ .name = "sched_switch", .alias = "sched:sched_switch" },
	{ .name = "irq_softirq_entry", .alias = "irq:softirq_entry" },
	{ .name = "syscall_entry_read", .alias = "syscalls:sys_enter_read" },
	{ .name = "syscall_exit_read", .alias = "syscalls:sys_exit_read" },
	{ .name = "syscall_entry_readv" },
	{ .name = "compat_syscall_exit_unknown" },
	{ .name = "driver_event" },
};

static const struct channel catalog = {
	.events = events,
	.nr_events = ARRAY_SIZE(events),
};

/* The indexes of the selected events, as digits. */
static const char *digits(struct selection *selection)
{
	static char text[ARRAY_SIZE(events) + 1];

	for (size_t i = 0; i < selection->count; i++)
		text[i] = '0' + (selection->events[i] - events);
	text[selection->count] = 0;
	selection_free(selection);
	return text;
}

static const char *selected(const char *first, const char *second)
{
	const char *const items[] = { first, second };
	struct patterns patterns = { items, second ? 2 : 1 };
	struct selection selection = {};

	if (select_events(&selection, &catalog, &patterns) == -ENOENT)
		return "refused";
	return digits(&selection);
}

static void names_aliases_and_globs_select(void **state)
{
	assert_string_equal(selected("sched_switch", NULL), "0");
	assert_string_equal(selected("irq:softirq_entry", NULL), "1");
	assert_string_equal(selected("syscalls:*", NULL), "23");
	assert_string_equal(selected("*", NULL), "0123456");
}

static void syscall_prefix_selects_entry_and_exit(void **state)
{
	assert_string_equal(selected("syscall:read", NULL), "23");
	assert_string_equal(selected("syscall:read*", NULL), "234");
	assert_string_equal(selected("syscall:*", NULL), "2345");
}

static void overlapping_patterns_select_once(void **state)
{
	assert_string_equal(selected("syscall:read", "s*"), "0234");
}

static void one_unmatched_pattern_refuses_all(void **state)
{
	assert_string_equal(selected("sched_switch", "sched_swich"), "refused");
	assert_string_equal(selected("syscall:sched_switch", NULL), "refused");
	assert_string_equal(selected("", NULL), "refused");
}

static void default_set_takes_what_the_catalog_has(void **state)
{
	struct selection selection = {};

	assert_int_equal(select_default_events(&selection, &catalog), 0);
	assert_string_equal(digits(&selection), "012345");
}

static void assert_nearest(const char *typed, const char *expected)
{
	struct nearest nearest = { .typed = typed };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		nearest_offer(&nearest, events[i].name);
	assert_string_equal(nearest.name, expected);
}

static void only_a_near_name_is_suggested(void **state)
{
	assert_nearest("sched_swich", "sched_switch");
	assert_nearest("SCHED_SWITCH", "sched_switch");
	assert_nearest("syscall_entry_raedv", "syscall_entry_readv");
	assert_nearest("banana", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_aliases_and_globs_select),
		cmocka_unit_test(syscall_prefix_selects_entry_and_exit),
		cmocka_unit_test(overlapping_patterns_select_once),
		cmocka_unit_test(one_unmatched_pattern_refuses_all),
		cmocka_unit_test(default_set_takes_what_the_catalog_has),
		cmocka_unit_test(only_a_near_name_is_suggested),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
