// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command export_command = { .name = "export", .summary = "" };
