// SPDX-License-Identifier: GPL-2.0
/*
 * usage: abi-check CASE
 *
 * Checks one group of the promises of abi.h, on sessions of its own.
 */

#include "abi_test.h"

static void bad_sessions(void)
{
	struct ktrail_create endless = {};
	int fd = open_device(), session = create();

	memset(endless.name, 'n', sizeof(endless.name));
	REFUSED(ENOTTY, ioctl(session, _IO(KTRAIL_IOC_TYPE, 0xff)));
	REFUSED(EFAULT, ioctl(fd, KTRAIL_IOC_VERSION, NULL));
	REFUSED(EFAULT, ioctl(fd, KTRAIL_IOC_CREATE, NULL));
	REFUSED(EFAULT, CALL(fd, CATALOG, read, .data = 1, .size = 8));
	REFUSED(ENOTCONN, ioctl(fd, KTRAIL_IOC_START));
	REFUSED(EINVAL, ioctl(fd, KTRAIL_IOC_CREATE, &endless));
	REFUSED(EINVAL, CALL(fd, CREATE, create, .name = ""));
	REFUSED(EINVAL, CALL(fd, CREATE, create, .name = "a/b"));
	REFUSED(EINVAL, CALL(fd, CREATE, create, .name = ".a"));
	REFUSED(EINVAL, CALL(fd, CREATE, create, .name = "a\n"));
	REFUSED(EINVAL, CALL(fd, CREATE, create, "a", .flags = 1U << 31));
	REFUSED(EINVAL, CALL(fd, CREATE, create, "a", .reserved[6] = 1));
	REFUSED(EEXIST, CALL(fd, CREATE, create, .name = "abi"));
	REFUSED(ENOENT, CALL(fd, OPEN, name, "nobody"));
	REFUSED(EISCONN, CALL(session, CREATE, create, .name = "a"));
	REFUSED(ENXIO, ioctl(session, KTRAIL_IOC_START));
	REFUSED(EALREADY, ioctl(session, KTRAIL_IOC_STOP));

	WORKS(CALL(fd, OPEN, name, "abi"));
	WORKS(ioctl(session, KTRAIL_IOC_ATTACH));
	REFUSED(EBUSY, ioctl(fd, KTRAIL_IOC_ATTACH));
	WORKS(ioctl(session, KTRAIL_IOC_DESTROY));
	REFUSED(EIDRM, CALL(fd, ADD_CHANNEL, channel, .name = "c"));
	REFUSED(EIDRM, ioctl(fd, KTRAIL_IOC_START));
}

static void bad_channels(void)
{
	int fd = create_running();

	REFUSED(EALREADY, ioctl(fd, KTRAIL_IOC_START));
	REFUSED(EEXIST, CALL(fd, ADD_CHANNEL, channel, .name = "c"));
	REFUSED(EINVAL, CALL(fd, ADD_CHANNEL, channel, .name = "../d"));
	REFUSED(EINVAL, CALL(fd, ADD_CHANNEL, channel, "d", .header_type = 3));
	REFUSED(EINVAL, CALL(fd, ADD_CHANNEL, channel, "d", .reserved[3] = 1));
	REFUSED(EINVAL,
		CALL(fd, ADD_CHANNEL, channel, "d", .buffer_size = 3 * PAGE));
	REFUSED(EINVAL,
		CALL(fd, ADD_CHANNEL, channel, "d", .buffer_size = PAGE));
	REFUSED(EINVAL,
		CALL(fd, ADD_CHANNEL, channel, "d", .buffer_size = 1ULL << 63));
	REFUSED(EINVAL,
		CALL(fd, ADD_CHANNEL, channel, "d", .packet_size = PAGE / 2));
	REFUSED(EINVAL,
		CALL(fd, ADD_CHANNEL, channel, "d", .packet_size = 1ULL << 63));
	REFUSED(EINVAL, CALL(fd, ADD_CHANNEL, channel, "d",
			     .buffer_size = BUFFER, .packet_size = BUFFER));
	REFUSED(ENXIO,
		CALL(fd, CHANNEL_STATUS, channel_status, .channel.id = 1));

	REFUSED(ENOENT, CALL(fd, ENABLE, enable, .name = "sched_swich"));
	REFUSED(ENXIO,
		CALL(fd, ENABLE, enable, "sched_switch", .channel = ~0U));
	REFUSED(EINVAL,
		CALL(fd, ENABLE, enable, "sched_switch", .flags = 1U << 31));
	REFUSED(EINVAL,
		CALL(fd, ENABLE, enable, "sched_switch", .reserved[2] = 1));
	REFUSED(ENOENT, CALL(fd, DISABLE, enable, .name = "sched_switch"));
}

static void bad_streams(void)
{
	int session = create_running(), bystander = open_stream(session),
	    stream;
	int other = open_device();
	struct ktrail_flush flush = {};

	REFUSED(ENXIO, CALL(session, OPEN_STREAM, open_stream, .channel = 1));
	REFUSED(ENODEV, CALL(session, OPEN_STREAM, open_stream, .cpu = ~0U));
	REFUSED(EINVAL, CALL(session, OPEN_STREAM, open_stream, .reserved = 1));
	WORKS(CALL(other, OPEN, name, "abi"));
	WORKS(ioctl(other, KTRAIL_IOC_ATTACH));
	stream = open_stream(other);

	/* The consumer's own calls are left out, so a child makes one. */
	if (!fork())
		_exit(!getppid());
	wait(NULL);
	HOLDS(poll(&(struct pollfd){ stream, POLLIN, 0 }, 1, 0) == 0);
	REFUSED(EINVAL, CALL(stream, FLUSH, flush, .flags = 1U << 31));
	WORKS(ioctl(stream, KTRAIL_IOC_FLUSH, &flush));
	HOLDS(flush.sequence == KTRAIL_FIRST_SEQUENCE + 1);
	HOLDS(poll(&(struct pollfd){ stream, POLLIN, 0 }, 1, 30000) == 1);

	REFUSED(EPERM, ioctl(bystander, KTRAIL_IOC_CONSUME, &flush.sequence));
	REFUSED(ERANGE, ioctl(stream, KTRAIL_IOC_CONSUME,
			      &(__u64){ flush.sequence + 1 }));
	WORKS(ioctl(stream, KTRAIL_IOC_CONSUME, &flush.sequence));
	REFUSED(ERANGE, ioctl(stream, KTRAIL_IOC_CONSUME,
			      &(__u64){ flush.sequence - 1 }));
	HOLDS(poll(&(struct pollfd){ stream, POLLIN, 0 }, 1, 0) == 0);
}

static void read_only(void)
{
	int stream = open_stream(create_running());
	int memory = WORKS(open("/proc/self/mem", O_RDWR));
	struct ktrail_ring *ring;

	HOLDS(map(stream, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, 0) ==
	      MAP_FAILED);
	HOLDS(map(stream, 2 * PAGE + BUFFER, PROT_READ, MAP_SHARED, 0) ==
	      MAP_FAILED);
	HOLDS(map(stream, PAGE, PROT_READ, MAP_SHARED, PAGE + BUFFER) ==
	      MAP_FAILED);

	ring = (void *)WORKS(
		map(stream, PAGE + BUFFER, PROT_READ, MAP_SHARED, 0));
	REFUSED(EACCES, mprotect(ring, PAGE, PROT_READ | PROT_WRITE));
	HOLDS(mremap(ring, PAGE + BUFFER, 2 * BUFFER, MREMAP_MAYMOVE) ==
	      MAP_FAILED);
	HOLDS(pwrite(memory, "x", 1, (uintptr_t)ring) < 1);
	HOLDS(ring->magic == KTRAIL_RING_MAGIC);
}

static long unload(void)
{
	return syscall(SYS_delete_module, "ktrail", O_NONBLOCK);
}

/* Takes the references away one by one. It ends with the module unloaded. */
static void references(void)
{
	int session = create_running(), stream = open_stream(session), status;
	char *at = (char *)WORKS(
		map(stream, PAGE + BUFFER, PROT_READ, MAP_SHARED, 0));
	struct ktrail_packet *packet = (void *)(at + 2 * PAGE);

	getppid();
	WORKS(ioctl(session, KTRAIL_IOC_DESTROY));
	REFUSED(EWOULDBLOCK, unload());
	close(session);
	REFUSED(EWOULDBLOCK, unload());
	WORKS(CALL(stream, FLUSH, flush, .flags = 0));
	close(stream);
	REFUSED(EWOULDBLOCK, unload());

	WORKS(munmap(at + PAGE, PAGE));
	if (!fork())
		_exit(packet->magic != KTRAIL_PACKET_MAGIC);
	HOLDS(wait(&status) > 0 && status == 0);
	WORKS(munmap(at, PAGE));
	REFUSED(EWOULDBLOCK, unload());
	HOLDS(packet->magic == KTRAIL_PACKET_MAGIC);
	HOLDS(packet->content_size > sizeof(*packet) * 8);
	WORKS(munmap(packet, BUFFER - PAGE));
	WORKS(unload());
}

/* Adds ever smaller channels, each until the module says that it is enough. */
static void exhaustion(void)
{
	struct ktrail_channel channel = { .name = "a" };
	struct ktrail_status status;
	int fd = create();
	__u32 added = 0;

	for (__u64 size = KTRAIL_MAX_BUFFER_SIZE; size >= 32 << 20;) {
		channel.buffer_size = size;
		channel.packet_size = 0;
		channel.id = 0;
		channel.name[0] = 'a' + added;
		if (!ioctl(fd, KTRAIL_IOC_ADD_CHANNEL, &channel)) {
			added++;
			continue;
		}
		HOLDS(errno == ENOMEM);
		size /= 2;
	}
	WORKS(ioctl(fd, KTRAIL_IOC_STATUS, &status));
	HOLDS(added && status.nr_channels == added);
}

static void bad_filters(void)
{
	struct plain_filter filter = plain_filter;
	struct ktrail_enable enable = { "sched_switch", .filter = AT(filter),
					.filter_size = sizeof(filter) };
	int fd = create_running();

	WORKS(ioctl(fd, KTRAIL_IOC_ENABLE, &enable));
	REFUSED(EINVAL, ioctl(fd, KTRAIL_IOC_DISABLE, &enable));
	filter.test.if_true = 0;
	REFUSED(EINVAL, ioctl(fd, KTRAIL_IOC_ENABLE, &enable));
	enable.filter = 8;
	REFUSED(EFAULT, ioctl(fd, KTRAIL_IOC_ENABLE, &enable));
	enable.filter_size = KTRAIL_MAX_FILTER_SIZE + 1;
	REFUSED(E2BIG, ioctl(fd, KTRAIL_IOC_ENABLE, &enable));
	REFUSED(EINVAL,
		CALL(fd, ADD_CHANNEL, channel, "d", .contexts = 1ULL << 63));
}

static void bad_scopes(void)
{
	int fd = create_running(), nobody = -1;

	REFUSED(EBUSY, CALL(fd, SCOPE, scope, 0));
	WORKS(ioctl(fd, KTRAIL_IOC_STOP));
	WORKS(CALL(fd, SCOPE, scope, 0));
	REFUSED(EINVAL, CALL(fd, SCOPE, scope, .flags = 1U << 31));
	REFUSED(EINVAL, CALL(fd, SCOPE, scope, .reserved[0] = 1));
	REFUSED(E2BIG, CALL(fd, SCOPE, scope, .nr_pids = ~0U));
	REFUSED(EFAULT, CALL(fd, SCOPE, scope, .nr_pids = 1));
	REFUSED(EFAULT, CALL(fd, SCOPE, scope, .nr_cpus = 1));
	REFUSED(ESRCH,
		CALL(fd, SCOPE, scope, .pids = AT(nobody), .nr_pids = 1));
	REFUSED(ENODEV,
		CALL(fd, SCOPE, scope, .cpus = AT(nobody), .nr_cpus = 1));
	REFUSED(EBADF, CALL(fd, SCOPE, scope, .flags = KTRAIL_SCOPE_CGROUP,
			    .cgroup_fd = fd));
}

static void bad_definitions(void)
{
	struct named_record record = named_record("a:b");
	struct ktrail_step step = { KTRAIL_STEP_COPY, .offset = 60000,
				    .size = 8 };
	struct ktrail_define good = { AT(record), AT(step), sizeof(record),
				      .nr_steps = 1 },
			     bad;
	struct ktrail_channel_status status = {};
	int fd = create_running();

	WORKS(ioctl(fd, KTRAIL_IOC_DEFINE, &good));
	REFUSED(EINVAL, CALL(fd, ENABLE, enable, .name = "a:b"));
	good.tracefs_id = tracefs_id("raw_syscalls/sys_exit");
	WORKS(ioctl(fd, KTRAIL_IOC_DEFINE, &good));

	/* Steps that reach past the kernel's record copy nothing. */
	WORKS(CALL(fd, ENABLE, enable, .name = "a:b"));
	WORKS(ioctl(fd, KTRAIL_IOC_CHANNEL_STATUS, &status));
	HOLDS(status.lost && !status.events);

	WORKS(ioctl(fd, KTRAIL_IOC_DEFINE, &good));
	step.offset = 8;
	REFUSED(EEXIST, ioctl(fd, KTRAIL_IOC_DEFINE, &good));
	strcpy(record.name, "sched_switch");
	REFUSED(EEXIST, ioctl(fd, KTRAIL_IOC_DEFINE, &good));
	memset(record.name, 'x', sizeof(record.name));
	REFUSED(EINVAL, ioctl(fd, KTRAIL_IOC_DEFINE, &good));
	strcpy(record.name, "a:c");
	step = (struct ktrail_step){ .kind = KTRAIL_STEP_SEQUENCE };
	REFUSED(EINVAL, ioctl(fd, KTRAIL_IOC_DEFINE, &good));
	step = (struct ktrail_step){ KTRAIL_STEP_COPY, .size = 60000 };
	REFUSED(E2BIG, ioctl(fd, KTRAIL_IOC_DEFINE, &good));

	bad = good;
	bad.nr_steps = KTRAIL_MAX_STEPS + 1;
	REFUSED(E2BIG, ioctl(fd, KTRAIL_IOC_DEFINE, &bad));
	bad = good;
	bad.record = 8;
	REFUSED(EFAULT, ioctl(fd, KTRAIL_IOC_DEFINE, &bad));
	bad.record_size = 8;
	REFUSED(EINVAL, ioctl(fd, KTRAIL_IOC_DEFINE, &bad));
}

static const struct test_case cases[] = {
	{ "sessions", bad_sessions },	    { "channels", bad_channels },
	{ "streams", bad_streams },	    { "read-only", read_only },
	{ "references", references },	    { "exhaustion", exhaustion },
	{ "filters", bad_filters },	    { "scopes", bad_scopes },
	{ "definitions", bad_definitions },
};

int main(int argc, char **argv)
{
	return run_case(cases, COUNT(cases), argv);
}
