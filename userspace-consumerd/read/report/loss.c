// SPDX-License-Identifier: GPL-2.0
/*
 * Loss by CPU. A buffer that is larger by what the worst burst lost would have
 * held that burst, had the consumer kept the same pace.
 */
#include "read/report/analysis.h"

/* A consumer that has lost nothing for this long is taken to have caught up. */
#define BURST_PAUSE NS_PER_S

void loss_feed(struct analysis *analysis, const struct item *item,
	       const struct facts *facts)
{
	struct cpu_use *cpu = cpu_use(analysis, item->cpu);

	if (item->gap.until > item->time)
		timeline_add(analysis->timeline, LAYER_GAPS,
			     (struct span){ .from = item->time,
					    .until = item->gap.until,
					    .cpu = item->cpu });
	if (!item_is_loss(item))
		return;
	cpu->gaps++;
	cpu->lost_events += item->gap.events;
	cpu->lost_packets += item->gap.packets;
	if (item->time > cpu->last_loss + BURST_PAUSE)
		cpu->burst = 0;
	cpu->last_loss = item->gap.until;
	cpu->burst += item->gap.events;
	if (cpu->burst > cpu->worst_burst) {
		cpu->worst_burst = cpu->burst;
		cpu->worst_channel = item->gap.channel;
	}
}

static void add_advice(const struct reader *reader, const struct cpu_use *cpu,
		       json_object *row)
{
	const struct channel *channel = schema_channel(&reader->info.schema,
						       cpu->worst_channel);
	__u64 enough = 1;
	/* Nothing tells the size of a lost event, so take the mean. */
	__u64 lacking = (double)cpu->worst_burst *
			reader->recording->stream_bytes / reader->nr_items;

	json_add_number(row, "lacking_bytes", lacking);
	if (!channel || !lacking) {
		json_add_null(row, "enough_buffer_size");
		return;
	}
	while (enough < channel->buffer_size + lacking && enough << 1)
		enough <<= 1;
	json_add_number(row, "enough_buffer_size", enough);
}

void loss_emit(struct analysis *analysis, json_object *rows)
{
	for (__u32 id = 0; id < analysis->cpus->len; id++) {
		const struct cpu_use *cpu = cpu_use(analysis, id);
		json_object *row;

		if (!cpu->gaps)
			continue;
		row = json_add_object(rows, NULL);
		json_add_number(row, "cpu", id);
		json_add_number(row, "lost", cpu->lost_events);
		json_add_number(row, "lost_packets", cpu->lost_packets);
		json_add_number(row, "recorded", cpu->events);
		json_add_number(row, "gaps", cpu->gaps);
		add_advice(analysis->reader, cpu, row);
	}
}
