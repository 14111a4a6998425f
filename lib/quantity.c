#include "lib/quantity.h"

#include <string.h>

#include "lib/ascii.h"
#include "lib/macros.h"
#include "lib/number.h"

static bool take(const char **text, const char *prefix)
{
	const size_t length = strlen(prefix);

	if (strncmp(*text, prefix, length) != 0)
		return false;
	*text += length;
	return true;
}

const char *skip_spaces(const char *text)
{
	for (;;) {
		text += strspn(text, " \t\r\n");
		if (!take(&text, "\u00a0") && !take(&text, "\u202f") && !take(&text, "\u2009") &&
		    !take(&text, "\ufeff"))
			return text;
	}
}

int32_t read_sign(const char **text)
{
	return take(text, "+") ? 1 : take(text, "-") || take(text, "\u2212") ? -1 : 0;
}

bool read_decimal(const char **text, struct decimal *number)
{
	const char *at = *text;

	*number = (struct decimal){ 0 };
	for (; is_digit(*at); at++) {
		if (__builtin_mul_overflow(number->whole, 10, &number->whole) ||
		    __builtin_add_overflow(number->whole, (uint64_t)(*at - '0'), &number->whole))
			return false;
	}
	if ((*at == '.' || *at == ',') && (is_digit(at[1]) || (at > *text && *at == '.'))) {
		uint64_t weight = UINT64_C(100000000000000000);

		number->has_fraction = true;
		for (at++; is_digit(*at); at++, weight /= 10)
			number->fraction += (uint64_t)(*at - '0') * weight;
	}
	if (at == *text)
		return false;
	*text = at;
	return true;
}

int64_t read_time_unit(const char **text)
{
	static const struct {
		const char *name;
		int64_t nanoseconds;
	} units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "\u00b5s", 1000 },
		{ "\u03bcs", 1000 },
		{ "ms", 1000000 },
		{ "sec", NANOSECONDS_PER_SECOND },
		{ "s", NANOSECONDS_PER_SECOND },
		{ "min", 60 * NANOSECONDS_PER_SECOND },
		{ "m", 60 * NANOSECONDS_PER_SECOND },
		{ "h", 3600 * NANOSECONDS_PER_SECOND },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		const char *at = skip_spaces(*text);

		if (take(&at, units[i].name) && !is_letter(*at) && *at != '_') {
			*text = at;
			return units[i].nanoseconds;
		}
	}
	return 0;
}

bool decimal_scale(struct decimal number, int64_t unit, int64_t *result)
{
	/* Long multiplication in base 10^9, so that nothing exceeds 64 bits. */
	const uint64_t base = NANOSECONDS_PER_SECOND;
	const uint64_t high = number.fraction / base, low = number.fraction % base;
	const uint64_t units_high = (uint64_t)unit / base, units_low = (uint64_t)unit % base;
	const uint64_t part = high * units_high +
			      (high * units_low + low * units_high + low * units_low / base) / base;

	return !__builtin_mul_overflow(number.whole, unit, result) &&
	       !__builtin_add_overflow(*result, part, result);
}

bool parse_duration(const char *text, int64_t bare, int64_t *result)
{
	struct decimal number;

	text = skip_spaces(text);

	const int32_t sign = read_sign(&text);

	text = skip_spaces(text);
	if (!read_decimal(&text, &number))
		return false;

	const int64_t unit = read_time_unit(&text);

	if (*skip_spaces(text) || !decimal_scale(number, unit ? unit : bare, result))
		return false;
	*result = sign < 0 ? -*result : *result;
	return true;
}
