/* SPDX-License-Identifier: GPL-2.0 */
/* From the model to CTF 1.8 metadata. */
#ifndef KTRAIL_TSDL_H
#define KTRAIL_TSDL_H

#include "model.h"

/*
 * Returns the text, for the caller to free, or NULL without memory.
 * @clock_offset is added to a timestamp to get nanoseconds since the epoch.
 */
char *tsdl_render(const struct schema *schema, __s64 clock_offset,
		  size_t *size);

#endif
