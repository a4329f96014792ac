// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "output/stream_file.h"

bool packet_size_is_valid(const struct ktrail_packet *packet, size_t slot_size)
{
	__u64 bits = packet->packet_size;

	return bits == packet->content_size && bits % 8 == 0 &&
	       bits / 8 >= sizeof(*packet) && bits / 8 <= slot_size;
}

int stream_file_open(struct stream_file *file, const struct trace_dir *dir,
		     const char *channel, const struct ktrail_ring *ring)
{
	*file = (struct stream_file){ .dir = dir };
	file->last = (struct ktrail_packet){
		.magic = KTRAIL_PACKET_MAGIC,
		.stream_id = ring->channel,
		.stream_instance_id = ring->cpu,
		.packet_seq_num = ring->consumed - 1,
		.cpu_id = ring->cpu,
	};
	memcpy(file->last.uuid, ring->uuid, sizeof(ring->uuid));
	snprintf(file->name, sizeof(file->name), "%s_%u", channel, ring->cpu);
	file->fd = trace_dir_create_file(dir, file->name);
	return MIN(file->fd, 0);
}

int stream_file_close(struct stream_file *file)
{
	int fd = file->fd;

	file->fd = -1;
	/* A network file system may report a failed write only now. */
	if (fd >= 0 && close(fd))
		return trace_dir_fail(file->dir, file->name, errno);
	return 0;
}

static void set_size(struct stream_file *file, __u64 size)
{
	__atomic_store_n(&file->size, size, __ATOMIC_RELAXED);
}

static int cut(struct stream_file *file, __u64 size)
{
	if (ftruncate(file->fd, size))
		return trace_dir_fail(file->dir, file->name, errno);
	set_size(file, size);
	return 0;
}

/* Half a packet would make Babeltrace 2 refuse the whole trace. */
static void keep_whole_packets(struct stream_file *file,
			       const struct ktrail_packet *const *packets,
			       int count)
{
	off_t written = lseek(file->fd, 0, SEEK_END);
	off_t size = file->size;

	for (int i = 0; i < count; i++) {
		off_t next = size + packets[i]->packet_size / 8;

		if (next > written)
			break;
		size = next;
		file->last = *packets[i];
	}
	cut(file, size);
}

static int store(struct stream_file *file,
		 const struct ktrail_packet *const *packets, int count)
{
	struct iovec parts[STREAM_FILE_MAX_BATCH];
	__u64 size = file->size;
	int err;

	for (int i = 0; i < count; i++) {
		parts[i].iov_base = (void *)packets[i];
		parts[i].iov_len = packets[i]->packet_size / 8;
		size += parts[i].iov_len;
	}
	err = trace_dir_write(file->dir, file->name, file->fd, parts, count,
			      file->size);
	if (err) {
		keep_whole_packets(file, packets, count);
		return err;
	}
	file->last = *packets[count - 1];
	set_size(file, size);
	return 0;
}

static struct ktrail_packet empty_like(const struct ktrail_packet *model)
{
	struct ktrail_packet packet = *model;

	packet.content_size = 8 * sizeof(packet);
	packet.packet_size = packet.content_size;
	return packet;
}

/* Readers report the rise from one packet to the next, so start from zero. */
static int store_baseline(struct stream_file *file,
			  const struct ktrail_packet *first)
{
	struct ktrail_packet baseline = empty_like(first);
	const struct ktrail_packet *packet = &baseline;

	baseline.timestamp_end = baseline.timestamp_begin;
	baseline.packet_seq_num--;
	baseline.events_discarded = 0;
	return store(file, &packet, 1);
}

int stream_file_append(struct stream_file *file,
		       const struct ktrail_packet *const *packets, int count)
{
	int err = 0;

	if (!count)
		return 0;
	if (!file->size && packets[0]->events_discarded)
		err = store_baseline(file, packets[0]);
	return err ?: store(file, packets, count);
}

int stream_file_reset(struct stream_file *file)
{
	file->last.events_discarded = 0;
	return cut(file, 0);
}

int stream_file_finish(struct stream_file *file, __u64 lost, __u64 now)
{
	struct ktrail_packet tail = empty_like(&file->last);
	const struct ktrail_packet *packet = &tail;

	if (lost <= tail.events_discarded)
		return 0;
	tail.timestamp_begin = file->size ? tail.timestamp_end : now;
	tail.timestamp_end = MAX(tail.timestamp_end, now);
	tail.packet_seq_num++;
	tail.events_discarded = lost;
	return stream_file_append(file, &packet, 1);
}
