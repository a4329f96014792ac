// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/analysis/text/append.h"
#include "tools/analysis/text/call_args.h"
#include "tools/analysis/text/names.h"

#define TMPFILE_BIT (O_TMPFILE & ~O_DIRECTORY)

/* x86-64, arm64 and riscv64 agree on every other value in this file. */
struct architecture {
	const struct constant *open, *descriptor;
};

/* clang-format off */
#define FIELD(name, mask) { #name, name, mask }

#define SOCKET_TYPE_MASK 0xf
#define FUTEX_OP_MASK 0x7f

static const struct constant directories[] = {
	NAMED(AT_FDCWD), {},
};

/* Those of open(), pipe2() and dup3(). A flag that contains another comes before it. */
#define FILE_FLAGS(direct, directory, nofollow, ...) { \
	.open = (const struct constant[]){ \
		FIELD(O_RDONLY, O_ACCMODE), FIELD(O_WRONLY, O_ACCMODE), \
		FIELD(O_RDWR, O_ACCMODE), NAMED(O_CREAT), NAMED(O_EXCL), \
		NAMED(O_NOCTTY), NAMED(O_TRUNC), NAMED(O_APPEND), \
		NAMED(O_NONBLOCK), NAMED(O_SYNC), NAMED(O_DSYNC), \
		{ "O_DIRECT", direct, 0 }, __VA_ARGS__ \
		{ "O_NOFOLLOW", nofollow, 0 }, NAMED(O_NOATIME), \
		NAMED(O_CLOEXEC), NAMED(O_PATH), \
		{ "O_TMPFILE", TMPFILE_BIT | (directory), 0 }, \
		{ "O_DIRECTORY", directory, 0 }, NAMED(O_ASYNC), {}, \
	}, \
	.descriptor = (const struct constant[]){ \
		NAMED(O_NONBLOCK), { "O_DIRECT", direct, 0 }, NAMED(O_CLOEXEC), {}, \
	}, \
}
#define LARGEFILE(value) { "O_LARGEFILE", value, 0 },

static const struct architecture generic =
	FILE_FLAGS(040000, 0200000, 0400000, LARGEFILE(0100000));
static const struct architecture arm64 =
	FILE_FLAGS(0200000, 040000, 0100000, LARGEFILE(0400000));
static const struct architecture native =
	FILE_FLAGS(O_DIRECT, O_DIRECTORY, O_NOFOLLOW);

static const struct constant epoll_flags[] = {
	NAMED(EPOLL_CLOEXEC), {},
};

static const struct constant eventfd_flags[] = {
	NAMED(EFD_SEMAPHORE), NAMED(EFD_CLOEXEC), NAMED(EFD_NONBLOCK), {},
};

static const struct constant inotify_flags[] = {
	NAMED(IN_NONBLOCK), NAMED(IN_CLOEXEC), {},
};

static const struct constant at_flags[] = {
	NAMED(AT_SYMLINK_NOFOLLOW), NAMED(AT_SYMLINK_FOLLOW),
	NAMED(AT_NO_AUTOMOUNT), NAMED(AT_EMPTY_PATH), {},
};

static const struct constant unlink_flags[] = {
	NAMED(AT_REMOVEDIR), {},
};

static const struct constant access_flags[] = {
	NAMED(AT_SYMLINK_NOFOLLOW), NAMED(AT_EACCESS), NAMED(AT_EMPTY_PATH),
	{},
};

static const struct constant access_modes[] = {
	NAMED(F_OK), NAMED(R_OK), NAMED(W_OK), NAMED(X_OK), {},
};

static const struct constant rename_flags[] = {
	NAMED(RENAME_NOREPLACE), NAMED(RENAME_EXCHANGE),
	NAMED(RENAME_WHITEOUT), {},
};

static const struct constant protections[] = {
	NAMED(PROT_NONE), NAMED(PROT_READ), NAMED(PROT_WRITE),
	NAMED(PROT_EXEC), NAMED(PROT_GROWSDOWN), {},
};

static const struct constant map_flags[] = {
	FIELD(MAP_SHARED, MAP_TYPE), FIELD(MAP_PRIVATE, MAP_TYPE),
	FIELD(MAP_SHARED_VALIDATE, MAP_TYPE), NAMED(MAP_FIXED),
	NAMED(MAP_ANONYMOUS), NAMED(MAP_NORESERVE), NAMED(MAP_POPULATE),
	NAMED(MAP_NONBLOCK), NAMED(MAP_GROWSDOWN), NAMED(MAP_DENYWRITE),
	NAMED(MAP_LOCKED), NAMED(MAP_STACK), NAMED(MAP_HUGETLB),
	NAMED(MAP_FIXED_NOREPLACE), {},
};

static const struct constant advice[] = {
	NAMED(MADV_NORMAL), NAMED(MADV_RANDOM), NAMED(MADV_SEQUENTIAL),
	NAMED(MADV_WILLNEED), NAMED(MADV_DONTNEED), NAMED(MADV_FREE),
	NAMED(MADV_REMOVE), NAMED(MADV_DONTFORK), NAMED(MADV_HUGEPAGE),
	NAMED(MADV_NOHUGEPAGE), NAMED(MADV_DONTDUMP), {},
};

static const struct constant whences[] = {
	NAMED(SEEK_SET), NAMED(SEEK_CUR), NAMED(SEEK_END), NAMED(SEEK_DATA),
	NAMED(SEEK_HOLE), {},
};

static const struct constant fcntl_commands[] = {
	NAMED(F_DUPFD), NAMED(F_GETFD), NAMED(F_SETFD), NAMED(F_GETFL),
	NAMED(F_SETFL), NAMED(F_GETLK), NAMED(F_SETLK), NAMED(F_SETLKW),
	NAMED(F_SETOWN), NAMED(F_GETOWN), NAMED(F_OFD_GETLK),
	NAMED(F_OFD_SETLK), NAMED(F_OFD_SETLKW), NAMED(F_DUPFD_CLOEXEC),
	NAMED(F_SETPIPE_SZ), NAMED(F_GETPIPE_SZ), NAMED(F_ADD_SEALS),
	NAMED(F_GET_SEALS), {},
};

static const struct constant ioctl_commands[] = {
	NAMED(TCGETS), NAMED(TCSETS), NAMED(TCSETSW), NAMED(TCSETSF),
	NAMED(TIOCGPGRP), NAMED(TIOCSPGRP), NAMED(TIOCGWINSZ),
	NAMED(TIOCSWINSZ), NAMED(FIONREAD), NAMED(FIONBIO), NAMED(FIOCLEX), {},
};

static const struct constant clone_flags[] = {
	NAMED(CLONE_VM), NAMED(CLONE_FS), NAMED(CLONE_FILES),
	NAMED(CLONE_SIGHAND), NAMED(CLONE_PIDFD), NAMED(CLONE_PTRACE),
	NAMED(CLONE_VFORK), NAMED(CLONE_PARENT), NAMED(CLONE_THREAD),
	NAMED(CLONE_NEWNS), NAMED(CLONE_SYSVSEM), NAMED(CLONE_SETTLS),
	NAMED(CLONE_PARENT_SETTID), NAMED(CLONE_CHILD_CLEARTID),
	NAMED(CLONE_CHILD_SETTID), NAMED(CLONE_NEWCGROUP), NAMED(CLONE_NEWUTS),
	NAMED(CLONE_NEWIPC), NAMED(CLONE_NEWUSER), NAMED(CLONE_NEWPID),
	NAMED(CLONE_NEWNET), NAMED(CLONE_IO), FIELD(SIGCHLD, CSIGNAL), {},
};

static const struct constant wait_options[] = {
	NAMED(WNOHANG), NAMED(WSTOPPED), NAMED(WEXITED), NAMED(WCONTINUED),
	NAMED(WNOWAIT), NAMED(__WALL), {},
};

static const struct constant mask_changes[] = {
	NAMED(SIG_BLOCK), NAMED(SIG_UNBLOCK), NAMED(SIG_SETMASK), {},
};

static const struct constant futex_operations[] = {
	FIELD(FUTEX_WAIT, FUTEX_OP_MASK), FIELD(FUTEX_WAKE, FUTEX_OP_MASK),
	FIELD(FUTEX_REQUEUE, FUTEX_OP_MASK),
	FIELD(FUTEX_CMP_REQUEUE, FUTEX_OP_MASK),
	FIELD(FUTEX_WAKE_OP, FUTEX_OP_MASK),
	FIELD(FUTEX_LOCK_PI, FUTEX_OP_MASK),
	FIELD(FUTEX_UNLOCK_PI, FUTEX_OP_MASK),
	FIELD(FUTEX_WAIT_BITSET, FUTEX_OP_MASK),
	FIELD(FUTEX_WAKE_BITSET, FUTEX_OP_MASK), NAMED(FUTEX_PRIVATE_FLAG),
	NAMED(FUTEX_CLOCK_REALTIME), {},
};

static const struct constant clocks[] = {
	NAMED(CLOCK_REALTIME), NAMED(CLOCK_MONOTONIC),
	NAMED(CLOCK_PROCESS_CPUTIME_ID), NAMED(CLOCK_THREAD_CPUTIME_ID),
	NAMED(CLOCK_MONOTONIC_RAW), NAMED(CLOCK_BOOTTIME), NAMED(CLOCK_TAI),
	{},
};

static const struct constant timer_flags[] = {
	NAMED(TIMER_ABSTIME), {},
};

static const struct constant families[] = {
	NAMED(AF_UNIX), NAMED(AF_INET), NAMED(AF_INET6), NAMED(AF_NETLINK),
	NAMED(AF_PACKET), NAMED(AF_VSOCK), {},
};

static const struct constant socket_types[] = {
	FIELD(SOCK_STREAM, SOCKET_TYPE_MASK),
	FIELD(SOCK_DGRAM, SOCKET_TYPE_MASK), FIELD(SOCK_RAW, SOCKET_TYPE_MASK),
	FIELD(SOCK_SEQPACKET, SOCKET_TYPE_MASK), NAMED(SOCK_CLOEXEC),
	NAMED(SOCK_NONBLOCK), {},
};

static const struct constant socket_levels[] = {
	NAMED(SOL_SOCKET), NAMED(SOL_IP), NAMED(SOL_TCP), NAMED(SOL_IPV6), {},
};

static const struct constant socket_options[] = {
	NAMED(SO_REUSEADDR), NAMED(SO_TYPE), NAMED(SO_ERROR), NAMED(SO_BROADCAST),
	NAMED(SO_SNDBUF), NAMED(SO_RCVBUF), NAMED(SO_KEEPALIVE), NAMED(SO_LINGER),
	NAMED(SO_REUSEPORT), NAMED(SO_PASSCRED), NAMED(SO_PEERCRED),
	NAMED(SO_RCVTIMEO), NAMED(SO_SNDTIMEO), NAMED(SO_BINDTODEVICE), {},
};

static const struct constant tcp_options[] = {
	NAMED(TCP_NODELAY), NAMED(TCP_MAXSEG), NAMED(TCP_CORK),
	NAMED(TCP_KEEPIDLE), NAMED(TCP_KEEPINTVL), NAMED(TCP_KEEPCNT),
	NAMED(TCP_INFO), NAMED(TCP_QUICKACK), {},
};

static const struct constant shutdowns[] = {
	NAMED(SHUT_RD), NAMED(SHUT_WR), NAMED(SHUT_RDWR), {},
};

static const struct constant close_on_exec[] = {
	NAMED(FD_CLOEXEC), {},
};

static const struct constant message_flags[] = {
	NAMED(MSG_OOB), NAMED(MSG_PEEK), NAMED(MSG_TRUNC), NAMED(MSG_DONTWAIT),
	NAMED(MSG_WAITALL), NAMED(MSG_ERRQUEUE), NAMED(MSG_NOSIGNAL),
	NAMED(MSG_MORE), NAMED(MSG_CMSG_CLOEXEC), {},
};

static const struct constant epoll_operations[] = {
	NAMED(EPOLL_CTL_ADD), NAMED(EPOLL_CTL_DEL), NAMED(EPOLL_CTL_MOD), {},
};

static const struct constant limits[] = {
	NAMED(RLIMIT_CPU), NAMED(RLIMIT_FSIZE), NAMED(RLIMIT_DATA),
	NAMED(RLIMIT_STACK), NAMED(RLIMIT_CORE), NAMED(RLIMIT_NPROC),
	NAMED(RLIMIT_NOFILE), NAMED(RLIMIT_MEMLOCK), NAMED(RLIMIT_AS),
	NAMED(RLIMIT_RTPRIO), {},
};

static const struct constant policies[] = {
	NAMED(SCHED_OTHER), NAMED(SCHED_FIFO), NAMED(SCHED_RR),
	NAMED(SCHED_BATCH), NAMED(SCHED_IDLE), {},
};

static const struct constant prctl_options[] = {
	NAMED(PR_SET_PDEATHSIG), NAMED(PR_GET_DUMPABLE),
	NAMED(PR_SET_DUMPABLE), NAMED(PR_SET_NAME), NAMED(PR_GET_NAME),
	NAMED(PR_CAPBSET_READ), NAMED(PR_SET_NO_NEW_PRIVS),
	NAMED(PR_SET_SECCOMP), {},
};

static const struct constant random_flags[] = {
	NAMED(GRND_NONBLOCK), NAMED(GRND_RANDOM), {},
};

static const struct constant mount_flags[] = {
	NAMED(MS_RDONLY), NAMED(MS_NOSUID), NAMED(MS_NODEV), NAMED(MS_NOEXEC),
	NAMED(MS_REMOUNT), NAMED(MS_NOATIME), NAMED(MS_BIND), NAMED(MS_MOVE),
	NAMED(MS_REC), NAMED(MS_PRIVATE), NAMED(MS_SLAVE), NAMED(MS_SHARED),
	{},
};
/* clang-format on */

enum style {
	CONSTANT,
	FLAGS,
	OPEN_FLAGS,
	DESCRIPTOR_FLAGS,
	SIGNAL,
	OCTAL,
	HEX,
	POINTER
};

/* Extended globs. The first rule that has a name for the value is used. */
static const struct rule {
	const char *call, *argument;
	enum style style;
	const struct constant *table;
} rules[] = {
	/* These four go with needed_before[], in its order. */
	{ "fcntl", "arg", OPEN_FLAGS, NULL },
	{ "fcntl", "arg", FLAGS, close_on_exec },
	{ "?etsockopt", "optname", CONSTANT, socket_options },
	{ "?etsockopt", "optname", CONSTANT, tcp_options },

	{ "?etsockopt", "level", CONSTANT, socket_levels },
	{ "shutdown", "how", CONSTANT, shutdowns },
	{ "*", "*dfd", CONSTANT, directories },
	{ "open*", "flags", OPEN_FLAGS, NULL },
	{ "@(pipe2|dup3)", "flags", DESCRIPTOR_FLAGS, NULL },
	{ "epoll_create1", "flags", FLAGS, epoll_flags },
	{ "eventfd2", "flags", FLAGS, eventfd_flags },
	{ "inotify_init1", "flags", FLAGS, inotify_flags },
	{ "unlinkat", "flag", FLAGS, unlink_flags },
	{ "faccessat2", "flags", FLAGS, access_flags },
	{ "*access*", "mode", FLAGS, access_modes },
	{ "renameat2", "flags", FLAGS, rename_flags },
	{ "@(newfstatat|statx|linkat|utimensat|execveat|fchownat)", "flag*",
	  FLAGS, at_flags },
	{ "*", "prot", FLAGS, protections },
	{ "mmap", "flags", FLAGS, map_flags },
	{ "mmap", "off*", HEX, NULL },
	{ "madvise", "behavior", CONSTANT, advice },
	{ "lseek", "@(whence|origin)", CONSTANT, whences },
	{ "fcntl", "cmd", CONSTANT, fcntl_commands },
	{ "ioctl", "cmd", CONSTANT, ioctl_commands },
	{ "ioctl", "cmd", HEX, NULL },
	{ "@(clone|unshare|setns)", "*flags", FLAGS, clone_flags },
	{ "wait*", "options", FLAGS, wait_options },
	{ "rt_sigprocmask", "how", CONSTANT, mask_changes },
	{ "futex", "op", FLAGS, futex_operations },
	{ "*", "@(which_clock|clockid)", CONSTANT, clocks },
	{ "clock_nanosleep", "flags", FLAGS, timer_flags },
	{ "socket*", "family", CONSTANT, families },
	{ "socket*", "type", FLAGS, socket_types },
	{ "accept4", "flags", FLAGS, socket_types },
	{ "@(send|recv)*", "flags", FLAGS, message_flags },
	{ "epoll_ctl", "op", CONSTANT, epoll_operations },
	{ "*rlimit*", "resource", CONSTANT, limits },
	{ "sched_*", "policy", CONSTANT, policies },
	{ "prctl", "option", CONSTANT, prctl_options },
	{ "getrandom", "flags", FLAGS, random_flags },
	{ "mount", "flags", FLAGS, mount_flags },
	{ "*", "sig", SIGNAL, NULL },
	{ "@(open*|creat|mkdir*|mknod*|*chmod*|umask)", "@(mode|mask)", OCTAL,
	  NULL },
	{ "*", "*flags", HEX, NULL },
	/* LTTng declares pointers as decimal. */
	{ "*", "@(*addr|uaddr2|start|brk|*buf|*ptr|head|rseq|act|*_rlim)",
	  POINTER, NULL },
};

/* The first rules hold only where the argument before has these values. */
static const __s64 needed_before[] = { F_SETFL, F_SETFD, SOL_SOCKET, SOL_TCP };

static const struct architecture *find_architecture(const char *machine)
{
	if (!strcmp(machine, "x86_64") || !strcmp(machine, "riscv64"))
		return &generic;
	return !strcmp(machine, "aarch64") ? &arm64 : NULL;
}

const struct architecture *architecture_of(const struct trace_info *info)
{
	const char *machine = info_text(info, "machine");
	static struct utsname host;

	if (!*host.machine)
		uname(&host);
	/* LTTng does not name the machine. */
	if (!*machine || !strcmp(machine, host.machine))
		return find_architecture(host.machine) ?: &native;
	return find_architecture(host.machine) ? find_architecture(machine) :
						 NULL;
}

__u64 call_arg_rules(const char *call, const char *argument)
{
	__u64 set = 0;

	G_STATIC_ASSERT(ARRAY_SIZE(rules) <= 64);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (!fnmatch(rules[i].call, call, FNM_EXTMATCH) &&
		    !fnmatch(rules[i].argument, argument, FNM_EXTMATCH))
			set |= 1ULL << i;
	return set;
}

static bool apply(GString *out, const struct rule *rule,
		  const struct architecture *architecture,
		  const struct value *value)
{
	switch (rule->style) {
	case CONSTANT:
		return names_append_constant(out, rule->table,
					     value_integer(value));
	case SIGNAL:
		return names_append_signal(out, value_integer(value));
	case FLAGS:
		names_append_flags(out, rule->table, value_bits(value));
		break;
	case OPEN_FLAGS:
		open_flags_append(out, architecture, value_bits(value));
		break;
	case DESCRIPTOR_FLAGS:
		names_append_flags(out, architecture->descriptor,
				   value_bits(value));
		break;
	case OCTAL:
		g_string_append_printf(out, "%#03llo", value_bits(value));
		break;
	case POINTER:
		if (value_bits(value))
			append_hex(out, value_bits(value));
		else
			append_text(out, "NULL");
		break;
	case HEX:
		g_string_append_printf(out, "%#llx", value_bits(value));
		break;
	}
	return true;
}

bool call_arg_append(GString *out, struct arg_rules given,
		     const struct value *value)
{
	for (__u64 set = given.set; set; set &= set - 1) {
		size_t i = __builtin_ctzll(set);

		if ((i >= ARRAY_SIZE(needed_before) ||
		     needed_before[i] == given.previous) &&
		    apply(out, &rules[i], given.architecture, value))
			return true;
	}
	return false;
}

void family_append(GString *out, __s64 family)
{
	if (!names_append_constant(out, families, family))
		append_signed(out, family);
}

void open_flags_append(GString *out, const struct architecture *architecture,
		       __u64 flags)
{
	names_append_flags(out, architecture->open, flags);
}

bool open_takes_mode(__u64 flags)
{
	return flags & (O_CREAT | TMPFILE_BIT);
}
