/* Draws the figures of a table. The pane then draws the name, which takes the rest of the row. */
#pragma once

#include "index/analysis/table.h"
#include "ui/model/context.h"

/*
 * Draws the columns' names, translated, and marks that of the figure that the rows are @sorted by.
 */
void draw_table_headings(struct pen *pen, const struct column *columns, uint32_t sorted);

/*
 * Draws the counts, durations, reals or text of one @row, each on the right of its column. A number
 * too long for its column is shortened, except for a pen that captures.
 */
void draw_table_row(const struct document *doc, struct pen *pen, struct table *table, size_t row,
		    const struct column *columns);
