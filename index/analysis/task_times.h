/* How long each task and process ran, waited and slept, from the spans of the scheduler's states.
 */
#pragma once

#include "index/analysis/tasks.h"
#include "lib/sketch.h"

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
	struct sketch waits;
	int64_t p99;	   /* of `waits`, or 0; in a sum it is not set */
	uint16_t last_cpu; /* private: 1 + the CPU */
};

/* Zero is an empty one. */
struct schedule_times {
	ARRAY(struct task_times) tasks; /* by id */
	bool lacks_waits;		/* the sketches outgrew their budget, and are all empty */
	uint64_t left_out;		/* spans whose begin or end is unknown */
};

/* Fills @times for the range of @selection, and ignores its filter. Waits for the whole index. */
void schedule_times_fill(struct schedule_times *times, struct index *index,
			 const struct selection *selection, struct job *job);
void schedule_times_free(struct schedule_times *times);

/* Adds the times of another thread to @sum. Free the sum's sketch. */
void task_times_add(struct task_times *sum, const struct task_times *more);

/* The 99th percentile of the waits for a CPU, or 0 if there are none. */
int64_t task_times_p99(const struct task_times *times);
