// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command check_command = { .name = "check", .summary = "" };
