#include "index/analysis/value_text.h"

#include <inttypes.h>
#include <math.h>

#include "lib/json.h"
#include "lib/limits.h"
#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"
#include "loaders/value_pack.h"

struct value_writer {
	struct field_sink sink;
	struct text *out;
	bool as_json, is_first;
	uint32_t depth;
	char closers[LIMIT_NESTING + 2];
};

static void write_word(struct value_writer *writer, const void *bytes, size_t length)
{
	if (writer->as_json)
		json_string(writer->out, bytes, length);
	else
		sanitize_append(writer->out, bytes, length, SANITIZE_LINE);
}

static void write_real(struct value_writer *writer, const struct value *value)
{
	const char *word = isnan(value->real) ? "nan" : value->real < 0 ? "-inf" : "inf";

	if (isfinite(value->real))
		text_real_exact(writer->out, value->real, value->flags & VALUE_SINGLE);
	else
		write_word(writer, word, strlen(word));
}

static void write_scalar(struct value_writer *writer, const struct value *value)
{
	struct text *out = writer->out;

	if (value->label)
		write_word(writer, value->label, value->label_length);
	else if (value->kind == VALUE_NULL)
		text_string(out, writer->as_json ? "null" : "NULL");
	else if (value->kind == VALUE_BOOLEAN)
		text_string(out, value->integer ? "true" : "false");
	else if (value->kind == VALUE_REAL)
		write_real(writer, value);
	else if (value->kind == VALUE_STRING)
		write_word(writer, value->bytes, value->size);
	else if (value->kind == VALUE_BLOB)
		text_printf(out, writer->as_json ? "{\"blob\":%" PRIu64 "}" : "blob(%" PRIu64 ")",
			    value->size);
	else if (value->kind == VALUE_SIGNED)
		text_signed(out, (int64_t)value->integer);
	else if (value->flags & VALUE_HEX && !writer->as_json)
		text_printf(out, "%#" PRIx64, value->integer);
	else
		text_unsigned(out, value->integer);
}

static void write_value(struct field_sink *sink, const struct value *value)
{
	struct value_writer *writer = CONTAINER_OF(sink, struct value_writer, sink);
	const char *name = value->name ? value->name : "";

	if (!writer->is_first)
		text_string(writer->out, writer->as_json ? "," : ", ");
	if (writer->closers[writer->depth] == '}') {
		write_word(writer, name, strlen(name));
		text_string(writer->out, writer->as_json ? ":" : " = ");
	}
	writer->is_first = value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
	if (!writer->is_first) {
		write_scalar(writer, value);
		return;
	}
	text_char(writer->out, value->kind == VALUE_ARRAY ? '[' : '{');
	writer->closers[++writer->depth] = value->kind == VALUE_ARRAY ? ']' : '}';
}

static void write_close(struct field_sink *sink)
{
	struct value_writer *writer = CONTAINER_OF(sink, struct value_writer, sink);

	text_char(writer->out, writer->closers[writer->depth--]);
	writer->is_first = false;
}

void packed_value_text(const void *packed, size_t size, bool as_json, struct text *out)
{
	struct value_writer writer = { .sink = { write_value, write_close },
				       .out = out,
				       .as_json = as_json,
				       .is_first = true };

	value_unpack(packed, size, &writer.sink);
}

void scalar_value_text(const struct value *value, struct text *out)
{
	write_scalar(&(struct value_writer){ .out = out }, value);
}
