#include "ui/panes/graph/folds.h"

uint32_t graph_folds_apply(struct graph_folds *folds, const struct graph *graph, bool *open)
{
	uint32_t last = GRAPH_ROOT, marked = GRAPH_ROOT;

	for (size_t i = 0; i < folds->count; i++) {
		const struct graph_fold *fold = &folds->items[i];

		while (last && graph->nodes.items[last].depth >= fold->depth)
			last = graph->nodes.items[last].parent;

		const bool has_parent = graph->nodes.items[last].depth + 1 == fold->depth;
		const uint32_t node =
			has_parent ? graph_child(graph, last, fold->function) : GRAPH_ROOT;

		if (!node)
			continue;
		last = node;
		open[node] = fold->is_open;
		marked = fold->is_marked ? node : marked;
	}
	folds->count = 0;
	return marked;
}
