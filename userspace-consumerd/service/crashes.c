// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/numbered.h"
#include "recover/recover.h"
#include "service/crashes.h"
#include "service/store.h"
#include "service/reserve.h"
#include "util/message.h"
#include "util/tree.h"

#define PREFIX "crash-"
#define CRASH_NAME PREFIX "%04llu"
/* Its time is that of the newest dump that has been dealt with. */
#define DUMP_STAMP ".last-dump"
/* As Debian's and Red Hat's kdump name a finished dump. */
#define DUMP_NAMES "@(dump.+([0-9])|vmcore|vmcore.+([0-9])|vmcore.flat)"

struct crashes {
	const struct config *config;
	char *path;
	int fd;
};

struct dump {
	char *path; /* NULL if there is none newer than the stamp */
	/* Whole seconds, because the stamp's file system may keep no more. */
	time_t time;
};

static void find_dump(struct dump *newest, const char *directory, int depth)
{
	struct listing listing;

	listing_read(&listing, AT_FDCWD, directory);
	for (int i = 0; i < listing.count; i++) {
		const char *name = listing.entries[i]->d_name;
		char *path = path_join(directory, name);
		struct stat status;

		/* Anyone may write to /var/crash on some systems. */
		if (!path || lstat(path, &status) ||
		    status.st_uid != geteuid()) {
			free(path);
			continue;
		}
		if (S_ISDIR(status.st_mode) && depth)
			find_dump(newest, path, depth - 1);
		if (S_ISREG(status.st_mode) &&
		    !fnmatch(DUMP_NAMES, name, FNM_EXTMATCH) &&
		    status.st_mtime > newest->time) {
			free(newest->path);
			*newest = (struct dump){ path, status.st_mtime };
		} else {
			free(path);
		}
	}
	listing_free(&listing);
}

static int stamp(const struct crashes *crashes, const struct dump *dump)
{
	const struct timespec times[] = { { .tv_sec = dump->time },
					  { .tv_sec = dump->time } };
	int fd = openat(crashes->fd, DUMP_STAMP,
			O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	int err = 0;

	if (fd < 0 || futimens(fd, times))
		err = fail(errno, "cannot write %s/" DUMP_STAMP ": %m",
			   crashes->path);
	if (fd >= 0)
		close(fd);
	return err;
}

static void drop_oldest(const struct crashes *crashes)
{
	struct number_range range = numbered_range(crashes->fd, PREFIX);
	__u64 seen = 0;

	for (__u64 i = range.last; i && i >= range.first; i--) {
		char name[NAME_MAX];

		snprintf(name, sizeof(name), CRASH_NAME, i);
		if (!faccessat(crashes->fd, name, F_OK, 0) &&
		    ++seen > crashes->config->keep_crashes)
			tree_remove(crashes->fd, name);
	}
}

static void announce(const struct recovered_trace *trace, const char *source)
{
	notice("saved %llu events of session '%s' from %s in %s",
	       trace->totals.events, trace->name, source, trace->path);
	if (trace->panic.panic.time)
		notice("it ends in a panic: %s", trace->panic.panic.message);
}

/* Returns the number of traces. With no @dump, from reserved memory. */
static int save(const struct crashes *crashes, const char *dump)
{
	struct recovery recovery;
	char path[PATH_MAX];
	int ret;

	snprintf(path, sizeof(path), "%s/" CRASH_NAME, crashes->path,
		 numbered_range(crashes->fd, PREFIX).last + 1);
	ret = recover(dump, path, FORMAT_UNSET, &recovery);
	for (size_t i = 0; !ret && i < recovery.nr_traces; i++)
		announce(&recovery.traces[i], dump ?: "reserved memory");

	if (!ret) {
		drop_oldest(crashes);
		ret = recovery.nr_traces;
	} else if (ret == -ENOENT && !recovery.directories.foreign) {
		/* What nobody can read must not keep the next session out. */
		ret = dump ? 0 : reserve_give_up();
	}
	recovery_free(&recovery);
	return ret;
}

static int save_newest(const struct crashes *crashes)
{
	struct ktrail_region region;
	struct dump dump = {};
	struct stat status;
	int ret = 0, err = 0;

	if (!fstatat(crashes->fd, DUMP_STAMP, &status, 0))
		dump.time = status.st_mtime;
	find_dump(&dump, crashes->config->dump_directory, 1);

	if (!reserve_status(&region) && region.state == KTRAIL_REGION_UNSAVED)
		ret = save(crashes, NULL);
	if (ret <= 0 && dump.path) {
		err = ret;
		ret = save(crashes, dump.path);
	}
	if (!ret && !err)
		notice("there is no new trace of a crash");
	/* If reserved memory had the trace, the dump is of the same crash. */
	if (ret >= 0 && dump.path)
		ret = stamp(crashes, &dump);
	free(dump.path);
	return ret < 0 ? ret : err;
}

int crashes_save(const struct config *config)
{
	struct crashes crashes = { config, store_directory(config, "crashes"),
				   -1 };
	int err;

	if (!crashes.path)
		return -EIO;
	crashes.fd = open(crashes.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (crashes.fd < 0) {
		err = fail(errno, "cannot open '%s': %m", crashes.path);
	} else {
		err = save_newest(&crashes);
		close(crashes.fd);
	}
	free(crashes.path);
	return err;
}
