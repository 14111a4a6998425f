/* Loops and wake-ups, against the model. */
#include "index/query/navigate.h"
#include "tests/unit/support/specimen.h"

#define QUESTIONS 200
#define OUTLIER_FACTOR 8

static uint32_t loops_found;

static const struct model_call *call_at(const struct model *model, uint64_t ordinal)
{
	return &model->calls.items[model->events.items[ordinal].call];
}

static bool can_be_in_loop(const struct model *model, uint64_t ordinal)
{
	const struct event *event = model_event(model, ordinal);

	return event->kind == EVENT_ENTER && !(event->flags & (EVENT_WAIT | EVENT_WHOLE_CALL)) &&
	       call_at(model, ordinal)->end != ORDINAL_NONE;
}

struct run {
	ARRAY(uint64_t) entries;
};

/* Adds the like siblings on one side of the entry at @from; @step is 1 or -1. */
static void extend_run(const struct model *model, struct run *run, uint64_t from, int64_t step)
{
	const struct event *first = model_event(model, from);

	for (uint64_t at = from + (uint64_t)step; at < model->events.count; at += (uint64_t)step) {
		const struct event *event = model_event(model, at);

		if (event->task != first->task || event->depth > first->depth)
			continue;
		if (event->depth < first->depth)
			return;
		if (event->kind == EVENT_EXIT || event->flags & EVENT_WAIT)
			continue;
		if (!can_be_in_loop(model, at) || event->function != first->function)
			return;
		*ARRAY_ADD(&run->entries) = at;
	}
}

static size_t count_slower(const struct model *model, const struct run *run, int64_t duration)
{
	size_t count = 0;

	for (size_t i = 0; i < run->entries.count; i++)
		count += call_at(model, run->entries.items[i])->duration > duration;
	return count;
}

/* The threshold lies between OUTLIER_FACTOR times the median and twice that. */
static void check_outliers(const struct model *model, const struct run *run,
			   const struct loop *loop)
{
	uint32_t listed = 0;

	for (size_t i = 0; i < run->entries.count; i++) {
		const int64_t duration = call_at(model, run->entries.items[i])->duration;
		bool is_outlier = false;

		for (uint32_t at = 0; at < loop->outlier_count; at++)
			is_outlier |= loop->outliers[at] == run->entries.items[i];
		listed += is_outlier;
		if (is_outlier) {
			assert_true(count_slower(model, run, duration) < LOOP_MOST_OUTLIERS);
			assert_true(count_slower(model, run, duration / OUTLIER_FACTOR) * 2 <=
				    loop->calls);
		} else if (count_slower(model, run, duration - 1) <= LOOP_MOST_OUTLIERS) {
			assert_true(count_slower(model, run, duration / OUTLIER_FACTOR / 2 - 1) *
					    2 >
				    loop->calls);
		}
	}
	assert_int_equal(listed, loop->outlier_count);
	for (uint32_t at = 1; at < loop->outlier_count; at++)
		assert_true(loop->outliers[at - 1] < loop->outliers[at]);
}

static void check_figures(const struct model *model, const struct run *run, const struct loop *loop)
{
	struct loop wanted = { .first = ORDINAL_NONE, .min = INT64_MAX };

	for (size_t i = 0; i < run->entries.count; i++) {
		const struct model_call *call = call_at(model, run->entries.items[i]);

		wanted.first = MIN(wanted.first, call->entry);
		wanted.last = MAX(wanted.last, call->entry);
		wanted.total += call->duration;
		wanted.min = MIN(wanted.min, call->duration);
		wanted.max = MAX(wanted.max, call->duration);
	}
	assert_int_equal(loop->calls, run->entries.count);
	assert_int_equal(loop->first, wanted.first);
	assert_int_equal(loop->last, wanted.last);
	assert_int_equal(loop->total, wanted.total);
	assert_int_equal(loop->min, wanted.min);
	assert_int_equal(loop->max, wanted.max);
}

static void check_loop(struct specimen *specimen, uint64_t ordinal)
{
	const struct model *model = &specimen->model;
	struct run run = { 0 };
	struct loop loop;

	if (can_be_in_loop(model, ordinal)) {
		*ARRAY_ADD(&run.entries) = ordinal;
		extend_run(model, &run, ordinal, 1);
		extend_run(model, &run, ordinal, -1);
	}

	const enum loop_answer wanted =
		run.entries.count >= LOOP_LEAST_CALLS ? LOOP_FOUND : LOOP_NONE;
	const enum loop_answer hasty = find_loop(&specimen->reader, ordinal, 1, NULL, &loop);

	assert_true(hasty == wanted || hasty == LOOP_UNKNOWN);
	assert_int_equal(find_loop(&specimen->reader, ordinal, UINT64_MAX, NULL, &loop), wanted);
	if (wanted == LOOP_FOUND) {
		loops_found++;
		check_figures(model, &run, &loop);
		check_outliers(model, &run, &loop);
	}
	free(run.entries.items);
}

static void check_loops(struct specimen *specimen)
{
	for (uint32_t i = 0; i < QUESTIONS; i++)
		check_loop(specimen, pick_ordinal(specimen));
}

static void check_loops_of_one_function(void **state)
{
	static const struct recipe recipes[] = {
		{ "one function", 3000, 2, 2, 1, 2, .calls_only = true },
		{ "one function, lossy", 3000, 2, 2, 1, 2, .loss = 3, .calls_only = true },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(recipes); i++) {
		loops_found = 0;
		with_specimen(&recipes[i], 16, check_loops);
		assert_true(loops_found);
	}
}

/* Of two records of one wake-up, which differ in name, the first counts. */
static uint64_t scan_for_waker(const struct model *model, uint32_t task, uint64_t before)
{
	uint64_t waker = ORDINAL_NONE, latest = ORDINAL_NONE;

	for (uint64_t at = 0; at < before; at++) {
		const struct event *event = model_event(model, at);

		if (event->role == ROLE_WAKE && event->other == task) {
			waker = latest != ORDINAL_NONE &&
						model_event(model, latest)->name != event->name
					? latest
					: at;
			latest = at;
		} else if (event->task == task ||
			   (event_has_other(event) && event->other == task)) {
			latest = ORDINAL_NONE;
		}
	}
	return waker;
}

static uint64_t scan_for_wakee(const struct model *model, uint64_t from)
{
	const uint32_t waker = model_event(model, from)->task;
	uint32_t wakee = TASK_NONE;

	for (uint64_t at = from; at < model->events.count; at++) {
		const struct event *event = model_event(model, at);

		if (event->task == wakee)
			return at;
		if (wakee == TASK_NONE && event->role == ROLE_WAKE && event->task == waker &&
		    event->other != waker &&
		    event_in_interrupt(event) == event_in_interrupt(model_event(model, from)))
			wakee = event->other;
	}
	return ORDINAL_NONE;
}

static void check_wake_ups(struct specimen *specimen)
{
	const struct model *model = &specimen->model;

	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t ordinal = pick_ordinal(specimen);
		const uint32_t task = (uint32_t)random_below(&specimen->random, model->task_count);

		assert_int_equal(find_waker(&specimen->reader, task, ordinal, NULL),
				 scan_for_waker(model, task, ordinal));
		assert_int_equal(find_wakee(&specimen->reader, ordinal, NULL),
				 scan_for_wakee(model, ordinal));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPECIMEN_TEST(check_loops),
		cmocka_unit_test(check_loops_of_one_function),
		SPECIMEN_TEST(check_wake_ups),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
