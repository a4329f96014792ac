// SPDX-License-Identifier: GPL-2.0

#include <linux/slab.h>
#include <linux/trace_events.h>

#include "bridge.h"
#include "emit.h"
#include "tap.h"

#define STEP_FLAGS (KTRAIL_STEP_RELATIVE | KTRAIL_STEP_TAIL)
#define MISSING_SIZE sizeof("(missing)")

/* The data of a bridged type. */
struct recipe {
	u32 tracefs_id;
	u32 nr_steps;
	u32 extent; /* how long a record must be for the steps' own offsets */
	u32 copied; /* by the steps of fixed size */
	struct ktrail_step steps[];
};

struct bytes {
	const u8 *start;
	size_t size;
};

/* The data that a step points to. False if it lies outside the record. */
static bool resolve(const struct ktrail_step *step, const u8 *record, u32 size,
		    struct bytes *data)
{
	u32 location, offset;

	if (step->flags & KTRAIL_STEP_TAIL) {
		*data = (struct bytes){ record + step->offset,
					size - step->offset };
		return true;
	}
	memcpy(&location, record + step->offset, sizeof(location));
	offset = location & U16_MAX;
	if (step->flags & KTRAIL_STEP_RELATIVE)
		offset += step->offset + sizeof(location);
	*data = (struct bytes){ record + offset, location >> 16 };
	return !data->size || offset + data->size <= size;
}

static __always_inline void *put_text(u8 *at, struct bytes text)
{
	const u8 *end = text.start + text.size;

	if (unlikely(!text.size))
		return kt_put_string(at, "(missing)", MISSING_SIZE);
	while (text.start < end && (*at = *text.start++))
		at++;
	*at = '\0';
	return at + 1;
}

/* Returns the end of the payload, or NULL. */
static __always_inline void *convert(void *at, const struct recipe *recipe,
				     const u8 *record, u32 size)
{
	const struct ktrail_step *step = recipe->steps;
	long room = KT_SCRATCH_SIZE - recipe->copied;

	for (u32 left = recipe->nr_steps; left; left--, step++) {
		struct bytes data;

		if (step->kind == KTRAIL_STEP_COPY) {
			at = kt_copy(at, record + step->offset, step->size);
			continue;
		}
		if (!resolve(step, record, size, &data))
			return NULL;
		/* That much also covers a count or a terminator. */
		room -= data.size + MISSING_SIZE;
		if (room < 0)
			return NULL;

		if (step->kind == KTRAIL_STEP_STRING) {
			at = put_text(at, data);
		} else {
			at = ktrail_put(at, u32, data.size / step->size);
			at = kt_copy(at, data.start,
				     rounddown(data.size, step->size));
		}
	}
	return at;
}

static noinline void record_slowly(struct kt_event *event, const u8 *record,
				   u32 size)
{
	const struct kt_origin origin = { .entry = (const void *)record };
	const struct recipe *recipe = event->bridge.recipe;
	void *buffer = kt_scratch_get(event), *end = NULL;

	if (!buffer)
		return;
	if (size >= recipe->extent)
		end = convert(buffer, recipe, record, size);
	if (end)
		kt_emit(event, buffer, end - buffer, &origin);
	else
		kt_emit_lost(event);
	kt_scratch_put();
}

/* For a recipe of nothing but copies. */
static __always_inline void copy_fields(void *at, const struct recipe *recipe,
					const u8 *record)
{
	const struct ktrail_step *step = recipe->steps;

	for (u32 left = recipe->nr_steps; left; left--, step++)
		at = kt_copy(at, record + step->offset, step->size);
}

static noinline void record_filtered(struct kt_event *event, const u8 *data,
				     u32 size)
{
	const struct recipe *recipe = event->bridge.recipe;

	if (size < recipe->extent ||
	    !kt_write_filtered(event, recipe->copied, copy_fields, recipe,
			       data))
		record_slowly(event, data, size);
}

static noinline void record_in_place(struct kt_event *event, const u8 *data,
				     u32 size)
{
	const struct recipe *recipe = event->bridge.recipe;

	if (unlikely(size < recipe->extent) ||
	    !kt_write_in_place(event, recipe->copied, copy_fields, recipe,
			       data))
		record_slowly(event, data, size);
}

/* Each way saves only the registers that it needs. */
static __always_inline void record(struct kt_event *event, const u8 *data,
				   u32 size)
{
	u8 mode = READ_ONCE(event->mode);

	if (mode > KT_MODE_FILTERED)
		record_in_place(event, data, size);
	else if (mode == KT_MODE_FILTERED)
		record_filtered(event, data, size);
	else
		record_slowly(event, data, size);
}

static void on_sample(struct perf_event *perf, struct perf_sample_data *sample,
		      struct pt_regs *regs)
{
	struct kt_tap *tap = perf->overflow_handler_context;
	struct kt_event *event;

	kt_probe_enter();
	event = READ_ONCE(tap->listener);
	if (likely(event))
		record(event, sample->raw->frag.data, sample->raw->frag.size);
	kt_probe_exit();
}

static int open(struct kt_event *event)
{
	const struct recipe *recipe = event->type->data;
	struct kt_tap *tap = kt_tap_open(recipe->tracefs_id, on_sample);

	event->bridge.recipe = recipe;
	event->bridge.tap = tap;
	return PTR_ERR_OR_ZERO(tap);
}

static int attach(struct kt_event *event)
{
	kt_tap_listen(event->bridge.tap, event);
	return 0;
}

static void detach(struct kt_event *event)
{
	kt_tap_listen(event->bridge.tap, NULL);
}

static void close(struct kt_event *event)
{
	kt_tap_close(event->bridge.tap);
}

static const struct kt_source source = { attach, detach, open, close };

/* Sums the steps up, and says whether their payload has a fixed size. */
static int check_steps(struct recipe *recipe, bool *fixed)
{
	recipe->extent = sizeof(struct trace_entry);
	*fixed = true;

	for (u32 i = 0; i < recipe->nr_steps; i++) {
		const struct ktrail_step *step = &recipe->steps[i];
		bool copy = step->kind == KTRAIL_STEP_COPY;
		u32 own = step->flags & KTRAIL_STEP_TAIL ? 0 : sizeof(u32);

		if (step->reserved || !step->kind ||
		    step->kind > KTRAIL_STEP_SEQUENCE ||
		    step->flags & ~(copy ? 0 : STEP_FLAGS) ||
		    (step->kind == KTRAIL_STEP_SEQUENCE && !step->size))
			return -EINVAL;

		recipe->extent = max(recipe->extent,
				     step->offset + (copy ? step->size : own));
		recipe->copied += copy ? step->size : 0;
		*fixed &= copy;
	}
	return recipe->copied > KT_SCRATCH_SIZE ? -E2BIG : 0;
}

static size_t recipe_size(u32 nr_steps)
{
	return sizeof(struct recipe) + nr_steps * sizeof(struct ktrail_step);
}

/* The module reads only the name. The rest is for user space to check. */
static bool valid_record(const struct ktrail_event_record *record, u32 size)
{
	const char *name = (const char *)record + record->name;

	if (record->record.kind != KTRAIL_RECORD_EVENT ||
	    record->record.size != size || size % 8 || record->alias ||
	    record->name < sizeof(*record) || record->name >= size)
		return false;
	size = min_t(u32, size - record->name, KTRAIL_EVENT_NAME_SIZE);
	return *name && strnlen(name, size) < size;
}

/* -EALREADY if the type is there as it is. An unused, older one is removed. */
static int make_way(const struct kt_type_info *info,
		    const struct ktrail_event_record *record)
{
	const struct recipe *recipe = info->data, *old_recipe;
	struct kt_type *old;

	old = kt_catalog_find((const char *)record + record->name, info->owner);
	if (!old)
		return 0;
	if (!old->owner)
		return -EEXIST;

	old_recipe = old->data;
	if (old_recipe->nr_steps == recipe->nr_steps &&
	    !memcmp(old_recipe, recipe, recipe_size(recipe->nr_steps)) &&
	    old->record->record.size == record->record.size &&
	    !memcmp(old->record, record, record->record.size))
		return -EALREADY;
	if (kt_events_enabled(old))
		return -EEXIST;
	kt_events_remove_type(old);
	return 0;
}

static int add_type(struct kt_session *session, struct recipe *recipe,
		    struct ktrail_event_record *record,
		    const struct ktrail_define *request)
{
	struct kt_type_info info = { .source = &source,
				     .data = recipe,
				     .owner = session };
	bool fixed;
	int err;

	recipe->tracefs_id = request->tracefs_id;
	recipe->nr_steps = request->nr_steps;
	if (copy_from_user(recipe->steps, u64_to_user_ptr(request->steps),
			   request->nr_steps * sizeof(*recipe->steps)) ||
	    copy_from_user(record, u64_to_user_ptr(request->record),
			   request->record_size))
		return -EFAULT;
	if (!valid_record(record, request->record_size))
		return -EINVAL;

	err = check_steps(recipe, &fixed) ?: make_way(&info, record);
	if (err)
		return err;
	info.flags = fixed ? 0 : KT_TYPE_GENERIC;
	return PTR_ERR_OR_ZERO(kt_catalog_adopt(&info, record));
}

int kt_bridge_define(struct kt_session *session,
		     const struct ktrail_define *request)
{
	struct ktrail_event_record *record;
	struct recipe *recipe;
	int err = -ENOMEM;

	if (request->nr_steps > KTRAIL_MAX_STEPS ||
	    request->record_size > KTRAIL_MAX_RECORD_SIZE)
		return -E2BIG;
	if (request->record_size < sizeof(*record))
		return -EINVAL;

	recipe = kzalloc(recipe_size(request->nr_steps), GFP_KERNEL);
	record = kvmalloc(request->record_size, GFP_KERNEL);
	if (recipe && record)
		err = add_type(session, recipe, record, request);
	if (err) {
		kfree(recipe);
		kvfree(record);
	}
	return err == -EALREADY ? 0 : err;
}
