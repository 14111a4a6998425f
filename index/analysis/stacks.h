/* What every task is doing at one instant, as a table of tasks that each have a table of calls. */
#pragma once

#include "index/analysis/snapshot.h"
#include "index/analysis/table.h"
#include "index/query/event_reader.h"

enum stacks_figure {
	/* Of a task. */
	STACKS_TASK,
	STACKS_TID,
	STACKS_HOST, /* only if there are several */
	STACKS_STATE,
	STACKS_SINCE,
	STACKS_CPU,
	STACKS_CALLS, /* its open calls whose entries were seen, outermost first */
	/* Of one of those. */
	STACKS_NAME,
	STACKS_NUMBER,
	STACKS_TIME,
	STACKS_AGE,
	STACKS_TEXT,
	STACKS_LINE, /* the text, with the function's name if that has only its address */
};

struct stacks_table {
	struct table tasks;
	struct snapshot snapshot;
	/* The rest is private. */
	struct table calls;
	struct stack frames;
	struct event_reader reader;
	struct text text;
};

/*
 * Fills @stacks for the instant just after the event at @ordinal; for ORDINAL_NONE, with no rows.
 */
void stacks_table_fill(struct stacks_table *stacks, struct index *index, uint64_t ordinal);
void stacks_table_free(struct stacks_table *stacks);
