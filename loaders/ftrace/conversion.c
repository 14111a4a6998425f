/* Conversions of numbers and strings. */
#include "loaders/ftrace/conversion.h"

#include "lib/limits.h"

#define LAST_ERRNO 4095

static uint8_t take_flags(struct span *format)
{
	static const char letters[] = "-0+ #"; /* in the order of enum conversion_flag */
	uint8_t flags = 0;

	for (const char *letter;
	     format->length && (letter = memchr(letters, format->data[0], sizeof(letters) - 1));) {
		flags |= 1 << (letter - letters);
		*format = span_after(*format, 1);
	}
	return flags;
}

static int32_t take_count(struct span *format, struct conversion *conversion, uint8_t given)
{
	uint64_t count = 0;

	if (span_take(format, "*"))
		conversion->flags |= given;
	else
		span_take_number(format, 10, &count);
	return (int32_t)MIN(count, LIMIT_PRINT_WIDTH);
}

static uint8_t take_size(struct span *format, uint8_t long_size)
{
	if (span_take(format, "hh"))
		return 1;
	if (span_take(format, "h"))
		return 2;
	if (span_take(format, "ll") || span_take(format, "L") || span_take(format, "j"))
		return 8;
	if (span_take(format, "l") || span_take(format, "z") || span_take(format, "Z") ||
	    span_take(format, "t"))
		return long_size;
	return 4;
}

bool conversion_parse(struct span *format, uint8_t long_size, struct conversion *conversion)
{
	*conversion = (struct conversion){ .flags = take_flags(format), .precision = -1 };
	conversion->width = take_count(format, conversion, CONVERT_WIDTH_GIVEN);
	if (span_take(format, "."))
		conversion->precision = take_count(format, conversion, CONVERT_PRECISION_GIVEN);
	conversion->type.size = take_size(format, long_size);
	if (!format->length || !format->data[0] || !strchr("diuxXocsp%", format->data[0]))
		return false;
	conversion->letter = format->data[0] == 'i' ? 'd' : format->data[0];
	conversion->type.is_signed = conversion->letter == 'd';
	*format = span_after(*format, 1);
	if (conversion->letter == 'c')
		conversion->type.size = 1;
	if (conversion->letter != 'p')
		return true;
	conversion->type.size = long_size;
	for (size_t i = 0; format->length && is_alphanumeric(format->data[0]); i++) {
		if (i + 1 < sizeof(conversion->extension))
			conversion->extension[i] = format->data[0];
		*format = span_after(*format, 1);
	}
	return true;
}

void conversion_set_width(struct conversion *conversion, uint64_t argument)
{
	const int64_t width = (int32_t)argument;

	if (width < 0)
		conversion->flags |= CONVERT_LEFT;
	conversion->width = (int32_t)MIN(width < 0 ? -width : width, LIMIT_PRINT_WIDTH);
}

void conversion_set_precision(struct conversion *conversion, uint64_t argument)
{
	conversion->precision = CLAMP((int32_t)argument, -1, LIMIT_PRINT_WIDTH);
}

static void pad_tail(struct text *out, size_t start, const struct conversion *conversion)
{
	const size_t length = out->length - start;

	if (length >= (size_t)conversion->width)
		return;

	const size_t padding = (size_t)conversion->width - length;

	text_repeat(out, ' ', padding);
	if (!(conversion->flags & CONVERT_LEFT)) {
		memmove(out->data + start + padding, out->data + start, length);
		memset(out->data + start, ' ', padding);
	}
}

void convert_tail(struct text *out, size_t start, const struct conversion *conversion)
{
	if (conversion->precision >= 0)
		out->length = MIN(out->length, start + (size_t)conversion->precision);
	pad_tail(out, start, conversion);
}

static const char *prefix_of(const struct conversion *conversion, uint64_t value)
{
	if (conversion->letter == 'd') {
		if ((int64_t)value < 0)
			return "-";
		if (conversion->flags & (CONVERT_PLUS | CONVERT_SPACE))
			return conversion->flags & CONVERT_PLUS ? "+" : " ";
		return "";
	}
	if (!(conversion->flags & CONVERT_PREFIX) || !value || conversion->letter == 'u')
		return "";
	return conversion->letter == 'o' ? "0" : conversion->letter == 'x' ? "0x" : "0X";
}

static char *put_digits(char *at, char letter, uint64_t value)
{
	switch (letter) {
	case 'x':
		return put_hex(at, value);
	case 'X':
		return put_upper_hex(at, value);
	case 'o':
		return put_octal(at, value);
	default:
		return put_unsigned(at, letter == 'd' && (int64_t)value < 0 ? -value : value);
	}
}

static void append_integer(struct text *out, const struct conversion *conversion, uint64_t value)
{
	char digits[NUMBER_ROOM];
	const char *prefix = prefix_of(conversion, value);
	int32_t length = (int32_t)(put_digits(digits, conversion->letter, value) - digits);
	int32_t least = conversion->precision;

	if (!value && !least)
		length = 0;
	if (least < 0 && (conversion->flags & (CONVERT_ZEROS | CONVERT_LEFT)) == CONVERT_ZEROS)
		least = conversion->width - (int32_t)strlen(prefix);
	if (*prefix)
		text_string(out, prefix);
	if (least > length)
		text_repeat(out, '0', (size_t)(least - length));
	text_append(out, digits, (size_t)length);
}

void append_symbol(struct text *out, struct kernel *kernel, uint64_t address, bool with_offset)
{
	const struct kernel_symbol *symbol = symbol_table_find(kernel_symbols(kernel), address);

	if (!symbol) {
		append_address(out, address);
		return;
	}
	append_span(out, symbol->name);
	if (with_offset) {
		text_char(out, '+');
		append_address(out, address - symbol->address);
	}
}

static void append_pointer(struct text *out, struct kernel *kernel, char extension, uint64_t value)
{
	const int64_t as_error = sign_extend(value, 8 * kernel->long_size);

	if (extension == 's' || extension == 'f')
		append_symbol(out, kernel, value, false);
	else if (extension == 'S' || extension == 'F' || extension == 'B')
		append_symbol(out, kernel, value, true);
	else if (extension == 'e' && as_error < 0 && as_error >= -LAST_ERRNO)
		text_signed(out, as_error);
	else if (value)
		append_address(out, value);
	else
		text_string(out, "(nil)");
}

void convert_number(struct text *out, struct kernel *kernel, const struct conversion *conversion,
		    uint64_t value)
{
	const size_t start = out->length;

	value = c_convert(value, conversion->type);
	if (conversion->letter == 'p')
		append_pointer(out, kernel, conversion->extension[0], value);
	else if (conversion->letter != 'c')
		append_integer(out, conversion, value);
	else if (value)
		text_char(out, (char)value);
	pad_tail(out, start, conversion);
}
