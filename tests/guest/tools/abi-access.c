// SPDX-License-Identifier: GPL-2.0
/*
 * usage: abi-access CASE
 *
 * What the device must not give away.
 */

#include <sys/ptrace.h>
#include <sys/uio.h>

#include "abi_commands.h"
#include "abi_test.h"

#define LARGE (1024 * PAGE)

/*
 * Freed slab objects, fresh ones, freed pages and, in the debug kernel, the
 * stack are filled with these.
 */
static void has_no_poison(const char *what, const void *data, size_t size)
{
	static const char *const poisons[] = { "kkkk", "ZZZZ",
					       "\xaa\xaa\xaa\xaa",
					       "\xfe\xfe\xfe\xfe" };

	for (size_t i = 0; i < COUNT(poisons); i++) {
		const char *at = memmem(data, size, poisons[i], 4);

		if (at)
			errx(1, "%s has poison %#hhx at byte %td", what, *at,
			     at - (const char *)data);
	}
}

static void enable_catalog(int session)
{
	static __u64 table[LARGE / 8];
	struct ktrail_read part = { AT(table), .size = sizeof(table) };
	const struct ktrail_event_record *event;

	WORKS(ioctl(session, KTRAIL_IOC_CATALOG, &part));
	for (size_t at = 0; at < part.size; at += event->record.size) {
		struct ktrail_enable enable = {};

		event = (void *)((char *)table + at);
		strcpy(enable.name, (char *)event + event->name);
		/* These show what the caller left in unused registers. */
		if (!strstr(enable.name, "_unknown"))
			WORKS(ioctl(session, KTRAIL_IOC_ENABLE, &enable));
	}
}

/* A reply that is only written must replace all that was in its place. */
static void check_reply(int session, const struct command *command)
{
	static char table[LARGE];
	size_t size = _IOC_SIZE(command->number);
	union argument reply = {};

	if (!(_IOC_DIR(command->number) & _IOC_WRITE))
		memset(&reply, 0xaa, size);
	if (command->is_table)
		reply.read = (struct ktrail_read){ AT(table), .size = LARGE };
	if (command->number == KTRAIL_IOC_ADD_CHANNEL)
		reply.channel.name[0] = 'd';

	expect(__LINE__, command->name, ioctl(session, command->number, &reply),
	       0);
	has_no_poison(command->name, &reply, size);
	if (command->is_table) {
		HOLDS(reply.read.size && reply.read.size == reply.read.total);
		has_no_poison(command->name, table, reply.read.size);
	}
}

static void uninitialised(void)
{
	const struct ktrail_ring *ring;
	int fd = create();

	/* Every context but the user stack. */
	WORKS(CALL(fd, ADD_CHANNEL, channel, "c", .buffer_size = LARGE,
		   .contexts = (1ULL << 37) - 1));
	enable_catalog(fd);
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	WORKS(write(fd, "mark", 4));
	HOLDS(!system(
		"ls -l / /none >/dev/null 2>&1; bash -c ': >/dev/udp/::1/9'"));
	WORKS(ioctl(fd, KTRAIL_IOC_STOP));

	for (const struct command *command = commands; command < COMMANDS_END;
	     command++)
		if (_IOC_DIR(command->number) & _IOC_READ &&
		    command->need != REGION && command->need != STREAM)
			check_reply(fd, command);
	ring = (void *)WORKS(
		map(open_stream(fd), PAGE + LARGE, PROT_READ, MAP_SHARED, 0));
	HOLDS(ring->events > 500);
	has_no_poison("the ring", ring, PAGE + LARGE);
}

/* The ways to write to a mapping other than a store. */
static void side_doors(void)
{
	int stream = open_stream(create_running()), zero;
	struct ktrail_ring *ring = (void *)WORKS(
		map(stream, PAGE + BUFFER, PROT_READ, MAP_SHARED, 0));
	struct iovec from = { "x", 1 }, to = { ring, 1 };
	char path[32];
	pid_t child;

	REFUSED(EACCES,
		map(stream, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0));
	REFUSED(EINVAL, map(stream, PAGE, PROT_READ, MAP_PRIVATE, 0));
	REFUSED(EACCES, mprotect(ring, PAGE, PROT_READ | PROT_EXEC));
	REFUSED(EACCES, mprotect((char *)ring + PAGE, PAGE, PROT_WRITE));
	REFUSED(EFAULT, process_vm_writev(getpid(), &from, 1, &to, 1, 0));
	REFUSED(EBADF, write(stream, "x", 1));
	zero = WORKS(open("/dev/zero", O_RDONLY));
	REFUSED(EFAULT, read(zero, ring, 4));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", stream);
	HOLDS(open(path, O_RDWR) < 0);

	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME);
		_exit(raise(SIGSTOP));
	}
	WORKS(waitpid(child, NULL, 0));
	REFUSED(EIO, ptrace(PTRACE_POKEDATA, child, ring, 0));
	kill(child, SIGKILL);
	HOLDS(ring->magic == KTRAIL_RING_MAGIC);
}

static const struct test_case cases[] = {
	{ "uninitialised", uninitialised },
	{ "side-doors", side_doors },
};

int main(int argc, char **argv)
{
	return run_case(cases, COUNT(cases), argv);
}
