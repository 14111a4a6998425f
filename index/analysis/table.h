/*
 * A tabular answer. A table only fetches values, by row and by the id of a figure, so that it needs
 * no copy of its data. Whoever shows it, as text, as JSON or in a pane, chooses the columns.
 */
#pragma once

#include "loaders/trace_set.h"

enum column_type {
	COLUMN_END, /* ends an array of columns */
	COLUMN_COUNT,
	COLUMN_DURATION, /* in the unit of the table's clock */
	COLUMN_TIME,
	COLUMN_REAL,
	COLUMN_TEXT,
	COLUMN_PATH,  /* names, outermost first */
	COLUMN_TABLE, /* shown with the column's `inner` columns, in JSON and CSV only */
	COLUMN_VALUE, /* `text`, of `integer` bytes: a string, or JSON if the datum `is_literal` */
};

enum column_flag {
	COLUMN_CHANGE = 1 << 0,	    /* a difference, shown with its sign */
	COLUMN_OR_ZERO = 1 << 1,    /* in JSON, 0 stands for a missing value */
	COLUMN_FIXED_UNIT = 1 << 2, /* in text, a duration always has three decimals and a unit */
	COLUMN_NOTE = 1 << 3,	    /* in text, it has no heading and reads "(NAME VALUE)" */
	/* In a pane: */
	COLUMN_SHORT = 1 << 4,	   /* three digits or so */
	COLUMN_UNGROUPED = 1 << 5, /* no separators between thousands */
	COLUMN_PLAIN = 1 << 6,	   /* a long duration gets no colour */
	COLUMN_FAINT = 1 << 7,
	/* In CSV: */
	COLUMN_KEY = 1 << 8,   /* its heading is its name alone, not GROUP.NAME */
	COLUMN_BLANK = 1 << 9, /* empty, and not in JSON: it is another table's, under one header */
};

struct column {
	const char *name; /* a heading, or a key in JSON */
	enum column_type type;
	uint32_t figure; /* the id that the table knows it by */
	int32_t width;	 /* 0 for text that takes the rest of the line; negative to align left */
	uint32_t flags;
	int32_t decimals;  /* of a real, in text */
	const char *group; /* in JSON, neighbours with the same one are members of that object */
	const struct column *inner;
};

/* One value. Its column's type tells which member counts. Zero is a missing value. */
struct datum {
	bool present;
	int64_t integer; /* also the length of a path, or of a value's text */
	double real;
	const char *text; /* in a pane, it stands in for any other type */
	const char *const *path;
	struct table *table;
	bool is_literal;
};

/* Embed it in a structure that leads to the data. */
struct table {
	const struct trace_set *set;
	size_t rows;
	/* What the result points to lasts until the next call. */
	struct datum (*get)(struct table *table, size_t row, uint32_t figure);
};

static inline struct datum datum_integer(bool present, int64_t integer)
{
	return (struct datum){ .present = present, .integer = integer };
}

/* Missing if @text is NULL. */
static inline struct datum datum_text(const char *text)
{
	return (struct datum){ .present = text, .text = text };
}
