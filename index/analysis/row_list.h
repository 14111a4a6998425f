/* The rows behind one group of a table, or all its rows, in order and in bounded memory. */
#pragma once

#include "index/analysis/groups.h"
#include "lib/span.h"

/* Which rows are listed. */
struct row_request {
	const struct group_question *question;
	struct span key; /* of the group; empty for every row */
	bool by_value;	 /* the largest first; else in the order of their first events */
	uint64_t limit;	 /* of the rows that are kept; 0 for all */
};

struct listed_row {
	uint64_t ordinal;
	struct amount value; /* what the question measures */
	/* Only of a span: */
	uint64_t end_ordinal;
	int64_t duration;
	uint32_t name, task, comm;
	uint16_t cpu;
	struct span words; /* see span_words(); valid until the next row is read */
};

/* Zero is an empty one. */
struct row_list {
	struct spool records;
	struct span_counts spans;
	struct spool_cursor cursor;
};

/*
 * Fills the empty @list. Waits for the whole index. The error is as for groups_gather(). Being
 * cancelled is none, and leaves @list incomplete. Free it either way.
 */
struct error *row_list_gather(struct row_list *list, const struct row_request *request,
			      struct index *index, const struct selection *selection,
			      struct job *job);

/* The row of this @number, which is below the count of the `records`. */
struct listed_row row_list_get(struct row_list *list, uint64_t number);

void row_list_free(struct row_list *list);
