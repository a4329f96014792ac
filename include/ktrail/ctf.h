/* SPDX-License-Identifier: GPL-2.0 */
/* The encoder of CTF event headers, in the machine's byte order. */
#ifndef _KTRAIL_CTF_H
#define _KTRAIL_CTF_H

#include <ktrail/bitfield.h>
#include <ktrail/ring.h>

/* Each value is the size in bytes of that form. */
enum ktrail_header_form {
	KTRAIL_COMPACT1 = (KTRAIL_TYPE1_ID_BITS + KTRAIL_TYPE1_TIME_BITS) / 8,
	KTRAIL_COMPACT2 = (KTRAIL_TYPE2_ID_BITS + KTRAIL_TYPE2_TIME_BITS) / 8,
	KTRAIL_EXTENDED1 = 1 + 4 + 8,
	KTRAIL_EXTENDED2 = 2 + 4 + 8,
};

/* The id that announces the extended form. Lower ones fit the compact one. */
#define KTRAIL_TYPE1_ESCAPE ((1U << KTRAIL_TYPE1_ID_BITS) - 1)
#define KTRAIL_TYPE2_ESCAPE ((1U << KTRAIL_TYPE2_ID_BITS) - 1)

/* Stores @value as a @type at @at, which need not be aligned, and moves on. */
#define ktrail_put(at, type, value)                             \
	({                                                      \
		type __value = (value);                         \
		__u8 *__at = (__u8 *)(at);                      \
		__builtin_memcpy(__at, &__value, sizeof(type)); \
		(void *)(__at + sizeof(type));                  \
	})

static inline enum ktrail_header_form
ktrail_extended_form(enum ktrail_header_form form)
{
	if (form == KTRAIL_COMPACT1)
		return KTRAIL_EXTENDED1;
	return form == KTRAIL_COMPACT2 ? KTRAIL_EXTENDED2 : form;
}

/* The shortest form of header type @type, 1 or 2, that can hold @id. */
static inline enum ktrail_header_form ktrail_best_form(int type, __u32 id)
{
	if (type == 1)
		return id < KTRAIL_TYPE1_ESCAPE ? KTRAIL_COMPACT1 :
						  KTRAIL_EXTENDED1;
	return id < KTRAIL_TYPE2_ESCAPE ? KTRAIL_COMPACT2 : KTRAIL_EXTENDED2;
}

/*
 * The longest gap since the record before that @form can express. A step back
 * in time, taken as an unsigned gap, exceeds it in every form.
 */
static inline __u64 ktrail_max_gap(enum ktrail_header_form form)
{
	if (form == KTRAIL_COMPACT1)
		return (1ULL << KTRAIL_TYPE1_TIME_BITS) - 1;
	if (form == KTRAIL_COMPACT2)
		return (1ULL << KTRAIL_TYPE2_TIME_BITS) - 1;
	return ~0ULL >> 1;
}

/* The first 32 bits of a header of type 1. */
static inline __u32 ktrail_type1_word(__u32 id, __u32 time)
{
	if (KTRAIL_NATIVE_BIG_ENDIAN)
		return id << KTRAIL_TYPE1_TIME_BITS |
		       (time & ktrail_max_gap(KTRAIL_COMPACT1));
	return id | time << KTRAIL_TYPE1_ID_BITS;
}

/* Returns the address after the header. */
static inline void *ktrail_put_header(void *at, enum ktrail_header_form form,
				      __u32 id, __u64 time)
{
	if (form == KTRAIL_COMPACT1)
		return ktrail_put(at, __u32, ktrail_type1_word(id, time));
	if (form == KTRAIL_COMPACT2) {
		at = ktrail_put(at, __u16, id);
		return ktrail_put(at, __u32, time);
	}

	if (form == KTRAIL_EXTENDED2) {
		at = ktrail_put(at, __u16, KTRAIL_TYPE2_ESCAPE);
	} else {
		int shift = KTRAIL_NATIVE_BIG_ENDIAN *
			    (8 - KTRAIL_TYPE1_ID_BITS);

		at = ktrail_put(at, __u8, KTRAIL_TYPE1_ESCAPE << shift);
	}
	at = ktrail_put(at, __u32, id);
	return ktrail_put(at, __u64, time);
}

#endif
