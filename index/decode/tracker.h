/*
 * Follows the merged events: pairs calls, fills in each event's task, depth and duration, keeps the
 * world up to date, and summarises what it saw. The rules for calls are in loaders/event.h.
 */
#pragma once

#include "index/decode/trace_state.h"
#include "loaders/trace_set.h"

/* The end of a call that was open before the summary under way began. */
struct pending_end {
	uint32_t slot;
	struct call_end end;
};

/* Set `set`; zero is right for the rest. */
struct tracker {
	const struct trace_set *set;
	struct reporter
		*reporter; /* if not NULL, it is fed every event as soon as that is tracked */
	struct world world;
	struct summary summary; /* under way: unsorted, and without its frames */
	ARRAY(struct pending_end) ends;
};

/* Tracks the events of @slice from @from up to @to. The world must stand just before them. */
void tracker_run(struct tracker *tracker, struct slice *slice, size_t from, size_t to);

/* Ends the summary under way and stores it in @out, unless that is NULL. */
void tracker_cut(struct tracker *tracker, struct summary *out);

void tracker_free(struct tracker *tracker);

/* Between tracker.c and schedule.c. */

/* The task's part of the summary under way. May move other tasks' tracks and summaries. */
struct task_summary *tracker_touch(struct tracker *tracker, uint32_t task, int64_t time);

/* Which task an event with TASK_OF_CPU belongs to. */
uint32_t schedule_task_of_cpu(struct tracker *tracker, struct event *event);

/* Applies what @event, at @ordinal, says about who runs where. */
void schedule_follow(struct tracker *tracker, struct slice *slice, const struct event *event,
		     uint64_t ordinal);
