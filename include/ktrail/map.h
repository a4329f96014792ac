/* SPDX-License-Identifier: GPL-2.0 */
/* KTRAIL_MAP(f, a, b, ...) expands to f(a) f(b) ..., for 0 to 32 arguments. */
#ifndef _KTRAIL_MAP_H
#define _KTRAIL_MAP_H

/* clang-format off */
#define __KTRAIL_MAP0(f, ...)
#define __KTRAIL_MAP1(f, x, ...) f(x) __KTRAIL_MAP0(f, __VA_ARGS__)
#define __KTRAIL_MAP2(f, x, ...) f(x) __KTRAIL_MAP1(f, __VA_ARGS__)
#define __KTRAIL_MAP3(f, x, ...) f(x) __KTRAIL_MAP2(f, __VA_ARGS__)
#define __KTRAIL_MAP4(f, x, ...) f(x) __KTRAIL_MAP3(f, __VA_ARGS__)
#define __KTRAIL_MAP5(f, x, ...) f(x) __KTRAIL_MAP4(f, __VA_ARGS__)
#define __KTRAIL_MAP6(f, x, ...) f(x) __KTRAIL_MAP5(f, __VA_ARGS__)
#define __KTRAIL_MAP7(f, x, ...) f(x) __KTRAIL_MAP6(f, __VA_ARGS__)
#define __KTRAIL_MAP8(f, x, ...) f(x) __KTRAIL_MAP7(f, __VA_ARGS__)
#define __KTRAIL_MAP9(f, x, ...) f(x) __KTRAIL_MAP8(f, __VA_ARGS__)
#define __KTRAIL_MAP10(f, x, ...) f(x) __KTRAIL_MAP9(f, __VA_ARGS__)
#define __KTRAIL_MAP11(f, x, ...) f(x) __KTRAIL_MAP10(f, __VA_ARGS__)
#define __KTRAIL_MAP12(f, x, ...) f(x) __KTRAIL_MAP11(f, __VA_ARGS__)
#define __KTRAIL_MAP13(f, x, ...) f(x) __KTRAIL_MAP12(f, __VA_ARGS__)
#define __KTRAIL_MAP14(f, x, ...) f(x) __KTRAIL_MAP13(f, __VA_ARGS__)
#define __KTRAIL_MAP15(f, x, ...) f(x) __KTRAIL_MAP14(f, __VA_ARGS__)
#define __KTRAIL_MAP16(f, x, ...) f(x) __KTRAIL_MAP15(f, __VA_ARGS__)
#define __KTRAIL_MAP17(f, x, ...) f(x) __KTRAIL_MAP16(f, __VA_ARGS__)
#define __KTRAIL_MAP18(f, x, ...) f(x) __KTRAIL_MAP17(f, __VA_ARGS__)
#define __KTRAIL_MAP19(f, x, ...) f(x) __KTRAIL_MAP18(f, __VA_ARGS__)
#define __KTRAIL_MAP20(f, x, ...) f(x) __KTRAIL_MAP19(f, __VA_ARGS__)
#define __KTRAIL_MAP21(f, x, ...) f(x) __KTRAIL_MAP20(f, __VA_ARGS__)
#define __KTRAIL_MAP22(f, x, ...) f(x) __KTRAIL_MAP21(f, __VA_ARGS__)
#define __KTRAIL_MAP23(f, x, ...) f(x) __KTRAIL_MAP22(f, __VA_ARGS__)
#define __KTRAIL_MAP24(f, x, ...) f(x) __KTRAIL_MAP23(f, __VA_ARGS__)
#define __KTRAIL_MAP25(f, x, ...) f(x) __KTRAIL_MAP24(f, __VA_ARGS__)
#define __KTRAIL_MAP26(f, x, ...) f(x) __KTRAIL_MAP25(f, __VA_ARGS__)
#define __KTRAIL_MAP27(f, x, ...) f(x) __KTRAIL_MAP26(f, __VA_ARGS__)
#define __KTRAIL_MAP28(f, x, ...) f(x) __KTRAIL_MAP27(f, __VA_ARGS__)
#define __KTRAIL_MAP29(f, x, ...) f(x) __KTRAIL_MAP28(f, __VA_ARGS__)
#define __KTRAIL_MAP30(f, x, ...) f(x) __KTRAIL_MAP29(f, __VA_ARGS__)
#define __KTRAIL_MAP31(f, x, ...) f(x) __KTRAIL_MAP30(f, __VA_ARGS__)
#define __KTRAIL_MAP32(f, x, ...) f(x) __KTRAIL_MAP31(f, __VA_ARGS__)

#define __KTRAIL_PICK(f, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, \
		      a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, \
		      a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...) \
	__KTRAIL_MAP##n

#define KTRAIL_MAP(f, ...) \
	__KTRAIL_PICK(f, ##__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, \
		      23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, \
		      9, 8, 7, 6, 5, 4, 3, 2, 1, 0) \
		(f, __VA_ARGS__)
/* clang-format on */

#endif
