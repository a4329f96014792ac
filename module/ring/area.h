/* SPDX-License-Identifier: GPL-2.0 */
/* Zeroed, virtually contiguous memory for a ring or a part of a schema. */
#ifndef _KTRAIL_AREA_H
#define _KTRAIL_AREA_H

#include <linux/mm_types.h>

struct kt_area {
	void *base;
	struct page **pages;
	unsigned long nr_pages;
};

/* Fails rather than wake the OOM killer. @node may be NUMA_NO_NODE. */
int kt_area_alloc(struct kt_area *area, size_t size, int node);
void kt_area_free(struct kt_area *area);

/* Maps the start of the area, as much as @vma covers. */
int kt_area_map(struct kt_area *area, struct vm_area_struct *vma);

/* Whether @size more bytes leave the machine enough to live on. */
bool kt_area_affordable(u64 size);

#endif
