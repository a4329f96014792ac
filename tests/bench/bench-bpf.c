// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bench-bpf KIB FILE SUBSYSTEM:EVENT...
 *
 * The least that a BPF tracer does: a program on each tracepoint puts the time
 * and the event's fields into a ring buffer, and this process stores them in
 * FILE. On SIGTERM it prints how many there were.
 */

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <tracefs.h>
#include <unistd.h>

/* The kernel keeps a record's common fields from a program. */
#define FIRST_FIELD 8
#define POLL_US 5000

struct program {
	struct bpf_insn code[256];
	int length;
};

static volatile sig_atomic_t finished;
static long events;

static void add(struct program *program, int code, int to, int from, int offset,
		int value)
{
	if (program->length == sizeof(program->code) / sizeof(*program->code))
		errx(1, "the event is too large");
	program->code[program->length++] = (struct bpf_insn){ code, to, from,
							      offset, value };
}

#define MOVE(to, from) add(p, BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0)
#define SET(to, value) add(p, BPF_ALU64 | BPF_MOV | BPF_K, to, 0, 0, value)
#define CALL(name) add(p, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##name)

static void add_return(struct program *p)
{
	SET(0, 0);
	add(p, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

/* Register 6 holds the kernel's record and 7 the sample, with its time first. */
static void assemble(struct program *p, int ring, int size)
{
	MOVE(6, 1);
	add(p, BPF_LD | BPF_DW | BPF_IMM, 1, BPF_PSEUDO_MAP_FD, 0, ring);
	add(p, 0, 0, 0, 0, 0);
	SET(2, size);
	SET(3, 0);
	CALL(ringbuf_reserve);
	add(p, BPF_JMP | BPF_JNE | BPF_K, 0, 0, 2, 0);
	add_return(p);

	MOVE(7, 0);
	CALL(ktime_get_ns);
	add(p, BPF_STX | BPF_MEM | BPF_DW, 7, 0, 0, 0);
	for (int at = FIRST_FIELD; at + 4 <= size; at += 8) {
		int width = at + 8 <= size ? BPF_DW : BPF_W;

		add(p, BPF_LDX | BPF_MEM | width, 1, 6, at, 0);
		add(p, BPF_STX | BPF_MEM | width, 7, 1, at, 0);
	}
	MOVE(1, 7);
	/* A wake-up for each event would cost more than all the rest. */
	SET(2, BPF_RB_NO_WAKEUP);
	CALL(ringbuf_submit);
	add_return(p);
}

/* Returns the tracepoint's id, and the size of its record. */
static int look_up(char *name, int *size)
{
	char *system = strsep(&name, ":");
	struct tep_handle *parser = tep_alloc();
	struct tep_event *event;
	char *format;
	int length;

	format = tracefs_event_file_read(NULL, system, name, "format", &length);
	if (!format || tep_parse_format(parser, &event, format, length, system))
		errx(1, "cannot read the format of %s:%s", system, name);
	for (struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		*size = field->offset + field->size;
	return event->id;
}

static void attach(char *name, int ring)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = sizeof(attr) };
	struct program program = {};
	int size = FIRST_FIELD, loaded, perf;

	attr.config = look_up(name, &size);
	assemble(&program, ring, size);
	loaded = bpf_prog_load(BPF_PROG_TYPE_TRACEPOINT, NULL, "GPL",
			       program.code, program.length, NULL);
	if (loaded < 0)
		err(1, "cannot load the program");
	/* The program runs on every CPU, whichever the event is opened on. */
	perf = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	if (perf < 0 || ioctl(perf, PERF_EVENT_IOC_SET_BPF, loaded))
		err(1, "cannot put the program on the tracepoint");
}

static int store(void *file, void *sample, size_t size)
{
	events++;
	return fwrite_unlocked(sample, size, 1, *(FILE **)file) == 1 ? 0 : -1;
}

static void finish(int signal)
{
	finished = signal;
}

int main(int argc, char **argv)
{
	static char block[1 << 16];
	struct ring_buffer *reader;
	FILE *file;
	int ring;

	if (argc < 4)
		errx(2, "usage: bench-bpf KIB FILE SUBSYSTEM:EVENT...");
	ring = bpf_map_create(BPF_MAP_TYPE_RINGBUF, NULL, 0, 0,
			      atoi(argv[1]) << 10, NULL);
	reader = ring < 0 ? NULL : ring_buffer__new(ring, store, &file, NULL);
	if (!reader)
		err(1, "cannot create the ring buffer");
	for (int i = 3; i < argc; i++)
		attach(argv[i], ring);

	signal(SIGTERM, finish);
	file = fopen(argv[2], "w");
	if (!file || setvbuf(file, block, _IOFBF, sizeof(block)))
		err(1, "%s", argv[2]);
	do {
		usleep(POLL_US);
		if (ring_buffer__consume(reader) < 0)
			err(1, "%s", argv[2]);
	} while (!finished);
	if (ring_buffer__consume(reader) < 0 || fclose(file))
		err(1, "%s", argv[2]);
	printf("%ld\n", events);
	return 0;
}
