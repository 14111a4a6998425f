/*
 * The tracker's view of calls: pairs each task's entries and exits on its stack, by the rules in
 * loaders/event.h. The usual cases are here, to be compiled into the loops over events.
 */
#pragma once

#include "index/decode/name_totals_inline.h"
#include "index/decode/tracker.h"

/* One event's surroundings. Slow paths are given a COPY, so that it can stay in registers. */
struct pairing_step {
	struct tracker *tracker;
	struct slice *slice;
	struct task_track *track;
	struct task_summary *summary;
};

#define COPY(step)                                                                                 \
	(&(struct pairing_step){ (step)->tracker, (step)->slice, (step)->track, (step)->summary })

/* The rare cases. @at is the place of the event in its slice. */

/* Records the end of a call that was open before the summary under way began. */
void pairing_note_end(const struct pairing_step *step, const struct stack_frame *frame, size_t at,
		      int64_t duration, bool paired);

/* Brings the stack to where an entry that does not simply nest belongs. */
void pairing_prepare_entry(const struct pairing_step *step, size_t at);

/* For an entry that is past a limit, an exit that is not of the innermost call, and lost events. */
void pairing_refuse_entry(const struct pairing_step *step, struct event *event, size_t at);
void pairing_odd_exit(const struct pairing_step *step, struct event *event, size_t at);
void pairing_gap(const struct pairing_step *step, struct event *event, size_t at);

/* Whether @entry, which is no marker, would open its call on @stack and change nothing below. */
bool pairing_entry_fits(const struct stack *stack, const struct event *entry);

static ALWAYS_INLINE void push_frame(const struct pairing_step *step, struct stack_frame frame)
{
	struct stack *stack = &step->track->stack;

	*ARRAY_ADD(stack) = frame;
	step->summary->greatest = MAX(step->summary->greatest, (uint16_t)stack->count);
}

/* The sum wraps, since a damaged trace may claim any duration. */
static ALWAYS_INLINE void frame_add_children(struct stack_frame *frame, int64_t time)
{
	frame->children = (int64_t)((uint64_t)frame->children + (uint64_t)time);
}

/* Ends the innermost call at the event @at, which is its exit if @paired. */
static ALWAYS_INLINE void pop_frame(const struct pairing_step *step, struct event *event, size_t at,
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
		pairing_note_end(COPY(step), frame, at, duration, paired);
	else
		step->summary->longest_call = MAX(step->summary->longest_call, length);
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

static ALWAYS_INLINE void track_entry(const struct pairing_step *step, struct event *event,
				      size_t at)
{
	const struct stack *stack = &step->track->stack;

	if (UNLIKELY(!simply_nests(stack, event)))
		pairing_prepare_entry(COPY(step), at);
	event->depth = (uint16_t)stack->count;
	if (UNLIKELY(entry_is_past_limit(event))) {
		pairing_refuse_entry(COPY(step), event, at);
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

static ALWAYS_INLINE void track_exit(const struct pairing_step *step, struct event *event,
				     size_t at)
{
	const struct stack *stack = &step->track->stack;
	const struct stack_frame *top = stack->count ? &stack->items[stack->count - 1] : NULL;

	if (LIKELY(top && top->function == event->function && top->level == event->level &&
		   top->domain == event_domain(event)))
		pop_frame(step, event, at, true);
	else
		pairing_odd_exit(COPY(step), event, at);
	event->depth = (uint16_t)stack->count;
}

static ALWAYS_INLINE void count_whole_call(const struct pairing_step *step,
					   const struct event *event)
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

static ALWAYS_INLINE void report_event(struct reporter *reporter, const struct event *event,
				       uint8_t kind, uint64_t ordinal)
{
	if (reporter)
		call_walker_step(&reporter->walker, &reporter_handlers, event, kind, ordinal, true);
}

/*
 * Applies @event, whose task is known, to that task's calls and to the @reporter, which may be
 * NULL. Sets the byte in @names that stands for its function.
 */
static ALWAYS_INLINE void pairing_follow(const struct pairing_step *step, struct event *event,
					 size_t at, uint64_t ordinal, struct reporter *reporter,
					 uint8_t names[NAME_FILTER_BITS])
{
	if (event->flags & EVENT_WHOLE_CALL)
		count_whole_call(step, event);
	if (event->kind == EVENT_INSTANT) {
		event->depth = (uint16_t)step->track->stack.count;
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
		pairing_gap(COPY(step), event, at);
		report_event(reporter, event, EVENT_LOST, ordinal);
	}
}
