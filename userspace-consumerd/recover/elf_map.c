// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>

#include "recover/elf_map.h"

#define MAX_SEGMENTS (1 << 18)
/* Two numbers below this add up to a valid file offset. */
#define MAX_NUMBER (1ULL << 62)

static int compare_segments(const void *left, const void *right)
{
	const struct elf_segment *a = left, *b = right;

	return (a->range.begin > b->range.begin) -
	       (a->range.begin < b->range.begin);
}

static void add_segments(struct elf_map *map, Elf *elf, size_t count)
{
	GElf_Phdr header;

	for (size_t i = 0; i < count && gelf_getphdr(elf, i, &header); i++) {
		__u64 begin = header.p_paddr, size = header.p_filesz;

		if (header.p_type == PT_LOAD && size &&
		    (begin | size | header.p_offset) < MAX_NUMBER)
			map->segments[map->count++] = (struct elf_segment){
				{ begin, begin + size }, header.p_offset
			};
	}
	qsort(map->segments, map->count, sizeof(*map->segments),
	      compare_segments);
}

/* A vmcore has the kernel's text twice, and the copy would hide what follows. */
static void drop_contained(struct elf_map *map)
{
	size_t kept = 0;

	for (size_t i = 0; i < map->count; i++)
		if (!kept || map->segments[i].range.end >
				     map->segments[kept - 1].range.end)
			map->segments[kept++] = map->segments[i];
	map->count = kept;
}

void elf_map_load(struct elf_map *map, int fd)
{
	size_t count;
	Elf *elf;

	*map = (struct elf_map){};
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf)
		return;
	if (!elf_getphdrnum(elf, &count) && count <= MAX_SEGMENTS)
		map->segments = calloc(count, sizeof(*map->segments));
	if (map->segments)
		add_segments(map, elf, count);
	elf_end(elf);
	drop_contained(map);
}

static int compare_address(const void *key, const void *element)
{
	const struct elf_segment *segment = element;
	__u64 address = *(const __u64 *)key;

	return (address >= segment->range.end) -
	       (address < segment->range.begin);
}

off_t elf_map_find(const struct elf_map *map, __u64 address, size_t size)
{
	const struct elf_segment *segment;

	if (!map->count)
		return -1;
	segment = bsearch(&address, map->segments, map->count, sizeof(*segment),
			  compare_address);
	if (!segment || !range_holds(segment->range, address, size))
		return -1;
	return segment->offset + (address - segment->range.begin);
}
