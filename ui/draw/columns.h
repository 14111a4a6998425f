/* The columns before the text of a row that shows an event or a call. */
#pragma once

#include "index/select/formula.h"
#include "ui/draw/names.h"

#define CELL_BYTES_COMPARED 64

/* In the order of column_names. */
enum column_kind {
	SHOWS_NUMBER,
	SHOWS_TIME,
	SHOWS_TRACE,
	SHOWS_TASK,
	SHOWS_CPU,
	SHOWS_DURATION,
	SHOWS_FORMULA,
};

/* What the user calls each kind but the last, ended by NULL. */
extern const char *const column_names[];

struct row_column {
	enum column_kind kind;
	struct formula *formula;	 /* of SHOWS_FORMULA; not its own */
	int32_t width;			 /* 0 leaves it out */
	char above[CELL_BYTES_COMPARED]; /* what was last drawn in it */
};

struct row_columns {
	struct row_column items[LIMIT_COLUMNS];
	size_t count;
	bool precise; /* times have nanoseconds */
};

/* What is known of the call that an event opens or closes. */
struct call_facts {
	int64_t duration; /* or DURATION_UNKNOWN */
	uint64_t descendants;
	uint64_t end;  /* the event that ends it, or ORDINAL_NONE */
	bool has_exit; /* that event is its own exit */
	bool has_children;
	bool may_end; /* it is open where the unfinished index stops */
	bool is_many; /* the row stands for several calls, and so has no fields */
};

/* How wide the longest label of a task is. */
int32_t task_label_width(const struct ui_context *ui);

/* Picks the usual columns for a pane of @width. A tree needs no task and no CPU. */
struct row_columns row_columns_for(const struct ui_context *ui, int32_t width, bool with_task);

/*
 * Adds a column, as wide as its kind needs in a pane of @width; one of a formula has no width yet.
 * There must be room.
 */
void row_columns_add(struct row_columns *columns, const struct ui_context *ui,
		     enum column_kind kind, struct formula *formula, int32_t width);

/* Gives the usual @columns one for durations, which is their last, or takes it away. */
void row_columns_show_duration(struct row_columns *columns, bool shows);

/* The first of that @kind, or NULL. */
const struct row_column *row_columns_find(const struct row_columns *columns, enum column_kind kind);

/* How many screen columns they take, with the gutter. */
int32_t row_columns_width(const struct row_columns *columns);

/* The kind of column that a typed @formula stands for. */
enum column_kind column_kind_of(const struct formula *formula);

/* As the user would type it. */
const char *column_name(const struct row_column *column);

/* The value of @formula at the indexed event @ordinal, or "". Moves the document's reader there. */
const char *format_formula(struct ui_context *ui, struct formula *formula, uint64_t ordinal);

/*
 * Draws the gutter and the columns. What is as in the row that was drawn before is faint. @ordinal
 * is that of @event, or ORDINAL_NONE in a preview.
 */
void draw_columns(struct ui_context *ui, struct pen *pen, struct row_columns *columns,
		  const struct event *event, uint64_t ordinal, const struct call_facts *facts);

/* Draws a line of their names. */
void draw_column_names(struct pen *pen, const struct row_columns *columns);
