// SPDX-License-Identifier: GPL-2.0
/*
 * usage: call-flood SECONDS
 *
 * Calls getpriority(PID, N), which fails at once, for N = 0, 1, 2 and so on.
 * Prints its PID and the number of calls.
 */

#include <err.h>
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

	if (argc != 2 || atoi(argv[1]) < 1)
		errx(2, "usage: call-flood SECONDS");
	signal(SIGALRM, finish);
	alarm(atoi(argv[1]));
	while (!finished)
		syscall(SYS_getpriority, pid, calls++);
	printf("%ld %ld\n", pid, calls);
	return 0;
}
