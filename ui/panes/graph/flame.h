/* A call graph drawn as a flame graph, growing downward. */
#pragma once

#include "index/analysis/graph.h"
#include "ui/draw/names.h"

/* Draws what lies under @root across the whole of @area, scrolled so that @selected shows. */
void flame_draw(struct ui_context *ui, struct rect area, const struct graph *graph, uint32_t root,
		uint32_t selected);

/* The node that flame_draw() puts at a place in @area, or GRAPH_ROOT. */
uint32_t flame_node_at(struct rect area, const struct graph *graph, uint32_t root,
		       uint32_t selected, int32_t y, int32_t x);
