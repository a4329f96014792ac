// SPDX-License-Identifier: GPL-2.0
/*
 * usage: profiled MODE [ARGUMENT...]
 *
 * Workloads whose stacks are known. Each runs for a fixed CPU time, so that a busy
 * host changes no count of samples by much.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/util/common.h"

#define PHASE_SECONDS 0.05
#define KEPT_APART __attribute__((noipa))
/* After a call, it keeps the compiler from making that a jump. */
#define STAY_ON_STACK() __asm__ volatile("")

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
static char **arguments;

static inline __attribute__((always_inline)) void spin(int rounds)
{
	while (rounds--)
		__asm__ volatile("" : "+m"(rounds));
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* Seldom asks for the time, since the debug kernel takes long to answer. */
static KEPT_APART void repeat(void (*work)(void), double seconds)
{
	for (seconds += cpu_seconds(); cpu_seconds() < seconds;)
		for (int i = 0; i < 8; i++)
			work();
}

static KEPT_APART void hot_sum(void)
{
	spin(30000);
}

static KEPT_APART void cold_parse(void)
{
	spin(10000);
}

static KEPT_APART void serve(void)
{
	hot_sum();
	cold_parse();
	STAY_ON_STACK();
}

static void split(void)
{
	repeat(serve, arguments[0] ? atof(arguments[0]) : 1);
	STAY_ON_STACK();
}

static KEPT_APART void in_cxx(void) __asm__("_ZN4shop4Cart3addEv");
static void in_cxx(void)
{
	spin(10000);
}

static KEPT_APART void
in_rust(void) __asm__("_ZN4shop3pay17h0123456789abcdefE");
static void in_rust(void)
{
	spin(10000);
}

static KEPT_APART void on_signal(int number)
{
	repeat(hot_sum, PHASE_SECONDS);
	STAY_ON_STACK();
}

static KEPT_APART void in_child(void)
{
	repeat(cold_parse, PHASE_SECONDS);
	_exit(0);
}

static KEPT_APART void read_zeroes(void)
{
	static char buffer[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	if (read(fd, buffer, sizeof(buffer)) < 0)
		err(1, "read");
	close(fd);
}

/* A copy of a function that refers to nothing stands for compiled code. */
static void run_compiled(void)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	memcpy(code, cold_parse, 256);
	mprotect(code, 4096, PROT_READ | PROT_EXEC);
	sprintf(path, "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx 100 JS:render <b>;\033[1m\n", (unsigned long)code);
	fclose(map);
	repeat(code, PHASE_SECONDS);
}

static void varied(void)
{
	repeat(in_cxx, PHASE_SECONDS);
	repeat(in_rust, PHASE_SECONDS);
	repeat(read_zeroes, PHASE_SECONDS);
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	run_compiled();
	if (!fork())
		in_child();
	wait(NULL);
}

/* Each library is loaded where the last one was. */
static void swap_libraries(void)
{
	for (char **path = arguments; *path; path++) {
		void *library = dlopen(*path, RTLD_NOW);

		if (!library)
			errx(1, "%s", dlerror());
		printf("%p\n", dlsym(library, "work"));
		repeat(dlsym(library, "work"), PHASE_SECONDS);
		dlclose(library);
	}
}

static KEPT_APART void lookup_key(void)
{
	pthread_mutex_lock(&table);
	pthread_mutex_unlock(&table);
	STAY_ON_STACK();
}

static void *worker(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	lookup_key();
	return NULL;
}

static KEPT_APART void checkpoint(void)
{
	pthread_t thread;

	pthread_mutex_lock(&table);
	pthread_create(&thread, NULL, worker, NULL);
	usleep(600000);
	pthread_mutex_unlock(&table);
	pthread_join(thread, NULL);
}

static KEPT_APART void with_large_frame(void)
{
	char room[10000] = "";

	__asm__ volatile("" : : "r"(room) : "memory");
	repeat(hot_sum, 2 * PHASE_SECONDS);
	STAY_ON_STACK();
}

static KEPT_APART void with_secret(void)
{
	char secret[] = "swordfish-swordfish";

	__asm__ volatile("" : : "r"(secret) : "memory");
	repeat(hot_sum, 2 * PHASE_SECONDS);
	STAY_ON_STACK();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "split", split },	      { "varied", varied },
		{ "swap", swap_libraries },   { "lock", checkpoint },
		{ "deep", with_large_frame }, { "secret", with_secret },
	};

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			arguments = argv + 2;
			modes[i].run();
			return 0;
		}
	}
	errx(2, "usage: profiled MODE [ARGUMENT...]");
}
