/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a target's input into the files of a trace. */
#ifndef KTRAIL_FUZZ_INPUT_H
#define KTRAIL_FUZZ_INPUT_H

#include <string.h>

#include "metadata/serialize.h"

#define SEPARATOR "\n-- next file --\n"

/* Returns the size of the part at @data, and moves @data on to the next part. */
static inline size_t skip_part(const char **data, const char *end)
{
	const char *next = memmem(*data, end - *data, SEPARATOR,
				  strlen(SEPARATOR));
	size_t size = (next ?: end) - *data;

	*data = next ? next + strlen(SEPARATOR) : end;
	return size;
}

/* Without this, hardly any mutation of a schema table would get past the checksums. */
static inline void seal_records(void *table, size_t size)
{
	struct ktrail_record *record;

	for (; size >= sizeof(*record); size -= record->size) {
		record = table;
		if (record->size < sizeof(*record) || record->size % 8 ||
		    record->size > size)
			break;
		serialize_seal(record);
		table += record->size;
	}
}

#endif
