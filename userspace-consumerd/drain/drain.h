/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's consumer: drains every stream into a trace directory. One thread
 * calls these functions; others, started here, move the packets.
 */
#ifndef KTRAIL_DRAIN_H
#define KTRAIL_DRAIN_H

#include "control/session.h"
#include "drain/options.h"

struct drain;

enum drain_wake {
	DRAIN_DEADLINE,
	DRAIN_INPUT,
	DRAIN_STOPPED, /* the session was stopped or destroyed */
};

struct drain_totals {
	__u64 bytes; /* in the stream files */
	__u64 lost; /* as those files report it */
	__u64 kept_events; /* in overwrite mode */
};

/* Attaches to @session and starts draining. NULL leaves no directory behind. */
struct drain *drain_open(struct session *session,
			 const struct drain_options *options);

/* Takes up the session's new streams, events and state. */
int drain_refresh(struct drain *drain);

/*
 * Tends the session until @fd has input or monotonic_ns() reaches @deadline.
 * Returns an enum drain_wake, or a negative errno.
 */
int drain_wait(struct drain *drain, int fd, __u64 deadline);

/* The size of the stream files so far. */
__u64 drain_bytes(const struct drain *drain);

/*
 * Completes the trace with all that was recorded up to now, and frees @drain.
 * After an error the trace is readable but ends early.
 */
int drain_finish(struct drain *drain, struct drain_totals *totals);

/* Removes the trace and frees @drain. */
void drain_abandon(struct drain *drain);

#endif
