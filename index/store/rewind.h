/* Finds the world at the start of any slice. */
#pragma once

#include "index/store/index.h"
#include "index/decode/trace_state.h"

/* Gives @world what applying every summary before slice @number to an empty one would. */
void world_rewind(struct world *world, struct index *index, uint64_t number);
