// SPDX-License-Identifier: GPL-2.0
/* The page allocator. */

#include <linux/mm.h>

#include <trace/events/kmem.h>

#include "native.h"

/* A failed allocation has no page. */
#define PAGE_FIELDS(page, order)                                     \
	KT_POINTER(page, page),                                      \
		KT_INT(u64, pfn, (page) ? page_to_pfn(page) : ~0UL), \
		KT_INT(u32, order, order)

KT_CLASS(page_alloc,
	 (struct page *page, unsigned int order, gfp_t flags, int migratetype),
	 (page, order, flags, migratetype),
	 PAGE_FIELDS(page, order),
	 KT_INT(u32, gfp_flags, (__force u32)flags, .base = 16),
	 KT_INT(s32, migratetype, migratetype));

KT_CLASS(page_free, (struct page *page, unsigned int order), (page, order),
	 PAGE_FIELDS(page, order));

KT_TRACEPOINT(mm_page_alloc);
KT_TRACEPOINT(mm_page_free);

const struct kt_native kt_memory_events[] = {
	KT_NATIVE("kmem_mm_page_alloc", kmem, mm_page_alloc, page_alloc),
	KT_NATIVE("kmem_mm_page_free", kmem, mm_page_free, page_free),
	{}
};
