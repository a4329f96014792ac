// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "drain/ring_copy.h"
#include "drain/stream.h"
#include "util/message.h"

#define FLUSH_PATIENCE_MS 5000

int stream_open(struct stream *stream, struct metadata_sync *metadata,
		const struct ktrail_channel *channel, __u32 cpu)
{
	int err;

	*stream = (struct stream){ .file.fd = -1, .metadata = metadata };
	stream->fd = device_open_stream(metadata->session->fd, channel->id,
					cpu);
	if (stream->fd == -ENODEV)
		return -ENODEV;

	err = stream->fd < 0 ? stream->fd :
			       ring_view_map(&stream->view, stream->fd);
	if (err) {
		fail(-err, "cannot map channel '%s' of CPU %u: %m",
		     channel->name, cpu);
	} else {
		stream->next = stream->view.control->consumed;
		err = stream_file_open(&stream->file, metadata->dir,
				       channel->name, stream->view.control);
	}
	if (!err)
		return 0;
	stream_close(stream);
	return err == -ENODEV ? -EIO : err;
}

void stream_close(struct stream *stream)
{
	stream_file_close(&stream->file);
	ring_view_unmap(&stream->view);
	if (stream->fd >= 0)
		close(stream->fd);
}

static int stream_fail(const struct stream *stream, int err, const char *action)
{
	return fail(-err, "cannot %s stream %s: %m", action, stream->file.name);
}

/* The writer leaves these packets alone until they are released. */
static int drain_batch(struct stream *stream, int count)
{
	const struct ktrail_packet *packets[STREAM_FILE_MAX_BATCH];
	const struct stream_file *file = &stream->file;
	int err, release_err;

	for (int i = 0; i < count; i++) {
		packets[i] = ring_view_packet(&stream->view, stream->next + i);
		if (!packet_size_is_valid(packets[i], stream->view.packet_size))
			return stream_fail(stream, -EBADMSG, "read");
	}
	err = stream_file_append(&stream->file, packets, count);

	/* After an error too, release just what the file holds. */
	stream->next = file->last.packet_seq_num + 1;
	release_err = device_consume(stream->fd, stream->next);
	if (release_err)
		return stream_fail(stream, release_err, "release packets of");
	return err;
}

int stream_drain(struct stream *stream)
{
	const struct ring_view *view = &stream->view;
	__u64 end = ring_view_commit(view) / view->packet_size;
	/* A quarter at a time, so that the writer gets room back early. */
	__u64 batch = MIN(howmany(view->buffer_size / view->packet_size, 4),
			  STREAM_FILE_MAX_BATCH);
	int err = 0;

	if (stream->next < end)
		err = metadata_sync(stream->metadata);
	while (!err && stream->next < end)
		err = drain_batch(stream, MIN(end - stream->next, batch));
	stream->failed = err;
	return err;
}

static int flush(struct stream *stream, __u32 flags, __u64 *end)
{
	int err = device_flush(stream->fd, flags, end);

	/* A session that has just been destroyed has no open packet. */
	if (err == -EIDRM)
		return 0;
	return err ? stream_fail(stream, err, "flush") : 0;
}

int stream_flush_lazily(struct stream *stream)
{
	__u64 end;

	return flush(stream, KTRAIL_FLUSH_LAZY, &end);
}

/* A flush that lands inside a write is published when that write ends. */
static int drain_until(struct stream *stream, __u64 end)
{
	struct pollfd ready = { .fd = stream->fd, .events = POLLIN };
	int err = stream_drain(stream);

	while (!err && stream->next < end) {
		if (!poll(&ready, 1, FLUSH_PATIENCE_MS))
			return stream_fail(stream, -ETIMEDOUT, "flush");
		err = stream_drain(stream);
	}
	return err;
}

int stream_finish_discard(struct stream *stream, bool running)
{
	/* Before the flush: later losses lie beyond the end of this trace. */
	__u64 lost = ring_view_lost(&stream->view);
	__u64 end = 0;
	int err = stream->failed ? -EIO : 0;

	if (!err && running)
		err = flush(stream, 0, &end);
	if (!err)
		err = drain_until(stream, end);
	if (!err)
		err = stream_file_finish(&stream->file, lost, monotonic_ns());
	return stream_file_close(&stream->file) ?: err;
}

int stream_finish_overwrite(struct stream *stream)
{
	const struct channel *channel;
	struct ring_window window;
	int err;

	ring_window_take(&stream->view, &window);
	err = metadata_sync(stream->metadata);
	/* A channel that never ran is not in the table, and holds nothing. */
	channel = schema_channel(&stream->metadata->schema,
				 stream->view.control->channel);
	if (!err && channel)
		err = ring_copy_to_file(&stream->view, &window, channel,
					&stream->file, &stream->kept_events);
	return stream_file_close(&stream->file) ?: err;
}
