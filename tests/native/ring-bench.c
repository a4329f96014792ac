// SPDX-License-Identifier: GPL-2.0
/*
 * The ring alone: nanoseconds of CPU time for an event, beside the clock read
 * that is part of it. The ring overwrites, so that no reader takes part.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <ktrail/abi.h>

#include "native.h"

#define PACKET_SIZE (256 << 10)
#define EVENTS 500000 /* in a run: five laps */
#define RUNS 31
#define MAX_WRITERS 2

/* With its header, 44 bytes. */
struct payload {
	u64 words[5];
};

struct writer {
	pthread_t thread;
	int index;
	double bare[RUNS], event[RUNS];
};

static pthread_barrier_t in_step;
static bool use_cycles;

static __always_inline u64 read_cycles(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	u64 count;

	asm volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#else
	errx(1, "the cycle counter of this machine is not known");
#endif
}

static __always_inline u64 now_by(bool cycles)
{
	return cycles ? read_cycles() : read_clock(CLOCK_MONOTONIC);
}

u64 native_clock(void)
{
	return now_by(use_cycles);
}

static __always_inline void write_event(struct ktrail_ring *ring, u64 now,
					u64 n)
{
#define PAYLOAD (&(struct payload){ { n, n + 1, n + 2, n + 3, n + 4 } })
	/* Two objects, or the fields would go through the stack every time. */
	if (!write_ordinary(ring, now, PAYLOAD, sizeof(struct payload)))
		write_general(ring, PAYLOAD, sizeof(struct payload));
}

/* With no @ring, it only reads the clock. */
static __always_inline double time_loop(struct ktrail_ring *ring, bool cycles)
{
	u64 start;

	pthread_barrier_wait(&in_step);
	start = read_clock(CLOCK_THREAD_CPUTIME_ID);
	for (u64 n = 0; n < EVENTS; n++) {
		u64 now = now_by(cycles);

		if (ring)
			write_event(ring, now, n);
		else
			asm volatile("" : : "r"(now));
	}
	return (double)(read_clock(CLOCK_THREAD_CPUTIME_ID) - start) / EVENTS;
}

static void *measure(void *argument)
{
	struct writer *writer = argument;
	struct ktrail_ring *ring;

	take_cpu(writer->index);
	ring = new_ring(KTRAIL_DEFAULT_BUFFER_SIZE, PACKET_SIZE, true);
	for (int run = 0; run < RUNS; run++) {
		writer->bare[run] = use_cycles ? time_loop(NULL, true) :
						 time_loop(NULL, false);
		writer->event[run] = use_cycles ? time_loop(ring, true) :
						  time_loop(ring, false);
	}
	if (ring->events != (u64)RUNS * EVENTS || ring->commit != ring->head)
		errx(1, "the ring did not record every event");
	return NULL;
}

static int compare(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void report(struct writer *writer, int writers)
{
	double *bare = writer->bare, *event = writer->event;

	qsort(bare, RUNS, sizeof(*bare), compare);
	qsort(event, RUNS, sizeof(*event), compare);
	printf("| %s | %d of %d | %.1f / %.1f | %.1f / %.1f | %.2f / %.2f |\n",
	       use_cycles ? "Cycle counter" : "clock_gettime",
	       writer->index + 1, writers, bare[0], bare[RUNS / 2], event[0],
	       event[RUNS / 2], event[0] / bare[0],
	       event[RUNS / 2] / bare[RUNS / 2]);
}

static void bench(int count)
{
	struct writer writers[MAX_WRITERS];

	pthread_barrier_init(&in_step, NULL, count);
	for (int i = 0; i < count; i++) {
		writers[i].index = i;
		if (pthread_create(&writers[i].thread, NULL, measure,
				   &writers[i]))
			errx(1, "cannot start a writer");
	}
	for (int i = 0; i < count; i++) {
		pthread_join(writers[i].thread, NULL);
		report(&writers[i], count);
	}
	pthread_barrier_destroy(&in_step);
}

int main(void)
{
	printf("Best / median of %d runs of %d events of %zu bytes.\n\n", RUNS,
	       EVENTS, KTRAIL_COMPACT1 + sizeof(struct payload));
	puts("| Clock | Writer | Clock read, ns | Event, ns | Ratio |");
	puts("|---|---|---|---|---|");
	for (int cycles = 0; cycles < 2; cycles++) {
		use_cycles = cycles;
		for (int count = 1; count <= MAX_WRITERS; count++)
			bench(count);
	}
	return 0;
}
