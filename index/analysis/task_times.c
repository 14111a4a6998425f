#include "index/analysis/task_times.h"

#include "index/spans/spans.h"
#include "lib/sketch.h"

#define MOST_SKETCH_BYTES (24 << 20)
/* Most tasks of a trace that has very many have ended. The others are unpacked again. */
#define NEWCOMERS_PER_PACKING 4096
/* A larger sketch takes too long to unpack, so its task is not packed before the end. */
#define MOST_PACKED_BINS 16

/* A task that had a span lately. */
struct active_task {
	struct stretch_totals stretches[STRETCH_KINDS];
	struct sketch waits;
	uint32_t task;
	uint16_t last_cpu; /* 1 + the CPU */
};

struct times_scan {
	struct span_scan scan;
	struct schedule_times *times;
	int64_t start, end;
	ARRAY(struct active_task) active;
	struct map places;   /* by task: 1 + its place among those */
	size_t newcomers;    /* since they were last packed */
	size_t sketch_bytes; /* packed or not */
	struct text row;
};

static void add_totals(struct stretch_totals *sum, const struct stretch_totals *more)
{
	const uint64_t count = sum->count + more->count;
	const int64_t time = (int64_t)((uint64_t)sum->time + (uint64_t)more->time);

	if (more->has_longest && (!sum->has_longest || more->longest > sum->longest))
		*sum = *more;
	sum->count = count;
	sum->time = time;
}

static int64_t p99_of(const struct sketch *waits)
{
	if (!waits->used)
		return 0;

	struct sketch_bin *bins = xcalloc(waits->used, sizeof(*bins));

	sketch_list(waits, bins);

	const double value = sketch_percentile(bins, waits->used, 99);

	free(bins);
	return (int64_t)value;
}

static void pack_stretches(const struct stretch_totals *totals, struct text *out)
{
	text_varint(out, totals->has_longest + 2 * totals->longest_was_woken);
	if (!totals->has_longest)
		return;
	text_varint(out, totals->count);
	text_varint(out, (uint64_t)totals->time);
	text_varint(out, (uint64_t)totals->longest);
	text_varint(out, totals->longest_at);
}

/* Adds the stretches that begin the row of @task to @sums. */
static void unpack_stretches(struct reader *row, uint32_t task,
			     struct stretch_totals sums[STRETCH_KINDS])
{
	for (size_t kind = 0; kind < STRETCH_KINDS; kind++) {
		const uint64_t flags = reader_varint(row);
		struct stretch_totals own = { .longest_task = task,
					      .has_longest = true,
					      .longest_was_woken = flags & 2 };

		if (!flags)
			continue;
		own.count = reader_varint(row);
		own.time = (int64_t)reader_varint(row);
		own.longest = (int64_t)reader_varint(row);
		own.longest_at = reader_varint(row);
		add_totals(&sums[kind], &own);
	}
}

/* A row has the stretches, the last CPU, the p99 and the sketch of the waits. */
static void pack_task(struct times_scan *scan, struct active_task *task)
{
	struct text *row = &scan->row;

	row->length = 0;
	for (size_t kind = 0; kind < STRETCH_KINDS; kind++)
		pack_stretches(&task->stretches[kind], row);
	text_varint(row, task->last_cpu);
	text_varint(row, (uint64_t)p99_of(&task->waits));

	const size_t sketch_at = row->length;

	sketch_save(&task->waits, row);
	scan->sketch_bytes += row->length - sketch_at - sketch_bytes(&task->waits);
	sketch_free(&task->waits);
	packed_rows_set(&scan->times->tasks, task->task, row);
}

static void pack_tasks(struct times_scan *scan, uint32_t most_bins)
{
	size_t kept = 0;

	map_clear(&scan->places);
	for (size_t i = 0; i < scan->active.count; i++) {
		struct active_task task = scan->active.items[i];

		if (task.waits.used <= most_bins) {
			pack_task(scan, &task);
			continue;
		}
		scan->active.items[kept++] = task;
		map_set(&scan->places, task.task, kept);
	}
	scan->active.count = kept;
	scan->newcomers = 0;
}

static struct active_task *activate(struct times_scan *scan, uint32_t id)
{
	const uint64_t place = map_get(&scan->places, id);

	if (place)
		return &scan->active.items[place - 1];
	if (++scan->newcomers > NEWCOMERS_PER_PACKING)
		pack_tasks(scan, MOST_PACKED_BINS);

	struct active_task *task = ARRAY_ADD(&scan->active);
	struct reader row = packed_rows_get(&scan->times->tasks, id);

	*task = (struct active_task){ .task = id };
	map_set(&scan->places, id, scan->active.count);
	if (!row.size)
		return task;
	unpack_stretches(&row, id, task->stretches);
	task->last_cpu = (uint16_t)reader_varint(&row);
	reader_varint(&row);

	const size_t sketch_at = row.position;

	if (!scan->times->lacks_waits)
		sketch_load(&task->waits, &row);
	scan->sketch_bytes += sketch_bytes(&task->waits) - (row.position - sketch_at);
	return task;
}

static void add_wait(struct times_scan *scan, struct active_task *task, int64_t duration)
{
	struct schedule_times *times = scan->times;

	if (times->lacks_waits)
		return;
	scan->sketch_bytes -= sketch_bytes(&task->waits);
	sketch_add(&task->waits, sketch_value_of((uint64_t)duration), 1);
	scan->sketch_bytes += sketch_bytes(&task->waits);
	times->lacks_waits = scan->sketch_bytes > MOST_SKETCH_BYTES;
	for (size_t i = 0; times->lacks_waits && i < scan->active.count; i++)
		sketch_free(&scan->active.items[i].waits);
}

/* Notes that @task is on @cpu, and returns whether it was last seen on another. */
static bool moves_to(struct active_task *task, uint16_t cpu)
{
	const uint16_t before = task->last_cpu;

	task->last_cpu = cpu == CPU_NONE ? 0 : cpu + 1;
	return before && task->last_cpu && before != task->last_cpu;
}

static void follow_cpu(const struct times_scan *scan, struct active_task *task,
		       const struct trace_span *span, struct stretch_totals wait)
{
	const struct selection *range = scan->scan.selection;
	const bool is_wait = span->state == SPAN_RUNNABLE;

	/* A switch out tells where the task was, also if its switch in is not in the trace. */
	if (span->state == SPAN_ASLEEP || (is_wait && !span->woken))
		moves_to(task, span->row.first->cpu);
	if (span->state == SPAN_ASLEEP || !moves_to(task, span->row.cpu) ||
	    wait.longest_at < range->from || wait.longest_at >= range->to)
		return;
	wait.count = 1;
	wait.longest = is_wait ? wait.longest : 0;
	add_totals(&task->stretches[STRETCH_MIGRATED], &wait);
}

static bool add_span(struct span_scan *request, const struct trace_span *span)
{
	struct times_scan *scan = CONTAINER_OF(request, struct times_scan, scan);
	const int64_t start = span->row.first->time, duration = MAX(span->row.duration, 0);
	const bool is_wait = span->state == SPAN_RUNNABLE;
	const struct stretch_totals one = {
		.count = span->ordinal >= request->selection->from,
		.time = MAX(MIN(start + duration, scan->end) - MAX(start, scan->start), 0),
		.longest = duration,
		.longest_at = is_wait ? span->end_ordinal : span->ordinal,
		.longest_task = span->row.task,
		.has_longest = true,
		.longest_was_woken = span->woken
	};
	struct active_task *task = activate(scan, span->row.task);

	add_totals(&task->stretches[is_wait			 ? STRETCH_RUNNABLE
				    : span->state == SPAN_ASLEEP ? STRETCH_ASLEEP
								 : STRETCH_RUNNING],
		   &one);
	if (is_wait)
		add_wait(scan, task, duration);
	if (is_wait && !span->woken)
		add_totals(&task->stretches[STRETCH_PREEMPTED], &one);
	follow_cpu(scan, task, span, one);
	return true;
}

void schedule_times_fill(struct schedule_times *times, struct index *index,
			 const struct selection *selection, struct job *job)
{
	const struct span_kind states = { .source = SPANS_OF_STATES };
	struct selection range = *selection;
	struct times_scan scan = { { index, &states, &range, job, .ignores_fields = true,
				     .visit = add_span },
				   .times = times };

	range.filter = FILTER_NONE;
	schedule_times_free(times);
	if (wait_for_index(index, job) && selection_times(index, &range, &scan.start, &scan.end))
		error_free(spans_visit(&scan.scan));
	pack_tasks(&scan, UINT32_MAX);
	times->left_out = spans_left_out(&scan.scan.counts);
	free(scan.active.items);
	map_free(&scan.places);
	text_free(&scan.row);
}

void schedule_times_free(struct schedule_times *times)
{
	packed_rows_free(&times->tasks);
	*times = (struct schedule_times){ 0 };
}

struct task_times schedule_times_sum(const struct schedule_times *times, const uint32_t *tasks,
				     size_t count)
{
	struct task_times sum = { 0 };
	struct sketch waits = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct reader row = packed_rows_get(&times->tasks, tasks[i]);

		if (!row.size)
			continue;
		unpack_stretches(&row, tasks[i], sum.stretches);
		if (times->lacks_waits)
			continue;
		reader_varint(&row);
		sum.p99 = (int64_t)reader_varint(&row);
		if (count > 1)
			sketch_load(&waits, &row);
	}
	if (count > 1)
		sum.p99 = p99_of(&waits);
	sketch_free(&waits);
	return sum;
}
