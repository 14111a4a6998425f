#include "ui/draw/plot_row.h"

#include <math.h>

#define STEPS_PER_ROW 8
#define TOP_ROW_STEPS 6 /* so that a bar never joins the row above */

/* From 1, so that the least value shows too. Any greater value is higher than that one. */
static int32_t steps_of(const struct plot_picture *picture, double value)
{
	const int32_t most = (int32_t)(picture->height - 1) * STEPS_PER_ROW + TOP_ROW_STEPS;
	/* Halved, since the difference of two finite values may not be finite. */
	const double range = picture->high / 2 - picture->low / 2;
	const double share = range > 0 ? (value / 2 - picture->low / 2) / range : 0;

	return 1 + (int32_t)ceil(CLAMP(share, 0.0, 1.0) * (most - 1));
}

void draw_plot_row(struct pen *pen, const struct plot_picture *picture, uint32_t row,
		   int32_t selected)
{
	const int32_t below = (int32_t)(picture->height - 1 - row) * STEPS_PER_ROW;

	for (uint32_t column = 0; column < picture->columns; column++) {
		const struct plot_cell *cell = &picture->cells[column];
		const bool has_value = plot_cell_has_value(cell);
		const int32_t top =
			has_value ? CLAMP(steps_of(picture, cell->max) - below, 0, STEPS_PER_ROW)
				  : 0;
		const bool is_solid = has_value && steps_of(picture, cell->min) - below >= top;
		const bool is_selected = (int32_t)column == selected;

		pen_string(pen,
			   is_selected ? STYLE_CURSOR
			   : is_solid  ? picture->style
				       : STYLE_FAINT,
			   !top && is_selected		       ? glyph(GLYPH_GUIDE)
			   : top == STEPS_PER_ROW && !is_solid ? glyph(GLYPH_SHADE)
							       : eighths_glyph((uint32_t)top));
	}
}

const char *format_plot_value(const struct document *doc, long double value, enum field_unit unit,
			      int32_t width)
{
	const long double size = fabsl(value);
	const char *sign = value < 0 ? "-" : "";

	if (isnan(value))
		return "-";
	if (unit == UNIT_TIME && size < 0x1p62L)
		return format_time(doc, (int64_t)value, false);
	if (unit == UNIT_DURATION && size < 0x1p62L)
		return format_string("%s%s", sign, format_short_duration(doc, (int64_t)size));
	if (size != floorl(size) || size >= 0x1p64L)
		return format_string("%.*Lg", CLAMP(width - 5, 2, 6), value);

	const char *whole = format_string("%s%s", sign, format_count((uint64_t)size));

	return string_width(whole) <= width
		       ? whole
		       : format_string("%s%s", sign, format_short_count((uint64_t)size));
}
