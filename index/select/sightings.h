/*
 * Where each task calls some functions. A call's callees may lie in any later slice, so one pass
 * gathers this before the callers of those functions can be told slice by slice.
 */
#pragma once

#include "index/decode/summary.h"
#include "index/select/function_set.h"

/* The ordinals of a task's first and last such call within one slice. */
struct sighting {
	uint64_t first, last;
};

struct sighting_list {
	struct sighting *items;
	size_t count, capacity;
};

struct sightings {
	ARRAY(bool) wanted;	  /* by name */
	struct name_filter names; /* the same, for a summary */
	ARRAY(struct sighting_list) tasks;
};

/* Starts with none. @catalog must have all the names of its traces. */
struct sightings *sightings_new(const struct function_set *functions,
				const struct catalog *catalog);
void sightings_free(struct sightings *sightings);

/* Appends to @notes what @slice has to add. Threads may do this at once. */
void sightings_note(const struct sightings *sightings, const struct slice *slice,
		    struct text *notes);

/* Adds the @notes of one slice. Slices must come in order. */
void sightings_add(struct sightings *sightings, const struct text *notes);

/* Whether @task has one from the ordinal @from up to @to, which must lie in different slices. */
bool sightings_between(const struct sightings *sightings, uint32_t task, uint64_t from,
		       uint64_t to);

/* The function of the call that @event opens, closes or is; 0 for a plain event. */
static inline uint32_t event_callee(const struct event *event)
{
	return event_bounds_call(event)		 ? event->function
	       : event->flags & EVENT_WHOLE_CALL ? event->name
						 : 0;
}

/* Whether @event is a plain event, or the first that shows its call. */
static inline bool event_starts_row(const struct event *event)
{
	return event->kind != EVENT_EXIT || event->flags & EVENT_UNPAIRED;
}
