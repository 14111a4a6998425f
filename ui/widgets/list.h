/* The base of panes whose rows can be counted: it scrolls, selects, searches and copies. */
#pragma once

#include "ui/widgets/pane.h"

struct list {
	struct pane pane;
	size_t count, cursor, top;
	int32_t heading_lines;
	int32_t sideways; /* how many columns of each row's text are scrolled out of sight */
	size_t carried_cursor, carried_top; /* for when there are rows, unless the pane picks one */
	bool has_more_text;		    /* some row on screen has text that reaches the edge */
	void (*draw_row)(struct list *list, size_t row, struct pen *pen);
	/* Optional. What a search looks at; without it, the row as drawn. */
	const char *(*search_text)(struct list *list, size_t row);
};

/* Allocates a zeroed pane of @size bytes that starts with a list. */
void *list_new(struct ui_context *ui, const struct pane_operations *operations, size_t size,
	       void (*draw_row)(struct list *list, size_t row, struct pen *pen),
	       int32_t heading_lines);

/* Brings the selected row into view. list_draw() does it too. */
void list_scroll(struct list *list);

/* Draws the rows below the heading lines. */
void list_draw(struct list *list);

/* A `draw_row` calls it between the figures and the text, which left and right then scroll. */
void list_begin_text(const struct list *list, struct pen *pen);

/* Pane operations. list_act() takes the moves. A click on the selected row opens it. */
bool list_act(struct pane *pane, enum action action);
bool list_mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x);
bool list_find(struct pane *pane, const struct text_search *search, size_t *rows_tried);
void list_copy(struct pane *pane, struct text *out);
void list_carry_over(struct pane *pane, const struct pane *old);

/* As list_find(), for rows so costly that it should give up after @most_rows. */
bool list_find_within(struct pane *pane, const struct text_search *search, size_t most_rows,
		      size_t *rows_tried);
