/* The members of struct matches, for the two files that implement matches.h. */
#pragma once

#include "index/select/matches.h"

#define SELECTIONS_KEPT 128
#define BLANKS_KEPT 64

enum slice_mark {
	MARK_COUNTED = 1 << 0,
	MARK_EMPTY = 1 << 1,
	MARK_HIT = 1 << 2,
	MARK_TALLIED = 1 << 3, /* its matches are in a tally, even if its window is not done */
};

struct kept_selection {
	uint64_t slice;
	ARRAY(uint8_t) selected;
};

/* Ordinals among which a task has no match although others may: it lets a slow search resume. */
struct blank {
	uint32_t task;
	uint64_t from, to;
};

struct matches {
	struct scan scan;
	struct job job;

	pthread_mutex_t lock; /* guards this paragraph */
	pthread_cond_t has_work;
	ARRAY(uint8_t) marks;
	struct match_tally settled; /* of the first `settled_slices` */
	struct match_tally recent;  /* of the others */
	uint64_t counted_slices;
	uint64_t near; /* the slice to work outward from */
	bool backward, wanted, counting, stopped, complete;

	uint64_t settled_slices; /* those that a later edition of the trace is likely to share */

	struct matcher *matcher;
	struct kept_selection kept[SELECTIONS_KEPT];
	struct blank blanks[BLANKS_KEPT];
};

/* Needs the lock. */
static inline uint8_t *mark_of(struct matches *matches, uint64_t slice)
{
	ARRAY_RESERVE(&matches->marks, slice + 1);
	return &matches->marks.items[slice];
}

/* The first ordinal of @slice or, for its @end, of the next. */
static inline uint64_t edge_of_slice(struct index *index, uint64_t slice, bool end)
{
	const struct node *node = index_node(index, 0, slice);
	const uint64_t ordinal = node->summary.first + (end ? node->summary.events : 0);

	index_release_node(index, node);
	return ordinal;
}
