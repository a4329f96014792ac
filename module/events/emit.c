// SPDX-License-Identifier: GPL-2.0

#include <linux/percpu.h>
#include <linux/string.h>

#include "emit.h"
#include "trigger.h"

struct scratch {
	u8 bytes[KT_SCRATCH_SIZE];
};

/* Apart, because one per-CPU allocation cannot hold them all. */
static struct scratch __percpu *scratch[KTRAIL_MAX_NESTING];
static DEFINE_PER_CPU(unsigned int, scratch_depth);

int kt_scratch_init(void)
{
	for (int i = 0; i < KTRAIL_MAX_NESTING; i++) {
		scratch[i] = alloc_percpu(struct scratch);
		if (!scratch[i]) {
			kt_scratch_exit();
			return -ENOMEM;
		}
	}
	return 0;
}

void kt_scratch_exit(void)
{
	for (int i = 0; i < KTRAIL_MAX_NESTING; i++)
		free_percpu(scratch[i]);
}

void *kt_scratch_get(struct kt_event *event)
{
	unsigned int depth = raw_cpu_read(scratch_depth);

	if (!kt_event_on(event))
		return NULL;
	if (unlikely(depth >= KTRAIL_MAX_NESTING)) {
		kt_emit_lost(event);
		return NULL;
	}
	/* An interrupt in between has put the depth back when it returns. */
	raw_cpu_write(scratch_depth, depth + 1);
	barrier();
	return raw_cpu_ptr(scratch[depth]);
}

void kt_scratch_put(void)
{
	barrier();
	raw_cpu_dec(scratch_depth);
}

void *kt_put_string(void *at, const char *text, size_t size)
{
	char *out = at;

	if (!text)
		text = "(null)";
	/* Each byte is loaded once: the string may change under us. */
	while (--size && (*out = READ_ONCE(*text++)))
		out++;
	*out = '\0';
	return out + 1;
}

void kt_emit_lost(struct kt_event *event)
{
	ring_count_lost(this_cpu_read(event->cpus->ring));
}

void kt_publish(struct kt_event *event)
{
	struct kt_stream *stream = this_cpu_read(event->cpus->stream);

	if (ring_publish(stream->ring))
		kt_stream_wake(stream);
}

static noinline void emit_slowly(struct kt_event *event, const void *payload,
				 size_t size)
{
	struct kt_stream *stream = this_cpu_read(event->cpus->stream);
	const struct ring_request request = {
		.form = event->form,
		.id = event->id,
		.payload_size = size,
		.align = event->align,
	};
	struct ring_write write;

	if (ring_reserve(stream->ring, &request, &write))
		memcpy(write.payload, payload, size);
	if (ring_commit(stream->ring, &write))
		kt_stream_wake(stream);
}

static __always_inline void write_record(struct kt_event *event,
					 const void *payload, size_t size)
{
	struct kt_slot slot;

	if (event->align > 1 ||
	    !kt_try_reserve(event, event->form, ring_clock(), size, &slot)) {
		emit_slowly(event, payload, size);
		return;
	}
	memcpy(slot.at, payload, size);
	kt_commit(event, &slot);
}

static noinline void write_trigger(struct kt_event *event, const void *payload,
				   size_t size)
{
	struct ktrail_ring *ring = this_cpu_read(event->cpus->ring);
	u64 position = READ_ONCE(ring->head);

	emit_slowly(event, payload, size);
	kt_trigger_fire(event, ring_newest(ring), position);
}

void kt_emit(struct kt_event *event, const void *payload, size_t size)
{
	if (unlikely(READ_ONCE(event->triggers)))
		write_trigger(event, payload, size);
	else
		write_record(event, payload, size);
}
