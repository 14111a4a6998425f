/* The timeline, previews and tallies, against the model. */
#include <math.h>

#include "index/analysis/tasks.h"
#include "index/analysis/timeline.h"
#include "index/query/preview.h"
#include "index/query/range.h"
#include "index/query/survey.h"
#include "tests/unit/support/specimen.h"

#define QUESTIONS 40
#define MOST_COLUMNS 200
#define ROWS 6

static bool has_clock(const struct specimen *specimen)
{
	return specimen->set->clock != CLOCK_KIND_NONE;
}

/* Lane number N is that of task N. */
static void check_call_shows(const struct specimen *specimen, const struct timeline *timeline,
			     const struct model_call *call)
{
	const struct lane *lane = &timeline->lanes.items[call->task];

	if (call->end == ORDINAL_NONE || call->unseen || call->depth < lane->depth ||
	    call->depth >= lane->depth + lane->rows)
		return;

	const double from =
		timeline_column(timeline, model_event(&specimen->model, call->entry)->time);
	const double to = timeline_column(timeline, model_event(&specimen->model, call->end)->time +
							    (call->paired && !has_clock(specimen)));
	const struct cell *row =
		lane->cells + (size_t)(call->depth - lane->depth) * timeline->columns;

	if (to - from < 1)
		return;
	for (int64_t column = MAX(llround(from), 0); column < MIN(llround(to), timeline->columns);
	     column++) {
		assert_true(row[column].flags & CELL_SOLID);
		assert_int_equal(row[column].ordinal, call->entry);
		assert_int_equal(row[column].duration, call->duration);
		assert_int_equal(!!(row[column].flags & CELL_EDGE),
				 column == llround(from) && from > -0.5);
		assert_true(!call->function || row[column].id == call->function);
	}
}

static void check_nothing_invented(const struct specimen *specimen, const struct timeline *timeline,
				   const struct lane *lane)
{
	const struct model *model = &specimen->model;

	for (uint32_t at = 0; at < lane->rows * timeline->columns; at++) {
		const struct cell *cell = &lane->cells[at];

		if (cell->ordinal == ORDINAL_NONE)
			continue;

		const struct model_event *entry = &model->events.items[cell->ordinal];
		const uint64_t end = entry->call == CALL_NONE ? cell->ordinal
							      : model->calls.items[entry->call].end;
		const uint32_t column = at % timeline->columns;

		assert_int_equal(entry->event.task, lane->id);
		assert_int_equal(entry->event.depth, lane->depth + at / timeline->columns);
		assert_true(timeline_column(timeline, entry->event.time) < column + 1);
		assert_true(end == ORDINAL_NONE ||
			    timeline_column(timeline, model_event(model, end)->time +
							      !has_clock(specimen)) >= column);
	}
}

static void check_view(struct specimen *specimen, const struct task_table *whole, uint64_t from,
		       uint64_t to)
{
	const struct model *model = &specimen->model;
	struct random *random = &specimen->random;
	const int64_t start = model_event(model, from)->time - (int64_t)random_below(random, 3);
	struct timeline timeline = {
		.start = start,
		.span = model_event(model, to - 1)->time - start + 1,
		.columns = 1 + (uint32_t)random_below(random, MOST_COLUMNS),
		/* With none, only a wide call makes it decode a slice. */
		.events_per_column = random_chance(random, 70) ? 0 : 8,
	};

	for (uint32_t task = 0; task < model->task_count; task++)
		*ARRAY_ADD(&timeline.lanes) =
			(struct lane){ .kind = LANE_CALLS,
				       .id = task,
				       .depth = (uint32_t)random_below(random, 3),
				       .rows = ROWS };
	/* A sketch, and steps too small for any slice, must leave no mark on the result. */
	timeline_begin(&timeline, specimen->index, whole);
	timeline_sketch(&timeline, specimen->index, whole);
	for (size_t i = 0; i < timeline.lanes.count; i++)
		check_nothing_invented(specimen, &timeline, &timeline.lanes.items[i]);
	for (uint64_t work = random_chance(random, 50) ? UINT64_MAX : 1 + random_below(random, 100);
	     !timeline_step(&timeline, work, INT64_MAX);)
		require(work != UINT64_MAX);
	for (size_t i = 0; i < model->calls.count; i++)
		check_call_shows(specimen, &timeline, &model->calls.items[i]);
	for (size_t i = 0; i < timeline.lanes.count; i++)
		check_nothing_invented(specimen, &timeline, &timeline.lanes.items[i]);
	timeline_free(&timeline);
}

static void check_timelines(struct specimen *specimen)
{
	struct task_table whole = { 0 };

	if (!specimen->model.in_order)
		return;
	task_table_fill(&whole, specimen->index, 0, ORDINAL_NONE);
	check_view(specimen, &whole, 0, specimen->count);
	for (uint64_t i = 0, from, to; i < QUESTIONS; i++) {
		pick_range(specimen, &from, &to);
		check_view(specimen, &whole, from, to);
	}
	task_table_free(&whole);
}

static void check_preview(const struct specimen *specimen, int64_t time)
{
	const struct model *model = &specimen->model;
	struct preview preview = { 0 };
	uint64_t landing = 0;

	while (landing < specimen->count - 1 && model_event(model, landing)->time < time)
		landing++;
	require(preview_load(&preview, specimen->set, model_event(model, 0)->time, time));
	require(preview.at <= landing);

	const uint64_t first = landing - preview.at, count = preview.slice.events.count;

	require(first + count <= specimen->count);
	assert_int_equal(preview.at_start, !first);
	assert_int_equal(preview.at_end, first + count == specimen->count);
	for (size_t at = 0; at < count; at++) {
		const struct event *event = &preview.slice.events.items[at],
				   *wanted = model_event(model, first + at);

		assert_int_equal(event->time, wanted->time);
		assert_int_equal(event->name, wanted->name);
		assert_int_equal(event->source, wanted->source);
	}
	slice_free(&preview.slice);
}

static void check_previews(struct specimen *specimen)
{
	int64_t start, end;

	if (!find_span_unindexed(specimen->set, &start, &end)) {
		/* The kernel and CTF samples must allow it. */
		assert_true(specimen->synthetic || specimen->set->opens_on_calls ||
			    specimen->set->count > 1);
		return;
	}
	assert_int_equal(start, model_event(&specimen->model, 0)->time);
	assert_int_equal(end, model_event(&specimen->model, specimen->count - 1)->time);
	check_preview(specimen, start - 1);
	check_preview(specimen, end);
	for (uint32_t i = 0; i < QUESTIONS; i++)
		check_preview(
			specimen,
			MIN(model_event(&specimen->model, pick_ordinal(specimen))->time + i % 2,
			    end));
}

/* For TASK_NONE, of all tasks. */
static void check_counts(const struct model *model, const struct task_summary *found, uint32_t task,
			 uint64_t from, uint64_t to)
{
	struct task_summary wanted = { 0 };

	for (uint64_t at = from; at < to; at++) {
		const struct event *event = model_event(model, at);

		if (task != TASK_NONE && event->task != task)
			continue;
		wanted.events++;
		wanted.draws += event->role == ROLE_DRAW;
		wanted.bytes += event->flags & EVENT_WHOLE_CALL ? event->amount : 0;
	}
	assert_int_equal(found ? found->events : 0, wanted.events);
	assert_int_equal(found ? found->draws : 0, wanted.draws);
	assert_int_equal(found ? found->bytes : 0, wanted.bytes);
}

static void check_range_counts(struct specimen *specimen)
{
	struct summary summary = { 0 };

	for (uint64_t i = 0, from, to; i < QUESTIONS; i++) {
		pick_range(specimen, &from, &to);
		range_summarize(&summary, specimen->index, from,
				to == specimen->count ? ORDINAL_NONE : to, RANGE_COUNTS);
		check_counts(&specimen->model,
			     &(struct task_summary){ .events = summary.events,
						     .draws = summary.draws,
						     .bytes = summary.bytes },
			     TASK_NONE, from, to);
		for (uint32_t task = 0; task < specimen->model.task_count; task++)
			check_counts(&specimen->model, summary_task(&summary, task), task, from,
				     to);
	}
	summary_free(&summary);
}

static void check_survey(const struct specimen *specimen, int64_t start, int64_t end)
{
	const struct model *model = &specimen->model;
	struct survey survey = { 0 };
	uint64_t at = 0;

	survey_take(&survey, specimen->index, start, end);
	while (model_event(model, at)->time < start)
		at++;
	assert_int_equal(survey.first, at);
	for (; at < specimen->count && model_event(model, at)->time < end; at++) {
		const struct event *event = model_event(model, at);
		const struct task_survey task = survey_task(&survey, event->task);

		require(task.active && task.least <= event->depth && task.greatest >= event->depth);
	}
	free(survey.tasks.items);
}

static void check_surveys(struct specimen *specimen)
{
	for (uint64_t i = 0, from, to; specimen->model.in_order && i < QUESTIONS; i++) {
		pick_range(specimen, &from, &to);
		check_survey(specimen, model_event(&specimen->model, from)->time,
			     model_event(&specimen->model, to - 1)->time + 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPECIMEN_TEST(check_timelines),
		SPECIMEN_TEST(check_previews),
		SPECIMEN_TEST(check_range_counts),
		SPECIMEN_TEST(check_surveys),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
