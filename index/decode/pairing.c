#include "index/decode/pairing.h"

#include "lib/i18n.h"

/* How many unrelated calls an exit or entry looks past for its own. */
#define SEARCH_DEPTH 4096

void pairing_note_end(const struct pairing_step *step, const struct stack_frame *frame, size_t at,
		      int64_t duration, bool paired)
{
	const struct event *event = &step->slice->events.items[at];

	step->summary->least = (uint16_t)step->track->stack.count;
	*ARRAY_ADD(&step->tracker->ends) = (struct pending_end){
		.slot = (uint32_t)(step->summary - step->tracker->summary.tasks.items) + 1,
		.end = { .time = event->time,
			 .duration = duration,
			 .ordinal = step->slice->first + at,
			 .descendants = step->track->calls - frame->calls_before,
			 .children = frame->children,
			 .function = paired && !frame->function ? event->function : frame->function,
			 .unpaired = !paired },
	};
}

static NOINLINE void abandon_frames(const struct pairing_step *step, size_t at, size_t height)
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
static void fill_skipped_levels(const struct pairing_step *step, size_t at, uint32_t level)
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

void pairing_prepare_entry(const struct pairing_step *step, size_t at)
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

bool pairing_entry_fits(const struct stack *stack, const struct event *entry)
{
	uint32_t expected;

	if (simply_nests(stack, entry))
		return true;
	if (stack->count && stack->items[stack->count - 1].flags & STACK_FRAME_WAIT)
		return false;
	return find_level(stack, entry, &expected) == stack->count && expected == entry->level;
}

void pairing_refuse_entry(const struct pairing_step *step, struct event *event, size_t at)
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

void pairing_odd_exit(const struct pairing_step *step, struct event *event, size_t at)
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

void pairing_gap(const struct pairing_step *step, struct event *event, size_t at)
{
	abandon_frames(step, at, 0);
	event->depth = 0;
	step->tracker->summary.gaps++;
	step->tracker->summary.lost_events += event->amount;
}
