/* The conversions of the kernel's printf. Everything here appends raw text. */
#pragma once

#include "lib/number.h"
#include "loaders/ftrace/kernel.h"
#include "loaders/ftrace/types.h"

enum conversion_flag {
	CONVERT_LEFT = 1 << 0,
	CONVERT_ZEROS = 1 << 1,
	CONVERT_PLUS = 1 << 2,
	CONVERT_SPACE = 1 << 3,
	CONVERT_PREFIX = 1 << 4,
	CONVERT_WIDTH_GIVEN = 1 << 5, /* by an argument */
	CONVERT_PRECISION_GIVEN = 1 << 6,
};

struct conversion {
	char letter; /* one of "duxXocsp%" */
	uint8_t flags;
	struct c_type type; /* of a number or a pointer */
	int32_t width;
	int32_t precision; /* or -1 */
	char extension[8]; /* what follows "%p" */
};

/* Steps over the conversion whose '%' was just passed. Returns false if there is no such one. */
bool conversion_parse(struct span *format, uint8_t long_size, struct conversion *conversion);

/* Applies the arguments that a '*' stands for. */
void conversion_set_width(struct conversion *conversion, uint64_t argument);
void conversion_set_precision(struct conversion *conversion, uint64_t argument);

/* Any conversion but "%s", of an integer or of a pointer whose target is not in the event. */
void convert_number(struct text *out, struct kernel *kernel, const struct conversion *conversion,
		    uint64_t value);

/* Cuts and pads, as "%s" does, the text from @start on. */
void convert_tail(struct text *out, size_t start, const struct conversion *conversion);

/* Whether this is a "%p" that prints the bytes pointed to, in a way that convert_bytes() knows. */
bool conversion_takes_bytes(const struct conversion *conversion);

/* Such a conversion. Too few @bytes are shown in hexadecimal. */
void convert_bytes(struct text *out, const struct kernel *kernel,
		   const struct conversion *conversion, struct span bytes);

static inline void append_span(struct text *out, struct span span)
{
	text_append(out, span.data, span.length);
}

/* "0x" and hexadecimal digits. */
static inline void append_address(struct text *out, uint64_t address)
{
	char *at = text_reserve(out, NUMBER_ROOM);

	at[0] = '0';
	at[1] = 'x';
	text_commit(out, put_hex(at + 2, address));
}

/* @value as a pointer of @kernel. */
static inline uint64_t kernel_address(const struct kernel *kernel, uint64_t value)
{
	return kernel->long_size == 4 ? (uint32_t)value : value;
}

/* The symbol that @address lies in, or else the address. */
void append_symbol(struct text *out, struct kernel *kernel, uint64_t address, bool with_offset);

/* Two digits a byte, with @separator between them unless it is NUL. */
void append_hex_bytes(struct text *out, struct span bytes, char separator);

/* Up to @bits bits of an array of longs: as "ff,00000001", and as "0,32-39". */
void append_bitmask(struct text *out, const struct kernel *kernel, struct span bytes, size_t bits);
void append_bit_list(struct text *out, const struct kernel *kernel, struct span bytes, size_t bits);
