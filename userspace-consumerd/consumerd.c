// SPDX-License-Identifier: GPL-2.0
/* ktrail-consumerd: drains a named session into a trace directory. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <ktrail/version.h>

#include "drain/drain.h"
#include "util/message.h"
#include "util/signals.h"
#include "util/units.h"

static const char help[] =
	"Usage: ktrail-consumerd NAME -o DIR [OPTIONS]\n"
	"\n"
	"Drain session NAME into a CTF trace. Waits for the start, and ends once\n"
	"the session has stopped and is drained. SIGINT and SIGTERM finish the\n"
	"trace and leave the session running.\n"
	"\n"
	"Options:\n"
	"  -o, --output DIR      a new or empty directory\n"
	"      --daemon          go to the background once attached\n"
	"      --flush-period T  store partial packets this often (1s; 0: never)\n"
	"  -h, --help            show this text\n"
	"      --version         show the version\n"
	"\n"
	"Examples:\n"
	"  ktrail create web && ktrail enable web 'sched_*'\n"
	"  ktrail-consumerd web -o trace --daemon\n"
	"  ktrail start web; sleep 10; ktrail stop web\n";

struct arguments {
	const char *name;
	struct drain_options drain;
	bool daemon;
};

static void parse_arguments(int argc, char **argv, struct arguments *arguments)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "daemon", no_argument, NULL, 'D' },
		{ "flush-period", required_argument, NULL, 'P' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, "o:h", options, NULL)) >= 0) {
		switch (option) {
		case 'o':
			arguments->drain.directory = optarg;
			break;
		case 'D':
			arguments->daemon = true;
			break;
		case 'P':
			if (parse_time_option("--flush-period", optarg,
					      &arguments->drain.flush_period))
				exit(EXIT_USAGE);
			break;
		case 'h':
			fputs(help, stdout);
			exit(EXIT_SUCCESS);
		case 'V':
			puts("ktrail-consumerd " KTRAIL_VERSION);
			exit(EXIT_SUCCESS);
		default:
			notice("see 'ktrail-consumerd --help'");
			exit(EXIT_USAGE);
		}
	}
	if (optind != argc - 1 || !arguments->drain.directory) {
		notice("give one session and -o DIR; see 'ktrail-consumerd --help'");
		exit(EXIT_USAGE);
	}
	arguments->name = argv[optind];
}

/*
 * Returns in the child, with the descriptor that report_ready() needs. The
 * fork comes first because threads and the consumer's identity do not survive
 * one. The parent stays until the child is ready or has said why not.
 */
static int fork_daemon(void)
{
	int ready[2];
	pid_t child;
	char byte;

	child = pipe2(ready, O_CLOEXEC) ? -1 : fork();
	if (child < 0)
		return fail(errno, "cannot go to the background: %m");
	if (child) {
		close(ready[1]);
		exit(read(ready[0], &byte, 1) == 1 ? EXIT_SUCCESS :
						     EXIT_FAILURE);
	}
	close(ready[0]);
	setsid();
	return ready[1];
}

/* Lets go of the caller's terminal and pipes, which it may be waiting on. */
static void report_ready(int ready_fd)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	message_use_syslog();
	if (null >= 0) {
		for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
			dup2(null, fd);
		close(null);
	}
	if (write(ready_fd, "", 1) < 0)
		notice("the starting process has gone: %m");
	close(ready_fd);
}

static int consume(struct session *session, const struct arguments *arguments,
		   int ready_fd)
{
	const char *directory = arguments->drain.directory;
	int signal_fd = signals_open(0);
	struct drain_totals totals;
	struct drain *drain;
	int wake, err;

	if (signal_fd < 0)
		return signal_fd;
	drain = drain_open(session, &arguments->drain);
	if (!drain)
		return -EIO;
	if (arguments->daemon)
		report_ready(ready_fd);

	wake = drain_wait(drain, signal_fd, NEVER);
	err = drain_finish(drain, &totals);
	if (wake < 0 || err)
		return fail(EIO, "the trace in %s ends early, after %s",
			    directory, format_size(totals.bytes).text);
	notice("%llu events lost, %s in %s", totals.lost,
	       format_size(totals.bytes).text, directory);
	return 0;
}

int main(int argc, char **argv)
{
	struct arguments arguments = {
		.drain.flush_period = DEFAULT_FLUSH_PERIOD,
	};
	struct session session;
	int ready_fd = 0, err;

	parse_arguments(argc, argv, &arguments);
	if (arguments.daemon)
		ready_fd = fork_daemon();
	if (ready_fd < 0 || session_open(&session, arguments.name))
		return EXIT_FAILURE;
	err = consume(&session, &arguments, ready_fd);
	session_close(&session);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
