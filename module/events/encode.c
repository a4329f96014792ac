// SPDX-License-Identifier: GPL-2.0

#include <linux/log2.h>
#include <linux/string.h>

#include "emit.h"
#include "encode.h"
#include "record.h"

/* Of one structure. It bounds the stack that an event takes. */
#define MAX_MEMBERS 32

static bool is_list(const struct ktrail_field *field)
{
	return field->kind == KTRAIL_FIELD_ARRAY ||
	       field->kind == KTRAIL_FIELD_SEQUENCE;
}

static bool is_number(const struct ktrail_field *field)
{
	return field->kind == KTRAIL_FIELD_INTEGER ||
	       field->kind == KTRAIL_FIELD_FLOAT;
}

static bool is_big_endian(const struct ktrail_field *field)
{
	if (field->flags & KTRAIL_FIELD_LITTLE_ENDIAN)
		return false;
	return field->flags & KTRAIL_FIELD_BIG_ENDIAN ||
	       KTRAIL_NATIVE_BIG_ENDIAN;
}

/* Searches @fields up to @end, or to the end of the list. */
static const struct ktrail_field *find(const struct ktrail_field *fields,
				       const struct ktrail_field *end,
				       const char *name)
{
	const struct ktrail_field *field;

	kt_for_each_field(field, fields) {
		if (field == end)
			break;
		if (!strcmp(field->name, name))
			return field;
	}
	return NULL;
}

/* To a reader, a variant has no alignment until it knows the option. */
static unsigned int largest_align(const struct ktrail_field *fields,
				  bool in_variants);

static unsigned int align_of(const struct ktrail_field *field, bool in_variants)
{
	if (is_number(field))
		return kt_field_align(field);
	if (field->kind == KTRAIL_FIELD_STRING)
		return 8;
	if (field->kind == KTRAIL_FIELD_VARIANT && !in_variants)
		return 1;
	return largest_align(field->children, in_variants);
}

static unsigned int largest_align(const struct ktrail_field *fields,
				  bool in_variants)
{
	const struct ktrail_field *field;
	unsigned int align = 1;

	kt_for_each_field(field, fields)
		align = max(align, align_of(field, in_variants));
	return align;
}

unsigned int kt_fields_align(const struct ktrail_field *fields)
{
	return largest_align(fields, false);
}

static const char *check_number(const struct ktrail_field *field)
{
	if (!field->bits || field->bits > 64)
		return "has no width of 1 to 64 bits";
	if (field->kind == KTRAIL_FIELD_FLOAT && field->bits != 32 &&
	    field->bits != 64)
		return "is a float of neither 32 nor 64 bits";
	if (field->align > 64 || !is_power_of_2(kt_field_align(field)))
		return "has an alignment that is no power of two up to 64";
	if (field->base && field->base != 2 && field->base != 8 &&
	    field->base != 10 && field->base != 16)
		return "has a base other than 2, 8, 10 or 16";
	return field->children ? "is a number with members" : NULL;
}

static const char *check_ref(const struct ktrail_field *siblings,
			     const struct ktrail_field *field)
{
	const struct ktrail_field *target, *option;
	const struct ktrail_label *label;

	target = field->ref ? find(siblings, field, field->ref) : NULL;
	if (!target || target->kind != KTRAIL_FIELD_INTEGER)
		return "names no earlier integer of its structure";
	if (field->kind == KTRAIL_FIELD_SEQUENCE)
		return target->flags & KTRAIL_FIELD_SIGNED || target->labels ?
			       "has a length that is no plain unsigned integer" :
			       NULL;

	if (!target->labels || !field->children)
		return "has no options, or a tag without labels";
	kt_for_each_field(option, field->children) {
		for (label = target->labels; label->name; label++)
			if (option->name && !strcmp(label->name, option->name))
				break;
		if (!label->name)
			return "has an option that its tag has no label for";
	}
	return NULL;
}

static const char *check_list(const struct ktrail_field *fields, u8 parent,
			      int depth, const char **culprit)
{
	const struct ktrail_field *field;
	const char *error = NULL;

	kt_for_each_field(field, fields) {
		bool element = parent == KTRAIL_FIELD_ARRAY ||
			       parent == KTRAIL_FIELD_SEQUENCE;

		if (!element) {
			if (!field->name || !*field->name)
				return "has a member with no name";
			*culprit = field->name;
			if (find(fields, field, field->name))
				return "is declared twice";
		}
		if (depth > KTRAIL_MAX_FIELD_DEPTH)
			return "is nested too deep";
		if (field->kind > KTRAIL_FIELD_VARIANT)
			return "is of no known kind";
		if (is_list(field) &&
		    (!field->children || !field->children[0].kind ||
		     field->children[1].kind))
			return "needs exactly one type of element";

		if (is_number(field))
			error = check_number(field);
		if (field->kind == KTRAIL_FIELD_SEQUENCE ||
		    field->kind == KTRAIL_FIELD_VARIANT)
			error = parent == KTRAIL_FIELD_STRUCT ?
					check_ref(fields, field) :
					"needs a structure around it";
		error = error ?:
				check_list(field->children, field->kind,
					   depth + 1, culprit);
		if (error)
			return error;
		if (parent == KTRAIL_FIELD_STRUCT &&
		    field - fields >= MAX_MEMBERS)
			return "is one member too many";
	}
	return NULL;
}

const char *kt_fields_check(const struct ktrail_field *fields,
			    const char **culprit)
{
	const char *error;

	*culprit = "the event";
	error = check_list(fields, KTRAIL_FIELD_STRUCT, 1, culprit);
	if (error)
		return error;

	/* The payload is laid out before its place in the packet is known. */
	*culprit = "a variant";
	if (largest_align(fields, true) > max(kt_fields_align(fields), 8U))
		return "has an option that is aligned more widely than any field outside variants";
	return NULL;
}

struct output {
	u8 *buffer;
	u64 at; /* in bits, as is the limit */
	u64 limit;
};

struct input {
	const u64 *next;
	size_t count;
};

/* Zeroes each byte as it is first reached, so that padding holds nothing. */
static bool advance(struct output *out, u64 to)
{
	if (to > out->limit)
		return false;
	for (u64 i = DIV_ROUND_UP(out->at, 8); i < DIV_ROUND_UP(to, 8); i++)
		out->buffer[i] = 0;
	out->at = to;
	return true;
}

static bool put_number(struct output *out, const struct ktrail_field *field,
		       u64 value)
{
	u64 at = ALIGN(out->at, kt_field_align(field));

	if (!advance(out, at + field->bits))
		return false;
	ktrail_put_bits(out->buffer, at, field->bits, value,
			is_big_endian(field));
	return true;
}

static bool put_text(struct output *out, const char *text)
{
	size_t room = (out->limit - out->at) / 8;
	u8 *start = out->buffer + out->at / 8;
	size_t size;

	if (!room)
		return false;
	size = (u8 *)kt_put_string(start, text, room) - start;
	out->at += 8 * size;
	/* One that takes the very last byte may have been cut. */
	return size < room;
}

/* The value as a reader will see it. */
static u64 narrow(const struct ktrail_field *field, u64 value)
{
	if (field->flags & KTRAIL_FIELD_SIGNED)
		return sign_extend64(value, field->bits - 1);
	return value & GENMASK_ULL(field->bits - 1, 0);
}

static u64 element_at(const void *array, unsigned int bits, u64 i)
{
	if (bits <= 8)
		return ((const u8 *)array)[i];
	if (bits <= 16)
		return ((const u16 *)array)[i];
	return bits <= 32 ? ((const u32 *)array)[i] : ((const u64 *)array)[i];
}

static bool put_field(struct output *out, const struct ktrail_field *field,
		      struct input *in, u64 ref);

static bool put_elements(struct output *out, const struct ktrail_field *element,
			 const void *array, u64 count)
{
	struct input in = { array, SIZE_MAX };
	bool ended = false;

	/* Empty elements take no room, so the count needs its own bound. */
	if (count > out->limit || (count && !array))
		return false;

	for (u64 i = 0; i < count; i++) {
		u64 value;

		if (!is_number(element)) {
			if (!put_field(out, element, &in, 0))
				return false;
			continue;
		}
		/* Text may be shorter than its array. */
		value = ended ? 0 : element_at(array, element->bits, i);
		ended = element->flags & KTRAIL_FIELD_TEXT && !value;
		if (!put_number(out, element, value))
			return false;
	}
	return true;
}

static const struct ktrail_field *pick(const struct ktrail_field *variant,
				       const struct ktrail_field *tag,
				       u64 value)
{
	/* Flipping the top bit orders signed numbers as unsigned ones. */
	u64 flip = tag->flags & KTRAIL_FIELD_SIGNED ? BIT_ULL(63) : 0;

	for (const struct ktrail_label *label = tag->labels; label->name;
	     label++)
		if ((value ^ flip) >= (label->low ^ flip) &&
		    (value ^ flip) <= (label->high ^ flip))
			return find(variant->children, NULL, label->name);
	return NULL;
}

static bool put_members(struct output *out, const struct ktrail_field *fields,
			struct input *in)
{
	const u64 *values = in->next;
	const struct ktrail_field *field;
	u16 first[MAX_MEMBERS]; /* where each member's values begin */

	kt_for_each_field(field, fields) {
		const struct ktrail_field *chosen = field, *target;
		u64 ref = 0;

		first[field - fields] = in->next - values;
		if (field->kind == KTRAIL_FIELD_SEQUENCE ||
		    field->kind == KTRAIL_FIELD_VARIANT) {
			target = find(fields, field, field->ref);
			ref = narrow(target, values[first[target - fields]]);
			if (field->kind == KTRAIL_FIELD_VARIANT)
				chosen = pick(field, target, ref);
		}
		if (!chosen || !put_field(out, chosen, in, ref))
			return false;
	}
	return true;
}

static bool put_field(struct output *out, const struct ktrail_field *field,
		      struct input *in, u64 ref)
{
	u64 value;

	if (!advance(out, ALIGN(out->at, align_of(field, false))))
		return false;
	if (field->kind == KTRAIL_FIELD_STRUCT)
		return put_members(out, field->children, in);

	if (!in->count--)
		return false;
	value = *in->next++;
	if (is_number(field))
		return put_number(out, field, value);
	if (field->kind == KTRAIL_FIELD_STRING)
		return put_text(out, (const char *)value);
	return put_elements(out, field->children, (const void *)value,
			    field->kind == KTRAIL_FIELD_ARRAY ? field->length :
								ref);
}

long kt_encode(void *buffer, size_t size, const struct ktrail_field *fields,
	       const u64 *values, size_t count)
{
	struct output out = { .buffer = buffer, .limit = 8 * size };
	struct input in = { values, count };

	if (!put_members(&out, fields, &in) || in.count)
		return -1;
	return DIV_ROUND_UP(out.at, 8);
}
