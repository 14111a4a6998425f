#include "lib/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/memory.h"

void text_grow(struct text *text, size_t more)
{
	text->capacity = MAX(text->length + more + 1, MAX(text->capacity * 2, 64));
	text->data = xrealloc(text->data, text->capacity, 1);
}

void text_printf(struct text *text, const char *format, ...)
{
	for (size_t room = 128;;) {
		va_list arguments;

		va_start(arguments, format);
		const int length = vsnprintf(text_reserve(text, room), room, format, arguments);
		va_end(arguments);
		if (length < 0)
			return;
		if ((size_t)length < room) {
			text->length += (size_t)length;
			return;
		}
		room = (size_t)length + 1;
	}
}

void text_signed_varint(struct text *text, int64_t value)
{
	text_varint(text, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

const char *text_terminate(struct text *text)
{
	*text_reserve(text, 1) = '\0';
	return text->data;
}

char *text_take(struct text *text)
{
	text_terminate(text);

	char *string = text->data;

	*text = (struct text){ 0 };
	return string;
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}
