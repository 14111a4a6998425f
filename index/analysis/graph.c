#include "index/analysis/graph.h"

/* The tag of a call that has no node. */
#define OFF_GRAPH UINT32_MAX

struct grapher {
	struct call_walker walker;
	struct graph *graph;
	const struct call_path *focus;
	struct map children; /* by parent and function */
	uint32_t most_depth;
	size_t most_nodes;
};

static uint64_t child_key(uint32_t parent, uint32_t function)
{
	return (uint64_t)parent << 32 | function;
}

/* The depth down to which the nodes take at most three quarters of the room. */
static uint32_t affordable_depth(const struct grapher *grapher)
{
	const struct graph *graph = grapher->graph;
	uint32_t *widths = xcalloc(LIMIT_CALL_DEPTH + 3, sizeof(*widths));
	uint32_t depth = 0;

	for (size_t i = 0; i < graph->nodes.count; i++)
		widths[graph->nodes.items[i].depth]++;
	for (size_t kept = widths[0];
	     widths[depth + 1] && kept + widths[depth + 1] <= GRAPH_MOST_NODES / 4 * 3;)
		kept += widths[++depth];
	free(widths);
	return MAX(depth, (uint32_t)grapher->focus->count + 1);
}

/* Drops the deepest levels, and renumbers the nodes and the open calls' tags. */
static void prune(struct grapher *grapher)
{
	struct graph_node *nodes = grapher->graph->nodes.items;
	uint32_t *renumbered = xcalloc(grapher->graph->nodes.count, sizeof(*renumbered));
	uint32_t kept = 1;

	grapher->most_depth = affordable_depth(grapher);
	map_clear(&grapher->children);
	for (size_t i = 1; i < grapher->graph->nodes.count; i++) {
		struct graph_node node = nodes[i];

		node.parent = renumbered[node.parent];
		renumbered[i] = node.depth > grapher->most_depth ? OFF_GRAPH : kept++;
		if (renumbered[i] != OFF_GRAPH) {
			nodes[renumbered[i]] = node;
			map_set(&grapher->children, child_key(node.parent, node.function),
				renumbered[i]);
		} else if (node.parent != OFF_GRAPH) {
			nodes[node.parent].truncated = true;
		}
	}
	grapher->graph->nodes.count = kept;
	grapher->most_nodes = MAX(GRAPH_MOST_NODES, (size_t)kept / 3 * 4);
	for (size_t task = 0; task < grapher->walker.tasks.count; task++) {
		const struct call_stack *stack = &grapher->walker.tasks.items[task];

		for (size_t i = 0; i < stack->calls.count; i++) {
			if (stack->calls.items[i].tag != OFF_GRAPH)
				stack->calls.items[i].tag = renumbered[stack->calls.items[i].tag];
		}
	}
	free(renumbered);
}

static uint32_t node_under(struct grapher *grapher, const struct call *caller, uint32_t function)
{
	if (grapher->graph->nodes.count >= grapher->most_nodes)
		prune(grapher);

	const uint32_t parent = caller ? caller->tag : GRAPH_ROOT;

	if (parent == OFF_GRAPH)
		return OFF_GRAPH;

	struct graph_node *above = &grapher->graph->nodes.items[parent];
	const uint32_t depth = above->depth;

	if (depth < grapher->focus->count && grapher->focus->items[depth] != function)
		return OFF_GRAPH;
	if (depth >= grapher->most_depth) {
		above->truncated = true;
		return OFF_GRAPH;
	}

	uint32_t node = (uint32_t)map_get(&grapher->children, child_key(parent, function));

	if (!node) {
		node = (uint32_t)grapher->graph->nodes.count;
		*ARRAY_ADD(&grapher->graph->nodes) = (struct graph_node){ .function = function,
									  .parent = parent,
									  .depth = depth + 1 };
		map_set(&grapher->children, child_key(parent, function), node);
	}
	return node;
}

static void count(struct grapher *grapher, uint32_t id, uint64_t ordinal, int64_t total,
		  int64_t self)
{
	if (id == OFF_GRAPH)
		return;

	struct graph_node *node = &grapher->graph->nodes.items[id];

	if (!node->calls++ || total > node->longest) {
		node->longest = total;
		node->example = ordinal;
	}
	node->total += total;
	node->self += self;
}

static void open_call(struct call_walker *walker, uint32_t task, struct call *call,
		      const struct call *parent, const struct event *event)
{
	(void)task;
	(void)event;
	call->tag =
		node_under(CONTAINER_OF(walker, struct grapher, walker), parent, call->function);
}

static void close_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	const bool timed = walker->set->clock != CLOCK_KIND_NONE;

	(void)task;
	(void)event;
	if (call->selected)
		count(CONTAINER_OF(walker, struct grapher, walker), call->tag, call->entry,
		      timed ? call->duration : 1, timed ? call_self(call) : 1);
}

static void add_whole_call(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			   const struct call *parent)
{
	struct grapher *grapher = CONTAINER_OF(walker, struct grapher, walker);

	if (event->flags & EVENT_WHOLE_CALL && !event_bounds_call(event))
		count(grapher, node_under(grapher, parent, event->name), ordinal, 1, 1);
}

struct graph_ranking {
	const struct graph *graph;
	const struct catalog *catalog;
};

static int compare_lightest_first(const void *a, const void *b, void *context)
{
	const struct graph_ranking *ranking = context;
	const struct graph_node *left = &ranking->graph->nodes.items[*(const uint32_t *)a];
	const struct graph_node *right = &ranking->graph->nodes.items[*(const uint32_t *)b];

	if (left->total != right->total)
		return left->total < right->total ? -1 : 1;
	return strcmp(catalog_name(ranking->catalog, right->function)->text,
		      catalog_name(ranking->catalog, left->function)->text);
}

/* Links the nodes that have, or lead to, a selected call. One that only leads there sums its
 * children. */
static void link_nodes(struct graph *graph, const struct trace_set *set)
{
	struct graph_node *nodes = graph->nodes.items;
	uint32_t *order = xcalloc(graph->nodes.count, sizeof(*order));
	bool *leads_on = xcalloc(graph->nodes.count, sizeof(*leads_on));
	size_t count = 0;

	for (uint32_t i = (uint32_t)graph->nodes.count - 1; i > GRAPH_ROOT; i--) {
		if (!nodes[i].calls && !leads_on[i] && !nodes[i].truncated)
			continue;
		order[count++] = i;
		leads_on[nodes[i].parent] = true;
		if (!nodes[nodes[i].parent].calls || set->clock == CLOCK_KIND_NONE)
			nodes[nodes[i].parent].total += nodes[i].total;
	}
	qsort_r(order, count, sizeof(*order), compare_lightest_first,
		&(struct graph_ranking){ graph, set->catalog });
	for (size_t i = 0; i < count; i++) {
		struct graph_node *parent = &nodes[nodes[order[i]].parent];

		nodes[order[i]].next_sibling = parent->first_child;
		parent->first_child = order[i];
	}
	free(order);
	free(leads_on);
}

bool graph_gather(struct graph *graph, struct index *index, const struct selection *selection,
		  const struct call_path *focus, struct job *job)
{
	static const struct call_handlers handlers = { open_call, close_call, add_whole_call };
	struct grapher grapher = {
		.walker = { .set = index_set(index), .handlers = &handlers },
		.graph = graph,
		.focus = focus,
		.most_depth = LIMIT_CALL_DEPTH + 1,
		.most_nodes = GRAPH_MOST_NODES,
	};

	*ARRAY_ADD(&graph->nodes) = (struct graph_node){ 0 };

	const bool finished = scan_calls(index, selection, &grapher.walker, job);

	map_free(&grapher.children);
	call_walker_free(&grapher.walker);
	link_nodes(graph, index_set(index));
	return finished;
}

void graph_path(const struct graph *graph, uint32_t node, struct call_path *path)
{
	path->count = graph->nodes.items[node].depth;
	ARRAY_RESERVE(path, path->count);
	for (size_t at = path->count; at--; node = graph->nodes.items[node].parent)
		path->items[at] = graph->nodes.items[node].function;
}

uint32_t graph_child(const struct graph *graph, uint32_t node, uint32_t function)
{
	uint32_t child = graph->nodes.items[node].first_child;

	while (child && graph->nodes.items[child].function != function)
		child = graph->nodes.items[child].next_sibling;
	return child;
}

void graph_free(struct graph *graph)
{
	free(graph->nodes.items);
	*graph = (struct graph){ 0 };
}
