/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A barrier has its effect unless the environment variable WITHOUT names it, so
 * that one verifier serves for every barrier that is taken out. The brackets
 * tell spin that the calls have no side effect.
 */
#define BARRIER(name, effect)                                           \
	if                                                              \
	:: c_expr { (strcmp)((getenv)("WITHOUT"), #name) } -> effect    \
	:: else                                                         \
	fi

#define MAX(a, b) ((a) > (b) -> (a) : (b))
