#include "lib/map.h"

#include <string.h>

#include "lib/memory.h"

static void map_grow(struct map *map)
{
	const struct map old = *map;

	map->capacity = MAX(old.capacity * 2, 16);
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].value)
			*map_slot(map, old.slots[i].key) = old.slots[i];
	}
	free(old.slots);
}

void map_set(struct map *map, uint64_t key, uint64_t value)
{
	if (map->count * 2 >= map->capacity)
		map_grow(map);

	struct map_slot *slot = map_slot(map, key);

	map->count += !slot->value;
	*slot = (struct map_slot){ key, value };
}

void map_remove(struct map *map, uint64_t key)
{
	if (!map_get(map, key))
		return;

	const size_t mask = map->capacity - 1;
	size_t hole = (size_t)(map_slot(map, key) - map->slots);

	/* Moves up each later entry whose search would now stop at the hole. */
	for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
		if (((at - map_home(map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
			map->slots[hole] = map->slots[at];
			hole = at;
		}
	}
	map->slots[hole] = (struct map_slot){ 0 };
	map->count--;
}

void map_clear(struct map *map)
{
	if (map->count)
		memset(map->slots, 0, map->capacity * sizeof(*map->slots));
	map->count = 0;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
