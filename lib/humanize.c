#include "lib/humanize.h"

#include <inttypes.h>

#include "lib/number.h"

static uint64_t take_sign(struct text *text, int64_t value)
{
	if (value < 0)
		text_char(text, '-');
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

void text_duration(struct text *text, int64_t nanoseconds)
{
	const uint64_t size = take_sign(text, nanoseconds);
	const uint64_t seconds = size / NANOSECONDS_PER_SECOND;
	const uint64_t thousandths = size < 1000000 ? size : seconds ? size / 1000000 : size / 1000;

	if (seconds >= 3600)
		text_printf(text, "%" PRIu64 "h %02" PRIu64 "m %02" PRIu64 "s", seconds / 3600,
			    seconds / 60 % 60, seconds % 60);
	else if (seconds >= 60)
		text_printf(text, "%" PRIu64 "m %02" PRIu64 ".%" PRIu64 "s", seconds / 60,
			    seconds % 60, size / 100000000 % 10);
	else
		text_printf(text, "%" PRIu64 ".%03" PRIu64 " %s", thousandths / 1000,
			    thousandths % 1000,
			    size < 1000000 ? "us"
			    : seconds	   ? "s"
					   : "ms");
}

/* @value over @unit, cut to three digits. */
static void text_three_digits(struct text *text, uint64_t value, uint64_t unit, const char *suffix)
{
	const uint64_t whole = value / unit;
	/* With a large unit the division may round up to a whole. */
	const uint64_t hundredths = (uint64_t)MIN((double)(value % unit) * 100 / (double)unit, 99);

	text_unsigned(text, whole);
	if (unit > 1 && whole < 10)
		text_printf(text, ".%02" PRIu64, hundredths);
	else if (unit > 1 && whole < 100)
		text_printf(text, ".%" PRIu64, hundredths / 10);
	text_string(text, suffix);
}

void text_short_duration(struct text *text, int64_t nanoseconds)
{
	static const struct {
		uint64_t unit, from;
		const char *suffix;
	} units[] = {
		{ 3600 * NANOSECONDS_PER_SECOND, 7200 * NANOSECONDS_PER_SECOND, "h" },
		{ 60 * NANOSECONDS_PER_SECOND, 600 * NANOSECONDS_PER_SECOND, "m" },
		{ NANOSECONDS_PER_SECOND, NANOSECONDS_PER_SECOND, "s" },
		{ 1000000, 1000000, "ms" },
		{ 1000, 1000, "us" },
		{ 1, 0, "ns" },
	};
	const uint64_t size = take_sign(text, nanoseconds);
	size_t at = 0;

	while (at + 1 < COUNT_OF(units) && size < units[at].from)
		at++;
	text_three_digits(text, size, units[at].unit, units[at].suffix);
}

void text_short_count(struct text *text, uint64_t count)
{
	static const char *const suffixes[] = { "", "k", "M", "G", "T", "P", "E" };
	uint64_t unit = 1;
	size_t at = 0;

	for (; count >= 10000 && count / unit >= 1000; at++)
		unit *= 1000;
	text_three_digits(text, count, unit, suffixes[at]);
}

void text_grouped(struct text *text, uint64_t count)
{
	if (count < 1000) {
		text_unsigned(text, count);
		return;
	}
	text_grouped(text, count / 1000);
	text_printf(text, ",%03" PRIu64, count % 1000);
}

void text_size(struct text *text, uint64_t bytes)
{
	static const char *const suffixes[] = {
		" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"
	};
	size_t at = 0;

	while (at + 1 < COUNT_OF(suffixes) && bytes >> (at + 1) * 10)
		at++;
	text_three_digits(text, bytes, UINT64_C(1) << at * 10, suffixes[at]);
}
