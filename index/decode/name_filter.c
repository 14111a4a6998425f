#include "index/decode/name_filter.h"

#include <endian.h>
#include <string.h>

#include "lib/macros.h"

void name_filter_add_bytes(struct name_filter *filter, const uint8_t bytes[NAME_FILTER_BITS],
			   uint32_t name_count)
{
	for (uint32_t first = 0; first < MIN(name_count, NAME_FILTER_BITS); first += 8) {
		uint64_t eight;

		memcpy(&eight, bytes + first, sizeof(eight));
		/* The product has the low bit of each byte in its top byte. */
		filter->words[first / 64] |=
			le64toh(eight) * UINT64_C(0x0102040810204080) >> 56 << first % 64;
	}
}

bool name_filters_meet(const struct name_filter *a, const struct name_filter *b)
{
	uint64_t common = 0;

	for (size_t i = 0; i < COUNT_OF(a->words); i++)
		common |= a->words[i] & b->words[i];
	return common;
}

uint64_t name_filter_digest(const struct name_filter *whole, const struct name_filter *part)
{
	uint64_t digest = 0;
	uint32_t rank = 0;

	for (size_t i = 0; i < COUNT_OF(whole->words); i++) {
		for (uint64_t left = whole->words[i]; left; left &= left - 1, rank++)
			digest |= (part->words[i] >> __builtin_ctzll(left) & 1) << rank % 64;
	}
	return digest;
}
