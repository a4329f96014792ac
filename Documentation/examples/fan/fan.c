// SPDX-License-Identifier: GPL-2.0
/*
 * A driver with an event of its own. Its fan is imaginary:
 *
 *	echo 1200 >/sys/module/fan/parameters/rpm
 */

#include <linux/module.h>

#include <ktrail/driver.h>

enum {
	FAN_STOPPED,
	FAN_TURNING
};

KTRAIL_EVENT(fan_speed, KTRAIL_STRING(fan), KTRAIL_UINT(rpm, 16),
	     KTRAIL_UINT(state, 8,
			 KTRAIL_LABELS(KTRAIL_LABEL("stopped", FAN_STOPPED),
				       KTRAIL_LABEL("turning", FAN_TURNING))));

static unsigned short rpm;

static int set_rpm(const char *text, const struct kernel_param *parameter)
{
	int err = param_set_ushort(text, parameter);

	if (!err)
		ktrail_emit(&fan_speed, "cpu", rpm,
			    rpm ? FAN_TURNING : FAN_STOPPED);
	return err;
}

module_param_call(rpm, set_rpm, param_get_ushort, &rpm, 0644);

static int __init fan_init(void)
{
	return ktrail_register(&fan_speed);
}
module_init(fan_init);

static void __exit fan_exit(void)
{
	ktrail_unregister(&fan_speed);
}
module_exit(fan_exit);

MODULE_DESCRIPTION("An example of ktrail's driver interface");
MODULE_LICENSE("GPL");
