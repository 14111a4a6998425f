#include "index/analysis/graph.h"

#include "lib/id_table.h"

/* A call's tag is its node, or one of these. */
#define OFF_GRAPH UINT32_MAX
#define ABOVE_ROOT (UINT32_MAX - 1)
#define AT_ROOT (UINT32_MAX - 2) /* in a graph of callers, an outermost call of the root */

enum root_verdict {
	ROOT_UNKNOWN,
	ROOT_NO,
	ROOT_YES,
};

struct grapher {
	struct call_walker walker;
	struct profile_visitor visitor;
	struct graph *graph;
	const struct graph_root *root; /* NULL if there is none */
	ARRAY(uint8_t) root_verdicts;  /* by name */
	struct regex_scratch *scratch;
	const struct call_path *focus;
	struct id_table children; /* the nodes, by parent and function */
	uint32_t most_depth;
	size_t most_nodes;
};

static uint32_t child_hash(uint32_t parent, uint32_t function)
{
	return (uint32_t)((parent * HASH_SPREAD + function) * HASH_SPREAD >> 32);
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
	if (!grapher->root)
		grapher->walker.deepest = grapher->most_depth;
	id_table_free(&grapher->children);
	for (size_t i = 1; i < grapher->graph->nodes.count; i++) {
		struct graph_node node = nodes[i];

		node.parent = renumbered[node.parent];
		renumbered[i] = node.depth > grapher->most_depth ? OFF_GRAPH : kept++;
		if (renumbered[i] != OFF_GRAPH) {
			nodes[renumbered[i]] = node;
			id_table_add(&grapher->children, child_hash(node.parent, node.function),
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
			if (stack->calls.items[i].tag < AT_ROOT)
				stack->calls.items[i].tag = renumbered[stack->calls.items[i].tag];
		}
	}
	free(renumbered);
}

/* Finds or adds the child of @parent for @function. */
static uint32_t node_at(struct grapher *grapher, uint32_t parent, uint32_t function)
{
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

	struct id_search search = { .hash = child_hash(parent, function) };

	while (id_table_next(&grapher->children, &search)) {
		const struct graph_node *node = &grapher->graph->nodes.items[search.id];

		if (LIKELY(node->parent == parent && node->function == function))
			return search.id;
	}
	id_table_add(&grapher->children, search.hash, (uint32_t)grapher->graph->nodes.count);
	*ARRAY_ADD(&grapher->graph->nodes) =
		(struct graph_node){ .function = function, .parent = parent, .depth = depth + 1 };
	return (uint32_t)grapher->graph->nodes.count - 1;
}

static bool is_root(struct grapher *grapher, uint32_t function)
{
	ARRAY_RESERVE(&grapher->root_verdicts, (size_t)function + 1);

	uint8_t *verdict = &grapher->root_verdicts.items[function];

	if (*verdict == ROOT_UNKNOWN)
		*verdict = function_set_has(&grapher->root->functions,
					    catalog_name(grapher->walker.set->catalog, function),
					    grapher->scratch)
				   ? ROOT_YES
				   : ROOT_NO;
	return *verdict == ROOT_YES;
}

static uint32_t tag_for(struct grapher *grapher, const struct call *caller, uint32_t function)
{
	const struct graph_root *root = grapher->root;

	if (UNLIKELY(grapher->graph->nodes.count >= grapher->most_nodes))
		prune(grapher);
	if (caller && caller->tag != ABOVE_ROOT)
		return caller->tag < AT_ROOT ? node_at(grapher, caller->tag, function) : OFF_GRAPH;
	if (root && !is_root(grapher, function))
		return ABOVE_ROOT;
	return root && root->callers ? AT_ROOT : node_at(grapher, GRAPH_ROOT, function);
}

static void count(struct grapher *grapher, uint32_t id, uint64_t ordinal, int64_t total,
		  int64_t self)
{
	if (id >= AT_ROOT)
		return;

	struct graph_node *node = &grapher->graph->nodes.items[id];

	if (!node->calls++ || total > node->longest) {
		node->longest = total;
		node->example = ordinal;
	}
	weight_add(&node->total, total);
	weight_add(&node->self, self);
}

/* Counts a call of @function on every path from it through the calls that are open in @task. */
static void count_for_callers(struct grapher *grapher, uint32_t task, uint32_t function,
			      uint64_t ordinal, int64_t total, int64_t self)
{
	const struct call_stack *stack = &grapher->walker.tasks.items[task];
	uint32_t node = node_at(grapher, GRAPH_ROOT, function);

	count(grapher, node, ordinal, total, self);
	for (size_t at = stack->calls.count; at-- && node != OFF_GRAPH;) {
		if (stack->calls.items[at].unseen)
			continue;
		node = node_at(grapher, node, stack->calls.items[at].function);
		count(grapher, node, ordinal, total, self);
	}
}

static void open_call(struct call_walker *walker, uint32_t task, struct call *call,
		      const struct call *parent, const struct event *event)
{
	(void)task;
	(void)event;
	call->tag = tag_for(CONTAINER_OF(walker, struct grapher, walker), parent, call->function);
	call->opaque = call->tag == OFF_GRAPH;
}

static void close_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	struct grapher *grapher = CONTAINER_OF(walker, struct grapher, walker);
	const bool timed = trace_set_has_durations(walker->set);
	const int64_t total = timed ? call->duration : 1, self = timed ? call_self(call) : 1;

	(void)event;
	if (call->selected && call->tag == AT_ROOT)
		count_for_callers(grapher, task, call->function, call->entry, total, self);
	else if (call->selected)
		count(grapher, call->tag, call->entry, total, self);
}

static void add_whole_call(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			   const struct call *parent)
{
	struct grapher *grapher = CONTAINER_OF(walker, struct grapher, walker);

	if (!(event->flags & EVENT_WHOLE_CALL) || event_bounds_call(event))
		return;

	const uint32_t tag = tag_for(grapher, parent, event->name);

	if (tag == AT_ROOT)
		count_for_callers(grapher, event->task, event->name, ordinal, 1, 1);
	else
		count(grapher, tag, ordinal, 1, 1);
}

static bool add_sample(struct profile_visitor *visitor, const struct event *event, uint64_t ordinal,
		       const struct stack_sample *sample)
{
	struct grapher *grapher = CONTAINER_OF(visitor, struct grapher, visitor);
	const uint32_t *functions = sample->functions.items;
	const size_t depth = sample->functions.count;
	const bool of_callers = grapher->root && grapher->root->callers;
	uint32_t node = GRAPH_ROOT;
	size_t first = 0;

	(void)event;
	if (UNLIKELY(grapher->graph->nodes.count >= grapher->most_nodes))
		prune(grapher);
	while (grapher->root && first < depth && !is_root(grapher, functions[first]))
		first++;
	/* Towards the callers, `at` ends by wrapping round. */
	for (size_t at = first; at < depth && node != OFF_GRAPH;
	     at = of_callers ? at - 1 : at + 1) {
		node = node_at(grapher, node, functions[at]);
		count(grapher, node, ordinal, sample->weight,
		      (of_callers ? first : at) == depth - 1 ? sample->weight : 0);
	}
	return true;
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
static void link_nodes(struct graph *graph, const struct trace_set *set, bool of_callers)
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
		if (!nodes[nodes[i].parent].calls ||
		    (!trace_set_has_durations(set) && !of_callers && !graph->profile.event))
			weight_add(&nodes[nodes[i].parent].total, nodes[i].total);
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
		  const struct graph_root *root, const struct call_path *focus, struct job *job)
{
	const struct call_handlers handlers = { open_call, close_call, add_whole_call,
						.ignores_payloads = true,
						.ignores_places = !graph->has_examples };
	struct grapher grapher = {
		.walker = { .set = index_set(index), .handlers = &handlers },
		.visitor = { add_sample },
		.graph = graph,
		.root = root && root->functions.patterns.count ? root : NULL,
		.scratch = regex_scratch_new(),
		.focus = focus,
		.most_depth = LIMIT_CALL_DEPTH + 1,
		.most_nodes = GRAPH_MOST_NODES,
	};
	const bool of_callers = grapher.root && root->callers;
	struct selection scanned = *selection;
	struct cuts under_root = { 0 };

	/* What lies outside the root counts for nothing, and as a cut it is skipped. */
	if (grapher.root && !of_callers && !selection->filter.cuts) {
		under_root.functions[CUT_FOCUS] = root->functions;
		scanned.filter.cuts = &under_root;
	}
	*ARRAY_ADD(&graph->nodes) = (struct graph_node){ 0 };

	const bool finished =
		profile_choose(&graph->profile, index, &scanned, job)
			? profile_walk(&graph->profile, index, &scanned, &grapher.visitor, job)
			: scan_calls(index, &scanned, &grapher.walker, job);

	id_table_free(&grapher.children);
	free(grapher.root_verdicts.items);
	regex_scratch_free(grapher.scratch);
	call_walker_free(&grapher.walker);
	link_nodes(graph, index_set(index), of_callers);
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

uint32_t graph_next(const struct graph *graph, uint32_t node, bool descend)
{
	const struct graph_node *nodes = graph->nodes.items;

	if (descend && nodes[node].first_child)
		return nodes[node].first_child;
	while (node && !nodes[node].next_sibling)
		node = nodes[node].parent;
	return nodes[node].next_sibling;
}

void graph_free(struct graph *graph)
{
	free(graph->nodes.items);
	*graph = (struct graph){ 0 };
}
