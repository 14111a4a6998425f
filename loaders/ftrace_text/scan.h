/* Small steps through a line, inlined because every line of a trace takes several. */
#pragma once

#include "lib/reader.h"
#include "lib/span.h"

/* Eight bytes are looked at in one word, the first in its lowest bits, to spare a loop's branches.
 */
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Sets the top bit of the first byte of @word that is @byte, and perhaps those of later bytes. */
static inline uint64_t word_marks(uint64_t word, uint8_t byte)
{
	word ^= EACH_BYTE(byte);
	return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

/* How many bytes come before the first that is not zero in @marks, which is not 0. */
static inline size_t word_place(uint64_t marks)
{
	return (size_t)__builtin_ctzll(marks) / 8;
}

/* How many bytes of @text come before the first that is @a, @b or @c. */
static ALWAYS_INLINE size_t span_until_any(struct span text, char a, char b, char c)
{
	size_t at = 0;

	for (; at + 8 <= text.length; at += 8) {
		const uint64_t word = load_u64(text.data + at, false);
		const uint64_t marks = word_marks(word, (uint8_t)a) | word_marks(word, (uint8_t)b) |
				       word_marks(word, (uint8_t)c);

		if (marks)
			return at + word_place(marks);
	}
	while (at < text.length && text.data[at] != a && text.data[at] != b && text.data[at] != c)
		at++;
	return at;
}

/* Steps over spaces, and returns how many. */
static inline size_t scan_spaces(struct span *rest)
{
	const uint64_t others =
		rest->length >= 8 ? load_u64(rest->data, false) ^ EACH_BYTE(' ') : 0;
	size_t count = others ? word_place(others) : 0;

	while (!others && count < rest->length && rest->data[count] == ' ')
		count++;
	rest->data += count;
	rest->length -= count;
	return count;
}

static inline bool scan_byte(struct span *rest, char byte)
{
	if (!rest->length || *rest->data != byte)
		return false;
	rest->data++;
	rest->length--;
	return true;
}

/* Steps over up to 19 decimal digits, and returns how many. */
static ALWAYS_INLINE size_t scan_digits(struct span *rest, uint64_t *value)
{
	const size_t most = MIN(rest->length, 19);
	const uint64_t word = most >= 8 ? load_u64(rest->data, false) ^ EACH_BYTE('0') : 0;
	const uint64_t others = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
	uint64_t sum = 0;
	size_t count = 0;

	if (LIKELY(others) && (count = word_place(others))) {
		/* Neighbours are joined into pairs, then fours, then all eight. */
		sum = word << (64 - 8 * count);
		sum = (sum * 10 + (sum >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
		sum = (sum * 100 + (sum >> 16)) & UINT64_C(0x0000ffff0000ffff);
		sum = (sum * 10000 + (sum >> 32)) & UINT32_MAX;
	}
	for (; !others && count < most && is_digit(rest->data[count]); count++)
		sum = sum * 10 + (uint64_t)(rest->data[count] - '0');
	*value = sum;
	rest->data += count;
	rest->length -= count;
	return count;
}

/* Steps over letters, digits and underscores, and returns them. */
static inline struct span scan_word(struct span *rest)
{
	struct span word = { rest->data, 0 };

	while (word.length < rest->length && is_word_byte(rest->data[word.length]))
		word.length++;
	*rest = span_after(*rest, word.length);
	return word;
}

static inline bool span_starts(struct span span, const char *prefix)
{
	return span_take(&span, prefix);
}

/* Drops @suffix, if @span ends with it. */
static inline bool span_drop(struct span *span, const char *suffix)
{
	const size_t length = strlen(suffix);

	if (span->length < length ||
	    memcmp(span->data + span->length - length, suffix, length) != 0)
		return false;
	span->length -= length;
	return true;
}

/* Where @text first is in @span, or NULL. */
static inline const char *span_find(struct span span, const char *text)
{
	return memmem(span.data, span.length, text, strlen(text));
}

static inline struct span span_between(const char *start, const char *end)
{
	return (struct span){ start, (size_t)(end - start) };
}

static inline const char *span_end(struct span span)
{
	return span.data + span.length;
}
