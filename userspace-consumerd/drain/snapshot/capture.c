// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "control/channel.h"
#include "drain/snapshot/capture.h"
#include "util/message.h"

static int map_ring(struct capture *capture, const struct session *session,
		    __u32 channel, __u32 cpu)
{
	int fd = device_open_stream(session->fd, channel, cpu);
	int err = fd;

	if (fd == -ENODEV)
		return 0;
	if (fd >= 0) {
		err = ring_view_map(&capture->rings[capture->count].mapping,
				    fd);
		close(fd);
	}
	if (err)
		return session_fail(session, err, "map the buffers of");
	capture->count++;
	return 0;
}

/* A channel that never ran is not in the schema, and holds nothing. */
static int map_rings(struct capture *capture, const struct session *session)
{
	const struct schema *schema = &capture->schema;
	int err = 0;

	capture->rings = calloc(schema->nr_channels * session->nr_cpu_ids + 1,
				sizeof(*capture->rings));
	if (!capture->rings)
		return fail_no_memory();
	for (size_t i = 0; i < schema->nr_channels; i++)
		for (__u32 cpu = 0; cpu < session->nr_cpu_ids && !err; cpu++)
			err = map_ring(capture, session, schema->channels[i].id,
				       cpu);
	return err;
}

/* Without private copies, a busy writer overtakes while the disk is written. */
static bool can_afford_copies(const struct capture *capture)
{
	__u64 size = 0;

	for (size_t i = 0; i < capture->count; i++)
		size += capture->rings[i].mapping.buffer_size;
	return size <= available_memory() / 2;
}

static int take_histories(struct capture *capture,
			  const struct session *session)
{
	bool running = session->status.state == KTRAIL_STATE_RUNNING;
	const struct ktrail_trigger_status *trigger = &capture->trigger;
	bool frozen = trigger->state == KTRAIL_TRIGGER_FROZEN;
	bool moving = running && !frozen;
	bool private = moving && can_afford_copies(capture);
	__u64 now = session_time(session);
	int err = 0;

	for (size_t i = 0; i < capture->count && !err; i++) {
		struct captured_ring *ring = &capture->rings[i];

		err = history_capture(&ring->history, &ring->mapping, private,
				      frozen ? trigger->time : NEVER);
		capture->newest = MAX(capture->newest,
				      ring->history.window.time);
	}
	if (frozen)
		capture->end = MIN(now, trigger->freeze_time);
	else
		capture->end = running ? now : capture->newest;
	return err;
}

int capture_take(struct capture *capture, const struct session *session)
{
	int err = session_read_schema(session, &capture->schema) ?:
			  map_rings(capture, session);

	err = err ?: session_trigger_status(session, &capture->trigger);
	err = err ?: take_histories(capture, session);
	/* Again, for the events that were enabled meanwhile. */
	return err ?: session_read_schema(session, &capture->schema);
}

void capture_find_channels(struct capture *capture)
{
	for (size_t i = 0; i < capture->count; i++) {
		struct captured_ring *ring = &capture->rings[i];

		ring->history.channel = schema_channel(
			&capture->schema, ring->mapping.control->channel);
	}
}

void capture_free(struct capture *capture)
{
	for (size_t i = 0; i < capture->count; i++) {
		history_free(&capture->rings[i].history);
		ring_view_unmap(&capture->rings[i].mapping);
	}
	free(capture->rings);
	schema_free(&capture->schema);
}
