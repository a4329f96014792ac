// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "lib/control/session.h"
#include "lib/util/message.h"
#include "lib/util/nearest.h"
#include "metadata/parse.h"

#define CONSUMER_PATIENCE_NS (3 * NS_PER_S)
#define CONSUMER_POLL_MS 5

int session_fail(const struct session *session, int err, const char *action)
{
	if (err == -EIDRM)
		return fail(-err, "cannot %s session '%s': it was destroyed",
			    action, session->status.name);
	return fail(-err, "cannot %s session '%s': %m", action,
		    session->status.name);
}

int session_check_name(const char *kind, const char *name)
{
	if (schema_name_is_valid(name))
		return 0;
	return fail(
		EINVAL,
		"'%s' cannot name a %s; use 1 to %d bytes with no '/', control character or leading '.'",
		name, kind, KTRAIL_NAME_SIZE - 1);
}

static int open_device(struct session *session, const char *name)
{
	struct ktrail_version version;
	int err = session_check_name("session", name);

	*session = (struct session){ .fd = -1 };
	if (err)
		return err;
	snprintf(session->status.name, sizeof(session->status.name), "%s",
		 name);
	session->fd = device_open(&version);
	/* Keep ENOENT for a missing session. */
	if (session->fd < 0)
		return -ENODEV;
	session->nr_cpu_ids = version.nr_cpu_ids;
	session->abi_minor = version.abi_minor;
	return 0;
}

void session_close(struct session *session)
{
	if (session->fd >= 0)
		close(session->fd);
	session->fd = -1;
}

int session_refresh(struct session *session)
{
	int err = device_status(session->fd, &session->status);

	return err ? session_fail(session, err, "query") : 0;
}

/* In the session, these reach every consumer and outlast a crash. */
static int store_settings(struct session *session,
			  const struct session_options *options)
{
	FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
	char boot_id[UUID_STR_LEN];
	int err = 0;

	if (file) {
		if (fgets(boot_id, sizeof(boot_id), file))
			err = device_set(session->fd, SETTING_BOOT_ID, boot_id);
		fclose(file);
	}
	if (!err && options->format)
		err = device_set(session->fd, SETTING_FORMAT,
				 metadata_format_name(options->format));
	if (!err && options->tracer_name)
		err = device_set(session->fd, SETTING_TRACER_NAME,
				 options->tracer_name);
	if (err == -ENAMETOOLONG)
		return fail(-err,
			    "--tracer-name is too long; the limit is %d bytes",
			    KTRAIL_VALUE_SIZE - 1);
	return err ? session_fail(session, err, "set up") : 0;
}

static int explain_create(const struct session *session, int err)
{
	const char *name = session->status.name;

	if (err == -EEXIST)
		return fail(
			-err,
			"session '%s' already exists; pick another name, or run 'ktrail destroy %s'",
			name, name);
	if (err == -ENOSPC)
		return fail(
			-err,
			"cannot create session '%s': the limit is %d sessions; destroy one",
			name, KTRAIL_MAX_SESSIONS);
	if (err == -ENODEV)
		return fail(
			-err,
			"cannot create persistent session '%s': the module has no reserved memory; boot with memmap= or reserve_mem=, and load it with persistent=SIZE@ADDRESS or persistent=NAME",
			name);
	if (err == -EOPNOTSUPP)
		return fail(
			-err,
			"cannot create session '%s' with --clock cycles: this kernel does not vouch for a cycle counter that all CPUs share; leave the option out",
			name);
	if (err == -ENOTEMPTY)
		return fail(
			-err,
			"cannot create persistent session '%s': reserved memory holds a trace from an earlier boot; save it with 'ktrail recover -o DIR', or destroy it with --replace",
			name);
	return session_fail(session, err, "create");
}

static __u32 flags_of(const struct session_options *options, __u32 abi_minor)
{
	__u32 flags = (options->overwrite ? KTRAIL_SESSION_OVERWRITE : 0) |
		      (options->transient ? KTRAIL_SESSION_TRANSIENT : 0) |
		      (options->own_syscalls ? KTRAIL_SESSION_OWN_SYSCALLS :
					       0) |
		      (options->persistent ? KTRAIL_SESSION_PERSISTENT : 0) |
		      (options->replace ? KTRAIL_SESSION_REPLACE : 0) |
		      (options->cycles ? KTRAIL_SESSION_CYCLES : 0);

	if (abi_minor >= 1)
		flags |= (options->spare ? KTRAIL_SESSION_SPARE : 0) |
			 (options->state_only ? KTRAIL_SESSION_STATE_ONLY : 0);
	return flags;
}

int session_create(struct session *session, const char *name,
		   const struct session_options *options)
{
	int err = open_device(session, name);

	if (err)
		return err;
	err = device_create(session->fd, name,
			    flags_of(options, session->abi_minor));
	if (err) {
		explain_create(session, err);
	} else {
		err = store_settings(session, options) ?:
							 session_refresh(session);
		if (err)
			device_destroy(session->fd);
	}
	if (err)
		session_close(session);
	return err;
}

/* A process in another PID namespace may have our PID, and so the first name. */
int session_create_transient(struct session *session, const char *purpose,
			     const struct session_options *options)
{
	struct session_options transient = *options;
	char name[KTRAIL_NAME_SIZE];
	int length = snprintf(name, sizeof(name), "%s-%d", purpose, getpid());
	struct error error;
	int err = -EEXIST;

	transient.transient = true;
	for (int n = 2; err == -EEXIST; n++) {
		error_catch(&error);
		err = session_create(session, name, &transient);
		error_end_catch(&error);
		snprintf(name + length, sizeof(name) - length, "-%d", n);
	}
	error_pass_on(&error);
	return err;
}

int session_try_open(struct session *session, const char *name)
{
	int err = open_device(session, name);

	if (err)
		return err;
	err = device_bind(session->fd, name);
	if (!err)
		err = session_refresh(session);
	else if (err != -ENOENT)
		session_fail(session, err, "open");
	if (err)
		session_close(session);
	return err;
}

int session_open(struct session *session, const char *name)
{
	struct nearest nearest = { .typed = name };
	int err = session_try_open(session, name);
	struct ktrail_name *names;
	ssize_t count;

	if (err != -ENOENT)
		return err;
	count = session_list(&names);
	for (ssize_t i = 0; i < count; i++)
		nearest_offer(&nearest, names[i].name);
	free(names);

	if (*nearest.name)
		return fail(ENOENT,
			    "no session is named '%s'; did you mean '%s'?",
			    name, nearest.name);
	return fail(
		ENOENT,
		"no session is named '%s'; 'ktrail status' lists them and 'ktrail create' makes one",
		name);
}

int session_start(struct session *session)
{
	int err = device_start(session->fd);

	if (err == -EALREADY)
		return fail(-err, "session '%s' is already running",
			    session->status.name);
	return err ? session_fail(session, err, "start") : 0;
}

int session_stop(struct session *session)
{
	int err = device_stop(session->fd);

	if (err == -EALREADY)
		return fail(
			-err,
			"session '%s' is not running; 'ktrail start' starts it",
			session->status.name);
	return err ? session_fail(session, err, "stop") : 0;
}

int session_destroy(struct session *session)
{
	int err = device_destroy(session->fd);

	return err ? session_fail(session, err, "destroy") : 0;
}

int session_attach(struct session *session)
{
	int err = device_attach(session->fd);

	if (err == -EBUSY)
		return fail(
			-err,
			"session '%s' already has a consumer; end the process that 'ktrail status' shows",
			session->status.name);
	return err ? session_fail(session, err, "attach to") : 0;
}

/* Writes @word so that a shell reads it back unchanged. */
static void put_shell_word(FILE *out, const char *word)
{
	const char *plain = word;

	while (isalnum((__u8)*plain) ||
	       (*plain && strchr("%+,-./:=@_", *plain)))
		plain++;
	if (*word && !*plain) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\'", out);
		fputc(*word, out);
	}
	fputc('\'', out);
}

int session_set_command(struct session *session, pid_t pid, char *const *argv)
{
	char *text;
	size_t size;
	FILE *out;
	int err;

	if (!session->abi_minor)
		return 0;
	out = open_memstream(&text, &size);
	if (!out)
		return fail_no_memory();
	for (; *argv; argv++) {
		put_shell_word(out, *argv);
		if (argv[1])
			fputc(' ', out);
	}
	if (fclose(out))
		return fail_no_memory();

	if (size >= KTRAIL_MAX_TEXT_SIZE)
		strcpy(text + KTRAIL_MAX_TEXT_SIZE - sizeof("..."), "...");
	err = device_command(session->fd, pid, text);
	free(text);
	return err ? session_fail(session, err, "name the command of") : 0;
}

__u64 session_time(const struct session *session)
{
	__u64 now;

	return device_time(session->fd, &now) ? monotonic_ns() : now;
}

int session_trigger_status(const struct session *session,
			   struct ktrail_trigger_status *status)
{
	int err = device_trigger_status(session->fd, status);

	return err ? session_fail(session, err, "query") : 0;
}

int session_rearm(struct session *session, __u64 cool_down)
{
	int err = device_rearm(session->fd, cool_down);

	if (!err || err == -EALREADY || err == -EIDRM)
		return 0;
	return session_fail(session, err, "rearm");
}

int session_await_consumer(struct session *session)
{
	__u64 deadline = monotonic_ns() + CONSUMER_PATIENCE_NS;

	for (;;) {
		int err = session_refresh(session);

		if (err || !session->status.consumer)
			return err;
		if (monotonic_ns() > deadline)
			break;
		poll(NULL, 0, CONSUMER_POLL_MS);
	}
	notice("the consumer of '%s' is still at work; the trace is complete when it exits",
	       session->status.name);
	return 0;
}

int session_read_schema(const struct session *session, struct schema *schema)
{
	const char *fault;
	void *data = NULL;
	/* With nothing new, this is one ioctl and no allocation. */
	ssize_t size =
		session->received_table ?
			(ssize_t)(session->received_size - schema->size) :
			device_read_table(session->fd, TABLE_SCHEMA,
					  schema->size, &data);

	if (size < 0)
		return session_fail(session, size, "read the schema of");
	fault = schema_parse(schema,
			     session->received_table ?
				     session->received_table + schema->size :
				     data,
			     size);
	free(data);
	if (fault)
		return fail(
			EBADMSG,
			"cannot use the schema of session '%s' from byte %zu on: %s",
			session->status.name, schema->size, fault);
	return 0;
}

ssize_t session_list(struct ktrail_name **names)
{
	struct ktrail_version version;
	int fd = device_open(&version);
	ssize_t size;
	void *data;

	*names = NULL;
	if (fd < 0)
		return fd;
	size = device_read_table(fd, TABLE_SESSIONS, 0, &data);
	close(fd);
	if (size < 0)
		return fail(-size, "cannot list the sessions: %m");
	*names = data;
	return size / sizeof(**names);
}

ssize_t session_list_events(const struct session *session,
			    struct ktrail_event_status **events)
{
	void *data;
	ssize_t size = device_read_table(session->fd, TABLE_EVENTS, 0, &data);

	*events = data;
	if (size < 0)
		return session_fail(session, size, "list the events of");
	return size / sizeof(**events);
}
