#include "loaders/chrome/syntax.h"

#include "lib/limits.h"
#include "lib/number.h"
#include "lib/sanitize.h"

#define MOST_EXACT_DIGITS 19
#define GREATEST_EXPONENT 9999

__extension__ const bool json_word_bytes[256] = {
	['0' ... '9'] = true, ['a' ... 'z'] = true, ['A' ... 'Z'] = true,
	['+'] = true,	      ['-'] = true,	    ['.'] = true,
};

bool skip_container(const char **at, uint32_t depth)
{
	const char closer = **at == '{' ? '}' : ']', *next = skip_blanks(*at + 1);
	struct span key;

	if (depth >= LIMIT_NESTING)
		return false;
	while (*next != closer) {
		if ((closer == '}' && !take_key(&next, &key)) || !skip_value(&next, depth + 1) ||
		    (*(next = skip_blanks(next)) != ',' && *next != closer)) {
			*at = next;
			return false;
		}
		if (*next == ',')
			next = skip_blanks(next + 1);
	}
	*at = next + 1;
	return true;
}

struct members members_of(struct span value)
{
	const bool has_keys = value_starts(value, '{');

	return (struct members){ .at = has_keys || value_starts(value, '[') ? value.data + 1 : "",
				 .has_keys = has_keys,
				 .key = span_from("") };
}

bool members_next(struct members *members)
{
	members->at = skip_separators(members->at);
	if (members->has_keys && !take_key(&members->at, &members->key))
		return false;

	const char *start = members->at;
	const bool is_whole = skip_value(&members->at, 0);

	members->value = span_of(start, (size_t)(members->at - start));
	return is_whole;
}

struct span member_named(struct span object, const char *key)
{
	for (struct members members = members_of(object); members_next(&members);) {
		if (span_is(members.key, key))
			return members.value;
	}
	return span_from("");
}

/* Steps over `\uXXXX`. */
static bool take_code_unit(struct span *text, uint32_t *unit)
{
	struct span rest = *text;
	uint64_t value;

	if (!span_take(&rest, "\\u") || rest.length < 4)
		return false;
	rest.length = 4;
	if (!span_take_number(&rest, 16, &value) || rest.length)
		return false;
	*text = span_after(*text, strlen("\\uXXXX"));
	*unit = (uint32_t)value;
	return true;
}

/* @text starts with a backslash. */
static void take_escape(struct span *text, struct text *out)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter =
		text->length > 1 && text->data[1] ? strchr(letters, text->data[1]) : NULL;
	uint32_t unit, low;

	if (!take_code_unit(text, &unit)) {
		text_append(out, letter ? &meanings[letter - letters] : "\\", 1);
		*text = span_after(*text, letter ? 2 : 1);
		return;
	}

	struct span rest = *text;

	if (unit >> 10 == 0xd800 >> 10 && take_code_unit(&rest, &low) &&
	    low >> 10 == 0xdc00 >> 10) {
		unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
		*text = rest;
	}
	utf8_append(out, unit);
}

void append_unescaped(struct text *out, struct span inside)
{
	for (const char *escape; (escape = memchr(inside.data, '\\', inside.length));) {
		text_append(out, inside.data, (size_t)(escape - inside.data));
		inside = span_after(inside, (size_t)(escape - inside.data));
		take_escape(&inside, out);
	}
	text_append(out, inside.data, inside.length);
}

static ALWAYS_INLINE bool is_decimal(char byte)
{
	return (uint8_t)(byte - '0') < 10;
}

/* Steps over digits, adding them to @number, which may wrap. Returns how many there were. */
static ALWAYS_INLINE size_t take_digits(const char **at, const char *end, uint64_t *number)
{
	const char *const start = *at, *next = start;
	uint64_t sum = *number;

	for (; next < end && is_decimal(*next); next++)
		sum = sum * 10 + (uint8_t)(*next - '0');
	*at = next;
	*number = sum;
	return (size_t)(next - start);
}

bool parse_integer(struct span digits, int64_t *number)
{
	const bool is_negative = value_starts(digits, '-');
	const char *at = digits.data + is_negative, *end = digits.data + digits.length;
	uint64_t size = 0;
	const size_t count = take_digits(&at, end, &size);

	*number = (int64_t)(is_negative ? -size : size);
	return count && count <= MOST_EXACT_DIGITS && at == end &&
	       size <= (uint64_t)INT64_MAX + is_negative;
}

/* Rounds the digits from @at to @end, among which may be a point, after the first @kept. */
static NOINLINE uint64_t round_digits(const char *at, const char *end, int64_t kept)
{
	uint64_t number = 0;

	for (; kept >= 0; kept--) {
		at += at < end && *at == '.';

		const uint32_t digit = at < end ? (uint32_t)(*at++ - '0') : 0;

		if (!kept)
			return number + (digit >= 5);
		if (number > LIMIT_CHROME_NANOSECONDS / 10)
			return UINT64_MAX;
		number = number * 10 + digit;
	}
	return 0;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent)
{
	if (*at != 'e' && *at != 'E')
		return false;
	at++;
	at += at < end && *at == '+';
	return parse_integer(span_of(at, (size_t)(end - at)), exponent) &&
	       *exponent <= GREATEST_EXPONENT && *exponent >= -GREATEST_EXPONENT;
}

bool parse_microseconds(struct span digits, int64_t *nanoseconds)
{
	const bool is_negative = value_starts(digits, '-');
	const char *const start = digits.data + is_negative, *const end =
								     digits.data + digits.length;
	const char *at = start;
	uint64_t size = 0;
	const size_t whole = take_digits(&at, end, &size);
	size_t fraction = 0;
	int64_t exponent = 0;

	if (at < end && *at == '.') {
		at++;
		fraction = take_digits(&at, end, &size);
	}
	if (!(whole + fraction) || (at < end && !parse_exponent(at, end, &exponent)))
		return false;
	if (LIKELY(!exponent && fraction <= 3 && whole + 3 <= MOST_EXACT_DIGITS))
		size *= powers_of_ten[3 - fraction];
	else
		size = round_digits(start, at, (int64_t)whole + 3 + exponent);
	*nanoseconds = (int64_t)(is_negative ? -size : size);
	return size <= LIMIT_CHROME_NANOSECONDS;
}
