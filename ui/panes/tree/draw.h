/* Draws the rows of the call tree. */
#pragma once

#include "ui/draw/event_row.h"
#include "ui/panes/tree/rows.h"

struct tree_drawing {
	struct tree_model *model;
	struct ui_context *ui;
	struct row_columns *columns;
	uint32_t base_depth; /* levels that are not worth indenting, since all rows share them */
	int32_t sideways;
	bool wraps;
};

/* Draws a heading, a loop, a run, a call or an event. */
void tree_draw_row(const struct tree_drawing *drawing, struct pen *pen, const struct row *row);

/* The function, the count and the times. */
void tree_draw_loop(struct ui_context *ui, struct pen *pen, const struct loop *loop);

/* How many calls it has, and of which functions. */
void tree_draw_run(struct ui_context *ui, struct pen *pen, const struct call_run *run);
