/* The "%p" conversions that print what is pointed to: addresses, identifiers, dumps and masks. */
#include "loaders/ftrace/conversion.h"

#define FAMILY_INET 2
#define FAMILY_INET6 10

void append_hex_bytes(struct text *out, struct span bytes, char separator)
{
	char *at = text_reserve(out, 3 * bytes.length);

	for (size_t i = 0; i < bytes.length; i++) {
		if (i && separator)
			*at++ = separator;
		*at++ = "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4];
		*at++ = "0123456789abcdef"[bytes.data[i] & 15];
	}
	text_commit(out, at);
}

static bool bit_is_set(const struct kernel *kernel, struct span bytes, size_t bit)
{
	const size_t at = bit / 8 ^ (kernel->big_endian ? kernel->long_size - 1U : 0);

	return at < bytes.length && (uint8_t)bytes.data[at] >> bit % 8 & 1;
}

void append_bitmask(struct text *out, const struct kernel *kernel, struct span bytes, size_t bits)
{
	bits = MIN(bits, 8 * bytes.length);
	for (size_t digit = (bits + 3) / 4; digit--;) {
		uint32_t value = 0;

		for (size_t bit = MIN(4 * digit + 4, bits); bit-- > 4 * digit;)
			value = value << 1 | bit_is_set(kernel, bytes, bit);
		text_hex(out, value);
		if (digit && digit % 8 == 0)
			text_char(out, ',');
	}
}

void append_bit_list(struct text *out, const struct kernel *kernel, struct span bytes, size_t bits)
{
	const size_t start = out->length;

	bits = MIN(bits, 8 * bytes.length);
	for (size_t bit = 0; bit < bits; bit++) {
		const size_t first = bit;

		if (!bit_is_set(kernel, bytes, bit))
			continue;
		while (bit + 1 < bits && bit_is_set(kernel, bytes, bit + 1))
			bit++;
		if (out->length > start)
			text_char(out, ',');
		text_unsigned(out, first);
		if (bit > first) {
			text_char(out, '-');
			text_unsigned(out, bit);
		}
	}
}

static bool has_option(const struct conversion *conversion, char option)
{
	return strchr(conversion->extension + 1, option);
}

static void append_ipv4(struct text *out, const char *bytes, bool reversed, bool padded)
{
	for (uint32_t i = 0; i < 4; i++) {
		if (i)
			text_char(out, '.');
		text_commit(out,
			    put_padded(text_reserve(out, NUMBER_ROOM),
				       (uint8_t)bytes[reversed ? 3 - i : i], padded ? 3 : 0, '0'));
	}
}

/* As RFC 5952 has it, with the IPv4 address of a mapped or ISATAP one in its own form. */
static void append_short_ipv6(struct text *out, const char *bytes)
{
	const bool ends_in_ipv4 = !memcmp(bytes, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12) ||
				  ((bytes[8] | 2) == 2 && !memcmp(bytes + 9, "\0\x5e\xfe", 3));
	const size_t count = ends_in_ipv4 ? 6 : 8;
	size_t gap = count, gap_length = 1;
	bool needs_colon = false;

	for (size_t i = 0, run = 0; i < count; i++) {
		run = load_u16(bytes + 2 * i, true) ? 0 : run + 1;
		if (run > gap_length) {
			gap = i + 1 - run;
			gap_length = run;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (needs_colon || i == gap)
			text_string(out, i == gap ? "::" : ":");
		needs_colon = i != gap;
		if (i == gap)
			i += gap_length - 1;
		else
			text_hex(out, load_u16(bytes + 2 * i, true));
	}
	if (ends_in_ipv4) {
		text_string(out, needs_colon ? ":" : "");
		append_ipv4(out, bytes + 12, false, false);
	}
}

static void append_ipv6(struct text *out, const struct conversion *conversion, const char *bytes)
{
	const bool has_colons = conversion->extension[0] == 'I';

	if (has_colons && has_option(conversion, 'c')) {
		append_short_ipv6(out, bytes);
		return;
	}
	for (size_t i = 0; i < 16; i += 2) {
		if (i && has_colons)
			text_char(out, ':');
		append_hex_bytes(out, span_of(bytes + i, 2), '\0');
	}
}

static bool append_socket(struct text *out, const struct kernel *kernel,
			  const struct conversion *conversion, struct span bytes)
{
	const uint16_t family = bytes.length < 8 ? 0 : load_u16(bytes.data, kernel->big_endian);
	const bool has_port = has_option(conversion, 'p');

	if (family == FAMILY_INET) {
		append_ipv4(out, bytes.data + 4, false, conversion->extension[0] == 'i');
	} else if (family == FAMILY_INET6 && bytes.length >= 24) {
		text_string(out, has_port ? "[" : "");
		append_ipv6(out, conversion, bytes.data + 8);
		text_string(out, has_port ? "]" : "");
	} else {
		/* No family means no address. */
		return bytes.length >= 8 && !family;
	}
	if (has_port) {
		text_char(out, ':');
		text_unsigned(out, load_u16(bytes.data + 2, true));
	}
	return true;
}

static bool append_internet(struct text *out, const struct kernel *kernel,
			    const struct conversion *conversion, struct span bytes)
{
	const char version = conversion->extension[1];

	if (version == '4' && bytes.length >= 4)
		append_ipv4(out, bytes.data,
			    has_option(conversion, 'l') ||
				    (has_option(conversion, 'h') && !kernel->big_endian),
			    conversion->extension[0] == 'i');
	else if (version == '6' && bytes.length >= 16)
		append_ipv6(out, conversion, bytes.data);
	else
		return version == 'S' && append_socket(out, kernel, conversion, bytes);
	return true;
}

static bool append_mac(struct text *out, const struct conversion *conversion, struct span bytes)
{
	const char separator = has_option(conversion, 'F') ? '-' : ':';
	char ordered[6];

	if (bytes.length < sizeof(ordered))
		return false;
	for (size_t i = 0; i < sizeof(ordered); i++)
		ordered[i] = bytes.data[has_option(conversion, 'R') ? 5 - i : i];
	append_hex_bytes(out, span_of(ordered, sizeof(ordered)),
			 conversion->extension[0] == 'M' ? separator : '\0');
	return true;
}

static bool append_uuid(struct text *out, const struct conversion *conversion, struct span bytes)
{
	static const uint8_t little_endian[] = { 3, 2, 1, 0, 5, 4, 7, 6 };
	const char option = conversion->extension[1];
	const char *digits =
		option == 'B' || option == 'L' ? "0123456789ABCDEF" : "0123456789abcdef";

	if (bytes.length < 16)
		return false;
	for (size_t i = 0; i < 16; i++) {
		const uint8_t byte =
			(uint8_t)bytes.data[i < 8 && (option | 0x20) == 'l' ? little_endian[i] : i];

		if (i == 4 || i == 6 || i == 8 || i == 10)
			text_char(out, '-');
		text_char(out, digits[byte >> 4]);
		text_char(out, digits[byte & 15]);
	}
	return true;
}

/* The width counts bytes here. */
static void append_dump(struct text *out, const struct conversion *conversion, struct span bytes)
{
	const char option = conversion->extension[1];
	const bool has_count = conversion->width || conversion->flags & CONVERT_WIDTH_GIVEN;

	bytes.length = MIN(bytes.length, has_count ? (size_t)conversion->width : 1);
	append_hex_bytes(out, bytes,
			 option == 'C'	 ? ':'
			 : option == 'D' ? '-'
			 : option == 'N' ? '\0'
					 : ' ');
}

static bool append_physical(struct text *out, const struct kernel *kernel, struct span bytes)
{
	const struct conversion digits = { .letter = 'x',
					   .type = { 8, false },
					   .precision = 2 * (int32_t)bytes.length };

	if (bytes.length != 4 && bytes.length != 8)
		return false;
	text_string(out, "0x");
	convert_number(out, NULL, &digits,
		       load_unsigned(bytes.data, bytes.length, kernel->big_endian));
	return true;
}

bool conversion_takes_bytes(const struct conversion *conversion)
{
	return conversion->extension[0] && strchr("IiMmUhba", conversion->extension[0]);
}

void convert_bytes(struct text *out, const struct kernel *kernel,
		   const struct conversion *conversion, struct span bytes)
{
	const size_t start = out->length;
	bool known;

	switch (conversion->extension[0]) {
	case 'h':
		append_dump(out, conversion, bytes);
		return;
	case 'b':
		(has_option(conversion, 'l') ? append_bit_list : append_bitmask)(
			out, kernel, bytes, (size_t)conversion->width);
		return;
	case 'M':
	case 'm':
		known = append_mac(out, conversion, bytes);
		break;
	case 'U':
		known = append_uuid(out, conversion, bytes);
		break;
	case 'a':
		known = append_physical(out, kernel, bytes);
		break;
	default:
		known = append_internet(out, kernel, conversion, bytes);
	}
	if (!known)
		append_hex_bytes(out, bytes, '\0');
	convert_tail(out, start, conversion);
}
