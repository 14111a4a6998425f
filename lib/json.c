#include "lib/json.h"

#include "lib/number.h"
#include "lib/sanitize.h"

static void append_printable(struct text *out, const uint8_t *bytes, size_t length)
{
	char *at = text_reserve(out, length * 2);

	for (size_t i = 0; i < length; i++) {
		*at = '\\';
		at += bytes[i] == '"' || bytes[i] == '\\';
		*at++ = (char)bytes[i];
	}
	text_commit(out, at);
}

/* Returns how many bytes it took. */
static size_t append_other(struct text *out, const uint8_t *bytes, size_t length)
{
	uint32_t character;
	const size_t size = utf8_decode(bytes, length, &character);

	if (!size)
		text_printf(out, "\\\\x%02x", bytes[0]);
	else if (character == '\n' || character == '\t')
		text_string(out, character == '\n' ? "\\n" : "\\t");
	else if (character_is_harmless(character))
		text_append(out, bytes, size);
	else
		text_printf(out, "\\u%04x", character);
	return MAX(size, 1);
}

void json_string(struct text *out, const void *bytes, size_t length)
{
	const uint8_t *at = bytes;

	text_char(out, '"');
	while (length) {
		size_t size = printable_length(at, length);

		if (size)
			append_printable(out, at, size);
		else
			size = append_other(out, at, length);
		at += size;
		length -= size;
	}
	text_char(out, '"');
}

void json_signed_member(struct text *out, const char *key, int64_t value)
{
	json_key(out, key);
	text_signed(out, value);
}

void json_unsigned_member(struct text *out, const char *key, uint64_t value)
{
	json_key(out, key);
	text_unsigned(out, value);
}

void json_string_member(struct text *out, const char *key, const char *string)
{
	json_key(out, key);
	json_string(out, string, strlen(string));
}
