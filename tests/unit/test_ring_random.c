// SPDX-License-Identifier: GPL-2.0
/* Long seeded runs, read by the rig's decoder and by Babeltrace 2. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ring_rig.h"

#define HIGH_ID 70000

static unsigned int seed;

static unsigned int below(unsigned int limit)
{
	return rand_r(&seed) % limit;
}

static void act(unsigned int kinds)
{
	static const u32 ids[] = { RIG_ID_PLAIN, 30,	       31,
				   HIGH_ID,	 RIG_ID_EMPTY, RIG_ID_ALIGNED };
	u32 id = below(2) ? RIG_ID_PLAIN : ids[below(kinds)];
	u32 size = RIG_MIN_PAYLOAD + below(below(16) ? 16 : 200);

	if (!below(10))
		rig.clock -= below(300);
	if (!below(50))
		rig.clock += (1ULL << (below(2) ? 27 : 32)) - below(30);

	if (!below(25))
		rig_flush();
	else if (!below(12))
		rig_release();
	else
		rig_write(id, id == RIG_ID_EMPTY ? 0 : size);
}

static unsigned int nr_kinds;

static void interrupt_at_random(void)
{
	if (rig.level < 6 && !below(28))
		act(nr_kinds);
}

static void run(struct rig_config config, unsigned int first_seed,
		unsigned int kinds)
{
	seed = first_seed;
	nr_kinds = kinds;
	rig_start(config);
	/* Readers give no count for a loss in the first packet. */
	rig_leave_room(100);
	rig_flush();

	rig.interrupt = interrupt_at_random;
	while (rig.nr_writes < 4000)
		act(kinds);
	rig_finish();
	assert_true(rig.nr_dropped && rig.ring->nested_events);
}

static void random_nesting_with_a_clock_that_steps_back_is_exact(void **state)
{
	for (unsigned int i = 0; i < 16 * RIG_CONFIGS; i++)
		run(rig_config(i % RIG_CONFIGS), i, 6);
}

static const char metadata[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; align = 8; } := u8;\n"
	"typealias integer { size = 32; align = 8; } := u32;\n"
	"typealias integer { size = 64; align = 8; } := u64;\n"
	"trace { major = 1; minor = 8; byte_order = %s;\n"
	" packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_id;\n"
	"  u64 stream_instance_id; }; };\n"
	"clock { name = c; freq = 1000000000; };\n"
	"typealias integer { size = 64; align = 8; map = clock.c.value; } := t64;\n"
	"typealias integer { size = %d; align = 1; map = clock.c.value; } := low;\n"
	"typealias integer { size = %d; align = 1; } := tag;\n"
	"stream { id = 0;\n"
	" packet.context := struct { t64 timestamp_begin; t64 timestamp_end;\n"
	"  u64 content_size; u64 packet_size; u64 packet_seq_num;\n"
	"  u64 events_discarded; u32 cpu_id; };\n"
	" event.header := struct {\n"
	"  enum : tag { compact = 0 ... %d, extended } id;\n"
	"  variant <id> { struct { low timestamp; } compact;\n"
	"   struct { u32 id; t64 timestamp; } extended; } v; } align(8); };\n";

static void write_trace(void)
{
	static const u32 ids[] = { RIG_ID_PLAIN, 30, 31, HIGH_ID };
	bool type1 = rig.config.header_type == 1;
	FILE *file = fopen("metadata", "w");

	assert_non_null(file);
	fprintf(file, metadata, KTRAIL_NATIVE_BIG_ENDIAN ? "be" : "le",
		type1 ? 27 : 32, type1 ? 5 : 16, type1 ? 30 : 65534);
	for (int i = 0; i < 4; i++)
		fprintf(file,
			"event { name = e%u; id = %u; stream_id = 0; fields := struct { u32 number; u8 n; u8 fill[n]; }; };\n",
			ids[i], ids[i]);
	assert_int_equal(fclose(file), 0);

	file = fopen("stream", "w");
	assert_non_null(file);
	assert_int_equal(fwrite(rig.stream, rig.stream_size, 1, file), 1);
	assert_int_equal(fclose(file), 0);
}

static void compare_with_babeltrace(void)
{
	FILE *out = popen("babeltrace2 --clock-cycles --no-delta . 2>.errors",
			  "r");
	u32 id, number, count, records = 0, lost = 0;
	char line[8192];
	u64 time;

	assert_non_null(out);
	for (; fgets(line, sizeof(line), out); records++) {
		if (sscanf(line, "[%llu] e%u: { cpu_id = 3 }, { number = %u",
			   &time, &id, &number) != 3)
			fail_msg("unexpected: %s", line);
		assert_true(number < rig.nr_writes);
		assert_int_equal(id, rig.writes[number].id);
		assert_int_equal(time, rig.writes[number].time);
	}
	assert_int_equal(pclose(out), 0);

	out = fopen(".errors", "r");
	assert_non_null(out);
	for (; fgets(line, sizeof(line), out); lost += count)
		if (sscanf(line, "WARNING: Tracer discarded %u event",
			   &count) != 1)
			fail_msg("unexpected: %s", line);
	fclose(out);
	assert_int_equal(lost, rig.nr_dropped);
	assert_int_equal(records + lost, rig.nr_writes);
}

static void babeltrace_reads_the_same_times_and_losses(void **state)
{
	for (unsigned int i = 0; i < 4; i++) {
		run(rig_config(i), 1000 + i, 4);
		write_trace();
		compare_with_babeltrace();
	}
}

static int enter_scratch_directory(void **state)
{
	char *path;

	if (asprintf(&path, "%s/ktrail-ring.XXXXXX",
		     getenv("TMPDIR") ?: "/tmp") < 0)
		return -1;
	*state = path;
	return !mkdtemp(path) || chdir(path);
}

static int remove_scratch_directory(void **state)
{
	int err;

	unlink("metadata");
	unlink("stream");
	unlink(".errors");
	err = chdir("/") || rmdir(*state);
	free(*state);
	return err;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			random_nesting_with_a_clock_that_steps_back_is_exact),
		cmocka_unit_test_setup_teardown(
			babeltrace_reads_the_same_times_and_losses,
			enter_scratch_directory, remove_scratch_directory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
