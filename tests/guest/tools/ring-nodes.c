// SPDX-License-Identifier: GPL-2.0
/*
 * usage: ring-nodes SESSION
 *
 * Prints "CPU NODE" for each page of the rings of the session's first channel.
 */

#include "abi_test.h"

static void print_nodes(int stream, __u32 cpu, size_t size)
{
	char *ring = (char *)WORKS(map(stream, size, PROT_READ, MAP_SHARED, 0));

	for (char *page = ring; page < ring + size; page += PAGE) {
		int node = -1;

		/* With no target, it only asks. */
		WORKS(syscall(SYS_move_pages, 0, 1, &page, NULL, &node, 0));
		printf("%u %d\n", cpu, node);
	}
}

int main(int argc, char **argv)
{
	struct ktrail_channel_status status = {};
	struct ktrail_version version;
	struct ktrail_name name = {};
	int fd;

	if (argc != 2)
		errx(2, "usage: ring-nodes SESSION");
	snprintf(name.name, sizeof(name.name), "%s", argv[1]);
	fd = open_device();
	WORKS(ioctl(fd, KTRAIL_IOC_VERSION, &version));
	WORKS(ioctl(fd, KTRAIL_IOC_OPEN, &name));
	WORKS(ioctl(fd, KTRAIL_IOC_CHANNEL_STATUS, &status));
	for (__u32 cpu = 0; !failures && cpu < version.nr_cpu_ids; cpu++)
		print_nodes(
			WORKS(CALL(fd, OPEN_STREAM, open_stream, .cpu = cpu)),
			cpu, PAGE + status.channel.buffer_size);
	return !!failures;
}
