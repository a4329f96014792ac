/* SPDX-License-Identifier: GPL-2.0 */
/* Limits a session to some CPUs, processes or a cgroup. */
#ifndef KTRAIL_SCOPE_H
#define KTRAIL_SCOPE_H

#include "control/session.h"

/* Zeroes set no limit. */
struct scope_options {
	struct number_list {
		__u32 *items; /* for free() */
		__u32 count;
	} pids, cpus;
	const char *cgroup;
	bool follow;
};

/* Adds the numbers of a list such as 0,2-5, which is the value of @option. */
int number_list_parse(struct number_list *list, const char *option,
		      const char *text);
int number_list_add(struct number_list *list, __u32 number);

int scope_apply(struct session *session, const struct scope_options *options);

#endif
