/* Merges the streams by time. Ties go to the lower stream, and a stream is never reordered. */
#pragma once

#include "index/decode/resting.h"

/*
 * Thousands of threads that take turns would each sink through the whole heap at every event. So a
 * head that is later than the last one queued waits here, in order, and only the first is in the
 * heap.
 */
struct merge_queue {
	const struct feed *first; /* or NULL if the queue is empty */
	struct merge_head last;
	struct merge_head *ring; /* those after the first, from `start` up to `end` */
	size_t start, end, mask;
};

struct merger {
	const struct trace_set *set;
	struct feed_plan plan;
	struct feed **feeds; /* by stream; NULL until used, and while it rests */
	struct read_ahead *ahead;
	ARRAY(struct merge_head) heap;
	ARRAY(struct feed *) active; /* the feeds that the current slice took from, or NULL */
	uint64_t stamp;
	bool notes_names; /* in lists of extents, so that a search for one can pass over streams */

	/* With very many streams, a pass has feeds only for those that are under way. */
	bool lets_rest;
	struct resting_streams resting;
	const struct feed *woken; /* the last; the next is woken when this one is taken from */
	struct merge_queue queue; /* likewise only then */
};

/* How many events a slice has at least. TRACENAV_SLICE_EVENTS lowers it, for tests. */
uint32_t slice_base_events(void);

/* How many bytes of each stream to read at once, for single slices. */
size_t merger_read_size(const struct trace_set *set);

/* Starts on every stream from its beginning, with @threads decoding ahead. */
void merger_init_whole(struct merger *merger, const struct trace_set *set, uint32_t threads);

/*
 * The same from each stream's feed_mark(), unless @marks is NULL. Returns false if one is lost; the
 * merger can be used anyway.
 */
bool merger_init_marked(struct merger *merger, const struct trace_set *set, uint32_t threads,
			const struct reader *marks);

/*
 * Starts at the first event at or after @time, with no index. Returns false, with nothing to free,
 * if a stream cannot seek. Stores the time of the latest event stepped over, or INT64_MIN.
 */
bool merger_init_at(struct merger *merger, const struct trace_set *set, int64_t time,
		    int64_t *before);

/* For few streams. Starts with nothing; merger_resume() then selects one slice at a time. */
void merger_init_idle(struct merger *merger, const struct trace_set *set);
void merger_resume(struct merger *merger, const struct extent_list *list);

void merger_free(struct merger *merger);

/* Appends the feed_mark() of a pass's @stream. Returns whether its next event marks damage. */
bool merger_mark(const struct merger *merger, uint32_t stream, struct text *out);

/* The next event, or NULL at the end. */
const struct event *merger_peek(const struct merger *merger);

/*
 * Appends up to @count events to @slice, and notes in @list (if not NULL) where they came from.
 * Stops early at the end, or once the slice holds on to @most_bytes of the trace.
 */
void merger_take(struct merger *merger, struct slice *slice, size_t count, size_t most_bytes,
		 struct extent_list *list);

/* Completes the slice and the list that merger_take() has been filling. */
void merger_end_slice(struct merger *merger, struct slice *slice, struct extent_list *list);
