/*
 * A value is its kind and a byte of flags, then its name and its label if the flags say so, then a
 * varint, a real, or a sized string. PACKED_CLOSE ends a struct or an array.
 */
#include "loaders/value_pack.h"

#include "lib/limits.h"
#include "lib/reader.h"

#define PACKED_CLOSE 0xff
#define PACKED_NAME 0x40
#define PACKED_LABEL 0x80
#define PACKED_FLAGS (VALUE_HEX | VALUE_SINGLE | VALUE_FORMS)

static void pack_value(struct field_sink *sink, const struct value *value)
{
	struct text *out = CONTAINER_OF(sink, struct value_packer, sink)->out;

	text_char(out, (char)value->kind);
	text_char(out, (char)((value->flags & PACKED_FLAGS) | (value->name ? PACKED_NAME : 0) |
			      (value->label ? PACKED_LABEL : 0)));
	if (value->name)
		text_append(out, value->name, strlen(value->name) + 1);
	if (value->label)
		text_sized(out, value->label, value->label_length);
	if (value->kind == VALUE_REAL && value->flags & VALUE_SINGLE)
		text_append(out, &(float){ (float)value->real }, sizeof(float));
	else if (value->kind == VALUE_REAL)
		text_append(out, &value->real, sizeof(double));
	else if (value->kind == VALUE_STRING)
		text_sized(out, value->bytes, value->size);
	else
		text_varint(out, value->kind >= VALUE_BLOB ? value->size : value->integer);
}

static void pack_close(struct field_sink *sink)
{
	text_char(CONTAINER_OF(sink, struct value_packer, sink)->out, (char)PACKED_CLOSE);
}

struct value_packer value_packer_of(struct text *out)
{
	return (struct value_packer){ { pack_value, pack_close }, out };
}

static double unpack_real(struct reader *in, bool single)
{
	const uint8_t *bytes = reader_bytes(in, single ? sizeof(float) : sizeof(double));
	float narrow = 0;
	double wide = 0;

	if (bytes && single)
		memcpy(&narrow, bytes, sizeof(narrow));
	else if (bytes)
		memcpy(&wide, bytes, sizeof(wide));
	return single ? narrow : wide;
}

static struct value unpack_value(struct reader *in, uint8_t kind)
{
	const uint8_t flags = reader_u8(in);
	struct value value = { .kind = kind, .flags = flags & PACKED_FLAGS };

	if (flags & PACKED_NAME)
		value.name = reader_string(in);
	if (flags & PACKED_LABEL) {
		const struct reader label = reader_sized(in);

		value.label = (const char *)label.data;
		value.label_length = label.size;
	}
	if (kind == VALUE_REAL) {
		value.real = unpack_real(in, flags & VALUE_SINGLE);
	} else if (kind == VALUE_STRING) {
		const struct reader string = reader_sized(in);

		value.bytes = string.data;
		value.size = string.size;
	} else {
		*(kind >= VALUE_BLOB ? &value.size : &value.integer) = reader_varint(in);
	}
	return value;
}

void value_unpack(const void *bytes, size_t size, struct field_sink *sink)
{
	struct reader in = reader_of(bytes, size, false);
	uint32_t depth = 0;

	while (reader_left(&in) && depth <= LIMIT_NESTING) {
		const uint8_t kind = reader_u8(&in);

		if (kind == PACKED_CLOSE && depth) {
			sink->close(sink);
			depth--;
			continue;
		}

		const struct value value = unpack_value(&in, MIN(kind, VALUE_ARRAY));

		if (in.failed || kind > VALUE_ARRAY)
			break;
		sink->value(sink, &value);
		depth += kind >= VALUE_STRUCT;
	}
	for (; depth; depth--)
		sink->close(sink);
}
