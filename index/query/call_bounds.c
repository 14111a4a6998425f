/* The questions of query.h that are about calls: stacks, ends and partners. */
#include "index/query/event_reader.h"

#define NOTED_STACKS 64
#define NOTED_ENDS 512

/* Each table is a cache with one place for a key. A note's `slice` is one more than its number. */
struct event_reader_notes {
	struct stack_note {
		uint64_t slice;
		uint32_t task;
		struct stack stack; /* at the slice's start */
	} stacks[NOTED_STACKS];
	struct end_note {
		uint64_t slice;
		uint32_t task, depth;
		struct call_end end;
	} ends[NOTED_ENDS];
};

void event_reader_keep_notes(struct event_reader *reader)
{
	reader->notes = xcalloc(1, sizeof(*reader->notes));
	reader->places = xcalloc(1, sizeof(*reader->places));
}

struct stack_search {
	uint32_t task;
	struct stack *stack;
};

static enum walk_step apply_to_stack(void *context, const struct visit *visit)
{
	const struct stack_search *search = context;
	const struct task_summary *task = visit_task(visit, search->task);

	if (task)
		stack_apply(search->stack, visit->summary, task);
	return WALK_OVER;
}

/* Fills the empty @stack for the start of the reader's slice. */
static void find_stack_at_start(const struct event_reader *reader, uint32_t task,
				struct stack *stack)
{
	const uint64_t number = reader->slice_number;
	struct stack_note *note =
		reader->notes ? &reader->notes->stacks[(number + task * 7ULL) % NOTED_STACKS]
			      : NULL;

	if (note && (note->slice != number + 1 || note->task != task)) {
		*note = (struct stack_note){ number + 1,
					     task,
					     { note->stack.items, 0, note->stack.capacity } };
		index_walk(reader->index, 0, number, false, apply_to_stack,
			   &(struct stack_search){ task, &note->stack });
	}
	for (size_t i = 0; note && i < note->stack.count; i++)
		*ARRAY_ADD(stack) = note->stack.items[i];
	if (!note)
		index_walk(reader->index, 0, number, false, apply_to_stack,
			   &(struct stack_search){ task, stack });
}

void find_stack(struct event_reader *reader, uint32_t task, uint64_t ordinal, struct stack *stack)
{
	stack->count = 0;
	if (!event_at(reader, ordinal))
		return;

	const struct slice *slice = reader->slice;

	find_stack_at_start(reader, task, stack);
	for (size_t at = 0;
	     (at = next_place(reader->places, slice, task, at)) < ordinal - slice->first; at++)
		stack_follow(stack, &slice->events.items[at], slice->first + at);
}

struct end_search {
	uint32_t task, depth;
	struct call_end *end;
};

static enum walk_step look_for_end(void *context, const struct visit *visit)
{
	const struct end_search *search = context;
	const struct task_summary *task = visit_task(visit, search->task);

	if (!task || task->least > search->depth || task->before <= search->depth)
		return WALK_OVER;
	*search->end =
		visit->summary->closed.items[task->closed_at + task->before - 1 - search->depth];
	return WALK_STOP;
}

/* For a call that is open at the start of slice @number. */
static bool find_end_from(struct index *index, uint64_t number, uint32_t task, uint32_t depth,
			  struct call_end *end)
{
	return index_walk(index, number, index_progress(index).slices, false, look_for_end,
			  &(struct end_search){ task, depth, end }) != SLICE_NONE;
}

bool find_end_after(struct index *index, uint64_t number, uint32_t task, uint32_t depth,
		    struct call_end *end)
{
	return find_end_from(index, number + 1, task, depth, end);
}

/* find_end_from() through the reader's notes. */
static bool recall_end(const struct event_reader *reader, uint64_t number, uint32_t task,
		       uint32_t depth, struct call_end *end)
{
	struct end_note *note =
		reader->notes
			? &reader->notes->ends[(number * 31 + task * 61ULL + depth) % NOTED_ENDS]
			: NULL;

	if (note && note->slice == number + 1 && note->task == task && note->depth == depth) {
		*end = note->end;
		return true;
	}
	if (!find_end_from(reader->index, number, task, depth, end))
		return false;
	if (note)
		*note = (struct end_note){ number + 1, task, depth, *end };
	return true;
}

static bool counts_as_call(const struct event *event)
{
	return event->flags & EVENT_WHOLE_CALL ||
	       (event->kind == EVENT_ENTER && !(event->flags & EVENT_WAIT));
}

/* The height of its task's stack after @event. */
static uint32_t height_after(const struct event *event)
{
	return event->depth + (event->kind == EVENT_ENTER);
}

/*
 * Where in the reader's slice the call that is open at @depth after the event @at began, or first
 * showed; SIZE_MAX if that was in an earlier slice.
 */
static size_t find_opening(const struct event_reader *reader, uint32_t task, uint32_t depth,
			   size_t at)
{
	size_t opening = SIZE_MAX;

	for (at++; (at = previous_place(reader->places, reader->slice, task, at)) != PLACE_NONE;) {
		const struct event *event = &reader->slice->events.items[at];

		if (height_after(event) <= depth)
			return opening;
		if (event->depth == depth)
			return at;
		opening = at;
	}

	const struct node *node = index_node(reader->index, 0, reader->slice_number);
	struct summary room = { 0 };
	const struct task_summary *summary = node_read_task(node, task, &room);

	if (!summary || summary->before > depth)
		opening = SIZE_MAX;
	summary_free(&room);
	index_release_node(reader->index, node);
	return opening;
}

bool find_call_end(struct event_reader *reader, uint32_t task, uint32_t depth, uint64_t ordinal,
		   struct call_end *end)
{
	if (!event_at(reader, ordinal))
		return false;

	const struct slice *slice = reader->slice;
	const size_t opening = find_opening(reader, task, depth, ordinal - slice->first);

	if (opening == SIZE_MAX)
		return recall_end(reader, reader->slice_number, task, depth, end);

	const struct event *entry = &slice->events.items[opening];
	const bool seen = entry->depth == depth;
	uint64_t descendants = 0;

	for (size_t at = opening + seen;
	     (at = next_place(reader->places, slice, task, at)) != PLACE_NONE; at++) {
		const struct event *event = &slice->events.items[at];

		if (event->depth > depth) {
			descendants += counts_as_call(event);
			continue;
		}

		/* An unpaired exit is still that of a call whose entry was not seen. */
		const bool paired = event->kind == EVENT_EXIT && event->depth == depth &&
				    !(seen && entry->flags & EVENT_UNPAIRED);
		const struct event *known = paired ? event : seen ? entry : &EVENT_BLANK;

		*end = (struct call_end){ .time = event->time,
					  .duration = known->duration,
					  .ordinal = slice->first + at,
					  .descendants =
						  descendants + (paired && counts_as_call(event)),
					  .function = known->function,
					  .unpaired = !paired };
		return true;
	}
	return recall_end(reader, reader->slice_number + 1, task, depth, end);
}

uint64_t find_partner(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *event = event_at(reader, ordinal);

	if (!event || !event_bounds_call(event) || event->flags & EVENT_UNPAIRED)
		return ORDINAL_NONE;

	const uint32_t partner = reader->slice->partners.items[ordinal - reader->slice->first];
	const uint32_t task = event->task, depth = event->depth;
	struct stack stack = { 0 };
	struct call_end end;

	if (partner != PARTNER_NONE)
		return reader->slice->first + partner;
	if (event->kind == EVENT_ENTER)
		return find_call_end(reader, task, depth, ordinal, &end) && !end.unpaired
			       ? end.ordinal
			       : ORDINAL_NONE;
	find_stack(reader, task, reader->slice->first, &stack);

	const uint64_t entry = depth < stack.count ? stack.items[depth].entry : ORDINAL_NONE;

	free(stack.items);
	return entry;
}

void event_reader_free(struct event_reader *reader)
{
	event_reader_release(reader);
	event_reader_drop_decoder(reader);
	for (size_t i = 0; reader->notes && i < NOTED_STACKS; i++)
		free(reader->notes->stacks[i].stack.items);
	free(reader->notes);
	task_places_free(reader->places);
	reader->notes = NULL;
	reader->places = NULL;
}
