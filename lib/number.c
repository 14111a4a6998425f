#include "lib/number.h"

#define TENS(prefix)                                                                               \
	prefix "0" prefix "1" prefix "2" prefix "3" prefix "4" prefix "5" prefix "6" prefix        \
	       "7" prefix "8" prefix "9"
#define TEN_OF(step, prefix)                                                                       \
	step(prefix "0") step(prefix "1") step(prefix "2") step(prefix "3") step(prefix "4")       \
		step(prefix "5") step(prefix "6") step(prefix "7") step(prefix "8")                \
			step(prefix "9")
#define HUNDREDS(prefix) TEN_OF(TENS, prefix)
/* clang-format off */
#define THOUSANDS(prefix) \
	HUNDREDS(prefix "0") HUNDREDS(prefix "1") HUNDREDS(prefix "2") HUNDREDS(prefix "3") \
	HUNDREDS(prefix "4") HUNDREDS(prefix "5") HUNDREDS(prefix "6") HUNDREDS(prefix "7") \
	HUNDREDS(prefix "8") HUNDREDS(prefix "9")
/* clang-format on */

const char four_digits[40004] = THOUSANDS("0") THOUSANDS("1") THOUSANDS("2") THOUSANDS("3")
	THOUSANDS("4") THOUSANDS("5") THOUSANDS("6") THOUSANDS("7") THOUSANDS("8") THOUSANDS("9");

const uint64_t powers_of_ten[20] = {
	UINT64_C(1),
	UINT64_C(10),
	UINT64_C(100),
	UINT64_C(1000),
	UINT64_C(10000),
	UINT64_C(100000),
	UINT64_C(1000000),
	UINT64_C(10000000),
	UINT64_C(100000000),
	UINT64_C(1000000000),
	UINT64_C(10000000000),
	UINT64_C(100000000000),
	UINT64_C(1000000000000),
	UINT64_C(10000000000000),
	UINT64_C(100000000000000),
	UINT64_C(1000000000000000),
	UINT64_C(10000000000000000),
	UINT64_C(100000000000000000),
	UINT64_C(1000000000000000000),
	UINT64_C(10000000000000000000),
};

char *put_large_decimal(char *at, uint64_t value)
{
	const uint32_t low = (uint32_t)(value % 100000000);

	at = put_unsigned(at, value / 100000000);
	return put_four_digits(put_four_digits(at, low / 10000), low % 10000);
}

char *put_padded(char *at, uint64_t value, uint32_t width, char fill)
{
	const uint32_t length = decimal_length(value);

	if (width > length) {
		memset(at, fill, 16);
		if (width - length > 16)
			memset(at, fill, width - length);
		at += width - length;
	}
	return put_unsigned(at, value);
}

/* Spreads eight nibbles over eight bytes and turns each into its digit, all at once. */
static inline void put_eight_hex(char *at, uint32_t value, uint64_t letter_gap)
{
	uint64_t spread = value;

	spread = (spread | spread << 16) & UINT64_C(0x0000ffff0000ffff);
	spread = (spread | spread << 8) & UINT64_C(0x00ff00ff00ff00ff);
	spread = (spread | spread << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);

	const uint64_t letters =
		(spread + UINT64_C(0x0606060606060606)) >> 4 & UINT64_C(0x0101010101010101);

	spread += UINT64_C(0x3030303030303030) + letters * letter_gap;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	spread = __builtin_bswap64(spread);
#endif
	memcpy(at, &spread, 8);
}

static inline char *put_any_hex(char *at, uint64_t value, uint64_t letter_gap)
{
	const uint32_t zeros = (uint32_t)__builtin_clzll(value | 1) / 4;

	value <<= zeros * 4;
	put_eight_hex(at, (uint32_t)(value >> 32), letter_gap);
	if (zeros < 8)
		put_eight_hex(at + 8, (uint32_t)value, letter_gap);
	return at + 16 - zeros;
}

char *put_hex(char *at, uint64_t value)
{
	return put_any_hex(at, value, 'a' - '9' - 1);
}

char *put_upper_hex(char *at, uint64_t value)
{
	return put_any_hex(at, value, 'A' - '9' - 1);
}

char *put_octal(char *at, uint64_t value)
{
	for (int32_t shift = (63 - __builtin_clzll(value | 1)) / 3 * 3; shift >= 0; shift -= 3)
		*at++ = (char)('0' + (value >> shift & 7));
	return at;
}

char *put_seconds(char *at, int64_t nanoseconds)
{
	const uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;

	if (nanoseconds < 0)
		*at++ = '-';
	at = put_unsigned(at, size / NANOSECONDS_PER_SECOND);
	*at++ = '.';
	return put_nine_digits(at, (uint32_t)(size % NANOSECONDS_PER_SECOND));
}

char *put_duration_column(char *at, int64_t nanoseconds)
{
	static const struct {
		uint32_t parts, next;
		char suffix[4];
	} units[] = {
		{ 1000, 1000, " us" }, { 1000, 1000, " ms" },	  { 1000, 60, "  s" },
		{ 60, 60, "  m" },     { 60, UINT32_MAX, "  h" },
	};

	memset(at, ' ', 10);
	if (nanoseconds <= 0)
		return at + 10;

	uint64_t whole = (uint64_t)nanoseconds / 1000;
	uint32_t fraction = (uint32_t)((uint64_t)nanoseconds % 1000);
	size_t unit = 0;

	while (whole >= units[unit].next) {
		unit++;
		fraction = (uint32_t)(whole % units[unit].parts);
		whole /= units[unit].parts;
	}
	at = put_unsigned(at + (whole < 10) + (whole < 100), whole);
	put_four_digits(at, fraction);
	*at = '.';
	memcpy(at + 4, units[unit].suffix, 4);
	return at + 7;
}
