/*
 * A double is an integer times a power of two, so its product with a modest power of ten fits in
 * 128 bits and can be rounded exactly, ties to even. The very large, the very small and what is no
 * number go to printf. LC_NUMERIC is never set, so printf and strtod use the C locale's point.
 */
#include "lib/real.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/bits.h"
#include "lib/number.h"
#include "lib/reader.h"

#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define MOST_SCALE 27 /* the last power of five below 2^63 */
#define MOST_DECIMALS 18
#define EIGHT_ZEROS UINT64_C(0x3030303030303030)

/* clang-format off */
static const uint64_t powers_of_five[MOST_SCALE + 1] = {
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
	1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
	19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
	59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125,
};
/* clang-format on */

/* A rounded number: `digits` has exactly the precision's length, the first worth 10^`exponent`. */
struct rounded {
	uint64_t digits;
	int32_t exponent;
};

static inline uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline int32_t binary_exponent(double magnitude)
{
	return (int32_t)(bits_of(magnitude) >> FRACTION_BITS) - EXPONENT_BIAS;
}

/* Rounds @magnitude * 10^@scale, which must be below 2^63, to an integer. */
static ALWAYS_INLINE uint64_t scale_up(double magnitude, int32_t scale)
{
	/* With both factors moved to the top, the whole part lies in the product's high half. */
	const int32_t spare = __builtin_clzll(powers_of_five[scale]);
	const int32_t shift = spare - 1 - binary_exponent(magnitude) - scale;
	uint64_t high;
	const uint64_t low = multiply_wide(bits_of(magnitude) << 11 | UINT64_C(1) << 63,
					   powers_of_five[scale] << spare, &high);
	const uint64_t half = UINT64_C(1) << 63;

	if (UNLIKELY(shift >= 64))
		return shift == 64 && (high | (low != 0)) > half;

	const uint64_t whole = high >> shift;
	const uint64_t rest = shift ? high << (64 - shift) | (low != 0) : low;

	return whole + ((rest | (whole & 1)) > half);
}

/* Rounds @magnitude / 10^@scale to an integer. @magnitude is below 2^63 and @scale above 0. */
static uint64_t scale_down(double magnitude, int32_t scale)
{
	const uint64_t integer = (uint64_t)magnitude, unit = powers_of_ten[scale];
	const uint64_t whole = integer / unit, rest = integer % unit;

	return whole + (rest > unit / 2 ||
			(rest == unit / 2 && (whole & 1 || (double)integer != magnitude)));
}

static ALWAYS_INLINE uint64_t scale_by(double magnitude, int32_t scale)
{
	return LIKELY(scale >= 0) ? scale_up(magnitude, scale) : scale_down(magnitude, -scale);
}

/* Returns false if @magnitude, which is not zero, is out of the exact arithmetic's range. */
static ALWAYS_INLINE bool round_to_digits(double magnitude, int32_t precision, struct rounded *out)
{
	const int32_t binary = binary_exponent(magnitude);
	/* 78913 / 2^18 is log10(2): this is the decimal exponent, or one less. */
	int32_t exponent = binary * 78913 >> 18;

	if (UNLIKELY(binary >= 63 || precision - 1 - exponent > MOST_SCALE))
		return false;

	uint64_t digits = scale_by(magnitude, precision - 1 - exponent);

	if (digits >= powers_of_ten[precision])
		digits = scale_by(magnitude, precision - 1 - ++exponent);
	*out = (struct rounded){ digits, exponent };
	return true;
}

static inline void store_word(char *at, uint64_t word)
{
	word = htole64(word);
	memcpy(at, &word, sizeof(word));
}

/* Plain notation for up to seven digits, which is every float: these never leave a register. */
static ALWAYS_INLINE char *put_short(char *at, struct rounded number, int32_t precision)
{
	const uint32_t digits = (uint32_t)(number.digits * powers_of_ten[8 - precision]);
	const uint64_t word = load_u32(four_digits + (size_t)(digits / 10000) * 4, false) |
			      (uint64_t)load_u32(four_digits + (size_t)(digits % 10000) * 4, false)
				      << 32;
	const int32_t count = 8 - __builtin_clzll(word ^ EIGHT_ZEROS) / 8;
	const int32_t whole = number.exponent + 1;

	if (whole <= 0) {
		store_word(at, EIGHT_ZEROS);
		at[1] = '.';
		store_word(at + 2 - whole, word);
		return at + 2 - whole + count;
	}
	store_word(at, word);
	at[whole] = '.';
	store_word(at + whole + 1, word >> 8 * whole);
	return at + (count > whole ? count + 1 : whole);
}

static NOINLINE char *put_long(char *at, struct rounded number, int32_t precision, bool plain)
{
	char digits[NUMBER_ROOM];
	const int32_t whole = plain ? number.exponent + 1 : 1;
	int32_t count = precision;

	put_unsigned(digits, number.digits);
	while (count > 1 && digits[count - 1] == '0')
		count--;
	if (whole <= 0)
		return mempcpy(mempcpy(at, "0.000", (size_t)(2 - whole)), digits, (size_t)count);
	at = mempcpy(at, digits, (size_t)whole);
	if (count > whole) {
		*at++ = '.';
		at = mempcpy(at, digits + whole, (size_t)(count - whole));
	}
	if (plain)
		return at;
	*at++ = 'e';
	*at++ = number.exponent < 0 ? '-' : '+';
	return put_padded(at, (uint64_t)abs(number.exponent), 2, '0');
}

char *put_real_general(char *at, double value, int32_t precision)
{
	char *const after_sign = at + (bits_of(value) >> 63);
	struct rounded number;

	*at = '-';
	if (value == 0) {
		*after_sign = '0';
		return after_sign + 1;
	}
	if (!round_to_digits(fabs(value), precision, &number))
		return at + snprintf(at, REAL_ROOM, "%.*g", precision, value);

	const bool plain = number.exponent >= -4 && number.exponent < precision;

	if (plain && precision < 8)
		return put_short(after_sign, number, precision);
	return put_long(after_sign, number, precision, plain);
}

void text_real_general(struct text *text, double value, int32_t precision)
{
	if (precision < 1 || precision > REAL_MOST_DIGITS)
		text_printf(text, "%.*g", precision, value);
	else
		text_commit(text,
			    put_real_general(text_reserve(text, REAL_ROOM), value, precision));
}

void text_real_fixed(struct text *text, double value, int32_t precision)
{
	const double magnitude = fabs(value);

	if (precision < 0 || precision > MOST_DECIMALS || binary_exponent(magnitude) >= 63) {
		text_printf(text, "%.*f", precision, value);
		return;
	}

	char *at = text_reserve(text, 2 * NUMBER_ROOM + MOST_DECIMALS);

	*at = '-';
	at += bits_of(value) >> 63;
	if (!precision) {
		text_commit(text, put_unsigned(at, scale_up(magnitude, 0)));
		return;
	}

	const uint64_t whole = (uint64_t)magnitude;
	const uint64_t decimals = scale_up(magnitude - (double)whole, precision);
	const bool carry = decimals == powers_of_ten[precision];

	at = put_unsigned(at, whole + carry);
	*at++ = '.';
	text_commit(text, put_padded(at, carry ? 0 : decimals, (uint32_t)precision, '0'));
}

void text_real_exact(struct text *text, double value, bool single)
{
	const size_t start = text->length;

	for (int32_t precision = single ? 6 : 15; precision <= REAL_MOST_DIGITS; precision++) {
		text->length = start;
		text_real_general(text, value, precision);

		const char *digits = text_terminate(text) + start;

		if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
			return;
	}
}
