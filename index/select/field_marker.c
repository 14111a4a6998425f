#include "index/select/field_marker.h"

#include "lib/quantity.h"
#include "lib/span.h"

#define MOST_KEY_BYTES 64
#define MOST_NUMBER_BYTES 40

struct word_splitter {
	struct field_sink sink;
	struct field_sink *out;
};

static bool is_one_of(char byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/* Returns false if @text is no number, or one too large. */
static bool read_marker_number(struct span text, struct value *value)
{
	const bool negative = span_take(&text, "-");
	char digits[MOST_NUMBER_BYTES + 1] = { 0 };
	const char *at = digits;
	struct decimal number;

	if (!negative && span_take(&text, "0x")) {
		value->kind = VALUE_UNSIGNED;
		value->flags = VALUE_HEX;
		return text.length <= 16 && span_take_number(&text, 16, &value->integer) &&
		       !text.length;
	}
	if (!text.length || text.length > MOST_NUMBER_BYTES || !is_digit(text.data[0]))
		return false;
	memcpy(digits, text.data, text.length);
	if (!read_decimal(&at, &number) || at != digits + text.length ||
	    (negative && number.whole > INT64_MAX))
		return false;
	value->kind = number.has_fraction	 ? VALUE_REAL
		      : number.whole > INT64_MAX ? VALUE_UNSIGNED
						 : VALUE_SIGNED;
	value->integer = negative ? -number.whole : number.whole;
	value->real = number.has_fraction ? strtod(digits, NULL) * (negative ? -1 : 1) : 0;
	return true;
}

/* Steps over the value that @text starts with, and stores it. */
static void take_marker_value(struct span *text, struct value *value)
{
	size_t length = 0;

	if (text->length && text->data[0] == '"' && memchr(text->data + 1, '"', text->length - 1)) {
		span_take(text, "\"");

		const struct span quoted = span_take_until(text, '"');

		*value = (struct value){ .kind = VALUE_STRING,
					 .bytes = quoted.data,
					 .size = quoted.length };
		return;
	}
	/* Punctuation ends a number, but may be part of a path or a list. */
	while (length < text->length && !is_space(text->data[length]) &&
	       !is_one_of(text->data[length], ",;|)]}"))
		length++;

	const bool list_follows = length + 1 < text->length && text->data[length] == ',' &&
				  is_digit(text->data[length + 1]);

	*value = (struct value){ 0 };
	if (list_follows || !read_marker_number(span_of(text->data, length), value)) {
		while (length < text->length && !is_space(text->data[length]))
			length++;
		while (length && is_one_of(text->data[length - 1], ",;"))
			length--;
		*value =
			(struct value){ .kind = VALUE_STRING, .bytes = text->data, .size = length };
	}
	*text = span_after(*text, length);
}

static void split_words(struct span text, struct field_sink *out)
{
	for (const char *sign; (sign = memchr(text.data, '=', text.length));) {
		const char *key = sign;
		char name[MOST_KEY_BYTES + 1];
		struct value value;

		while (key > text.data && is_word_byte(key[-1]))
			key--;

		const size_t length = (size_t)(sign - key);
		const bool stands_alone = key == text.data || !is_one_of(key[-1], ".-/");

		text = span_after(text, (size_t)(sign + 1 - text.data));
		if (!length || length > MOST_KEY_BYTES || is_digit(*key) || !stands_alone ||
		    span_take(&text, "="))
			continue;
		memcpy(name, key, length);
		name[length] = '\0';
		take_marker_value(&text, &value);
		value.name = name;
		out->value(out, &value);
	}
}

static void split_value(struct field_sink *sink, const struct value *value)
{
	struct field_sink *out = CONTAINER_OF(sink, struct word_splitter, sink)->out;

	/* The label of a printk's `fmt` is its format, whose values are not filled in. */
	if (value->kind == VALUE_STRING && value->bytes)
		split_words(span_of(value->bytes, value->size), out);
	else if (value->label && !memchr(value->label, '%', value->label_length))
		split_words(span_of(value->label, value->label_length), out);
}

static void ignore_close(struct field_sink *sink)
{
	(void)sink;
}

void marker_words(const struct trace_set *set, const struct event *event, struct field_sink *sink)
{
	struct word_splitter splitter = { { split_value, ignore_close }, sink };

	event_fields(set, event, &splitter.sink);
}
