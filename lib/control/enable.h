/* SPDX-License-Identifier: GPL-2.0 */
/* Turns events on and off: all of them or, on failure, none. */
#ifndef KTRAIL_ENABLE_H
#define KTRAIL_ENABLE_H

#include "lib/control/channel.h"
#include "lib/control/trigger.h"

#define ANY_CHANNEL (-1)

struct event_request {
	struct patterns events;
	bool default_events; /* if there are no patterns */
	const char *filter;
	struct trigger_options trigger;
	const char *channel; /* created if missing; NULL for the default */
	struct buffer_options buffer;
	__u64 data_size; /* of each read and write, or 0 */
	bool profile;
	__u64 sample_rate; /* or 0 */
	struct patterns roots; /* of --under */

	/* Adds the events and contexts that a reader of system calls needs. */
	bool is_for_reading;
	bool follows_descriptors; /* even for only some of the calls */
	bool is_of_new_command; /* so no older process needs describing */
};

/*
 * Events that are already enabled in the channel stay so, with the new filter.
 * Those of a glob that the kernel refuses are skipped, with a notice.
 */
int events_enable(struct session *session, struct event_request *request);

/*
 * Finds the mistakes in @request and enables nothing. @session keeps the probes and
 * functions that were named, so it is of no other use afterwards.
 */
int events_check(struct session *session, struct event_request *request);

/* In disable.c. A pattern that matches no enabled event is an error. */
int events_disable(struct session *session, int channel,
		   const struct channel *catalog,
		   const struct patterns *patterns);

#endif
