// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "control/channel.h"
#include "drain/drain.h"
#include "drain/workers.h"
#include "output/symbols.h"
#include "util/message.h"

struct drain {
	struct session *session;
	struct trace_dir dir;
	struct metadata_sync metadata;
	struct workers workers;
	/* Indexed by channel * nr_cpu_ids + cpu; NULL where there is no ring. */
	struct stream **streams;
	size_t nr_slots;
	__u32 nr_streams;
	__u64 flush_period;
	__u64 next_flush;
};

static bool overwrites(const struct drain *drain)
{
	return drain->session->status.flags & KTRAIL_SESSION_OVERWRITE;
}

static bool is_running(const struct drain *drain)
{
	return drain->session->status.state == KTRAIL_STATE_RUNNING;
}

static int add_stream(struct drain *drain, const struct ktrail_channel *channel,
		      __u32 cpu)
{
	size_t slot = (size_t)channel->id * drain->session->nr_cpu_ids + cpu;
	struct stream *stream;
	int err;

	if (drain->streams[slot])
		return 0;
	stream = malloc(sizeof(*stream));
	if (!stream)
		return fail_no_memory();
	err = stream_open(stream, &drain->metadata, channel, cpu);
	if (err) {
		free(stream);
		return err == -ENODEV ? 0 : err;
	}
	drain->streams[slot] = stream;
	drain->nr_slots = MAX(drain->nr_slots, slot + 1);
	drain->nr_streams++;

	/* An overwrite ring is read once, at the end. */
	return overwrites(drain) ? 0 :
				   workers_add_stream(&drain->workers, stream);
}

static int add_new_streams(struct drain *drain)
{
	const struct session *session = drain->session;
	int err = 0;

	if (drain->nr_streams >= session->status.nr_streams)
		return 0;
	for (__u32 id = 0; id < session->status.nr_channels && !err; id++) {
		struct ktrail_channel_status status;

		err = channel_status(session, id, &status);
		for (__u32 cpu = 0; cpu < session->nr_cpu_ids && !err; cpu++)
			err = add_stream(drain, &status.channel, cpu);
	}
	return err;
}

int drain_refresh(struct drain *drain)
{
	bool was_running = is_running(drain);
	int err = session_refresh(drain->session) ?: add_new_streams(drain);

	/*
	 * The start declares most events: write them now, not while the rings
	 * fill. Later ones can wait for a packet, so that a long run of them
	 * does not rewrite the file once for each.
	 */
	if (!err && is_running(drain) && !was_running)
		err = metadata_sync(&drain->metadata);
	return err;
}

/* Each stream takes two descriptors, and there may be thousands. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct drain *drain_open(struct session *session,
			 const struct drain_options *options)
{
	struct drain *drain = calloc(1, sizeof(*drain));
	struct stream **streams;

	streams = calloc((size_t)KTRAIL_MAX_CHANNELS * session->nr_cpu_ids,
			 sizeof(*streams));
	if (!drain || !streams) {
		fail_no_memory();
		goto free;
	}
	if (session_attach(session) ||
	    trace_dir_open(&drain->dir, options->directory))
		goto free;

	raise_file_limit();
	drain->session = session;
	drain->streams = streams;
	drain->flush_period = options->flush_period;
	drain->next_flush = monotonic_ns() + options->flush_period;
	metadata_sync_init(&drain->metadata, session, &drain->dir);
	if (workers_init(&drain->workers) || metadata_sync(&drain->metadata) ||
	    drain_refresh(drain)) {
		drain_abandon(drain);
		return NULL;
	}
	return drain;

free:
	free(streams);
	free(drain);
	return NULL;
}

static __u64 flush_deadline(const struct drain *drain)
{
	if (!drain->flush_period || overwrites(drain) || !is_running(drain))
		return NEVER;
	return drain->next_flush;
}

static int flush_streams(struct drain *drain)
{
	int err = 0;

	for (size_t i = 0; i < drain->nr_slots && !err; i++)
		if (drain->streams[i])
			err = stream_flush_lazily(drain->streams[i]);
	drain->next_flush = monotonic_ns() + drain->flush_period;
	return err;
}

static int poll_until(struct pollfd *fds, nfds_t count, __u64 deadline)
{
	__u64 now = monotonic_ns();
	__u64 left = MAX(deadline, now) - now;
	struct timespec timeout = { left / NS_PER_S, left % NS_PER_S };

	if (ppoll(fds, count, deadline == NEVER ? NULL : &timeout, NULL) < 0 &&
	    errno != EINTR)
		return fail(errno, "cannot wait for the session: %m");
	return 0;
}

int drain_wait(struct drain *drain, int fd, __u64 deadline)
{
	enum {
		INPUT,
		SESSION,
		WORKERS
	};

	while (drain->session->status.state < KTRAIL_STATE_STOPPED) {
		struct pollfd fds[] = {
			[INPUT] = { fd, POLLIN, 0 },
			[SESSION] = { drain->session->fd, POLLIN, 0 },
			[WORKERS] = { drain->workers.stop_fd, POLLIN, 0 },
		};
		int err = poll_until(fds, ARRAY_SIZE(fds),
				     MIN(deadline, flush_deadline(drain)));

		if (!err && fds[WORKERS].revents)
			err = workers_stop(&drain->workers);
		if (!err && fds[SESSION].revents)
			err = drain_refresh(drain);
		if (!err && monotonic_ns() >= flush_deadline(drain))
			err = flush_streams(drain);
		if (err)
			return err;
		if (fds[INPUT].revents)
			return DRAIN_INPUT;
		if (monotonic_ns() >= deadline)
			return DRAIN_DEADLINE;
	}
	return DRAIN_STOPPED;
}

__u64 drain_bytes(const struct drain *drain)
{
	__u64 bytes = 0;

	for (size_t i = 0; i < drain->nr_slots; i++)
		if (drain->streams[i])
			bytes += __atomic_load_n(&drain->streams[i]->file.size,
						 __ATOMIC_RELAXED);
	return bytes;
}

static void drain_free(struct drain *drain)
{
	for (size_t i = 0; i < drain->nr_slots; i++) {
		if (drain->streams[i])
			stream_close(drain->streams[i]);
		free(drain->streams[i]);
	}
	metadata_sync_free(&drain->metadata);
	trace_dir_close(&drain->dir);
	free(drain->streams);
	free(drain);
}

int drain_finish(struct drain *drain, struct drain_totals *totals)
{
	int err = 0;

	/* Unless they have failed, the threads take any last streams too. */
	if (drain->workers.stop_fd >= 0)
		err = drain_refresh(drain);
	err = workers_stop(&drain->workers) ?: err;

	/* One stream's error is no reason to give up the others. */
	*totals = (struct drain_totals){};
	for (size_t i = 0; i < drain->nr_slots; i++) {
		struct stream *stream = drain->streams[i];
		int ret;

		if (!stream)
			continue;
		if (overwrites(drain))
			ret = stream_finish_overwrite(stream);
		else
			ret = stream_finish_discard(stream, is_running(drain));
		err = err ?: ret;
		totals->bytes += stream->file.size;
		totals->lost += stream->file.last.events_discarded;
		totals->kept_events += stream->kept_events;
	}
	/* Declare also the events that never occurred. */
	if (!err)
		err = metadata_sync(&drain->metadata);
	if (!err)
		symbols_save(&drain->dir, &drain->metadata.schema);
	drain_free(drain);
	return err;
}

void drain_abandon(struct drain *drain)
{
	workers_stop(&drain->workers);
	trace_dir_remove(&drain->dir);
	drain_free(drain);
}
