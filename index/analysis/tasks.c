#include "index/analysis/tasks.h"

#include "index/query/range.h"
#include "index/query/whole.h"
#include "index/store/decoder.h"

enum totals_flag {
	TOTALS_DEAD = 1 << 0,
	TOTALS_EVENTS = 1 << 1,
	TOTALS_SCHEDULE = 1 << 2,
	TOTALS_WAITS = 1 << 3,
	TOTALS_WAIT_IS_OPEN = 1 << 4,
};

struct table_filler {
	struct task_table *table;
	const struct trace_set *set;
	struct whole_trace whole;
	struct whole_traits traits;
	struct trace_state *before; /* at the start of the range */
	int64_t start;
	struct map first_runs; /* by task: see find_first_runs() */
	bool reaches_end;      /* of a complete trace, so a wait that is open then never ends */
	struct text row;
};

static int64_t process_of(const struct task *task)
{
	return task->pid ? task->pid : task_tid(task);
}

int task_table_compare(const void *a, const void *b, void *catalog)
{
	const struct task *left = catalog_task(catalog, *(const uint32_t *)a);
	const struct task *right = catalog_task(catalog, *(const uint32_t *)b);

	if (left->key.kind != right->key.kind)
		return COMPARE(left->key.kind, right->key.kind);
	return COMPARE(left->key.machine, right->key.machine)
		       ?: COMPARE(left->key.pid_namespace, right->key.pid_namespace)
		       ?: COMPARE(process_of(left), process_of(right))
		       ?: COMPARE(process_of(left) != task_tid(left), process_of(right) != task_tid(right))
		       ?: COMPARE(left->key.number, right->key.number)
		       ?: COMPARE(left->key.lifetime, right->key.lifetime);
}

static void pack_totals(const struct summary *range, const struct task_totals *row,
			struct text *out)
{
	const bool has_waits = row->worst_latency || row->worst_wait;

	text_varint(out, (row->is_dead ? TOTALS_DEAD : 0) | (row->events ? TOTALS_EVENTS : 0) |
				 (row->has_schedule ? TOTALS_SCHEDULE : 0) |
				 (has_waits ? TOTALS_WAITS : 0) |
				 (row->worst_wait_is_open ? TOTALS_WAIT_IS_OPEN : 0));
	text_varint(out, row->comm);
	text_varint(out, (uint64_t)row->tid);
	text_signed_varint(out, (int64_t)((uint64_t)row->tid - (uint64_t)row->pid));
	text_varint(out, row->calls);
	text_varint(out, row->switches);
	text_varint(out, (uint64_t)row->on_cpu);
	if (row->events) {
		text_varint(out, row->events);
		text_varint(out, row->first);
		text_varint(out, row->last - row->first);
		text_varint(out, (uint64_t)row->first_time - (uint64_t)range->start_time);
		text_varint(out, (uint64_t)row->last_time - (uint64_t)row->first_time);
	}
	if (has_waits) {
		text_varint(out, (uint64_t)row->worst_latency);
		text_varint(out, row->worst_latency_at);
		text_varint(out, (uint64_t)row->worst_wait);
		text_varint(out, row->worst_wait_at);
	}
}

struct task_totals task_table_find(const struct task_table *table, uint32_t task)
{
	struct reader in = packed_rows_get(&table->totals, task);

	if (!in.size)
		return (struct task_totals){ .task = TASK_NONE };

	const uint64_t flags = reader_varint(&in);
	struct task_totals row = { .task = task,
				   .is_dead = flags & TOTALS_DEAD,
				   .has_schedule = flags & TOTALS_SCHEDULE,
				   .worst_wait_is_open = flags & TOTALS_WAIT_IS_OPEN };

	row.comm = (uint32_t)reader_varint(&in);
	row.tid = (int64_t)reader_varint(&in);
	row.pid = (int64_t)((uint64_t)row.tid - (uint64_t)reader_signed_varint(&in));
	row.calls = reader_varint(&in);
	row.switches = reader_varint(&in);
	row.on_cpu = (int64_t)reader_varint(&in);
	if (flags & TOTALS_EVENTS) {
		row.events = reader_varint(&in);
		row.first = reader_varint(&in);
		row.last = row.first + reader_varint(&in);
		row.first_time =
			(int64_t)((uint64_t)table->summary.start_time + reader_varint(&in));
		row.last_time = (int64_t)((uint64_t)row.first_time + reader_varint(&in));
	}
	if (flags & TOTALS_WAITS) {
		row.worst_latency = (int64_t)reader_varint(&in);
		row.worst_latency_at = reader_varint(&in);
		row.worst_wait = (int64_t)reader_varint(&in);
		row.worst_wait_at = reader_varint(&in);
	}
	return row;
}

static struct task_totals totals_of(const struct table_filler *filler,
				    const struct task_summary *summary)
{
	const struct task *task = catalog_task(filler->set->catalog, summary->task);

	return (struct task_totals){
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
		.is_dead = summary->status.state == STATE_DEAD,
		.has_schedule = filler->traits.machine_has_switches[task->key.machine],
		.on_cpu = summary->on_cpu,
		.worst_latency = summary->worst_latency,
		.worst_latency_at = summary->worst_latency_at,
		.worst_wait = summary->worst_wait,
		.worst_wait_at = summary->worst_wait_at,
	};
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
	if (before->seen)
		correction -= MIN(MAX(start - before->status.since, 0), task->first_stretch);
	return correction;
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

/*
 * A switch to the task of a CPU's first event would have been recorded, so it was there before.
 * Notes how much of the range that is.
 */
static void find_first_runs(struct table_filler *filler)
{
	const struct summary *whole = &filler->whole.summary;
	int64_t first_switches[LIMIT_TRACES];

	for (size_t i = 0; i < COUNT_OF(first_switches); i++)
		first_switches[i] = TIME_NONE;
	for (size_t i = 0; i < whole->cpus.count; i++) {
		const struct cpu_summary *cpu = &whole->cpus.items[i];
		const int64_t end = MIN(cpu->first_change, filler->table->summary.end_time);
		int64_t *since = &first_switches[cpu->first_source];

		if (cpu->first_task == TASK_NONE || end <= filler->start)
			continue;
		if (*since == TIME_NONE)
			*since = find_first_switch(filler->whole.index, cpu->first_source);
		if (end > *since)
			map_set(&filler->first_runs, cpu->first_task,
				map_get(&filler->first_runs, cpu->first_task) +
					(uint64_t)(end - MAX(*since, filler->start)));
	}
}

/* Counts a wait for a CPU that is open at the end of the trace, if no switch can be missing. */
static void add_open_wait(const struct table_filler *filler, const struct task_status *status,
			  struct task_totals *row)
{
	const struct summary *whole = &filler->whole.summary;

	if (status->state != STATE_RUNNABLE || cpu_gaps_follow(whole->cpu_gaps, status->since) ||
	    whole->end_time - status->since <= row->worst_wait ||
	    (filler->traits.has_lapses &&
	     (status->waits.lapses || !whole_task(&filler->whole, row->task).switches)))
		return;
	row->worst_wait = whole->end_time - status->since;
	row->worst_wait_at = whole->events - 1;
	row->worst_wait_is_open = true;
}

/* Where only calls are timed, the distance between two switches is a count of events. */
static void drop_schedule(struct task_totals *row)
{
	row->has_schedule = row->worst_wait_is_open = false;
	row->on_cpu = row->worst_latency = row->worst_wait = 0;
}

/* @own is the task's summary over the range, or NULL. */
static void add_task(struct table_filler *filler, uint32_t task, const struct task_summary *own)
{
	struct task_table *table = filler->table;
	const struct task_track *before = trace_state_look(filler->before, task);
	const struct task_status *status = own ? &own->status : &before->status;
	const uint64_t first_run = map_get(&filler->first_runs, task);
	const bool is_active = own && (own->events || own->first_change != TIME_NONE);
	struct task_totals row =
		totals_of(filler, own ?: &(struct task_summary){ .task = task, .status = *status });
	const bool has_switches = filler->whole.summary.cpu_switches && row.has_schedule;
	/* A task can hold a CPU through the whole range without an event. */
	const bool runs_silently = !is_active && has_switches && table->summary.events &&
				   status->state == STATE_RUNNING;
	const bool is_listed = is_active || runs_silently || first_run;

	if (!own && !is_listed)
		return;
	if (is_active)
		row.on_cpu +=
			edge_correction(&table->summary, own, before, filler->start, has_switches);
	else if (runs_silently)
		row.on_cpu = MAX(table->summary.end_time - MAX(status->since, filler->start), 0);
	row.on_cpu += (int64_t)first_run;
	if (is_listed && filler->reaches_end)
		add_open_wait(filler, status, &row);
	if (filler->set->times_calls)
		drop_schedule(&row);
	if (is_listed)
		*ARRAY_ADD(&table->tasks) = task;
	table->has_schedule |= row.has_schedule && row.switches;
	table->has_stacks |= own && own->greatest;
	filler->row.length = 0;
	pack_totals(&table->summary, &row, &filler->row);
	packed_rows_set(&table->totals, task, &filler->row);
}

void task_table_fill(struct task_table *table, struct index *index, uint64_t from, uint64_t to)
{
	task_table_fill_range(table, index, &(struct selection){ .from = from, .to = to });
}

void task_table_fill_range(struct task_table *table, struct index *index,
			   const struct selection *selection)
{
	const struct index_progress progress = index_progress(index);
	struct table_filler filler = { table, index_set(index), .traits = whole_traits_of(index) };
	const struct summary *whole = &filler.whole.summary;
	struct range_reader range;
	struct decoder decoder;

	task_table_free(table);
	whole_open(&filler.whole, index);
	range_open(&range, index, selection->from, MIN(selection->to, whole->events),
		   RANGE_EVERYTHING);
	summary_append(&table->summary,
		       range.totals.events == whole->events ? whole : &range.totals);
	decoder_init(&decoder, index);
	filler.before = decoder_state_at(&decoder, selection->from);
	filler.start = reach_named_times(&table->summary, index, selection, whole);
	/* Among several traces it is not known when each stopped watching. */
	filler.reaches_end = whole->cpu_switches && progress.complete &&
			     selection->to >= progress.events && filler.set->count == 1;
	if (whole->cpu_switches && table->summary.events)
		find_first_runs(&filler);

	const struct task_summary *next = range_next_task(&range);

	for (uint32_t task = 0; task < filler.whole.task_count; task++) {
		const bool is_next = next && next->task == task;

		add_task(&filler, task, is_next ? next : NULL);
		if (is_next)
			next = range_next_task(&range);
	}
	decoder_free(&decoder);
	range_close(&range);
	whole_close(&filler.whole);
	map_free(&filler.first_runs);
	text_free(&filler.row);
	if (table->tasks.count)
		qsort_r(table->tasks.items, table->tasks.count, sizeof(*table->tasks.items),
			task_table_compare, filler.set->catalog);
}

static bool have_one_pid(const struct task *a, const struct task *b)
{
	return process_of(a) == process_of(b) && a->key.kind == TASK_THREAD &&
	       b->key.kind == TASK_THREAD && a->key.machine == b->key.machine &&
	       a->key.pid_namespace == b->key.pid_namespace;
}

size_t task_table_threads(const struct task_table *table, const struct catalog *catalog,
			  size_t first)
{
	const uint32_t *tasks = table->tasks.items;
	const struct task *leader = catalog_task(catalog, tasks[first]);
	size_t end = first + 1;

	if (first && have_one_pid(catalog_task(catalog, tasks[first - 1]), leader))
		return 1;
	for (; end < table->tasks.count; end++) {
		const struct task *task = catalog_task(catalog, tasks[end]);

		if (!have_one_pid(leader, task))
			break;
		if (task_tid(task) == process_of(task))
			return 1;
	}
	return end - first;
}

void task_table_free(struct task_table *table)
{
	free(table->tasks.items);
	packed_rows_free(&table->totals);
	summary_free(&table->summary);
	*table = (struct task_table){ 0 };
}
