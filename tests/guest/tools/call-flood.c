// SPDX-License-Identifier: GPL-2.0
/*
 * usage: call-flood SECONDS [BURST]
 *
 * Calls getpriority(PID, N), which fails at once, for N = 0, 1, 2 and so on.
 * Prints its PID and the number of calls, also on SIGTERM. With BURST, it
 * sleeps for 10 ms after each so many calls. If STARTED is set in the
 * environment, it creates the file of that name after the first call.
 */

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile sig_atomic_t finished;

static void finish(int signal)
{
	finished = signal;
}

int main(int argc, char **argv)
{
	long pid = getpid(), calls = 0;
	long burst = argc > 2 ? atoi(argv[2]) : 0;
	const char *started = getenv("STARTED");

	if (argc < 2 || atoi(argv[1]) < 1)
		errx(2, "usage: call-flood SECONDS [BURST]");
	signal(SIGALRM, finish);
	signal(SIGTERM, finish);
	alarm(atoi(argv[1]));
	while (!finished) {
		syscall(SYS_getpriority, pid, calls++);
		if (started && calls == 1 && creat(started, 0600) < 0)
			err(1, "%s", started);
		if (burst && calls % burst == 0)
			usleep(10000);
	}
	printf("%ld %ld\n", pid, calls);
	return 0;
}
