// SPDX-License-Identifier: GPL-2.0
/*
 * usage: TARGET SEED RUNS INPUT FILE...
 *
 * Drives a fuzz target without libFuzzer or coverage: it runs each FILE, and
 * then RUNS random mutants of them. If the target dies, INPUT holds the cause.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../unit/dice.h"
#include "target.h"

#define MAX_SIZE (64 << 10)
#define PATIENCE_S 60

struct input {
	size_t size;
	uint8_t data[MAX_SIZE];
};

static void load(struct input *input, const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(1, "%s", path);
	input->size = fread(input->data, 1, MAX_SIZE, file);
	fclose(file);
}

/* A length or an offset at its limit, in either byte order. */
static void put_extreme(struct input *input, size_t at)
{
	static const uint8_t fills[] = { 0, 0xff };
	static const uint8_t edges[] = { 0, 1, 8, 0x7f, 0x80, 0xff };
	size_t size = 1U << below(4);

	at -= at % size;
	size = MIN(size, input->size - at);
	memset(input->data + at, one_of(fills), size);
	input->data[at + below(2) * (size - 1)] = one_of(edges);
}

static void cut(struct input *input, size_t at, size_t size)
{
	input->size -= size;
	memmove(input->data + at, input->data + at + size, input->size - at);
}

static void splice_in(struct input *input, size_t at, const struct input *other)
{
	size_t from = below(other->size + 1), size = 1 + below(64);

	size = MIN(size, MIN(other->size - from, MAX_SIZE - input->size));
	memmove(input->data + at + size, input->data + at, input->size - at);
	memcpy(input->data + at, other->data + from, size);
	input->size += size;
}

/* Most changes keep the size, which the binary formats depend on. */
static void mutate(struct input *input, const struct input *other)
{
	size_t at = input->size ? below(input->size) : 0;
	size_t rest = input->size - at;

	switch (rest ? below(8) : 0) {
	case 0:
		splice_in(input, at, other);
		break;
	case 1:
		cut(input, at, below(4) ? 1 + below(MIN(rest, 8)) : rest);
		break;
	case 2 ... 3:
		put_extreme(input, at);
		break;
	case 4 ... 5:
		input->data[at] ^= 1 << below(8);
		break;
	default:
		input->data[at] = below(256);
	}
}

static void try_input(const struct input *input, int fd)
{
	/* Of the exact size, so that the sanitizer guards its end. */
	void *copy = memcpy(malloc(input->size), input->data, input->size);

	if (pwrite(fd, copy, input->size, 0) < 0 || ftruncate(fd, input->size))
		err(1, "cannot save the input");
	alarm(PATIENCE_S);
	LLVMFuzzerTestOneInput(copy, input->size);
	free(copy);
}

int main(int argc, char **argv)
{
	static struct input input;
	int count = argc - 4, fd;
	unsigned long seed;
	struct input *files;

	if (count < 1)
		errx(2, "usage: %s SEED RUNS INPUT FILE...", argv[0]);
	seed = strtoul(argv[1], NULL, 10);
	dice_state[1] = seed >> 16;
	dice_state[2] = seed;
	fd = open(argv[3], O_WRONLY | O_CREAT, 0644);
	if (fd < 0)
		err(1, "%s", argv[3]);

	files = calloc(count, sizeof(*files));
	for (int i = 0; i < count; i++) {
		load(&files[i], argv[4 + i]);
		try_input(&files[i], fd);
	}
	for (long runs = atol(argv[2]); runs > 0; runs--) {
		input = files[below(count)];
		for (int changes = 1 << below(4); changes; changes--)
			mutate(&input, &files[below(count)]);
		try_input(&input, fd);
	}
	free(files);
	return unlink(argv[3]);
}
