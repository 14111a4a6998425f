/* The one place where a trace's bytes are made harmless to a terminal. */
#pragma once

#include <stdarg.h>

#include "lib/text.h"

/*
 * Control bytes, C1 controls and bidirectional overrides always become \xNN. These say what else
 * does.
 */
enum sanitize_mode {
	SANITIZE_DUMP, /* nothing: tab, newline and other bytes that are not UTF-8 pass */
	SANITIZE_UTF8, /* bytes that are not UTF-8 */
	SANITIZE_LINE, /* those, tab and newline */
};

void sanitize_append(struct text *text, const void *bytes, size_t length, enum sanitize_mode mode);

/* Sanitises, in place, what @text holds from byte @start on. Quick when nothing changes. */
void sanitize_tail(struct text *text, size_t start, enum sanitize_mode mode);

/* Formats a message, applies path_alias.h, and sanitises it as SANITIZE_LINE. To be freed. */
char *sanitize_vformat(const char *format, va_list arguments) __attribute__((returns_nonnull));

/* False for controls and for what reorders or breaks a line. */
bool character_is_harmless(uint32_t character);

/* How many of the leading bytes are printable ASCII. */
size_t printable_length(const void *bytes, size_t length);

/* Returns the length of the UTF-8 character at @bytes and stores it, or 0 if there is none. */
size_t utf8_decode(const void *bytes, size_t length, uint32_t *character);

/* Appends @character as UTF-8; U+FFFD if it is a surrogate or out of range. */
void utf8_append(struct text *text, uint32_t character);
