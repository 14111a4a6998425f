/* A slice: some thousands of consecutive events of the merged order, decoded. */
#pragma once

#include "index/decode/name_filter.h"
#include "lib/block.h"
#include "lib/reader.h"
#include "lib/text.h"
#include "loaders/event.h"

/* An event's ordinal is its place in the merged order, from 0. */
#define ORDINAL_NONE UINT64_MAX
#define PARTNER_NONE UINT32_MAX
#define TASK_NONE UINT32_MAX

/* A task changed its state or, if `cpu` is not CPU_NONE, that CPU changed to `task`. */
struct state_change {
	int64_t time;
	uint32_t task; /* TASK_NONE on a CPU that runs something unknown */
	uint16_t cpu;
	uint8_t state;
};

/* Zero is an empty slice. */
struct slice {
	uint64_t first;	      /* the ordinal of events[0] */
	uint64_t first_frame; /* how many frames ended before it */
	ARRAY(struct event) events;
	/*
	 * Where in this slice an exit's entry is, or the event at which an entry's call ended;
	 * otherwise PARTNER_NONE. An entry without a partner does not have its duration yet.
	 */
	ARRAY(uint32_t) partners;
	ARRAY(struct state_change) changes;
	struct block_list blocks;
};

/* The part of a stream that lies in one slice. */
struct extent {
	uint32_t stream, count;
	uint64_t first; /* counted within the stream */
	uint32_t skip;	/* events between the resume point and the first */
	uint32_t resume_at, resume_size;
	uint64_t names; /* from the index: a name_filter_digest() within its slice's, or 0 if
			   unknown */
};

struct extent_list {
	ARRAY(struct extent) extents;
	struct text resumes;
	ARRAY(struct name_filter) names; /* from a merger: those of each extent's events, or none */
};

/* Where in @slice the event at @ordinal is; 0 or its count for one before or after it. */
static inline size_t slice_offset(const struct slice *slice, uint64_t ordinal)
{
	return CLAMP(ordinal, slice->first, slice->first + slice->events.count) - slice->first;
}

/* Empties @slice but keeps its memory. */
void slice_clear(struct slice *slice);
/* Gives the empty @slice room for @events, and not much more. The room is not zeroed. */
void slice_reserve(struct slice *slice, size_t events);
void slice_free(struct slice *slice);
size_t slice_bytes(const struct slice *slice);

/* The bytes that loader.restore() needs to reach @extent, which must be one of @list. */
struct reader extent_resume_point(const struct extent_list *list, const struct extent *extent);
void extent_list_clear(struct extent_list *list);
void extent_list_free(struct extent_list *list);
