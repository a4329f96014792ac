// SPDX-License-Identifier: GPL-2.0
/*
 * usage: numbered-calls FIRST END
 *
 * Calls getpriority(-1, N), which fails at once, for FIRST <= N < END.
 */

#include <err.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: numbered-calls FIRST END");
	for (long number = atol(argv[1]); number < atol(argv[2]); number++)
		syscall(SYS_getpriority, -1, number);
	return 0;
}
