/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Weakly ordered memory, for PLACES words that one CPU writes and another reads.
 *
 * Every store is kept, in program order. A load may return any store to its
 * place, however old, with two limits: it never goes back behind an earlier load
 * of that place, nor behind a store that barriers have made visible. That takes
 * one barrier on each side:
 *
 * - the writer's marks a store as ordered after earlier ones;
 * - the reader's makes visible what the stores that it has loaded are marked with.
 *
 * Without the first, stores arrive in any order. Without the second, loads are
 * done in any order.
 */
#include "barrier.pml"

#define MAX_STORES 56

typedef Store {
	byte value;
	byte after;	/* it is ordered after the stores below this index */
	byte newer;	/* the next store to the same place, or 0 */
}

/* The first PLACES hold the initial values. */
Store stores[MAX_STORES];
byte nr_stores = PLACES;
byte newest[PLACES];
byte fenced;		/* nr_stores at the last write barrier */

byte seen[PLACES];	/* what the reader last loaded from each place */
byte implied;		/* the highest mark among the stores that it loaded */
byte visible;		/* it can miss no store below this index */

/* Forgetting only adds behaviours, and it merges states. */
inline reader_forgets()
{
	d_step {
		for (visible : 0 .. PLACES - 1) {
			seen[visible] = visible
		}
		visible = 0;
		implied = 0
	}
}

inline memory_init()
{
	for (fenced : 0 .. PLACES - 1) {
		newest[fenced] = fenced
	}
	reader_forgets()
}

/* A CPU sees its own stores at once. */
#define OWN(place) stores[newest[place]].value

inline store(place, new)
{
	d_step {
		stores[nr_stores].value = new;
		stores[nr_stores].after = fenced;
		stores[newest[place]].newer = nr_stores;
		newest[place] = nr_stores;
		nr_stores++
	}
}

/* Unlike a write barrier, a release orders nothing that comes after it. */
#define STORE_RELEASE(name, place, new)                                 \
	d_step {                                                        \
		store(place, new);                                      \
		BARRIER(name, stores[nr_stores - 1].after = nr_stores)  \
	}

#define WRITE_BARRIER(name) d_step { BARRIER(name, fenced = nr_stores) }

#define NEWER(place) stores[seen[place]].newer

inline load(place, into)
{
	do
	:: NEWER(place) -> seen[place] = NEWER(place)
	:: !NEWER(place) || NEWER(place) >= visible -> break
	od;
	into = stores[seen[place]].value;
	implied = MAX(implied, stores[seen[place]].after)
}

/* Unlike a read barrier, an acquire orders no load that comes before it. */
#define LOAD_ACQUIRE(name, place, into)                                 \
	load(place, into);                                              \
	BARRIER(name, visible = MAX(visible, stores[seen[place]].after))

#define READ_BARRIER(name) BARRIER(name, visible = implied)
