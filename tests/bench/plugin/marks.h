/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions that do nothing, by which a load speaks to watch.c. */
#ifndef KTRAIL_BENCH_MARKS_H
#define KTRAIL_BENCH_MARKS_H

enum bench_mark {
	MARK_OPEN = 0x4b540001, /* watch this CPU */
	MARK_CLOSE,
	MARK_REPORT, /* write what was seen, and forget it */
};

/* A nop with a 32-bit displacement, which is the mark. */
#define MARK_OPCODE "\x0f\x1f\x80"

#ifdef __x86_64__
#define bench_mark(mark) __asm__ volatile("nopl %c0(%%rax)" : : "i"(mark))
#else
#define bench_mark(mark) ((void)(mark))
#endif

#endif
