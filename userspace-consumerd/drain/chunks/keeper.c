// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "drain/chunks/chunk.h"
#include "drain/chunks/keeper.h"
#include "output/pack.h"
#include "output/symbols.h"
#include "util/message.h"
#include "util/tree.h"

#define NICENESS 10

static void add_symbols(const struct keeper *keeper, const char *name)
{
	struct trace_dir dir;

	if (!trace_dir_open_below(&dir, keeper->root, name)) {
		symbols_save(&dir);
		trace_dir_close(&dir);
	}
}

/* A chunk that cannot be packed stays as it is. */
static void pack(const struct keeper *keeper, __u64 number, const char *path)
{
	const struct trace_dir *root = keeper->root;
	char *archive = path_join(root->path, chunk_name(number, true).text);
	int err = 0;

	if (!archive) {
		fail_no_memory();
		return;
	}
	/* An earlier consumer may have been killed with both there. */
	if (access(archive, F_OK))
		err = pack_chunk(path, archive);
	/* The size limit deleted it meanwhile, so the archive may be partial. */
	if (!err && access(path, F_OK))
		unlink(archive);
	if (!err)
		tree_remove(root->fd, chunk_name(number, false).text);
	free(archive);
}

static void finish(struct keeper *keeper, __u64 number, bool wants_symbols)
{
	char *path = chunk_path(keeper->root->path, number, false);

	if (path && wants_symbols)
		add_symbols(keeper, chunk_name(number, false).text);
	if (path && keeper->compress)
		pack(keeper, number, path);
	free(path);
	hook_announce(&keeper->hook, number);
}

static void *run(void *data)
{
	struct keeper *keeper = data;

	/* On Linux this is the thread's own. */
	setpriority(PRIO_PROCESS, 0, NICENESS);
	pthread_mutex_lock(&keeper->lock);
	while (keeper->next < keeper->open || !keeper->stopping) {
		bool wants_symbols = keeper->wants_symbols;

		if (keeper->next >= keeper->open) {
			pthread_cond_wait(&keeper->changed, &keeper->lock);
			continue;
		}
		pthread_mutex_unlock(&keeper->lock);
		finish(keeper, keeper->next++, wants_symbols);
		pthread_mutex_lock(&keeper->lock);
	}
	pthread_mutex_unlock(&keeper->lock);
	return NULL;
}

int keeper_start(struct keeper *keeper, const struct trace_dir *root,
		 __u64 open, const struct drain_options *options)
{
	int error = 0;

	*keeper = (struct keeper){
		.root = root,
		.compress = options->compress,
		.next = MIN(chunk_oldest(root, open), open),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.open = open,
	};
	if (options->on_chunk)
		error = hook_start(&keeper->hook, root, keeper->next, options);
	if (error)
		return error;
	error = pthread_create(&keeper->thread, NULL, run, keeper);
	if (!error)
		return 0;
	hook_stop(&keeper->hook);
	return fail(error, "cannot start a thread for the chunks: %m");
}

void keeper_add(struct keeper *keeper, __u64 closed, bool wants_symbols)
{
	pthread_mutex_lock(&keeper->lock);
	keeper->open = closed + 1;
	keeper->wants_symbols = wants_symbols;
	pthread_cond_signal(&keeper->changed);
	pthread_mutex_unlock(&keeper->lock);
}

void keeper_stop(struct keeper *keeper)
{
	pthread_mutex_lock(&keeper->lock);
	keeper->stopping = true;
	pthread_cond_signal(&keeper->changed);
	pthread_mutex_unlock(&keeper->lock);
	pthread_join(keeper->thread, NULL);
	hook_stop(&keeper->hook);
}
