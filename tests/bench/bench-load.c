// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bench-load LOAD ROUNDS [PACE]
 *
 * Runs ROUNDS rounds of a load, and prints how many nanoseconds they took.
 * With PACE, a round of "close" takes that many on average.
 * "bench-load report" only asks plugin/watch.c for its report.
 */

#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "plugin/marks.h"

#define BURST 64

static long long pace;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long close_nothing(long rounds)
{
	long long start = now();

	for (long done = 1; done <= rounds; done++) {
		syscall(SYS_close, -1);
		while (pace && done % BURST == 0 && now() < start + done * pace)
			;
	}
	return now() - start;
}

static long long open_nothing(long rounds)
{
	static const char path[] = "/no/such/directory/has/a/file.conf";
	long long start = now();

	_Static_assert(sizeof(path) - 1 == 34, "the manual gives this length");
	while (rounds--)
		syscall(SYS_openat, AT_FDCWD, path, O_RDONLY, 0);
	return now() - start;
}

/* The timer is due at once, so the CPU never idles. */
static long long fire_timer(long rounds)
{
	const struct itimerspec soon = { .it_value.tv_nsec = 1 };
	int fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	long long start = now(), count;

	while (rounds--) {
		if (timerfd_settime(fd, 0, &soon, NULL))
			err(1, "timerfd");
		while (read(fd, &count, sizeof(count)) < 0)
			;
	}
	return now() - start;
}

static long long read_null_disk(long rounds)
{
	static char block[4096] __attribute__((aligned(4096)));
	int fd = open("/dev/nullb0", O_RDONLY | O_DIRECT);
	long long start = now();

	while (rounds--)
		if (pread(fd, block, sizeof(block), 0) < 0)
			err(1, "/dev/nullb0");
	return now() - start;
}

static long long take_turns(long rounds)
{
	long long start = now();
	pid_t other = fork();

	while (rounds--)
		sched_yield();
	if (!other)
		_exit(0);
	waitpid(other, NULL, 0);
	return now() - start;
}

static long long ping_pong(long rounds)
{
	int ping[2], pong[2];
	long long start, time;
	char byte = 0;
	pid_t child;

	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		close(ping[1]);
		while (read(ping[0], &byte, 1) == 1)
			if (write(pong[1], &byte, 1) != 1)
				_exit(1);
		_exit(0);
	}
	close(pong[1]);

	start = now();
	while (rounds--)
		if (write(ping[1], &byte, 1) != 1 ||
		    read(pong[0], &byte, 1) != 1)
			errx(1, "the partner is gone");
	time = now() - start;

	close(ping[1]);
	waitpid(child, NULL, 0);
	return time;
}

static long long send_to_self(long rounds)
{
	struct sockaddr_in self = { .sin_family = AF_INET,
				    .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(self);
	long long start;
	char byte = 0;

	if (fd < 0 || bind(fd, (void *)&self, sizeof(self)) ||
	    getsockname(fd, (void *)&self, &size) ||
	    connect(fd, (void *)&self, sizeof(self)))
		err(1, "socket");

	start = now();
	while (rounds--)
		if (send(fd, &byte, 1, 0) != 1 || recv(fd, &byte, 1, 0) != 1)
			err(1, "loopback");
	return now() - start;
}

/* A client and a server, over TCP. Each request has its own connection. */
static long long serve_requests(long rounds)
{
	struct sockaddr_in self = { .sin_family = AF_INET,
				    .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(self);
	char text[1000] = "";
	long long start;
	pid_t server;
	int status;

	if (listener < 0 || bind(listener, (void *)&self, sizeof(self)) ||
	    getsockname(listener, (void *)&self, &size) || listen(listener, 1))
		err(1, "socket");
	server = fork();
	if (server < 0)
		err(1, "fork");

	start = now();
	while (rounds--) {
		int fd = server ? socket(AF_INET, SOCK_STREAM, 0) :
				  accept(listener, NULL, NULL);

		if (server && (connect(fd, (void *)&self, sizeof(self)) ||
			       write(fd, text, 100) != 100))
			err(1, "request");
		if (read(fd, text, sizeof(text)) <= 0 ||
		    (!server && write(fd, text, sizeof(text)) != sizeof(text)))
			err(1, "reply");
		close(fd);
	}
	if (!server)
		_exit(0);
	if (waitpid(server, &status, 0) < 0 || status)
		errx(1, "the server has failed");
	return now() - start;
}

/* It causes no event, and has more on its stack than a sample copies. */
static long long spin(long rounds)
{
	char deep[16 << 10] = "";
	long long start = now();

	while (rounds--)
		__asm__ volatile("" : : "r"(deep) : "memory");
	return now() - start;
}

static const struct {
	const char *name;
	long long (*run)(long rounds);
} loads[] = {
	{ "switch", ping_pong },
	{ "close", close_nothing },
	{ "other", close_nothing },
	{ "raw", close_nothing },
	{ "udp", send_to_self },
	{ "open", open_nothing },
	{ "server", serve_requests },
	{ "timer", fire_timer },
	{ "disk", read_null_disk },
	{ "yield", take_turns },
	{ "spin", spin },
};

static int run_load(long long (*run)(long rounds), long rounds)
{
	long long time;

	bench_mark(MARK_OPEN);
	time = run(rounds);
	bench_mark(MARK_CLOSE);
	return printf("%lld\n", time) < 0;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "report")) {
		bench_mark(MARK_REPORT);
		return 0;
	}
	pace = argc > 3 ? atoll(argv[3]) : 0;
	for (size_t i = 0; argc >= 3 && i < sizeof(loads) / sizeof(*loads); i++)
		if (!strcmp(argv[1], loads[i].name) && atol(argv[2]) > 0)
			return run_load(loads[i].run, atol(argv[2]));
	errx(2,
	     "usage: bench-load switch|close|open|other|raw|udp|server|timer|disk|yield|spin ROUNDS [PACE]");
}
