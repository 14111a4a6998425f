/* The base of panes whose rows can be counted: it scrolls, selects, searches and copies. */
#pragma once

#include "ui/format.h"

struct list {
	struct pane pane;
	size_t count, cursor, top;
	int32_t heading_lines;
	void (*draw_row)(struct list *list, size_t row, struct pen *pen);
	/* Optional. What a search looks at; without it, the row as drawn. */
	const char *(*search_text)(struct list *list, size_t row);
};

void *list_new(struct browser *browser, const struct pane_operations *operations, size_t size,
	       void (*draw_row)(struct list *list, size_t row, struct pen *pen),
	       int32_t heading_lines);

/* Brings the selected row into view. list_draw() does it too. */
void list_scroll(struct list *list);

/* Draws the rows below the heading lines. */
void list_draw(struct list *list);

/* Draws a title, and a rule to the end of the line. */
void draw_title(struct rect area, int32_t line, const char *title);

/* A column's heading, marked if the rows are @sorted by it. A negative @width aligns it left. */
void draw_heading(struct pen *pen, const char *heading, int32_t width, bool sorted);

/* Draws pairs of an action and an untranslated word, ended by ACTION_NONE, as "Enter open". */
struct hint {
	enum action action;
	const char *word;
};
void draw_hints(struct pen *pen, const struct hint *hints);

/* Pane operations. list_act() takes moves and searches. A click on the selected row opens it. */
bool list_act(struct pane *pane, enum action action);
bool list_mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x);
void list_copy(struct pane *pane, struct text *out);

/* Content that a job makes from the browser's selection, anew whenever that changes. */
struct gathering {
	struct job job;
	struct index *index;
	struct selection selection;
	uint64_t version;
	bool ready;
};

enum gathered {
	GATHERED_NOT_YET,
	GATHERED_JUST_NOW,
	GATHERED_BEFORE,
};

/* Starts @run if the content is out of date, and collects it when it is done. */
enum gathered gathering_update(struct gathering *gathering, struct browser *browser,
			       void (*run)(struct job *job));

/* Makes the content out of date. */
void gathering_reset(struct gathering *gathering);

/* Takes Enter while there is no content, to start again after Esc. Returns whether it did. */
bool gathering_act(struct gathering *gathering, enum action action);

/* " in the range of 12 ms, filtered" or the like; "" for the whole trace. */
const char *format_scope(struct browser *browser);
