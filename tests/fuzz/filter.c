// SPDX-License-Identifier: GPL-2.0
/*
 * The input is tried as the text of a filter and as a program. What compiles
 * must pass the module's verifier, and what passes must run within its bounds.
 */
#include <stdio.h>

#include "../unit/filter_fixture.h"
#include "target.h"

/* The input's tails serve as payloads. */
static void run_on_tails(const void *program, const uint8_t *data, size_t size)
{
	const struct kt_origin origin = { 1, "fuzz" };

	for (size_t length = 0; length <= size; length = 2 * length + 1)
		run(program, data + size - length, length, &origin);
}

static void try_as_text(const uint8_t *data, size_t size)
{
	char *text = exact_copy(data, size, 1);
	struct filter_code code;

	if (!compile(text, &code)) {
		if (!kt_filter_verify(code.data, code.size))
			abort();
		run_on_tails(code.data, data, size);
	}
	free(code.data);
	free(text);
}

/* The header says where the program ends. */
static void try_as_program(const uint8_t *data, size_t size)
{
	struct ktrail_filter head = {};
	size_t length;
	void *program;

	memcpy(&head, data, size < sizeof(head) ? size : sizeof(head));
	length = sizeof(head) + head.nr_tests * sizeof(struct ktrail_test) +
		 head.nr_gaps * sizeof(struct ktrail_gap) + head.text_size;
	if (length > size)
		length = size;
	program = exact_copy(data, length, 0);
	if (kt_filter_verify(program, length))
		run_on_tails(program, data, size);
	free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	FILE *saved = stderr;

	if (!nowhere)
		nowhere = fopen("/dev/null", "w");
	stderr = nowhere ?: saved;
	try_as_text(data, size);
	stderr = saved;
	try_as_program(data, size);
	return 0;
}
