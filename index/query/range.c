#include "index/query/range.h"

#include "index/store/decoder.h"

/* Counts the events of a part of one slice. */
struct counter {
	struct summary *summary;
	struct map places; /* by task: 1 + its place in the summary */
};

static void add_task(struct counter *counter, const struct task_summary *more)
{
	const uint64_t place = map_get(&counter->places, more->task);

	if (place) {
		task_summary_add(&counter->summary->tasks.items[place - 1], more);
		return;
	}
	*ARRAY_ADD(&counter->summary->tasks) = *more;
	map_set(&counter->places, more->task, counter->summary->tasks.count);
}

static struct task_summary blank_task(uint32_t task)
{
	return (struct task_summary){ .task = task,
				      .least = UINT16_MAX,
				      .first_change = TIME_NONE };
}

/* Adds the run of one task's events that starts at @at, and returns where it ends. */
static size_t count_run(struct counter *counter, const struct event *events, size_t at, size_t end)
{
	struct task_summary run = blank_task(events[at].task);

	for (; at < end && events[at].task == run.task; at++) {
		const struct event *event = &events[at];

		run.events++;
		run.draws += event->role == ROLE_DRAW;
		run.bytes += event->flags & EVENT_WHOLE_CALL ? event->amount : 0;
		run.least = MIN(run.least, event->depth);
		run.greatest = MAX(run.greatest, event->depth + (event->kind == EVENT_ENTER));
	}
	counter->summary->events += run.events;
	counter->summary->draws += run.draws;
	counter->summary->bytes += run.bytes;
	add_task(counter, &run);
	return at;
}

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(((const struct task_summary *)a)->task,
		       ((const struct task_summary *)b)->task);
}

static void count_part(const struct slice *slice, uint64_t from, uint64_t to,
		       struct summary *summary)
{
	const struct event *events = slice->events.items;
	const size_t begin = slice_offset(slice, from), end = slice_offset(slice, to);
	struct counter counter = { summary, { 0 } };

	for (size_t at = begin; at < end;)
		at = count_run(&counter, events, at, end);
	for (size_t i = 0; end && i < slice->changes.count; i++) {
		const struct state_change *change = &slice->changes.items[i];
		struct task_summary task = blank_task(change->task);

		task.first_change = change->time;
		if (change->cpu == CPU_NONE && change->time <= events[end - 1].time &&
		    (!begin || change->time > events[begin - 1].time))
			add_task(&counter, &task);
	}
	map_free(&counter.places);
	sort_items(summary->tasks.items, summary->tasks.count, sizeof(struct task_summary),
		   compare_ids);
}

/* Summarizes what slice @number has of the range. Returns false instead if that is all of it. */
static bool read_edge(struct range_edge *edge, struct index *index, uint64_t number, uint64_t from,
		      uint64_t to, enum range_detail detail)
{
	const struct node *node = index_node(index, 0, number);
	const bool is_covered =
		node->summary.first >= from && node->summary.first + node->summary.events <= to;

	index_release_node(index, node);
	if (is_covered)
		return false;
	if (detail == RANGE_EVERYTHING) {
		struct decoder decoder;

		decoder_init(&decoder, index);
		decoder_track_part(&decoder, number, from, to, &edge->summary);
		decoder_free(&decoder);
	} else {
		const struct slice *slice = index_slice(index, number);

		count_part(slice, from, to, &edge->summary);
		index_release_slice(index, slice);
	}
	return true;
}

void range_open(struct range_reader *range, struct index *index, uint64_t from, uint64_t to,
		enum range_detail detail)
{
	const struct index_progress progress = index_progress(index);

	*range = (struct range_reader){ .index = index };
	to = MIN(to, progress.events);
	if (from >= to)
		return;

	uint64_t first = from ? index_locate(index, KEY_ORDINAL, (int64_t)from) : 0;
	uint64_t end = to < progress.events ? index_locate(index, KEY_ORDINAL, (int64_t)to - 1) + 1
					    : progress.slices;

	first += from && read_edge(&range->head, index, first, from, to, detail);
	end -= first < end && to < progress.events &&
	       read_edge(&range->tail, index, end - 1, from, to, detail);
	index_hold_run(index, first, end, &range->run);
	node_run_begin(&range->run, &range->middle);
	range->pending = node_run_next_task(&range->run, &range->middle);
	summary_add_totals(&range->totals, &range->head.summary);
	summary_add_totals(&range->totals, &range->middle);
	summary_add_totals(&range->totals, &range->tail.summary);
}

static const struct task_summary *pending_at(const struct range_edge *edge)
{
	return edge->next < edge->summary.tasks.count ? &edge->summary.tasks.items[edge->next]
						      : NULL;
}

const struct task_summary *range_next_task(struct range_reader *range)
{
	const struct task_summary *const parts[] = { pending_at(&range->head), range->pending,
						     pending_at(&range->tail) };
	bool has_task[COUNT_OF(parts)];
	uint32_t task = TASK_NONE;
	size_t joined = 0;

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		task = parts[i] ? MIN(task, parts[i]->task) : task;
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		has_task[i] = parts[i] && parts[i]->task == task;
		if (has_task[i] && joined++)
			task_summary_add(&range->task, parts[i]);
		else if (has_task[i])
			range->task = *parts[i];
	}
	range->head.next += has_task[0];
	range->tail.next += has_task[2];
	if (has_task[1]) {
		summary_drop_tasks(&range->middle);
		range->pending = node_run_next_task(&range->run, &range->middle);
	}
	return joined ? &range->task : NULL;
}

void range_close(struct range_reader *range)
{
	index_release_run(range->index, &range->run);
	summary_free(&range->head.summary);
	summary_free(&range->middle);
	summary_free(&range->tail.summary);
}

void range_summarize(struct summary *summary, struct index *index, uint64_t from, uint64_t to,
		     enum range_detail detail)
{
	struct range_reader range;

	summary_clear(summary);
	range_open(&range, index, from, to, detail);
	summary_add_totals(summary, &range.totals);
	for (const struct task_summary *task; (task = range_next_task(&range));)
		*ARRAY_ADD(&summary->tasks) = *task;
	range_close(&range);
}

static enum walk_step add_totals(void *summary, const struct visit *visit)
{
	summary_append(summary, &visit->node->summary);
	return WALK_OVER;
}

void range_summarize_totals(struct summary *summary, struct index *index)
{
	index_walk(index, 0, index_progress(index).slices, false, add_totals, summary);
}
