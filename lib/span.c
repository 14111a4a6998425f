#include "lib/span.h"

#include "lib/reader.h"

struct span span_take_line(struct span *span)
{
	struct span line = span_take_until(span, '\n');

	line = span_after(line, byte_order_mark_length(line.data, line.length));
	if (line.length && line.data[line.length - 1] == '\r')
		line.length--;
	return line;
}

struct span span_trim(struct span span)
{
	while (span.length && is_space(span.data[0]))
		span = span_after(span, 1);
	while (span.length && is_space(span.data[span.length - 1]))
		span.length--;
	return span;
}

/* Works on the eight @bytes at once. Returns false unless all are lower-case hexadecimal digits. */
static bool read_eight_hex(const char *bytes, uint64_t *value)
{
	const uint64_t ones = UINT64_C(0x0101010101010101), word = load_u64(bytes, true);
	const uint64_t letters = word >> 6 & ones;
	uint64_t digits = (word & ones * 15) + letters * 9;
	const uint64_t above_nine = (digits + ones * 6) >> 4 & ones;

	if (digits & ones * 16 || digits + ones * '0' + above_nine * ('a' - '9' - 1) != word)
		return false;
	digits = (digits | digits >> 4) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits | digits >> 8) & UINT64_C(0x0000ffff0000ffff);
	*value = (uint32_t)(digits | digits >> 16);
	return true;
}

bool span_take_number(struct span *span, uint32_t base, uint64_t *value)
{
	/* One more than each digit's value. */
	static const uint8_t digits[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	uint64_t number = 0;
	size_t count = 0;

	/* A symbol table has millions of such digits. */
	for (uint64_t eight; base == 16 && count + 8 <= MIN(span->length, 16) &&
			     read_eight_hex(span->data + count, &eight);
	     count += 8)
		number = number << 32 | eight;
	for (; count < span->length; count++) {
		const uint32_t digit = digits[(uint8_t)span->data[count]] - 1U;

		if (digit >= base)
			break;
		number = number * base + digit;
	}
	*span = span_after(*span, count);
	*value = number;
	return count;
}

bool span_take_constant(struct span *span, uint64_t *value)
{
	if (span_take(span, "0x") || span_take(span, "0X"))
		return span_take_number(span, 16, value);
	return span_take_number(span, span->length && span->data[0] == '0' ? 8 : 10, value);
}

static bool take_escaped_number(struct span *span, size_t skip, size_t most, uint32_t base,
				uint64_t *value)
{
	struct span digits = span_after(*span, skip);

	digits.length = MIN(digits.length, most);
	if (!span_take_number(&digits, base, value))
		return false;
	*span = span_after(*span, (size_t)(digits.data - span->data));
	return true;
}

char span_take_escaped(struct span *span)
{
	static const char letters[] = "abefnrtv\\\"'?", meanings[] = "\a\b\033\f\n\r\t\v\\\"'?";
	const char first = span->data[0];
	uint64_t value;

	*span = span_after(*span, 1);
	if (first != '\\' || !span->length)
		return first;
	if (take_escaped_number(span, 0, 3, 8, &value) ||
	    (span->data[0] == 'x' && take_escaped_number(span, 1, 2, 16, &value)))
		return (char)value;

	const char *letter = memchr(letters, span->data[0], sizeof(letters) - 1);

	if (!letter)
		return first;
	*span = span_after(*span, 1);
	return meanings[letter - letters];
}
