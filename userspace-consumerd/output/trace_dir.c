// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/trace_dir.h"
#include "util/message.h"

static int is_content(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

/* Returns how many entries the directory held, or -1. */
static int scan(const struct trace_dir *dir, bool remove)
{
	struct dirent **entries;
	int count = scandirat(dir->fd, ".", &entries, is_content, NULL);

	for (int i = 0; i < count; i++) {
		if (remove)
			unlinkat(dir->fd, entries[i]->d_name, 0);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return count;
}

static int open_empty(struct trace_dir *dir)
{
	int count;

	dir->created = !mkdir(dir->path, 0700);
	if (!dir->created && errno != EEXIST)
		return fail(
			errno,
			"cannot create directory '%s': %m; give -o a path in a writable directory",
			dir->path);

	dir->fd = open(dir->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	/* Two writers could both find it empty. Not every disk has locks. */
	if (dir->fd >= 0 && flock(dir->fd, LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		return fail(
			EBUSY,
			"another trace is being written to '%s'; give -o another directory",
			dir->path);
	count = dir->fd < 0 ? -1 : scan(dir, false);
	if (count < 0 || faccessat(dir->fd, ".", W_OK, AT_EACCESS))
		return fail(
			errno,
			"cannot write a trace to '%s': %m; give -o a writable directory",
			dir->path);
	if (count)
		return fail(
			ENOTEMPTY,
			"directory '%s' is not empty; remove it or give -o another",
			dir->path);
	return 0;
}

int trace_dir_open(struct trace_dir *dir, const char *path)
{
	int err;

	*dir = (struct trace_dir){ .path = strdup(path), .fd = -1 };
	if (!dir->path)
		return fail_no_memory();
	err = open_empty(dir);
	if (err) {
		if (dir->created && err != -EBUSY)
			rmdir(path);
		trace_dir_close(dir);
	}
	return err;
}

void trace_dir_close(struct trace_dir *dir)
{
	if (dir->fd >= 0)
		close(dir->fd);
	free(dir->path);
	*dir = (struct trace_dir){ .fd = -1 };
}

void trace_dir_remove(struct trace_dir *dir)
{
	scan(dir, true);
	if (dir->created)
		rmdir(dir->path);
}

int trace_dir_fail(const struct trace_dir *dir, const char *name, int error)
{
	bool full = error == ENOSPC || error == EDQUOT;

	return fail(error, "cannot write '%s/%s': %m%s", dir->path, name,
		    full ? "; free some space or give -o another disk" : "");
}

int trace_dir_create_file(const struct trace_dir *dir, const char *name)
{
	int fd = openat(dir->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			0600);

	return fd < 0 ? trace_dir_fail(dir, name, errno) : fd;
}

int trace_dir_write(const struct trace_dir *dir, const char *name, int fd,
		    struct iovec *parts, int count, off_t offset)
{
	while (count) {
		ssize_t done = pwritev(fd, parts, count, offset);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return trace_dir_fail(dir, name, done ? errno : EIO);
		offset += done;
		for (; count && (size_t)done >= parts->iov_len; count--)
			done -= parts++->iov_len;
		if (count) {
			parts->iov_base += done;
			parts->iov_len -= done;
		}
	}
	return 0;
}
