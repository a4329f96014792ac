// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "control/device.h"
#include "util/message.h"

static int call(int fd, unsigned long request, void *argument)
{
	int ret = TEMP_FAILURE_RETRY(ioctl(fd, request, argument));

	return ret < 0 ? -errno : ret;
}

static int put_name(char *to, size_t size, const char *name)
{
	return (size_t)snprintf(to, size, "%s", name) < size ? 0 :
							       -ENAMETOOLONG;
}

static int explain_open(const char *path, int error)
{
	const char *why;

	if (error == ENOENT && !access("/sys/module/ktrail", F_OK))
		why = "the module is loaded but the file is missing; mount devtmpfs on /dev";
	else if (error == ENOENT || error == ENODEV || error == ENXIO)
		why = "the ktrail module is not loaded; run 'modprobe ktrail' or 'insmod ktrail.ko' as root";
	else if ((error == EACCES || error == EPERM) && geteuid())
		why = "permission denied; tracing the kernel needs root, so use sudo";
	else if (error == EACCES || error == EPERM)
		why = "permission denied; root needs its full capabilities, and /sys/kernel/security/lockdown must not say [confidentiality]";
	else
		why = strerror(error);
	return fail(error, "cannot open %s: %s", path, why);
}

int device_open(struct ktrail_version *version)
{
	int fd = open(KTRAIL_DEVICE, O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		return explain_open(KTRAIL_DEVICE, errno);
	err = call(fd, KTRAIL_IOC_VERSION, version);
	if (err)
		fail(-err, "%s is not ktrail's device: %m", KTRAIL_DEVICE);
	else if (version->abi_major != KTRAIL_ABI_MAJOR)
		err = fail(
			EPROTO,
			"the module has ABI %u and this program ABI %u; install both from one release",
			version->abi_major, KTRAIL_ABI_MAJOR);
	if (!err)
		return fd;
	close(fd);
	return err;
}

int device_mark(const char *text, size_t size)
{
	int fd = open(KTRAIL_MARK_DEVICE, O_WRONLY | O_CLOEXEC);
	int err = 0;

	if (fd < 0)
		return explain_open(KTRAIL_MARK_DEVICE, errno);
	if (write(fd, text, size) < 0)
		err = fail(errno, "cannot write to %s: %m", KTRAIL_MARK_DEVICE);
	close(fd);
	return err;
}

ssize_t device_read_table(int fd, enum device_table table, size_t offset,
			  void **data)
{
	static const unsigned long requests[] = {
		[TABLE_CATALOG] = KTRAIL_IOC_CATALOG,
		[TABLE_SESSIONS] = KTRAIL_IOC_LIST_SESSIONS,
		[TABLE_SCHEMA] = KTRAIL_IOC_SCHEMA,
		[TABLE_EVENTS] = KTRAIL_IOC_LIST_EVENTS,
		[TABLE_CONTEXTS] = KTRAIL_IOC_CONTEXTS,
	};
	size_t room = 0;

	*data = NULL;
	/* A table can change between calls, so take it from a single one. */
	for (;;) {
		struct ktrail_read part = {
			.data = (unsigned long)*data,
			.offset = offset,
			.size = room,
		};
		int err = call(fd, requests[table], &part);

		if (!err && part.total <= offset + room)
			return part.size;
		free(*data);
		*data = NULL;
		if (err)
			return err;
		/* The slack lets us catch up with a table that is growing. */
		room = 2 * (part.total - offset);
		*data = malloc(room);
		if (!*data)
			return -ENOMEM;
	}
}

int device_create(int fd, const char *name, __u32 flags)
{
	struct ktrail_create create = { .flags = flags };

	return put_name(create.name, sizeof(create.name), name) ?:
		       call(fd, KTRAIL_IOC_CREATE, &create);
}

int device_bind(int fd, const char *name)
{
	struct ktrail_name session = {};

	return put_name(session.name, sizeof(session.name), name) ?:
		       call(fd, KTRAIL_IOC_OPEN, &session);
}

int device_status(int fd, struct ktrail_status *status)
{
	return call(fd, KTRAIL_IOC_STATUS, status);
}

int device_set(int fd, const char *key, const char *value)
{
	struct ktrail_setting setting = {};

	if (put_name(setting.key, sizeof(setting.key), key) ||
	    put_name(setting.value, sizeof(setting.value), value))
		return -ENAMETOOLONG;
	return call(fd, KTRAIL_IOC_SET, &setting);
}

int device_add_channel(int fd, struct ktrail_channel *channel)
{
	return call(fd, KTRAIL_IOC_ADD_CHANNEL, channel);
}

int device_channel_status(int fd, __u32 id,
			  struct ktrail_channel_status *status)
{
	*status = (struct ktrail_channel_status){ .channel.id = id };
	return call(fd, KTRAIL_IOC_CHANNEL_STATUS, status);
}

static int call_with_event(int fd, unsigned long request, __u32 channel,
			   const char *event)
{
	struct ktrail_enable enable = { .channel = channel };

	return put_name(enable.name, sizeof(enable.name), event) ?:
		       call(fd, request, &enable);
}

int device_enable(int fd, __u32 channel, const char *event)
{
	return call_with_event(fd, KTRAIL_IOC_ENABLE, channel, event);
}

int device_disable(int fd, __u32 channel, const char *event)
{
	return call_with_event(fd, KTRAIL_IOC_DISABLE, channel, event);
}

int device_enable_with(int fd, const char *event, struct ktrail_enable *request)
{
	return put_name(request->name, sizeof(request->name), event) ?:
		       call(fd, KTRAIL_IOC_ENABLE, request);
}

int device_define(int fd, struct ktrail_define *define)
{
	return call(fd, KTRAIL_IOC_DEFINE, define);
}

int device_scope(int fd, struct ktrail_scope *scope)
{
	return call(fd, KTRAIL_IOC_SCOPE, scope);
}

int device_start(int fd)
{
	return call(fd, KTRAIL_IOC_START, NULL);
}

int device_stop(int fd)
{
	return call(fd, KTRAIL_IOC_STOP, NULL);
}

int device_destroy(int fd)
{
	return call(fd, KTRAIL_IOC_DESTROY, NULL);
}

int device_statedump(int fd)
{
	return call(fd, KTRAIL_IOC_STATEDUMP, NULL);
}

int device_attach(int fd)
{
	return call(fd, KTRAIL_IOC_ATTACH, NULL);
}

int device_open_stream(int fd, __u32 channel, __u32 cpu)
{
	struct ktrail_open_stream stream = { .channel = channel, .cpu = cpu };

	return call(fd, KTRAIL_IOC_OPEN_STREAM, &stream);
}

int device_trigger_status(int fd, struct ktrail_trigger_status *status)
{
	return call(fd, KTRAIL_IOC_TRIGGER_STATUS, status);
}

int device_time(int fd, __u64 *now)
{
	return call(fd, KTRAIL_IOC_TIME, now);
}

int device_rearm(int fd, __u64 cool_down)
{
	return call(fd, KTRAIL_IOC_REARM, &cool_down);
}

int device_region(int fd, struct ktrail_region *region)
{
	return call(fd, KTRAIL_IOC_REGION, region);
}

ssize_t device_read_region(int fd, __u64 offset, void *data, size_t size)
{
	struct ktrail_read part = {
		.data = (unsigned long)data,
		.offset = offset,
		.size = size,
	};
	int err = call(fd, KTRAIL_IOC_READ_REGION, &part);

	return err ?: (ssize_t)part.size;
}

int device_region_saved(int fd)
{
	return call(fd, KTRAIL_IOC_REGION_SAVED, NULL);
}

int device_consume(int stream_fd, __u64 sequence)
{
	return call(stream_fd, KTRAIL_IOC_CONSUME, &sequence);
}

int device_flush(int stream_fd, __u32 flags, __u64 *sequence)
{
	struct ktrail_flush flush = { .flags = flags };
	int err = call(stream_fd, KTRAIL_IOC_FLUSH, &flush);

	*sequence = flush.sequence;
	return err;
}
