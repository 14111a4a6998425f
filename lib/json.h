/* Writing JSON. */
#pragma once

#include "lib/text.h"

/* A quoted string. Bytes that are not UTF-8 become the four characters \xNN. */
void json_string(struct text *out, const void *bytes, size_t length);

/* Appends `,"key":`, without the comma at the start of an object. @key needs no escapes. */
static inline void json_key(struct text *out, const char *key)
{
	if (out->length && out->data[out->length - 1] != '{')
		text_char(out, ',');
	text_char(out, '"');
	text_string(out, key);
	text_string(out, "\":");
}

void json_signed_member(struct text *out, const char *key, int64_t value);
void json_unsigned_member(struct text *out, const char *key, uint64_t value);
void json_string_member(struct text *out, const char *key, const char *string);

/* The comma before an element or member, unless it is the first. */
static inline void json_separator(struct text *out)
{
	if (out->length && out->data[out->length - 1] != '{' && out->data[out->length - 1] != '[')
		text_char(out, ',');
}
