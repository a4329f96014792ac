/* SPDX-License-Identifier: GPL-2.0 */
/* Declarations of the fields of an event. */
#ifndef _KTRAIL_FIELD_H
#define _KTRAIL_FIELD_H

#include <linux/types.h>

#include <ktrail/schema.h>

/* An inclusive range of an enumeration. */
struct ktrail_label {
	const char *name;
	u64 low;
	u64 high;
};

/* The members are those of struct ktrail_field_node. */
struct ktrail_field {
	const char *name;
	u8 kind; /* 0 ends a list of fields */
	u8 flags;
	u8 bits;
	u8 align; /* 0 picks 8 for whole bytes and 1 for bit fields */
	u8 base; /* 0 picks 10 */
	u32 length;
	const char *ref;
	const struct ktrail_label *labels; /* ends with a NULL name */
	const struct ktrail_field *children;
};

/* clang-format off */
#define KTRAIL_FIELDS(...) ((const struct ktrail_field[]){ __VA_ARGS__, {} })

/* It takes the name as text, since a name such as current may be a macro. */
#define __KTRAIL_INT(text, width, how, ...) \
	{ .name = text, .kind = KTRAIL_FIELD_INTEGER, .bits = (width), \
	  .flags = (how), __VA_ARGS__ }

/*
 * An integer of 1 to 64 bits. Options may follow, as in
 * KTRAIL_BE_UINT(port, 16, .align = 16, .base = 16)
 */
#define KTRAIL_UINT(field, width, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_INTEGER, .bits = (width), \
	  __VA_ARGS__ }
#define KTRAIL_INT(field, width, ...) \
	__KTRAIL_INT(#field, width, KTRAIL_FIELD_SIGNED, __VA_ARGS__)
#define KTRAIL_HEX(field, width, ...) \
	__KTRAIL_INT(#field, width, 0, .base = 16, __VA_ARGS__)

/* The order is that in the trace. The value is given in the CPU's order. */
#define KTRAIL_BE_UINT(field, width, ...) \
	__KTRAIL_INT(#field, width, KTRAIL_FIELD_BIG_ENDIAN, \
		     __VA_ARGS__)
#define KTRAIL_LE_UINT(field, width, ...) \
	__KTRAIL_INT(#field, width, KTRAIL_FIELD_LITTLE_ENDIAN, \
		     __VA_ARGS__)
#define KTRAIL_BE_INT(field, width, ...) \
	__KTRAIL_INT(#field, width, \
		     KTRAIL_FIELD_BIG_ENDIAN | KTRAIL_FIELD_SIGNED, \
		     __VA_ARGS__)
#define KTRAIL_LE_INT(field, width, ...) \
	__KTRAIL_INT(#field, width, \
		     KTRAIL_FIELD_LITTLE_ENDIAN | KTRAIL_FIELD_SIGNED, \
		     __VA_ARGS__)

/* An option that makes an integer an enumeration. */
#define KTRAIL_LABELS(...) \
	.labels = ((const struct ktrail_label[]){ __VA_ARGS__, {} })
#define KTRAIL_RANGE(label, from, to) { (label), (from), (to) }
#define KTRAIL_LABEL(label, value) KTRAIL_RANGE(label, value, value)

/* The kernel does no floating point, so the value is the number's bits. */
#define KTRAIL_FLOAT(field, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_FLOAT, .bits = 32, __VA_ARGS__ }
#define KTRAIL_DOUBLE(field, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_FLOAT, .bits = 64, __VA_ARGS__ }

#define KTRAIL_STRING(field) { .name = #field, .kind = KTRAIL_FIELD_STRING }

/* The name of an element is ignored: KTRAIL_ARRAY(mac, 6, KTRAIL_HEX(, 8)) */
#define KTRAIL_ARRAY(field, count, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_ARRAY, .length = (count), \
	  .children = KTRAIL_FIELDS(__VA_ARGS__) }
/* @count names an earlier unsigned field. */
#define KTRAIL_SEQUENCE(field, count, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_SEQUENCE, .ref = #count, \
	  .children = KTRAIL_FIELDS(__VA_ARGS__) }
/* An element that makes its array or sequence text. */
#define KTRAIL_CHAR __KTRAIL_INT("", 8, KTRAIL_FIELD_TEXT)
/* Text in an array of @count bytes. */
#define KTRAIL_TEXT(field, count) \
	{ .name = #field, .kind = KTRAIL_FIELD_ARRAY, .length = (count), \
	  .children = KTRAIL_FIELDS(KTRAIL_CHAR) }

#define KTRAIL_STRUCT(field, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_STRUCT, \
	  .children = KTRAIL_FIELDS(__VA_ARGS__) }
/* A structure with no members, for an option of a variant. */
#define KTRAIL_NOTHING(field) { .name = #field, .kind = KTRAIL_FIELD_STRUCT }
/* @tag names an earlier enumeration, with a label for each option. */
#define KTRAIL_VARIANT(field, tag, ...) \
	{ .name = #field, .kind = KTRAIL_FIELD_VARIANT, .ref = #tag, \
	  .children = KTRAIL_FIELDS(__VA_ARGS__) }
/* clang-format on */

#endif
