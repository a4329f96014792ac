// SPDX-License-Identifier: GPL-2.0
/* The input is a stream of frames, for ktrail receive and ktrail view -. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/trace/scratch.h"
#include "tools/analysis/text/view.h"
#include "tools/check/check.h"
#include "userspace-consumerd/receiver.h"
#include "target.h"

/* Whatever has been stored must be a sound trace. */
static void receive(int fd)
{
	struct drain_options options = {};
	struct check_result result = {};
	char *path;

	scratch_hold();
	if (scratch_make(&path))
		abort();
	options.directory = path;
	receiver_run(fd, -1, &options);
	if (!check_traces(path, false, NULL, &result) &&
	    result_is_damaged(&result))
		abort();
	result_free(&result);
	free(path);
	scratch_release();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct view_options view = { .filter.window.to = NEVER };
	int fd = memfd_create("frames", 0);

	if (pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	receive(fd);
	lseek(fd, 0, SEEK_SET);
	view_print_stream(fd, &view);
	close(fd);
	return 0;
}
