// SPDX-License-Identifier: GPL-2.0
/*
 * Recovery from hostile memory. The input is a list of changes to an image with
 * two sound sessions, so no corpus is needed to get past the magic numbers.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/util/tree.h"

#define EVENTS_PER_PACKET 12
#include "../unit/crash_image.h"
#include "input.h"
#include "target.h"

#define NR_PAGES ARRAY_SIZE(image.pages)

/* Its bytes follow. With none, the page goes missing. */
struct change {
	__u8 page;
	__u8 length;
	__u16 offset;
};

static void apply_changes(const uint8_t *data, size_t size)
{
	struct change change;

	while (size >= sizeof(change)) {
		size_t page, offset, length;

		memcpy(&change, data, sizeof(change));
		data += sizeof(change);
		size -= sizeof(change);
		page = change.page % NR_PAGES;
		/* Half of all changes go to the headers at a page's start. */
		offset = change.offset % (change.offset >> 15 ? PAGE : 512);
		length = MIN(MIN(change.length % 32U, size), PAGE - offset);

		image.missing[page] = !change.length;
		memcpy(&image.pages[page][offset], data, length);
		data += length;
		size -= length;
	}
}

/* The first session gets right checksums; the second keeps its wrong ones. */
static void seal_first_session(void)
{
	seal_records(image.pages[SCHEMA_0], PAGE);
	seal_records(image.pages[SCHEMA_1], PAGE);
	for (int page = 0; page < SESSION_PAGES; page++) {
		struct ktrail_directory *directory = (void *)image.pages[page];

		if (directory->magic == KTRAIL_DIRECTORY_MAGIC)
			seal_directory(directory);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct recovery recovery;
	struct trace_dir dir;
	char *path;

	memset(&image, 0, sizeof(image));
	put_session(0);
	put_session(1);
	apply_changes(data, size);
	seal_first_session();

	/* Recovery waits for the disk, so by default use none. */
	if (asprintf(&path, "%s/ktrail-XXXXXX",
		     getenv("TMPDIR") ?: "/dev/shm") < 0 ||
	    !mkdtemp(path) || trace_dir_open(&dir, path))
		abort();
	/* Damage may cost events, but never the recovery of all the rest. */
	if (recover_memory(&image_memory, &dir, NULL, &recovery))
		abort();
	recovery_free(&recovery);
	trace_dir_close(&dir);
	tree_remove(AT_FDCWD, path);
	free(path);
	return 0;
}
