/* Bit fields of 1 to 64 bits, in either byte order, and other work on bits. */
#pragma once

#include "lib/reader.h"

/* The value with its @bits lowest bits set. */
static inline uint64_t low_bits(uint32_t bits)
{
	return UINT64_MAX >> ((64 - bits) & 63);
}

/*
 * The field that starts @skip bits (0 to 7) into the byte @at. Little-endian fields fill each byte
 * from its lowest bit, big-endian ones from its highest. Unchecked: nine bytes must be readable.
 */
static inline uint64_t load_bits(const uint8_t *at, uint32_t skip, uint32_t bits, bool big_endian)
{
	if (big_endian) {
		uint64_t value = load_u64(at, true) << skip;

		if (UNLIKELY(skip + bits > 64))
			value |= (uint64_t)at[8] >> (8 - skip);
		return value >> ((64 - bits) & 63);
	}

	uint64_t value = load_u64(at, false) >> skip;

	if (UNLIKELY(skip + bits > 64))
		value |= (uint64_t)at[8] << ((64 - skip) & 63);
	return value & low_bits(bits);
}

/* The @bits lowest bits of @value in the opposite order. */
static inline uint64_t reverse_bits(uint64_t value, uint32_t bits)
{
	const uint64_t nibbles = UINT64_C(0x0f0f0f0f0f0f0f0f);
	const uint64_t pairs = UINT64_C(0x3333333333333333);
	const uint64_t singles = UINT64_C(0x5555555555555555);

	value = __builtin_bswap64(value);
	value = (value & nibbles) << 4 | (value >> 4 & nibbles);
	value = (value & pairs) << 2 | (value >> 2 & pairs);
	value = (value & singles) << 1 | (value >> 1 & singles);
	return value >> ((64 - bits) & 63);
}

/* @alignment is a power of two. */
static inline uint64_t align_bits(uint64_t position, uint64_t alignment)
{
	return (position + alignment - 1) & -alignment;
}

/* @a * @b in 128 bits: stores the high half, and returns the low one. */
static inline uint64_t multiply_wide(uint64_t a, uint64_t b, uint64_t *high)
{
#ifdef __SIZEOF_INT128__
	*high = (uint64_t)((unsigned __int128)a * b >> 64);
#else
	const uint64_t first =
		(a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
	const uint64_t second = (uint32_t)a * (b >> 32) + (uint32_t)first;

	*high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#endif
	return a * b;
}
