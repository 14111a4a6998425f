/*
 * Follows the merged events: pairs calls, fills in each event's task, depth and duration, keeps the
 * state up to date, and summarises what it saw. The rules for calls are in loaders/event.h.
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
	struct trace_state state;
	struct summary summary; /* under way: unsorted, and without its frames */
	ARRAY(struct pending_end) ends;
	size_t last_tasks; /* how many the summary before had */
	bool warned_of_depth;
};

/* Tracks the events of @slice from @from up to @to. The trace state must stand just before them. */
void tracker_run(struct tracker *tracker, struct slice *slice, size_t from, size_t to);

/* Ends the summary under way and stores it in @out, unless that is NULL. */
void tracker_cut(struct tracker *tracker, struct summary *out);

/*
 * Together, these give the summary and the report that tracker_run() and tracker_cut() give for a
 * whole slice that is not empty, but leave its events unfinished. The first does all but the calls.
 * nesting_find() then needs no tracker, and the second takes what that found.
 *
 * Each takes the slices in order, and later ones may be skimmed before a slice is stitched. Until
 * all are, the stacks lag behind: nothing else may use the tracker, and no task may be forgotten.
 */
struct nesting;
void tracker_skim(struct tracker *tracker, struct slice *slice, struct nesting *nesting,
		  struct summary *out);
void tracker_stitch(struct tracker *tracker, struct slice *slice, const struct nesting *nesting,
		    struct summary *summary);

static inline bool tracker_can_skim(const struct tracker *tracker)
{
	return tracker->reporter && tracker->set->clock != CLOCK_KIND_NONE &&
	       !tracker->set->times_calls;
}

void tracker_free(struct tracker *tracker);

/* Between tracker.c, stitch.c, schedule.c and lifetimes.c. */

/* Gives the summary under way the calls that cross its edges, and sorts it. */
void tracker_complete_calls(struct tracker *tracker);

/* The task's part of the summary under way. May move other tasks' summaries. */
static inline struct task_summary *tracker_touch(struct tracker *tracker, uint32_t task,
						 int64_t time)
{
	struct task_track *track = trace_state_task(&tracker->state, task);

	if (UNLIKELY(!track->slot)) {
		struct task_summary *added = summary_add_task(&tracker->summary, task);

		added->before = added->least = added->greatest = (uint16_t)track->stack.count;
		track->slot = (uint32_t)tracker->summary.tasks.count;
		if (!track->seen)
			track->status.since = time;
		track->seen = true;
	}
	return &tracker->summary.tasks.items[track->slot - 1];
}

/* Which task an event with TASK_OF_CPU belongs to. */
uint32_t schedule_task_of_cpu(struct tracker *tracker, struct event *event);

/* Replaces the tasks that a loader gave @event with those that have their tids at that moment. */
void lifetimes_follow(struct tracker *tracker, struct event *event);

/* Takes the time that @event, a gap in its CPU's events, covers from the task that was running. */
void schedule_skip_gap(struct tracker *tracker, struct slice *slice, const struct event *event);

/* Applies what @event, at @ordinal, says about who runs where. */
void schedule_follow(struct tracker *tracker, struct slice *slice, const struct event *event,
		     uint64_t ordinal);
