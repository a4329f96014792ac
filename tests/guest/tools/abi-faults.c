// SPDX-License-Identifier: GPL-2.0
/*
 * usage: abi-faults ioctls
 *        abi-faults load FILE STRIDE
 *
 * Has the kernel fail the first allocation or copy of a call, then the second,
 * and so on until the call makes no more. Prints how many each call made. It
 * needs a kernel with fault injection, set up by tests/guest/long/debug.sh.
 */

#include <stdbool.h>

#include "abi_test.h"

/* Around the ends, each allocation of loading has a place of its own. */
#define LOAD_HEAD 40
#define LOAD_TAIL 140

static int fail_nth, session, stream, cgroup;
static __u32 bridged_id;

static void arm(int n)
{
	if (dprintf(fail_nth, "%d", n) < 0)
		err(1, "fail-nth");
}

/* Returns how many more it would have taken. */
static int disarm(void)
{
	char left[16] = "";

	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 0)
		err(1, "fail-nth");
	arm(0);
	return atoi(left);
}

static int read_table(unsigned long request)
{
	static char table[PAGE];

	return ioctl(session, request,
		     &(struct ktrail_read){ AT(table), .size = 64 });
}

static int map_and_unmap(void)
{
	void *at = map(stream, PAGE + BUFFER, PROT_READ, MAP_SHARED, 0);

	return at == MAP_FAILED ? -1 : munmap(at, PAGE + BUFFER);
}

static int set_scope(void)
{
	__s32 pid = getpid();

	return CALL(session, SCOPE, scope, .pids = AT(pid), .nr_pids = 1,
		    .flags = KTRAIL_SCOPE_CGROUP, .cgroup_fd = cgroup);
}

#define ENABLE(...) CALL(session, ENABLE, enable, .name = __VA_ARGS__)
#define ADD_CHANNEL(name)                                                \
	CALL(session, ADD_CHANNEL, channel, name, .buffer_size = BUFFER, \
	     .contexts = 0xff)

static const struct ktrail_function any_function = { .address = 1,
						     .name = (uintptr_t) "f",
						     .result_bits = 64 };

/* A session's life. Every step needs those before it. */
/* clang-format off */
#define STEPS(X) \
	X(session = open(KTRAIL_DEVICE, O_RDWR)) \
	X(CALL(session, CREATE, create, "abi", \
	       .flags = KTRAIL_SESSION_TRANSIENT | KTRAIL_SESSION_OVERWRITE)) \
	X(CALL(session, SET, setting, "key", "value")) \
	X(ADD_CHANNEL("first")) \
	X(stream = CALL(session, OPEN_STREAM, open_stream, .cpu = 0)) \
	X(map_and_unmap()) \
	X(ENABLE("sched_process_exec", .filter = AT(plain_filter), \
		 .filter_size = sizeof(plain_filter))) \
	X(ENABLE("syscall_entry_chdir")) \
	X(ENABLE("kernel_oops", .flags = KTRAIL_ENABLE_TRIGGER)) \
	X(define(session, "a:b", bridged_id)) \
	X(ENABLE("a:b")) \
	X(ADD_CHANNEL("code")) \
	X(ENABLE("cpu_sample", .channel = 1)) \
	X(ENABLE("user_mapping", .channel = 1)) \
	X(CALL(session, FUNCTIONS, functions, AT(any_function), .count = 1)) \
	X(set_scope()) \
	X(ioctl(session, KTRAIL_IOC_START)) \
	X(ADD_CHANNEL("late")) \
	X(ENABLE("syscall_entry_mkdir", .channel = 2)) \
	X(ENABLE("a:b", .channel = 2)) \
	X(ENABLE("sched_process_exec", .channel = 2)) \
	X(write(session, "mark", 4)) \
	X(read_table(KTRAIL_IOC_SCHEMA)) \
	X(CALL(session, DISABLE, enable, "sched_process_exec", .channel = 2)) \
	X(ioctl(session, KTRAIL_IOC_STOP)) \
	X(ioctl(session, KTRAIL_IOC_DESTROY))
#define AS_TEXT(...) #__VA_ARGS__,
#define AS_CHOICE(...) !number-- ? (__VA_ARGS__) :
/* clang-format on */

static const char *const step_texts[] = { STEPS(AS_TEXT) };

static long step(size_t number)
{
	return STEPS(AS_CHOICE) 0;
}

static void is_clean_refusal(long result, const char *text, int n)
{
	if (result < 0 && errno != ENOMEM && errno != EFAULT)
		err(1, "fault %d of %s", n, text);
}

static __u64 recorded(void)
{
	struct ktrail_channel_status status = {};

	WORKS(ioctl(session, KTRAIL_IOC_CHANNEL_STATUS, &status));
	return status.events;
}

/* A running session records a call once, and any other never. */
static void check_recording(void)
{
	struct ktrail_status status;
	__u64 before;

	if (ioctl(session, KTRAIL_IOC_STATUS, &status) || !status.nr_channels)
		return;
	before = recorded();
	WORKS(chdir((char[]){ "." }));
	HOLDS(recorded() - before == (status.state == KTRAIL_STATE_RUNNING));
}

/* A step that was refused has left no trace, so it can be taken again. */
static bool fail_step(size_t number, int n)
{
	bool injected;
	long result;

	session = stream = -1;
	for (size_t i = 0; i < number; i++)
		expect(__LINE__, step_texts[i], step(i), 0);
	arm(n);
	result = step(number);
	is_clean_refusal(result, step_texts[number], n);
	injected = !disarm();

	check_recording();
	/* Only the reply was lost if the channel is there. */
	if (result < 0 && step(number) < 0 && errno != EEXIST)
		err(1, "after fault %d of %s", n, step_texts[number]);
	check_recording();
	close(stream);
	close(session);
	return injected;
}

static void fail_ioctls(void)
{
	int n;

	cgroup = WORKS(open("/sys/fs/cgroup", O_RDONLY));
	bridged_id = tracefs_id("oom/oom_score_adj_update");
	for (size_t number = 0; number < COUNT(step_texts); number++) {
		for (n = 1; fail_step(number, n);)
			n++;
		printf("%d %s\n", n - 1, step_texts[number]);
	}

	session = open_device();
	n = 0;
	do {
		arm(++n);
		is_clean_refusal(read_table(KTRAIL_IOC_CONTEXTS), "CONTEXTS",
				 n);
	} while (!disarm());
	printf("%d CONTEXTS\n", n - 1);
}

/* Returns as disarm() does. */
static int fail_load(int module, int n)
{
	long result;
	int left;

	arm(n);
	result = syscall(SYS_finit_module, module, "", 0);
	is_clean_refusal(result, "loading", n);
	left = disarm();
	if (!result) {
		close(create());
		WORKS(syscall(SYS_delete_module, "ktrail", O_NONBLOCK));
	}
	REFUSED(ENOENT, access(KTRAIL_DEVICE, F_OK));
	REFUSED(ENOENT, access(KTRAIL_MARK_DEVICE, F_OK));
	return left;
}

/* Between the ends, the same few places allocate for each type of event. */
static void fail_loading(const char *path, int stride)
{
	int module = WORKS(open(path, O_RDONLY)), tried = 0;
	int count = 1000000 - fail_load(module, 1000000);

	for (int n = 1; n <= count; n++) {
		if (n > LOAD_HEAD && n <= count - LOAD_TAIL && n % stride)
			continue;
		fail_load(module, n);
		tried++;
	}
	printf("%d of %d\n", tried, count);
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	fail_nth = WORKS(open("/proc/thread-self/fail-nth", O_RDWR));
	if (argc == 2 && !strcmp(argv[1], "ioctls"))
		fail_ioctls();
	else if (argc == 4 && !strcmp(argv[1], "load") && atoi(argv[3]) > 0)
		fail_loading(argv[2], atoi(argv[3]));
	else
		errx(2, "usage: abi-faults ioctls | load FILE STRIDE");
	return !!failures;
}
