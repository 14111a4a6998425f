/* What each task did in a range. */
#pragma once

#include "index/query/event_reader.h"
#include "index/select/scan.h"
#include "lib/packed_rows.h"

struct task_totals {
	uint32_t task, comm; /* its last name */
	int64_t tid, pid;    /* the pid is the tid if the process is not known */
	uint64_t events, calls, switches;
	uint64_t first, last; /* ordinals, if it has events */
	int64_t first_time, last_time;
	bool is_dead;	   /* at the end of the range */
	bool has_schedule; /* switches are recorded on its machine, so the rest means something */
	int64_t on_cpu;
	/* The longest waits for a CPU: after a wake-up, and after that or a pre-emption. */
	int64_t worst_latency, worst_wait;
	uint64_t worst_latency_at, worst_wait_at; /* the switches that ended them */
	bool worst_wait_is_open; /* no switch did: it lasts to the last event, `worst_wait_at` */
};

/* Zero is an empty table. */
struct task_table {
	/* Those that did anything: by process, then thread; idle tasks and stand-ins last. */
	ARRAY(uint32_t) tasks;
	struct summary summary;	   /* of the range, without tasks */
	bool has_schedule;	   /* some task was switched out, so CPU times mean something */
	bool has_stacks;	   /* some task was in a call */
	struct packed_rows totals; /* private */
};

/* Fills @table for the ordinals from @from up to @to, as far as they are indexed. */
void task_table_fill(struct task_table *table, struct index *index, uint64_t from, uint64_t to);
/* The same for the range of @selection, whose ends may be times between events. Ignores its filter.
 */
void task_table_fill_range(struct task_table *table, struct index *index,
			   const struct selection *selection);
void task_table_free(struct task_table *table);

/* For a task that the range says nothing of, all is zero but the id, which is TASK_NONE. */
struct task_totals task_table_find(const struct task_table *table, uint32_t task);

static inline struct task_totals task_table_row(const struct task_table *table, size_t row)
{
	return task_table_find(table, table->tasks.items[row]);
}

/*
 * How many rows from @first on are threads of one process; at least 1. Where a pid was reused, it
 * is not known whose a thread is, and each stands alone.
 */
size_t task_table_threads(const struct task_table *table, const struct catalog *catalog,
			  size_t first);

/* For qsort_r(): the order of a task table, for items that start with a task's id. */
int task_table_compare(const void *a, const void *b, void *catalog);
