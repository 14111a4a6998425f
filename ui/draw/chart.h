/* Draws the rows of a timeline. */
#pragma once

#include "index/analysis/timeline.h"
#include "ui/draw/names.h"

/*
 * A bar of @width columns: an edge if it starts there, as much of @name as reads, @duration if it
 * fits and is not negative, and a fill.
 */
void draw_bar(const struct ui_context *ui, struct pen *pen, const char *name, int64_t duration,
	      int32_t width, bool edge);

/*
 * @column of a row of @cells, or the next if the bar of the cursor's event starts there: a bar
 * starts at the nearest edge of a column. -1 stays -1.
 */
int32_t selected_column(const struct ui_context *ui, const struct timeline *timeline,
			const struct cell *cells, int32_t column);

/* Draws one row of a lane. The bar that holds column @selected, unless that is -1, stands out. */
void draw_lane_row(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
		   const struct lane *lane, uint32_t row, int32_t selected);

/*
 * Draws how many events there are in each column, the marks, the range, and the cursor at column
 * cursor.
 */
void draw_density(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
		  const struct lane *lane, int32_t cursor);

/* Draws ticks at round times, with their labels. */
void draw_ruler(const struct ui_context *ui, struct pen *pen, const struct timeline *timeline);

/* The column that @time falls in, or -1 if it is not in view. */
int32_t column_in_view(const struct timeline *timeline, int64_t time);

/* A number that changes whenever a timeline of the same view could look different. */
uint64_t timeline_stamp(struct ui_context *ui);

/*
 * As draw_density(), with the ASCII text @scale in place of the levels. It has a character for each
 * column: '|' for a tick, and blanks between the labels.
 */
void draw_scale(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
		const struct lane *lane, int32_t cursor, const char *scale);

/* The least of 1, 2, 5, 10, 20... that is at least @least. */
int64_t round_step(double least);
