/* Totals per name for a selection, as a table. */
#pragma once

#include "index/analysis/profile.h"
#include "index/analysis/table.h"
#include "index/decode/name_totals.h"
#include "index/select/scan.h"

/* A name with no calls has no times. Rows can be sorted by those up to REPORT_NAME. */
enum report_figure {
	REPORT_TOTAL,
	REPORT_SELF,
	REPORT_COUNT, /* of calls and events together */
	REPORT_MIN,
	REPORT_MEAN,
	REPORT_MAX,
	REPORT_NAME,
	REPORT_CALLS,
	REPORT_EVENTS,
	REPORT_PER_SECOND,
	REPORT_EVENTS_PER_SECOND,
	/* Only the rows of a profile's functions have these. */
	REPORT_SAMPLED_EVENT,
	REPORT_SAMPLES, /* that have the function anywhere in their stack */
	REPORT_WEIGHT,
	REPORT_SELF_WEIGHT,
	REPORT_PERCENT, /* of the profile's weight */
	REPORT_SELF_PERCENT,
};

struct report_table {
	struct table table;
	struct report report;
	struct profile profile; /* if it has an `event`, each of its functions has a row too */
	int64_t span;		/* the nanoseconds that rates are over; 0 if there are none */
};

/*
 * Fills the zeroed @view for @selection; the caller frees its `report`. Waits for the whole index.
 * Returns false if @job is cancelled.
 */
bool report_gather(struct report_table *view, struct index *index,
		   const struct selection *selection, struct job *job);

/* Largest first, or by rising name. Ties go by count, then by name. */
void report_sort(struct report_table *view, enum report_figure order);
