/* Text that every match of a pattern must hold, and a search for it that is faster than matching.
 */
#pragma once

#include "lib/text.h"

#define NEEDLE_BYTES 32

/* Printable ASCII. */
struct needle {
	char text[NEEDLE_BYTES]; /* with `fold` set in every byte */
	uint8_t length;		 /* 0 if the pattern has none */
	char fold;		 /* the bit that tells the cases apart if they are alike, or 0 */
};

/* The longest that is plain to see in @pattern, which must be valid PCRE2. */
struct needle needle_of_pattern(const char *pattern, bool ignore_case);

/*
 * The first place in @text, from @from on, at which @needle may start, or else the text's length.
 * Every byte beyond ASCII is such a place, since its character may fold or be escaped to anything.
 * Makes room after the text.
 */
size_t needle_find(const struct needle *needle, struct text *text, size_t from);
