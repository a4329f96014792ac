/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that test the device. They need only libc and the UAPI. */
#ifndef KTRAIL_ABI_TEST_H
#define KTRAIL_ABI_TEST_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ktrail/abi.h>
#include <ktrail/filter.h>
#include <ktrail/ring.h>
#include <ktrail/schema.h>

#define PAGE 4096
#define BUFFER (4 * PAGE)

static int failures;

static inline long expect(int line, const char *call, long result, int wanted)
{
	int got = result == -1 ? errno : 0;

	if (got != wanted) {
		warnx("line %d: %s gave %s, not %s", line, call,
		      strerrorname_np(got), strerrorname_np(wanted));
		failures++;
	}
	return result;
}

static inline void holds(int line, const char *text, int condition)
{
	if (!condition) {
		warnx("line %d: not true: %s", line, text);
		failures++;
	}
}

#define REFUSED(error, ...) \
	expect(__LINE__, #__VA_ARGS__, (long)(__VA_ARGS__), error)
#define WORKS(...) REFUSED(0, __VA_ARGS__)
#define HOLDS(condition) holds(__LINE__, #condition, condition)
#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define AT(object) ((uintptr_t) & (object))
#define CALL(fd, request, type, ...) \
	ioctl(fd, KTRAIL_IOC_##request, &(struct ktrail_##type){ __VA_ARGS__ })

static inline int open_device(void)
{
	int fd = open(KTRAIL_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(1, KTRAIL_DEVICE);
	return fd;
}

static inline int create(void)
{
	int fd = open_device();

	WORKS(CALL(fd, CREATE, create, "abi",
		   .flags = KTRAIL_SESSION_TRANSIENT));
	return fd;
}

/* A session that records this program's getppid() calls on CPU 0. */
static inline int create_running(void)
{
	int fd = create();

	WORKS(CALL(fd, ADD_CHANNEL, channel, "c", .buffer_size = BUFFER,
		   .packet_size = PAGE));
	WORKS(CALL(fd, ENABLE, enable, .name = "syscall_entry_getppid"));
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	return fd;
}

static inline int open_stream(int session)
{
	return WORKS(CALL(session, OPEN_STREAM, open_stream, .cpu = 0));
}

static inline void *map(int stream, size_t size, int protection, int flags,
			off_t at)
{
	return mmap(NULL, size, protection, flags, stream, at);
}

/* Keeps every event that has a payload. */
static const struct plain_filter {
	struct ktrail_filter head;
	struct ktrail_test test;
} plain_filter = {
	{ .nr_tests = 1 },
	{ KTRAIL_TEST_RANGE, .if_true = KTRAIL_FILTER_ACCEPT,
	  .if_false = KTRAIL_FILTER_REJECT,
	  .left = { KTRAIL_OPERAND_FIELD, .size = 8 } },
};

struct named_record {
	struct ktrail_event_record fixed;
	char name[16];
};

static inline struct named_record named_record(const char *name)
{
	struct named_record record = {
		.fixed = { { .size = sizeof(record),
			     .kind = KTRAIL_RECORD_EVENT },
			   .name = sizeof(record.fixed) },
	};

	snprintf(record.name, sizeof(record.name), "%.15s", name);
	return record;
}

/* A bridged event with no payload. */
static inline int define(int session, const char *name, __u32 tracefs_id)
{
	struct named_record record = named_record(name);

	return CALL(session, DEFINE, define, .record = AT(record),
		    .record_size = sizeof(record), .tracefs_id = tracefs_id);
}

/* @event is written SYSTEM/NAME. */
static inline __u32 tracefs_id(const char *event)
{
	char path[128], id[16] = "";
	int fd;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", event);
	fd = open(path, O_RDONLY);
	if (fd < 0 || read(fd, id, sizeof(id) - 1) < 1)
		err(1, "%s", path);
	close(fd);
	return atoi(id);
}

struct test_case {
	const char *name;
	void (*run)(void);
};

/* Runs the case that the one argument names, and returns the exit status. */
static inline int run_case(const struct test_case *cases, size_t count,
			   char **argv)
{
	for (size_t i = 0; argv[1] && !argv[2] && i < count; i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return !!failures;
		}
	}
	errx(2, "no such case");
}

#endif
