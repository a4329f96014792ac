/* SPDX-License-Identifier: GPL-2.0 */
/* The session of the always-on recorder, in the steps that its unit runs. */
#ifndef KTRAIL_RECORDER_H
#define KTRAIL_RECORDER_H

#include "tools/service/config.h"

#define RECORDER_SESSION "flight-recorder"

/* Checks the events, triggers and contexts, and names the line of each mistake. */
int recorder_check(const struct config *config);

int recorder_start(const struct config *config);

/* Saves the snapshots of triggers and SIGUSR1, until it is told to end. */
int recorder_watch(const struct config *config);

/* Leaves nothing for the next boot to recover. There may be no session. */
int recorder_stop(void);

#endif
