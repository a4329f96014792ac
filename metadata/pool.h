/* SPDX-License-Identifier: GPL-2.0 */
/* Allocations that are freed together. A zeroed pool is an empty one. */
#ifndef KTRAIL_POOL_H
#define KTRAIL_POOL_H

#include <stddef.h>

struct pool {
	struct pool_block *blocks;
};

/* Zeroed room for @count elements, or NULL. */
void *pool_alloc(struct pool *pool, size_t count, size_t size);

/*
 * Returns @array, or a larger copy, with room for element number @count. The
 * array must have grown through this function alone, one element at a time.
 */
void *pool_grow(struct pool *pool, void *array, size_t count, size_t size);

/* A copy of @text, or NULL. */
const char *pool_text(struct pool *pool, const char *text);

void pool_free(struct pool *pool);

#endif
