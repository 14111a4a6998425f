#include "lib/width.h"

#include <wchar.h>

#include "lib/sanitize.h"

uint32_t character_width(uint32_t character)
{
	const int width = character < 0x7f ? 1 : wcwidth((wchar_t)character);

	return width < 0 ? 1 : (uint32_t)width;
}

size_t text_width(const char *text, size_t length)
{
	size_t width = 0;

	for (size_t at = 0; at < length;) {
		uint32_t character;
		const size_t size = utf8_decode(text + at, length - at, &character);

		width += size ? character_width(character) : 1;
		at += MAX(size, 1);
	}
	return width;
}

size_t text_wrap(const char *text, size_t length, size_t width)
{
	size_t at = 0, after_space = 0;

	for (size_t used = 0; at < length;) {
		uint32_t character;
		const size_t size = utf8_decode(text + at, length - at, &character);

		used += size ? character_width(character) : 1;
		if (used > width && at)
			return after_space > at / 2 ? after_space : at;
		at += MAX(size, 1);
		after_space = text[at - 1] == ' ' ? at : after_space;
	}
	return at;
}
