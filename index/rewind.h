/* Finds the world at the start of any slice. */
#pragma once

#include "index/index.h"
#include "index/world.h"

/* Gives @world what applying every summary before slice @number to an empty one would. */
void world_rewind(struct world *world, struct index *index, uint64_t number);
