// SPDX-License-Identifier: GPL-2.0
/* A dump file or /proc/vmcore, by physical address, through libkdumpfile. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libkdumpfile/kdumpfile.h>

#include "recover/elf_map.h"
#include "recover/flattened.h"
#include "recover/source.h"
#include "util/message.h"

/* The least that a page takes in a compressed dump: its descriptor. */
#define MIN_STORED_PAGE 24
#define MIN_PAGE_SIZE 4096
#define MAX_PAGE_SIZE (256 << 10)
/* Hardly a page is read twice, and each read walks the library's cache. */
#define CACHED_PAGES 8

struct dump {
	struct source source;
	int fd;
	kdump_ctx_t *context;
	kdump_bmp_t *present; /* NULL if the format has no page map */
	kdump_num_t page_size;
	kdump_num_t nr_pages;
	struct elf_map map; /* empty for other formats */
};

static bool dump_next_range(struct source *source, __u64 address,
			    struct memory_range *range)
{
	struct dump *dump = (struct dump *)source;
	kdump_addr_t first = howmany(address, dump->page_size);
	kdump_addr_t end = dump->nr_pages;

	if (dump->present) {
		if (kdump_bmp_find_set(dump->present, &first) != KDUMP_OK)
			return false;
		end = first;
		if (kdump_bmp_find_clear(dump->present, &end) != KDUMP_OK)
			end = dump->nr_pages;
		end = MIN(MAX(end, first + 1), dump->nr_pages);
	}
	range->begin = first * dump->page_size;
	range->end = end * dump->page_size;
	return first < end && range->begin >= address;
}

static bool dump_read(struct source *source, __u64 address, void *data,
		      size_t size)
{
	struct dump *dump = (struct dump *)source;
	off_t offset = elf_map_find(&dump->map, address, size);

	if (offset >= 0)
		return pread(dump->fd, data, size, offset) == (ssize_t)size;
	return kdump_read(dump->context, KDUMP_MACHPHYSADDR, address, data,
			  &size) == KDUMP_OK;
}

static void dump_close(struct source *source)
{
	struct dump *dump = (struct dump *)source;

	if (dump->context)
		kdump_free(dump->context);
	if (dump->fd >= 0)
		close(dump->fd);
	free(dump->map.segments);
	free(dump);
}

static int refuse(const struct dump *dump, const char *why)
{
	return fail(
		EINVAL,
		"'%s' is not a memory dump that can be read (%s); give a vmcore, makedumpfile's output or a hypervisor's ELF dump",
		dump->source.name, why);
}

static int open_file(struct dump *dump)
{
	const char *path = dump->source.name;
	int plain;

	/* A named pipe must be refused, not waited for. */
	dump->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (dump->fd < 0)
		return fail(errno, "cannot open '%s': %m", path);
	if (!flattened_detect(dump->fd))
		return 0;
	plain = flattened_rearrange(dump->fd, path);
	close(dump->fd);
	dump->fd = plain;
	return MIN(plain, 0);
}

static int find_size(struct dump *dump, __u64 *size)
{
	struct stat status;

	if (fstat(dump->fd, &status) ||
	    !(S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)))
		return refuse(dump, "it is not a file");
	*size = status.st_size ?: MAX(lseek(dump->fd, 0, SEEK_END), 0);
	return *size ? 0 : refuse(dump, "it is empty");
}

static int open_context(struct dump *dump, __u64 file_size)
{
	kdump_ctx_t *context = kdump_new();
	const char *format = "";
	kdump_attr_t map;

	dump->context = context;
	if (!context)
		return fail_no_memory();
	/* A mapping of a file that is cut short would raise SIGBUS. */
	kdump_set_number_attr(context, KDUMP_ATTR_FILE_MMAP_POLICY,
			      KDUMP_MMAP_NEVER);
	kdump_set_number_attr(context, "cache.size", CACHED_PAGES);
	if (kdump_open_fd(context, dump->fd) != KDUMP_OK ||
	    kdump_get_number_attr(context, KDUMP_ATTR_PAGE_SIZE,
				  &dump->page_size) != KDUMP_OK ||
	    kdump_get_number_attr(context, "max_pfn", &dump->nr_pages) !=
		    KDUMP_OK)
		return refuse(dump, kdump_get_err(context) ?: "unknown format");
	if (dump->page_size < MIN_PAGE_SIZE ||
	    dump->page_size > MAX_PAGE_SIZE || !powerof2(dump->page_size))
		return refuse(dump, "its page size is impossible");
	dump->nr_pages = MIN(dump->nr_pages, (NEVER >> 1) / dump->page_size);

	if (kdump_get_attr(context, KDUMP_ATTR_FILE_PAGEMAP, &map) ==
		    KDUMP_OK &&
	    map.type == KDUMP_BITMAP)
		dump->present = map.val.bitmap;

	kdump_get_string_attr(context, KDUMP_ATTR_FILE_FORMAT, &format);
	dump->source.capacity = file_size;
	if (strcmp(format, "elf"))
		dump->source.capacity *= dump->page_size / MIN_STORED_PAGE;
	else
		elf_map_load(&dump->map, dump->fd);
	return 0;
}

int source_open_dump(const char *path, struct source **source)
{
	struct dump *dump = calloc(1, sizeof(*dump));
	__u64 size = 0;
	int err;

	if (!dump)
		return fail_no_memory();
	dump->source = (struct source){
		.name = path,
		.next_range = dump_next_range,
		.read = dump_read,
		.close = dump_close,
	};
	err = open_file(dump) ?: find_size(dump, &size);
	err = err ?: open_context(dump, size);
	if (err)
		dump_close(&dump->source);
	else
		*source = &dump->source;
	return err;
}
