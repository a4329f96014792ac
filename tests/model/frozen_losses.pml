/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lost_before_freeze() of ring_copy.c, while ring_reserve() drops events from a
 * frozen ring. The result must hold none of those drops. It may fall short by
 * the drops that are under way, but not by more as the flood goes on.
 */
#define LOST 0
#define FROZEN_LOST 1
#define PLACES 2
#include "memory.pml"

#define EARLIER 10	/* losses before the freeze */
#define DROPS 5
#define UNDER_WAY 2

init
{
	byte drop, frozen, lost, again;

	memory_init();
	stores[LOST].value = EARLIER;
	for (drop : 1 .. DROPS) {
		store(FROZEN_LOST, drop);
		WRITE_BARRIER(frozen_drop_write_barrier);
		store(LOST, EARLIER + drop)
	}

	load(FROZEN_LOST, frozen);
	READ_BARRIER(first_read_barrier);
	load(LOST, lost);
	READ_BARRIER(second_read_barrier);
	load(FROZEN_LOST, again);
	if
	:: frozen == again ->
		assert(lost - frozen <= EARLIER);
		assert(lost - frozen >= EARLIER - UNDER_WAY)
	:: else
	fi
}
