/* SPDX-License-Identifier: GPL-2.0 */
/* What a panic adds to a trace. Recovery works without it. */
#ifndef _KTRAIL_CRASH_H
#define _KTRAIL_CRASH_H

int kt_crash_init(void);
void kt_crash_exit(void);

#endif
