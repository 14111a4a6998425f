/*
 * How many matches a run of slices has, in all and by task, and where they are, in bounded memory.
 * Every place is that of a real match. When there are too many, one stands for those of its task
 * and CPU in the same stretch of time, and the stretches double until they fit.
 */
#pragma once

#include <stdatomic.h>

#include "lib/map.h"
#include "lib/memory.h"

struct match_place {
	int64_t time;
	uint32_t task;
	uint16_t cpu, depth;
};

/* Zero is an empty one. Not thread-safe, except that any thread may read `shift`. */
struct match_tally {
	uint64_t count;
	ARRAY(uint64_t) task_counts;	  /* by id, up to its capacity */
	ARRAY(struct match_place) places; /* in no order */
	struct map known;
	_Atomic uint32_t shift; /* a stretch is 1 << shift long */
};

/* Equal for places that one may stand for, with stretches of 1 << @shift. */
static inline uint64_t match_place_key(const struct match_place *place, uint32_t shift)
{
	return ((uint64_t)(place->time >> shift) * HASH_SPREAD) ^
	       ((uint64_t)place->task << 16 | place->cpu);
}

/* Adds @count matches of one task, which @place stands for. */
void match_tally_add(struct match_tally *tally, struct match_place place, uint64_t count);

uint64_t match_tally_of_task(const struct match_tally *tally, uint32_t task);

/* Makes the empty @copy the same as @tally. */
void match_tally_copy(struct match_tally *copy, const struct match_tally *tally);

void match_tally_free(struct match_tally *tally);
