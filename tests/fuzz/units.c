// SPDX-License-Identifier: GPL-2.0
/* Sizes and times, as options give them. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/units.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	__u64 value;

	if (parse_time(text, &value) && value > LLONG_MAX)
		abort();
	if (parse_size(text, &value)) {
		if (value > LLONG_MAX)
			abort();
		format_size(value);
	}
	free(text);
	return 0;
}
