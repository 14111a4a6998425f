/* The spans of a kind in a view of the timeline: stacked in rows, and counted by column. */
#pragma once

#include "index/analysis/timeline.h"
#include "index/spans/spans.h"

#define SPAN_LANE_BUCKETS 1024

/* Set the first paragraph; zero is right for the rest. */
struct span_lane {
	struct index *index;
	struct filter filter;	/* borrowed */
	struct span_kind *kind; /* freed with the lane */

	/* Set by the first fill, which scans the whole trace. Clear the flag for a new filter. */
	bool is_surveyed;
	struct span_counts counts;
	/* The last event of any span that begins in each bucket, so that later fills scan less. */
	uint64_t reach[SPAN_LANE_BUCKETS];
	struct gaps gaps;
};

/*
 * Set the start, span and columns of `axis`; zero is right for the rest. A cell's `id` is the
 * span's name or, for the scheduler's states, its task.
 */
struct span_view {
	struct timeline axis; /* its cells are LIMIT_STACKED_SPANS rows, and then one for `open` */
	uint32_t rows;	      /* how many of those are used */
	bool is_crowded;      /* some spans found no row, so only `open` shows them all */
	struct cell *open;    /* the mean number open in each column, and the longest span there */
	uint64_t count;	      /* of the spans that reach into the view */
	struct cell longest;  /* of those, if there are any */
};

/* Fills @view from the complete index. The error is that of spans_visit(). */
struct error *span_lane_fill(struct span_lane *lane, struct span_view *view, struct job *job);

void span_lane_free(struct span_lane *lane);
