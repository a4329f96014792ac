/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * A filter: a list of tests over an event's payload and the contexts.
 *
 * It is a struct ktrail_filter, then its tests, its gaps and its text. It runs
 * from the first test, and each test names a later one or a verdict, so it
 * cannot loop. A test that reaches beyond the payload is false.
 */
#ifndef _UAPI_KTRAIL_FILTER_H
#define _UAPI_KTRAIL_FILTER_H

#include <linux/types.h>

#define KTRAIL_MAX_TESTS 128
#define KTRAIL_MAX_GAPS 32
#define KTRAIL_MAX_FILTER_TEXT 4096
#define KTRAIL_MAX_PATTERN 255

struct ktrail_filter {
	__u16 nr_tests; /* at least 1 */
	__u16 nr_gaps;
	__u16 text_size;
	__u16 reserved;
};

enum ktrail_gap_kind {
	KTRAIL_GAP_STRING = 1,
	KTRAIL_GAP_SEQUENCE, /* of elements of a fixed size */
	KTRAIL_GAP_STRINGS, /* a sequence of strings */
};

/*
 * Something of varying size. Gaps cut the payload into segments: segment 0
 * starts with the payload, and segment n + 1 where gap n ends. Offsets are in
 * bytes from the start of segment n. A sequence's count is an unsigned integer
 * in the machine's byte order.
 */
struct ktrail_gap {
	__u8 kind;
	__u8 count_size; /* 1, 2, 4 or 8 */
	__u16 offset;
	__u16 count_offset;
	__u16 element_size;
};

enum ktrail_operand_kind {
	KTRAIL_OPERAND_NONE,
	KTRAIL_OPERAND_FIELD,
	KTRAIL_OPERAND_CONTEXT,
};

#define KTRAIL_OPERAND_SIGNED (1U << 0)
#define KTRAIL_OPERAND_BIG_ENDIAN (1U << 1) /* else little-endian */

/*
 * A number is widened to 64 bits, with its sign if it has one, and then masked.
 * Text ends at its first NUL, or after size bytes if size is not 0.
 */
struct ktrail_operand {
	__u8 kind;
	__u8 flags;
	__u8 segment;
	__u8 reserved;
	__u16 size; /* of a field: a number's bits, or text's bytes */
	__u16 context; /* an id from KTRAIL_IOC_CONTEXTS */
	__u64 offset; /* of a field in its segment, in bits */
	__u64 mask;
};

enum ktrail_test_kind {
	/* left - low <= span, in unsigned 64-bit arithmetic */
	KTRAIL_TEST_RANGE = 1,
	/* The order of left and right, by their true values, is among these. */
	KTRAIL_TEST_COMPARE,
	/* left & right is not 0 */
	KTRAIL_TEST_OVERLAP,
	/*
	 * The text left matches the pattern of span bytes at offset low of the
	 * filter's text. It has *, ?, [a-z], [!a-z] and \, and works on bytes.
	 */
	KTRAIL_TEST_GLOB,
};

#define KTRAIL_ORDER_LESS (1U << 0)
#define KTRAIL_ORDER_EQUAL (1U << 1)
#define KTRAIL_ORDER_GREATER (1U << 2)

#define KTRAIL_FILTER_REJECT 0xfffe
#define KTRAIL_FILTER_ACCEPT 0xffff

struct ktrail_test {
	__u8 kind;
	__u8 orders;
	__u16 if_true; /* the index of a later test, or a verdict */
	__u16 if_false;
	__u16 reserved;
	__u64 low;
	__u64 span;
	struct ktrail_operand left;
	struct ktrail_operand right;
};

#define KTRAIL_MAX_FILTER_SIZE                           \
	(sizeof(struct ktrail_filter) +                  \
	 KTRAIL_MAX_TESTS * sizeof(struct ktrail_test) + \
	 KTRAIL_MAX_GAPS * sizeof(struct ktrail_gap) + KTRAIL_MAX_FILTER_TEXT)

#endif
