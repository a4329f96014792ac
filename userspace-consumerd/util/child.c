// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/message.h"
#include "util/signals.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

void child_init(struct child *child)
{
	*child = (struct child){};
	getrlimit(RLIMIT_NOFILE, &child->file_limit);
}

/* All our descriptors close on exec; that of @report_fd signals success. */
static void run(const struct child *child, char **argv, int report_fd)
{
	int error;

	signals_reset();
	setrlimit(RLIMIT_NOFILE, &child->file_limit);
	execvp(argv[0], argv);
	error = errno;
	_exit(write(report_fd, &error, sizeof(error)) < 0 ? EXIT_CANNOT_RUN :
							    EXIT_FAILURE);
}

/* Returns 0 once the program runs, or else an errno. */
static int spawn(struct child *child, char **argv)
{
	int report[2], error = 0;
	pid_t pid;

	if (pipe2(report, O_CLOEXEC))
		return errno;
	pid = fork();
	if (!pid)
		run(child, argv, report[1]);
	if (pid < 0)
		error = errno;
	close(report[1]);
	if (TEMP_FAILURE_RETRY(read(report[0], &error, sizeof(error))) > 0)
		waitpid(pid, NULL, 0);
	close(report[0]);
	if (!error)
		child->pid = pid;
	return error;
}

int child_start(struct child *child, char **argv)
{
	int error = spawn(child, argv);

	if (!error)
		return 0;
	child->status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return fail(error, "cannot run '%s': %m; check its %s", argv[0],
		    error == ENOENT ? "name and PATH" : "type and permissions");
}

bool child_reap(struct child *child)
{
	int status;

	if (!child->pid || waitpid(child->pid, &status, WNOHANG) <= 0)
		return false;
	child->pid = 0;
	child->status = WIFSIGNALED(status) ?
				EXIT_SIGNAL_BASE + WTERMSIG(status) :
				WEXITSTATUS(status);
	return true;
}

void child_signal(const struct child *child, int number)
{
	if (child->pid)
		kill(child->pid, number);
}
