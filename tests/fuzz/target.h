/* SPDX-License-Identifier: GPL-2.0 */
/* What each fuzz target defines. It aborts on a fault. */
#ifndef KTRAIL_FUZZ_TARGET_H
#define KTRAIL_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
