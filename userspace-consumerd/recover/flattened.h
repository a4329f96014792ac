/* SPDX-License-Identifier: GPL-2.0 */
/* makedumpfile's flattened form, which libkdumpfile 0.5.1 cannot open. */
#ifndef KTRAIL_FLATTENED_H
#define KTRAIL_FLATTENED_H

#include <stdbool.h>

bool flattened_detect(int fd);

/* Returns a descriptor of an unnamed file with the dump in its ordinary form. */
int flattened_rearrange(int fd, const char *path);

#endif
