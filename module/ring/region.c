// SPDX-License-Identifier: GPL-2.0

#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>
#include <linux/security.h>
#include <linux/sizes.h>

#include <ktrail/memory.h>

#include "compat.h"
#include "region.h"

#define MIN_SIZE SZ_1M

static char *persistent;
module_param(persistent, charp, 0444);
MODULE_PARM_DESC(
	persistent,
	"Reserved memory: SIZE@ADDRESS (memmap=) or NAME (reserve_mem=)");

static struct {
	void *base;
	phys_addr_t address;
	phys_addr_t size;
	unsigned long nr_pages;
	unsigned long *used; /* a bit for each page */
	bool requested;
	bool claimed; /* nothing of an earlier boot is left */
} region;

/* Taken inside the CPU hotplug lock. */
static DEFINE_MUTEX(region_lock);

static int refuse(int err, const char *why)
{
	pr_err("ktrail: persistent=%s: %s\n", persistent, why);
	return err;
}

static int find_by_address(void)
{
	char *end;

	region.size = memparse(persistent, &end);
	if (*end != '@' || !isdigit(end[1]))
		return refuse(-EINVAL, "write it as SIZE@ADDRESS");
	region.address = memparse(end + 1, &end);
	if (*end || region.address + region.size <= region.address)
		return refuse(-EINVAL, "write it as SIZE@ADDRESS");

	/* An address lets its author write to any device. */
	if (security_locked_down(LOCKDOWN_MODULE_PARAMETERS))
		return refuse(-EPERM,
			      "lockdown allows only reserve_mem= names");
	if (region_intersects(region.address, region.size,
			      IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return refuse(
			-EBUSY,
			"the kernel uses that memory; boot with memmap=SIZE$ADDRESS");
	region.requested = request_mem_region(region.address, region.size,
					      "ktrail");
	return region.requested ? 0 :
				  refuse(-EBUSY, "a driver uses that range");
}

static int find_region(void)
{
	if (strchr(persistent, '@'))
		return find_by_address();
	if (!kt_find_reserved(persistent, &region.address, &region.size))
		return refuse(
			-ENODEV,
			"no reserve_mem= has that name (it needs Linux 6.12); or give SIZE@ADDRESS");
	return 0;
}

static int map_region(void)
{
	if (!PAGE_ALIGNED(region.address | region.size) ||
	    region.size < MIN_SIZE)
		return refuse(-EINVAL, "it must be whole pages, 1M or more");

	region.nr_pages = region.size >> PAGE_SHIFT;
	region.used = bitmap_zalloc(region.nr_pages, GFP_KERNEL);
	region.base = memremap(region.address, region.size, MEMREMAP_WB);
	if (!region.used || !region.base)
		return refuse(-ENOMEM, "cannot map it");
	__set_bit(0, region.used);
	return 0;
}

int kt_region_init(void)
{
	int err;

	if (!persistent || !*persistent)
		return 0;
	err = find_region() ?: map_region();
	if (err)
		kt_region_exit();
	return err;
}

void kt_region_exit(void)
{
	if (region.base)
		memunmap(region.base);
	if (region.requested)
		release_mem_region(region.address, region.size);
	bitmap_free(region.used);
}

static struct ktrail_directory *directory_at(unsigned long page)
{
	return region.base + (page << PAGE_SHIFT);
}

static enum ktrail_region_state region_state(void)
{
	struct ktrail_region_header *header = region.base;

	if (region.claimed)
		return bitmap_weight(region.used, region.nr_pages) > 1 ?
			       KTRAIL_REGION_IN_USE :
			       KTRAIL_REGION_EMPTY;

	for (unsigned long page = 1; page < region.nr_pages; page++)
		if (directory_at(page)->magic == KTRAIL_DIRECTORY_MAGIC)
			return header->recovered == KTRAIL_REGION_RECOVERED ?
				       KTRAIL_REGION_SAVED :
				       KTRAIL_REGION_UNSAVED;
	return KTRAIL_REGION_EMPTY;
}

static int take_over(void)
{
	struct ktrail_region_header *header = region.base;

	/* First, so that a reset half-way asks nobody to save the remains. */
	WRITE_ONCE(header->recovered, KTRAIL_REGION_RECOVERED);
	if (READ_ONCE(header->recovered) != KTRAIL_REGION_RECOVERED)
		return refuse(-EIO, "there is no memory at that address");
	for (unsigned long page = 1; page < region.nr_pages; page++)
		WRITE_ONCE(directory_at(page)->magic, 0);
	WRITE_ONCE(header->recovered, 0);

	kt_region_write_back();
	region.claimed = true;
	return 0;
}

int kt_region_claim(bool replace)
{
	int err = 0;

	if (!region.base)
		return -ENODEV;

	mutex_lock(&region_lock);
	if (!replace && region_state() == KTRAIL_REGION_UNSAVED)
		err = -ENOTEMPTY;
	else if (!region.claimed)
		err = take_over();
	mutex_unlock(&region_lock);
	return err;
}

void *kt_region_alloc(unsigned long nr_pages, phys_addr_t *address)
{
	unsigned long first;

	mutex_lock(&region_lock);
	first = bitmap_find_next_zero_area(region.used, region.nr_pages, 0,
					   nr_pages, 0);
	if (first < region.nr_pages)
		bitmap_set(region.used, first, nr_pages);
	mutex_unlock(&region_lock);
	if (first >= region.nr_pages)
		return NULL;

	*address = region.address + (first << PAGE_SHIFT);
	return memset(region.base + (first << PAGE_SHIFT), 0,
		      nr_pages << PAGE_SHIFT);
}

void kt_region_free(void *base, unsigned long nr_pages)
{
	mutex_lock(&region_lock);
	bitmap_clear(region.used, (base - region.base) >> PAGE_SHIFT, nr_pages);
	mutex_unlock(&region_lock);
}

int kt_region_status(struct ktrail_region *status)
{
	if (!region.base)
		return -ENODEV;

	mutex_lock(&region_lock);
	status->address = region.address;
	status->size = region.size;
	status->free = region.size -
		       ((u64)bitmap_weight(region.used, region.nr_pages)
			<< PAGE_SHIFT);
	status->state = region_state();
	mutex_unlock(&region_lock);
	return 0;
}

void kt_region_read(struct kt_reply *reply)
{
	if (region.base)
		kt_reply_add(reply, region.base, region.size);
	else
		reply->error = -ENODEV;
}

int kt_region_mark_recovered(void)
{
	struct ktrail_region_header *header = region.base;
	int err = 0;

	if (!header)
		return -ENODEV;

	mutex_lock(&region_lock);
	if (region.claimed)
		err = -EBUSY;
	else
		header->recovered = KTRAIL_REGION_RECOVERED;
	mutex_unlock(&region_lock);
	return err;
}

void kt_region_write_back(void)
{
	for (unsigned long page = 0; page < region.nr_pages; page++)
		kt_write_back(directory_at(page), PAGE_SIZE);
}
