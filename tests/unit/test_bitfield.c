// SPDX-License-Identifier: GPL-2.0
/* CTF bit fields in both byte orders. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <ktrail/ctf.h>

static void check_known_answer(int big_endian, const char *expected)
{
	__u8 bytes[5] = {};

	ktrail_put_bits(bytes, 0, 4, 0xe, big_endian);
	ktrail_put_bits(bytes, 4, 32, 0xa1b2c3d4, big_endian);
	ktrail_put_bits(bytes, 36, 4, 0xf, big_endian);
	assert_memory_equal(bytes, expected, sizeof(bytes));
}

static void little_endian_fields_fill_bytes_from_the_low_bit(void **state)
{
	check_known_answer(0, "\x4e\x3d\x2c\x1b\xfa");
}

static void big_endian_fields_fill_bytes_from_the_high_bit(void **state)
{
	check_known_answer(1, "\xea\x1b\x2c\x3d\x4f");
}

static void put_bit_by_bit(__u8 *bytes, unsigned int at, unsigned int bits,
			   __u64 value, int big_endian)
{
	for (unsigned int i = 0; i < bits; i++, at++) {
		__u8 mask = big_endian ? 0x80 >> at % 8 : 1 << at % 8;

		if (value >> (big_endian ? bits - 1 - i : i) & 1)
			bytes[at / 8] |= mask;
		else
			bytes[at / 8] &= ~mask;
	}
}

static void compare(unsigned int at, unsigned int bits, __u64 value)
{
	for (int i = 0; i < 4; i++) {
		__u8 got[12], expected[12];

		memset(got, i & 2 ? 0xff : 0, sizeof(got));
		memcpy(expected, got, sizeof(got));
		ktrail_put_bits(got, at, bits, value, i & 1);
		put_bit_by_bit(expected, at, bits, value, i & 1);
		assert_memory_equal(got, expected, sizeof(got));
	}
}

static void every_offset_and_width_changes_its_own_bits_alone(void **state)
{
	for (unsigned int at = 0; at < 24; at++) {
		for (unsigned int bits = 0; bits <= 64; bits++) {
			compare(at, bits, 0);
			compare(at, bits, ~0ULL);
			for (unsigned int bit = 0; bit < 64; bit++)
				compare(at, bits, 1ULL << bit);
			compare(at, bits, 0x9e3779b97f4a7c15ULL);
		}
	}
}

static void compact_header_of_type_1_is_two_bit_fields(void **state)
{
	const __u64 time = 0x123456789abcdef1ULL;

	for (__u32 id = 0; id < 31; id++) {
		__u8 got[4], expected[4] = {};

		ktrail_put_header(got, KTRAIL_COMPACT1, id, time);
		put_bit_by_bit(expected, 0, 5, id, KTRAIL_NATIVE_BIG_ENDIAN);
		put_bit_by_bit(expected, 5, 27, time, KTRAIL_NATIVE_BIG_ENDIAN);
		assert_memory_equal(got, expected, sizeof(got));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			little_endian_fields_fill_bytes_from_the_low_bit),
		cmocka_unit_test(
			big_endian_fields_fill_bytes_from_the_high_bit),
		cmocka_unit_test(
			every_offset_and_width_changes_its_own_bits_alone),
		cmocka_unit_test(compact_header_of_type_1_is_two_bit_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
