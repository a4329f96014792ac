// SPDX-License-Identifier: GPL-2.0
/*
 * The decoder, the index, and all that prints what they give. The input is a
 * schema table, one stream, and bytes to XOR into an index, joined by SEPARATOR.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/trace/metadata_file.h"
#include "lib/trace/scratch.h"
#include "lib/util/error.h"
#include "tools/analysis/export/export.h"
#include "tools/analysis/page/page.h"
#include "tools/analysis/state/replay.h"
#include "tools/analysis/text/view.h"
#include "input.h"
#include "target.h"

#define NR_CHECKPOINTS 4

/* Takes the next part off the input. */
static GString *take_part(const char **data, const char *end)
{
	const char *start = *data;

	return g_string_new_len(start, skip_part(data, end));
}

static void put_file(const char *directory, const char *name, GString *bytes)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	if (!g_file_set_contents_full(path, bytes->str, bytes->len, 0, 0600,
				      NULL))
		abort();
}

/* Returns the time of each item, or NULL for damage. */
static GArray *read_times(struct reader *reader)
{
	g_autoptr(GArray) times = ARRAY_NEW(__u64);
	const struct item *item;
	int result;

	for (; (result = reader_peek(reader, &item)) > 0; reader_take(reader))
		g_array_append_val(times, item->time);
	return result ? NULL : g_steal_pointer(&times);
}

/* A seek gives the same items as reading from the start. */
static void check_seek(struct reader *reader, const GArray *all, size_t first)
{
	g_autoptr(GArray) rest = NULL;
	const __u64 *times = (void *)all->data;

	while (first && times[first - 1] == times[first])
		first--;
	if (reader_seek(reader, times[first]))
		abort();
	rest = read_times(reader);
	if (!rest || rest->len != all->len - first ||
	    memcmp(rest->data, times + first, rest->len * sizeof(*times)))
		abort();
}

/* Stores an index with a right checksum, and with @changes in its checkpoints. */
static void put_index(struct reader *reader, __u64 time, const GString *changes)
{
	struct replay replay;
	GByteArray *bytes;

	reader_seek(reader, 0);
	replay_open(&replay, reader);
	replay_seek(&replay, time);
	for (int i = 0; i < NR_CHECKPOINTS; i++)
		replay_take_checkpoint(&replay, time);
	bytes = replay.index.bytes;
	for (size_t i = 0; i < changes->len && i < bytes->len; i++)
		bytes->data[bytes->len - 1 - i] ^= changes->str[i];
	replay_close(&replay);
}

static void print_all(struct reader *reader, struct window window)
{
	static const char *const columns[] = { "f0", "f1", "ret" };
	const struct view_options view = { .filter.window = window };
	const struct export_options export = {
		.filter.window = window,
		.columns = { columns, ARRAY_SIZE(columns) },
	};
	export_fn *const exporters[] = { export_jsonl, export_csv,
					 export_perfetto };

	if (!reader_seek(reader, 0))
		view_print(reader, &view);
	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++)
		if (!reader_seek(reader, 0))
			exporters[i](reader, &export);
	if (!reader_seek(reader, 0))
		page_print(reader, window);
}

static void read_recording(const struct recording *recording,
			   const GString *index_changes)
{
	g_autoptr(GArray) times = NULL;
	struct trace_info info = {};
	struct reader reader;
	__u64 middle;

	/* A damaged table would leave the trace to Babeltrace. */
	if (own_read_schema(recording, &info))
		return;
	info_free(&info);
	if (!reader_open(&reader, recording)) {
		times = read_times(&reader);
		print_all(&reader, (struct window){ reader.start, NEVER });
	}
	if (times && times->len) {
		middle = g_array_index(times, __u64, times->len / 2);
		check_seek(&reader, times, times->len / 2);
		put_index(&reader, middle, index_changes);
		print_all(&reader, (struct window){ middle, NEVER });
	}
	reader_close(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *at = (const char *)data, *end = at + size;

	g_autoptr(GString) table = take_part(&at, end);
	g_autoptr(GString) stream = take_part(&at, end);
	g_autoptr(GString) index_changes = take_part(&at, end);
	struct recording_list list;
	struct error error;
	char *path;

	scratch_hold();
	if (scratch_make(&path) || !freopen("/dev/null", "w", stdout))
		abort();
	seal_records(table->str, table->len);
	put_file(path, SCHEMA_FILE, table);
	put_file(path, "kernel_0", stream);

	error_catch(&error);
	if (!recordings_find(&list, path))
		read_recording(list.recordings->pdata[0], index_changes);
	recordings_free(&list);
	error_end_catch(&error);
	free(path);
	scratch_release();
	return 0;
}
