/*
 * JSON, read in place. All text given to these functions ends in a NUL, after which TEXT_SLACK
 * bytes can be read. No JSON holds a NUL, so it stops every scan, and none needs an end pointer.
 * Trailing commas, raw control bytes in strings, and words such as NaN are accepted.
 */
#pragma once

#include "lib/reader.h"
#include "lib/span.h"
#include "lib/text.h"

#define TEXT_SLACK 16

/* Puts that NUL and slack after @text, and returns its bytes. */
static inline const char *syntax_terminate(struct text *text)
{
	memset(text_reserve(text, TEXT_SLACK + 1), 0, TEXT_SLACK + 1);
	return text->data;
}

static ALWAYS_INLINE const char *skip_blanks(const char *at)
{
	while ((uint8_t)(*at - 1) < ' ')
		at++;
	return at;
}

/* Steps over blanks and commas. */
static ALWAYS_INLINE const char *skip_separators(const char *at)
{
	while (*(at = skip_blanks(at)) == ',')
		at++;
	return at;
}

/* From @at inside a string, finds its closing quote, or else a NUL. */
static ALWAYS_INLINE const char *find_string_end(const char *at)
{
	for (;;) {
		int8_t __attribute__((vector_size(16))) bytes;

		memcpy(&bytes, at, sizeof(bytes));
		bytes = (bytes == '"') | (bytes == '\\') | (bytes == 0);

		const uint64_t low = load_u64(&bytes, false);
		const uint64_t high = load_u64((const char *)&bytes + sizeof(low), false);

		if (!(low | high)) {
			at += sizeof(bytes);
			continue;
		}
		at += low ? __builtin_ctzll(low) / 8 : 8 + __builtin_ctzll(high) / 8;
		if (LIKELY(*at != '\\'))
			return at;
		at += at[1] ? 2 : 1;
	}
}

/* Whether each byte can be part of a number, or of a word such as `true`. */
extern const bool json_word_bytes[256];

/* The part of skip_value() for an object or an array that lies @depth deep in others. */
bool skip_container(const char **at, uint32_t depth);

/*
 * Steps @at over one value. Returns false, with @at on the first byte that is wrong, if there is
 * none or it nests deeper than LIMIT_NESTING.
 */
static ALWAYS_INLINE bool skip_value(const char **at, uint32_t depth)
{
	const char *const start = *at, *next = start;

	if (*next == '"') {
		next = find_string_end(next + 1);
		*at = next + (*next == '"');
		return *next == '"';
	}
	if (*next == '{' || *next == '[') {
		const char *inner = next; /* so that the caller's pointer can stay in a register */
		const bool is_whole = skip_container(&inner, depth);

		*at = inner;
		return is_whole;
	}
	while (json_word_bytes[(uint8_t)*next])
		next++;
	*at = next;
	return next > start;
}

/* Steps @at over `"key" :` and the blanks after it. Fails as skip_value() does. */
static ALWAYS_INLINE bool take_key(const char **at, struct span *key)
{
	const char *next = *at;

	if (*next != '"')
		return false;
	next = find_string_end(next + 1);
	*key = (struct span){ *at + 1, (size_t)(next - *at - 1) };
	if (LIKELY(*next))
		next = skip_blanks(next + 1);
	*at = *next == ':' ? skip_blanks(next + 1) : next;
	return *next == ':';
}

/* Walks an object's members or an array's elements. Start it with members_of(). */
struct members {
	const char *at;
	bool has_keys;
	struct span key;   /* still escaped; empty in an array */
	struct span value; /* as written, with its quotes or brackets */
};

/* A @value that is neither an object nor an array has none. */
struct members members_of(struct span value);
/* Moves to the next. Returns false after the last, or where the text is not JSON. */
bool members_next(struct members *members);
/* The value of the member @key of @object; empty if it has none. */
struct span member_named(struct span object, const char *key);

static inline bool value_starts(struct span value, char first)
{
	return value.length && value.data[0] == first;
}

/* A string's bytes, still escaped; any other value as it is. */
static inline struct span without_quotes(struct span value)
{
	return value.length >= 2 && value.data[0] == '"'
		       ? (struct span){ value.data + 1, value.length - 2 }
		       : value;
}

/* Appends the bytes that the inside of a string stands for. An unknown escape stays as it is. */
void append_unescaped(struct text *out, struct span inside);

/* Reads a whole decimal number that fits. */
bool parse_integer(struct span digits, int64_t *number);

/*
 * Reads a decimal number of microseconds, with any fraction and exponent, as the nearest number of
 * nanoseconds. Returns false if it is no number, or is beyond LIMIT_CHROME_NANOSECONDS.
 */
bool parse_microseconds(struct span digits, int64_t *nanoseconds);
