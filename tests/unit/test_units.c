// SPDX-License-Identifier: GPL-2.0
/* Sizes and times as typed, and the checks on buffer sizes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/control/channel.h"
#include "lib/util/units.h"

static __u64 size_of(const char *text)
{
	__u64 bytes;

	assert_true(parse_size(text, &bytes));
	return bytes;
}

static __u64 time_of(const char *text)
{
	__u64 ns;

	assert_true(parse_time(text, &ns));
	return ns;
}

static void sizes_are_read_as_typed(void **state)
{
	assert_int_equal(size_of("4096"), 4096);
	assert_int_equal(size_of("64k"), 65536);
	assert_int_equal(size_of("64K"), 65536);
	assert_int_equal(size_of("4MiB"), 4 << 20);
	assert_int_equal(size_of("4 MB"), 4 << 20);
	assert_int_equal(size_of("1.5G"), 3ULL << 29);
}

static void times_are_read_as_typed(void **state)
{
	assert_int_equal(time_of("1.5s"), 1500000000);
	assert_int_equal(time_of("200ms"), 200000000);
	assert_int_equal(time_of("2m"), 120000000000);
	assert_int_equal(time_of(".25"), 250000000);
	assert_int_equal(time_of("7 us"), 7000);
}

static void nonsense_and_overflow_are_refused(void **state)
{
	static const char *const texts[] = {
		"",
		".",
		"k",
		"-1",
		"1e3",
		"0x10",
		"1.2.3",
		"4 x",
		"nan",
		"99999999999999999999",
		"9999999999T",
		"9999999999d",
	};
	__u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_false(parse_size(texts[i], &value));
		assert_false(parse_time(texts[i], &value));
	}
}

static void sizes_are_shown_in_the_largest_unit(void **state)
{
	assert_string_equal(format_size(0).text, "0 B");
	assert_string_equal(format_size(1023).text, "1023 B");
	assert_string_equal(format_size(1536).text, "1.5 KiB");
	assert_string_equal(format_size(100ULL << 30).text, "100 GiB");
}

/* Returns the buffer size that results, or 0 for a refusal. */
static __u64 checked(__u64 buffer_size, __u64 packet_size)
{
	struct buffer_options options = {
		.buffer_size = buffer_size,
		.packet_size = packet_size,
		.has_buffer_size = buffer_size,
		.has_packet_size = packet_size,
	};

	return buffer_options_check(&options) ? 0 : options.buffer_size;
}

static void buffer_sizes_are_rounded_up_or_refused(void **state)
{
	assert_int_equal(checked(8192, 4096), 8192);
	assert_int_equal(checked(100000, 0), 131072);
	assert_int_equal(checked(KTRAIL_MAX_BUFFER_SIZE, 0),
			 KTRAIL_MAX_BUFFER_SIZE);
	assert_int_equal(checked(0, 16 << 20), 32 << 20);
	assert_int_equal(checked(KTRAIL_MAX_BUFFER_SIZE + 1, 0), 0);
	assert_int_equal(checked(4096, 0), 0);
	assert_int_equal(checked(8192, 8192), 0);
	assert_int_equal(checked(8192, 1024), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_read_as_typed),
		cmocka_unit_test(times_are_read_as_typed),
		cmocka_unit_test(nonsense_and_overflow_are_refused),
		cmocka_unit_test(sizes_are_shown_in_the_largest_unit),
		cmocka_unit_test(buffer_sizes_are_rounded_up_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
