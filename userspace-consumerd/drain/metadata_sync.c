// SPDX-License-Identifier: GPL-2.0
#include "drain/metadata_sync.h"
#include "output/metadata_file.h"

void metadata_sync_init(struct metadata_sync *sync,
			const struct session *session, struct trace_dir *dir)
{
	*sync = (struct metadata_sync){ .session = session, .dir = dir };
	pthread_mutex_init(&sync->lock, NULL);
}

void metadata_sync_free(struct metadata_sync *sync)
{
	schema_free(&sync->schema);
	pthread_mutex_destroy(&sync->lock);
}

int metadata_sync(struct metadata_sync *sync)
{
	int err;

	pthread_mutex_lock(&sync->lock);
	err = session_read_schema(sync->session, &sync->schema);
	if (!err && sync->written != sync->schema.size)
		err = trace_dir_write_metadata(sync->dir, &sync->schema);
	if (!err)
		sync->written = sync->schema.size;
	pthread_mutex_unlock(&sync->lock);
	return err;
}
