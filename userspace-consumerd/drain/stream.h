/* SPDX-License-Identifier: GPL-2.0 */
/* One ring and the file that it drains into. */
#ifndef KTRAIL_STREAM_H
#define KTRAIL_STREAM_H

#include "drain/metadata_sync.h"
#include "drain/ring_view.h"
#include "output/stream_file.h"

struct stream {
	int fd;
	struct ring_view view;
	struct stream_file file;
	struct metadata_sync *metadata;
	__u64 next; /* the first packet not yet stored */
	__u64 kept_events; /* set by stream_finish_overwrite() */
	bool failed; /* it has reported an error, and stores no more */
};

/* Returns -ENODEV, without a message, if that CPU has no ring yet. */
int stream_open(struct stream *stream, struct metadata_sync *metadata,
		const struct ktrail_channel *channel, __u32 cpu);
void stream_close(struct stream *stream);

/* Discard mode: stores and releases the packets that are closed now. */
int stream_drain(struct stream *stream);

/* Discard mode: closes the open packet, unless the CPU is idle. */
int stream_flush_lazily(struct stream *stream);

/* These store all that was recorded up to now, and close the file. */
int stream_finish_discard(struct stream *stream, bool running);
int stream_finish_overwrite(struct stream *stream);

#endif
