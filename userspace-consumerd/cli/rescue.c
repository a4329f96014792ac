// SPDX-License-Identifier: GPL-2.0
/* ktrail rescue. */
#include "cli/command.h"
#include "service/crashes.h"

static const char *config_path;

static int run_rescue(struct arguments *arguments)
{
	struct config config;
	int err = config_read(&config, config_path);

	/* A mistake there might cost traces that were to be kept. */
	err = err ?: crashes_save(&config);
	config_free(&config);
	return exit_status(err);
}

const struct command rescue_command = {
	.name = "rescue",
	.synopsis = "[--config FILE]",
	.summary = "Keep the trace of the last crash, as is done at boot",
	.details =
		"It recovers from reserved memory, or else from the newest kdump file, unless it\n"
		"has done so before. It then deletes the oldest such traces.\n",
	.examples = "  ktrail rescue\n",
	.own_options = { config_option_specs, &config_path },
	.run = run_rescue,
};
