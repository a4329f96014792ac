// SPDX-License-Identifier: GPL-2.0
#include "drain/options.h"

#define IN(member) offsetof(struct drain_options, member), false

const struct drain_options drain_defaults = {
	.flush_period = NS_PER_S,
};

const struct option_spec drain_option_specs[] = {
	{ 0, "flush-period", "T",
	  "store partial packets this often (1s; 0: never)", option_time,
	  IN(flush_period) },
	{},
};
