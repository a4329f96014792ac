// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recover/flattened.h"
#include "util/message.h"

#define SIGNATURE "makedumpfile"

bool flattened_detect(int fd)
{
	char start[sizeof(SIGNATURE)];

	return pread(fd, start, sizeof(start), 0) == sizeof(start) &&
	       !memcmp(start, SIGNATURE, sizeof(start));
}

static int run_makedumpfile(int fd, const char *path, char *output)
{
	char *const argv[] = { "makedumpfile", "-R", output, NULL };
	posix_spawn_file_actions_t actions;
	int error, status;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null",
					 O_WRONLY, 0);
	error = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		return fail(
			error,
			"'%s' is a flattened dump, and makedumpfile cannot be run to rearrange it: %m; install makedumpfile",
			path);
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status)
		notice("makedumpfile could not rearrange all of '%s': it is cut short, or $TMPDIR is full",
		       path);
	return 0;
}

int flattened_rearrange(int fd, const char *path)
{
	const char *parent = getenv("TMPDIR") ?: "/var/tmp";
	char directory[PATH_MAX], output[PATH_MAX + sizeof("/dump")];
	int ret;

	/* makedumpfile insists on creating the file itself. */
	snprintf(directory, sizeof(directory), "%s/ktrail-XXXXXX", parent);
	if (!mkdtemp(directory))
		return fail(
			errno,
			"cannot rearrange the flattened dump '%s' in '%s': %m; set TMPDIR to a directory with room for it",
			path, parent);
	snprintf(output, sizeof(output), "%s/dump", directory);

	/* What was written before a failure may still hold the rings. */
	ret = run_makedumpfile(fd, path, output);
	if (!ret) {
		ret = open(output, O_RDONLY | O_CLOEXEC);
		if (ret < 0)
			ret = fail(EINVAL, "the flattened dump '%s' is damaged",
				   path);
	}
	unlink(output);
	rmdir(directory);
	return ret;
}
