#include "index/analysis/cells.h"

#include <math.h>

struct cell *cells_row(const struct timeline *timeline, const struct lane *lane, uint32_t depth)
{
	if (!lane || depth < lane->depth || depth - lane->depth >= lane->rows)
		return NULL;
	return lane->cells + (size_t)(depth - lane->depth) * timeline->columns;
}

void cells_spread(const struct timeline *timeline, struct cell *row, int64_t start, int64_t end,
		  double amount, uint32_t flags)
{
	const double from = timeline_column(timeline, start), to = timeline_column(timeline, end);
	const double columns = timeline->columns;

	if (!row || to < 0 || from >= columns || to < from)
		return;
	for (uint32_t column = (uint32_t)MAX(from, 0); column < columns && column <= to; column++) {
		const double share =
			to > from ? (MIN(to, column + 1.0) - MAX(from, column)) / (to - from) : 1;

		row[column].amount += (float)(amount * share);
		row[column].flags |= flags;
	}
}

void cells_paint(const struct timeline *timeline, struct cell *row, int64_t start, int64_t end,
		 struct cell what)
{
	const double from = timeline_column(timeline, start), to = timeline_column(timeline, end);
	const double columns = timeline->columns;

	if (!row || to < 0 || from >= columns || to < from)
		return;
	if (to - from < 1) {
		struct cell *cell = &row[(uint32_t)MAX(from, 0)];

		cells_spread(timeline, row, start, end, MAX(to - from, 1e-4), 0);
		if (!(cell->flags & CELL_SOLID) &&
		    (cell->id == CELL_NO_ID || what.duration > cell->duration)) {
			what.amount = cell->amount;
			what.flags |= cell->flags & ~CELL_WAIT;
			*cell = what;
		}
		return;
	}

	const uint32_t first = (uint32_t)MAX(round(from), 0),
		       last = (uint32_t)MIN(round(to), columns);

	for (uint32_t column = first; column < last; column++) {
		const uint32_t marks = row[column].flags & (CELL_MATCH | CELL_GAP);

		row[column] = what;
		row[column].flags |=
			CELL_SOLID | marks | (column == first && from > -0.5 ? CELL_EDGE : 0);
	}
}

void cells_mark(const struct timeline *timeline, struct cell *row, int64_t time, float amount,
		uint32_t flags)
{
	const double column = row ? timeline_column(timeline, time) : -1;

	if (row && column >= 0 && column < timeline->columns) {
		row[(uint32_t)column].amount += amount;
		row[(uint32_t)column].flags |= flags;
	}
}
