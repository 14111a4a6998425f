#include "index/select/call_facts.h"

#include "index/query/event_reader.h"
#include "index/select/kept_time.h"

#define PARENT_NONE UINT32_MAX

struct call_link {
	uint32_t parent;      /* the innermost call around the event that is entered in the slice */
	uint32_t kept_parent; /* the innermost of those that the cuts keep */
	uint16_t least;	      /* depth of its task in the slice, up to this event */
	int64_t children; /* of an entry: the time in its kept calls, as far as the slice has them
			   */
};

struct call_fact_cache {
	struct event_reader reader; /* for its notes; it holds no slice */
	const struct slice *slice;
	uint64_t number; /* of the slice, or SLICE_NONE until it is needed */
	bool is_linked;
	ARRAY(struct call_link) links; /* by event */
	struct map last_events;	       /* by task: 1 + its place, while linking */
	struct map outer_functions; /* by task and depth: 1 + the function open before the slice */
	struct wait_reader *waits;
	/* Each is NULL without cuts; the second also if they keep all inside a kept call. */
	struct cutter *cutter;
	struct kept_timer *timer;
};

/* The two ends of a call. The last is not an exit if the call was abandoned. */
struct call_ends {
	struct instant start, end;
	int64_t duration;
};

struct call_fact_cache *call_facts_new(struct index *index, const struct cuts *cuts)
{
	struct call_fact_cache *facts = xcalloc(1, sizeof(*facts));

	facts->reader.index = index;
	event_reader_keep_notes(&facts->reader);
	facts->cutter = cuts ? cutter_new(cuts, index) : NULL;
	facts->timer = kept_timer_new(cuts, index);
	return facts;
}

void call_facts_free(struct call_fact_cache *facts)
{
	if (!facts)
		return;
	event_reader_free(&facts->reader);
	free(facts->links.items);
	map_free(&facts->last_events);
	map_free(&facts->outer_functions);
	wait_reader_free(facts->waits);
	cutter_free(facts->cutter);
	kept_timer_free(facts->timer);
	free(facts);
}

void call_facts_enter(struct call_fact_cache *facts, const struct slice *slice)
{
	facts->slice = slice;
	facts->number = SLICE_NONE;
	facts->is_linked = false;
	if (facts->waits)
		wait_reader_enter(facts->waits, slice);
}

static bool locate_slice(struct call_fact_cache *facts)
{
	if (facts->number == SLICE_NONE)
		facts->number = index_locate(facts->reader.index, KEY_ORDINAL,
					     (int64_t)facts->slice->first);
	return facts->number != SLICE_NONE;
}

/* The call of @task that is open at @depth when the slice starts, if its entry is in the trace. */
static bool find_outer_frame(struct call_fact_cache *facts, uint32_t task, uint32_t depth,
			     struct stack_frame *frame)
{
	const struct stack *stack =
		locate_slice(facts) ? recall_stack(&facts->reader, facts->number, task, NULL)
				    : NULL;

	if (!stack || depth >= stack->count)
		return false;
	*frame = stack->items[depth];
	return !(frame->flags & STACK_FRAME_UNSEEN);
}

/* How the call ends whose entry or exit is @event, and whose other end is in another slice. */
static bool find_outer_end(struct call_fact_cache *facts, const struct event *event,
			   struct call_end *end)
{
	return locate_slice(facts) &&
	       recall_end(&facts->reader, facts->number + (event->kind == EVENT_ENTER), event->task,
			  event->depth, end);
}

/* The link of @event, given the place of its task's previous one. @kept is NULL without cuts. */
static struct call_link link_after(const struct call_fact_cache *facts, const struct event *event,
				   uint32_t last, const uint8_t *kept)
{
	const struct event *events = facts->slice->events.items;
	const struct call_link *links = facts->links.items;
	uint32_t parent = events[last].kind == EVENT_ENTER ? last : links[last].parent;

	while (parent != PARENT_NONE && events[parent].depth >= event->depth)
		parent = links[parent].parent;

	const bool is_cut = kept && parent != PARENT_NONE && !kept[parent];

	return (struct call_link){ parent, is_cut ? links[parent].kept_parent : parent,
				   MIN(links[last].least, event->depth), 0 };
}

static void link_calls(struct call_fact_cache *facts)
{
	const struct event *events = facts->slice->events.items;
	const size_t count = facts->slice->events.count;
	const uint8_t *kept =
		facts->cutter ? cutter_apply(facts->cutter, facts->slice)->kept.items : NULL;

	facts->is_linked = true;
	ARRAY_RESERVE(&facts->links, count);
	map_clear(&facts->last_events);
	map_clear(&facts->outer_functions);
	for (size_t at = 0, last = 0; at < count; last = ++at) {
		const struct event *event = &events[at];

		if (at && event->task != event[-1].task) {
			map_set(&facts->last_events, event[-1].task, at);
			last = map_get(&facts->last_events, event->task);
		}

		facts->links.items[at] =
			last ? link_after(facts, event, (uint32_t)last - 1, kept)
			     : (struct call_link){ PARENT_NONE, PARENT_NONE, event->depth, 0 };

		const uint32_t parent = facts->links.items[at].kept_parent;

		if (parent != PARENT_NONE && event->kind == EVENT_ENTER && event->duration > 0 &&
		    (!kept || kept[at])) {
			int64_t *sum = &facts->links.items[parent].children;

			*sum = (int64_t)((uint64_t)*sum + (uint64_t)event->duration);
		}
	}
}

static const struct call_link *link_at(struct call_fact_cache *facts, size_t at)
{
	if (!facts->is_linked)
		link_calls(facts);
	return &facts->links.items[at];
}

/* The innermost kept function among the first @depth calls of @task when the slice starts, or 0. */
static uint32_t find_kept_outer_function(struct call_fact_cache *facts, uint32_t task,
					 uint32_t depth)
{
	const struct stack *open = locate_slice(facts)
					   ? recall_stack(&facts->reader, facts->number, task, NULL)
					   : NULL;
	struct stack stack = { 0 };

	for (size_t i = 0; open && i < MIN(open->count, depth); i++)
		*ARRAY_ADD(&stack) = open->items[i];
	cutter_trim_stack(facts->cutter, NULL, task, &stack);

	const uint32_t function = stack.count ? stack.items[stack.count - 1].function : 0;

	free(stack.items);
	return function;
}

static uint32_t kept_caller(struct call_fact_cache *facts, size_t at)
{
	const struct event *events = facts->slice->events.items;
	const struct call_link *link = link_at(facts, at);
	const uint64_t key = (uint64_t)events[at].task << 16 | link->least;

	if (link->kept_parent != PARENT_NONE)
		return events[link->kept_parent].function;
	if (!map_get(&facts->outer_functions, key))
		map_set(&facts->outer_functions, key,
			find_kept_outer_function(facts, events[at].task, link->least) + 1ULL);
	return (uint32_t)(map_get(&facts->outer_functions, key) - 1);
}

static uint32_t direct_caller(struct call_fact_cache *facts, size_t at)
{
	const struct event *events = facts->slice->events.items, *event = &events[at];
	const uint32_t parent = link_at(facts, at)->parent;
	const uint64_t key = (uint64_t)event->task << 16 | event->depth;
	struct stack_frame frame;

	if (parent != PARENT_NONE)
		return events[parent].depth + 1 == event->depth ? events[parent].function : 0;
	/* Deeper than the least, it is inside calls whose entries were not recorded. */
	if (!event->depth || event->depth > link_at(facts, at)->least)
		return 0;
	if (!map_get(&facts->outer_functions, key))
		map_set(&facts->outer_functions, key,
			find_outer_frame(facts, event->task, event->depth - 1U, &frame)
				? frame.function + 1ULL
				: 1);
	return (uint32_t)(map_get(&facts->outer_functions, key) - 1);
}

uint32_t call_caller(struct call_fact_cache *facts, size_t at)
{
	return facts->cutter ? kept_caller(facts, at) : direct_caller(facts, at);
}

static bool find_ends(struct call_fact_cache *facts, size_t at, struct call_ends *ends)
{
	const struct slice *slice = facts->slice;
	const struct event *event = &slice->events.items[at];
	const uint32_t partner = slice->partners.items[at];
	const struct instant here = { slice->first + at, event->time };
	struct instant there;
	struct stack_frame frame;
	struct call_end end;

	ends->duration = event->duration;
	if (event->kind == EVENT_EXIT && event->flags & EVENT_UNPAIRED)
		return false;
	if (partner != PARTNER_NONE) {
		there = (struct instant){ slice->first + partner,
					  slice->events.items[partner].time };
	} else if (event->kind == EVENT_EXIT) {
		if (!find_outer_frame(facts, event->task, event->depth, &frame))
			return false;
		there = (struct instant){ frame.entry, frame.start };
	} else {
		if (!find_outer_end(facts, event, &end))
			return false;
		there = (struct instant){ end.ordinal, end.time };
		ends->duration = end.duration;
	}
	ends->start = event->kind == EVENT_ENTER ? here : there;
	ends->end = event->kind == EVENT_ENTER ? there : here;
	return true;
}

uint64_t call_other_end(struct call_fact_cache *facts, size_t at)
{
	const struct event *event = &facts->slice->events.items[at];
	struct call_ends ends;
	struct call_end end;

	if (event->flags & EVENT_UNPAIRED)
		return ORDINAL_NONE;
	if (event->kind == EVENT_ENTER && facts->slice->partners.items[at] == PARTNER_NONE)
		return find_outer_end(facts, event, &end) && !end.unpaired ? end.ordinal
									   : ORDINAL_NONE;
	if (!find_ends(facts, at, &ends))
		return ORDINAL_NONE;
	return event->kind == EVENT_ENTER ? ends.end.ordinal : ends.start.ordinal;
}

int64_t call_duration(struct call_fact_cache *facts, size_t at)
{
	const struct event *event = &facts->slice->events.items[at];
	struct call_end end;

	if (event->kind == EVENT_EXIT || event->duration >= 0)
		return event->duration;
	return find_outer_end(facts, event, &end) ? end.duration : DURATION_UNKNOWN;
}

int64_t call_self_time(struct call_fact_cache *facts, size_t at)
{
	const struct event *event = &facts->slice->events.items[at];
	const uint32_t partner = facts->slice->partners.items[at];
	struct call_end end = { .duration = event->duration };
	struct call_ends ends;

	if (event->kind == EVENT_EXIT && event->flags & EVENT_UNPAIRED)
		return DURATION_UNKNOWN;
	if (partner != PARTNER_NONE)
		end.children = link_at(facts, MIN(at, partner))->children;
	else if (!find_outer_end(facts, event, &end))
		return DURATION_UNKNOWN;
	/* The index knows the time in all of a long call's children, but not in the kept ones. */
	if (partner == PARTNER_NONE && facts->timer && end.children > 0)
		end.children = find_ends(facts, at, &ends)
				       ? kept_timer_sum(facts->timer, event->task,
							ends.start.ordinal, ends.end.ordinal)
				       : DURATION_UNKNOWN;
	if (end.duration < 0 || end.children < 0)
		return DURATION_UNKNOWN;
	return MAX(end.duration - end.children, 0);
}

bool call_time_split(struct call_fact_cache *facts, size_t at, struct time_split *split)
{
	const struct event *event = &facts->slice->events.items[at];
	struct call_ends ends;

	if (!facts->waits) {
		facts->waits = wait_reader_new(facts->reader.index);
		wait_reader_enter(facts->waits, facts->slice);
	}
	if (!wait_reader_knows(facts->waits, event->task) || !find_ends(facts, at, &ends))
		return false;

	const struct wait_mark start = wait_reader_mark(facts->waits, event->task, ends.start);
	const struct wait_mark end = wait_reader_mark(facts->waits, event->task, ends.end);

	return time_split_between(&start, &end, ends.duration, event->flags & EVENT_WAIT, split);
}
