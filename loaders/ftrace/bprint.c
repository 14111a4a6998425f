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
			    struct reader *packed, size_t least_size)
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
		const size_t size = conversion->letter == 'c'
					    ? conversion->type.size
					    : MAX(conversion->type.size, least_size);

		convert_number(out, kernel, conversion, take_number(packed, size));
	}
}

/*
 * Appends the message for numbers that take @least_size bytes or more. Returns how many of @bytes
 * are left over; or SIZE_MAX, with nothing appended, if they do not fit @format.
 */
static size_t append_message(struct text *out, struct kernel *kernel, struct span format,
			     struct span bytes, size_t least_size)
{
	struct reader packed = reader_of(bytes.data, bytes.length, kernel->big_endian);
	const size_t start = out->length;

	while (format.length) {
		const size_t length = format.length;
		const struct span literal = span_take_until(&format, '%');
		struct conversion conversion;

		append_span(out, literal);
		if (literal.length == length)
			break;
		if (conversion_parse(&format, kernel->long_size, &conversion))
			append_argument(out, kernel, &conversion, &packed, least_size);
		else
			packed.failed = true;
		if (packed.failed || out->length - start > LIMIT_PRINT_TEXT_BYTES) {
			out->length = start;
			return SIZE_MAX;
		}
	}
	return reader_left(&packed);
}

/*
 * From Linux 6.14 "%hu" and "%hhu" take the room of an int. If the release is not known, that is
 * assumed where the narrow layout leaves a word of the record unread and the wide one reads it.
 */
bool bprint_message(const struct print_plan *plan, const struct kernel_record *record,
		    struct text *out)
{
	struct kernel *kernel = record->kernel;
	const struct span *string = string_table_find(
		kernel_strings(kernel),
		kernel_address(kernel, field_number(plan->string, record->payload)));
	const struct span bytes = field_bytes(plan->data, record->payload, record->size);
	const bool is_wide = kernel->release && strverscmp(kernel->release, "6.14") >= 0;
	const size_t start = out->length;

	if (!string)
		return false;

	const size_t left = append_message(out, kernel, *string, bytes, is_wide ? 4 : 1);

	if (kernel->release || left < 4 || left == SIZE_MAX)
		return left != SIZE_MAX;
	out->length = start;
	if (append_message(out, kernel, *string, bytes, 4) < 4)
		return true;
	out->length = start;
	return append_message(out, kernel, *string, bytes, 1) != SIZE_MAX;
}
