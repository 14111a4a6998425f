/* The parts of a row that shows an event or a call. */
#pragma once

#include "ui/draw/columns.h"

/*
 * Showing a call needs its entry and its exit, which may each be in a slice of their own. If the
 * turn cannot afford that for the event at @ordinal, this asks for another and returns true.
 */
bool call_is_put_off(struct ui_context *ui, uint64_t ordinal);

/* For the indexed event at @ordinal. One that bounds no call has no facts. */
struct call_facts call_facts_at(struct ui_context *ui, uint64_t ordinal);

/* The event's text. */
void draw_event(struct ui_context *ui, struct pen *pen, const struct event *event);

/* The same, and then the function that it opens or closes, unless the text names that. */
void draw_event_and_function(struct ui_context *ui, struct pen *pen, const struct event *event);

/* The event at @ordinal as a whole call: function, arguments and result. */
void draw_call(struct ui_context *ui, struct pen *pen, uint64_t ordinal,
	       const struct call_facts *facts);

/* Appends the source file of the event's function to @path. Returns false if it is not known. */
bool find_source_line(const struct ui_context *ui, const struct event *event, struct text *path,
		      uint32_t *line);

/* "file:line" of the event's function, or NULL. */
const char *format_source(const struct ui_context *ui, const struct event *event);

/* The calls around the event at @ordinal, joined by " > ", in at most @width columns. */
const char *format_callers(struct ui_context *ui, uint64_t ordinal, int32_t width);
