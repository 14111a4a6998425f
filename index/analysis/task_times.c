#include "index/analysis/task_times.h"

#include "index/spans/spans.h"

#define MOST_SKETCH_BYTES (24 << 20)

struct times_scan {
	struct span_scan scan;
	struct schedule_times *times;
	int64_t start, end;
	size_t sketch_bytes;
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

static void add_wait(struct times_scan *scan, struct task_times *task, int64_t duration)
{
	struct schedule_times *times = scan->times;

	if (times->lacks_waits)
		return;
	scan->sketch_bytes -= sketch_bytes(&task->waits);
	sketch_add(&task->waits, sketch_value_of((uint64_t)duration), 1);
	scan->sketch_bytes += sketch_bytes(&task->waits);
	times->lacks_waits = scan->sketch_bytes > MOST_SKETCH_BYTES;
	for (size_t i = 0; times->lacks_waits && i < times->tasks.count; i++)
		sketch_free(&times->tasks.items[i].waits);
}

/* Notes that @task is on @cpu, and returns whether it was last seen on another. */
static bool moves_to(struct task_times *task, uint16_t cpu)
{
	const uint16_t before = task->last_cpu;

	task->last_cpu = cpu == CPU_NONE ? 0 : cpu + 1;
	return before && task->last_cpu && before != task->last_cpu;
}

static void follow_cpu(const struct times_scan *scan, struct task_times *task,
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

	while (scan->times->tasks.count <= span->row.task)
		*ARRAY_ADD(&scan->times->tasks) = (struct task_times){ 0 };

	struct task_times *task = &scan->times->tasks.items[span->row.task];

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
	struct times_scan scan = { { index, &states, &range, job, .visit = add_span },
				   .times = times };

	range.filter = FILTER_NONE;
	schedule_times_free(times);
	if (wait_for_index(index, job) && selection_times(index, &range, &scan.start, &scan.end))
		error_free(spans_visit(&scan.scan));
	for (size_t i = 0; i < times->tasks.count && !job_cancelled(job); i++)
		times->tasks.items[i].p99 = task_times_p99(&times->tasks.items[i]);
	times->left_out = spans_left_out(&scan.scan.counts);
}

void schedule_times_free(struct schedule_times *times)
{
	for (size_t i = 0; i < times->tasks.count; i++)
		sketch_free(&times->tasks.items[i].waits);
	free(times->tasks.items);
	*times = (struct schedule_times){ 0 };
}

void task_times_add(struct task_times *sum, const struct task_times *more)
{
	for (size_t kind = 0; kind < STRETCH_KINDS; kind++)
		add_totals(&sum->stretches[kind], &more->stretches[kind]);
	sketch_merge(&sum->waits, &more->waits);
}

int64_t task_times_p99(const struct task_times *times)
{
	if (!times->waits.used)
		return 0;

	struct sketch_bin *bins = xcalloc(times->waits.used, sizeof(*bins));

	sketch_list(&times->waits, bins);

	const double value = sketch_percentile(bins, times->waits.used, 99);

	free(bins);
	return (int64_t)value;
}
