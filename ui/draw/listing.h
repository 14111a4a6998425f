/* The columns of the events or of the call tree: those that the user chose, fitted to the rows. */
#pragma once

#include "ui/draw/columns.h"
#include "ui/widgets/pager.h"

/* Set `tab`; zero is right for the rest. */
struct listing {
	enum tab tab;
	struct row_columns columns;
	bool has_heading; /* the pane's first line names the columns */

	char *parsed; /* the setting that `formulas` are from, or NULL */
	struct formula_list formulas;
	int32_t fitted[LIMIT_COLUMNS]; /* what the rows on screen have needed since the last jump */
	uint32_t task, comm;	       /* of the first of those rows */
	bool has_other_tasks;
	ARRAY(struct row) shown;
};

/* Brings `columns` up to date with the settings and the index, for a pane of @width. */
void listing_update(struct listing *listing, const struct ui_context *ui, int32_t width);

/*
 * Then sizes the columns for the rows of @pager whose kind is at least @least_kind; only those of
 * @event_kind have fields. While the user scrolls, columns only grow, so that the text does not
 * slide to and fro. Returns whether the rows must be laid out again.
 */
bool listing_fit(struct listing *listing, struct ui_context *ui, const struct pager *pager,
		 int32_t width, uint32_t least_kind, uint32_t event_kind);

/* The part of a pane's @area that is left for rows. */
struct rect listing_rows_area(const struct listing *listing, struct rect area);

/* Draws the heading, if there is one. */
void listing_draw_heading(const struct listing *listing, struct rect area);

/* Lets what @pen draws from now on go on over further lines, up to @lines in all. */
void listing_wrap(struct pen *pen, int32_t lines);

void listing_free(struct listing *listing);
