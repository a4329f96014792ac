/* SPDX-License-Identifier: GPL-2.0 */
/* The reserved memory that persistent sessions live in. */
#ifndef _KTRAIL_REGION_H
#define _KTRAIL_REGION_H

#include <ktrail/abi.h>

#include "reply.h"

/* Maps the region, if there is one, and writes nothing to it. */
int kt_region_init(void);
void kt_region_exit(void);

/*
 * Takes the region over from an earlier boot. -ENOTEMPTY if it holds a trace
 * that was not recovered, unless @replace. -ENODEV if there is no region.
 */
int kt_region_claim(bool replace);

/* Zeroed pages of a claimed region, or NULL. */
void *kt_region_alloc(unsigned long nr_pages, phys_addr_t *address);
void kt_region_free(void *base, unsigned long nr_pages);

int kt_region_status(struct ktrail_region *status);
void kt_region_read(struct kt_reply *reply);
int kt_region_mark_recovered(void);

/* Pushes the region out of the caches, which a reset may discard. No locks. */
void kt_region_write_back(void);

#endif
