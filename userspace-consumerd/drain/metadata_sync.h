/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a trace's metadata in step with a live session, from any thread. */
#ifndef KTRAIL_METADATA_SYNC_H
#define KTRAIL_METADATA_SYNC_H

#include <pthread.h>

#include "control/session.h"
#include "output/trace_dir.h"

struct metadata_sync {
	const struct session *session;
	struct trace_dir *dir;
	pthread_mutex_t lock; /* guards what follows, and the metadata file */
	struct schema schema;
	size_t written; /* how much of the table the file covers */
};

void metadata_sync_init(struct metadata_sync *sync,
			const struct session *session, struct trace_dir *dir);
void metadata_sync_free(struct metadata_sync *sync);

/*
 * An event is in the table before any ring holds it. So on return, the file
 * declares every event below any commit position loaded before the call.
 */
int metadata_sync(struct metadata_sync *sync);

#endif
