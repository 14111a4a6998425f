/* Decodes indexed slices again, in any order. Going forward is cheapest. One thread at a time. */
#pragma once

#include "index/decode/sort_merge.h"
#include "index/store/index.h"
#include "index/decode/merge.h"
#include "index/decode/tracker.h"

struct decoder {
	struct index *index;
	struct merger merger;
	struct gatherer *gatherer; /* takes the merger's place if there are many streams */
	struct tracker tracker;
	struct extent_list extents;
	uint64_t next_slice; /* before which the world stands, or SLICE_NONE if it is inside one */
};

void decoder_init(struct decoder *decoder, struct index *index);
/* The same for one that a user waits for, which may use every core. */
void decoder_init_urgent(struct decoder *decoder, struct index *index);
void decoder_free(struct decoder *decoder);

void decoder_read(struct decoder *decoder, uint64_t number, struct slice *slice);

/* The world just before @ordinal, which may be the end of what is indexed. Valid until the next
 * call. */
const struct world *decoder_world_at(struct decoder *decoder, uint64_t ordinal);

/* Extends @summary by the events from @from up to @to. */
void decoder_summarize(struct decoder *decoder, uint64_t from, uint64_t to,
		       struct summary *summary);
