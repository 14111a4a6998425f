/* Runs over a range of events on all cores, and delivers the results in order. */
#pragma once

#include "index/decode/calls.h"
#include "index/decode/pass.h"
#include "index/select/thinner.h"
#include "lib/job.h"

/* What a command or a pane is about. */
struct selection {
	uint64_t from, to; /* ordinals; `to` is excluded, and may be ORDINAL_NONE */
	struct filter filter;
	/* An end that was given as a time, and so may lie between events. See selection_times(). */
	bool has_start, has_end;
	int64_t start, end;
};

#define SELECTION_ALL ((struct selection){ .to = ORDINAL_NONE, .filter = FILTER_NONE })

/*
 * Finds when the range of @selection starts and ends: at the times that were asked for, as far as
 * they lie within the trace, or else at its first and last event. Returns false if it is empty. A
 * range of time that lies between two events is not empty, since calls may be open throughout it.
 */
bool selection_times(struct index *index, const struct selection *selection, int64_t *start,
		     int64_t *end);

/* One slice's share of a scan. */
struct piece {
	const struct slice *slice; /* in deliver(), only if the scan keeps events */
	uint64_t slice_number;
	bool is_thin; /* prepare() may clear it, to be called again with the whole slice */
	size_t begin, end;
	const uint8_t *selected; /* by event; NULL if all are */
	/* What the cuts leave of the whole slice; none if there are no cuts. */
	const struct cut_step *steps;
	size_t step_count;
	size_t matches;
	struct text text; /* for prepare() to fill; starts empty */
	size_t next;	  /* for it to note how far it has come; starts at `begin` */
};

struct scan {
	const struct trace_set *set;
	/* The source: an index, which may still be growing, or else a pass. */
	struct index *index;
	struct pass *pass;
	int64_t last_time; /* a pass ends before the first event that is later */

	struct selection selection;
	bool every_slice; /* also those in which nothing can be selected */
	bool keep_events;
	/* What would do in place of a whole slice, if the index is complete. */
	enum thinning thinning;
	const _Atomic uint32_t *deepest; /* for thinner_read(), or NULL; it may fall meanwhile */
	struct job *job;		 /* or NULL */

	/* Optional. Returns false to skip a node of the index. */
	bool (*wants)(struct scan *scan, const struct visit *visit);
	/* Optional. Clears more bytes of @selected, which the piece will have. Runs like prepare().
	 */
	void (*narrow)(struct scan *scan, const struct piece *piece, uint8_t *selected);
	/* Optional. Runs on several pieces at once. */
	void (*prepare)(struct scan *scan, struct piece *piece);
	/* Runs on one piece at a time, in order. Returns false to end the scan. */
	bool (*deliver)(struct scan *scan, struct piece *piece);
};

/* Returns false if it was cancelled. */
bool scan_run(struct scan *scan);

/*
 * For a prepare() that cannot hold all that it makes: waits until every earlier piece is delivered,
 * after which it may act as deliver() does. Returns false if the scan ends first.
 */
bool scan_await_turn(struct piece *piece);

/*
 * Waits until a matcher can apply @filter: for the whole index if it needs that, and for the pass
 * that its cuts may need. scan_run() does this itself. Returns false if @job is cancelled first.
 */
bool scan_prepare_filter(struct index *index, const struct filter *filter, struct job *job);

/* Waits until the index is complete. Returns false if cancelled first. @job may be NULL. */
bool wait_for_index(struct index *index, struct job *job);

/*
 * Feeds @walker the range of @selection, with the calls that are open at its edges clipped to it.
 * It sees only the calls that the cuts keep, at their depths among those. Waits for the whole
 * index. Returns false if it was cancelled.
 */
bool scan_calls(struct index *index, const struct selection *selection, struct call_walker *walker,
		struct job *job);
