/*
 * The summary of any range of events. Every count over a range, short of a scan, comes from here.
 */
#pragma once

#include "index/store/index.h"

/* What is wanted of the one or two slices that a range covers only in part. */
enum range_detail {
	/* Events, draws, bytes, stack heights and `first_change`. Quick: it uses cached slices. */
	RANGE_COUNTS,
	RANGE_EVERYTHING,
};

/* A slice that a range covers only in part. */
struct range_edge {
	struct summary summary;
	size_t next; /* among its tasks */
};

/*
 * The summary of a range, read a task at a time, so that it needs no memory for each. It has no
 * CPUs, and does not list the calls that cross its ends.
 */
struct range_reader {
	struct summary totals; /* without tasks */
	/* The rest is private. */
	struct index *index;
	struct range_edge head, tail;
	struct node_run run; /* between those */
	struct summary middle;
	const struct task_summary *pending; /* the next of the run, or NULL */
	struct task_summary task;
};

/* Starts on the indexed ordinals from @from up to @to. */
void range_open(struct range_reader *range, struct index *index, uint64_t from, uint64_t to,
		enum range_detail detail);
/* The next task by rising id, valid until the next call; NULL after the last. */
const struct task_summary *range_next_task(struct range_reader *range);
void range_close(struct range_reader *range);

/* Replaces @summary with all that a range reader gives. For ranges that have few tasks. */
void range_summarize(struct summary *summary, struct index *index, uint64_t from, uint64_t to,
		     enum range_detail detail);

/* Fills the empty @summary with that of all that is indexed, but for its tasks and their calls. */
void range_summarize_totals(struct summary *summary, struct index *index);
