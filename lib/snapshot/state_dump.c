// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/control/session.h"
#include "lib/snapshot/ring_view.h"
#include "lib/snapshot/state_dump.h"
#include "lib/trace/event_name.h"
#include "lib/util/message.h"
#include "metadata/walk.h"

#define PREFIX "lttng_statedump_"
#define FIRST_BUFFER_SIZE (256 << 10)
#define LAST_BUFFER_SIZE (256 << 20)

static const char *const parts[] = {
	PREFIX "start",	       PREFIX "process_state",
	PREFIX "block_device", PREFIX "network_interface",
	PREFIX "end",	       MAPPING_EVENT,
};

/* An event's id in the snapshot, which fits the compact header; or -1. */
static int snapshot_id_of(const struct event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (!strcmp(event->name, parts[i]))
			return i;
	return -1;
}

/*
 * The dump is dated before the history. A task that is runnable now would seem to
 * have waited for a CPU ever since, so it is given as waiting for something else.
 */
static void hide_runnable_status(const struct event *event, char *payload)
{
	enum {
		WAIT_FORK = 1,
		WAIT_CPU = 2,
		WAIT = 5
	};

	for (__u32 i = 0; i < event->payload.nr_children; i++) {
		const struct field *field = &event->payload.children[i];
		__s32 status;

		if (strcmp(field->name, "status"))
			continue;
		memcpy(&status, payload + field->offset / 8, sizeof(status));
		if (status == WAIT_FORK || status == WAIT_CPU)
			status = WAIT;
		memcpy(payload + field->offset / 8, &status, sizeof(status));
	}
}

static int add_record(struct state_dump *state,
		      const struct ktrail_packet *packet,
		      const struct walk_record *record)
{
	size_t begin = record->payload_begin / 8, size = record->end - begin;
	struct own_stream *stream = &state->stream;
	int err;

	/* With ABI 1.0 the session runs, and gets the marks. */
	if (snapshot_id_of(record->event) < 0)
		return 0;
	state->events++;
	err = own_stream_add(stream, snapshot_id_of(record->event),
			     (const char *)packet + begin, size);
	if (!err)
		hide_runnable_status(record->event, (char *)stream->packet +
							    stream->size -
							    size);
	return err;
}

static int add_packet(struct state_dump *state,
		      const struct ktrail_packet *packet)
{
	struct walk_record record;
	struct walk walk;
	int ret;

	walk_init(&walk, state->schema.channels, packet,
		  packet_content_bytes(packet));
	while ((ret = walk_next(&walk, &record)) > 0) {
		ret = add_record(state, packet, &record);
		if (ret)
			break;
	}
	return ret;
}

/* Returns -ENOBUFS if the dump did not fit. */
static int add_ring(struct state_dump *state, const struct session *session,
		    __u32 cpu)
{
	int fd = device_open_stream(session->fd, 0, cpu);
	struct ring_view view;
	__u64 end;
	int err;

	if (fd < 0)
		return fd == -ENODEV ? 0 : fd;
	err = ring_view_map(&view, fd);
	close(fd);
	if (err)
		return err;
	if (ring_view_lost(&view))
		err = -ENOBUFS;
	end = ring_view_commit(&view) / view.packet_size;
	for (__u64 next = KTRAIL_FIRST_SEQUENCE; next < end && !err; next++)
		err = add_packet(state, ring_view_packet(&view, next));
	ring_view_unmap(&view);
	return err;
}

static int run_dump(const struct state_dump *state,
		    const struct session *session, __u64 buffer_size)
{
	struct ktrail_channel channel = { .name = "state",
					  .buffer_size = buffer_size };
	int err = device_add_channel(session->fd, &channel);

	for (size_t i = 0; i < ARRAY_SIZE(parts) && !err; i++)
		if (state->wants_mappings || strcmp(parts[i], MAPPING_EVENT))
			err = device_enable(session->fd, channel.id, parts[i]);
	err = err ?: device_start(session->fd);
	/* A module of ABI 1.0 gives an ordinary session, which runs on. */
	if (!err && !session->abi_minor)
		err = device_stop(session->fd);
	return err;
}

/* With ABI 1.0 every CPU has a ring. Staying on one keeps the records in order. */
static int dump_on_this_cpu(const struct state_dump *state,
			    const struct session *session, __u64 buffer_size)
{
	cpu_set_t before, one;
	bool pinned;
	int err;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	pinned = !sched_getaffinity(0, sizeof(before), &before) &&
		 !sched_setaffinity(0, sizeof(one), &one);
	err = run_dump(state, session, buffer_size);
	if (pinned)
		sched_setaffinity(0, sizeof(before), &before);
	return err;
}

static int try_take(struct state_dump *state, __u64 buffer_size)
{
	const struct session_options options = { .state_only = true };
	struct session session;
	int err = session_create_transient(&session, "snapshot", &options);

	if (err)
		return err;
	err = dump_on_this_cpu(state, &session, buffer_size) ?:
		      session_read_schema(&session, &state->schema);
	for (__u32 cpu = 0; cpu < session.nr_cpu_ids && !err; cpu++)
		err = add_ring(state, &session, cpu);
	session_close(&session);
	return err;
}

static bool declares_mappings(const struct schema *schema)
{
	for (size_t i = 0; i < schema->nr_channels; i++)
		for (size_t j = 0; j < schema->channels[i].nr_events; j++)
			if (!strcmp(schema->channels[i].events[j].name,
				    MAPPING_EVENT))
				return true;
	return false;
}

void state_dump_take(struct state_dump *state, const struct schema *snapshot)
{
	int err = -ENOBUFS;

	for (__u64 size = FIRST_BUFFER_SIZE;
	     err == -ENOBUFS && size <= LAST_BUFFER_SIZE; size *= 4) {
		state->wants_mappings = declares_mappings(snapshot);
		err = try_take(state, size);
		if (err)
			state_dump_free(state);
	}
	if (err)
		notice("the snapshot has no state dump: %s", strerror(-err));
}

void state_dump_declare(struct state_dump *state, struct schema *schema)
{
	const struct channel *dumped = state->schema.channels;
	struct event events[ARRAY_SIZE(parts)];
	const char *fault;
	size_t count = 0;

	if (!state->events)
		return;
	for (size_t i = 0; i < dumped->nr_events && count < ARRAY_SIZE(events);
	     i++) {
		events[count] = dumped->events[i];
		events[count].id = snapshot_id_of(&dumped->events[i]);
		count += snapshot_id_of(&dumped->events[i]) >= 0;
	}
	fault = own_stream_declare(&state->stream, schema, "state", events,
				   count);
	if (fault)
		notice("the snapshot has no state dump: %s", fault);
}

void state_dump_free(struct state_dump *state)
{
	schema_free(&state->schema);
	own_stream_free(&state->stream);
	*state = (struct state_dump){};
}
