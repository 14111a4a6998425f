/* Finds the trace state at the start of any slice. */
#pragma once

#include "index/decode/trace_state.h"
#include "index/store/index.h"

/* Gives @state what applying every summary before slice @number to an empty one would. */
void trace_state_rewind(struct trace_state *state, struct index *index, uint64_t number);
