// SPDX-License-Identifier: GPL-2.0
/*
 * usage: qemu-system-x86_64 -plugin watch.so,profile=FILE | watch.so,sharing=FILE
 *
 * Watches the guest's kernel between the marks of marks.h. Each report is a line
 * "report", then lines about the kernel's code at an address:
 *
 * profile	ADDRESS INSTRUCTIONS, that it ran
 * sharing	ADDRESS LINE CPU, for each cache line that it wrote, and from where
 */

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "marks.h"
#include "qemu.h"

#define MAX_CPUS 64
#define CACHE_LINE 64

#define REX_B 0x41
#define PUSH_REGISTER 0x50
#define CALL 0xe8

int qemu_plugin_version = INTERFACE_VERSION;

/* A block of code, or one instruction's writes from one CPU to one line. */
struct tally {
	uint64_t code;
	uint64_t extent; /* the block's length, or line * MAX_CPUS + CPU */
	uint64_t count;
};

static FILE *output;
static bool sharing;
static bool watched[MAX_CPUS];

static GMutex lock;
static GHashTable *tallies;

static guint hash_tally(const void *key)
{
	const struct tally *tally = key;

	return tally->code * 31 + tally->extent;
}

static gboolean same_tally(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct tally, count));
}

static struct tally *find_tally(uint64_t code, uint64_t extent)
{
	struct tally key = { code, extent, 0 };
	struct tally *tally = g_hash_table_lookup(tallies, &key);

	if (!tally) {
		tally = g_memdup2(&key, sizeof(key));
		g_hash_table_add(tallies, tally);
	}
	return tally;
}

/* A profile is of one CPU, so this needs no lock. */
static void count_block(unsigned int cpu, void *data)
{
	struct tally *tally = data;

	if (watched[cpu])
		tally->count += tally->extent;
}

static void note_write(unsigned int cpu, uint32_t kind, uint64_t address,
		       void *code)
{
	uint64_t line;

	if (!watched[cpu])
		return;
	line = qemu_plugin_hwaddr_phys_addr(
		       qemu_plugin_get_hwaddr(kind, address)) /
	       CACHE_LINE;

	g_mutex_lock(&lock);
	find_tally((uintptr_t)code, line * MAX_CPUS + cpu);
	g_mutex_unlock(&lock);
}

/* True to drop it. A block's must stay, because translated code points to it. */
static gboolean report_tally(void *key, void *value, void *unused)
{
	struct tally *tally = key;

	if (sharing)
		fprintf(output, "%" PRIx64 " %" PRIu64 " %" PRIu64 "\n",
			tally->code, tally->extent / MAX_CPUS,
			tally->extent % MAX_CPUS);
	else if (tally->count)
		fprintf(output, "%" PRIx64 " %" PRIu64 "\n", tally->code,
			tally->count);
	tally->count = 0;
	return sharing;
}

static void obey(unsigned int cpu, void *mark)
{
	watched[cpu] = (uintptr_t)mark == MARK_OPEN;
	if ((uintptr_t)mark != MARK_REPORT)
		return;

	g_mutex_lock(&lock);
	fputs("report\n", output);
	g_hash_table_foreach_remove(tallies, report_tally, NULL);
	fflush(output);
	g_mutex_unlock(&lock);
}

static void look_for_mark(struct instruction *instruction)
{
	uint8_t bytes[sizeof(MARK_OPCODE) - 1 + sizeof(uint32_t)] = {};
	uint32_t mark;

	qemu_plugin_insn_data(instruction, bytes, sizeof(bytes));
	memcpy(&mark, bytes + strlen(MARK_OPCODE), sizeof(mark));
	if (!memcmp(bytes, MARK_OPCODE, strlen(MARK_OPCODE)) &&
	    mark >= MARK_OPEN && mark <= MARK_REPORT)
		qemu_plugin_register_vcpu_insn_exec_cb(instruction, obey,
						       NO_REGISTERS,
						       (void *)(uintptr_t)mark);
}

/* A push or a call. A stack is its task's, and follows it from CPU to CPU. */
static bool grows_stack(const struct instruction *instruction)
{
	uint8_t bytes[2] = {}, opcode;

	qemu_plugin_insn_data(instruction, bytes, sizeof(bytes));
	opcode = bytes[bytes[0] == REX_B];
	return (opcode & ~7) == PUSH_REGISTER || opcode == CALL;
}

static void instrument(uint64_t plugin, struct block *block)
{
	uint64_t start =
		qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, 0));
	size_t length = qemu_plugin_tb_n_insns(block);
	bool in_kernel = start >> 63;

	for (size_t i = 0; i < length; i++) {
		struct instruction *each = qemu_plugin_tb_get_insn(block, i);

		if (!in_kernel)
			look_for_mark(each);
		else if (sharing && !grows_stack(each))
			qemu_plugin_register_vcpu_mem_cb(
				each, note_write, NO_REGISTERS, WRITES,
				(void *)qemu_plugin_insn_vaddr(each));
	}
	if (in_kernel && !sharing) {
		g_mutex_lock(&lock);
		qemu_plugin_register_vcpu_tb_exec_cb(block, count_block,
						     NO_REGISTERS,
						     find_tally(start, length));
		g_mutex_unlock(&lock);
	}
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc,
			char **argv)
{
	const char *path = argc == 1 ? strchr(argv[0], '=') : NULL;

	output = path ? fopen(path + 1, "w") : NULL;
	if (!output) {
		fputs("watch.so needs profile=FILE or sharing=FILE, with a writable FILE\n",
		      stderr);
		return -1;
	}
	sharing = g_str_has_prefix(argv[0], "sharing=");
	tallies = g_hash_table_new_full(hash_tally, same_tally, g_free, NULL);
	qemu_plugin_register_vcpu_tb_trans_cb(plugin, instrument);
	return 0;
}
