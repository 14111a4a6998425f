#include "loaders/uftrace/parse.h"

#include <stdbool.h>

#include "lib/ascii.h"
#include "lib/number.h"

static bool is_digit_at(const char *at, const char *end)
{
	return at < end && is_digit(*at);
}

const char *scan_seconds(const char *at, const char *end, int64_t *nanoseconds)
{
	int64_t seconds = 0;

	if (!is_digit_at(at, end))
		return NULL;
	for (; is_digit_at(at, end); at++) {
		seconds = seconds * 10 + (*at - '0');
		if (seconds >= INT64_MAX / NANOSECONDS_PER_SECOND)
			return NULL;
	}
	*nanoseconds = seconds * NANOSECONDS_PER_SECOND;
	if (at < end && *at == '.') {
		for (int64_t unit = NANOSECONDS_PER_SECOND / 10; is_digit_at(++at, end); unit /= 10)
			*nanoseconds += unit * (*at - '0');
	}
	return at;
}

char *scan_hex(const char *at, uint64_t *value)
{
	size_t count = 0;

	for (*value = 0; count < 16; count++) {
		const uint32_t digit = (uint32_t)at[count] - '0';
		const uint32_t letter = ((uint32_t)at[count] | 0x20) - 'a';

		if (digit > 9 && letter > 5)
			break;
		*value = *value << 4 | (digit > 9 ? letter + 10 : digit);
	}
	return count ? (char *)at + count : NULL;
}
