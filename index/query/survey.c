#include "index/query/survey.h"

#include "index/query/event_reader.h"
#include "index/store/rewind.h"

struct surveying {
	struct survey *survey;
	struct index *index;
	uint64_t from, to;
};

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

static void take_in(struct task_survey *task, uint16_t least, uint16_t greatest)
{
	task->active = true;
	task->least = MIN(task->least, least);
	task->greatest = MAX(task->greatest, greatest);
}

static void survey_slice(const struct surveying *surveying, uint64_t number)
{
	const struct slice *slice = index_slice(surveying->index, number);
	const struct event *events = slice->events.items;
	const size_t count = slice->events.count;
	const size_t begin =
		CLAMP(surveying->from, slice->first, slice->first + count) - slice->first;
	const size_t end = CLAMP(surveying->to, slice->first, slice->first + count) - slice->first;

	for (size_t at = 0; at < end; at++) {
		struct task_survey *task = entry_of(surveying->survey, events[at].task);
		const uint16_t height = events[at].depth + (events[at].kind == EVENT_ENTER);

		if (at < begin)
			pass_by(task, height);
		else
			take_in(task, events[at].depth, height);
	}
	for (size_t i = 0; end && i < slice->changes.count; i++) {
		const struct state_change *change = &slice->changes.items[i];

		if (change->cpu != CPU_NONE || change->time > events[end - 1].time)
			continue;

		struct task_survey *task = entry_of(surveying->survey, change->task);

		if (begin && change->time <= events[begin - 1].time) {
			task->seen = true;
			task->state = change->state;
		} else {
			task->active = true;
		}
	}
	index_release_slice(surveying->index, slice);
}

static enum walk_step survey_node(void *context, const struct visit *visit)
{
	const struct surveying *surveying = context;
	const struct summary *summary = visit->summary;
	const uint64_t end = summary->first + summary->events;

	if (summary->first >= surveying->to)
		return WALK_STOP;
	if (summary->first < surveying->from || end > surveying->to) {
		if (visit->is_slice)
			survey_slice(surveying, visit->slice);
		return WALK_INTO;
	}
	visit_whole(visit);
	for (size_t i = 0; i < summary->tasks.count; i++) {
		const struct task_summary *own = &summary->tasks.items[i];
		struct task_survey *task = entry_of(surveying->survey, own->task);

		if (own->events || own->first_change != TIME_NONE)
			take_in(task, own->least, own->greatest);
	}
	return WALK_OVER;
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
	struct cursor cursor = { .index = index };
	const uint64_t ordinal = may_round && node_work(node) > COSTLY_WORK
					 ? node->summary.first + (upward ? node->summary.events : 0)
					 : find_time(&cursor, time);

	cursor_release(&cursor);
	index_release_node(index, node);
	return ordinal;
}

static void pass_slices_by(struct survey *survey, struct index *index, uint64_t count)
{
	struct world world = { 0 };

	world_rewind(&world, index, count);
	for (uint32_t id = 0; id < world.tasks.count; id++) {
		const struct task_track *track = &world.tasks.items[id];

		if (track->seen) {
			pass_by(entry_of(survey, id), (uint16_t)track->stack.count);
			entry_of(survey, id)->state = track->status.state;
		}
	}
	world_free(&world);
}

void survey_take(struct survey *survey, struct index *index, int64_t start, int64_t end)
{
	const uint64_t first = index_locate(index, KEY_TIME, start),
		       last = index_locate(index, KEY_TIME, end);
	const bool may_round = last - first > 1;

	survey->first = find_edge(index, start, first, may_round, false);
	survey->tasks.count = 0;

	const uint64_t slices = index_progress(index).slices;
	const uint64_t from = MIN(index_locate(index, KEY_ORDINAL, (int64_t)survey->first), slices);

	pass_slices_by(survey, index, from);
	index_walk(index, from, slices, false, survey_node,
		   &(struct surveying){ survey, index, survey->first,
					find_edge(index, end, last, may_round, true) });
}

struct task_survey survey_task(const struct survey *survey, uint32_t task)
{
	return task < survey->tasks.count ? survey->tasks.items[task] : (struct task_survey){ 0 };
}
