/* A pass over the trace with no index: decodes, merges and tracks it, one slice after another. */
#pragma once

#include "index/decode/merge.h"
#include "index/decode/tracker.h"

struct pass {
	struct merger merger;
	struct tracker tracker;
	uint32_t base_events;
	bool skips_tracking; /* may be set after a start: pass_track() then only counts events */
};

/* From the beginning, with @threads decoding ahead; see read_ahead_start(). */
void pass_start(struct pass *pass, const struct trace_set *set, uint32_t threads);

/* The same from @marks; see merger_init_marked(). The caller brings the tracker's state there. */
bool pass_start_marked(struct pass *pass, const struct trace_set *set, uint32_t threads,
		       const struct reader *marks);

/*
 * From the first event at or after @time, found by bisecting each stream. Ordinals, depths and
 * running tasks then count from there. Returns false, with nothing to free, if that cannot be done.
 */
bool pass_start_at(struct pass *pass, const struct trace_set *set, int64_t time);

/*
 * The first replaces @slice with the next of about so many @events, or returns false at the end.
 * The second tracks it. They may run at once on different slices; each takes the slices in order.
 * They note in @list where the events came from, and store their @summary. Both may be NULL.
 */
bool pass_merge(struct pass *pass, size_t events, struct slice *slice, struct extent_list *list);
void pass_track(struct pass *pass, struct slice *slice, const struct extent_list *list,
		struct summary *summary);

/* In place of pass_track(), if nesting_find() and tracker_stitch() follow. */
void pass_skim(struct pass *pass, struct slice *slice, const struct extent_list *list,
	       struct nesting *nesting, struct summary *summary);

void pass_free(struct pass *pass);

/* Finds the first and last time by bisection alone. Returns false if that cannot be done. */
bool find_span_unindexed(const struct trace_set *set, int64_t *start, int64_t *end);
