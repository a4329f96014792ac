/* SPDX-License-Identifier: GPL-2.0 */
/* Turns events on and off: all of them or, on failure, none. */
#ifndef KTRAIL_ENABLE_H
#define KTRAIL_ENABLE_H

#include "control/choose.h"

#define ANY_CHANNEL (-1)

/*
 * Events that are already enabled in @channel stay so, with the new filter.
 * Optional ones that the kernel refuses are skipped, with a notice.
 */
int events_enable(struct session *session, __u32 channel,
		  const struct choices *choices);

/* A pattern that matches no enabled event is an error. */
int events_disable(struct session *session, int channel,
		   const struct channel *catalog,
		   const struct patterns *patterns);

#endif
