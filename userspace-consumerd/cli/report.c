// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command report_command = { .name = "report", .summary = "" };
