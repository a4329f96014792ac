/* SPDX-License-Identifier: GPL-2.0 */
/* What ktrail-consumerd and 'ktrail record' can be told about their output. */
#ifndef KTRAIL_DRAIN_OPTIONS_H
#define KTRAIL_DRAIN_OPTIONS_H

#include "util/options.h"

struct drain_options {
	const char *directory;
	__u64 flush_period; /* in nanoseconds; 0 for never */
};

extern const struct drain_options drain_defaults;

/* All but the directory. */
extern const struct option_spec drain_option_specs[];

#endif
