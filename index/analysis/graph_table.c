#include "index/analysis/graph_table.h"

#include <inttypes.h>

/* Deeper rows give their depth as a number, so that a runaway recursion does not fill a disk. */
#define MOST_INDENTED_LEVELS 200

static const char *name_of(const struct graph_table *view, const struct graph_node *node)
{
	return catalog_name(view->table.set->catalog, node->function)->text;
}

static struct datum names_of(struct graph_table *view, const struct graph_node *node)
{
	const uint32_t depth = node->depth;

	ARRAY_RESERVE(&view->names, depth);
	for (; node->depth; node = &view->graph->nodes.items[node->parent])
		view->names.items[node->depth - 1] = name_of(view, node);
	return (struct datum){ true, depth, .path = view->names.items };
}

static struct datum outline_of(struct graph_table *view, const struct graph_node *node)
{
	const uint32_t level = node->depth - 1;

	view->outline.length = 0;
	text_repeat(&view->outline, ' ', (size_t)MIN(level, MOST_INDENTED_LEVELS) * 2);
	if (level > MOST_INDENTED_LEVELS)
		text_printf(&view->outline, "[%" PRIu32 "] ", level);
	text_string(&view->outline, name_of(view, node));
	if (node->truncated)
		text_string(&view->outline, " ...");
	return datum_text(text_terminate(&view->outline));
}

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	struct graph_table *view = CONTAINER_OF(table, struct graph_table, table);
	const struct graph_node *node = &view->graph->nodes.items[view->nodes.items[row]];
	const bool timed = trace_set_has_durations(table->set) || view->graph->profile.event;

	switch (figure) {
	case PATH_CALLS:
		return datum_integer(true, (int64_t)node->calls);
	case PATH_TOTAL:
		return datum_integer(timed, node->total);
	case PATH_SELF:
		return datum_integer(timed && node->calls, node->self);
	case PATH_NAMES:
		return names_of(view, node);
	case PATH_OUTLINE:
		return outline_of(view, node);
	default:
		return (struct datum){ node->truncated, sizeof("true") - 1, .text = "true",
				       .is_literal = true };
	}
}

void graph_table_init(struct graph_table *view, const struct graph *graph,
		      const struct trace_set *set)
{
	*view = (struct graph_table){ .graph = graph };
	for (uint32_t node = GRAPH_ROOT; (node = graph_next(graph, node, true));) {
		*ARRAY_ADD(&view->nodes) = node;
		if (graph->nodes.items[node].truncated)
			view->truncated_at = graph->nodes.items[node].depth;
	}
	view->table = (struct table){ set, view->nodes.count, get_figure };
}

void graph_table_free(struct graph_table *view)
{
	free(view->nodes.items);
	free(view->names.items);
	text_free(&view->outline);
}
