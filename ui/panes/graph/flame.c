#include "ui/panes/graph/flame.h"

#include <math.h>

#include "ui/draw/chart.h"

struct flame {
	struct ui_context *ui; /* NULL to look for the node at `y` and `x` instead of drawing */
	struct rect area;
	const struct graph *graph;
	uint32_t selected, first_depth, found;
	double scale; /* columns per unit of time */
	int32_t y, x;
};

static void draw_node(const struct flame *flame, uint32_t id, int32_t line, int32_t from,
		      int32_t to)
{
	const struct graph_node *node = &flame->graph->nodes.items[id];
	struct pen pen = pen_in(flame->area, line);

	pen.x = pen.left = MIN(pen.left + from, pen.right);
	pen.cover = id == flame->selected ? STYLE_SELECTED : STYLE_PLAIN;
	draw_bar(flame->ui, &pen, format_name(flame->ui->doc, node->function),
		 flame->graph->profile.event ? DURATION_UNKNOWN : node->total, to - from, true);
}

/* Children come heaviest first, so the first that is too narrow ends the row. */
static void visit(struct flame *flame, uint32_t id, double left)
{
	const struct graph_node *nodes = flame->graph->nodes.items;
	const int32_t line = (int32_t)nodes[id].depth - (int32_t)flame->first_depth;
	const int32_t from = (int32_t)MIN(round(left), flame->area.width);
	const int32_t to = (int32_t)MIN(round(left + (double)nodes[id].total * flame->scale),
					flame->area.width);

	if (line >= flame->area.height)
		return;
	if (line >= 0 && flame->ui)
		draw_node(flame, id, line, from, to);
	else if (line == flame->y && flame->x >= from && flame->x < to)
		flame->found = id;
	for (uint32_t child = nodes[id].first_child;
	     child && (double)nodes[child].total * flame->scale >= 0.5;
	     child = nodes[child].next_sibling) {
		visit(flame, child, left);
		left += (double)nodes[child].total * flame->scale;
	}
}

static struct flame flame_for(struct rect area, const struct graph *graph, uint32_t root,
			      uint32_t selected)
{
	const struct graph_node *nodes = graph->nodes.items;
	const uint32_t top = MAX(nodes[root].depth, 1), lowest = nodes[selected].depth + 3;

	return (struct flame){ .area = area,
			       .graph = graph,
			       .selected = selected,
			       .first_depth =
				       MIN(MAX(top, lowest - MIN(lowest, (uint32_t)area.height)),
					   MAX(nodes[selected].depth, top)),
			       .scale = area.width / (double)MAX(nodes[root].total, 1) };
}

void flame_draw(struct ui_context *ui, struct rect area, const struct graph *graph, uint32_t root,
		uint32_t selected)
{
	struct flame flame = flame_for(area, graph, root, selected);

	flame.ui = ui;
	flame.y = -1;
	visit(&flame, root, 0);
}

uint32_t flame_node_at(struct rect area, const struct graph *graph, uint32_t root,
		       uint32_t selected, int32_t y, int32_t x)
{
	struct flame flame = flame_for(area, graph, root, selected);

	flame.y = y;
	flame.x = x;
	visit(&flame, root, 0);
	return flame.found;
}
