/*
 * Text that every match of a pattern must hold, and a search for it that is faster than matching.
 */
#pragma once

#include "lib/text.h"

#define NEEDLE_BYTES 32
#define NEEDLE_SLACK 48 /* how far a search may read beyond its text */

/* Printable ASCII. */
struct needle {
	char text[NEEDLE_BYTES]; /* with `fold` set in every byte */
	uint8_t length;		 /* 0 if the pattern has none */
	char fold;		 /* the bit that tells the cases apart if they are alike, or 0 */
};

/* The longest that is plain to see in @pattern, which must be valid PCRE2. */
struct needle needle_of_pattern(const char *pattern, bool ignore_case);

/*
 * The first place in @text at which @needle may start, or else @length. Every byte but printable
 * ASCII and newlines is such a place, since its character may fold or be escaped to anything.
 */
size_t needle_search(const struct needle *needle, const char *text, size_t length);

/* The same from @from on. It makes the room that it needs after the text. */
size_t needle_find(const struct needle *needle, struct text *text, size_t from);

/*
 * A bit for each byte of @needle that is among the @length bytes at @text. All are set if that text
 * has anything that may be escaped or folded.
 */
uint32_t needle_places(const struct needle *needle, const char *text, size_t length);

/*
 * Looks for a needle in all texts of one shape at once. Set `needle`; zero is right for the rest.
 */
struct needle_trail {
	const struct needle *needle;
	uint32_t ends; /* a bit for each byte of the needle up to which it may just have matched */
	bool found;    /* some text of the shape so far may hold it */
};

/* The texts go on with exactly these bytes. */
void needle_trail_pass(struct needle_trail *trail, const char *text, size_t length);

/* The texts go on with any number of the bytes that needle_places() gave @places for. */
void needle_trail_pass_any(struct needle_trail *trail, uint32_t places);

/* The texts go on with at most @most bytes of any value, which will be sanitised. */
void needle_trail_pass_few(struct needle_trail *trail, size_t most);
