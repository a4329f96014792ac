/* SPDX-License-Identifier: GPL-2.0 */
/* What watch.c uses of QEMU's plugin interface, for which Debian ships no header. */
#ifndef KTRAIL_BENCH_QEMU_H
#define KTRAIL_BENCH_QEMU_H

#include <stddef.h>
#include <stdint.h>

#define INTERFACE_VERSION 4

struct block;
struct instruction;
struct physical;

#define NO_REGISTERS 0
#define WRITES 2

typedef void on_run(unsigned int cpu, void *data);
typedef void on_access(unsigned int cpu, uint32_t kind, uint64_t address,
		       void *data);
typedef void on_translation(uint64_t plugin, struct block *block);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin,
					   on_translation *call);
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *block, on_run *call,
					  int registers, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct instruction *instruction,
					    on_run *call, int registers,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *instruction,
				      on_access *call, int registers,
				      int accesses, void *data);
size_t qemu_plugin_tb_n_insns(const struct block *block);
struct instruction *qemu_plugin_tb_get_insn(const struct block *block,
					    size_t i);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *instruction);
size_t qemu_plugin_insn_data(const struct instruction *instruction, void *to,
			     size_t size);
struct physical *qemu_plugin_get_hwaddr(uint32_t kind, uint64_t address);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct physical *physical);

#endif
