// SPDX-License-Identifier: GPL-2.0
/*
 * Drives /dev/ktrail with nothing but the UAPI headers: records one event while
 * it sleeps a few times, then reads the packets from the mapped rings.
 *
 *	cc -Iinclude/uapi -o count-events count-events.c
 *	sudo ./count-events sched_switch
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ktrail/abi.h>
#include <ktrail/ring.h>

#define NR_SLEEPS 10

static void must(int fd, unsigned long request, void *argument,
		 const char *what)
{
	if (ioctl(fd, request, argument) < 0)
		err(1, "%s", what);
}

static const struct ktrail_ring *map(int fd, size_t size)
{
	void *ring = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		err(1, "mmap");
	return ring;
}

static void read_stream(int fd)
{
	/* The control block says how much there is to map. */
	const struct ktrail_ring *control = map(fd, sizeof(*control));
	size_t size = control->data_offset + control->buffer_size;
	const struct ktrail_ring *ring = map(fd, size);
	const char *data = (const char *)ring + ring->data_offset;
	__u64 commit = __atomic_load_n(&ring->commit, __ATOMIC_ACQUIRE);
	__u64 end = commit / ring->packet_size;

	for (__u64 sequence = ring->consumed; sequence < end; sequence++) {
		__u64 place = sequence * ring->packet_size % ring->buffer_size;
		const struct ktrail_packet *packet = (void *)(data + place);

		printf("cpu %u: packet %llu holds %llu bytes\n", packet->cpu_id,
		       packet->packet_seq_num, packet->content_size / 8);
	}
	must(fd, KTRAIL_IOC_CONSUME, &end, "consume");
	munmap((void *)ring, size);
	munmap((void *)control, sizeof(*control));
}

int main(int argc, char **argv)
{
	/* A transient session ends with this process, whatever happens. */
	struct ktrail_create create = { .flags = KTRAIL_SESSION_TRANSIENT };
	struct ktrail_channel_status status = { .channel.name = "kernel" };
	struct ktrail_enable event = {};
	struct ktrail_version version;
	int fd = open(KTRAIL_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(1, KTRAIL_DEVICE);
	must(fd, KTRAIL_IOC_VERSION, &version, "version");
	if (version.abi_major != KTRAIL_ABI_MAJOR)
		errx(1, "the module has ABI %u", version.abi_major);

	snprintf(create.name, sizeof(create.name), "example-%d", getpid());
	must(fd, KTRAIL_IOC_CREATE, &create, "create");
	must(fd, KTRAIL_IOC_ADD_CHANNEL, &status.channel, "add channel");
	must(fd, KTRAIL_IOC_ATTACH, NULL, "attach");

	event.channel = status.channel.id;
	snprintf(event.name, sizeof(event.name), "%s",
		 argc > 1 ? argv[1] : "sched_switch");
	must(fd, KTRAIL_IOC_ENABLE, &event, event.name);
	must(fd, KTRAIL_IOC_START, NULL, "start");
	for (int i = 0; i < NR_SLEEPS; i++)
		usleep(1000);
	must(fd, KTRAIL_IOC_DISABLE, &event, event.name);
	must(fd, KTRAIL_IOC_STOP, NULL, "stop");

	for (__u32 cpu = 0; cpu < version.nr_cpu_ids; cpu++) {
		struct ktrail_open_stream stream = { event.channel, cpu, 0 };
		int stream_fd = ioctl(fd, KTRAIL_IOC_OPEN_STREAM, &stream);

		if (stream_fd < 0 && errno == ENODEV)
			continue; /* this CPU has never been online */
		if (stream_fd < 0)
			err(1, "open stream");
		read_stream(stream_fd);
		close(stream_fd);
	}

	must(fd, KTRAIL_IOC_CHANNEL_STATUS, &status, "channel status");
	printf("%s: %llu events, %llu lost\n", event.name, status.events,
	       status.lost);
	return 0;
}
