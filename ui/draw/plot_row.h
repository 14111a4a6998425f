/* Draws a line of a plot as bars: solid up to each column's least value, shaded up to its greatest.
 */
#pragma once

#include "index/analysis/plot.h"
#include "ui/model/format.h"

struct plot_picture {
	const struct plot_cell *cells;
	uint32_t columns, height;
	double low, high; /* the values at the bottom and at the top */
	enum style style;
};

/* Draws row @row, counted from the top. Column @selected, unless that is -1, stands out. */
void draw_plot_row(struct pen *pen, const struct plot_picture *picture, uint32_t row,
		   int32_t selected);

/* A value of a plot in its @unit, in full or, if it is wider than @width, rounded. "-" for NAN. */
const char *format_plot_value(const struct document *doc, long double value, enum field_unit unit,
			      int32_t width);
