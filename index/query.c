#include "index/query.h"

#include "index/decoder.h"

#define NOTED_STACKS 64
#define NOTED_ENDS 512

/* Each table is a cache with one place for a key. A note's `slice` is one more than its number. */
struct cursor_notes {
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

struct cursor_reader {
	struct decoder decoder;
	struct slice slice;
};

void cursor_keep_notes(struct cursor *cursor)
{
	cursor->notes = xcalloc(1, sizeof(*cursor->notes));
}

void cursor_read_alone(struct cursor *cursor)
{
	cursor_release(cursor);
	cursor->reader = xcalloc(1, sizeof(*cursor->reader));
	decoder_init(&cursor->reader->decoder, cursor->index);
}

void cursor_free(struct cursor *cursor)
{
	cursor_release(cursor);
	for (size_t i = 0; cursor->notes && i < NOTED_STACKS; i++)
		free(cursor->notes->stacks[i].stack.items);
	if (cursor->reader) {
		decoder_free(&cursor->reader->decoder);
		slice_free(&cursor->reader->slice);
	}
	free(cursor->notes);
	free(cursor->reader);
}

static const struct slice *hold_slice(struct cursor *cursor, uint64_t number)
{
	if (cursor->slice && cursor->slice_number == number)
		return cursor->slice;
	cursor_release(cursor);
	if (cursor->reader)
		decoder_read(&cursor->reader->decoder, number, &cursor->reader->slice);
	cursor->slice =
		cursor->reader ? &cursor->reader->slice : index_slice(cursor->index, number);
	cursor->slice_number = number;
	return cursor->slice;
}

static bool holds(const struct slice *slice, uint64_t ordinal)
{
	return slice && ordinal - slice->first < slice->events.count;
}

static uint64_t slice_of(const struct cursor *cursor, uint64_t ordinal)
{
	if (holds(cursor->slice, ordinal))
		return cursor->slice_number;
	return index_locate(cursor->index, KEY_ORDINAL, (int64_t)ordinal);
}

const struct event *cursor_get(struct cursor *cursor, uint64_t ordinal)
{
	const uint64_t number = slice_of(cursor, ordinal);

	if (number == SLICE_NONE || !holds(hold_slice(cursor, number), ordinal))
		return NULL;
	return &cursor->slice->events.items[ordinal - cursor->slice->first];
}

void cursor_release(struct cursor *cursor)
{
	if (!cursor->reader)
		index_release_slice(cursor->index, cursor->slice);
	cursor->slice = NULL;
}

int64_t time_at(struct index *index, uint64_t ordinal)
{
	struct cursor cursor = { .index = index };
	const struct event *event = cursor_get(&cursor, ordinal);
	const int64_t time = event ? event->time : TIME_NONE;

	cursor_release(&cursor);
	return time;
}

int64_t time_between(struct index *index, uint64_t from, uint64_t to)
{
	to = MIN(to, index_progress(index).events);
	return from < to ? time_at(index, to - 1) - time_at(index, from) : 0;
}

uint64_t cursor_frame(struct cursor *cursor, uint64_t ordinal)
{
	const struct event *event = cursor_get(cursor, ordinal);

	if (!event)
		return 0;

	uint64_t frame = cursor->slice->first_frame;

	for (const struct event *earlier = cursor->slice->events.items; earlier < event; earlier++)
		frame += earlier->role == ROLE_FRAME_END;
	return frame;
}

uint64_t find_time(struct cursor *cursor, int64_t time)
{
	const uint64_t number = index_locate(cursor->index, KEY_TIME, time);

	if (number == SLICE_NONE)
		return ORDINAL_NONE;

	const struct slice *slice = hold_slice(cursor, number);
	size_t at = 0;

	while (at + 1 < slice->events.count && slice->events.items[at].time < time)
		at++;
	return slice->first + at;
}

uint64_t find_frame_end(struct cursor *cursor, uint64_t frame)
{
	const uint64_t number = index_locate(cursor->index, KEY_FRAME, (int64_t)frame);

	if (number == SLICE_NONE)
		return ORDINAL_NONE;

	const struct slice *slice = hold_slice(cursor, number);
	uint64_t current = slice->first_frame;

	for (size_t at = 0; at < slice->events.count; at++) {
		if (slice->events.items[at].role == ROLE_FRAME_END && current++ == frame)
			return slice->first + at;
	}
	return ORDINAL_NONE;
}

struct searching {
	struct cursor *cursor;
	const struct event_search *search;
	uint64_t from, to, found;
	bool backward;
};

static bool search_slice(struct searching *searching, uint64_t number)
{
	const struct slice *slice = hold_slice(searching->cursor, number);
	const uint64_t from = MAX(searching->from, slice->first);
	const uint64_t to = MIN(searching->to, slice->first + slice->events.count);

	for (uint64_t step = 0; from + step < to; step++) {
		const uint64_t ordinal = searching->backward ? to - 1 - step : from + step;

		if (searching->search->matches(searching->search,
					       &slice->events.items[ordinal - slice->first])) {
			searching->found = ordinal;
			return true;
		}
	}
	return false;
}

static enum walk_step search_node(void *context, const struct visit *visit)
{
	struct searching *searching = context;

	if (!searching->search->possible(searching->search, visit))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;
	return search_slice(searching, visit->slice) ? WALK_STOP : WALK_OVER;
}

uint64_t find_event(struct cursor *cursor, const struct event_search *search, uint64_t from,
		    uint64_t to, bool backward)
{
	struct searching searching = { cursor, search, from, to, ORDINAL_NONE, backward };

	if (from >= to)
		return ORDINAL_NONE;
	if (holds(cursor->slice, backward ? to - 1 : from) &&
	    search_slice(&searching, cursor->slice_number))
		return searching.found;
	to = MIN(to, index_progress(cursor->index).events);
	if (from < to)
		index_walk(cursor->index, slice_of(cursor, from), slice_of(cursor, to - 1) + 1,
			   backward, search_node, &searching);
	return searching.found;
}

struct number_search {
	struct event_search search;
	uint64_t least, greatest;
};

static bool may_hold_number(const struct event_search *search, const struct visit *visit)
{
	const struct number_search *wanted =
		CONTAINER_OF(search, const struct number_search, search);

	return visit->summary->least_number <= wanted->greatest &&
	       visit->summary->greatest_number >= wanted->least;
}

static bool has_number(const struct event_search *search, const struct event *event)
{
	const struct number_search *wanted =
		CONTAINER_OF(search, const struct number_search, search);

	return event->extra >= wanted->least && event->extra <= wanted->greatest;
}

uint64_t find_number(struct cursor *cursor, uint64_t number)
{
	const struct index_progress progress = index_progress(cursor->index);
	struct number_search wanted = { { .possible = may_hold_number, .matches = has_number },
					number,
					number };

	if (!index_set(cursor->index)->numbered)
		return number < progress.events ? number : ORDINAL_NONE;

	const uint64_t exact = find_event(cursor, &wanted.search, 0, ORDINAL_NONE, false);

	if (exact != ORDINAL_NONE || !progress.complete)
		return exact;
	wanted.greatest = UINT64_MAX;
	return find_event(cursor, &wanted.search, 0, ORDINAL_NONE, false);
}

static bool may_hold_task(const struct event_search *search, const struct visit *visit)
{
	const struct task_summary *task = visit_task(visit, search->task);

	return task && task->events && task->least <= search->depth;
}

static bool is_of_task(const struct event_search *search, const struct event *event)
{
	return event->task == search->task && event->depth <= search->depth;
}

uint64_t find_in_task(struct cursor *cursor, uint32_t task, uint32_t depth, uint64_t from,
		      uint64_t to, bool backward)
{
	return find_event(cursor, &(struct event_search){ may_hold_task, is_of_task, task, depth },
			  from, to, backward);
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

/* Fills the empty @stack for the start of the cursor's slice. */
static void find_stack_at_start(const struct cursor *cursor, uint32_t task, struct stack *stack)
{
	const uint64_t number = cursor->slice_number;
	struct stack_note *note =
		cursor->notes ? &cursor->notes->stacks[(number + task * 7ULL) % NOTED_STACKS]
			      : NULL;

	if (note && (note->slice != number + 1 || note->task != task)) {
		*note = (struct stack_note){ number + 1,
					     task,
					     { note->stack.items, 0, note->stack.capacity } };
		index_walk(cursor->index, 0, number, false, apply_to_stack,
			   &(struct stack_search){ task, &note->stack });
	}
	for (size_t i = 0; note && i < note->stack.count; i++)
		*ARRAY_ADD(stack) = note->stack.items[i];
	if (!note)
		index_walk(cursor->index, 0, number, false, apply_to_stack,
			   &(struct stack_search){ task, stack });
}

void find_stack(struct cursor *cursor, uint32_t task, uint64_t ordinal, struct stack *stack)
{
	stack->count = 0;
	if (!cursor_get(cursor, ordinal))
		return;

	const struct slice *slice = cursor->slice;

	find_stack_at_start(cursor, task, stack);
	for (uint64_t at = slice->first; at < ordinal; at++) {
		if (slice->events.items[at - slice->first].task == task)
			stack_follow(stack, &slice->events.items[at - slice->first], at);
	}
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

/* find_end_from() through the cursor's notes. */
static bool recall_end(const struct cursor *cursor, uint64_t number, uint32_t task, uint32_t depth,
		       struct call_end *end)
{
	struct end_note *note =
		cursor->notes
			? &cursor->notes->ends[(number * 31 + task * 61ULL + depth) % NOTED_ENDS]
			: NULL;

	if (note && note->slice == number + 1 && note->task == task && note->depth == depth) {
		*end = note->end;
		return true;
	}
	if (!find_end_from(cursor->index, number, task, depth, end))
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
 * Where in the cursor's slice the call that is open at @depth after the event @at began, or first
 * showed; SIZE_MAX if that was in an earlier slice.
 */
static size_t find_opening(const struct cursor *cursor, uint32_t task, uint32_t depth, size_t at)
{
	size_t opening = SIZE_MAX;

	for (at++; at--;) {
		const struct event *event = &cursor->slice->events.items[at];

		if (event->task != task)
			continue;
		if (height_after(event) <= depth)
			return opening;
		if (event->depth == depth)
			return at;
		opening = at;
	}

	const struct node *node = index_node(cursor->index, 0, cursor->slice_number);
	struct summary room = { 0 };
	const struct task_summary *summary = node_read_task(node, task, &room);

	if (!summary || summary->before > depth)
		opening = SIZE_MAX;
	summary_free(&room);
	index_release_node(cursor->index, node);
	return opening;
}

bool find_call_end(struct cursor *cursor, uint32_t task, uint32_t depth, uint64_t ordinal,
		   struct call_end *end)
{
	if (!cursor_get(cursor, ordinal))
		return false;

	const struct slice *slice = cursor->slice;
	const size_t opening = find_opening(cursor, task, depth, ordinal - slice->first);

	if (opening == SIZE_MAX)
		return recall_end(cursor, cursor->slice_number, task, depth, end);

	const struct event *entry = &slice->events.items[opening];
	const bool seen = entry->depth == depth;
	uint64_t descendants = 0;

	for (size_t at = opening + seen; at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];

		if (event->task != task)
			continue;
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
	return recall_end(cursor, cursor->slice_number + 1, task, depth, end);
}

uint64_t find_partner(struct cursor *cursor, uint64_t ordinal)
{
	const struct event *event = cursor_get(cursor, ordinal);

	if (!event || !event_bounds_call(event) || event->flags & EVENT_UNPAIRED)
		return ORDINAL_NONE;

	const uint32_t partner = cursor->slice->partners.items[ordinal - cursor->slice->first];
	const uint32_t task = event->task, depth = event->depth;
	struct stack stack = { 0 };
	struct call_end end;

	if (partner != PARTNER_NONE)
		return cursor->slice->first + partner;
	if (event->kind == EVENT_ENTER)
		return find_call_end(cursor, task, depth, ordinal, &end) && !end.unpaired
			       ? end.ordinal
			       : ORDINAL_NONE;
	find_stack(cursor, task, cursor->slice->first, &stack);

	const uint64_t entry = depth < stack.count ? stack.items[depth].entry : ORDINAL_NONE;

	free(stack.items);
	return entry;
}
