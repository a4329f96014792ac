// SPDX-License-Identifier: GPL-2.0
/*
 * usage: flood-check STREAM-FILE
 *
 * The stream must hold the entry and the exit of each call of one call-flood,
 * under header type 1, and nothing else. Prints its PID and the number of calls.
 * Babeltrace would need minutes for so many events.
 */

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <ktrail/abi.h>
#include <ktrail/ring.h>

static __u64 events;
static int pid;

static void check_event(const char *payload)
{
	int arguments[2];
	__s64 ret;

	memcpy(arguments, payload, sizeof(arguments));
	memcpy(&ret, payload, sizeof(ret));
	if (!events)
		pid = arguments[0];
	if (events % 2 ?
		    ret != -EINVAL :
		    arguments[0] != pid || arguments[1] != (int)(events / 2))
		errx(1, "event %llu is out of turn", events);
	events++;
}

static void check_events(const char *at, const char *end)
{
	while (at < end) {
		at += (*at & 31) == 31 ? 13 : 4;
		check_event(at);
		at += 8;
	}
	if (at != end)
		errx(1, "event %llu crosses the end of its packet", events);
}

int main(int argc, char **argv)
{
	static char content[KTRAIL_MAX_PACKET_SIZE];
	struct ktrail_packet packet;
	FILE *file;

	if (argc != 2)
		errx(2, "usage: flood-check STREAM-FILE");
	file = fopen(argv[1], "r");
	if (!file)
		err(1, "%s", argv[1]);

	while (fread(&packet, sizeof(packet), 1, file)) {
		size_t size = packet.content_size / 8 - sizeof(packet);

		if (packet.magic != KTRAIL_PACKET_MAGIC ||
		    size >= sizeof(content) - sizeof(packet) ||
		    fread(content, 1, size, file) != size)
			errx(1, "bad packet after event %llu", events);
		if (packet.events_discarded)
			errx(1, "%llu events were lost",
			     packet.events_discarded);
		check_events(content, content + size);
	}
	if (events % 2)
		errx(1, "the last call has no exit");
	printf("%d %llu\n", pid, events / 2);
	return 0;
}
