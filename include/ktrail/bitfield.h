/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CTF bit fields, for the kernel and for user space.
 *
 * A little-endian field fills each byte from its low bit and starts with the
 * low bits of the value. A big-endian one fills from the high bit and starts
 * with the high bits. Either may cross any boundary.
 */
#ifndef _KTRAIL_BITFIELD_H
#define _KTRAIL_BITFIELD_H

#include <linux/types.h>

#define KTRAIL_NATIVE_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Stores the low @bits of @value at bit @at. Other bits keep their value. */
static inline void ktrail_put_bits(void *buffer, __u64 at, unsigned int bits,
				   __u64 value, int big_endian)
{
	__u8 *byte = (__u8 *)buffer + at / 8;
	unsigned int room = 8 - at % 8;

	for (; bits; byte++, room = 8) {
		unsigned int n = bits < room ? bits : room;
		unsigned int shift = big_endian ? room - n : 8 - room;
		unsigned int mask = ((1U << n) - 1) << shift;
		unsigned int part = big_endian ? value >> (bits - n) : value;

		*byte = (*byte & ~mask) | ((part << shift) & mask);
		if (!big_endian)
			value >>= n;
		bits -= n;
	}
}

static inline __u64 ktrail_get_bits(const void *buffer, __u64 at,
				    unsigned int bits, int big_endian)
{
	const __u8 *byte = (const __u8 *)buffer + at / 8;
	unsigned int room = 8 - at % 8;
	__u64 value = 0;

	for (unsigned int done = 0; done < bits; byte++, room = 8) {
		unsigned int n = bits - done < room ? bits - done : room;
		unsigned int shift = big_endian ? room - n : 8 - room;
		__u64 part = (*byte >> shift) & ((1U << n) - 1);

		value = big_endian ? value << n | part : value | part << done;
		done += n;
	}
	return value;
}

#endif
