/* The rows behind one group of a table, in order and in bounded memory. */
#pragma once

#include "index/analysis/groups.h"
#include "lib/span.h"

/* Which rows are listed. */
struct row_request {
	const struct group_question *question;
	struct span key; /* of the group */
	bool by_value;	 /* the largest first; else in the order of their first events */
};

struct listed_row {
	uint64_t ordinal;
	struct amount value; /* what the question measures */
};

/* Zero is an empty one. */
struct row_list {
	struct spool records;
	struct spool_cursor cursor;
};

/*
 * Fills the empty @list. Waits for the whole index. The error is that the disk is full. Being
 * cancelled is none, and leaves @list incomplete. Free it either way.
 */
struct error *row_list_gather(struct row_list *list, const struct row_request *request,
			      struct index *index, const struct selection *selection,
			      struct job *job);

/* The row of this @number, which is below the count of the `records`. */
struct listed_row row_list_get(struct row_list *list, uint64_t number);

void row_list_free(struct row_list *list);
