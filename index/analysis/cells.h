/* Puts stretches of time into a row of a timeline's cells. A NULL @row takes nothing. */
#pragma once

#include "index/analysis/timeline.h"

/* The cells of @lane for @depth; NULL if there is no lane, or it does not show that depth. */
struct cell *cells_row(const struct timeline *timeline, const struct lane *lane, uint32_t depth);

/* Shows @what: solid if it is a column wide or more, and otherwise as occupancy. */
void cells_paint(const struct timeline *timeline, struct cell *row, int64_t start, int64_t end,
		 struct cell what);

/* Spreads @amount evenly over a stretch of time, and sets @flags there. */
void cells_spread(const struct timeline *timeline, struct cell *row, int64_t start, int64_t end,
		  double amount, uint32_t flags);

/* The same for one instant. */
void cells_mark(const struct timeline *timeline, struct cell *row, int64_t time, float amount,
		uint32_t flags);
