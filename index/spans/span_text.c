#include "index/spans/span_text.h"

#include "lib/number.h"
#include "lib/sanitize.h"

/* An event with more fields may have some twice. */
#define MOST_NAMES_BYTES 4096

/* Passes on the fields whose names have not come before. */
struct new_fields {
	struct field_sink sink;
	struct field_sink *out;
	char names[MOST_NAMES_BYTES]; /* each ends in a NUL */
	size_t length, earlier;	      /* of all names, and of those before the present event's */
	uint32_t depth;
	bool is_skipping;
};

static bool is_new(struct new_fields *fields, const char *name)
{
	const size_t size = strlen(name) + 1;

	for (size_t at = 0; at < fields->earlier; at += strlen(fields->names + at) + 1) {
		if (!strcmp(fields->names + at, name))
			return false;
	}
	if (size <= sizeof(fields->names) - fields->length) {
		memcpy(fields->names + fields->length, name, size);
		fields->length += size;
	}
	return true;
}

static void take_value(struct field_sink *sink, const struct value *value)
{
	struct new_fields *fields = CONTAINER_OF(sink, struct new_fields, sink);

	if (!fields->depth)
		fields->is_skipping = value->name && !is_new(fields, value->name);
	fields->depth += value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
	if (!fields->is_skipping)
		fields->out->value(fields->out, value);
}

static void close_value(struct field_sink *sink)
{
	struct new_fields *fields = CONTAINER_OF(sink, struct new_fields, sink);

	if (!fields->depth)
		return;
	fields->depth--;
	if (!fields->is_skipping)
		fields->out->close(fields->out);
}

void span_fields(const struct trace_set *set, const struct trace_span *span,
		 struct field_sink *sink)
{
	const struct event *const ends[] = { span->row.first, span->row.last };
	struct new_fields fields = { { take_value, close_value }, .out = sink };

	for (size_t i = 0; i < span->row.extra_count; i++)
		take_value(&fields.sink, &span->row.extra[i]);
	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		fields.earlier = fields.length;
		event_fields(set, ends[i], &fields.sink);
		while (fields.depth)
			close_value(&fields.sink);
	}
}

void span_words(const struct trace_span *span, struct text *out)
{
	for (size_t i = 0; i < span->row.extra_count; i++) {
		const struct value *value = &span->row.extra[i];

		text_repeat(out, ' ', i > 0);
		text_string(out, value->name);
		text_char(out, '=');
		if (value->label)
			sanitize_append(out, value->label, value->label_length, SANITIZE_LINE);
		else if (value->kind == VALUE_STRING)
			sanitize_append(out, value->bytes, value->size, SANITIZE_LINE);
		else
			text_unsigned(out, value->integer);
	}
}

bool span_has_own_field(struct span name)
{
	static const char *const names[] = { "cause", "state", "waker", "calls", "draws", "bytes" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (span_is(name, names[i]))
			return true;
	}
	return false;
}
