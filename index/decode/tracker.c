#include "index/decode/tracker.h"

#include "index/decode/nesting.h"
#include "index/decode/pairing.h"

/* How many calls may be open within an interrupt that is known only by its own call. */
#define INTERRUPT_DEPTH 32
/* With more tasks than this, what is kept of each no longer stays in a near cache. */
#define MANY_TASKS 2048
#define PREFETCHED_EVENTS ((size_t)16)

static bool is_on_its_cpu(const struct trace_state *state, const struct event *event)
{
	return event->cpu == CPU_NONE || (event->cpu < state->cpus.count &&
					  state->cpus.items[event->cpu].task == event->task);
}

/*
 * All that only some events need: those with a role, and a task's first in a summary or on a CPU.
 */
static NOINLINE void settle_event(struct tracker *tracker, struct slice *slice, struct event *event,
				  uint64_t ordinal)
{
	struct trace_state *state = &tracker->state;

	if (event->task == TASK_OF_CPU) {
		event->task = schedule_task_of_cpu(tracker, event);
		if (event->kind == EVENT_LOST && event->cpu != CPU_NONE)
			schedule_skip_gap(tracker, slice, event);
	}
	if (event_has_other(event) || catalog_task(tracker->set->catalog, event->task)->heir)
		lifetimes_follow(tracker, event);
	if (event->flags & EVENT_UNRESOLVED) {
		struct trace *trace = event_trace(tracker->set, event);

		trace->loader->resolve(trace, event);
	}
	if ((event->role >= ROLE_SWITCH && event->role <= ROLE_RENAME) ||
	    !is_on_its_cpu(state, event))
		schedule_follow(tracker, slice, event, ordinal);
	tracker->summary.roles |= (uint64_t)(event->role != ROLE_NONE) << event->role;
	tracker->summary.frames += event->role == ROLE_FRAME_END;
	state->frames += event->role == ROLE_FRAME_END;
	tracker->summary.draws += event->role == ROLE_DRAW;

	struct task_summary *summary = tracker_touch(tracker, event->task, event->time);
	struct task_track *track = state->tasks.items[event->task];

	if (!track->events) {
		summary->first = ordinal;
		summary->first_time = event->time;
	}
	track->settled = is_on_its_cpu(state, event) ? event->cpu + 1U : 0;
}

/* An interrupt's own entry and exit lie within it. */
static ALWAYS_INLINE enum event_context context_by_calls(const struct stack *stack,
							 const struct event *event)
{
	enum event_context context =
		event_bounds_call(event) ? domain_context(event->domain) : CONTEXT_TASK;

	for (size_t at = stack->count;
	     context == CONTEXT_TASK && at && stack->count - at < INTERRUPT_DEPTH; at--)
		context = domain_context(stack->items[at - 1].domain % DOMAIN_COUNT);
	return context;
}

/*
 * Does all for @event that does not concern calls, and returns its task. Tasks take turns at
 * random, so looking one up every time costs less than a branch on a change.
 */
static ALWAYS_INLINE struct task_track *place_event(struct tracker *tracker, struct slice *slice,
						    struct event *event, uint64_t ordinal)
{
	const struct trace_state *state = &tracker->state;
	struct task_track *track = trace_state_held(state, event->task);

	/* A task that has passed its tid on is never settled, so a stale `latest` does no harm. */
	if (track && track->latest)
		track = track->latest;
	/* The event's own fields come first: a wrong guess about them is found out soonest. */
	if (UNLIKELY(event->role | (event->flags & EVENT_UNRESOLVED)) ||
	    UNLIKELY(!track || track->settled != event->cpu + 1U)) {
		settle_event(tracker, slice, event, ordinal);
		track = state->tasks.items[event->task];
	}
	track->events++;
	track->last = ordinal;
	track->last_time = event->time;
	if (UNLIKELY(event->comm))
		track->status.comm = event->comm;
	return track;
}

static ALWAYS_INLINE void track_event(struct tracker *tracker, struct slice *slice,
				      struct event *event, size_t at, struct reporter *reporter,
				      uint8_t *names)
{
	const uint64_t ordinal = slice->first + at;
	struct task_track *track = place_event(tracker, slice, event, ordinal);
	const struct pairing_step step = { tracker, slice, track,
					   &tracker->summary.tasks.items[track->slot - 1] };

	event->task = track->task;
	event->comm = track->status.comm;
	if (event->cpu == CPU_NONE)
		event->cpu = track->status.cpu;
	if (event->context == CONTEXT_BY_CALLS)
		event->context = context_by_calls(&track->stack, event);
	names[event->name % NAME_FILTER_BITS] = 1;
	pairing_follow(&step, event, at, ordinal, reporter, names);
}

/* Tasks come this thick only if most of the @events are of another than the one before. */
static bool has_many_tasks(const struct tracker *tracker, size_t events)
{
	return tracker->last_tasks > MAX(MANY_TASKS, events / 16);
}

static ALWAYS_INLINE void prefetch_task(const struct trace_state *state, uint32_t task)
{
	const struct task_track *track = trace_state_held(state, task);

	if (track) {
		__builtin_prefetch(track);
		__builtin_prefetch(&track->last);
	}
}

/* In two rounds, so that the misses for different events overlap. */
static NOINLINE void prefetch_tasks(const struct tracker *tracker, const struct event *events,
				    size_t count)
{
	/* Without an effect of some kind, GCC leaves out every call of this function. */
	atomic_signal_fence(memory_order_seq_cst);
	for (const struct event *event = events; event < events + count; event++)
		prefetch_task(&tracker->state, event->task);
	for (const struct event *event = events; event < events + count; event++) {
		const struct task_track *track = trace_state_held(&tracker->state, event->task);

		if (track && track->stack.count) {
			__builtin_prefetch(&track->stack.items[track->stack.count - 1]);
			__builtin_prefetch(&track->stack.items[track->stack.count]);
		}
		if (track && track->slot) {
			__builtin_prefetch(&tracker->summary.tasks.items[track->slot - 1]);
			__builtin_prefetch(
				&tracker->summary.tasks.items[track->slot - 1].longest_call);
		}
	}
}

/* Returns the latest time so far, which was @end_time before @event. */
static ALWAYS_INLINE int64_t note_time(struct summary *summary, const struct event *event,
				       int64_t end_time)
{
	if (LIKELY(event->time >= end_time))
		return event->time;
	summary->start_time = MIN(summary->start_time, event->time);
	summary->steps_back++;
	return end_time;
}

/* Inlined with and without a @reporter. */
static ALWAYS_INLINE void track_events(struct tracker *tracker, struct slice *slice, size_t from,
				       size_t to, struct reporter *reporter)
{
	struct summary *summary = &tracker->summary;
	struct event *event = &slice->events.items[from];
	uint8_t names[NAME_FILTER_BITS] = { 0 };
	int64_t end_time = summary->end_time;

	size_t prefetched = has_many_tasks(tracker, to - from) ? from : to;

	for (size_t at = from; at < to; at++, event++) {
		if (UNLIKELY(at == prefetched)) {
			prefetched = MIN(at + PREFETCHED_EVENTS, to);
			prefetch_tasks(tracker, event, prefetched - at);
		}
		end_time = note_time(summary, event, end_time);
		track_event(tracker, slice, event, at, reporter, names);
	}
	name_filter_add_bytes(&summary->names, names, tracker->set->catalog->name_count);
	summary->end_time = end_time;
}

/* Entries, exits and instants come in no order that can be foreseen, so nothing branches on that.
 */
static void skim_events(struct tracker *tracker, struct slice *slice, struct nesting *nesting)
{
	struct summary *summary = &tracker->summary;
	struct call_walker *walker = &tracker->reporter->walker;
	struct event *event = slice->events.items;
	const size_t count = slice->events.count;
	const uint64_t first = slice->first;
	uint8_t names[NAME_FILTER_BITS] = { 0 };
	uint32_t instants[NAME_FILTER_BITS] = { 0 }; /* by name, for the first names */
	int64_t end_time = summary->end_time;

	ARRAY_RESERVE(&nesting->marks, count);

	const size_t prefetch_end = has_many_tasks(tracker, count) ? count : 0;
	struct call_mark *mark = nesting->marks.items;

	for (size_t at = 0; at < count; at++, event++) {
		__builtin_prefetch(event + 2 * PREFETCHED_EVENTS, 1);
		if (UNLIKELY(at + PREFETCHED_EVENTS < prefetch_end))
			prefetch_task(&tracker->state, event[PREFETCHED_EVENTS].task);
		end_time = note_time(summary, event, end_time);

		const struct task_track *track = place_event(tracker, slice, event, first + at);
		const bool is_plain = !(event->kind | (event->flags & EVENT_WHOLE_CALL));

		*mark = (struct call_mark){ (uint32_t)at, track->slot - 1 };
		mark += !is_plain;
		names[event->name % NAME_FILTER_BITS] = 1;
		if (LIKELY(event->name < NAME_FILTER_BITS))
			instants[event->name] += is_plain;
		else if (is_plain)
			reporter_row(walker, event->name)->events++;
	}

	const uint32_t known = MIN(tracker->set->catalog->name_count, NAME_FILTER_BITS);

	for (uint32_t name = 0; name < known; name++) {
		if (instants[name])
			reporter_row(walker, name)->events += instants[name];
	}
	name_filter_add_bytes(&summary->names, names, known);
	nesting->marks.count = (size_t)(mark - nesting->marks.items);
	summary->end_time = end_time;
}

static void note_numbers(struct summary *summary, const struct event *events, size_t count)
{
	uint64_t least = summary->least_number, greatest = summary->greatest_number;

	for (size_t at = 0; at < count; at++) {
		least = MIN(least, events[at].extra);
		greatest = MAX(greatest, events[at].extra);
	}
	summary->least_number = least;
	summary->greatest_number = greatest;
}

static void begin_run(struct tracker *tracker, struct slice *slice, size_t from, size_t to)
{
	struct summary *summary = &tracker->summary;

	if (!from) {
		slice->first = tracker->state.events;
		slice->first_frame = tracker->state.frames;
	}
	if (!summary->events) {
		summary->first = slice->first + from;
		summary->start_time = INT64_MAX;
		summary->end_time = INT64_MIN;
		summary->least_number = tracker->set->numbered ? UINT64_MAX : 0;
	}
	ARRAY_RESERVE(&slice->partners, to);
	if (tracker->set->clock == CLOCK_KIND_NONE) {
		for (size_t at = from; at < to; at++)
			slice->events.items[at].time = (int64_t)(slice->first + at);
	}
	summary->start_time = MIN(summary->start_time, slice->events.items[from].time);
}

static void end_run(struct tracker *tracker, const struct slice *slice, size_t from, size_t to)
{
	if (tracker->set->numbered)
		note_numbers(&tracker->summary, slice->events.items + from, to - from);
	tracker->summary.events += to - from;
	tracker->state.events += to - from;
}

void tracker_run(struct tracker *tracker, struct slice *slice, size_t from, size_t to)
{
	if (from >= to)
		return;
	begin_run(tracker, slice, from, to);
	memset(slice->partners.items + from, 0xff, (to - from) * sizeof(uint32_t));
	if (tracker->reporter)
		track_events(tracker, slice, from, to, tracker->reporter);
	else
		track_events(tracker, slice, from, to, NULL);
	end_run(tracker, slice, from, to);
}

static int compare_tasks(const void *a, const void *b)
{
	const uint32_t left = ((const struct task_summary *)a)->task;
	const uint32_t right = ((const struct task_summary *)b)->task;

	return COMPARE(left, right);
}

static int compare_cpus(const void *a, const void *b)
{
	return (int)((const struct cpu_summary *)a)->cpu -
	       (int)((const struct cpu_summary *)b)->cpu;
}

void tracker_complete_calls(struct tracker *tracker)
{
	struct summary *summary = &tracker->summary;

	/*
	 * Each task's `closed_at` first points past its ends, and falls as they are put in place.
	 */
	for (size_t i = 0; i < summary->tasks.count; i++) {
		struct task_summary *task = &summary->tasks.items[i];
		const struct task_track *track = tracker->state.tasks.items[task->task];

		task->after = (uint16_t)track->stack.count;
		summary->closed.count += task->before - task->least;
		task->closed_at = (uint32_t)summary->closed.count;
		task->opened_at = (uint32_t)summary->opened.count;
		for (size_t at = task->least; at < task->after; at++)
			*ARRAY_ADD(&summary->opened) = track->stack.items[at];
	}
	ARRAY_RESERVE(&summary->closed, summary->closed.count);
	for (size_t i = tracker->ends.count; i--;) {
		const struct pending_end *pending = &tracker->ends.items[i];

		summary->closed.items[--summary->tasks.items[pending->slot - 1].closed_at] =
			pending->end;
	}
	sort_items(summary->tasks.items, summary->tasks.count, sizeof(struct task_summary),
		   compare_tasks);
	sort_items(summary->cpus.items, summary->cpus.count, sizeof(struct cpu_summary),
		   compare_cpus);
	tracker->ends.count = 0;
}

/* Notes in the summary under way how its tasks stand, and detaches them and the CPUs from it. */
static void detach_summary(struct tracker *tracker)
{
	struct summary *summary = &tracker->summary;

	for (size_t i = 0; i < summary->tasks.count; i++) {
		struct task_summary *task = &summary->tasks.items[i];
		struct task_track *track = tracker->state.tasks.items[task->task];

		task->status = track->status;
		task->events = track->events;
		task->last = track->events ? track->last : 0;
		task->last_time = track->events ? track->last_time : 0;
		track->slot = track->events = track->settled = 0;
	}
	for (size_t i = 0; i < summary->cpus.count; i++)
		tracker->state.cpus.items[summary->cpus.items[i].cpu].slot = 0;
	tracker->last_tasks = summary->tasks.count;
}

void tracker_cut(struct tracker *tracker, struct summary *out)
{
	detach_summary(tracker);
	if (out) {
		tracker_complete_calls(tracker);
		summary_swap(out, &tracker->summary);
	}
	summary_clear(&tracker->summary);
	tracker->ends.count = 0;
}

void tracker_skim(struct tracker *tracker, struct slice *slice, struct nesting *nesting,
		  struct summary *out)
{
	begin_run(tracker, slice, 0, slice->events.count);
	skim_events(tracker, slice, nesting);
	end_run(tracker, slice, 0, slice->events.count);
	nesting->task_count = tracker->summary.tasks.count;
	detach_summary(tracker);
	summary_swap(out, &tracker->summary);
	summary_clear(&tracker->summary);
}

void tracker_free(struct tracker *tracker)
{
	trace_state_free(&tracker->state);
	summary_free(&tracker->summary);
	free(tracker->ends.items);
}
