/* The folds of a call graph, kept by call path so that they can be put on a later one. */
#pragma once

#include "index/analysis/graph.h"

struct graph_fold {
	uint32_t function, depth;
	bool is_open, is_marked;
};

/* Each comes after its parent. Zero is none. */
struct graph_folds {
	struct graph_fold *items;
	size_t count, capacity;
};

/*
 * Sets @open, which is by node, for those of @folds that @graph has, and empties @folds. Returns
 * the node of the one that is marked, or else GRAPH_ROOT.
 */
uint32_t graph_folds_apply(struct graph_folds *folds, const struct graph *graph, bool *open);
