/* The calls that create, fill, bind, use and delete one object. */
#pragma once

#include "index/analysis/state_view.h"

struct life_row {
	uint64_t ordinal : 56;
	uint64_t verb : 8; /* an `enum object_verb` */
};

/* Zero is an empty one. */
struct object_life {
	struct object_identity object;
	char *label; /* the last that it was given, or NULL */
	ARRAY(struct life_row) rows;
	uint64_t
		counts[VERB_COUNT]; /* also of the calls that LIMIT_LIFE_CALLS left out of `rows` */
};

/*
 * Finds the object that the indexed event at @ordinal names by @handle in its field @argument or,
 * if that is NULL, the one that the call is most about. Its id is 0 if there is none.
 */
struct error *object_find(struct state_fold *fold, uint64_t ordinal, const char *argument,
			  uint64_t handle, struct object_identity *object, struct job *job);

/*
 * Fills @life for its `object`, as far as the trace is indexed. If there are too many calls, it
 * keeps the first and those near the ordinal @around.
 */
struct error *object_life_gather(struct object_life *life, struct state_fold *fold, uint64_t around,
				 struct job *job);

void object_life_free(struct object_life *life);
