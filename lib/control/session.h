/* SPDX-License-Identifier: GPL-2.0 */
/* A session in the kernel, with messages for what can go wrong. */
#ifndef KTRAIL_SESSION_H
#define KTRAIL_SESSION_H

#include "lib/control/device.h"
#include "metadata/model.h"

struct session {
	int fd;
	__u32 nr_cpu_ids;
	__u32 abi_minor; /* of the module that is loaded */
	struct ktrail_status status; /* as of the last session_refresh() */
	/* For a session of another machine, whose fd is -1: its schema table. */
	const char *received_table;
	size_t received_size;
};

struct session_options {
	/* Each of these stands for a KTRAIL_SESSION_* flag. */
	bool overwrite;
	bool transient;
	bool own_syscalls;
	bool persistent;
	bool replace;
	bool cycles;
	/* Flags that are left out for a module of ABI 1.0. */
	bool spare;
	bool state_only;
	enum metadata_format format; /* 0 for the default */
	const char *tracer_name; /* NULL for the default */
};

/* The new session has no channel yet. */
int session_create(struct session *session, const char *name,
		   const struct session_options *options);
/* The same for one that ends when it is closed. Its name is "@purpose-PID". */
int session_create_transient(struct session *session, const char *purpose,
			     const struct session_options *options);
int session_open(struct session *session, const char *name);
/* As session_open(), but a missing session gives -ENOENT and no message. */
int session_try_open(struct session *session, const char *name);
void session_close(struct session *session);

/*
 * Reads the status again. That also rearms poll() on the descriptor, so only
 * the thread that polls may call this.
 */
int session_refresh(struct session *session);

int session_start(struct session *session);
int session_stop(struct session *session);
int session_destroy(struct session *session);
int session_attach(struct session *session);

/* States which program is recorded. A module of ABI 1.0 does without it. */
int session_set_command(struct session *session, pid_t pid, char *const *argv);

/* The timestamp that an event would get now. */
__u64 session_time(const struct session *session);

int session_trigger_status(const struct session *session,
			   struct ktrail_trigger_status *status);
/* Gives up a trigger's history, if there is one, and arms it again. */
int session_rearm(struct session *session, __u64 cool_down);

/* Waits a short while for the consumer of a stopped session to finish. */
int session_await_consumer(struct session *session);

/* Adds to @schema whatever the session's table has gained. */
int session_read_schema(const struct session *session, struct schema *schema);

/* These return the length of an array that the caller frees. */
ssize_t session_list(struct ktrail_name **names);
ssize_t session_list_events(const struct session *session,
			    struct ktrail_event_status **events);

/* Reports that @action, as in "start", failed with the negative errno @err. */
int session_fail(const struct session *session, int err, const char *action);

/* @kind is "session" or "channel". */
int session_check_name(const char *kind, const char *name);

#endif
