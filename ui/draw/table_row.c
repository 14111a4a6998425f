#include "ui/draw/table_row.h"

#include <inttypes.h>

#include "ui/draw/captions.h"

void draw_table_headings(struct pen *pen, const struct column *columns, uint32_t sorted)
{
	for (const struct column *column = columns; column->type; column++)
		draw_heading(pen, _(column->name), column->width, column->figure == sorted);
}

static const char *format_integer(const struct document *doc, const struct pen *pen,
				  const struct column *column, int64_t integer)
{
	const bool may_be_long = !(column->flags & COLUMN_SHORT);

	if (column->type == COLUMN_DURATION)
		return may_be_long && (column->width >= DURATION_COLUMNS || pen->capture)
			       ? format_duration(doc, integer)
			       : format_short_duration(doc, integer);

	const char *whole = column->flags & COLUMN_UNGROUPED ? format_string("%" PRId64, integer)
							     : format_count((uint64_t)integer);

	return may_be_long && (string_width(whole) <= column->width || pen->capture)
		       ? whole
		       : format_short_count((uint64_t)integer);
}

static void draw_datum(const struct document *doc, struct pen *pen, const struct column *column,
		       const struct datum *datum)
{
	const enum style style = column->flags & COLUMN_FAINT ? STYLE_FAINT : STYLE_PLAIN;

	if (!datum->present || (column->flags & COLUMN_CHANGE && !datum->integer))
		pen_right(pen, style, "", column->width);
	else if (datum->text)
		pen_right(pen, style, datum->text, column->width);
	else if (column->type == COLUMN_REAL)
		pen_right(pen, style, format_string("%.*f", column->decimals, datum->real),
			  column->width);
	else if (column->flags & COLUMN_CHANGE) /* slower and more are the bad news */
		pen_right(pen, datum->integer > 0 ? STYLE_SLOW : STYLE_VALUE,
			  format_string("%c%s", datum->integer > 0 ? '+' : '-',
					format_integer(doc, pen, column, llabs(datum->integer))),
			  column->width);
	else
		pen_right(pen,
			  column->type == COLUMN_DURATION && !(column->flags & COLUMN_PLAIN)
				  ? style_of_duration(doc, datum->integer)
				  : style,
			  format_integer(doc, pen, column, datum->integer), column->width);
}

void draw_table_row(const struct document *doc, struct pen *pen, struct table *table, size_t row,
		    const struct column *columns)
{
	for (const struct column *column = columns; column->type; column++) {
		const struct datum datum = table->get(table, row, column->figure);

		draw_datum(doc, pen, column, &datum);
	}
}
