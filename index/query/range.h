/*
 * The summary of any range of events. Every count over a range, short of a scan, comes from here.
 */
#pragma once

#include "index/store/index.h"

/* What is wanted of the one or two slices that a range covers only in part. */
enum range_detail {
	/* Events, draws, bytes, stack heights and `first_change`. Quick: it uses cached slices. */
	RANGE_COUNTS,
	RANGE_EVERYTHING,
};

/*
 * Replaces @summary with that of the indexed ordinals from @from up to @to. It has no CPUs, and
 * does not list the calls that cross its ends.
 */
void range_summarize(struct summary *summary, struct index *index, uint64_t from, uint64_t to,
		     enum range_detail detail);

/* Fills the empty @summary with that of all that is indexed, but for its tasks and their calls. */
void range_summarize_totals(struct summary *summary, struct index *index);
