// SPDX-License-Identifier: GPL-2.0
/* A known tree of calls, to be traced with func:. */

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/workqueue.h>

#include "test.h"

/* Each stays a function of its own, which is called and returns. */
#define TRACED static __attribute__((__noipa__))

TRACED int tree_read_register(int number)
{
	return 2 * number;
}

TRACED int tree_reset(bool crashes)
{
	tree_read_register(3);
	/* Not msleep(): it counts jiffies, and ends early if they were lagging. */
	usleep_range(40000, 41000);
	if (crashes)
		panic("the device does not answer");
	return -ETIMEDOUT;
}

TRACED int tree_count_down(int left)
{
	int below = left ? tree_count_down(left - 1) : 0;

	OPTIMIZER_HIDE_VAR(below);
	return below + 1;
}

TRACED int tree_start(bool crashes)
{
	int sum = tree_read_register(1);

	sum += tree_read_register(2);
	sum += tree_reset(crashes);
	sum += tree_count_down(2);
	return sum;
}

static int run_tree(u64 crashes)
{
	tree_start(crashes);
	tree_read_register(4);
	return 0;
}

static int call_often(u64 count)
{
	while (count--)
		tree_read_register(0);
	return 0;
}

static int recurse(u64 depth)
{
	tree_count_down(min(depth, 100ULL));
	return 0;
}

static DECLARE_COMPLETION(all_are_deep);
static atomic_t nr_deep;

TRACED int tree_sink(int left)
{
	int below = 0;

	if (left) {
		below = tree_sink(left - 1);
	} else {
		if (atomic_dec_and_test(&nr_deep))
			complete_all(&all_are_deep);
		wait_for_completion(&all_are_deep);
	}
	OPTIMIZER_HIDE_VAR(below);
	return below + 1;
}

static void sink(struct work_struct *work)
{
	tree_sink(100);
}

/* So many tasks are each 101 calls deep at one time. */
static int run_sleepers(u64 count)
{
	static struct work_struct works[200];
	struct workqueue_struct *queue;

	count = min_t(u64, count, ARRAY_SIZE(works));
	queue = alloc_workqueue("sleepers", WQ_UNBOUND, ARRAY_SIZE(works));
	if (!queue)
		return -ENOMEM;
	atomic_set(&nr_deep, count);
	reinit_completion(&all_are_deep);
	while (count--) {
		INIT_WORK(&works[count], sink);
		queue_work(queue, &works[count]);
	}
	destroy_workqueue(queue);
	return 0;
}

const struct test_part calls_part = {
	.commands = TEST_COMMANDS({ "tree", run_tree }, { "calls", call_often },
				  { "recurse", recurse },
				  { "sleepers", run_sleepers }),
};
