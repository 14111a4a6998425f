/* A growing buffer for text or bytes. Zero is an empty one. It is not kept NUL-terminated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lib/macros.h"

struct text {
	char *data;
	size_t length, capacity;
};

void text_grow(struct text *text, size_t more);

/* Returns the end, with room for @more bytes. Write there, then call text_commit(). */
static inline __attribute__((returns_nonnull)) char *text_reserve(struct text *text, size_t more)
{
	if (UNLIKELY(text->capacity - text->length <= more))
		text_grow(text, more);
	if (!text->data)
		__builtin_unreachable();
	return text->data + text->length;
}

/* Makes @end, within the reserved room, the end of the text. */
static inline void text_commit(struct text *text, const char *end)
{
	text->length = (size_t)(end - text->data);
}

static inline void text_append(struct text *text, const void *bytes, size_t length)
{
	if (length)
		memcpy(text_reserve(text, length), bytes, length);
	text->length += length;
}

static inline void text_char(struct text *text, char byte)
{
	*text_reserve(text, 1) = byte;
	text->length++;
}

static inline void text_string(struct text *text, const char *string)
{
	text_append(text, string, strlen(string));
}

static inline void text_repeat(struct text *text, char byte, size_t count)
{
	memset(text_reserve(text, count), byte, count);
	text->length += count;
}

/* For messages and other cold paths. */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends @value as LEB128; reader_varint() reads it back. */
static inline void text_varint(struct text *text, uint64_t value)
{
	char *at = text_reserve(text, 10);

	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	text_commit(text, at);
}

static inline size_t varint_length(uint64_t value)
{
	return (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

void text_signed_varint(struct text *text, int64_t value);

/* Appends a length and the bytes; reader_sized() reads them back. */
static inline void text_sized(struct text *text, const void *bytes, size_t length)
{
	text_varint(text, length);
	text_append(text, bytes, length);
}

/* Returns the text with a NUL after it, valid until the next change. */
const char *text_terminate(struct text *text) __attribute__((returns_nonnull));

/* Hands the terminated text to the caller to free(), and leaves @text empty. */
char *text_take(struct text *text) __attribute__((returns_nonnull));

void text_free(struct text *text);
