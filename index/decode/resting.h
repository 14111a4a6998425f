/*
 * The streams that a merger keeps no feed for, because they have ended or their turn has not come.
 * Each costs only a mark, where a feed would hold some kilobytes of events and bytes.
 */
#pragma once

#include "index/decode/feed.h"

/* A stream's next event. */
struct merge_head {
	int64_t time;
	uint32_t stream;
};

/* Where a stream's mark is in `marks`. */
struct resting_mark {
	size_t at;
	uint32_t size;
	bool meets_damage;
};

/* Zero is none. */
struct resting_streams {
	struct text marks;
	ARRAY(struct resting_mark) places; /* by stream */
	ARRAY(struct merge_head)
	waiting; /* those with events left; once sorted, the earliest last */
};

/* Notes where @feed stands, and closes it. It was read through @ahead. */
void resting_add(struct resting_streams *resting, struct feed *feed, struct read_ahead *ahead);

/* Call it once all streams that have events left are added. */
void resting_sort(struct resting_streams *resting);

/*
 * Opens the waiting stream that comes first in the merged order, and stores its @head. Returns NULL
 * if none waits.
 */
struct feed *resting_wake(struct resting_streams *resting, const struct trace_set *set,
			  const struct feed_plan *plan, struct read_ahead *ahead,
			  struct merge_head *head);

/* Appends the feed_mark() of a resting @stream. Returns whether its next event marks damage. */
bool resting_mark(const struct resting_streams *resting, uint32_t stream, struct text *out);

void resting_free(struct resting_streams *resting);
