/* SPDX-License-Identifier: GPL-2.0 */
/*
 * set_limit() against freeze_at() on another CPU: when both are done, the
 * ordinary path, which does not look at freeze_time, must be closed.
 *
 * Both CPUs write private_limit, so this model has store buffers. A store leaves
 * its buffer at any later time, behind only those to the same place. So stores
 * pass each other, and loads pass stores. A full barrier waits for the buffer.
 */
#include "barrier.pml"

#ifndef INTERRUPTS
#define INTERRUPTS 1
#endif
#define EVENTS 2

bool private_limit, frozen;	/* in memory: not 0, and not NEVER */
chan writer_limit = [8] of { bool };
chan freezer_limit = [1] of { bool };
chan freezer_time = [1] of { bool };

byte nest, running;

proctype memory()
{
end:	do
	:: writer_limit ? private_limit
	:: freezer_limit ? private_limit
	:: freezer_time ? frozen
	od
}

inline set_limit()
{
	writer_limit ! true;
	BARRIER(set_limit_full_barrier, len(writer_limit) == 0);
	if
	:: frozen -> writer_limit ! false
	:: else
	fi
}

/* ring_reserve(). A retry after a failed cmpxchg is like a further event. */
#define level (_pid - 1)
proctype writer() provided (running >> level <= 1)
{
	byte left = (level -> 1 : EVENTS), depth;

	running = running | 1 << level;
	do
	:: left ->
		depth = nest;
		nest = depth + 1;
		if
		:: depth || frozen -> writer_limit ! false
		:: !depth -> set_limit()	/* also if it is not yet time */
		fi;
		nest = depth;
		left--
	:: break
	od;
	running = running & ~(1 << level)
}

proctype freeze_at()
{
	freezer_time ! true;
	BARRIER(freeze_full_barrier, len(freezer_time) == 0);
	freezer_limit ! false
}

init
{
	byte i;

	atomic {
		for (i : 0 .. INTERRUPTS) {
			run writer()
		}
		run freeze_at();
		run memory()
	}
	timeout;
	assert(frozen && !private_limit)
}
