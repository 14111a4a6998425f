/* The tasks of a table in the order of some figure, with the threads of a process together. */
#pragma once

#include "index/analysis/tasks.h"

struct ordered_task {
	uint32_t task;
	uint32_t process : 31; /* it goes by its first task in the table */
	bool is_minor : 1;     /* it has next to none of its process's figure */
};

/* Zero is an empty one. */
struct task_order {
	struct ordered_task *items;
	size_t count, capacity;
};

/* The figure of a process with @count threads, or of one thread. */
typedef int64_t task_order_figure(void *context, const uint32_t *tasks, size_t count);

/*
 * The process with the greatest @figure comes first, and in it the thread that has. Ties keep the
 * order of @table, and idle tasks come last.
 */
void task_order_fill(struct task_order *order, const struct task_table *table,
		     const struct catalog *catalog, task_order_figure *figure, void *context);

/* Where @task is, or the order's count. */
size_t task_order_find(const struct task_order *order, uint32_t task);

/* Where the process of the task at @place begins. */
size_t task_order_process(const struct task_order *order, size_t place);
