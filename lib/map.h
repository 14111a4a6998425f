/* A hash table from 64-bit keys to 64-bit values. Zero is an empty one. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/macros.h"

struct map_slot {
	uint64_t key, value; /* a value of 0 marks a free slot */
};

struct map {
	struct map_slot *slots;
	size_t count, capacity;
};

/* Where the search for @key starts, before it is cut to the capacity. */
static inline size_t map_home(uint64_t key)
{
	return (size_t)((key ^ key >> 32) * HASH_SPREAD >> 32);
}

static inline struct map_slot *map_slot(const struct map *map, uint64_t key)
{
	for (size_t at = map_home(key);; at++) {
		struct map_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (slot->key == key || !slot->value)
			return slot;
	}
}

/* Returns 0 if @key is absent. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
	return map->count ? map_slot(map, key)->value : 0;
}

/* @value must not be 0. */
void map_set(struct map *map, uint64_t key, uint64_t value);
/* Does nothing if @key is absent. */
void map_remove(struct map *map, uint64_t key);
void map_clear(struct map *map);
void map_free(struct map *map);
