#include "ui/panes/tasks/rows.h"

/* The result has no sketch. */
static struct task_times sum_times(const struct task_row *row, const struct task_table *table,
				   const struct schedule_times *times)
{
	struct task_times sum = { 0 };

	if (row->threads == 1 && row->totals.task < times->tasks.count) {
		sum = times->tasks.items[row->totals.task];
		sum.waits = (struct sketch){ 0 };
		return sum;
	}
	for (size_t i = row->first; i < row->first + row->threads; i++) {
		if (table->rows.items[i].task < times->tasks.count)
			task_times_add(&sum, &times->tasks.items[table->rows.items[i].task]);
	}
	sum.p99 = task_times_p99(&sum);
	sketch_free(&sum.waits);
	return sum;
}

struct stretch_totals task_row_stretches(const struct task_row *row, const struct task_table *table,
					 const struct schedule_times *times, enum stretch_kind kind)
{
	return sum_times(row, table, times).stretches[kind];
}

static void add_thread(struct task_totals *sum, const struct task_totals *thread)
{
	if (thread->events) {
		sum->first_time =
			sum->events ? MIN(sum->first_time, thread->first_time) : thread->first_time;
		sum->last_time =
			sum->events ? MAX(sum->last_time, thread->last_time) : thread->last_time;
	}
	sum->events += thread->events;
	sum->switches += thread->switches;
	sum->on_cpu = (int64_t)((uint64_t)sum->on_cpu + (uint64_t)thread->on_cpu);
	sum->worst_wait = MAX(sum->worst_wait, thread->worst_wait);
}

/* No time at all is left blank, since the stretches may only be unknown. */
static int64_t if_any(int64_t time)
{
	return time > 0 ? time : FIGURE_UNKNOWN;
}

static void fill_from_times(struct task_row *row, const struct task_table *table,
			    const struct schedule_times *times)
{
	const struct task_times sum = sum_times(row, table, times);

	row->figures[TASKS_MAX_WAIT] = if_any(sum.stretches[STRETCH_RUNNABLE].longest);
	row->figures[TASKS_RUNNABLE] = if_any(sum.stretches[STRETCH_RUNNABLE].time);
	row->figures[TASKS_P99_WAIT] = if_any(sum.p99);
	row->figures[TASKS_ASLEEP] = if_any(sum.stretches[STRETCH_ASLEEP].time);
	row->figures[TASKS_PREEMPTIONS] = (int64_t)sum.stretches[STRETCH_PREEMPTED].count;
	row->figures[TASKS_MIGRATIONS] = (int64_t)sum.stretches[STRETCH_MIGRATED].count;
}

static struct task_row make_row(const struct task_table *table, const struct catalog *catalog,
				const struct schedule_times *times, size_t first, size_t threads)
{
	struct task_row row = { table->rows.items[first], .first = first, .threads = threads };
	const enum task_kind kind = catalog_task(catalog, row.totals.task)->key.kind;

	for (size_t i = first + 1; i < first + threads; i++)
		add_thread(&row.totals, &table->rows.items[i]);
	for (size_t figure = 0; figure < TASKS_FIGURES; figure++)
		row.figures[figure] = FIGURE_UNKNOWN;
	row.is_idle = kind == TASK_IDLE;
	row.figures[TASKS_EVENTS] = (int64_t)row.totals.events;
	row.figures[TASKS_SPAN] = if_any(row.totals.last_time - row.totals.first_time);
	if (!row.totals.has_schedule)
		return row;
	row.figures[TASKS_ON_CPU] = if_any(row.totals.on_cpu);
	row.figures[TASKS_SWITCHES] = (int64_t)row.totals.switches;
	row.figures[TASKS_MAX_WAIT] = if_any(row.totals.worst_wait);
	if (times && kind == TASK_THREAD)
		fill_from_times(&row, table, times);
	return row;
}

static int compare_rows(const void *a, const void *b, void *order)
{
	const struct task_row *left = a, *right = b;
	const enum task_figure figure = *(const enum task_figure *)order;
	const int64_t keys[][2] = {
		{ left->is_idle, right->is_idle },
		{ right->process_figure, left->process_figure },
		{ (int64_t)left->process, (int64_t)right->process },
		{ left->is_in_process, right->is_in_process },
		{ right->figures[figure], left->figures[figure] },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (keys[i][0] != keys[i][1])
			return COMPARE(keys[i][0], keys[i][1]);
	}
	return COMPARE(left->first, right->first);
}

void task_rows_fill(struct task_rows *rows, const struct task_table *table,
		    const struct catalog *catalog, const struct schedule_times *times,
		    enum task_figure order)
{
	rows->all.count = 0;
	for (size_t first = 0, threads; first < table->rows.count; first += threads) {
		threads = task_table_threads(table, catalog, first);

		struct task_row process = make_row(table, catalog, times, first, threads);

		process.process = first;
		process.process_figure = process.figures[order];
		*ARRAY_ADD(&rows->all) = process;
		for (size_t i = first; threads > 1 && i < first + threads; i++) {
			struct task_row *row = ARRAY_ADD(&rows->all);

			*row = make_row(table, catalog, times, i, 1);
			row->process = first;
			row->process_figure = process.process_figure;
			row->is_in_process = true;
		}
	}
	if (rows->all.count)
		qsort_r(rows->all.items, rows->all.count, sizeof(*rows->all.items), compare_rows,
			&order);
}
