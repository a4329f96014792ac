// SPDX-License-Identifier: GPL-2.0

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "area.h"

#define AREA_GFP (GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* An eighth of what is available stays so, for the consumer and the rest. */
bool kt_area_affordable(u64 size)
{
	unsigned long available = si_mem_available();

	return size >> PAGE_SHIFT <= available - available / 8;
}

int kt_area_alloc(struct kt_area *area, size_t size, int node)
{
	unsigned long nr_pages = PAGE_ALIGN(size) >> PAGE_SHIFT;

	*area = (struct kt_area){};
	if (!kt_area_affordable(size))
		return -ENOMEM;
	area->pages = kvcalloc(nr_pages, sizeof(*area->pages), AREA_GFP);
	if (!area->pages)
		return -ENOMEM;

	while (area->nr_pages < nr_pages && !fatal_signal_pending(current)) {
		struct page *page = alloc_pages_node(node, AREA_GFP, 0);

		if (!page)
			break;
		area->pages[area->nr_pages++] = page;
		cond_resched();
	}

	if (area->nr_pages == nr_pages)
		area->base = vmap(area->pages, nr_pages, VM_MAP, PAGE_KERNEL);
	if (!area->base) {
		kt_area_free(area);
		return -ENOMEM;
	}
	return 0;
}

void kt_area_free(struct kt_area *area)
{
	vunmap(area->base);
	while (area->nr_pages) {
		__free_page(area->pages[--area->nr_pages]);
		cond_resched();
	}
	kvfree(area->pages);
	*area = (struct kt_area){};
}

int kt_area_map(struct kt_area *area, struct vm_area_struct *vma)
{
	unsigned long count = vma_pages(vma);

	if (vma->vm_pgoff || count > area->nr_pages)
		return -EINVAL;
	return vm_insert_pages(vma, vma->vm_start, area->pages, &count);
}
