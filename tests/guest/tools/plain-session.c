// SPDX-License-Identifier: GPL-2.0
/*
 * usage: plain-session EVENT...
 *
 * Leaves a session running, for guests that cannot run ktrail itself.
 */

#include "abi_test.h"

int main(int argc, char **argv)
{
	int fd = open_device();

	WORKS(CALL(fd, CREATE, create, .name = "plain"));
	WORKS(CALL(fd, ADD_CHANNEL, channel, .name = "kernel"));
	while (*++argv) {
		struct ktrail_enable event = {};

		snprintf(event.name, sizeof(event.name), "%s", *argv);
		expect(__LINE__, *argv, ioctl(fd, KTRAIL_IOC_ENABLE, &event),
		       0);
	}
	WORKS(ioctl(fd, KTRAIL_IOC_START));
	return !!failures;
}
