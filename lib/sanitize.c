#include "lib/sanitize.h"

#include <stdio.h>

#include "lib/error.h"
#include "lib/i18n.h"
#include "lib/memory.h"
#include "lib/path_alias.h"

size_t printable_length(const void *bytes, size_t length)
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	const uint8_t *const start = bytes;
	size_t at = 0;

	/* A byte's top bit is set in one of the two sums exactly when it is not 0x20 to 0x7e. */
	for (uint64_t word; at + 8 <= length; at += 8) {
		memcpy(&word, start + at, 8);
		if (((word - ones * 0x20) | (word + ones) | word) & ones * 0x80)
			break;
	}
	while (at < length && start[at] >= 0x20 && start[at] < 0x7f)
		at++;
	return at;
}

size_t utf8_decode(const void *bytes, size_t length, uint32_t *character)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *const at = bytes;

	if (!length)
		return 0;
	*character = at[0];
	if (at[0] < 0x80)
		return 1;

	const size_t size = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
	uint32_t value = at[0] & (0x7fU >> size);

	if (at[0] < 0xc2 || at[0] > 0xf4 || size > length)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (at[i] & 0x3f);
	}
	if (value < least[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*character = value;
	return size;
}

void utf8_append(struct text *text, uint32_t character)
{
	if (character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
		character = 0xfffd;
	if (character < 0x80) {
		text_char(text, (char)character);
		return;
	}

	const uint32_t more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

	text_char(text, (char)(0xff80U >> more | character >> (6 * more)));
	for (uint32_t i = more; i--;)
		text_char(text, (char)(0x80 | (character >> (6 * i) & 0x3f)));
}

bool character_is_harmless(uint32_t character)
{
	if (character < 0xa0)
		return character >= 0x20 && character < 0x7f;
	return character != 0x61c && character != 0x200e && character != 0x200f &&
	       !(character >= 0x2028 && character <= 0x202e) &&
	       !(character >= 0x2066 && character <= 0x2069);
}

static bool is_harmless(uint32_t character, enum sanitize_mode mode)
{
	if (character == '\t' || character == '\n')
		return mode != SANITIZE_LINE;
	return character_is_harmless(character);
}

/* Whether the byte at @at, which is not UTF-8, is a C1 control and not part of a cut character. */
static bool is_stray_control(const uint8_t *start, const uint8_t *at)
{
	const bool is_second = at - start >= 1 && at[-1] >= 0xe0;
	const bool is_third = at - start >= 2 && at[-2] >= 0xf0 && (at[-1] & 0xc0) == 0x80;

	return *at < 0xa0 && !is_second && !is_third;
}

void sanitize_append(struct text *text, const void *bytes, size_t length, enum sanitize_mode mode)
{
	const uint8_t *at = bytes;

	while (length) {
		size_t size = printable_length(at, length);
		bool harmless = true;

		if (!size) {
			uint32_t character;

			size = utf8_decode(at, length, &character);
			harmless = size ? is_harmless(character, mode)
					: mode == SANITIZE_DUMP && !is_stray_control(bytes, at);
			size = MAX(size, 1);
		}
		if (harmless)
			text_append(text, at, size);
		for (size_t i = 0; !harmless && i < size; i++) {
			const char *const digits = "0123456789abcdef";
			const char escape[] = { '\\', 'x', digits[at[i] >> 4], digits[at[i] & 15] };

			text_append(text, escape, sizeof(escape));
		}
		at += size;
		length -= size;
	}
}

void sanitize_tail(struct text *text, size_t start, enum sanitize_mode mode)
{
	while (start < text->length) {
		start += printable_length(text->data + start, text->length - start);
		if (start == text->length ||
		    !is_harmless((uint8_t)text->data[start] & 0x7f, mode) ||
		    text->data[start] & 0x80)
			break;
		start++;
	}
	if (start >= text->length)
		return;

	const size_t length = text->length - start;
	char *rest = xmemdup(text->data + start, length);

	text->length = start;
	sanitize_append(text, rest, length, mode);
	free(rest);
}

char *sanitize_vformat(const char *format, va_list arguments)
{
	struct text text = { 0 };
	char *raw;
	const int length = vasprintf(&raw, format, arguments);

	if (length < 0)
		fatal(_("out of memory"));

	char *aliased = path_alias_apply(raw);

	sanitize_append(&text, aliased ? aliased : raw, aliased ? strlen(aliased) : (size_t)length,
			SANITIZE_LINE);
	free(aliased);
	free(raw);
	return text_take(&text);
}
