/* The rows of the tasks pane: each thread, and a sum for each process that has several. */
#pragma once

#include "index/analysis/task_times.h"
#include "ui/model/task_order.h"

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

/* There may be a million, so a row is only made when it is asked for. Zero is an empty list. */
struct task_rows {
	struct task_order order;
	/* The rest is private. */
	const struct task_table *table;
	const struct catalog *catalog;
	struct packed_rows sums; /* by process that has several threads: their count and figures */
};

struct row_place {
	uint32_t place : 31; /* in the order */
	bool is_process : 1; /* the row is that of the process which begins there */
};

struct task_row {
	uint32_t task;		   /* of a process: its first thread in the table */
	struct task_totals totals; /* of that task */
	int64_t figures[TASKS_FIGURES];
	size_t place, threads; /* in the order; `threads` is 1 unless this is a process */
	bool is_in_process;
};

/*
 * Orders the rows of @table, which must outlast them: the greatest of @order first and idle tasks
 * last. @times is NULL while they are not known.
 */
void task_rows_fill(struct task_rows *rows, const struct task_table *table,
		    const struct catalog *catalog, const struct schedule_times *times,
		    enum task_figure order);
void task_rows_free(struct task_rows *rows);

/* How many the process of the task at @place has. Only with several does it have a row. */
size_t task_rows_threads(const struct task_rows *rows, size_t place);

struct task_row task_rows_get(const struct task_rows *rows, const struct schedule_times *times,
			      struct row_place at);

/* The stretches of one @kind, over the threads of @row. */
struct stretch_totals task_row_stretches(const struct task_row *row, const struct task_rows *rows,
					 const struct schedule_times *times,
					 enum stretch_kind kind);
