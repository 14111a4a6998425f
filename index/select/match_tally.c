#include "index/select/match_tally.h"

#define MOST_PLACES (1 << 15)
#define GREATEST_SHIFT 62

static void add_if_new(struct match_places *places, struct match_place place)
{
	const uint64_t key = match_place_key(&place, places->shift);

	if (places->list.count == MOST_PLACES || map_get(&places->known, key))
		return;
	map_set(&places->known, key, 1);
	*ARRAY_ADD(&places->list) = place;
}

static void coarsen(struct match_places *places)
{
	const size_t count = places->list.count;

	places->shift++;
	places->list.count = 0;
	map_clear(&places->known);
	for (size_t i = 0; i < count; i++)
		add_if_new(places, places->list.items[i]);
}

void match_places_add(struct match_places *places, struct match_place place)
{
	if (places->list.count == MOST_PLACES) {
		while (places->list.count > MOST_PLACES / 4 * 3 && places->shift < GREATEST_SHIFT)
			coarsen(places);
	}
	add_if_new(places, place);
}

void match_places_free(struct match_places *places)
{
	free(places->list.items);
	map_free(&places->known);
}
