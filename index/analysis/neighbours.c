/* The callers and callees of one function. */
#include "index/analysis/graph.h"

struct side {
	struct neighbour_list *list;
	struct map rows; /* by function: 1 + its place */
};

struct census {
	struct call_walker walker;
	uint32_t function;
	struct side callers, callees;
};

static void add_call(struct side *side, uint32_t function, uint64_t ordinal, int64_t duration,
		     bool nested)
{
	if (!map_get(&side->rows, function)) {
		*ARRAY_ADD(side->list) =
			(struct neighbour){ .function = function, .example = ordinal };
		map_set(&side->rows, function, side->list->count);
	}

	struct neighbour *row = &side->list->items[map_get(&side->rows, function) - 1];

	row->calls++;
	row->total += nested ? 0 : duration;
	if (duration > row->longest) {
		row->longest = duration;
		row->example = ordinal;
	}
}

static void note_caller(struct call_walker *walker, uint32_t task, struct call *call,
			const struct call *parent, const struct event *event)
{
	(void)walker;
	(void)task;
	(void)event;
	call->tag = parent ? parent->function : 0;
}

static void count_edge(struct census *census, uint32_t caller, uint32_t callee, uint64_t ordinal,
		       int64_t duration, bool nested)
{
	if (callee == census->function)
		add_call(&census->callers, caller, ordinal, duration, nested);
	if (caller == census->function)
		add_call(&census->callees, callee, ordinal, duration, nested);
}

/* As in the report, time inside a call of the same function is not counted again. */
static void count_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	(void)task;
	(void)event;
	if (call->selected)
		count_edge(CONTAINER_OF(walker, struct census, walker), call->tag, call->function,
			   call->entry, walker->set->clock == CLOCK_KIND_NONE ? 0 : call->duration,
			   call->recursive);
}

static void count_event(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			const struct call *parent)
{
	struct census *census = CONTAINER_OF(walker, struct census, walker);

	if (!event_bounds_call(event) &&
	    (event->flags & EVENT_WHOLE_CALL || event->name == census->function))
		count_edge(census, parent ? parent->function : 0, event->name, ordinal, 0, false);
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
		.function = function,
		.callers.list = &neighbours->callers,
		.callees.list = &neighbours->callees,
	};
	const bool finished = scan_calls(index, selection, &census.walker, job);

	finish_side(&census.callers);
	finish_side(&census.callees);
	call_walker_free(&census.walker);
	return finished;
}

void neighbours_free(struct neighbours *neighbours)
{
	free(neighbours->callers.items);
	free(neighbours->callees.items);
	*neighbours = (struct neighbours){ 0 };
}
