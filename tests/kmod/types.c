// SPDX-License-Identifier: GPL-2.0
/* Every type of field at its extreme values, and mistakes that a driver makes. */

#include <linux/slab.h>

#include "test.h"

/* clang-format off */
KTRAIL_EVENT(type_none);
KTRAIL_EVENT(type_bytes,
	     KTRAIL_UINT(u8, 8), KTRAIL_INT(s8, 8),
	     KTRAIL_UINT(u16, 16), KTRAIL_INT(s16, 16),
	     KTRAIL_UINT(u32, 32), KTRAIL_INT(s32, 32),
	     KTRAIL_UINT(u64, 64), KTRAIL_INT(current, 64));
KTRAIL_EVENT(type_orders,
	     KTRAIL_BE_UINT(bu16, 16), KTRAIL_BE_INT(bs24, 24, .align = 1),
	     KTRAIL_BE_INT(bs64, 64), KTRAIL_LE_INT(ls32, 32),
	     KTRAIL_BE_UINT(bu3, 3), KTRAIL_BE_INT(bs13, 13),
	     KTRAIL_LE_UINT(lu5, 5), KTRAIL_BE_INT(bs7, 7, .align = 8));
KTRAIL_EVENT(type_aligned,
	     KTRAIL_UINT(bit, 1), KTRAIL_UINT(a2, 3, .align = 2),
	     KTRAIL_UINT(a4, 3, .align = 4), KTRAIL_UINT(a16, 9, .align = 16),
	     KTRAIL_STRING(text), KTRAIL_INT(a32, 32, .align = 32),
	     KTRAIL_UINT(a64, 64, .align = 64));
KTRAIL_EVENT(type_bases,
	     KTRAIL_UINT(binary, 8, .base = 2),
	     KTRAIL_UINT(octal, 16, .base = 8), KTRAIL_HEX(hex, 64));
KTRAIL_EVENT(type_labels,
	     KTRAIL_INT(sign, 64, KTRAIL_LABELS(
			KTRAIL_RANGE("negative", S64_MIN, -1),
			KTRAIL_LABEL("zero", 0),
			KTRAIL_RANGE("positive", 1, S64_MAX))),
	     KTRAIL_UINT(size, 64, KTRAIL_LABELS(
			KTRAIL_RANGE("some", 0, U64_MAX - 1),
			KTRAIL_LABEL("all", U64_MAX))));
KTRAIL_EVENT(type_floats,
	     KTRAIL_FLOAT(single), KTRAIL_DOUBLE(double),
	     KTRAIL_DOUBLE(big, .flags = KTRAIL_FIELD_BIG_ENDIAN, .align = 64));
KTRAIL_EVENT(type_text,
	     KTRAIL_STRING(string), KTRAIL_TEXT(fixed, 4),
	     KTRAIL_UINT(n, 8), KTRAIL_SEQUENCE(counted, n, KTRAIL_CHAR));
KTRAIL_EVENT(type_lists,
	     KTRAIL_ARRAY(wide, 2, KTRAIL_INT(, 64)),
	     KTRAIL_ARRAY(bits, 3, KTRAIL_INT(, 3)),
	     KTRAIL_ARRAY(grid, 2, KTRAIL_ARRAY(, 2, KTRAIL_UINT(, 16))),
	     KTRAIL_UINT(n, 2),
	     KTRAIL_SEQUENCE(names, n, KTRAIL_STRING()),
	     KTRAIL_SEQUENCE(points, n,
			     KTRAIL_STRUCT(, KTRAIL_INT(x, 32), KTRAIL_UINT(y, 1))));
KTRAIL_EVENT(type_nested,
	     KTRAIL_STRUCT(outer, KTRAIL_UINT(a, 1),
			   KTRAIL_STRUCT(inner, KTRAIL_INT(b, 16, .align = 16),
					 KTRAIL_STRING(c))),
	     KTRAIL_INT(tag, 8, KTRAIL_LABELS(
			KTRAIL_RANGE("number", S8_MIN, -1),
			KTRAIL_LABEL("none", 0), KTRAIL_LABEL("unused", 1),
			KTRAIL_RANGE("pair", 2, S8_MAX - 1))),
	     KTRAIL_VARIANT(choice, tag,
			    KTRAIL_INT(number, 64), KTRAIL_NOTHING(none),
			    KTRAIL_STRUCT(pair, KTRAIL_STRING(key),
					  KTRAIL_UINT(value, 5))),
	     KTRAIL_UINT(end, 8));

#define BAD(...) { .name = "type_bad", .fields = KTRAIL_FIELDS(__VA_ARGS__) }

static struct ktrail_event refused[] = {
	BAD(KTRAIL_UINT(wide, 65)),
	BAD(KTRAIL_UINT(small, 2, KTRAIL_LABELS(KTRAIL_LABEL("four", 4)))),
	BAD(KTRAIL_LE_UINT(low, 4), KTRAIL_BE_UINT(mixed, 4)),
	{ .name = "" },
	{ .name = "sched_switch" },
};
/* clang-format on */

/* Each width, after one bit so that it crosses bytes, in both byte orders. */
static struct width {
	struct ktrail_event event;
	struct ktrail_field fields[7];
	char name[16];
} widths[64];

static void emit_integers(void)
{
	ktrail_emit(&type_bytes, 0, S8_MIN, 0, S16_MIN, 0, S32_MIN, 0, S64_MIN);
	ktrail_emit(&type_bytes, U8_MAX, S8_MAX, U16_MAX, S16_MAX, U32_MAX,
		    S32_MAX, U64_MAX, S64_MAX);
	ktrail_emit(&type_orders, 1, -8388608, S64_MIN, S32_MIN, 0, -4096, 0,
		    -64);
	ktrail_emit(&type_orders, 0xfffe, 8388607, S64_MAX, S32_MAX, 7, 4095,
		    31, 63);
	ktrail_emit(&type_aligned, 1, 7, 7, 511, "a", S32_MIN, U64_MAX);
	ktrail_emit(&type_aligned, 0, 1, 2, 3, "abcd", S32_MAX, 0);
	ktrail_emit(&type_bases, U8_MAX, U16_MAX, U64_MAX);
	ktrail_emit(&type_labels, S64_MIN, 0);
	ktrail_emit(&type_labels, S64_MAX, U64_MAX);
}

/* The largest, the most negative, the least normal, the least, and beyond. */
static void emit_floats(void)
{
	static const struct {
		u32 narrow;
		u64 wide;
	} values[] = {
		{ 0x7f7fffff, 0x7fefffffffffffffULL },
		{ 0xff7fffff, 0xffefffffffffffffULL },
		{ 0x00800000, 0x0010000000000000ULL },
		{ 0x00000001, 0x0000000000000001ULL },
		{ 0x80000000, 0x8000000000000000ULL },
		{ 0x7f800000, 0x7ff0000000000000ULL },
		{ 0x7fc00000, 0x7ff8000000000000ULL },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(values); i++)
		ktrail_emit(&type_floats, values[i].narrow, values[i].wide,
			    values[i].wide);
}

static void emit_compounds(void)
{
	const s64 wide[] = { S64_MIN, S64_MAX };
	const s8 bits[] = { -4, 3, -1 };
	const u16 top[] = { 0, U16_MAX }, bottom[] = { 1, 2 };
	const u64 grid[] = { KTRAIL_VALUE(top), KTRAIL_VALUE(bottom) };
	const char *const names[] = { "one", "two", "three" };
	const s64 points[] = { S32_MIN, 1, S32_MAX, 0, -1, 1 };

	/* Empty text is first: Babeltrace 2.0 would repeat an earlier value. */
	ktrail_emit(&type_text, "", "", 0, NULL);
	ktrail_emit(&type_text, "\xc3\xa9t\xc3\xa9", "longer", 3, "abcdef");
	ktrail_emit(&type_text, NULL, "ab", 5, "xy");
	ktrail_emit(&type_lists, wide, bits, grid, 0, NULL, NULL);
	ktrail_emit(&type_lists, wide, bits, grid, 3, names, points);
	ktrail_emit(&type_nested, 1, S16_MIN, "c", S8_MIN, S64_MIN, 255);
	ktrail_emit(&type_nested, 0, S16_MAX, "c", 0, 254);
	ktrail_emit(&type_nested, 0, 0, "c", 1, 253);
	ktrail_emit(&type_nested, 1, -1, "c", S8_MAX - 1, "k", 31, 252);
}

static int emit_types(u64 unused)
{
	ktrail_emit(&type_none);
	emit_integers();
	emit_floats();
	emit_compounds();
	return 0;
}

static int emit_widths(u64 unused)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(widths); i++) {
		u64 top = GENMASK_ULL(i, 0), least = -BIT_ULL(i);

		ktrail_emit(&widths[i].event, 1, 0, least, 1, 0, least);
		ktrail_emit(&widths[i].event, 0, top, ~least, 0, top, ~least);
	}
	return 0;
}

static int emit_long_text(u64 length)
{
	char *text = kzalloc(length + 1, GFP_KERNEL);

	if (!text)
		return -ENOMEM;
	memset(text, 'x', length);
	ktrail_emit(&type_text, text, "end", 1, "!");
	kfree(text);
	return 0;
}

/* Too few values, too many, no array, and a tag that has no label. */
static int emit_misfits(u64 unused)
{
	ktrail_emit(&type_bases, 1, 2);
	ktrail_emit(&type_bases, 1, 2, 3, 4);
	ktrail_emit(&type_text, "a", "b", 1, NULL);
	ktrail_emit(&type_nested, 0, 0, "c", S8_MAX, 0);
	return 0;
}

static int register_refused(u64 index)
{
	int err = -ERANGE;

	if (index < ARRAY_SIZE(refused)) {
		err = ktrail_register(&refused[index]);
		ktrail_unregister(&refused[index]);
	}
	return err;
}

static int register_width(struct width *width, u8 bits)
{
	const struct ktrail_field fields[ARRAY_SIZE(width->fields)] = {
		KTRAIL_LE_UINT(l, 1),
		KTRAIL_LE_UINT(lu, bits, .align = 1),
		KTRAIL_LE_INT(ls, bits, .align = 1),
		KTRAIL_BE_UINT(b, 1, .align = 8),
		KTRAIL_BE_UINT(bu, bits, .align = 1),
		KTRAIL_BE_INT(bs, bits, .align = 1),
	};

	memcpy(width->fields, fields, sizeof(fields));
	snprintf(width->name, sizeof(width->name), "width_%u", bits);
	width->event.name = width->name;
	width->event.fields = width->fields;
	return ktrail_register(&width->event);
}

static void types_exit(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(widths); i++)
		ktrail_unregister(&widths[i].event);
}

/* On demand, to keep them out of other tests' catalogs. */
static int register_widths(u64 unused)
{
	int err = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(widths) && !err; i++)
		err = register_width(&widths[i], i + 1);
	return err;
}

const struct test_part types_part = {
	.events = TEST_EVENTS(&type_none, &type_bytes, &type_orders,
			      &type_aligned, &type_bases, &type_labels,
			      &type_floats, &type_text, &type_lists,
			      &type_nested),
	.commands = TEST_COMMANDS(
		{ "types", emit_types }, { "add_widths", register_widths },
		{ "widths", emit_widths }, { "long_text", emit_long_text },
		{ "misfits", emit_misfits }, { "refused", register_refused }),
	.exit = types_exit,
};
