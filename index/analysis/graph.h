/* Calls merged by their path from the outermost call, and the neighbours of one function. */
#pragma once

#include "index/analysis/profile.h"

#define GRAPH_ROOT 0
#define GRAPH_MOST_NODES 200000

struct graph_node {
	uint32_t function, parent, depth;   /* the root's depth is 0 */
	uint32_t first_child, next_sibling; /* by falling total; GRAPH_ROOT ends the list */
	bool truncated;			    /* it has children that the graph had no room for */
	uint64_t calls;			    /* or samples */
	/* On a trace with no clock these count calls instead. In a profile they are weights. */
	int64_t total, self, longest;
	uint64_t example; /* the ordinal of its longest call, if the graph `has_examples` */
};

/* Zero is an empty graph. A parent comes before its children. */
struct graph {
	ARRAY(struct graph_node) nodes;
	struct profile profile; /* if it has an `event`, the graph is of those samples */
	bool has_examples;	/* may be set before it is gathered, which then takes longer */
};

/* Functions from the outermost call on. */
struct call_path {
	uint32_t *items;
	size_t count, capacity;
};

/* Where the paths start, and which way they run. Zero starts them at the outermost calls. */
struct graph_root {
	struct function_set functions; /* each outermost call of these starts a path */
	/* The paths run on to their callers, and each has the figures of the calls that came that
	 * way. */
	bool callers;
};

/*
 * Fills the zeroed @graph with the profile or else the calls of @selection, on paths from @root,
 * which may be NULL. It takes those that lie along or under @focus, which may be empty. When the
 * paths outgrow GRAPH_MOST_NODES the deepest levels are left out, so every figure stays exact;
 * focus on a truncated node to see below it. Returns false if cancelled.
 */
bool graph_gather(struct graph *graph, struct index *index, const struct selection *selection,
		  const struct graph_root *root, const struct call_path *focus, struct job *job);

/* Replaces @path with that of @node. */
void graph_path(const struct graph *graph, uint32_t node, struct call_path *path);

/* The child of @node that calls @function, or GRAPH_ROOT. */
uint32_t graph_child(const struct graph *graph, uint32_t node, uint32_t function);

/* The node after @node when each comes before its children, which are skipped unless @descend. */
uint32_t graph_next(const struct graph *graph, uint32_t node, bool descend);

void graph_free(struct graph *graph);

struct neighbour {
	uint32_t function; /* 0 for the top of a task */
	uint64_t calls;
	int64_t total, longest;
	uint64_t example;
};

struct neighbour_list {
	struct neighbour *items;
	size_t count, capacity;
};

/* Zero is an empty one. Each list is by falling total. */
struct neighbours {
	struct neighbour_list callers; /* with the function's calls and time from each */
	struct neighbour_list callees;
	struct profile profile; /* if it has an `event`, they have its samples and weights */
};

/* Fills the zeroed @neighbours of @function from @selection. Returns false if cancelled. */
bool neighbours_gather(struct neighbours *neighbours, struct index *index,
		       const struct selection *selection, uint32_t function, struct job *job);
void neighbours_free(struct neighbours *neighbours);
