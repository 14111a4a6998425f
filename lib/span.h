/* A run of bytes that someone else owns, and how to take text apart in place. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/ascii.h"
#include "lib/macros.h"

struct span {
	const char *data;
	size_t length;
};

static inline struct span span_of(const void *data, size_t length)
{
	return (struct span){ data ? data : "", length };
}

static inline struct span span_from(const char *string)
{
	return (struct span){ string, strlen(string) };
}

/* What follows the first @count bytes. */
static inline struct span span_after(struct span span, uint64_t count)
{
	count = MIN(count, span.length);
	return (struct span){ span.data + count, span.length - count };
}

/* What comes before the first NUL. */
static inline struct span span_string(struct span span)
{
	return (struct span){ span.data, strnlen(span.data, span.length) };
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.length == b.length && !memcmp(a.data, b.data, a.length);
}

static inline bool span_is(struct span span, const char *string)
{
	return span_equal(span, span_from(string));
}

/* Steps over @prefix, if @span starts with it. */
static inline bool span_take(struct span *span, const char *prefix)
{
	const size_t length = strlen(prefix);

	if (span->length < length || memcmp(span->data, prefix, length) != 0)
		return false;
	*span = span_after(*span, length);
	return true;
}

/* The length of the UTF-8 byte order mark that Windows puts before text, if it is there; else 0. */
static inline size_t byte_order_mark_length(const void *bytes, size_t size)
{
	return size >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}

/* Steps over the next @separator, or to the end, and returns what came before it. */
static inline struct span span_take_until(struct span *span, char separator)
{
	const char *found = memchr(span->data, separator, span->length);
	const struct span head = { span->data,
				   found ? (size_t)(found - span->data) : span->length };

	*span = span_after(*span, head.length + 1);
	return head;
}

/* Steps over a line and returns it without its line end or a byte order mark. */
struct span span_take_line(struct span *span);

/* Without white space at either end. */
struct span span_trim(struct span span);

/* Steps over digits of @base, 16 at most. Returns false, with @value 0, if there are none. */
bool span_take_number(struct span *span, uint32_t base, uint64_t *value);

/* The same for a constant as C writes it: 0x for hexadecimal and 0 for octal. */
bool span_take_constant(struct span *span, uint64_t *value);

/* Steps over one byte of a C string, or the escape for one, and returns it. @span is not empty. */
char span_take_escaped(struct span *span);
