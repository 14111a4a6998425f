/* How single values and the rows of a blob are written in the inspector. */
#include <inttypes.h>

#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"
#include "ui/panes/inspector/outline.h"

#define MOST_STRING_BYTES 512

static void describe_integer(const struct value *value, struct text *out)
{
	const bool negative = value->kind == VALUE_SIGNED && (int64_t)value->integer < 0;
	const bool hex_first = !negative && (value->flags & VALUE_HEX) && value->integer > 9;

	if (value->label) {
		sanitize_append(out, value->label, value->label_length, SANITIZE_LINE);
		text_string(out, " (");
	}
	if (negative)
		text_signed(out, (int64_t)value->integer);
	else
		text_printf(out, hex_first ? "%#" PRIx64 : "%" PRIu64, value->integer);
	if (!negative && value->integer > (hex_first || value->label ? 9 : INT32_MAX) &&
	    (!hex_first || value->integer <= UINT32_MAX))
		text_printf(out, hex_first ? " = %" PRIu64 : " = %#" PRIx64, value->integer);
	if (value->label)
		text_char(out, ')');
}

void outline_describe(const struct value *value, struct text *out)
{
	switch (value->kind) {
	case VALUE_NULL:
		text_string(out, "NULL");
		break;
	case VALUE_BOOLEAN:
		text_string(out, value->integer ? "true" : "false");
		break;
	case VALUE_SIGNED:
	case VALUE_UNSIGNED:
		describe_integer(value, out);
		break;
	case VALUE_REAL:
		text_real_exact(out, value->real, value->flags & VALUE_SINGLE);
		break;
	case VALUE_STRING:
		text_char(out, '"');
		sanitize_append(out, value->bytes, MIN(value->size, MOST_STRING_BYTES),
				SANITIZE_UTF8);
		text_char(out, '"');
		break;
	case VALUE_BLOB:
		text_printf(out, P_("%" PRIu64 " byte", "%" PRIu64 " bytes", value->size),
			    value->size);
		if (value->size >= 1024) {
			text_string(out, " (");
			text_size(out, value->size);
			text_char(out, ')');
		}
		break;
	case VALUE_ARRAY:
		text_printf(out, P_("%" PRIu64 " element", "%" PRIu64 " elements", value->size),
			    value->size);
		break;
	case VALUE_STRUCT:
		break;
	}
}

static void append_hex_row(const uint8_t *bytes, size_t size, struct text *out)
{
	for (size_t i = 0; i < BLOB_ROW_BYTES; i++)
		text_printf(out, i < size ? "%02x " : "   ", i < size ? bytes[i] : 0);
	text_char(out, ' ');
	for (size_t i = 0; i < size; i++)
		text_char(out, (char)(bytes[i] >= 0x20 && bytes[i] < 0x7f ? bytes[i] : '.'));
}

static void append_float(uint32_t bits, struct text *out)
{
	struct text digits = { 0 };
	float value;

	memcpy(&value, &bits, sizeof(value));
	text_real_exact(&digits, value, true);
	text_printf(out, "%15s", text_terminate(&digits));
	text_free(&digits);
}

void outline_blob_row(const uint8_t *bytes, size_t size, enum blob_view view, struct text *out)
{
	const size_t unit = view == BLOB_U8 ? 1 : view == BLOB_U16 ? 2 : 4;
	size_t at = 0;

	if (view == BLOB_HEX) {
		append_hex_row(bytes, size, out);
		return;
	}
	for (; at + unit <= size; at += unit) {
		const uint32_t value = (uint32_t)load_unsigned(bytes + at, unit, false);

		if (view == BLOB_FLOAT)
			append_float(value, out);
		else
			text_printf(out, "%*" PRIu32, unit == 1 ? 4 : unit == 2 ? 7 : 12, value);
	}
	for (; at < size; at++)
		text_printf(out, " 0x%02x", bytes[at]);
}
