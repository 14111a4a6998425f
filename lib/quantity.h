/* Decimal numbers and lengths of time as people type or paste them. Exact: no floating point. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct decimal {
	uint64_t whole;
	uint64_t fraction; /* in units of 10^-18 */
	bool has_fraction;
};

/* Returns @text past any spaces, including the no-break ones of pasted text. */
const char *skip_spaces(const char *text);

/* Reads a sign, if any, and returns -1, 0 or 1. Takes the typographic minus too. */
int32_t read_sign(const char **text);

/* Reads digits with a decimal point or comma. Returns false, and stays, if there are none or too
 * many. */
bool read_decimal(const char **text, struct decimal *number);

/* Reads ns, us, µs, ms, s, m or h after any spaces. Returns its nanoseconds, or 0 and stays. */
int64_t read_time_unit(const char **text);

/* Stores @number times @unit, rounded down. Returns false if it overflows. */
bool decimal_scale(struct decimal number, int64_t unit, int64_t *result);

/* Reads all of @text as a signed length of time, in units of @bare if it names none. */
bool parse_duration(const char *text, int64_t bare, int64_t *result);
