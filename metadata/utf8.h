/* SPDX-License-Identifier: GPL-2.0 */
/* Metadata is UTF-8, but names from the kernel and the user may be any bytes. */
#ifndef KTRAIL_UTF8_H
#define KTRAIL_UTF8_H

struct utf8_char {
	char bytes[5];
};

/* Takes one character from *@text, or one invalid byte, which gives U+FFFD. */
struct utf8_char utf8_next(const char **text);

/* A valid copy of @text for the caller to free, or NULL without memory. */
char *utf8_copy(const char *text);

#endif
