/*
 * A hash table of ids, whose keys the caller keeps. It takes a quarter of the memory of a struct
 * map, for sets that reach a million. Zero is an empty one. Not thread-safe.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct id_table {
	struct id_slot {
		uint32_t hash, number; /* 1 + the id, or 0 in a free slot */
	} * slots;
	size_t count, capacity;
};

/* Set `hash`, whose bits must be well mixed; zero is right for the rest. */
struct id_search {
	uint32_t hash;
	uint32_t id; /* the one found last */
	size_t steps;
};

/* Finds the next id that was added with the hash of @search. Returns false if there is no more. */
static inline bool id_table_next(const struct id_table *table, struct id_search *search)
{
	while (table->count) {
		const struct id_slot slot =
			table->slots[(search->hash + search->steps++) & (table->capacity - 1)];

		if (!slot.number)
			break;
		search->id = slot.number - 1;
		if (slot.hash == search->hash)
			return true;
	}
	return false;
}

/* @id is below UINT32_MAX. */
void id_table_add(struct id_table *table, uint32_t hash, uint32_t id);
void id_table_free(struct id_table *table);
