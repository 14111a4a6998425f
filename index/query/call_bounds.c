/* The questions of query.h that are about calls: stacks, ends and partners. */
#include "index/query/event_reader.h"

#define NOTED_STACKS 64
#define NOTED_ENDS 512
#define NOTED_RUNS 32
/* A run of ends reaches this far from the depth that was asked for. */
#define RUN_OUTWARD 512
#define RUN_INWARD 4096
#define DEEP_STACK 1024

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
	/* In a deep recursion one node ends thousands of calls, and is too long to read for each.
	 */
	struct end_run {
		uint64_t slice;
		uint32_t task, depth;	     /* of the first */
		ARRAY(struct call_end) ends; /* outermost first */
	} runs[NOTED_RUNS];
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

/* Frees the deep stacks that are not of the slice @number or next to it. */
static void drop_far_stacks(struct event_reader_notes *notes, uint64_t number)
{
	for (struct stack_note *note = notes->stacks; note < notes->stacks + NOTED_STACKS; note++) {
		if (note->stack.capacity > DEEP_STACK &&
		    (note->slice < number || note->slice > number + 2)) {
			free(note->stack.items);
			*note = (struct stack_note){ 0 };
		}
	}
}

const struct stack *recall_stack(const struct event_reader *reader, uint64_t number, uint32_t task,
				 struct stack *room)
{
	if (reader->notes) {
		struct stack_note *note =
			&reader->notes->stacks[(number + task * 7ULL) % NOTED_STACKS];

		if (note->slice == number + 1 && note->task == task)
			return &note->stack;
		drop_far_stacks(reader->notes, number);
		note->slice = number + 1;
		note->task = task;
		note->stack.count = 0;
		room = &note->stack;
	}
	index_walk(reader->index, 0, number, false, apply_to_stack,
		   &(struct stack_search){ task, room });
	return room;
}

void find_stack(struct event_reader *reader, uint32_t task, uint64_t ordinal, struct stack *stack)
{
	stack->count = 0;
	if (!event_at(reader, ordinal))
		return;

	const struct slice *slice = reader->slice;
	const struct stack *start = recall_stack(reader, reader->slice_number, task, stack);

	for (size_t i = 0; start != stack && i < start->count; i++)
		*ARRAY_ADD(stack) = start->items[i];
	for (size_t at = 0;
	     (at = next_place(reader->places, slice, task, at)) < ordinal - slice->first; at++)
		stack_follow(stack, &slice->events.items[at], slice->first + at);
}

struct end_search {
	uint32_t task, depth;
	struct call_end *end;
	uint64_t slice;	     /* at whose start the call is open */
	struct end_run *run; /* takes the ends of the calls around and within it; or NULL */
	uint32_t lasting;    /* calls from this depth up ended in the nodes passed so far */
};

static void note_run(const struct end_search *search, const struct task_summary *task,
		     const struct summary *summary)
{
	struct end_run *run = search->run;
	const uint32_t stop = MIN(MIN(search->lasting, task->before), search->depth + RUN_INWARD);

	run->slice = search->slice + 1;
	run->task = search->task;
	run->depth = MAX(task->least, search->depth - MIN(search->depth, RUN_OUTWARD));
	run->ends.count = 0;
	for (uint32_t depth = run->depth; depth < stop; depth++)
		*ARRAY_ADD(&run->ends) =
			summary->closed.items[task->closed_at + task->before - 1 - depth];
}

static enum walk_step look_for_end(void *context, const struct visit *visit)
{
	struct end_search *search = context;
	const struct task_summary *task = visit_task(visit, search->task);

	if (!task)
		return WALK_OVER;
	if (task->least > search->depth || task->before <= search->depth) {
		search->lasting = MIN(search->lasting, task->least);
		return WALK_OVER;
	}
	if (search->run)
		note_run(search, task, visit->summary);
	*search->end =
		visit->summary->closed.items[task->closed_at + task->before - 1 - search->depth];
	return WALK_STOP;
}

/* For a call that is open at the start of slice @number. */
static bool find_end_from(struct index *index, uint64_t number, uint32_t task, uint32_t depth,
			  struct call_end *end, struct end_run *run)
{
	return index_walk(index, number, index_progress(index).slices, false, look_for_end,
			  &(struct end_search){ task, depth, end, number, run, UINT32_MAX }) !=
	       SLICE_NONE;
}

bool find_end_after(struct index *index, uint64_t number, uint32_t task, uint32_t depth,
		    struct call_end *end)
{
	return find_end_from(index, number + 1, task, depth, end, NULL);
}

bool recall_end(const struct event_reader *reader, uint64_t number, uint32_t task, uint32_t depth,
		struct call_end *end)
{
	struct end_note *note =
		reader->notes
			? &reader->notes->ends[(number * 31 + task * 61ULL + depth) % NOTED_ENDS]
			: NULL;
	struct end_run *run = note ? &reader->notes->runs[task % NOTED_RUNS] : NULL;

	if (run && run->slice == number + 1 && run->task == task &&
	    depth - run->depth < run->ends.count) {
		*end = run->ends.items[depth - run->depth];
		return true;
	}
	if (note && note->slice == number + 1 && note->task == task && note->depth == depth) {
		*end = note->end;
		return true;
	}
	if (!find_end_from(reader->index, number, task, depth, end, run))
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

	if (seen && entry->kind == EVENT_ENTER && slice->partners.items[opening] == PARTNER_NONE)
		return recall_end(reader, reader->slice_number + 1, task, depth, end);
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
	struct stack room = { 0 };
	struct call_end end;

	if (partner != PARTNER_NONE)
		return reader->slice->first + partner;
	if (event->kind == EVENT_ENTER)
		return find_call_end(reader, task, depth, ordinal, &end) && !end.unpaired
			       ? end.ordinal
			       : ORDINAL_NONE;

	const struct stack *stack = recall_stack(reader, reader->slice_number, task, &room);
	const uint64_t entry = depth < stack->count ? stack->items[depth].entry : ORDINAL_NONE;

	free(room.items);
	return entry;
}

void event_reader_free(struct event_reader *reader)
{
	event_reader_release(reader);
	event_reader_drop_decoder(reader);
	for (size_t i = 0; reader->notes && i < NOTED_STACKS; i++)
		free(reader->notes->stacks[i].stack.items);
	for (size_t i = 0; reader->notes && i < NOTED_RUNS; i++)
		free(reader->notes->runs[i].ends.items);
	free(reader->notes);
	task_places_free(reader->places);
	reader->notes = NULL;
	reader->places = NULL;
}
