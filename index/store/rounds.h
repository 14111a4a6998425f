/* Spreads the first pass over threads. */
#pragma once

#include "index/store/builder.h"

/* What to start the pass with; see read_ahead_start(). */
uint32_t rounds_read_ahead_threads(void);

/* Merges, tracks and adds the slices of the started pass, until it ends or is cancelled. */
void rounds_run(struct builder *builder);
