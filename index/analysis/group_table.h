/* Groups as a table. Its figures are the enum measure_figure and the enum group_column. */
#pragma once

#include "index/analysis/groups.h"
#include "index/analysis/table.h"

enum group_style {
	GROUP_AS_DATA, /* for JSON and CSV: every datum is a COLUMN_VALUE, and exact */
	GROUP_AS_TEXT, /* the same type, but with units, and addresses in hexadecimal */
	GROUP_IN_PANE, /* likewise, but counts and durations are integers, for the pane to fit */
};

/* The figures of the inner table in GROUP_BUCKETS. */
enum bucket_figure {
	BUCKET_FROM,
	BUCKET_TO,
	BUCKET_COUNT,
};

struct group_table {
	struct table table;
	enum group_style style; /* may be changed at any time */
	/* The rest is private. */
	struct groups *groups;
	const struct group_question *question;
	struct table buckets;
	struct spool_cursor cursor;
	struct group group;
	size_t row;
	struct text text, room;
};

/* @groups and @question must outlast @view, and stay as they are. */
void group_table_init(struct group_table *view, const struct trace_set *set, struct groups *groups,
		      const struct group_question *question, enum group_style style);

/* The group in @row, valid until another row is asked for. */
const struct group *group_table_row(struct group_table *view, size_t row);

/* Appends @amount for people to read, as a value of the question. */
void group_amount_text(const struct trace_set *set, const struct group_question *question,
		       const struct amount *amount, struct text *out);

/* Takes a zeroed one too. */
void group_table_free(struct group_table *view);
