/* Decodes in the background the slices that the next page will need, where those are costly. */
#pragma once

#include "ui/browser.h"

/* Zero is an idle one. */
struct warmer {
	struct job job;
	struct index *index;
	uint64_t from, to; /* slices */
};

/* The page on screen shows ordinals from @first to @last. */
void warmer_look_ahead(struct warmer *warmer, struct browser *browser, uint64_t first,
		       uint64_t last, bool backward);
