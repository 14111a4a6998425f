#include "index/analysis/tasks.h"

#include "index/query/range.h"
#include "index/store/decoder.h"
#include "lib/i18n.h"

static int64_t process_of(const struct task *task)
{
	return task->pid ? task->pid : task_tid(task);
}

/* Both kinds of row start with the task's id. */
static int compare_tasks(const void *a, const void *b, void *catalog)
{
	const struct task *left = catalog_task(catalog, *(const uint32_t *)a);
	const struct task *right = catalog_task(catalog, *(const uint32_t *)b);
	const int64_t keys[][2] = {
		{ left->key.kind, right->key.kind },
		{ left->key.machine, right->key.machine },
		{ left->key.pid_namespace, right->key.pid_namespace },
		{ process_of(left), process_of(right) },
		{ process_of(left) != task_tid(left), process_of(right) != task_tid(right) },
		{ left->key.number, right->key.number },
		{ left->key.lifetime, right->key.lifetime },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	}
	return 0;
}

static struct task_totals *add_row(struct task_table *table, const struct catalog *catalog,
				   const struct task_summary *summary)
{
	const struct task *task = catalog_task(catalog, summary->task);
	struct task_totals *row = ARRAY_ADD(&table->rows);

	*row = (struct task_totals){
		.task = summary->task,
		.comm = summary->status.comm ? summary->status.comm : task->comm,
		.tid = task_tid(task),
		.pid = process_of(task),
		.events = summary->events,
		.calls = summary->calls,
		.switches = summary->switches,
		.first = summary->first,
		.last = summary->last,
		.first_time = summary->first_time,
		.last_time = summary->last_time,
		.on_cpu = summary->on_cpu,
		.worst_latency = summary->worst_latency,
		.worst_latency_at = summary->worst_latency_at,
	};
	table->has_schedule |= summary->switches > 0;
	return row;
}

/* A summary counts each stretch on a CPU whole, when it ends. This clips them to the range. */
static int64_t edge_correction(const struct summary *range, const struct task_summary *task,
			       const struct task_track *before, int64_t start)
{
	/* Only where every switch is recorded does silence mean that a task is still running. */
	const int64_t end = range->cpu_switches ? range->end_time : task->last_time;
	const bool never_stopped =
		task->status.state == STATE_UNKNOWN && task->first_change == TIME_NONE;
	int64_t correction = 0;

	if (task->status.state == STATE_RUNNING || (never_stopped && task->events))
		correction += MAX(end - MAX(task->status.since, start), 0);
	if (before && before->seen)
		correction -= MIN(MAX(start - before->status.since, 0), task->first_stretch);
	return correction;
}

static bool is_active(const struct task_summary *task)
{
	return task && (task->events || task->first_change != TIME_NONE);
}

/* A task can hold a CPU through the whole range without an event, and so without a summary. */
static void add_silent_runners(struct task_table *table, const struct catalog *catalog,
			       const struct trace_state *state, int64_t start)
{
	for (uint32_t task = 0; table->summary.cpu_switches && task < state->tasks.count; task++) {
		const struct task_summary *own = summary_task(&table->summary, task);
		const struct task_status *status =
			own ? &own->status : &state->tasks.items[task].status;

		if (status->state == STATE_RUNNING && !is_active(own))
			add_row(table, catalog,
				&(struct task_summary){ .task = task, .status = *status })
				->on_cpu =
				MAX(table->summary.end_time - MAX(status->since, start), 0);
	}
}

/* Stretches @summary to the times that @selection names. Returns the time at which it starts. */
static int64_t reach_named_times(struct summary *summary, struct index *index,
				 const struct selection *selection)
{
	struct summary whole = { 0 };
	int64_t start, end;

	if (!(selection->has_start || selection->has_end) ||
	    !selection_times(index, selection, &start, &end))
		return selection->from ? time_at(index, selection->from) : summary->start_time;
	summary->start_time = start;
	summary->end_time = end;
	/* Who runs is known even if no switch falls within the range. */
	index_summarize(index, 0, index_progress(index).slices, &whole);
	summary->cpu_switches = whole.cpu_switches;
	summary_free(&whole);
	return start;
}

void task_table_fill(struct task_table *table, struct index *index, uint64_t from, uint64_t to)
{
	task_table_fill_range(table, index, &(struct selection){ .from = from, .to = to });
}

void task_table_fill_range(struct task_table *table, struct index *index,
			   const struct selection *selection)
{
	const uint64_t from = selection->from, to = selection->to;
	const struct index_progress progress = index_progress(index);
	struct catalog *catalog = index_set(index)->catalog;
	struct decoder decoder;

	table->rows.count = 0;
	table->has_schedule = false;
	summary_clear(&table->summary);
	decoder_init(&decoder, index);
	if (!from && to >= progress.events)
		index_summarize(index, 0, progress.slices, &table->summary);
	else
		range_summarize(&table->summary, index, from, to, RANGE_EVERYTHING);

	const struct trace_state *state = decoder_state_at(&decoder, from);
	const int64_t start = reach_named_times(&table->summary, index, selection);

	for (size_t i = 0; i < table->summary.tasks.count; i++) {
		const struct task_summary *task = &table->summary.tasks.items[i];
		const struct task_track *before =
			task->task < state->tasks.count ? &state->tasks.items[task->task] : NULL;

		if (is_active(task))
			add_row(table, catalog, task)->on_cpu +=
				edge_correction(&table->summary, task, before, start);
	}
	add_silent_runners(table, catalog, state, start);
	decoder_free(&decoder);
	if (table->rows.count)
		qsort_r(table->rows.items, table->rows.count, sizeof(*table->rows.items),
			compare_tasks, catalog);
}

void task_table_free(struct task_table *table)
{
	free(table->rows.items);
	summary_free(&table->summary);
	*table = (struct task_table){ 0 };
}

void snapshot_take(struct snapshot *snapshot, struct index *index, uint64_t ordinal)
{
	struct decoder decoder;

	snapshot_free(snapshot);
	snapshot->time = time_at(index, ordinal);
	decoder_init(&decoder, index);

	const struct trace_state *state = decoder_state_at(&decoder, ordinal + 1);

	for (uint32_t task = 0; task < state->tasks.count; task++) {
		const struct task_track *track = &state->tasks.items[task];
		const size_t depth = track->stack.count;

		if (track->status.state == STATE_DEAD ||
		    (track->last_time == TIME_NONE && !track->status.state))
			continue;
		*ARRAY_ADD(&snapshot->tasks) = (struct task_moment){
			task,
			track->status,
			{ xmemdup(track->stack.items, depth * sizeof(struct stack_frame)), depth,
			  depth }
		};
	}
	decoder_free(&decoder);
	if (snapshot->tasks.count)
		qsort_r(snapshot->tasks.items, snapshot->tasks.count,
			sizeof(*snapshot->tasks.items), compare_tasks, index_set(index)->catalog);
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->tasks.count; i++)
		free(snapshot->tasks.items[i].stack.items);
	free(snapshot->tasks.items);
	*snapshot = (struct snapshot){ 0 };
}

const char *task_state_name(uint8_t state)
{
	static const char *const names[] = {
		[STATE_RUNNING] = N_("running"),   [STATE_RUNNABLE] = N_("runnable"),
		[STATE_SLEEPING] = N_("sleeping"), [STATE_BLOCKED] = N_("blocked"),
		[STATE_DEAD] = N_("dead"),
	};

	return state < COUNT_OF(names) ? names[state] : NULL;
}
