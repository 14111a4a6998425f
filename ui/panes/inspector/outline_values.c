/* How single values are written in the inspector. */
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
