// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "serialize.h"

/* The first pass has no data, and only measures. */
struct writer {
	__u8 *data;
	size_t size;
	size_t next_node;
};

static size_t extend(struct writer *writer, size_t size, size_t align)
{
	size_t offset = roundup(writer->size, align);

	writer->size = offset + size;
	return offset;
}

static void fill(struct writer *writer, size_t offset, const void *data,
		 size_t size)
{
	if (writer->data)
		memcpy(writer->data + offset, data, size);
}

static __u32 put_text(struct writer *writer, const char *text)
{
	size_t offset;

	if (!text)
		return 0;
	offset = extend(writer, strlen(text) + 1, 1);
	fill(writer, offset, text, strlen(text));
	return offset;
}

static __u32 put_labels(struct writer *writer, const struct field *field)
{
	struct ktrail_label_node node = {};
	size_t offset;

	if (!field->nr_labels)
		return 0;
	offset = extend(writer, field->nr_labels * sizeof(node), 8);
	for (__u32 i = 0; i < field->nr_labels; i++) {
		node.low = field->labels[i].low;
		node.high = field->labels[i].high;
		node.name = put_text(writer, field->labels[i].name);
		fill(writer, offset + i * sizeof(node), &node, sizeof(node));
	}
	return offset;
}

static __u32 count_nodes(const struct field *parent)
{
	__u32 count = parent->nr_children;

	for (__u32 i = 0; i < parent->nr_children; i++)
		count += count_nodes(&parent->children[i]);
	return count;
}

static void put_nodes(struct writer *writer, const struct field *parent)
{
	for (__u32 i = 0; i < parent->nr_children; i++) {
		const struct field *field = &parent->children[i];
		struct ktrail_field_node node = {
			.kind = field->kind,
			.flags = field->flags,
			.bits = field->bits,
			.align = field->bits ? field->align : 0,
			.base = field->base,
			.nr_children = field->nr_children,
			.length = field->length,
			.nr_labels = field->nr_labels,
		};

		node.name = put_text(writer, field->name);
		node.ref = put_text(writer, field->ref);
		node.labels = put_labels(writer, field);
		fill(writer, writer->next_node, &node, sizeof(node));
		writer->next_node += sizeof(node);
		put_nodes(writer, field);
	}
}

static void put_event(struct writer *writer, const struct event *event)
{
	struct ktrail_event_record fixed = {
		.record.kind = KTRAIL_RECORD_EVENT,
		.fields.nr_nodes = count_nodes(&event->payload),
	};

	writer->size = sizeof(fixed);
	fixed.fields.nodes = extend(
		writer,
		fixed.fields.nr_nodes * sizeof(struct ktrail_field_node), 8);
	writer->next_node = fixed.fields.nodes;
	put_nodes(writer, &event->payload);
	fixed.name = put_text(writer, event->name);
	fixed.record.size = extend(writer, 0, 8);
	fill(writer, 0, &fixed, sizeof(fixed));
}

struct ktrail_event_record *serialize_event(const struct event *event,
					    struct pool *pool)
{
	struct ktrail_event_record *record;
	size_t skip = sizeof(record->record.crc);
	struct writer writer = {};

	put_event(&writer, event);
	record = pool_alloc(pool, 1, writer.size);
	if (!record)
		return NULL;
	writer.data = (__u8 *)record;
	put_event(&writer, event);
	record->record.crc = crc32(0, writer.data + skip, writer.size - skip);
	return record;
}
