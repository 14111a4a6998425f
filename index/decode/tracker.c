#include "index/decode/tracker.h"

#include "index/decode/name_totals_inline.h"
#include "lib/i18n.h"

/* How many unrelated calls an exit or entry looks past for its own. */
#define SEARCH_DEPTH 4096
/* How many calls may be open within an interrupt that is known only by its own call. */
#define INTERRUPT_DEPTH 32
/* With more tasks than this, what is kept of each no longer stays in a near cache. */
#define MANY_TASKS 2048
#define PREFETCHED_EVENTS 16

/* One event's surroundings. Slow paths are given a COPY, so that it can stay in registers. */
struct step {
	struct tracker *tracker;
	struct slice *slice;
	struct task_track *track;
	struct task_summary *summary;
};

#define COPY(step)                                                                                 \
	(&(struct step){ (step)->tracker, (step)->slice, (step)->track, (step)->summary })

static ALWAYS_INLINE void push_frame(const struct step *step, struct stack_frame frame)
{
	struct stack *stack = &step->track->stack;

	*ARRAY_ADD(stack) = frame;
	step->summary->greatest = MAX(step->summary->greatest, (uint16_t)stack->count);
}

static NOINLINE void note_end(const struct step *step, const struct stack_frame *frame, size_t at,
			      int64_t duration, bool paired)
{
	const struct event *event = &step->slice->events.items[at];

	step->summary->least = (uint16_t)step->track->stack.count;
	*ARRAY_ADD(&step->tracker->ends) = (struct pending_end){
		.slot = step->track->slot,
		.end = { .time = event->time,
			 .duration = duration,
			 .ordinal = step->slice->first + at,
			 .descendants = step->track->calls - frame->calls_before,
			 .children = frame->children,
			 .function = paired && !frame->function ? event->function : frame->function,
			 .unpaired = !paired },
	};
}

/* The sum wraps, since a damaged trace may claim any duration. */
static ALWAYS_INLINE void frame_add_children(struct stack_frame *frame, int64_t time)
{
	frame->children = (int64_t)((uint64_t)frame->children + (uint64_t)time);
}

/* Ends the innermost call at the event @at, which is its exit if @paired. */
static ALWAYS_INLINE void pop_frame(const struct step *step, struct event *event, size_t at,
				    bool paired)
{
	struct slice *slice = step->slice;
	struct stack *stack = &step->track->stack;
	const struct stack_frame *frame = &stack->items[--stack->count];
	const bool seen = !(frame->flags & STACK_FRAME_UNSEEN);
	const int64_t length = MAX(event->time - frame->start, 0);
	int64_t duration = seen && !step->tracker->set->times_calls ? length : DURATION_UNKNOWN;

	if (paired) {
		if (event->duration >= 0)
			duration = event->duration;
		event->duration = duration;
		if (!event->function)
			event->function = frame->function;
		if (UNLIKELY(!seen))
			event->flags |= EVENT_UNPAIRED;
	}
	if (LIKELY(stack->count))
		frame_add_children(&stack->items[stack->count - 1],
				   LIKELY(seen && duration >= 0) ? duration : frame->children);

	/*
	 * Out of range for a call from an earlier slice, and for one that a forged index misplaces.
	 */
	const uint64_t entry = frame->entry - slice->first;

	if (LIKELY(seen && entry < at)) {
		slice->events.items[entry].duration = duration;
		slice->partners.items[entry] = (uint32_t)at;
		if (paired)
			slice->partners.items[at] = (uint32_t)entry;
		else
			slice->events.items[entry].flags |= EVENT_UNPAIRED;
	}
	if (UNLIKELY(stack->count < step->summary->least))
		note_end(COPY(step), frame, at, duration, paired);
	else
		step->summary->longest_call = MAX(step->summary->longest_call, length);
}

static NOINLINE void abandon_frames(const struct step *step, size_t at, size_t height)
{
	while (step->track->stack.count > height)
		pop_frame(step, &step->slice->events.items[at], at, false);
}

/*
 * Returns the place of the outermost call of the event's domain at its level or deeper, or the
 * stack's height if there is none. Stores the level that a call there ought to have.
 */
static size_t find_level(const struct stack *stack, const struct event *event, uint32_t *expected)
{
	size_t found = stack->count;

	*expected = 0;
	for (size_t at = stack->count; at && found - at < SEARCH_DEPTH; at--) {
		const struct stack_frame *frame = &stack->items[at - 1];

		if (frame->domain != event_domain(event))
			continue;
		if (frame->level < event->level) {
			*expected = frame->level + 1U;
			break;
		}
		found = at - 1;
		if (!frame->level)
			break;
	}
	return found;
}

static size_t find_function(const struct stack *stack, const struct event *event)
{
	for (size_t at = stack->count; at && stack->count - at < SEARCH_DEPTH; at--) {
		const struct stack_frame *frame = &stack->items[at - 1];

		if (frame->domain == event_domain(event) &&
		    (!event->function || frame->function == event->function))
			return at - 1;
	}
	return stack->count;
}

/* Never for an event that ended calls: readers tell both from its depth alone. */
static void fill_skipped_levels(const struct step *step, size_t at, uint32_t level)
{
	const struct event *event = &step->slice->events.items[at];

	if (event->level > level + LIMIT_UNSEEN_CALLS || event->task == LIMIT_TASKS - 1)
		return;
	for (; level < event->level && step->track->stack.count < LIMIT_CALL_DEPTH; level++)
		push_frame(step, (struct stack_frame){ .start = event->time,
						       .entry = step->slice->first + at,
						       .calls_before = step->track->calls,
						       .level = (uint16_t)level,
						       .domain = event_domain(event),
						       .flags = STACK_FRAME_UNSEEN });
}

/* The height of @stack without the calls that a marker's entry ends. */
static size_t find_marker_base(const struct stack *stack, const struct event *event)
{
	size_t height = stack->count;

	while (height && stack->items[height - 1].domain != event_domain(event) &&
	       stack->items[height - 1].domain / DOMAIN_COUNT == event->source)
		height--;
	return height;
}

/* Brings the stack to where an entry that does not simply nest belongs. */
static NOINLINE void prepare_entry(const struct step *step, size_t at)
{
	const struct event *event = &step->slice->events.items[at];
	const struct stack *stack = &step->track->stack;
	const size_t height = stack->count;
	uint32_t expected;

	/* A task that makes a call is not waiting, even if the end of the wait was lost. */
	if (stack->count && stack->items[stack->count - 1].flags & STACK_FRAME_WAIT)
		abandon_frames(step, at, stack->count - 1);
	if (event->role == ROLE_MARKER)
		abandon_frames(step, at, find_marker_base(stack, event));
	if (event->level == LEVEL_NONE)
		return;
	abandon_frames(step, at, find_level(stack, event, &expected));
	if (stack->count == height)
		fill_skipped_levels(step, at, expected);
}

static ALWAYS_INLINE bool simply_nests(const struct stack *stack, const struct event *event)
{
	if (!stack->count)
		return event->level == LEVEL_NONE || !event->level;

	const struct stack_frame *top = &stack->items[stack->count - 1];

	return !(top->flags & STACK_FRAME_WAIT) && event->role != ROLE_MARKER &&
	       (event->level == LEVEL_NONE ||
		(top->domain == event_domain(event) && top->level + 1 == event->level));
}

static NOINLINE void refuse_entry(const struct step *step, struct event *event, size_t at)
{
	event->flags |= EVENT_UNPAIRED;
	event->duration = 0;
	step->slice->partners.items[at] = (uint32_t)at;
	if (event->depth < LIMIT_CALL_DEPTH || step->tracker->warned_of_depth)
		return;
	step->tracker->warned_of_depth = true;
	catalog_warn(step->tracker->set->catalog,
		     _("calls nest deeper than the limit of %d; the deeper ones are not timed, and "
		       "their returns may end calls around them"),
		     LIMIT_CALL_DEPTH);
}

static ALWAYS_INLINE void track_entry(const struct step *step, struct event *event, size_t at)
{
	const struct stack *stack = &step->track->stack;

	if (UNLIKELY(!simply_nests(stack, event)))
		prepare_entry(COPY(step), at);
	event->depth = (uint16_t)stack->count;
	if (UNLIKELY(entry_is_past_limit(event))) {
		refuse_entry(COPY(step), event, at);
		return;
	}

	const bool is_call = !(event->flags & (EVENT_WAIT | EVENT_WHOLE_CALL));

	step->track->calls += is_call;
	step->summary->calls += is_call;
	event->duration = DURATION_UNKNOWN;
	push_frame(step, (struct stack_frame){ .start = event->time,
					       .entry = step->slice->first + at,
					       .calls_before = step->track->calls,
					       .function = event->function,
					       .level = event->level,
					       .domain = event_domain(event),
					       .flags = event->flags & EVENT_WAIT ? STACK_FRAME_WAIT
										  : 0 });
}

static NOINLINE void track_odd_exit(const struct step *step, struct event *event, size_t at)
{
	const struct stack *stack = &step->track->stack;
	uint32_t expected = event->level;
	const size_t found = event->level == LEVEL_NONE ? find_function(stack, event)
							: find_level(stack, event, &expected);

	if (found < stack->count) {
		const struct stack_frame *frame = &stack->items[found];
		const bool same =
			!event->function || !frame->function || frame->function == event->function;

		if (same && (event->level == LEVEL_NONE || frame->level == event->level)) {
			abandon_frames(step, at, found + 1);
			pop_frame(step, event, at, true);
			return;
		}
		abandon_frames(step, at, found);
	} else {
		fill_skipped_levels(step, at, expected);
	}
	event->flags |= EVENT_UNPAIRED;
}

static ALWAYS_INLINE void track_exit(const struct step *step, struct event *event, size_t at)
{
	const struct stack *stack = &step->track->stack;
	const struct stack_frame *top = stack->count ? &stack->items[stack->count - 1] : NULL;

	if (LIKELY(top && top->function == event->function && top->level == event->level &&
		   top->domain == event_domain(event)))
		pop_frame(step, event, at, true);
	else
		track_odd_exit(COPY(step), event, at);
	event->depth = (uint16_t)stack->count;
}

static NOINLINE void track_gap(const struct step *step, struct event *event, size_t at)
{
	abandon_frames(step, at, 0);
	event->depth = 0;
	step->tracker->summary.gaps++;
	step->tracker->summary.lost_events += event->amount;
}

static ALWAYS_INLINE void count_whole_call(const struct step *step, const struct event *event)
{
	struct summary *summary = &step->tracker->summary;

	summary->whole_calls++;
	summary->bytes += event->amount;
	step->summary->bytes += event->amount;
	step->summary->draws += event->role == ROLE_DRAW;
	summary->routine += !!(event->flags & EVENT_ROUTINE);
	step->track->calls++;
	step->summary->calls++;
}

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

	if (!summary->events) {
		summary->first = ordinal;
		summary->first_time = event->time;
	}
	state->tasks.items[event->task]->settled =
		is_on_its_cpu(state, event) ? event->cpu + 1U : 0;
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

static ALWAYS_INLINE void report_event(struct reporter *reporter, const struct event *event,
				       uint8_t kind, uint64_t ordinal)
{
	if (reporter)
		call_walker_step(&reporter->walker, &reporter_handlers, event, kind, ordinal, true);
}

/* Tasks take turns at random, so looking one up every time costs less than a branch on a change. */
static ALWAYS_INLINE void track_event(struct tracker *tracker, struct slice *slice,
				      struct event *event, size_t at, struct reporter *reporter,
				      uint8_t *names)
{
	const struct trace_state *state = &tracker->state;
	const uint64_t ordinal = slice->first + at;
	struct task_track *track = trace_state_held(state, event->task);

	/* A task that has passed its tid on is never settled, so a stale `latest` does no harm. */
	if (track && track->latest)
		track = track->latest;
	if (UNLIKELY(!track || track->settled != event->cpu + 1U ||
		     event->role | (event->flags & EVENT_UNRESOLVED))) {
		settle_event(tracker, slice, event, ordinal);
		track = state->tasks.items[event->task];
	} else {
		event->task = track->task;
	}

	const struct step *step = &(struct step){ tracker, slice, track,
						  &tracker->summary.tasks.items[track->slot - 1] };

	step->summary->events++;
	step->summary->last = ordinal;
	track->last_time = event->time;
	if (UNLIKELY(event->comm))
		track->status.comm = event->comm;
	event->comm = track->status.comm;
	if (event->cpu == CPU_NONE)
		event->cpu = track->status.cpu;
	if (event->context == CONTEXT_BY_CALLS)
		event->context = context_by_calls(&track->stack, event);
	if (event->flags & EVENT_WHOLE_CALL)
		count_whole_call(step, event);
	names[event->name % NAME_FILTER_BITS] = 1;

	if (event->kind == EVENT_INSTANT) {
		event->depth = (uint16_t)track->stack.count;
		/* It leaves the calls as they are, so their walker need not see it. */
		if (reporter)
			reporter_row(&reporter->walker, event->name)->events++;
	} else if (event->kind == EVENT_ENTER) {
		track_entry(step, event, at);
		names[event->function % NAME_FILTER_BITS] = 1;
		report_event(reporter, event, EVENT_ENTER, ordinal);
	} else if (LIKELY(event->kind == EVENT_EXIT)) {
		track_exit(step, event, at);
		names[event->function % NAME_FILTER_BITS] = 1;
		report_event(reporter, event, EVENT_EXIT, ordinal);
	} else {
		track_gap(COPY(step), event, at);
		report_event(reporter, event, EVENT_LOST, ordinal);
	}
}

/* In two rounds, so that the misses for different events overlap. */
static NOINLINE void prefetch_tasks(const struct tracker *tracker, const struct event *events,
				    size_t count)
{
	const struct call_walker *walker = tracker->reporter ? &tracker->reporter->walker : NULL;

	/* Without an effect of some kind, GCC leaves out every call of this function. */
	atomic_signal_fence(memory_order_seq_cst);
	for (const struct event *event = events; event < events + count; event++) {
		const struct task_track *track = trace_state_held(&tracker->state, event->task);

		if (!track)
			continue;
		__builtin_prefetch(track);
		__builtin_prefetch(&track->seen);
		if (walker && event->task < walker->tasks.count)
			__builtin_prefetch(&walker->tasks.items[event->task]);
	}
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
		if (!walker || event->task >= walker->tasks.count)
			continue;

		const struct call_stack *stack = &walker->tasks.items[event->task];

		if (stack->buckets && stack->calls.count) {
			__builtin_prefetch(&stack->buckets[event->function % RECURSION_BUCKETS]);
			__builtin_prefetch(&stack->calls.items[stack->calls.count - 1]);
			__builtin_prefetch(&stack->calls.items[stack->calls.count]);
		}
	}
}

/* Inlined with and without a @reporter. */
static ALWAYS_INLINE void track_events(struct tracker *tracker, struct slice *slice, size_t from,
				       size_t to, struct reporter *reporter)
{
	struct summary *summary = &tracker->summary;
	struct event *event = &slice->events.items[from];
	uint8_t names[NAME_FILTER_BITS] = { 0 }; /* a byte a name: no chain of loads and stores */
	int64_t end_time = summary->end_time;

	summary->start_time = MIN(summary->start_time, event->time);

	/* Tasks come this thick only if most events are of another than the one before. */
	size_t prefetched = tracker->last_tasks > MAX(MANY_TASKS, (to - from) / 16) ? from : to;

	for (size_t at = from; at < to; at++, event++) {
		if (UNLIKELY(at == prefetched)) {
			prefetched = MIN(at + PREFETCHED_EVENTS, to);
			prefetch_tasks(tracker, event, prefetched - at);
		}
		if (UNLIKELY(event->time < end_time)) {
			summary->start_time = MIN(summary->start_time, event->time);
			summary->steps_back++;
		} else {
			end_time = event->time;
		}
		track_event(tracker, slice, event, at, reporter, names);
	}

	const uint32_t known = MIN(tracker->set->catalog->name_count, NAME_FILTER_BITS);

	for (uint32_t name = 0; name < known; name++)
		summary->names.words[name / 64] |= (uint64_t)names[name] << name % 64;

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

void tracker_run(struct tracker *tracker, struct slice *slice, size_t from, size_t to)
{
	struct summary *summary = &tracker->summary;

	if (from >= to)
		return;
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
	memset(slice->partners.items + from, 0xff, (to - from) * sizeof(uint32_t));
	if (tracker->set->clock == CLOCK_KIND_NONE) {
		for (size_t at = from; at < to; at++)
			slice->events.items[at].time = (int64_t)(slice->first + at);
	}
	if (tracker->reporter)
		track_events(tracker, slice, from, to, tracker->reporter);
	else
		track_events(tracker, slice, from, to, NULL);
	if (tracker->set->numbered)
		note_numbers(summary, slice->events.items + from, to - from);
	summary->events += to - from;
	tracker->state.events += to - from;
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

static void complete_summary(struct tracker *tracker)
{
	struct summary *summary = &tracker->summary;

	/*
	 * Each task's `closed_at` first points past its ends, and falls as they are put in place.
	 */
	for (size_t i = 0; i < summary->tasks.count; i++) {
		struct task_summary *task = &summary->tasks.items[i];
		const struct task_track *track = tracker->state.tasks.items[task->task];

		task->after = (uint16_t)track->stack.count;
		task->status = track->status;
		task->last_time = task->events ? track->last_time : 0;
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
}

void tracker_cut(struct tracker *tracker, struct summary *out)
{
	struct summary *summary = &tracker->summary;

	for (size_t i = 0; i < summary->tasks.count; i++) {
		struct task_track *track = tracker->state.tasks.items[summary->tasks.items[i].task];

		track->slot = track->settled = 0;
	}
	for (size_t i = 0; i < summary->cpus.count; i++)
		tracker->state.cpus.items[summary->cpus.items[i].cpu].slot = 0;
	tracker->last_tasks = summary->tasks.count;
	if (out) {
		const struct summary spare = *out;

		complete_summary(tracker);
		*out = *summary;
		*summary = spare;
	}
	summary_clear(summary);
	tracker->ends.count = 0;
}

void tracker_free(struct tracker *tracker)
{
	trace_state_free(&tracker->state);
	summary_free(&tracker->summary);
	free(tracker->ends.items);
}
