/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a ring whose writer ignores its reader: copy a packet first, then check
 * that the writer had not reached it. The ring is left as it was.
 */
#ifndef KTRAIL_RING_COPY_H
#define KTRAIL_RING_COPY_H

#include "drain/ring_view.h"

/* What a ring held at one moment. */
struct ring_window {
	__u64 first; /* sequence numbers */
	__u64 end; /* past the last packet, which may still be open */
	__u64 commit;
	__u64 time; /* no record in the window is later */
	__u64 lost;
};

void ring_window_take(const struct ring_view *view, struct ring_window *window);

/*
 * Copies a packet of @window to @copy, which has room for a whole slot, and
 * closes the copy if the packet is open. Returns -ESTALE if the writer has
 * overtaken it and -EBADMSG if it is damaged. Reports nothing.
 */
int ring_copy_packet(const struct ring_view *view,
		     const struct ring_window *window, __u64 sequence,
		     struct ktrail_packet *copy);

/* The same for its header alone. */
int ring_copy_header(const struct ring_view *view,
		     const struct ring_window *window, __u64 sequence,
		     struct ktrail_packet *copy);

#endif
