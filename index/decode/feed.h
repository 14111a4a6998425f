/* A feed buffers one stream's events for the merge, and may be filled ahead by other threads. */
#pragma once

#include "index/decode/slice.h"
#include "loaders/trace_set.h"

#define FEED_MOST_LOADS 4

/* Where a batch begins within its load, and where its resume point ends in `resumes`. */
struct batch_mark {
	uint32_t first, resume_end;
};

/* Consecutive batches of one stream. One with no events ends the stream. */
struct load {
	struct event *events;
	uint32_t count;
	ARRAY(struct batch_mark) marks;
	struct text resumes;
	struct block_list blocks;
};

/* How much each feed holds. The more streams there are, the less. */
struct feed_plan {
	uint32_t batch_events, load_events, load_count;
	size_t read_size;
};

struct feed {
	/* What is left of the current load. */
	const struct event *next, *end;
	uint64_t end_ordinal;	   /* of `end`, within the stream */
	uint64_t wanted;	   /* how many more events the merge may take */
	uint64_t stamp;		   /* the slice that last took from it */
	const struct block *kept;  /* the last of its blocks that this slice holds */
	const struct event *named; /* up to here, its extent has the names of this load */
	uint32_t extent, stream;

	struct stream_cursor *cursor;
	const struct trace_member *member;
	const struct feed_plan *plan;
	struct load *current;
	struct load loads[FEED_MOST_LOADS];
	uint64_t decoded;      /* the ordinal of the next event that the cursor yields */
	struct text last_mark; /* if it is read ahead: at the last event of the load before */

	/* Guarded by the read-ahead's lock. */
	uint64_t filled, taken;
	bool queued, busy, ended;
	struct feed *next_queued;
};

struct read_ahead;

/* Turns events as @member's loader gave them into those of the set, whose @stream they are of. */
void place_on_common_axis(const struct trace_member *member, uint32_t stream, struct event *events,
			  size_t count);

/* A feed at the start of @stream, counted over the whole set. @plan must outlast it. */
struct feed *feed_open(const struct trace_set *set, uint32_t stream, const struct feed_plan *plan);
void feed_close(struct feed *feed);

static inline uint64_t feed_ordinal(const struct feed *feed)
{
	return feed->end_ordinal - (uint64_t)(feed->end - feed->next);
}

/* Whether its next event stands for bytes that could not be decoded. */
static inline bool feed_meets_damage(const struct feed *feed)
{
	return feed->next != feed->end && feed->next->flags & EVENT_DAMAGED;
}

/* With thousands of feeds, none is in a near cache. The second needs what the first asks for. */
static ALWAYS_INLINE void feed_prefetch(const struct feed *feed)
{
	__builtin_prefetch(feed);
	__builtin_prefetch(&feed->current);
	__builtin_prefetch(&feed->loads[0].resumes);
	__builtin_prefetch(&feed->loads[0].blocks.bytes);
}

static ALWAYS_INLINE void feed_prefetch_events(const struct feed *feed, size_t count)
{
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(feed->next + i);
	__builtin_prefetch(feed->current->marks.items);
	__builtin_prefetch(feed->current->resumes.data);
}

/* Makes the next load current. Returns false at the end of the stream. @ahead may be NULL. */
bool feed_advance(struct feed *feed, struct read_ahead *ahead);

/* Appends to @list an extent, with no events yet, that starts at the feed's next event. */
void feed_add_extent(const struct feed *feed, struct extent_list *list);

/* Moves a feed that is not read ahead to the start of @extent, and sets what is wanted. */
void feed_resume(struct feed *feed, const struct extent_list *list, const struct extent *extent);

/*
 * Appends a mark of where a feed that is read ahead stands: a resume point, and the way from there
 * to its next event or else its last, with a hash of that event. Appends nothing for a stream of
 * none.
 */
void feed_mark(const struct feed *feed, struct text *out);

/* The ordinal in its stream of the first event that going to @mark decodes. */
uint64_t feed_mark_start(struct reader mark);

enum mark_outcome {
	MARK_AS_BEFORE,
	MARK_HAS_MORE, /* the stream had ended there, and now has a next event */
	MARK_LOST,     /* the marked event is gone, or is another */
};

/* Moves a new @feed to @mark, which may be from an earlier run. @ahead may be NULL. */
enum mark_outcome feed_go_to_mark(struct feed *feed, struct read_ahead *ahead, struct reader mark);

/* The first of the @threads is the caller's to bring, through read_ahead_help(). */
struct read_ahead *read_ahead_start(uint32_t threads);

/* Decodes ahead, or sleeps, until *@turn reaches @wanted. Call read_ahead_nudge() after changing
 * it. */
void read_ahead_help(struct read_ahead *ahead, const _Atomic uint64_t *turn, uint64_t wanted);
void read_ahead_nudge(struct read_ahead *ahead);

/* Decodes ahead, or sleeps, until it has locked @mutex. */
void read_ahead_help_lock(struct read_ahead *ahead, pthread_mutex_t *mutex);
void read_ahead_stop(struct read_ahead *ahead);

/* Bytes of the streams that were decoded so far. */
uint64_t read_ahead_progress(const struct read_ahead *ahead);
/* Leaves the bytes of @feed out of that, since they will be counted when it is opened again. */
void read_ahead_take_back(struct read_ahead *ahead, const struct feed *feed);
