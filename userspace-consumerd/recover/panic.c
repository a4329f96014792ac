// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include <ktrail/ctf.h>

#include "output/stream_file.h"
#include "recover/durable.h"
#include "recover/panic.h"
#include "util/message.h"

void panic_take(struct panic_note *note, const struct dead_ring *ring)
{
	const struct ktrail_panic *panic = &ring->control.panic;
	size_t length = strnlen(panic->message, sizeof(panic->message) - 1);

	if (!panic->time || panic->time >= MAX_TIME)
		return;
	*note = (struct panic_note){ .panic.time = panic->time,
				     .cpu = ring->cpu };
	while (length && panic->message[length - 1] == '\n')
		length--;
	for (size_t i = 0; i < length; i++) {
		char c = panic->message[i];

		note->panic.message[i] = c >= ' ' && c <= '~' ? c : '?';
	}
}

/* In a channel of its own, since the others may want a context with it. */
static const char *declare(struct schema *schema, struct channel *channel)
{
	struct field *message = pool_alloc(&schema->pool, 1, sizeof(*message));
	const struct event event = {
		.name = "kernel_panic",
		.payload = { .kind = KTRAIL_FIELD_STRUCT,
			     .nr_children = 1,
			     .children = message },
	};
	const char *fault;

	if (!message)
		return "out of memory";
	*message = (struct field){ .kind = KTRAIL_FIELD_STRING,
				   .name = "message" };
	fault = schema_add_own_channel(schema, "panic");
	if (fault)
		return fault;
	*channel = schema->channels[schema->nr_channels - 1];
	return schema_add_event(schema, channel->id, &event);
}

int panic_write(const struct panic_note *note, struct schema *schema,
		const struct trace_dir *dir)
{
	struct {
		struct ktrail_packet header;
		char record[KTRAIL_COMPACT1 + sizeof(note->panic.message)];
	} packet;
	const struct ktrail_packet *header = &packet.header;
	struct stream_file file;
	struct channel channel;
	const char *fault;
	char *end;
	int err;

	fault = declare(schema, &channel);
	if (fault) {
		notice("the panic is left out of the trace: %s", fault);
		return 0;
	}
	err = stream_file_create(&file, dir, schema, &channel, note->cpu);
	if (err)
		return err;

	end = ktrail_put_header(packet.record, KTRAIL_COMPACT1, 0,
				note->panic.time);
	end = stpcpy(end, note->panic.message) + 1;
	packet.header = file.last;
	packet.header.packet_seq_num = KTRAIL_FIRST_SEQUENCE;
	packet.header.timestamp_begin = note->panic.time;
	packet.header.timestamp_end = note->panic.time;
	packet.header.content_size = 8 * (end - (char *)&packet);
	packet.header.packet_size = packet.header.content_size;
	return durable_stream_close(&file,
				    stream_file_append(&file, &header, 1));
}
