/* The callers and callees of one function. */
#include "index/analysis/graph.h"

struct side {
	struct neighbour_list *list;
	struct map rows; /* by function: 1 + its place */
};

struct census {
	struct call_walker walker;
	struct profile_visitor visitor;
	uint32_t function;
	struct side callers, callees;
	/* For samples, `counted` holds 1 + the ordinal of the last on each edge. */
	/* Both hold 1 + the time counted for an edge in a task: so far, and when an open call
	 * began. */
	struct map counted;
	struct map counted_before; /* by the call's entry */
};

static void add_call(struct side *side, uint32_t function, uint64_t ordinal, int64_t duration,
		     int64_t new_time)
{
	if (!map_get(&side->rows, function)) {
		*ARRAY_ADD(side->list) =
			(struct neighbour){ .function = function, .example = ordinal };
		map_set(&side->rows, function, side->list->count);
	}

	struct neighbour *row = &side->list->items[map_get(&side->rows, function) - 1];

	row->calls++;
	weight_add(&row->total, new_time);
	if (duration > row->longest) {
		row->longest = duration;
		row->example = ordinal;
	}
}

/* The key in `counted` of @call's edge, or 0 if the function is at neither end of it. */
static uint64_t edge_key(const struct census *census, uint32_t task, const struct call *call)
{
	const bool is_callee = call->function == census->function;

	if (!is_callee && call->tag != census->function)
		return 0;
	return ((uint64_t)task + 1) << 33 | (uint64_t)is_callee << 32 |
	       (is_callee ? call->tag : call->function);
}

static void note_caller(struct call_walker *walker, uint32_t task, struct call *call,
			const struct call *parent, const struct event *event)
{
	struct census *census = CONTAINER_OF(walker, struct census, walker);

	(void)event;
	call->tag = parent ? parent->function : 0;

	const uint64_t key = edge_key(census, task, call);

	if (key)
		map_set(&census->counted_before, call->entry,
			MAX(map_get(&census->counted, key), 1));
}

static void count_edge(struct census *census, uint32_t caller, uint32_t callee, uint64_t ordinal,
		       int64_t duration, int64_t new_time)
{
	if (callee == census->function)
		add_call(&census->callers, caller, ordinal, duration, new_time);
	if (caller == census->function)
		add_call(&census->callees, callee, ordinal, duration, new_time);
}

/* In a recursion, time inside another call from the same caller to the same callee counts once. */
static void count_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	struct census *census = CONTAINER_OF(walker, struct census, walker);
	const uint64_t key = edge_key(census, task, call);

	(void)event;
	if (!key)
		return;

	const int64_t duration = !trace_set_has_durations(walker->set) ? 0 : call->duration;
	const uint64_t before = map_get(&census->counted_before, call->entry);
	const int64_t inside = (int64_t)(MAX(map_get(&census->counted, key), 1) - before);

	map_remove(&census->counted_before, call->entry);
	if (!call->selected)
		return;
	map_set(&census->counted, key, MAX(before + (uint64_t)duration, 1));
	count_edge(census, call->tag, call->function, call->entry, duration, duration - inside);
}

static void count_event(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			const struct call *parent)
{
	struct census *census = CONTAINER_OF(walker, struct census, walker);

	if (!event_bounds_call(event) &&
	    (event->flags & EVENT_WHOLE_CALL || event->name == census->function))
		count_edge(census, parent ? parent->function : 0, event->name, ordinal, 0, 0);
}

/* In a recursion, a sample counts once for each caller and callee. */
static bool count_sample(struct profile_visitor *visitor, const struct event *event,
			 uint64_t ordinal, const struct stack_sample *sample)
{
	struct census *census = CONTAINER_OF(visitor, struct census, visitor);
	const uint32_t *functions = sample->functions.items;

	(void)event;
	for (size_t at = 0; at < sample->functions.count; at++) {
		const uint32_t caller = at ? functions[at - 1] : 0;
		const uint64_t key = (uint64_t)caller << 32 | functions[at];

		if ((caller != census->function && functions[at] != census->function) ||
		    map_get(&census->counted, key) == ordinal + 1)
			continue;
		map_set(&census->counted, key, ordinal + 1);
		count_edge(census, caller, functions[at], ordinal, 0, sample->weight);
	}
	return true;
}

static int compare_neighbours(const void *a, const void *b)
{
	const struct neighbour *left = a, *right = b;

	if (left->total != right->total)
		return left->total > right->total ? -1 : 1;
	if (left->calls != right->calls)
		return left->calls > right->calls ? -1 : 1;
	return COMPARE(left->example, right->example);
}

static void finish_side(struct side *side)
{
	sort_items(side->list->items, side->list->count, sizeof(struct neighbour),
		   compare_neighbours);
	map_free(&side->rows);
}

bool neighbours_gather(struct neighbours *neighbours, struct index *index,
		       const struct selection *selection, uint32_t function, struct job *job)
{
	static const struct call_handlers handlers = { note_caller, count_call, count_event,
						       .ignores_payloads = true };
	struct census census = {
		.walker = { .set = index_set(index), .handlers = &handlers },
		.visitor = { count_sample },
		.function = function,
		.callers.list = &neighbours->callers,
		.callees.list = &neighbours->callees,
	};
	const bool finished =
		profile_choose(&neighbours->profile, index, selection, job)
			? profile_walk(&neighbours->profile, index, selection, &census.visitor, job)
			: scan_calls(index, selection, &census.walker, job);

	finish_side(&census.callers);
	finish_side(&census.callees);
	map_free(&census.counted);
	map_free(&census.counted_before);
	call_walker_free(&census.walker);
	return finished;
}

void neighbours_free(struct neighbours *neighbours)
{
	free(neighbours->callers.items);
	free(neighbours->callees.items);
	*neighbours = (struct neighbours){ 0 };
}
