/* What each task did in a range, and what each is doing at one instant. */
#pragma once

#include "index/query/event_reader.h"
#include "index/select/scan.h"

struct task_totals {
	uint32_t task, comm; /* its last name */
	int64_t tid, pid;    /* the pid is the tid if the process is not known */
	uint64_t events, calls, switches;
	uint64_t first, last; /* ordinals, if it has events */
	int64_t first_time, last_time;
	bool has_schedule; /* switches are recorded on its machine, so the rest means something */
	int64_t on_cpu;
	/* The longest waits for a CPU: after a wake-up, and after that or a pre-emption. */
	int64_t worst_latency, worst_wait;
	uint64_t worst_latency_at, worst_wait_at; /* the switches that ended them */
	bool worst_wait_is_open; /* no switch did: it lasts to the last event, `worst_wait_at` */
};

/* Zero is an empty table. */
struct task_table {
	ARRAY(struct task_totals) rows; /* by process, then thread; idle tasks and stand-ins last */
	struct summary summary;		/* of the range */
	bool has_schedule; /* some task was switched out, so CPU times mean something */
};

/* Fills @table for the ordinals from @from up to @to, as far as they are indexed. */
void task_table_fill(struct task_table *table, struct index *index, uint64_t from, uint64_t to);
/* The same for the range of @selection, whose ends may be times between events. Ignores its filter.
 */
void task_table_fill_range(struct task_table *table, struct index *index,
			   const struct selection *selection);
void task_table_free(struct task_table *table);

/*
 * How many rows from @first on are threads of one process; at least 1. Where a pid was reused, it
 * is not known whose a thread is, and each stands alone.
 */
size_t task_table_threads(const struct task_table *table, const struct catalog *catalog,
			  size_t first);

struct task_moment {
	uint32_t task;
	struct task_status status;
	struct stack stack;
};

/* Zero is an empty one. */
struct snapshot {
	ARRAY(struct task_moment) tasks; /* in the order of a task table */
	int64_t time;
};

/*
 * Takes every task that has been seen and is not dead just after the event at @ordinal, except idle
 * tasks that do nothing. A state is STATE_UNKNOWN where no switches are recorded, or events were
 * lost since it began. The event's own task is still known to run, with a `since` of TIME_NONE.
 */
void snapshot_take(struct snapshot *snapshot, struct index *index, uint64_t ordinal);
void snapshot_free(struct snapshot *snapshot);
