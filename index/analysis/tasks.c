#include "index/analysis/tasks.h"

#include "index/query/range.h"
#include "index/store/decoder.h"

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

/* What the whole trace, as far as it is indexed, records of the scheduler. */
struct recorded {
	struct summary whole;
	bool machines[UINT8_MAX + 1]; /* some task of it is switched out */
};

/* Its `whole` has no tasks unless it @keeps_tasks, since there may be a million. */
static void recorded_fill(struct recorded *recorded, struct index *index, uint64_t slices,
			  bool keeps_tasks)
{
	const struct catalog *catalog = index_set(index)->catalog;
	struct node_run run = { 0 };

	*recorded = (struct recorded){ 0 };
	index_hold_run(index, 0, slices, &run);
	node_run_begin(&run, &recorded->whole);
	for (const struct task_summary *task;
	     (task = node_run_next_task(&run, &recorded->whole));) {
		recorded->machines[catalog_task(catalog, task->task)->key.machine] |=
			task->switches > 0;
		if (!keeps_tasks)
			summary_drop_tasks(&recorded->whole);
	}
	index_release_run(index, &run);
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
		.worst_wait = summary->worst_wait,
		.worst_wait_at = summary->worst_wait_at,
	};
	table->has_schedule |= summary->switches > 0;
	return row;
}

/* A summary counts each stretch on a CPU whole, when it ends. This clips them to the range. */
static int64_t edge_correction(const struct summary *range, const struct task_summary *task,
			       const struct task_track *before, int64_t start, bool has_switches)
{
	/* Only where every switch is recorded does silence mean that a task is still running. */
	const int64_t end = has_switches ? range->end_time : task->last_time;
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
			       const struct recorded *recorded, const struct trace_state *state,
			       int64_t start)
{
	for (uint32_t task = 0; task < state->tasks.count; task++) {
		const struct task_summary *own = summary_task(&table->summary, task);
		const struct task_status *status =
			own ? &own->status : &trace_state_peek(state, task)->status;

		if (status->state == STATE_RUNNING && !is_active(own) &&
		    recorded->machines[catalog_task(catalog, task)->key.machine])
			add_row(table, catalog,
				&(struct task_summary){ .task = task, .status = *status })
				->on_cpu =
				MAX(table->summary.end_time - MAX(status->since, start), 0);
	}
}

/* Stretches @summary to the times that @selection names. Returns the time at which it starts. */
static int64_t reach_named_times(struct summary *summary, struct index *index,
				 const struct selection *selection, const struct summary *whole)
{
	int64_t start, end;

	if (!(selection->has_start || selection->has_end) ||
	    !selection_times(index, selection, &start, &end))
		return selection->from ? time_at(index, selection->from) : summary->start_time;
	summary->start_time = start;
	summary->end_time = end;
	/* Who runs is known even if no switch falls within the range. */
	summary->cpu_switches = whole->cpu_switches;
	return start;
}

struct switch_search {
	struct event_search search;
	uint8_t source;
};

static bool may_have_switch(const struct event_search *search, const struct visit *visit)
{
	return visit->summary->cpu_switches &&
	       visit->summary->sources >>
			       CONTAINER_OF(search, const struct switch_search, search)->source &
		       1;
}

static bool is_switch(const struct event_search *search, const struct event *event)
{
	return event->role == ROLE_SWITCH &&
	       event->source == CONTAINER_OF(search, const struct switch_search, search)->source;
}

/* When the trace @source is known to record switches; INT64_MAX if it has none. */
static int64_t find_first_switch(struct index *index, uint8_t source)
{
	const struct switch_search first = { { .possible = may_have_switch, .matches = is_switch },
					     source };
	struct event_reader reader = { .index = index };
	const struct event *event =
		event_at(&reader, find_event(&reader, &first.search, 0, ORDINAL_NONE, false));
	const int64_t time = event ? event->time : INT64_MAX;

	event_reader_release(&reader);
	return time;
}

static struct task_totals *find_row(struct task_table *table, const struct catalog *catalog,
				    uint32_t task)
{
	for (size_t i = 0; i < table->rows.count; i++) {
		if (table->rows.items[i].task == task)
			return &table->rows.items[i];
	}
	return add_row(table, catalog, &(struct task_summary){ .task = task });
}

/* A switch to the task of a CPU's first event would have been recorded, so it was there before. */
static void add_first_runners(struct task_table *table, struct index *index,
			      const struct summary *whole, int64_t start)
{
	int64_t first_switches[LIMIT_TRACES];

	for (size_t i = 0; i < COUNT_OF(first_switches); i++)
		first_switches[i] = TIME_NONE;
	for (size_t i = 0; i < whole->cpus.count; i++) {
		const struct cpu_summary *cpu = &whole->cpus.items[i];
		const int64_t end = MIN(cpu->first_change, table->summary.end_time);
		int64_t *since = &first_switches[cpu->first_source];

		if (cpu->first_task == TASK_NONE || end <= start)
			continue;
		if (*since == TIME_NONE)
			*since = find_first_switch(index, cpu->first_source);
		if (end > *since)
			find_row(table, index_set(index)->catalog, cpu->first_task)->on_cpu +=
				end - MAX(*since, start);
	}
}

/* Whether some thread left its CPU with no switch recorded, as where events were filtered. */
static bool misses_switches(const struct catalog *catalog, const struct summary *whole)
{
	for (size_t i = 0; i < whole->tasks.count; i++) {
		const struct task_summary *task = &whole->tasks.items[i];

		if (task->status.waits.lapses &&
		    catalog_task(catalog, task->task)->key.kind == TASK_THREAD)
			return true;
	}
	return false;
}

/* Counts the waits for a CPU that are open at the end of the trace, if no switch can be missing. */
static void add_open_waits(struct task_table *table, const struct catalog *catalog,
			   const struct summary *whole)
{
	const bool is_filtered = misses_switches(catalog, whole);

	for (size_t i = 0; i < table->rows.count; i++) {
		struct task_totals *row = &table->rows.items[i];
		const struct task_summary *life = summary_task(whole, row->task);

		if (!life || life->status.state != STATE_RUNNABLE ||
		    cpu_gaps_follow(whole->cpu_gaps, life->status.since) ||
		    (is_filtered && (!life->switches || life->status.waits.lapses)) ||
		    whole->end_time - life->status.since <= row->worst_wait)
			continue;
		row->worst_wait = whole->end_time - life->status.since;
		row->worst_wait_at = whole->events - 1;
		row->worst_wait_is_open = true;
	}
}

void task_table_fill(struct task_table *table, struct index *index, uint64_t from, uint64_t to)
{
	task_table_fill_range(table, index, &(struct selection){ .from = from, .to = to });
}

/* Where only calls are timed, the distance between two switches is a count of events. */
static void drop_schedule(struct task_table *table)
{
	table->has_schedule = false;
	for (size_t i = 0; i < table->rows.count; i++) {
		struct task_totals *row = &table->rows.items[i];

		row->has_schedule = row->worst_wait_is_open = false;
		row->on_cpu = row->worst_latency = row->worst_wait = 0;
	}
}

void task_table_fill_range(struct task_table *table, struct index *index,
			   const struct selection *selection)
{
	const uint64_t from = selection->from, to = selection->to;
	const struct index_progress progress = index_progress(index);
	struct catalog *catalog = index_set(index)->catalog;
	const bool is_whole = !from && to >= progress.events;
	struct recorded recorded;
	struct decoder decoder;

	summary_free(&table->summary);
	recorded_fill(&recorded, index, progress.slices, to >= progress.events);
	table->rows.count = 0;
	table->has_schedule = false;
	decoder_init(&decoder, index);
	if (is_whole)
		table->summary = recorded.whole; /* it owns the lists from here on */
	else
		range_summarize(&table->summary, index, from, to, RANGE_EVERYTHING);

	const struct trace_state *state = decoder_state_at(&decoder, from);
	const int64_t start = reach_named_times(&table->summary, index, selection, &recorded.whole);

	for (size_t i = 0; i < table->summary.tasks.count; i++) {
		const struct task_summary *task = &table->summary.tasks.items[i];
		const struct task_track *before = trace_state_held(state, task->task);

		if (is_active(task))
			add_row(table, catalog, task)->on_cpu += edge_correction(
				&table->summary, task, before, start,
				recorded.whole.cpu_switches &&
					recorded.machines[catalog_task(catalog, task->task)
								  ->key.machine]);
	}
	if (recorded.whole.cpu_switches && table->summary.events) {
		add_silent_runners(table, catalog, &recorded, state, start);
		add_first_runners(table, index, &recorded.whole, start);
	}
	for (size_t i = 0; i < table->rows.count; i++)
		table->rows.items[i].has_schedule =
			recorded.machines[catalog_task(catalog, table->rows.items[i].task)
						  ->key.machine];
	/* Among several traces it is not known when each stopped watching. */
	if (recorded.whole.cpu_switches && progress.complete && to >= progress.events &&
	    index_set(index)->count == 1)
		add_open_waits(table, catalog, &recorded.whole);
	if (index_set(index)->times_calls)
		drop_schedule(table);
	decoder_free(&decoder);
	if (!is_whole)
		summary_free(&recorded.whole);
	if (table->rows.count)
		qsort_r(table->rows.items, table->rows.count, sizeof(*table->rows.items),
			compare_tasks, catalog);
}

static bool have_one_pid(const struct catalog *catalog, const struct task_totals *a,
			 const struct task_totals *b)
{
	const struct task_key *left = &catalog_task(catalog, a->task)->key,
			      *right = &catalog_task(catalog, b->task)->key;

	return a->pid == b->pid && left->kind == TASK_THREAD && right->kind == TASK_THREAD &&
	       left->machine == right->machine && left->pid_namespace == right->pid_namespace;
}

size_t task_table_threads(const struct task_table *table, const struct catalog *catalog,
			  size_t first)
{
	const struct task_totals *rows = table->rows.items;
	size_t end = first + 1;

	if (first && have_one_pid(catalog, &rows[first - 1], &rows[first]))
		return 1;
	for (; end < table->rows.count && have_one_pid(catalog, &rows[first], &rows[end]); end++) {
		if (rows[end].tid == rows[end].pid)
			return 1;
	}
	return end - first;
}

void task_table_free(struct task_table *table)
{
	free(table->rows.items);
	summary_free(&table->summary);
	*table = (struct task_table){ 0 };
}

/* As much of the tracker's @status as the trace bears out. */
static struct task_status known_status(struct task_status status, bool has_switches,
				       struct cpu_gaps gaps, bool has_the_event)
{
	const bool runs = status.state == STATE_RUNNING;

	if (has_switches && (runs || !status.state || !cpu_gaps_follow(gaps, status.since)))
		return status;
	if (!runs || !has_the_event)
		status = (struct task_status){ .comm = status.comm, .cpu = CPU_NONE };
	status.since = TIME_NONE;
	return status;
}

void snapshot_take(struct snapshot *snapshot, struct index *index, uint64_t ordinal)
{
	const struct catalog *catalog = index_set(index)->catalog;
	struct event_reader reader = { .index = index };
	const struct event *event = event_at(&reader, ordinal);
	const uint32_t own = event ? event->task : TASK_NONE;
	struct recorded recorded;
	struct decoder decoder;

	snapshot_free(snapshot);
	snapshot->time = event ? event->time : TIME_NONE;
	event_reader_release(&reader);
	recorded_fill(&recorded, index, index_progress(index).slices, false);
	summary_free(&recorded.whole);
	decoder_init(&decoder, index);

	const struct trace_state *state = decoder_state_at(&decoder, ordinal + 1);

	for (uint32_t task = 0; task < state->tasks.count; task++) {
		const struct task_track *track = trace_state_peek(state, task);
		const struct task_key key = catalog_task(catalog, task)->key;
		const size_t depth = track->stack.count;

		if (track->status.state == STATE_DEAD ||
		    (track->last_time == TIME_NONE && !track->status.state) ||
		    (key.kind == TASK_IDLE && !track->status.state && !depth))
			continue;
		*ARRAY_ADD(&snapshot->tasks) = (struct task_moment){
			task,
			known_status(track->status,
				     recorded.machines[key.machine] ||
					     catalog->hosts[key.machine].has_switches,
				     state->cpu_gaps, task == own),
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
