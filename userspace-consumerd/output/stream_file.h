/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One stream's file in a trace directory. It holds whole packets at all times,
 * and is framed so that readers can count every lost event.
 */
#ifndef KTRAIL_STREAM_FILE_H
#define KTRAIL_STREAM_FILE_H

#include <ktrail/abi.h>
#include <ktrail/ring.h>

#include "output/trace_dir.h"

#define STREAM_FILE_MAX_BATCH 64

struct stream_file {
	const struct trace_dir *dir;
	char name[KTRAIL_NAME_SIZE + sizeof("_4294967295")];
	int fd;
	__u64 size; /* other threads may load it atomically */
	/* The last packet's header; before there is one, just the identity. */
	struct ktrail_packet last;
};

/* Takes the stream's identity and next sequence number from @ring. */
int stream_file_open(struct stream_file *file, const struct trace_dir *dir,
		     const char *channel, const struct ktrail_ring *ring);
int stream_file_close(struct stream_file *file);

/*
 * Stores up to STREAM_FILE_MAX_BATCH closed packets, whose sizes the caller has
 * checked. If that fails, file->last is the last one that the file holds.
 */
int stream_file_append(struct stream_file *file,
		       const struct ktrail_packet *const *packets, int count);

/* Drops every packet stored so far. */
int stream_file_reset(struct stream_file *file);

/* Accounts for the losses up to a total of @lost at the time @now. */
int stream_file_finish(struct stream_file *file, __u64 lost, __u64 now);

/* Whether @packet's size is possible in a ring's slot of @slot_size bytes. */
bool packet_size_is_valid(const struct ktrail_packet *packet, size_t slot_size);

#endif
