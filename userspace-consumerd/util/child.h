/* SPDX-License-Identifier: GPL-2.0 */
/* A program that runs beside a recording, as if the shell had started it. */
#ifndef KTRAIL_CHILD_H
#define KTRAIL_CHILD_H

#include <sys/resource.h>
#include <sys/types.h>

#include "util/common.h"

/* Plus the number of the signal that ended a program. */
#define EXIT_SIGNAL_BASE 128

struct child {
	pid_t pid; /* 0 unless it is running */
	int status; /* once it has ended or failed to run, as a shell gives it */
	struct rlimit file_limit;
};

/* Notes the limits to pass on, before this process raises its own. */
void child_init(struct child *child);

int child_start(struct child *child, char **argv);

/* Collects the child if it has ended, and says whether it has. */
bool child_reap(struct child *child);

void child_signal(const struct child *child, int number);

#endif
