/* The events of trace_printk(): the address of a format, and its arguments packed in a row. */
#include "lib/limits.h"
#include "lib/sanitize.h"
#include "loaders/ftrace/plan.h"

static uint64_t take_number(struct reader *packed, size_t size)
{
	reader_bytes(packed, -packed->position & (MIN(size, 4) - 1));
	return reader_unsigned(packed, size);
}

/*
 * Since Linux 4.16 a "%p" that looks behind its pointer is stored as finished text. Before, it was
 * the pointer, and nothing but the bytes tells which kernel this is.
 */
static bool is_finished_text(const struct conversion *conversion, const struct reader *packed)
{
	if (!conversion->extension[0] || strchr("sSfFxKe", conversion->extension[0]))
		return false;

	const uint8_t *at = packed->data + packed->position;
	const size_t left = reader_left(packed), length = printable_length(at, left);

	return length && length < left && !at[length];
}

static void append_argument(struct text *out, struct kernel *kernel, struct conversion *conversion,
			    struct reader *packed)
{
	const size_t start = out->length;

	if (conversion->flags & CONVERT_WIDTH_GIVEN)
		conversion_set_width(conversion, take_number(packed, 4));
	if (conversion->flags & CONVERT_PRECISION_GIVEN)
		conversion_set_precision(conversion, take_number(packed, 4));
	if (conversion->letter == '%') {
		text_char(out, '%');
	} else if (conversion->letter == 's') {
		text_string(out, reader_string(packed));
		convert_tail(out, start, conversion);
	} else if (is_finished_text(conversion, packed)) {
		text_string(out, reader_string(packed));
	} else {
		convert_number(out, kernel, conversion, take_number(packed, conversion->type.size));
	}
}

bool bprint_message(const struct print_plan *plan, const struct kernel_record *record,
		    struct text *out)
{
	struct kernel *kernel = record->kernel;
	const struct span *string = string_table_find(
		kernel_strings(kernel),
		kernel_address(kernel, field_number(plan->string, record->payload)));
	const struct span bytes = field_bytes(plan->data, record->payload, record->size);
	struct reader packed = reader_of(bytes.data, bytes.length, kernel->big_endian);
	const size_t start = out->length;

	if (!string)
		return false;
	for (struct span format = *string; format.length;) {
		const size_t length = format.length;
		const struct span literal = span_take_until(&format, '%');
		struct conversion conversion;

		append_span(out, literal);
		if (literal.length == length)
			break;
		if (conversion_parse(&format, kernel->long_size, &conversion))
			append_argument(out, kernel, &conversion, &packed);
		else
			packed.failed = true;
		if (packed.failed || out->length - start > LIMIT_PRINT_TEXT_BYTES) {
			out->length = start;
			return false;
		}
	}
	return true;
}
