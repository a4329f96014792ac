// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/export/protobuf.h"
#include "tools/analysis/page/packing.h"
#include "tools/analysis/report/profile.h"
#include "tools/analysis/text/names.h"
#include "tools/analysis/text/text.h"
#include "tools/analysis/why/words.h"

/* Each takes about 400 bytes of the page. */
#define MAX_STALLS 8000
/* It is added to the outcome of a span. */
#define HAS_WAKER 8

struct packer {
	__u64 start;
	GHashTable *numbers; /* of actors and of labels, by address */
	json_object *actors, *labels;
	const struct report *report;
	__u32 *processes; /* by task: the index of its process's first task, plus 1 */
};

/* Numbers count from 1, so that 0 is none. */
static size_t number_of(struct packer *packer, const void *thing,
			json_object *list, bool *is_new)
{
	size_t number =
		GPOINTER_TO_SIZE(g_hash_table_lookup(packer->numbers, thing));

	*is_new = thing && !number;
	if (*is_new) {
		number = json_object_array_length(list) + 1;
		g_hash_table_insert(packer->numbers, (void *)thing,
				    GSIZE_TO_POINTER(number));
	}
	return number;
}

static size_t actor_number(struct packer *packer, const struct actor *actor)
{
	const struct task *task = actor_task(actor);
	json_object *object;
	bool is_new;
	size_t number = number_of(packer, actor, packer->actors, &is_new);

	if (!is_new)
		return number;
	object = json_add_object(packer->actors, NULL);
	actor_to_json(actor, object, "name", "tid");
	if (task) {
		json_add_signed(object, "pid", task->pid ?: actor->id);
		json_add_number(object, "process",
				packer->processes[task->index]);
	}
	return number;
}

static size_t label_number(struct packer *packer, const char *label)
{
	bool is_new;
	size_t number = number_of(packer, label, packer->labels, &is_new);

	if (is_new)
		json_add_traced(packer->labels, NULL, label);
	return number;
}

static bool begins_process(const struct task *task)
{
	return task->life.born && task->pid == task->actor.id;
}

static void *pid_key(const struct task *task)
{
	return GINT_TO_POINTER(task->pid ?: task->actor.id);
}

/* A process id that is used again is another process. */
static __u32 *find_processes(const GPtrArray *tasks)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
	__u32 *processes = g_new(__u32, tasks->len + 1);

	/* Most processes have one task, and need no entry. */
	for (size_t i = 0; i < tasks->len; i++)
		if (!begins_process(tasks->pdata[i]))
			g_hash_table_insert(latest, pid_key(tasks->pdata[i]),
					    NULL);
	for (size_t i = 0; i < tasks->len; i++) {
		const struct task *task = tasks->pdata[i];
		void *first = NULL;
		bool is_shared = g_hash_table_lookup_extended(
			latest, pid_key(task), NULL, &first);

		processes[i] = first && !begins_process(task) ?
				       GPOINTER_TO_UINT(first) :
				       i + 1;
		if (is_shared)
			g_hash_table_insert(latest, pid_key(task),
					    GUINT_TO_POINTER(processes[i]));
	}
	return processes;
}

static void pack_span(struct packer *packer, GString *out,
		      const struct timeline_span *span)
{
	pb_varint(out, actor_number(packer, span->actor));
	pb_varint(out, label_number(packer, span->label));
	pb_varint(out, span->cpu);
	pb_varint(out, span->from - packer->start);
	pb_varint(out, span->until - span->from);
	pb_varint(out, span->count);
	if (span->count > 1)
		pb_varint(out, span->filled);
	pb_varint(out, span->outcome + (span->waker ? HAS_WAKER : 0));
	if (span->outcome == OUTCOME_VALUE)
		pb_varint(out, span->value);
	else if (span->outcome == OUTCOME_ERROR)
		pb_varint(out,
			  label_number(packer, span->value ?
						       errno_name(span->value) :
						       NULL));
	if (span->waker)
		pb_varint(out, actor_number(packer, span->waker));
}

static void add_packed(json_object *parent, const char *key, GString *bytes)
{
	g_autofree char *text = g_base64_encode((void *)bytes->str, bytes->len);

	json_add_text(parent, key, text);
}

static void add_layer(struct packer *packer, const struct layer *layer,
		      json_object *object)
{
	g_autoptr(GString) bytes = g_string_new(NULL);

	for (size_t i = 0; i < layer->spans->len; i++)
		pack_span(packer, bytes,
			  &g_array_index(layer->spans, struct timeline_span,
					 i));
	json_add_number(object, "grain", layer->grain);
	add_packed(object, "spans", bytes);
}

static void add_turns(struct packer *packer, const GArray *turns,
		      json_object *row)
{
	g_autoptr(GString) bytes = g_string_new(NULL);

	for (size_t i = 0; i < turns->len; i++) {
		const struct turn *turn = &g_array_index(turns, struct turn, i);

		pack_span(packer, bytes,
			  &(struct timeline_span){ .actor = turn->actor,
						   .from = turn->from,
						   .until = turn->until,
						   .count = 1 });
	}
	add_packed(row, "turns", bytes);
}

static void add_marks(const struct report *report, json_object *marks)
{
	const GArray *all = report->timeline->marks;

	for (size_t i = 0; i < all->len; i++) {
		const struct mark *mark = &g_array_index(all, struct mark, i);
		json_object *object = json_add_object(marks, NULL);

		json_add_number(object, "at",
				mark->time - report->reader->start);
		json_add_traced(object, "text", mark->text);
		json_add_bool(object, "is_crash", mark->is_crash);
	}
}

static void add_link(struct packer *packer, const struct link *link,
		     json_object *object)
{
	g_autoptr(GString) text = g_string_new(NULL);

	link_append_doing(text, link);
	if (link->time && link->kind != LINK_UNKNOWN) {
		g_string_append(text, link->is_partial ? ", at least " : ", ");
		text_duration(text, link->time);
	}
	json_add_number(object, "actor", actor_number(packer, link->actor));
	json_add_text(object, "text", text->str);
	if (link->until && link->kind != LINK_UNBORN)
		json_add_number(object, "until", link->until - packer->start);
}

static void add_stall(struct packer *packer, const struct stall *stall,
		      json_object *object)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct task_span *span = &stall->span;
	const struct life *life = &span->task->life;
	bool has_command = packer->report->replay.tracker.command_pid;
	json_object *chain;

	json_add_number(object, "actor",
			actor_number(packer, &span->task->actor));
	json_add_number(object, "from", span->from - packer->start);
	json_add_number(object, "until", span->until - packer->start);
	json_add_bool(object, "partial", span->is_cut);
	json_add_bool(object, "notable",
		      has_command ? life->is_in_command : !life->is_kernel);
	if (span->call)
		g_string_printf(text, "in %s", span->call);
	else
		g_string_assign(text, span->state == STATE_ASLEEP ? "asleep" :
								    "runnable");
	json_add_traced(object, "doing", text->str);
	stall_append(g_string_truncate(text, 0), stall, " ");
	json_add_text(object, "text", text->str);
	chain = json_add_array(object, "chain");
	for (__u32 i = 0; i < stall->nr_links; i++)
		add_link(packer, &stall->chain[i],
			 json_add_object(chain, NULL));
}

/* Each task's longest stall gets a place before any task's second. */
static void add_stalls(struct packer *packer, json_object *list)
{
	g_autoptr(GArray) accounts = stalls_accounts(packer->report);
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	size_t nr_left = 1;

	for (size_t rank = 0; nr_left && kept->len < MAX_STALLS; rank++) {
		nr_left = 0;
		for (size_t i = 0; i < accounts->len; i++) {
			const struct account *account =
				&g_array_index(accounts, struct account, i);

			if (rank >= account->nr_stalls)
				continue;
			nr_left++;
			if (account->stalls[rank]->nr_links)
				g_ptr_array_add(kept, account->stalls[rank]);
		}
	}
	stalls_sort(kept);
	for (size_t i = 0; i < MIN(kept->len, MAX_STALLS); i++)
		add_stall(packer, kept->pdata[i], json_add_object(list, NULL));
}

/* Stacks that share their outer frames share those nodes. Returns the innermost. */
static size_t node_number(struct packer *packer, GHashTable *known,
			  json_object *nodes, const struct stack *stack)
{
	size_t node =
		GPOINTER_TO_SIZE(g_hash_table_lookup(packer->numbers, stack));

	for (__u32 i = node ? 0 : stack->count; i--;) {
		size_t label = label_number(packer, frame_public_label(
							    stack->frames[i]));
		void *key = GSIZE_TO_POINTER(node << 32 | label << 1 |
					     (i < stack->nr_kernel));
		size_t caller = node;
		json_object *row;

		node = GPOINTER_TO_SIZE(g_hash_table_lookup(known, key));
		if (node)
			continue;
		row = json_add_array(nodes, NULL);
		json_add_number(row, NULL, caller);
		json_add_number(row, NULL, label);
		json_add_number(row, NULL, i < stack->nr_kernel);
		node = json_object_array_length(nodes);
		g_hash_table_insert(known, key, GSIZE_TO_POINTER(node));
	}
	g_hash_table_insert(packer->numbers, (void *)stack,
			    GSIZE_TO_POINTER(node));
	return node;
}

static void add_flame(struct packer *packer, json_object *object)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) bytes = g_string_new(NULL);
	json_object *nodes = json_add_array(object, "nodes");
	__u64 stride, last = packer->start;
	const GArray *samples = profile_samples(packer->report, &stride);

	for (size_t i = 0; i < samples->len; i++) {
		const struct profile_sample *it =
			&g_array_index(samples, struct profile_sample, i);

		pb_varint(bytes, it->time - last);
		pb_varint(bytes, actor_number(packer, &it->task->actor));
		pb_varint(bytes, node_number(packer, known, nodes, it->stack));
		last = it->time;
	}
	add_packed(object, "samples", bytes);
	json_add_number(object, "stride", stride);
}

void pack_timeline(const struct report *report, json_object *root)
{
	static const char *const names[NR_LAYERS] = { "runs",  "interrupts",
						      "waits", "sleeps",
						      "calls", "gaps" };
	json_object *wakeups = json_object_object_get(root, "wakeups");
	json_object *object = json_add_object(root, "timeline");
	json_object *layers = json_add_object(object, "layers");
	struct packer packer = { .start = report->reader->start,
				 .report = report,
				 .processes = find_processes(
					 report->replay.tracker.tasks),
				 .numbers = g_hash_table_new(NULL, NULL),
				 .actors = json_add_array(object, "actors"),
				 .labels = json_add_array(object, "labels") };

	for (size_t i = 0; i < NR_LAYERS; i++)
		add_layer(&packer, &report->timeline->layers[i],
			  json_add_object(layers, names[i]));
	for (size_t i = 0; i < json_object_array_length(wakeups); i++)
		add_turns(&packer, wakeups_turns(report, i),
			  json_object_array_get_idx(wakeups, i));
	add_marks(report, json_add_array(object, "marks"));
	add_stalls(&packer, json_add_array(object, "stalls"));
	add_flame(&packer, json_add_object(object, "flame"));
	g_hash_table_unref(packer.numbers);
	g_free(packer.processes);
}
