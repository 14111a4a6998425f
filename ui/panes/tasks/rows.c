#include "ui/panes/tasks/rows.h"

struct row_maker {
	struct task_rows *rows;
	const struct schedule_times *times;
	enum task_figure order;
	struct text packed;
};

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

static void fill_from_times(int64_t figures[TASKS_FIGURES], const struct task_times *sum)
{
	figures[TASKS_MAX_WAIT] = if_any(sum->stretches[STRETCH_RUNNABLE].longest);
	figures[TASKS_RUNNABLE] = if_any(sum->stretches[STRETCH_RUNNABLE].time);
	figures[TASKS_P99_WAIT] = if_any(sum->p99);
	figures[TASKS_ASLEEP] = if_any(sum->stretches[STRETCH_ASLEEP].time);
	figures[TASKS_PREEMPTIONS] = (int64_t)sum->stretches[STRETCH_PREEMPTED].count;
	figures[TASKS_MIGRATIONS] = (int64_t)sum->stretches[STRETCH_MIGRATED].count;
}

static void sum_figures(const struct task_rows *rows, const struct schedule_times *times,
			const uint32_t *tasks, size_t count, int64_t figures[TASKS_FIGURES])
{
	struct task_totals sum = task_table_find(rows->table, tasks[0]);

	for (size_t i = 1; i < count; i++) {
		const struct task_totals thread = task_table_find(rows->table, tasks[i]);

		add_thread(&sum, &thread);
	}
	for (size_t figure = 0; figure < TASKS_FIGURES; figure++)
		figures[figure] = FIGURE_UNKNOWN;
	figures[TASKS_EVENTS] = (int64_t)sum.events;
	figures[TASKS_SPAN] = if_any(sum.last_time - sum.first_time);
	if (!sum.has_schedule)
		return;
	figures[TASKS_ON_CPU] = if_any(sum.on_cpu);
	figures[TASKS_SWITCHES] = (int64_t)sum.switches;
	figures[TASKS_MAX_WAIT] = if_any(sum.worst_wait);
	if (times && catalog_task(rows->catalog, tasks[0])->key.kind == TASK_THREAD) {
		const struct task_times sum_of_times = schedule_times_sum(times, tasks, count);

		fill_from_times(figures, &sum_of_times);
	}
}

/* Keeps the figures of a process, which may take long to sum. */
static int64_t figure_to_order_by(void *context, const uint32_t *tasks, size_t count)
{
	struct row_maker *maker = context;
	int64_t figures[TASKS_FIGURES];

	sum_figures(maker->rows, count > 1 || maker->order >= TASKS_MAX_WAIT ? maker->times : NULL,
		    tasks, count, figures);
	if (count > 1) {
		maker->packed.length = 0;
		text_varint(&maker->packed, count);
		for (size_t figure = 0; figure < TASKS_FIGURES; figure++)
			text_signed_varint(&maker->packed, figures[figure]);
		packed_rows_set(&maker->rows->sums, tasks[0], &maker->packed);
	}
	return figures[maker->order];
}

void task_rows_fill(struct task_rows *rows, const struct task_table *table,
		    const struct catalog *catalog, const struct schedule_times *times,
		    enum task_figure order)
{
	struct row_maker maker = { rows, times, order, { 0 } };

	rows->table = table;
	rows->catalog = catalog;
	packed_rows_free(&rows->sums);
	task_order_fill(&rows->order, table, catalog, figure_to_order_by, &maker);
	text_free(&maker.packed);
}

void task_rows_free(struct task_rows *rows)
{
	free(rows->order.items);
	packed_rows_free(&rows->sums);
}

size_t task_rows_threads(const struct task_rows *rows, size_t place)
{
	struct reader sums = packed_rows_get(&rows->sums, rows->order.items[place].process);

	return sums.size ? reader_varint(&sums) : 1;
}

struct task_row task_rows_get(const struct task_rows *rows, const struct schedule_times *times,
			      struct row_place at)
{
	const struct ordered_task *ordered = &rows->order.items[at.place];
	struct reader sums = packed_rows_get(&rows->sums, ordered->process);
	struct task_row row = { .task = at.is_process ? ordered->process : ordered->task,
				.place = at.place,
				.threads = at.is_process ? reader_varint(&sums) : 1,
				.is_in_process = !at.is_process && sums.size };

	row.totals = task_table_find(rows->table, row.task);
	for (size_t figure = 0; at.is_process && figure < TASKS_FIGURES; figure++)
		row.figures[figure] = reader_signed_varint(&sums);
	if (!at.is_process)
		sum_figures(rows, times, &row.task, 1, row.figures);
	return row;
}

struct stretch_totals task_row_stretches(const struct task_row *row, const struct task_rows *rows,
					 const struct schedule_times *times, enum stretch_kind kind)
{
	uint32_t *tasks = xcalloc(row->threads, sizeof(*tasks));

	for (size_t i = 0; i < row->threads; i++)
		tasks[i] = rows->order.items[row->place + i].task;

	const struct task_times sum = schedule_times_sum(times, tasks, row->threads);

	free(tasks);
	return sum.stretches[kind];
}
