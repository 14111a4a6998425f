/* The words around and instead of a pane's rows. */
#pragma once

#include "ui/draw/names.h"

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

/* Draws @text in the middle of @area. */
void draw_notice(struct rect area, const char *text);

/* The same for a pane whose content @job is making, or was until it was cancelled. */
void draw_waiting(const struct ui_context *ui, struct rect area, const struct job *job);

/* Says why, and returns true, if the cursor is not on an indexed event. */
bool draw_if_no_event(struct ui_context *ui, struct rect area);

/* For a filter that has selected nothing; @final if it never will. */
void draw_no_matches(struct rect area, bool final);

/* ", in the range of 12 ms, filtered" or the like; "" for the whole trace. */
const char *format_scope(struct ui_context *ui);

/* Draws @text after two spaces if all of it fits. */
void draw_if_room(struct pen *pen, enum style style, const char *text);

/* The name, source line, duration and callers of the cursor's event. */
void event_detail_draw(struct ui_context *ui, struct pen *pen);
