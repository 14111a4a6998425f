/*
 * Integers as text, without printf. The put_*() functions write at @at and return the new end;
 * they may scribble past that end, so reserve NUMBER_ROOM bytes (plus any @width) for each.
 */
#pragma once

#include <stdint.h>

#include "lib/text.h"

#define NUMBER_ROOM 40
#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

/* "0000" to "9999", without separators. */
extern const char four_digits[40004];
extern const uint64_t powers_of_ten[20];

static inline uint32_t decimal_length(uint64_t value)
{
	const uint32_t guess = (uint32_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= powers_of_ten[guess]);
}

/* Writes @value, which is below 10000. */
static inline char *put_small_decimal(char *at, uint32_t value)
{
	const uint32_t zeros = (value < 10) + (value < 100) + (value < 1000);

	memcpy(at, four_digits + (size_t)value * 4 + zeros, 4);
	return at + 4 - zeros;
}

/* Writes exactly four digits of @value, which is below 10000. */
static inline char *put_four_digits(char *at, uint32_t value)
{
	memcpy(at, four_digits + (size_t)value * 4, 4);
	return at + 4;
}

/* Writes exactly nine digits of @value, which is below 10^9. */
static inline char *put_nine_digits(char *at, uint32_t value)
{
	/* Three at a time uses a tenth of the table, which then stays in the first-level cache. */
	memcpy(at, four_digits + (size_t)(value / 1000000) * 4 + 1, 4);
	memcpy(at + 3, four_digits + (size_t)(value / 1000 % 1000) * 4 + 1, 4);
	memcpy(at + 6, four_digits + (size_t)(value % 1000) * 4 + 1, 4);
	return at + 9;
}

char *put_large_decimal(char *at, uint64_t value);

static inline char *put_unsigned(char *at, uint64_t value)
{
	if (value < 10000)
		return put_small_decimal(at, (uint32_t)value);
	if (value >= 100000000)
		return put_large_decimal(at, value);
	return put_four_digits(put_small_decimal(at, (uint32_t)value / 10000),
			       (uint32_t)value % 10000);
}

static inline char *put_signed(char *at, int64_t value)
{
	*at = '-';
	return put_unsigned(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Right-aligns @value in @width columns of @fill. */
char *put_padded(char *at, uint64_t value, uint32_t width, char fill);

/* Without a prefix or leading zeros. */
char *put_hex(char *at, uint64_t value);
char *put_upper_hex(char *at, uint64_t value);
char *put_octal(char *at, uint64_t value);

/* "SECONDS.NNNNNNNNN". */
char *put_seconds(char *at, int64_t nanoseconds);

static inline void text_unsigned(struct text *text, uint64_t value)
{
	text_commit(text, put_unsigned(text_reserve(text, NUMBER_ROOM), value));
}

static inline void text_signed(struct text *text, int64_t value)
{
	text_commit(text, put_signed(text_reserve(text, NUMBER_ROOM), value));
}

static inline void text_hex(struct text *text, uint64_t value)
{
	text_commit(text, put_hex(text_reserve(text, NUMBER_ROOM), value));
}

static inline void text_seconds(struct text *text, int64_t nanoseconds)
{
	text_commit(text, put_seconds(text_reserve(text, NUMBER_ROOM), nanoseconds));
}

/*
 * Ten columns, truncated: "  3.607 us", "  1.200  s". The fraction of minutes is whole seconds and
 * that of hours whole minutes: 62.5 s is "  1.002  m". Zero and less are blank.
 */
char *put_duration_column(char *at, int64_t nanoseconds);
