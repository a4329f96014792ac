// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command view_command = { .name = "view", .summary = "" };
