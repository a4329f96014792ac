// SPDX-License-Identifier: GPL-2.0
/*
 * usage: abi-fuzz SEED SECONDS
 *
 * Threads that share their descriptors make random calls of ioctl, mmap, poll,
 * write, fork and close. Most arguments are good, and some are then damaged.
 * It runs on until every ioctl that needs no reserved memory has succeeded,
 * prints how often each did, and leaves no session. The kernel's own checks are
 * the main judge.
 */

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "abi_fuzz.h"

#define NR_THREADS 3
#define NR_SLOTS 6

static _Atomic int devices[NR_SLOTS], streams[NR_SLOTS];
static _Atomic unsigned long succeeded[COUNT(commands)], refusals;
static time_t deadline;

static void replace(_Atomic int *slots, int fd)
{
	close(__atomic_exchange_n(&slots[below(NR_SLOTS)], fd,
				  __ATOMIC_RELAXED));
}

static bool is_documented(int error)
{
	static const int errors[] = { EINVAL,	EFAULT,	 ENOTTY,     ENOENT,
				      EEXIST,	ENOSPC,	 ENOMEM,     ENXIO,
				      ENODEV,	EISCONN, ENOTCONN,   EIDRM,
				      EALREADY, EBUSY,	 EOPNOTSUPP, EPERM,
				      ERANGE,	E2BIG,	 ESRCH,	     EBADF };

	for (size_t i = 0; i < COUNT(errors); i++)
		if (errors[i] == error)
			return true;
	return false;
}

static void call(int fd, const struct command *command)
{
	union argument argument = {};
	int result;

	make_argument(command, &argument, fd);
	result = ioctl(fd, command->number, below(64) ? &argument : NULL);
	if (result < 0) {
		if (!is_documented(errno))
			err(1, "%s", command->name);
		refusals++;
		return;
	}
	succeeded[command - commands]++;
	if (command->number == KTRAIL_IOC_OPEN_STREAM)
		replace(streams, result);
}

static const struct command *find(unsigned long number)
{
	const struct command *command = commands;

	while (command->number != number)
		command++;
	return command;
}

static void call_any(void)
{
	const struct command *command = &one_of(commands);
	bool on_stream = (command->need == STREAM) == !!below(32);

	/* Sessions should live long enough to gather events. */
	if (!below(4) || (command->number == KTRAIL_IOC_DESTROY && below(4)))
		call(one_of(devices), find(KTRAIL_IOC_ENABLE));
	else
		call(on_stream ? one_of(streams) : one_of(devices), command);
}

/* The first steps of a session come in their order, or few would get far. */
static void reopen(void)
{
	static const unsigned long steps[] = {
		KTRAIL_IOC_CREATE,	KTRAIL_IOC_OPEN,
		KTRAIL_IOC_ADD_CHANNEL, KTRAIL_IOC_ATTACH,
		KTRAIL_IOC_OPEN_STREAM,
	};
	int fd = open_device();

	for (size_t i = 0; i < COUNT(steps); i++)
		if (below(8))
			call(fd, find(steps[i]));
	replace(devices, fd);
}

static void check_ring(const struct ktrail_ring *ring)
{
	__u64 commit = __atomic_load_n(&ring->commit, __ATOMIC_ACQUIRE);

	if (ring->magic != KTRAIL_RING_MAGIC ||
	    commit > __atomic_load_n(&ring->head, __ATOMIC_RELAXED))
		errx(1, "a ring is damaged");
}

/* A mapping stays until the thread's next one, and so outlives much. */
static void remap(void)
{
	static __thread char *old;
	static __thread size_t old_size;
	size_t size = (1 + below(6)) * PAGE;
	int protection = below(8) ? PROT_READ : PROT_READ | PROT_WRITE;
	char *at = map(one_of(streams), size, protection,
		       below(8) ? MAP_SHARED : MAP_PRIVATE,
		       below(8) ? 0 : PAGE);

	if (at == MAP_FAILED)
		return;
	if (protection & PROT_WRITE || !mprotect(at, PAGE, PROT_WRITE))
		errx(1, "a ring is writable");
	if (size > PAGE) {
		mprotect(at + PAGE, PAGE, PROT_NONE);
		madvise(at + PAGE, size - PAGE, MADV_DONTNEED);
	}
	if (old) {
		check_ring((void *)old);
		munmap(old, PAGE);
		munmap(old + PAGE, old_size - PAGE);
	}
	old = at;
	old_size = size;
}

static void wait_briefly(void)
{
	struct pollfd fds[] = { { one_of(devices), POLLIN, 0 },
				{ one_of(streams), POLLIN, 0 } };

	poll(fds + below(2), 1, below(2));
}

static void write_mark(void)
{
	static const char text[KTRAIL_MAX_MARK_SIZE + 8] = "mark";

	refusals += write(one_of(devices), text, below(sizeof(text))) < 0;
}

/* The child has copies of all descriptors and mappings, and may be killed. */
static void run_child(void)
{
	pid_t child = fork();
	int status;

	if (child < 0)
		err(1, "fork");
	if (!child) {
		for (int i = below(20); i; i--)
			below(8) ? call_any() : reopen();
		_exit(0);
	}
	if (below(2)) {
		usleep(below(5000));
		kill(child, SIGKILL);
	}
	if (waitpid(child, &status, 0) < 0 || (status && status != SIGKILL))
		errx(1, "a child ended with wait status %#x", status);
}

static bool is_finished(void)
{
	for (const struct command *command = commands; command < COMMANDS_END;
	     command++)
		if (!succeeded[command - commands] && command->need != REGION)
			return false;
	return time(NULL) >= deadline;
}

static void *run(void *seed)
{
	seed_dice((uintptr_t)seed);
	while (!is_finished()) {
		unsigned int choice = below(200);

		if (choice < 1)
			run_child();
		else if (choice < 4)
			reopen();
		else if (choice < 6)
			replace(streams, -1);
		else if (choice < 14)
			remap();
		else if (choice < 20)
			wait_briefly();
		else if (choice < 30)
			write_mark();
		else
			call_any();
	}
	return NULL;
}

static void destroy_sessions(void)
{
	for (size_t i = 0; i < NR_SLOTS; i++)
		close(devices[i]);
	for (size_t i = 0; i < COUNT(session_names); i++) {
		struct ktrail_name name = {};
		int fd = open_device();

		strcpy(name.name, session_names[i]);
		if (!ioctl(fd, KTRAIL_IOC_OPEN, &name))
			WORKS(ioctl(fd, KTRAIL_IOC_DESTROY));
	}
}

int main(int argc, char **argv)
{
	pthread_t threads[NR_THREADS];

	if (argc != 3)
		errx(2, "usage: abi-fuzz SEED SECONDS");
	deadline = time(NULL) + atoi(argv[2]);
	read_catalog(open_device());
	for (size_t i = 0; i < NR_SLOTS; i++) {
		devices[i] = open_device();
		streams[i] = -1;
	}

	for (long i = 0; i < NR_THREADS; i++)
		if (pthread_create(&threads[i], NULL, run,
				   (void *)(atol(argv[1]) * NR_THREADS + i)))
			errx(1, "cannot start a thread");
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	destroy_sessions();

	for (const struct command *command = commands; command < COMMANDS_END;
	     command++)
		printf("%s %lu\n", command->name,
		       succeeded[command - commands]);
	printf("refused %lu\n", refusals);
	return !!failures;
}
