#include "lib/id_table.h"

#include "lib/memory.h"

static void place(struct id_table *table, struct id_slot slot)
{
	size_t at = slot.hash;

	while (table->slots[at & (table->capacity - 1)].number)
		at++;
	table->slots[at & (table->capacity - 1)] = slot;
}

static void grow(struct id_table *table)
{
	const struct id_table old = *table;

	table->capacity = MAX(old.capacity * 2, 16);
	table->slots = xcalloc(table->capacity, sizeof(*table->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].number)
			place(table, old.slots[i]);
	}
	free(old.slots);
}

void id_table_add(struct id_table *table, uint32_t hash, uint32_t id)
{
	if (table->count * 4 >= table->capacity * 3)
		grow(table);
	place(table, (struct id_slot){ hash, id + 1 });
	table->count++;
}

void id_table_free(struct id_table *table)
{
	free(table->slots);
	*table = (struct id_table){ 0 };
}
