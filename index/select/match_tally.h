/*
 * Where matches are, in bounded memory, for marking them on a timeline. Every place is that of a
 * real match. When there are too many, one stands for those of its task and CPU in the same stretch
 * of time, and the stretches double until they fit.
 */
#pragma once

#include "lib/map.h"
#include "lib/memory.h"

struct match_place {
	int64_t time;
	uint32_t task;
	uint16_t cpu, depth;
};

/* Zero is an empty one. Not thread-safe. */
struct match_places {
	ARRAY(struct match_place) list; /* in no order */
	struct map known;
	uint32_t shift; /* a stretch is 1 << shift long */
};

/* Equal for places that one may stand for, with stretches of 1 << @shift. */
static inline uint64_t match_place_key(const struct match_place *place, uint32_t shift)
{
	return ((uint64_t)(place->time >> shift) * HASH_SPREAD) ^
	       ((uint64_t)place->task << 16 | place->cpu);
}

void match_places_add(struct match_places *places, struct match_place place);
void match_places_free(struct match_places *places);
