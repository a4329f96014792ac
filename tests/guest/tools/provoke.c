// SPDX-License-Identifier: GPL-2.0
/*
 * usage: provoke boost | provoke merge DEVICE | provoke slew PPM
 *
 * Causes kernel events that no shell command does.
 */

#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/timex.h>
#include <unistd.h>

static void *take(void *mutex)
{
	pthread_mutex_lock(mutex);
	pthread_mutex_unlock(mutex);
	return NULL;
}

/* A waiter of real-time priority 10 boosts the holder. Run it on one CPU. */
static void boost(void)
{
	struct sched_param priority = { .sched_priority = 10 };
	pthread_mutexattr_t inherit;
	pthread_mutex_t mutex;
	pthread_attr_t urgent;
	pthread_t waiter;

	pthread_mutexattr_init(&inherit);
	pthread_mutexattr_setprotocol(&inherit, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&mutex, &inherit);
	pthread_attr_init(&urgent);
	pthread_attr_setinheritsched(&urgent, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&urgent, SCHED_FIFO);
	pthread_attr_setschedparam(&urgent, &priority);

	pthread_mutex_lock(&mutex);
	if (pthread_create(&waiter, &urgent, take, &mutex))
		errx(1, "cannot start a real-time thread");
	sched_yield();
	pthread_mutex_unlock(&mutex);
	pthread_join(waiter, NULL);
}

/* One batch writes sectors 1016, 1008 and 1000, so each joins at the front. */
static void merge(const char *device)
{
	static char page[4096] __attribute__((aligned(4096)));
	int fd = open(device, O_WRONLY | O_DIRECT);
	struct iocb writes[3], *batch[3];
	struct io_event results[3];
	aio_context_t context = 0;

	if (fd < 0 || syscall(SYS_io_setup, 3, &context))
		err(1, "%s", device);
	for (int i = 0; i < 3; i++) {
		writes[i] = (struct iocb){
			.aio_lio_opcode = IOCB_CMD_PWRITE,
			.aio_fildes = fd,
			.aio_buf = (uintptr_t)page,
			.aio_nbytes = sizeof(page),
			.aio_offset = (1016 - 8 * i) * 512,
		};
		batch[i] = &writes[i];
	}
	if (syscall(SYS_io_submit, context, 3, batch) != 3 ||
	    syscall(SYS_io_getevents, context, 3, 3, results, NULL) != 3)
		err(1, "cannot write to %s", device);
}

/* Changes the clock's rate, as NTP does. */
static void slew(long ppm)
{
	struct timex change = { .modes = ADJ_FREQUENCY, .freq = ppm * 65536 };

	if (adjtimex(&change) < 0)
		err(1, "adjtimex");
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "boost"))
		boost();
	else if (argc == 3 && !strcmp(argv[1], "slew"))
		slew(atol(argv[2]));
	else if (argc == 3 && !strcmp(argv[1], "merge"))
		merge(argv[2]);
	else
		errx(2, "usage: provoke boost | merge DEVICE | slew PPM");
	return 0;
}
