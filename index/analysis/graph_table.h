/* A call graph as a table: a row for each path, before those that continue it, heaviest first. */
#pragma once

#include "index/analysis/graph.h"
#include "index/analysis/table.h"

/* On a trace with no clock there are no times. In a profile they are weights. */
enum path_figure {
	PATH_CALLS,
	PATH_TOTAL,
	PATH_SELF,	/* missing on a path that only leads to selected calls */
	PATH_NAMES,	/* for a COLUMN_PATH */
	PATH_OUTLINE,	/* the last name, indented by its depth */
	PATH_TRUNCATED, /* for a COLUMN_VALUE: true if the paths below it are left out */
};

struct graph_table {
	struct table table;
	const struct graph *graph;
	uint32_t truncated_at; /* the depth below which paths are left out, or 0 */
	ARRAY(uint32_t) nodes; /* by row */
	ARRAY(const char *) names;
	struct text outline;
};

/* @graph must outlast it. */
void graph_table_init(struct graph_table *view, const struct graph *graph,
		      const struct trace_set *set);
void graph_table_free(struct graph_table *view);
