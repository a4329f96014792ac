// SPDX-License-Identifier: GPL-2.0
/*
 * usage: planted MODE [ARGUMENT]
 *
 * Workloads that are slow for one known reason, and some that are awkward to
 * trace. A task that was delayed prints "task=NAME tid=TID delay_ns=N", which is
 * its own measure.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "lib/util/common.h"

#define BLOCK_SIZE 4096
#define SELF "/proc/self/exe"

static const char *argument;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t first_step, second_step;
static int pipe_fds[2];
static char block[BLOCK_SIZE] __attribute__((aligned(BLOCK_SIZE)));

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void print_delay(__u64 delay)
{
	char name[16];

	prctl(PR_GET_NAME, name);
	printf("task=%s tid=%d delay_ns=%llu\n", name, gettid(), delay);
}

static __u64 cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* Uses that much CPU time, and returns how much longer it took. */
static __u64 compute(unsigned int milliseconds)
{
	__u64 start = monotonic_ns(), base = cpu_time(), used;

	do {
		/* Reading the clock is a system call, which would fill the trace. */
		for (int i = 0; i < 300000; i++)
			asm volatile("");
		used = cpu_time() - base;
	} while (used < milliseconds * NS_PER_MS);
	return monotonic_ns() - start - used;
}

static void pin_to_cpu_0(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
}

struct thread {
	const char *name;
	void (*run)(void);
	int priority; /* in SCHED_FIFO, or 0 */
	pthread_t id;
};

static pthread_barrier_t all_ready;

static void *enter_thread(void *data)
{
	const struct thread *thread = data;
	const struct sched_param priority = { thread->priority };

	prctl(PR_SET_NAME, thread->name);
	if (thread->priority)
		must(sched_setscheduler(0, SCHED_FIFO, &priority),
		     "SCHED_FIFO");
	pthread_barrier_wait(&all_ready);
	thread->run();
	return NULL;
}

static void run_threads(struct thread *threads, size_t count)
{
	pthread_barrier_init(&all_ready, NULL, count);
	for (size_t i = 0; i < count; i++)
		if (pthread_create(&threads[i].id, NULL, enter_thread,
				   &threads[i]))
			errx(1, "cannot create a thread");
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i].id, NULL);
}

#define RUN_THREADS(...)                                   \
	do {                                               \
		struct thread threads[] = { __VA_ARGS__ }; \
		run_threads(threads, ARRAY_SIZE(threads)); \
	} while (0)
#define THREAD(text, function, level)                            \
	{                                                        \
		.name = text, .run = function, .priority = level \
	}

static void wait_for_lock(void)
{
	__u64 start, delay;

	sem_wait(&first_step);
	sem_post(&second_step);
	start = monotonic_ns();
	pthread_mutex_lock(&lock);
	delay = monotonic_ns() - start;
	pthread_mutex_unlock(&lock);
	print_delay(delay);
}

static void sync_under_lock(void)
{
	int fd = must(creat(argument, 0600), argument);

	must(write(fd, block, sizeof(block)), "write");
	pthread_mutex_lock(&lock);
	sem_post(&first_step);
	must(fsync(fd), "fsync");
	pthread_mutex_unlock(&lock);
}

static void lock_over_fsync(void)
{
	RUN_THREADS(THREAD("journal", sync_under_lock, 0),
		    THREAD("worker", wait_for_lock, 0));
}

static void produce_late(void)
{
	usleep(400000);
	must(write(pipe_fds[1], "", 1), "write");
}

static void consume(void)
{
	__u64 start = monotonic_ns();

	must(read(pipe_fds[0], block, 1), "read");
	print_delay(monotonic_ns() - start);
}

static void sleeper_and_waker(void)
{
	must(pipe(pipe_fds), "pipe");
	RUN_THREADS(THREAD("producer", produce_late, 0),
		    THREAD("consumer", consume, 0));
}

/* One step of a build, which computes for that many milliseconds. */
static void build_step(void)
{
	__u64 start = monotonic_ns();

	compute(atoi(argument));
	print_delay(monotonic_ns() - start);
}

static void compute_when_told(void)
{
	sem_wait(&second_step);
	compute(300);
}

static void be_preempted(void)
{
	__u64 start = monotonic_ns(), base = cpu_time();

	compute(20);
	sem_post(&second_step);
	compute(20);
	print_delay(monotonic_ns() - start - (cpu_time() - base));
}

static void preemption(void)
{
	pin_to_cpu_0();
	RUN_THREADS(THREAD("hog", compute_when_told, 50),
		    THREAD("victim", be_preempted, 0));
}

static void sleep_often(void)
{
	for (int i = 0; i < 2000; i++)
		usleep(100);
}

static void play_audio(void)
{
	__u64 due;

	sleep_often();
	due = monotonic_ns() + 5 * NS_PER_MS;
	sem_post(&first_step);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
			&(struct timespec){ due / NS_PER_S, due % NS_PER_S },
			NULL);
	print_delay(monotonic_ns() - due);
}

static void hog_briefly(void)
{
	sem_wait(&first_step);
	usleep(1000);
	compute(40);
}

/* Of thousands of wake-ups, the last has to wait for the CPU. */
static void one_late_wakeup(void)
{
	pin_to_cpu_0();
	RUN_THREADS(THREAD("hog", hog_briefly, 50),
		    THREAD("audio", play_audio, 10));
}

/* 40,000 timers that run at once. */
static void many_timers(void)
{
	const struct itimerspec once = { .it_value.tv_sec = 2 };

	for (int i = 0; i < 40000; i++)
		must(timerfd_settime(must(timerfd_create(CLOCK_MONOTONIC, 0),
					  "timerfd_create"),
				     0, &once, NULL),
		     "timerfd_settime");
	sleep(3);
}

static void mask_interrupts(void)
{
	int fd = must(open(argument, O_WRONLY), argument);

	sem_post(&second_step);
	sem_wait(&first_step);
	must(write(fd, "250", 3), "write");
}

static void sleep_briefly(void)
{
	struct timespec until;
	__u64 due;

	sem_wait(&second_step);
	sem_post(&first_step);
	due = monotonic_ns() + 50 * NS_PER_MS;
	until = (struct timespec){ due / NS_PER_S, due % NS_PER_S };
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	print_delay(monotonic_ns() - due);
}

static void interrupts_off(void)
{
	pin_to_cpu_0();
	RUN_THREADS(THREAD("masker", mask_interrupts, 10),
		    THREAD("ticker", sleep_briefly, 50));
}

static void compute_under_lock(void)
{
	pthread_mutex_lock(&lock);
	sem_post(&first_step);
	compute(5);
	pthread_mutex_unlock(&lock);
}

/* The mutex does not lend the waiter's priority to its owner. */
static void priority_inversion(void)
{
	pin_to_cpu_0();
	RUN_THREADS(THREAD("high", wait_for_lock, 30),
		    THREAD("medium", compute_when_told, 20),
		    THREAD("low", compute_under_lock, 10));
}

/* The argument is the file cgroup.procs of a cgroup with a limit. */
static void throttling(void)
{
	prctl(PR_SET_NAME, "limited");
	must(write(must(open(argument, O_WRONLY), argument), "0", 1), "write");
	print_delay(compute(150));
}

static void read_first_block(void)
{
	int fd = must(open(argument, O_RDONLY | O_DIRECT), argument);

	for (int i = 0; i < 10; i++) {
		must(pread(fd, block, sizeof(block), 0), "pread");
		usleep(gettid() % 4 * 3000);
	}
}

/* 40 reads, which overlap in time. */
static void overlapping_reads(void)
{
	RUN_THREADS(THREAD("reader1", read_first_block, 0),
		    THREAD("reader2", read_first_block, 0),
		    THREAD("reader3", read_first_block, 0),
		    THREAD("reader4", read_first_block, 0));
}

/* 10 writes, 10 flushes and 10 reads, one at a time. */
static void use_disk(void)
{
	int fd = must(open(argument, O_RDWR | O_DIRECT), argument);

	for (off_t at = 0; at < 20 * BLOCK_SIZE; at += 2 * BLOCK_SIZE) {
		must(pwrite(fd, block, sizeof(block), at), "pwrite");
		must(fsync(fd), "fsync");
		must(pread(fd, block, sizeof(block), at), "pread");
	}
}

static void open_marker(void)
{
	char path[32] = "/none/";

	prctl(PR_GET_NAME, path + strlen(path));
	if (open(path, O_RDONLY) >= 0)
		errx(1, "%s exists", path);
}

static void execute_self(void)
{
	compute(20);
	must(execl(SELF, "planted", "marker", NULL), "execl");
}

static void exec_in_thread(void)
{
	RUN_THREADS(THREAD("second", execute_self, 0));
}

static void exec_by_descriptor(void)
{
	char *const argv[] = { "planted", "marker", NULL };

	must(syscall(SYS_execveat, must(open(SELF, O_PATH), SELF), "", argv,
		     environ, AT_EMPTY_PATH),
	     "execveat");
}

static void ignore_signal(int number)
{
}

/* Of three calls of chdir, seccomp refuses two. It answers fchdir with SIGSYS. */
static void refused_calls(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_chdir, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fchdir, 2, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
	};
	const struct sock_fprog program = { ARRAY_SIZE(rules), rules };

	must(chdir("/"), "chdir");
	signal(SIGSYS, ignore_signal);
	must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "seccomp");
	for (int i = 0; i < 2; i++)
		if (!chdir("/"))
			errx(1, "chdir was allowed");
	syscall(SYS_fchdir, 0);
}

static const struct {
	const char *name;
	void (*run)(void);
	bool has_argument;
} modes[] = {
	{ "lock", lock_over_fsync, true },
	{ "waker", sleeper_and_waker, false },
	{ "step", build_step, true },
	{ "preempt", preemption, false },
	{ "sleeps", sleep_often, false },
	{ "timers", many_timers, false },
	{ "late-wakeup", one_late_wakeup, false },
	{ "interrupts-off", interrupts_off, true },
	{ "inversion", priority_inversion, false },
	{ "throttle", throttling, true },
	{ "overlap", overlapping_reads, true },
	{ "disk", use_disk, true },
	{ "marker", open_marker, false },
	{ "thread-exec", exec_in_thread, false },
	{ "execveat", exec_by_descriptor, false },
	{ "seccomp", refused_calls, false },
};

int main(int argc, char **argv)
{
	sem_init(&first_step, 0, 0);
	sem_init(&second_step, 0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (argc == 2 + modes[i].has_argument &&
		    !strcmp(argv[1], modes[i].name)) {
			argument = argv[2];
			modes[i].run();
			return 0;
		}
	}
	errx(2, "usage: planted MODE [ARGUMENT]");
}
