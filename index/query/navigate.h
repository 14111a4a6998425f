/* Navigating from an event: its parent, siblings, loops, the longest child, the waker and the
 * wakee. */
#pragma once

#include "index/query/event_reader.h"
#include "lib/job.h"

#define LOOP_LEAST_CALLS 20
#define LOOP_LEAST_WHOLE_CALLS 8
#define LOOP_MOST_OUTLIERS 8

/*
 * In a call tree an exit is shown in its call's row. Without an entry it has its own, unless it
 * only ends a wait.
 */
static inline bool event_has_own_row(const struct event *event)
{
	return event->kind != EVENT_EXIT || event->flags & EVENT_WHOLE_CALL ||
	       (event->flags & EVENT_UNPAIRED && !(event->flags & EVENT_WAIT));
}

/* These return ORDINAL_NONE if there is no such event. A @job may be NULL. */

/* The entry of the innermost call around the event, or around the call that it bounds. */
uint64_t find_parent(struct event_reader *reader, uint64_t ordinal);

/* The next or previous entry or instant under the same call. */
uint64_t find_sibling(struct event_reader *reader, uint64_t ordinal, bool backward);

/* The entry of the longest call made directly by the one that the event bounds. */
uint64_t find_longest_child(struct event_reader *reader, uint64_t ordinal, struct job *job);

/* The event that began the latest wake-up of @task before @ordinal. */
uint64_t find_waker(struct event_reader *reader, uint32_t task, uint64_t ordinal, struct job *job);

/*
 * The first event of the task that the event's own task wakes next, at or after @ordinal. Wake-ups
 * by interrupts count only from an event in one.
 */
uint64_t find_wakee(struct event_reader *reader, uint64_t ordinal, struct job *job);

/* The function of a call that could be in a loop; 0 for any other event. */
static inline uint32_t event_loop_function(const struct event *event)
{
	if (event->flags & EVENT_WHOLE_CALL)
		return event->kind == EVENT_INSTANT && event->role != ROLE_FRAME_END ? event->name
										     : 0;
	return event->kind == EVENT_ENTER && !(event->flags & EVENT_WAIT) ? event->function : 0;
}

/*
 * Consecutive calls of one function by one caller, in one frame. Waits between them do not break
 * it. For whole calls the times are 0.
 */
struct loop {
	uint32_t task, depth, function;
	uint64_t first, last; /* the entries of its first and last call */
	uint64_t calls;
	int64_t total, min, max;
	/*
	 * The slowest calls that took many times longer than a typical one, in the trace's order.
	 */
	uint64_t outliers[LOOP_MOST_OUTLIERS];
	uint32_t outlier_count;
};

enum loop_answer {
	LOOP_FOUND,
	LOOP_NONE,
	LOOP_UNKNOWN, /* it was cancelled, ran out of slices, or reached the end of a growing index
		       */
};

/* Finds the loop that the entry at @ordinal is part of, moving through at most @most_slices. */
enum loop_answer find_loop(struct event_reader *reader, uint64_t ordinal, uint64_t most_slices,
			   struct job *job, struct loop *loop);
