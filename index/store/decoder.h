/* Decodes indexed slices again, in any order. Going forward is cheapest. One thread at a time. */
#pragma once

#include "index/decode/merge.h"
#include "index/decode/sort_merge.h"
#include "index/decode/tracker.h"
#include "index/store/rewind.h"

struct decoder {
	struct index *index;
	struct merger merger;
	struct sort_merger *sorter; /* takes the merger's place if there are many streams */
	struct tracker tracker;
	struct extent_list extents;
	struct state_mover mover; /* of the tracker's state */
	bool is_urgent;
};

/* A decoder of @index that works on the calling thread alone. */
void decoder_init(struct decoder *decoder, struct index *index);
/* The same for one that a user waits for, which may use every core. */
void decoder_init_urgent(struct decoder *decoder, struct index *index);
void decoder_free(struct decoder *decoder);

/* About how much memory a decoder of @index takes, with a slice. Never 0. */
uint64_t decoder_usual_bytes(struct index *index);

/* Replaces @slice with slice @number, tracked. Lost events stand in for any that the file lacks. */
void decoder_read(struct decoder *decoder, uint64_t number, struct slice *slice);

/*
 * The trace state just before @ordinal, which may be the end of what is indexed. Read its tasks
 * with trace_state_look(). It is valid until the next call.
 */
struct trace_state *decoder_state_at(struct decoder *decoder, uint64_t ordinal);

/* Stores in @summary, unless NULL, that of the ordinals of slice @number from @from up to @to. */
void decoder_track_part(struct decoder *decoder, uint64_t number, uint64_t from, uint64_t to,
			struct summary *summary);
