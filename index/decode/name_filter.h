/* A set of names that may hold more than were added: those whose ids are alike modulo its size. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NAME_FILTER_BITS 2048

struct name_filter {
	uint64_t words[NAME_FILTER_BITS / 64];
};

static inline void name_filter_add(struct name_filter *filter, uint32_t name)
{
	filter->words[name % NAME_FILTER_BITS / 64] |= UINT64_C(1) << name % 64;
}

static inline bool name_filter_has(const struct name_filter *filter, uint32_t name)
{
	return filter->words[name % NAME_FILTER_BITS / 64] >> name % 64 & 1;
}

/*
 * Adds the names whose bytes are set, out of the @name_count that exist. A loop over events sets
 * bytes, since bits would chain its loads and stores.
 */
void name_filter_add_bytes(struct name_filter *filter, const uint8_t bytes[NAME_FILTER_BITS],
			   uint32_t name_count);

/* Whether some name may be in both. Different names can share a bit. */
bool name_filters_meet(const struct name_filter *a, const struct name_filter *b);

/*
 * The names of @whole that are also in @part, in one word: the n-th bit that is set in @whole has
 * bit n % 64. So if two parts of one whole meet, their digests do.
 */
uint64_t name_filter_digest(const struct name_filter *whole, const struct name_filter *part);
