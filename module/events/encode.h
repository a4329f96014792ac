/* SPDX-License-Identifier: GPL-2.0 */
/* Checks a driver's declaration, and lays its values out by it. */
#ifndef _KTRAIL_ENCODE_H
#define _KTRAIL_ENCODE_H

#include <ktrail/field.h>

/* Returns NULL, or what is wrong with the field named *@culprit. */
const char *kt_fields_check(const struct ktrail_field *fields,
			    const char **culprit);

/* The alignment of a structure of @fields, in bits. */
unsigned int kt_fields_align(const struct ktrail_field *fields);

/*
 * Returns the size of the payload, or a negative number if it exceeds @size or
 * the values do not match the fields. The fields have passed the check.
 */
long kt_encode(void *buffer, size_t size, const struct ktrail_field *fields,
	       const u64 *values, size_t count);

#endif
