/* Classes of ASCII bytes. Unlike <ctype.h> they take any char, and never depend on the locale. */
#pragma once

#include <stdbool.h>

static inline bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool is_letter(char byte)
{
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline bool is_alphanumeric(char byte)
{
	return is_digit(byte) || is_letter(byte);
}

static inline bool is_word_byte(char byte)
{
	return is_alphanumeric(byte) || byte == '_';
}

static inline bool is_space(char byte)
{
	return byte == ' ' || (byte >= '\t' && byte <= '\r');
}
