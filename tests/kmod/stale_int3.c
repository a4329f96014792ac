// SPDX-License-Identifier: GPL-2.0
/*
 * Every guest loads this, to survive a race in QEMU's parallel emulation.
 *
 * The kernel patches a tracepoint by way of an int3. QEMU drops its translation
 * of the code just before the store that removes the int3, and another CPU can
 * translate it again in between. That CPU then traps on an int3 that is not in
 * memory, which no real one does.
 */

#include <linux/kdebug.h>
#include <linux/module.h>

#include <asm/text-patching.h>

static DEFINE_PER_CPU(u8 *, retried);

/* A store that changes nothing, but makes QEMU drop the translation. */
static void touch(u8 *code)
{
	unsigned long cr0 = read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m"(*code)
		     : "r"(cr0 & ~X86_CR0_WP), "r"(cr0)
		     : "memory");
}

static int on_trap(struct notifier_block *block, unsigned long reason,
		   void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (reason != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)regs->ip - INT3_INSN_SIZE;

	/* The next patch may have begun since the trap, so try twice. */
	if (READ_ONCE(*code) != INT3_INSN_OPCODE)
		touch(code);
	else if (this_cpu_xchg(retried, code) == code)
		return NOTIFY_DONE;

	pr_warn("stale_int3: running %pS again\n", code);
	regs->ip = (unsigned long)code;
	return NOTIFY_STOP;
}

static struct notifier_block trap_block = { .notifier_call = on_trap };

static int __init stale_int3_init(void)
{
	return register_die_notifier(&trap_block);
}
module_init(stale_int3_init);

MODULE_DESCRIPTION("Hides QEMU's stale translations of int3");
MODULE_LICENSE("GPL");
