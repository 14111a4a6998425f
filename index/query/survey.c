#include "index/query/survey.h"

#include "index/query/event_reader.h"
#include "index/query/range.h"

static struct task_survey *entry_of(struct survey *survey, uint32_t task)
{
	while (survey->tasks.count <= task)
		*ARRAY_ADD(&survey->tasks) = (struct task_survey){ 0 };
	return &survey->tasks.items[task];
}

static void pass_by(struct task_survey *task, uint16_t height)
{
	task->seen = true;
	task->height = task->least = task->greatest = height;
}

/* Moves on from the start of slice @number to that of the range. */
static void pass_events_by(struct survey *survey, struct index *index, uint64_t number)
{
	const struct slice *slice = index_slice(index, number);
	const struct event *events = slice->events.items;
	const size_t end = slice_offset(slice, survey->first);

	for (size_t at = 0; at < end; at++)
		pass_by(entry_of(survey, events[at].task),
			events[at].depth + (events[at].kind == EVENT_ENTER));
	for (size_t i = 0; end && i < slice->changes.count; i++) {
		const struct state_change *change = &slice->changes.items[i];

		if (change->cpu == CPU_NONE && change->time <= events[end - 1].time) {
			entry_of(survey, change->task)->seen = true;
			entry_of(survey, change->task)->state = change->state;
		}
	}
	index_release_slice(index, slice);
}

/* The first ordinal at or after @time, which is in slice @number; or an end of that if it
 * @may_round. */
static uint64_t find_edge(struct index *index, int64_t time, uint64_t number, bool may_round,
			  bool upward)
{
	const struct index_progress progress = index_progress(index);

	if (number == SLICE_NONE || time <= progress.start)
		return number == SLICE_NONE ? progress.events : 0;

	const struct node *node = index_node(index, 0, number);
	struct event_reader reader = { .index = index };
	const uint64_t ordinal = may_round && node_work(node) > COSTLY_WORK
					 ? node->summary.first + (upward ? node->summary.events : 0)
					 : find_time(&reader, time);

	event_reader_release(&reader);
	index_release_node(index, node);
	return ordinal;
}

static void pass_slices_by(struct survey *survey, struct index *index, uint64_t count)
{
	struct node_run run = { 0 };
	struct summary past = { 0 };

	index_hold_run(index, 0, count, &run);
	node_run_begin(&run, &past);
	for (const struct task_summary *task; (task = node_run_next_task(&run, &past));) {
		pass_by(entry_of(survey, task->task), task->after);
		entry_of(survey, task->task)->state = task->status.state;
		summary_drop_tasks(&past);
	}
	index_release_run(index, &run);
	if (past.events < survey->first)
		pass_events_by(survey, index, count);
	summary_free(&past);
}

void survey_take(struct survey *survey, struct index *index, int64_t start, int64_t end)
{
	const uint64_t first = index_locate(index, KEY_TIME, start),
		       last = index_locate(index, KEY_TIME, end);
	const bool may_round = last - first > 1;
	struct range_reader range;

	survey->first = find_edge(index, start, first, may_round, false);
	survey->tasks.count = 0;

	const uint64_t slices = index_progress(index).slices;
	const uint64_t from = MIN(index_locate(index, KEY_ORDINAL, (int64_t)survey->first), slices);

	pass_slices_by(survey, index, from);
	range_open(&range, index, survey->first, find_edge(index, end, last, may_round, true),
		   RANGE_COUNTS);
	for (const struct task_summary *own; (own = range_next_task(&range));) {
		struct task_survey *task = entry_of(survey, own->task);

		task->active = own->events || own->first_change != TIME_NONE;
		task->least = MIN(task->least, own->least);
		task->greatest = MAX(task->greatest, own->greatest);
	}
	range_close(&range);
}

struct task_survey survey_task(const struct survey *survey, uint32_t task)
{
	return task < survey->tasks.count ? survey->tasks.items[task] : (struct task_survey){ 0 };
}
