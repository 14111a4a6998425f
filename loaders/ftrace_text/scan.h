/* Small steps through a line, inlined because every line of a trace takes several. */
#pragma once

#include "lib/span.h"

/* Steps over spaces, and returns how many. */
static inline size_t scan_spaces(struct span *rest)
{
	size_t count = 0;

	while (count < rest->length && rest->data[count] == ' ')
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
static inline size_t scan_digits(struct span *rest, uint64_t *value)
{
	const size_t most = MIN(rest->length, 19);
	uint64_t sum = 0;
	size_t count = 0;

	for (; count < most && is_digit(rest->data[count]); count++)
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
