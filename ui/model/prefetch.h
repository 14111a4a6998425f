/* Decodes in the background the slices that the next page will need, where those are costly. */
#pragma once

#include "ui/model/context.h"

/* Zero is an idle one. */
struct prefetch {
	struct job job;
	struct index *index;
	uint64_t from, to; /* slices */
};

/* The page on screen shows ordinals from @first to @last. */
void prefetch_next_page(struct prefetch *prefetch, struct ui_context *ui, uint64_t first,
			uint64_t last, bool backward);
