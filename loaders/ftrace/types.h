/* The integer types of the kernel's C. */
#pragma once

#include "lib/span.h"

struct c_type {
	uint8_t size; /* 0 if unknown */
	bool is_signed;
};

#define C_INT ((struct c_type){ 4, true })

/* The type that the words of @name stand for, such as "unsigned long" or "const u32". */
struct c_type c_type_named(struct span name, uint8_t long_size);

/* Whether @word can only be part of a type. */
bool c_is_type_word(struct span word);

/* The type in which C combines values of the types @a and @b. */
struct c_type c_common_type(struct c_type a, struct c_type b);

/* Converts @value to @type, whose size is known, and extends it to 64 bits again. */
static inline uint64_t c_convert(uint64_t value, struct c_type type)
{
	const uint32_t unused = (64 - 8 * type.size) & 63;

	value <<= unused;
	return type.is_signed ? (uint64_t)((int64_t)value >> unused) : value >> unused;
}
