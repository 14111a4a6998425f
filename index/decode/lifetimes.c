/*
 * Tells apart the threads that have one tid, one after another. A loader always gives the first of
 * them, and the catalog links each to its heir. A tid belongs to the last in that chain that has
 * been seen. That follows from the trace state alone, so a slice that is decoded by itself gets the
 * same tasks as in the first pass.
 */
#include "index/decode/tracker.h"

/*
 * Clocks of CPUs and of tracers disagree a little, so a thread can seem to run just before its own
 * fork. No tid comes round again within this many nanoseconds.
 */
#define FORK_SKEW 1000000

/*
 * The last heir of @task that has been seen. A tid may have had thousands, and each that is looked
 * at must be read from the index, so the stride doubles while they are seen and then halves.
 */
static uint32_t leap_to_holder(struct tracker *tracker, uint32_t task)
{
	bool is_past = false;

	for (uint32_t stride = 1; stride; stride = is_past ? stride / 2 : stride * 2) {
		const uint32_t heir = catalog_find_heir(tracker->set->catalog, task, stride);

		if (heir && trace_state_task(&tracker->state, heir)->seen)
			task = heir;
		else
			is_past = true;
	}
	return task;
}

static NOINLINE uint32_t find_holder(struct tracker *tracker, uint32_t first)
{
	const struct catalog *const catalog = tracker->set->catalog;
	struct trace_state *const state = &tracker->state;

	if (LIKELY(!catalog_task(catalog, first)->heir))
		return first;

	struct task_track *const origin = trace_state_task(state, first);
	struct task_track *holder = origin->latest ?: origin;

	for (uint32_t heir; (heir = catalog_task(catalog, holder->task)->heir) &&
			    trace_state_task(state, heir)->seen;)
		holder = trace_state_task(state, leap_to_holder(tracker, heir));
	origin->latest = holder;
	return holder->task;
}

/* Tids with and without heirs take turns at random, so the usual case is the same for both. */
static ALWAYS_INLINE uint32_t current_holder(struct tracker *tracker, uint32_t first)
{
	const struct task_track *origin = trace_state_held(&tracker->state, first);

	if (LIKELY(origin)) {
		const uint32_t holder = (origin->latest ?: origin)->task;

		if (LIKELY(!catalog_task(tracker->set->catalog, holder)->heir))
			return holder;
	}
	return find_holder(tracker, first);
}

/* Whether @event, which names the tid of @track as `other`, means a new thread by it. */
static bool is_of_heir(const struct tracker *tracker, const struct task_track *track,
		       const struct event *event)
{
	if (track->status.state == STATE_DEAD)
		return event->role == ROLE_FORK || (event->role != ROLE_RENAME &&
						    event_trace(tracker->set, event)->reuses_tids);
	/* Several events may tell of one fork, so a thread that has done nothing yet is that one.
	 */
	if (event->role != ROLE_FORK || (track->last_time == TIME_NONE && !track->status.state))
		return false;
	return event->time -
		       (track->last_time == TIME_NONE ? track->status.since : track->last_time) >
	       FORK_SKEW;
}

void lifetimes_follow(struct tracker *tracker, struct event *event)
{
	struct catalog *const catalog = tracker->set->catalog;

	if (event_has_other(event)) {
		event->other = current_holder(tracker, event->other);

		struct task_track *const track = trace_state_task(&tracker->state, event->other);

		if (UNLIKELY(is_of_heir(tracker, track, event)) &&
		    catalog_task(catalog, event->other)->key.kind == TASK_THREAD) {
			/* Its tid's events must come here from now on. */
			track->settled = 0;
			event->other = catalog_add_heir(catalog, event->other);
			tracker_touch(tracker, event->other, event->time);
		}
	}
	event->task = current_holder(tracker, event->task);
}
