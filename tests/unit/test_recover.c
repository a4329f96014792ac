// SPDX-License-Identifier: GPL-2.0
/* Recovery from damaged memory. Babeltrace 2 judges each result. */
#include "crash_image.h"
#include "tools/recover/cmdline.h"
#include "trace_fixture.h"

#define ALL_EVENTS (SLOTS * EVENTS_PER_PACKET)

static struct recovery recovery;
static const struct recovered_trace *trace;

/* What Babeltrace made of it. */
static struct {
	__u64 events;
	char last[2048], warnings[4096];
} text;

static int fresh_image(void **state)
{
	recovery_free(&recovery);
	memset(&image, 0, sizeof(image));
	put_session(0);
	return 0;
}

static void read_back(const char *path)
{
	FILE *pipe, *warnings = tmpfile();
	char *command;
	int status;

	assert_non_null(warnings);
	assert_true(
		asprintf(
			&command,
			"babeltrace2 --clock-seconds --no-delta '%s' 2>/dev/fd/%d",
			path, fileno(warnings)) > 0);
	pipe = popen(command, "r");
	free(command);
	while (fgets(text.last, sizeof(text.last), pipe))
		text.events++;
	status = pclose(pipe);
	text.warnings[fread(text.warnings, 1, sizeof(text.warnings) - 1,
			    warnings)] = 0;
	fclose(warnings);
	if (status)
		fail_msg("babeltrace2 failed: %s", text.warnings);
}

/* Returns the number of events, without those that name a gap. */
static __u64 run(void)
{
	char *path, *command;
	struct trace_dir dir;
	__u64 events = 0;

	assert_true(asprintf(&path, "%s/ktrail-XXXXXX",
			     getenv("TMPDIR") ?: "/tmp") > 0);
	assert_non_null(mkdtemp(path));
	assert_int_equal(trace_dir_open(&dir, path), 0);
	assert_int_equal(recover_memory(&image_memory, &dir, NULL, &recovery),
			 0);
	trace_dir_close(&dir);

	trace = recovery.traces;
	memset(&text, 0, sizeof(text));
	if (recovery.nr_traces)
		read_back(path);
	for (size_t i = 0; i < recovery.nr_traces; i++)
		events += trace[i].totals.events + !!trace[i].panic.panic.time +
			  trace[i].gaps;
	assert_int_equal(text.events, events);
	for (size_t i = 0; i < recovery.nr_traces; i++)
		events -= trace[i].gaps;

	assert_true(asprintf(&command, "rm -r '%s'", path) > 0);
	assert_int_equal(system(command), 0);
	free(command);
	free(path);
	return events;
}

enum harm {
	MISSING,
	ZEROED,
	NOISE,
	NR_HARMS
};

static void harm_page(int page, enum harm harm)
{
	image.missing[page] = harm == MISSING;
	for (int i = 0; i < PAGE; i++)
		image.pages[page][i] = harm == NOISE ? random() : 0;
}

static void overwritten_history_is_not_loss(void **state)
{
	assert_int_equal(run(), ALL_EVENTS);
	assert_int_equal(trace->totals.lost, 0);
	assert_string_equal(text.warnings, "");
	/* By the later of the two clock records. */
	assert_contains(text.last, "[7.000009999] tick:");
}

static void drops_after_a_panic_are_not_loss(void **state)
{
	CONTROL_BLOCK->lost += 30;
	CONTROL_BLOCK->frozen_lost = 27;
	run();
	assert_int_equal(trace->totals.lost, 3);
	assert_contains(text.warnings, "discarded 3 events");
}

/* The image is of format 1, in which every trigger froze the rings. */
static void drops_after_a_trigger_are_counted_with_their_cause(void **state)
{
	CONTROL_BLOCK->lost += 30;
	CONTROL_BLOCK->frozen_lost = 27;
	CONTROL_BLOCK->freeze_time = CONTROL_BLOCK->time;
	CONTROL_BLOCK->time += 500;
	assert_int_equal(run(), ALL_EVENTS);
	assert_int_equal(trace->totals.lost, 30);
	assert_int_equal(trace->totals.frozen, 27);
	assert_false(trace->totals.lost_more);
	assert_contains(text.warnings, "discarded 3 events");
	assert_contains(
		text.warnings,
		"discarded 27 events between [7.000009999] and [7.000010499]");
	assert_contains(text.last, "had frozen the ring");
}

static void panic_is_last_even_by_an_early_clock(void **state)
{
	CONTROL_BLOCK->panic = (struct ktrail_panic){ 1, "oh\033no\n" };
	assert_int_equal(run(), ALL_EVENTS + 1);
	assert_contains(text.last, "kernel_panic:");
	assert_contains(text.last, "message = \"oh\\?no\"");
}

static void bad_data_page_costs_one_packet(void **state)
{
	for (int page = DATA; page < RING_DIRECTORY; page++) {
		for (enum harm harm = 0; harm < NR_HARMS; harm++) {
			fresh_image(state);
			harm_page(page, harm);
			assert_int_equal(run(), ALL_EVENTS - EVENTS_PER_PACKET);
			assert_int_equal(trace->totals.damaged_packets, 1);
		}
	}
}

static void late_end_time_costs_one_packet(void **state)
{
	struct ktrail_packet *packet = (void *)image.pages[page_of(OLDEST)];

	packet->timestamp_end = CONTROL_BLOCK->time;
	assert_int_equal(run(), ALL_EVENTS - EVENTS_PER_PACKET);
}

static void bad_control_page_costs_the_open_packet(void **state)
{
	for (enum harm harm = 0; harm < NR_HARMS; harm++) {
		fresh_image(state);
		harm_page(CONTROL, harm);
		assert_int_equal(run(), ALL_EVENTS - EVENTS_PER_PACKET);
		assert_int_equal(trace->damaged_controls, 1);
	}
}

static void bad_directory_or_schema_page_costs_nothing(void **state)
{
	for (int page = SCHEMA_0; page < SESSION_PAGES; page++) {
		if (page >= CONTROL && page < RING_DIRECTORY)
			continue;
		for (enum harm harm = 0; harm < NR_HARMS; harm++) {
			fresh_image(state);
			harm_page(page, harm);
			assert_int_equal(run(), ALL_EVENTS);
			assert_false(trace->schema_damage.cut_short);
		}
	}
}

static void schema_is_pieced_together_from_both_copies(void **state)
{
	((struct image_table *)image.pages[SCHEMA_0])->channel.name[0]++;
	((struct image_table *)image.pages[SCHEMA_1])->event.name[0]++;
	assert_int_equal(run(), ALL_EVENTS);
	assert_int_equal(trace->schema_damage.repaired, 1);
}

static void session_with_no_schema_hides_no_other(void **state)
{
	put_session(1);
	harm_page(SCHEMA_0, NOISE);
	harm_page(SCHEMA_1, MISSING);
	assert_int_equal(run(), ALL_EVENTS);
	assert_int_equal(recovery.damaged_sessions, 1);
}

static void copy_of_a_directory_elsewhere_is_ignored(void **state)
{
	memcpy(image.pages[SESSION_PAGES], image.pages, SESSION_PAGES * PAGE);
	memset(image.pages, 0, SESSION_PAGES * PAGE);
	assert_int_equal(run(), 0);
	assert_int_equal(recovery.directories.count, 0);
}

static void sessions_of_one_name_get_two_directories(void **state)
{
	put_session(1);
	assert_int_equal(run(), 2 * ALL_EVENTS);
	assert_contains(trace[0].path, "/a_b");
	assert_contains(trace[1].path, "/a_b-2");
}

/* Aimed at the starts of pages, where the headers are. */
static void corrupt_something(void)
{
	int page = random() % 3 ? 1 + random() % (SESSION_PAGES - 1) : CONTROL;
	__u64 *words = (__u64 *)image.pages[page];
	__u64 *word = &words[random() % (random() % 4 ? 32 : PAGE / 8)];

	switch (random() % 4) {
	case 0:
		*word ^= 1ULL << random() % 64;
		break;
	case 1:
		*word += random() % 64 - 32;
		break;
	case 2:
		*word = -(random() % 2);
		break;
	default:
		*word = OPEN * PACKET + random() % PACKET;
	}
	if (words[0] == KTRAIL_DIRECTORY_MAGIC)
		seal_directory((void *)words);
}

static void random_damage_leaves_a_readable_trace(void **state)
{
	int damaged = 0;

	for (int seed = 1; seed <= 200; seed++) {
		fresh_image(state);
		srandom(seed);
		/* So that there is a span behind a hole to damage as well. */
		CONTROL_BLOCK->commit -= 800;
		CONTROL_BLOCK->done[0][0].begin = CONTROL_BLOCK->commit + 8;
		CONTROL_BLOCK->done[0][0].end = CONTROL_BLOCK->head;
		for (int i = 0; i <= seed % 12; i++)
			corrupt_something();
		damaged += run() < ALL_EVENTS - 1;
	}
	assert_in_range(damaged, 50, 199);
}

static void reserved_memory_is_found_on_the_command_line(void **state)
{
	char memmap[] =
		"memmap=1G@4G,16M$0x8000000 memmap=99E$1 -- memmap=1M$0";
	char both[] = "ktrail.persistent=1m@128M memmap=16M$0x7000000\n";
	struct reservations found;

	cmdline_parse(memmap, &found);
	assert_int_equal(found.count, 1);
	assert_int_equal(found.ranges[0].end, 0x9000000);
	cmdline_parse(both, &found);
	assert_int_equal(found.count, 1);
	assert_int_equal(found.ranges[0].end, 0x8100000);
}

#define TEST(name) cmocka_unit_test_setup(name, fresh_image)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(overwritten_history_is_not_loss),
		TEST(drops_after_a_panic_are_not_loss),
		TEST(drops_after_a_trigger_are_counted_with_their_cause),
		TEST(panic_is_last_even_by_an_early_clock),
		TEST(bad_data_page_costs_one_packet),
		TEST(late_end_time_costs_one_packet),
		TEST(bad_control_page_costs_the_open_packet),
		TEST(bad_directory_or_schema_page_costs_nothing),
		TEST(schema_is_pieced_together_from_both_copies),
		TEST(session_with_no_schema_hides_no_other),
		TEST(copy_of_a_directory_elsewhere_is_ignored),
		TEST(sessions_of_one_name_get_two_directories),
		TEST(random_damage_leaves_a_readable_trace),
		TEST(reserved_memory_is_found_on_the_command_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
