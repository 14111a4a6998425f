/* The browser's searches, for an event's relatives and for a filter's matches, against the model.
 */
#include <unistd.h>

#include "index/query/navigate.h"
#include "index/select/matches.h"
#include "tests/unit/support/specimen.h"

#define QUESTIONS 60
#define POLL_MICROSECONDS 200

static bool is_sibling(const struct model *model, uint64_t ordinal, uint32_t task, size_t parent)
{
	const struct model_event *record = &model->events.items[ordinal];

	return record->event.task == task && record->within == parent &&
	       record->event.kind != EVENT_EXIT;
}

static void check_parents(struct specimen *specimen)
{
	const struct model *model = &specimen->model;

	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t ordinal = pick_ordinal(specimen);
		size_t call = model->events.items[ordinal].within;

		while (call != CALL_NONE && model->calls.items[call].unseen)
			call = model->calls.items[call].parent;
		assert_int_equal(find_parent(&specimen->reader, ordinal),
				 call == CALL_NONE ? ORDINAL_NONE : model->calls.items[call].entry);
	}
}

static void check_siblings(struct specimen *specimen)
{
	const struct model *model = &specimen->model;

	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t ordinal = pick_ordinal(specimen);
		const struct model_event *record = &model->events.items[ordinal];
		const bool has_entry =
			record->call != CALL_NONE && !(record->event.flags & EVENT_UNPAIRED);
		const uint64_t start = has_entry ? model->calls.items[record->call].entry : ordinal;
		uint64_t previous = ORDINAL_NONE, next = ORDINAL_NONE;

		for (uint64_t at = 0; at < specimen->count && next == ORDINAL_NONE; at++) {
			if (at != start &&
			    is_sibling(model, at, record->event.task, record->within))
				*(at < start ? &previous : &next) = at;
		}
		assert_int_equal(find_sibling(&specimen->reader, ordinal, true), previous);
		assert_int_equal(find_sibling(&specimen->reader, ordinal, false), next);
	}
}

static void check_longest_children(struct specimen *specimen)
{
	const struct model *model = &specimen->model;

	for (uint32_t i = 0; i < QUESTIONS && model->calls.count; i++) {
		const size_t parent = random_below(&specimen->random, model->calls.count);
		uint64_t longest = ORDINAL_NONE;
		int64_t most = -1;

		if (model->calls.items[parent].unseen)
			continue;
		for (size_t at = parent; at < model->calls.count; at++) {
			const struct model_call *call = &model->calls.items[at];
			const int64_t duration =
				call->end == ORDINAL_NONE ? INT64_MAX : call->duration;

			if (call->parent == parent && !call->unseen && duration > most) {
				most = duration;
				longest = call->entry;
			}
		}
		assert_int_equal(find_longest_child(&specimen->reader,
						    model->calls.items[parent].entry, NULL),
				 longest);
	}
}

static bool has_name(const struct event *event, uint32_t name)
{
	return event->name == name || (event_bounds_call(event) && event->function == name);
}

/* With a deadline in the past, a search of all tasks is left to the background. */
static uint64_t search(struct matches *matches, uint32_t task, uint64_t from, uint64_t to,
		       bool backward, int64_t deadline)
{
	uint64_t ordinal;
	enum found found;

	while ((found = matches_find(matches, task, from, to, backward, deadline, &ordinal)) ==
	       FOUND_PENDING)
		usleep(POLL_MICROSECONDS);
	return found == FOUND ? ordinal : ORDINAL_NONE;
}

static void check_searches(struct specimen *specimen, struct matches *matches, uint32_t name)
{
	for (uint32_t i = 0; i < QUESTIONS / 4; i++) {
		const uint32_t task =
			i % 3 ? TASK_NONE
			      : model_event(&specimen->model, pick_ordinal(specimen))->task;
		const int64_t deadline = i % 2 || task != TASK_NONE ? INT64_MAX : 0;
		uint64_t from, to, first = ORDINAL_NONE, last = ORDINAL_NONE;

		pick_range(specimen, &from, &to);
		for (uint64_t at = from; at < to; at++) {
			const struct event *event = model_event(&specimen->model, at);

			if (has_name(event, name) && (task == TASK_NONE || event->task == task)) {
				first = MIN(first, at);
				last = at;
			}
		}
		assert_int_equal(search(matches, task, from, to, false, deadline), first);
		assert_int_equal(search(matches, task, from, to, true, deadline), last);
	}
}

static void check_matches(struct specimen *specimen)
{
	const struct event *example = model_event(&specimen->model, pick_ordinal(specimen));
	const struct filter filter = { .task = TASK_NONE, .name = example->name };
	struct matches *matches = matches_start(specimen->index, &filter, false, 0, NULL);
	uint64_t count = 0, of_task = 0;

	check_searches(specimen, matches, filter.name);
	matches_free(matches);

	matches = matches_start(specimen->index, &filter, true, pick_ordinal(specimen), NULL);
	check_searches(specimen, matches, filter.name);
	for (uint64_t at = 0; at < specimen->count; at++) {
		const struct event *event = model_event(&specimen->model, at);

		count += has_name(event, filter.name);
		of_task += has_name(event, filter.name) && event->task == example->task;
	}
	while (!matches_status(matches).complete)
		usleep(POLL_MICROSECONDS);
	assert_int_equal(matches_status(matches).count, count);
	assert_int_equal(matches_of_task(matches, example->task), of_task);
	matches_free(matches);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPECIMEN_TEST(check_parents),
		SPECIMEN_TEST(check_siblings),
		SPECIMEN_TEST(check_longest_children),
		SPECIMEN_TEST(check_matches),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
