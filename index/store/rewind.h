/* Finds the trace state at the start of any slice. */
#pragma once

#include "index/store/index.h"

/*
 * Moves a trace state from slice to slice. The state holds only the tasks that were asked of it
 * lately, and reads any other from the index, so a move costs no more when many tasks have been.
 * Zero is one for a state that stands before the first slice.
 */
struct state_mover {
	uint64_t slice;	     /* before which the state stands, or SLICE_NONE if it is inside one */
	struct node_run run; /* held; it serves the state */
};

/* Brings @state to the start of slice @number. Returns whether it had to drop its tasks. */
bool state_mover_go(struct state_mover *mover, struct trace_state *state, struct index *index,
		    uint64_t number);
void state_mover_free(struct state_mover *mover, struct index *index);
