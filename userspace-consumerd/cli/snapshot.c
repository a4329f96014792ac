#include "cli/command.h"
const struct command snapshot_command = { .name = "snapshot", .summary = "" };
