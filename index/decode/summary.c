#include "index/decode/summary.h"

#include "lib/bisect.h"

void summary_clear(struct summary *summary)
{
	*summary = (struct summary){
		.tasks = { summary->tasks.items, 0, summary->tasks.capacity },
		.cpus = { summary->cpus.items, 0, summary->cpus.capacity },
		.closed = { summary->closed.items, 0, summary->closed.capacity },
		.opened = { summary->opened.items, 0, summary->opened.capacity },
	};
}

void summary_free(struct summary *summary)
{
	free(summary->tasks.items);
	free(summary->cpus.items);
	free(summary->closed.items);
	free(summary->opened.items);
	*summary = (struct summary){ 0 };
}

const struct task_summary *summary_task(const struct summary *summary, uint32_t task)
{
	const struct task_summary *tasks = summary->tasks.items;
	const size_t found = BISECT(at, summary->tasks.count, tasks[at].task < task);

	return found < summary->tasks.count && tasks[found].task == task ? &tasks[found] : NULL;
}

static void copy_closed(struct summary *out, const struct summary *from, size_t at, size_t count)
{
	for (size_t i = 0; i < count; i++)
		*ARRAY_ADD(&out->closed) = from->closed.items[at + i];
}

static void copy_opened(struct summary *out, const struct summary *from, size_t at, size_t count)
{
	for (size_t i = 0; i < count; i++)
		*ARRAY_ADD(&out->opened) = from->opened.items[at + i];
}

static void copy_task(struct summary *out, const struct summary *from,
		      const struct task_summary *task)
{
	struct task_summary *copy = ARRAY_ADD(&out->tasks);

	*copy = *task;
	copy->closed_at = (uint32_t)out->closed.count;
	copy->opened_at = (uint32_t)out->opened.count;
	copy_closed(out, from, task->closed_at, task->before - task->least);
	copy_opened(out, from, task->opened_at, task->after - task->least);
}

void task_summary_add(struct task_summary *joined, const struct task_summary *b)
{
	if (b->events && !joined->events) {
		joined->first = b->first;
		joined->first_time = b->first_time;
	}
	if (b->events) {
		joined->last = b->last;
		joined->last_time = b->last_time;
	}
	if (joined->first_change == TIME_NONE) {
		joined->first_change = b->first_change;
		joined->first_stretch = b->first_stretch;
	}
	if (b->worst_latency > joined->worst_latency) {
		joined->worst_latency = b->worst_latency;
		joined->worst_latency_at = b->worst_latency_at;
	}
	if (b->worst_wait > joined->worst_wait) {
		joined->worst_wait = b->worst_wait;
		joined->worst_wait_at = b->worst_wait_at;
	}
	joined->least = MIN(joined->least, b->least);
	joined->after = b->after;
	joined->greatest = MAX(joined->greatest, b->greatest);
	joined->longest_call = MAX(joined->longest_call, b->longest_call);
	joined->events += b->events;
	joined->calls += b->calls;
	joined->draws += b->draws;
	joined->bytes += b->bytes;
	joined->on_cpu += b->on_cpu;
	joined->switches += b->switches;
	joined->status = b->status;
}

/* Like brackets: what the task has left open and @more closes cancels out. */
void summary_extend_task(struct summary *summary, const struct summary *next,
			 const struct task_summary *more)
{
	struct task_summary *task = &summary->tasks.items[summary->tasks.count - 1];

	/* Only a trace that changed under us can break the chain. */
	if (task->after != more->before) {
		summary->closed.count = task->closed_at;
		summary->opened.count = task->opened_at;
		summary->tasks.count--;
		copy_task(summary, next, more);
		return;
	}

	const size_t cancelled = (size_t)(task->after - MAX(task->least, more->least));

	for (size_t i = 0; i < cancelled; i++) {
		const int64_t start = summary->opened.items[--summary->opened.count].start;

		task->longest_call = MAX(task->longest_call,
					 next->closed.items[more->closed_at + i].time - start);
	}
	copy_closed(summary, next, more->closed_at + cancelled,
		    more->before - more->least - cancelled);
	copy_opened(summary, next, more->opened_at, more->after - more->least);
	task_summary_add(task, more);
}

static void join_tasks(struct summary *out, const struct summary *left, const struct summary *right)
{
	const struct task_summary *a = left->tasks.items, *b = right->tasks.items;

	ARRAY_RESERVE(&out->tasks, MAX(left->tasks.count, right->tasks.count));
	for (size_t i = 0, j = 0; i < left->tasks.count || j < right->tasks.count;) {
		if (i == left->tasks.count || (j < right->tasks.count && b[j].task < a[i].task)) {
			copy_task(out, right, &b[j++]);
			continue;
		}
		copy_task(out, left, &a[i++]);
		if (j < right->tasks.count && b[j].task == a[i - 1].task)
			summary_extend_task(out, right, &b[j++]);
	}
}

static void join_cpus(struct summary *out, const struct summary *left, const struct summary *right)
{
	const struct cpu_summary *a = left->cpus.items, *b = right->cpus.items;

	for (size_t i = 0, j = 0; i < left->cpus.count || j < right->cpus.count;) {
		struct cpu_summary *joined = ARRAY_ADD(&out->cpus);

		if (j == right->cpus.count || (i < left->cpus.count && a[i].cpu < b[j].cpu)) {
			*joined = a[i++];
			continue;
		}
		*joined = b[j++];
		if (i < left->cpus.count && a[i].cpu == joined->cpu) {
			joined->first_change = a[i].first_change;
			joined->first_task = a[i].first_task;
			joined->first_source = a[i].first_source;
			joined->busy += a[i++].busy;
		}
	}
}

void summary_add_totals(struct summary *summary, const struct summary *next)
{
	const struct summary *bounds = summary->events ? summary : next;

	if (!next->events)
		return;
	summary->first = bounds->first;
	summary->start_time = MIN(bounds->start_time, next->start_time);
	summary->end_time = MAX(bounds->end_time, next->end_time);
	summary->least_number = MIN(bounds->least_number, next->least_number);
	summary->greatest_number = MAX(bounds->greatest_number, next->greatest_number);
	summary->events += next->events;
	summary->frames += next->frames;
	summary->draws += next->draws;
	summary->bytes += next->bytes;
	summary->whole_calls += next->whole_calls;
	summary->routine += next->routine;
	summary->gaps += next->gaps;
	summary->lost_events += next->lost_events;
	summary->sources |= next->sources;
	summary->roles |= next->roles;
	summary->steps_back += next->steps_back;
	summary->cpu_switches += next->cpu_switches;
	cpu_gaps_add(&summary->cpu_gaps, next->cpu_gaps);
	for (size_t i = 0; i < COUNT_OF(summary->names.words); i++)
		summary->names.words[i] |= next->names.words[i];
}

void summary_append(struct summary *summary, const struct summary *next)
{
	struct summary joined = { 0 };

	if (!next->events)
		return;
	summary_add_totals(&joined, summary);
	summary_add_totals(&joined, next);
	join_tasks(&joined, summary, next);
	join_cpus(&joined, summary, next);
	summary_free(summary);
	*summary = joined;
}
