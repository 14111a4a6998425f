/* Seeded random numbers, the same on every machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zero is a good seed. */
struct random {
	uint64_t state;
};

/* SplitMix64. */
static inline uint64_t random_bits(struct random *random)
{
	uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

/* 0 if @limit is. */
static inline uint64_t random_below(struct random *random, uint64_t limit)
{
	return limit ? random_bits(random) % limit : 0;
}

static inline bool random_chance(struct random *random, uint32_t percent)
{
	return random_below(random, 100) < percent;
}
