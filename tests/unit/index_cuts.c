/* Cuts against the model, on traces with gaps, lost entries and calls that never end. */
#include "tests/unit/support/specimen.h"

#include "index/query/whole.h"

#define QUESTIONS 14

struct judged_call {
	uint32_t level;
	bool focused, dropped, kept, any_kept, leads;
};

struct cut_question {
	struct specimen *specimen;
	struct cuts *cuts;
	uint32_t named[CUT_KIND_COUNT]; /* the function of each cut, or 0 */
	struct whole_trace whole;
	struct judged_call *calls;
	bool *wanted, *found; /* by ordinal */
	struct scan scan;
};

static bool names(const struct cut_question *question, enum cut_kind kind, uint32_t function)
{
	return function && question->named[kind] == function;
}

static struct judged_call judge(const struct cut_question *question, size_t parent, uint32_t task,
				uint32_t function, int64_t duration, bool leads)
{
	const struct cuts *cuts = question->cuts;
	struct judged_call call = { .focused = !question->named[CUT_FOCUS] };

	if (parent != CALL_NONE)
		call = question->calls[parent];
	if (names(question, CUT_FOCUS, function)) {
		call.focused = true;
		call.level = 0;
	}
	call.dropped |= names(question, CUT_DROP, function);
	call.kept = call.focused && !call.dropped && !names(question, CUT_HIDE, function) &&
		    (!cuts->levels || call.level < cuts->levels) &&
		    MAX(duration, 0) >= cuts->shortest &&
		    (leads || !question->named[CUT_CALLERS]) &&
		    cuts_keep_task(cuts, catalog_task(question->specimen->set->catalog, task));
	call.level += call.kept;
	call.any_kept |= call.kept;
	return call;
}

static void judge_calls(struct cut_question *question)
{
	const struct model *model = &question->specimen->model;

	for (size_t at = 0; at < model->events.count; at++) {
		const struct model_event *record = &model->events.items[at];

		if (!event_starts_row(&record->event) ||
		    !names(question, CUT_CALLERS, event_callee(&record->event)))
			continue;
		for (size_t call = record->event.kind == EVENT_ENTER ? record->call
								     : record->within;
		     call != CALL_NONE; call = model->calls.items[call].parent)
			question->calls[call].leads = true;
	}
	for (size_t i = 0; i < model->calls.count; i++) {
		const struct model_call *call = &model->calls.items[i];
		const int64_t duration =
			call->end != ORDINAL_NONE
				? call->duration
				: whole_open_calls_end(&question->whole, call->task) -
					  model_event(model, call->entry)->time;

		if (!call->unseen)
			question->calls[i] =
				judge(question, call->parent, call->task, call->function, duration,
				      question->calls[i].leads);
		else if (call->parent != CALL_NONE)
			question->calls[i] = question->calls[call->parent];
		else
			question->calls[i] =
				(struct judged_call){ .focused = !question->named[CUT_FOCUS] };
	}
}

static void judge_events(struct cut_question *question)
{
	const struct model *model = &question->specimen->model;

	for (size_t at = 0; at < model->events.count; at++) {
		const struct model_event *record = &model->events.items[at];
		const struct event *event = &record->event;
		const uint32_t callee = event_callee(event);

		if (event->kind == EVENT_ENTER || !event_starts_row(event))
			question->wanted[at] = question->calls[record->call].kept;
		else
			question->wanted[at] =
				judge(question, record->within, event->task, callee,
				      event->kind == EVENT_EXIT ? event->duration : 0,
				      names(question, CUT_CALLERS, callee))
					.kept;
	}
	for (size_t i = 0; i < model->calls.count; i++) {
		const uint64_t end = model->calls.items[i].end;

		if (end != ORDINAL_NONE && model_event(model, end)->kind == EVENT_LOST)
			question->wanted[end] |= question->calls[i].any_kept;
	}
}

static void note_found(struct scan *scan, struct piece *piece)
{
	struct cut_question *question = CONTAINER_OF(scan, struct cut_question, scan);

	for (size_t at = piece->begin; at < piece->end; at++)
		question->found[piece->slice->first + at] = piece->selected[at];
}

static bool go_on(struct scan *scan, struct piece *piece)
{
	(void)scan;
	(void)piece;
	return true;
}

static const struct event *pick_event(struct specimen *specimen)
{
	const struct event *event = model_event(&specimen->model, pick_ordinal(specimen));

	for (uint32_t i = 0; i < 20 && !event_callee(event); i++)
		event = model_event(&specimen->model, pick_ordinal(specimen));
	return event;
}

/* The first seven questions have one cut each at least, and the others any. */
static void pick_cuts(struct cut_question *question, uint32_t number)
{
	struct specimen *specimen = question->specimen;
	const struct catalog *catalog = specimen->set->catalog;
	const uint32_t chance = number < 7 ? 0 : 35;
	struct cuts *cuts = question->cuts = xcalloc(1, sizeof(*cuts));

	for (uint32_t kind = 0; kind < CUT_KIND_COUNT; kind++) {
		const uint32_t function = event_callee(pick_event(specimen));
		struct text pattern = { 0 };

		if (!function || (number != kind && !random_chance(&specimen->random, chance)))
			continue;
		question->named[kind] = function;
		function_pattern_quote(catalog_name(catalog, function), &pattern);
		assert_null(function_set_add(&cuts->functions[kind], text_terminate(&pattern)));
		text_free(&pattern);
	}
	if (number == 4 || random_chance(&specimen->random, chance))
		cuts->levels = 1 + (uint32_t)random_below(&specimen->random, 3);
	for (uint32_t i = 0; i < 3 && (number == 5 || random_chance(&specimen->random, chance / 3));
	     i++) {
		const int64_t duration = pick_event(specimen)->duration;

		cuts->shortest = MAX(cuts->shortest, duration);
	}
	if (number == 6 || random_chance(&specimen->random, chance))
		*ARRAY_ADD(&cuts->tids) =
			task_tid(catalog_task(catalog, pick_event(specimen)->task));
}

/* The open calls at some events, which is what the browser and a range's start ask about. */
static void check_stacks(struct cut_question *question)
{
	struct specimen *specimen = question->specimen;
	const struct model *model = &specimen->model;
	struct cutter *cutter = cutter_new(question->cuts, specimen->index);
	struct stack stack = { 0 };

	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t ordinal = pick_ordinal(specimen);
		const uint32_t task = model_event(model, ordinal)->task;
		size_t kept = 0;

		find_stack(&specimen->reader, task, ordinal, &stack);
		cutter_trim_stack(cutter, specimen->reader.slice, task, &stack);
		for (size_t id = 0; id < model->calls.count; id++) {
			const struct model_call *call = &model->calls.items[id];

			if (call->task != task || call->unseen || !model_is_open(call, ordinal) ||
			    !question->calls[id].kept)
				continue;
			require(kept < stack.count);
			assert_int_equal(stack.items[kept++].entry, call->entry);
		}
		assert_int_equal(stack.count, kept);
	}
	free(stack.items);
	cutter_free(cutter);
}

static void ask(struct specimen *specimen, uint32_t number)
{
	struct cut_question question = {
		specimen,
		.calls = xcalloc(specimen->model.calls.count + 1, sizeof(struct judged_call)),
		.wanted = xcalloc(specimen->count, sizeof(bool)),
		.found = xcalloc(specimen->count, sizeof(bool)),
		.scan = { .set = specimen->set,
			  .index = specimen->index,
			  .selection = { 0, specimen->count, FILTER_NONE },
			  .prepare = note_found,
			  .deliver = go_on },
	};
	struct selection *selection = &question.scan.selection;

	whole_open(&question.whole, specimen->index);
	pick_cuts(&question, number);
	judge_calls(&question);
	judge_events(&question);
	selection->filter.cuts = question.cuts;
	if (number % 3 == 2)
		pick_range(specimen, &selection->from, &selection->to);
	assert_true(scan_run(&question.scan));
	for (uint64_t at = selection->from; at < selection->to; at++) {
		if (question.found[at] != question.wanted[at])
			fail_msg("question %u: event %zu is %s", number, (size_t)at,
				 question.found[at] ? "kept" : "cut");
	}
	check_stacks(&question);
	cuts_free(question.cuts);
	whole_close(&question.whole);
	free(question.calls);
	free(question.wanted);
	free(question.found);
}

static void check_cuts(struct specimen *specimen)
{
	for (uint32_t number = 0; number < QUESTIONS; number++)
		ask(specimen, number);
}

int main(void)
{
	const struct CMUnitTest tests[] = { SPECIMEN_TEST(check_cuts) };

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
