/*
 * One thread's means to apply cuts. Any slice can be cut alone: the index tells which calls are
 * open at its start, and how those end that outlast it. Going forward is cheapest.
 */
#pragma once

#include "index/query/event_reader.h"
#include "index/select/cuts.h"

struct cutter;

/* What an event does to the tree that the cuts leave. */
struct cut_step {
	uint32_t at;	/* the event's place in its slice */
	uint16_t depth; /* in that tree */
	bool kept;	/* if not, it only ends the kept calls from `depth` up */
};

struct cut_slice {
	ARRAY(uint8_t) kept;	      /* 0 or 1, by event */
	ARRAY(struct cut_step) steps; /* in order; events that change nothing have none */
};

/*
 * The arguments must outlast it. Before it judges anything the cuts must have their sightings and,
 * if they need that, the index must be complete.
 */
struct cutter *cutter_new(const struct cuts *cuts, struct index *index);
void cutter_free(struct cutter *cutter);

/* Cuts an indexed @slice. The result is valid until another slice is cut. */
const struct cut_slice *cutter_apply(struct cutter *cutter, const struct slice *slice);

/* False if cutting the slices of the visited node would yield no step. */
bool cutter_may_keep(struct cutter *cutter, const struct visit *visit);

/*
 * Sets each frame's `level` to its depth in the tree that the cuts leave, or to LEVEL_NONE if it is
 * cut. @stack holds the calls of @task that are open at some event of @slice or, if that is NULL,
 * between two slices. In that case it returns how many levels inside the innermost call are
 * kept, unless a cut names their functions.
 */
uint32_t cutter_place_stack(struct cutter *cutter, const struct slice *slice, uint32_t task,
			    struct stack *stack);

/* The same, and removes the frames that are cut. */
void cutter_trim_stack(struct cutter *cutter, const struct slice *slice, uint32_t task,
		       struct stack *stack);
