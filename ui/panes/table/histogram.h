/* The distribution of one group's values. */
#pragma once

#include "index/analysis/group_table.h"
#include "ui/model/context.h"

/* Draws the least value of the group in @row, a column for each power of two, and the greatest. */
void histogram_draw_line(struct pen *pen, struct group_table *view, size_t row);

/* Draws a bar for each power of two, or for several if @area has too few lines. */
void histogram_draw_bars(struct rect area, struct group_table *view, size_t row);
