/* The parts of a row that shows an event or a call. */
#pragma once

#include "ui/draw/names.h"

/* How wide the columns before the text are; 0 leaves one out. */
struct row_columns {
	int32_t number, time, source, task, cpu, duration;
	bool precise;
};

/* How wide the longest label of a task is. */
int32_t task_label_width(const struct ui_context *ui);

/* Picks the columns that fit in @width. A tree needs no task and no CPU. */
struct row_columns row_columns_for(const struct ui_context *ui, int32_t width, bool with_task);

/* How many screen columns they take, with the gutter. */
int32_t row_columns_width(const struct row_columns *columns);

/* What is known of the call that an event opens or closes. */
struct call_facts {
	int64_t duration; /* or DURATION_UNKNOWN */
	uint64_t descendants;
	uint64_t end;  /* the event that ends it, or ORDINAL_NONE */
	bool has_exit; /* that event is its own exit */
	bool has_children;
	bool may_end; /* it is open where the unfinished index stops */
};

/*
 * Showing a call needs its entry and its exit, which may each be in a slice of their own. If the
 * turn cannot afford that for the event at @ordinal, this asks for another and returns true.
 */
bool call_is_put_off(struct ui_context *ui, uint64_t ordinal);

/* For the indexed event at @ordinal. One that bounds no call has no facts. */
struct call_facts call_facts_at(struct ui_context *ui, uint64_t ordinal);

/* Draws the gutter and the columns. @ordinal is ORDINAL_NONE in a preview. */
void draw_columns(struct ui_context *ui, struct pen *pen, const struct row_columns *columns,
		  const struct event *event, uint64_t ordinal, const struct call_facts *facts);

/* The event's text. */
void draw_event(struct ui_context *ui, struct pen *pen, const struct event *event);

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
