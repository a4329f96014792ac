// SPDX-License-Identifier: GPL-2.0
/*
 * ktrail check --repair. The input is a trace's .schema, metadata and one
 * stream, joined by SEPARATOR. An empty part is a missing file.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/trace/scratch.h"
#include "lib/util/common.h"
#include "lib/util/tree.h"
#include "tools/check/check.h"
#include "tools/check/repair.h"
#include "input.h"
#include "target.h"

#define STREAM "kernel_0"

/* Returns the size of the stream. */
static size_t put_files(int dir, const char *data, const char *end)
{
	static const char *const names[] = { SCHEMA_FILE, METADATA_FILE,
					     STREAM };
	ssize_t size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *part = data;

		size = skip_part(&data, end);
		if (size) {
			int fd = openat(dir, names[i], O_WRONLY | O_CREAT,
					0600);

			if (write(fd, part, size) != size)
				abort();
			close(fd);
		}
	}
	return size;
}

/* Of the stream file in @path, or of its pieces. */
static size_t stream_bytes(int dir, const char *path)
{
	int fd = openat(dir, path, O_RDONLY);
	struct listing listing;
	struct stat status;
	size_t size = 0;

	if (fd < 0 || listing_read(&listing, fd, "."))
		return 0;
	for (int i = 0; i < listing.count; i++) {
		const char *name = listing.entries[i]->d_name;

		if (strstr(name, STREAM) && !fstatat(fd, name, &status, 0))
			size += status.st_size;
	}
	listing_free(&listing);
	close(fd);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct check_result first, second = {};
	char *path;
	int dir;

	scratch_hold();
	if (scratch_make(&path))
		abort();
	dir = open(path, O_RDONLY | O_DIRECTORY);
	size = put_files(dir, (const char *)data, (const char *)data + size);

	/* One repair is enough, and it loses no byte. */
	if (!check_traces(path, true, NULL, &first) &&
	    (check_traces(path, false, NULL, &second) ||
	     second.faults[CURE_REPAIR]))
		abort();
	if (stream_bytes(dir, ".") + stream_bytes(dir, REMOVED_DIRECTORY) !=
	    size)
		abort();

	result_free(&first);
	result_free(&second);
	close(dir);
	free(path);
	scratch_release();
	return 0;
}
