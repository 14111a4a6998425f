/* The rows of the tasks pane: each thread, and a sum for each process that has several. */
#pragma once

#include "index/analysis/task_times.h"

enum task_figure {
	TASKS_NAME,
	/* These come from the index. */
	TASKS_EVENTS,
	TASKS_SPAN,
	TASKS_ON_CPU,
	TASKS_SWITCHES,
	TASKS_MAX_WAIT,
	/* These need the schedule's times. */
	TASKS_RUNNABLE,
	TASKS_P99_WAIT,
	TASKS_ASLEEP,
	TASKS_PREEMPTIONS,
	TASKS_MIGRATIONS,
	TASKS_FIGURES,
};

#define FIGURE_UNKNOWN INT64_C(-1)

struct task_row {
	struct task_totals totals; /* of a process: summed, with the identity of its first thread */
	int64_t figures[TASKS_FIGURES];
	size_t first, threads;	/* in the task table; `threads` is 1 unless this is a process */
	size_t process;		/* the `first` of its process */
	int64_t process_figure; /* that it is sorted by */
	bool is_idle, is_in_process;
};

/* Zero is an empty list. */
struct task_rows {
	ARRAY(struct task_row) all; /* a process, and then its threads */
};

/*
 * Makes the rows of @table, the greatest of @order first and idle tasks last. @times is NULL while
 * they are not known.
 */
void task_rows_fill(struct task_rows *rows, const struct task_table *table,
		    const struct catalog *catalog, const struct schedule_times *times,
		    enum task_figure order);

/* The stretches of one @kind, over the threads of @row. */
struct stretch_totals task_row_stretches(const struct task_row *row, const struct task_table *table,
					 const struct schedule_times *times,
					 enum stretch_kind kind);
