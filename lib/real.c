/* LC_NUMERIC is never set, so printf and strtod always use the C locale's point. */
#include "lib/real.h"

#include <stdlib.h>

void text_real_general(struct text *text, double value, int32_t precision)
{
	text_printf(text, "%.*g", precision, value);
}

void text_real_fixed(struct text *text, double value, int32_t precision)
{
	text_printf(text, "%.*f", precision, value);
}

void text_real_exact(struct text *text, double value, bool single)
{
	const size_t start = text->length;

	for (int32_t precision = single ? 6 : 15; precision <= 17; precision++) {
		text->length = start;
		text_real_general(text, value, precision);

		const char *digits = text_terminate(text) + start;

		if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
			return;
	}
}
