// SPDX-License-Identifier: GPL-2.0
/* Kernel complaints that the machine survives. */

#include <linux/bug.h>

#include "test.h"

static int warn(u64 number)
{
	WARN(true, "ktrail_test: warning %llu\n", number);
	return 0;
}

/* Kills the writing task. */
static int oops(u64 unused)
{
	int *nowhere = NULL;

	OPTIMIZER_HIDE_VAR(nowhere);
	WRITE_ONCE(*nowhere, 0);
	return 0;
}

const struct test_part trouble_part = {
	.commands = TEST_COMMANDS({ "warn", warn }, { "oops", oops }),
};
