/* How long each task and process ran, waited and slept, from the spans of the scheduler's states.
 */
#pragma once

#include "index/analysis/tasks.h"

enum stretch_kind {
	STRETCH_RUNNING,
	STRETCH_RUNNABLE,
	STRETCH_ASLEEP,
	STRETCH_PREEMPTED, /* a wait for a CPU that began with a pre-emption */
	STRETCH_MIGRATED,  /* a start on another CPU than the last, with the wait before it */
	STRETCH_KINDS,
};

/* The stretches of one kind. */
struct stretch_totals {
	uint64_t count; /* of those that begin within the range */
	int64_t time;	/* of their parts within the range */
	/* The longest that overlaps the range, whole, if `has_longest`. */
	int64_t longest;
	uint64_t longest_at; /* the switch that ended a wait, or that began any other stretch */
	uint32_t longest_task;
	bool has_longest, longest_was_woken;
};

/* Zero is a task that did nothing. */
struct task_times {
	struct stretch_totals stretches[STRETCH_KINDS];
	int64_t p99; /* of the waits for a CPU; 0 if there are none, or too many tasks have some */
};

/* Zero is an empty one. */
struct schedule_times {
	uint64_t left_out; /* spans whose begin or end is unknown */
	/* The rest is private. */
	struct packed_rows tasks;
	bool lacks_waits; /* their sketches outgrew the budget */
};

/* Fills @times for the range of @selection, and ignores its filter. Waits for the whole index. */
void schedule_times_fill(struct schedule_times *times, struct index *index,
			 const struct selection *selection, struct job *job);
void schedule_times_free(struct schedule_times *times);

/* The times of @count @tasks together. */
struct task_times schedule_times_sum(const struct schedule_times *times, const uint32_t *tasks,
				     size_t count);
