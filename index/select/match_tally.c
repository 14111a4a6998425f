#include "index/select/match_tally.h"

#define MOST_PLACES (1 << 15)
#define GREATEST_SHIFT 62

static void add_if_new(struct match_tally *tally, struct match_place place)
{
	const uint64_t key = match_place_key(&place, tally->shift);

	if (tally->places.count == MOST_PLACES || map_get(&tally->known, key))
		return;
	map_set(&tally->known, key, 1);
	*ARRAY_ADD(&tally->places) = place;
}

static void coarsen(struct match_tally *tally)
{
	const size_t count = tally->places.count;

	tally->shift++;
	tally->places.count = 0;
	map_clear(&tally->known);
	for (size_t i = 0; i < count; i++)
		add_if_new(tally, tally->places.items[i]);
}

void match_tally_add(struct match_tally *tally, struct match_place place, uint64_t count)
{
	tally->count += count;
	ARRAY_RESERVE(&tally->task_counts, (size_t)place.task + 1);
	tally->task_counts.items[place.task] += count;
	if (tally->places.count == MOST_PLACES) {
		while (tally->places.count > MOST_PLACES / 4 * 3 && tally->shift < GREATEST_SHIFT)
			coarsen(tally);
	}
	add_if_new(tally, place);
}

uint64_t match_tally_of_task(const struct match_tally *tally, uint32_t task)
{
	return task < tally->task_counts.capacity ? tally->task_counts.items[task] : 0;
}

void match_tally_copy(struct match_tally *copy, const struct match_tally *tally)
{
	copy->count = tally->count;
	copy->shift = tally->shift;
	ARRAY_RESERVE(&copy->task_counts, tally->task_counts.capacity);
	for (size_t task = 0; task < tally->task_counts.capacity; task++)
		copy->task_counts.items[task] = tally->task_counts.items[task];
	for (size_t i = 0; i < tally->places.count; i++)
		add_if_new(copy, tally->places.items[i]);
}

void match_tally_free(struct match_tally *tally)
{
	free(tally->task_counts.items);
	free(tally->places.items);
	map_free(&tally->known);
}
