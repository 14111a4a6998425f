/* A number that a table measures: an exact integer of 128 bits, so that no sum overflows, or a
 * real. */
#pragma once

#include <math.h>

#include "lib/reader.h"
#include "lib/text.h"
#include "loaders/value.h"

struct amount {
	uint64_t low; /* these two are the integer, as two's complement */
	int64_t high;
	double real; /* also set for an integer, as nearly as it can be */
	bool is_real;
};

static inline struct amount amount_of_signed(int64_t integer)
{
	return (struct amount){ (uint64_t)integer, -(integer < 0), (double)integer, false };
}

static inline struct amount amount_of_unsigned(uint64_t integer)
{
	return (struct amount){ integer, 0, (double)integer, false };
}

static inline struct amount amount_of_real(double real)
{
	return (struct amount){ .real = real, .is_real = true };
}

struct amount amount_of_halves(int64_t high, uint64_t low);

/* Returns false if @value is no finite number. */
static inline bool amount_of_value(const struct value *value, struct amount *amount)
{
	if (value->kind == VALUE_SIGNED)
		*amount = amount_of_signed((int64_t)value->integer);
	else if (value->kind == VALUE_UNSIGNED || value->kind == VALUE_BOOLEAN)
		*amount = amount_of_unsigned(value->integer);
	else if (value->kind == VALUE_REAL && isfinite(value->real))
		*amount = amount_of_real(value->real);
	else
		return false;
	return true;
}

static inline int amount_compare(const struct amount *a, const struct amount *b)
{
	if (a->real != b->real || a->is_real || b->is_real)
		return COMPARE(a->real, b->real);
	return a->high != b->high ? COMPARE(a->high, b->high) : COMPARE(a->low, b->low);
}

/* Whether it is an integer that `low` holds as an int64_t. */
static inline bool amount_is_narrow(const struct amount *amount)
{
	return !amount->is_real && amount->high == -((int64_t)amount->low < 0);
}

/* Appends it in decimal, as JSON has it: an integer in full, and a real to 15 digits. */
void amount_text(const struct amount *amount, struct text *out);

/* Appends a key for lib/sorter.h that puts the largest first. */
void amount_sort_key(const struct amount *amount, struct text *key);

void amount_save(const struct amount *amount, struct text *out);
struct amount amount_load(struct reader *saved);
