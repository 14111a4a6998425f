/* Questions about single events and calls, against the model. */
#include "tests/unit/support/specimen.h"

#define QUESTIONS 200

static void check_event(const struct model *model, uint64_t ordinal, const struct event *event)
{
	const struct model_event *record = &model->events.items[ordinal];
	const struct event *wanted = &record->event;
	struct text text = { 0 }, wanted_text = { 0 };

	require(event);
	assert_int_equal(event->time, wanted->time);
	assert_int_equal(event->kind, wanted->kind);
	assert_int_equal(event->name, wanted->name);
	assert_int_equal(event->task, wanted->task);
	assert_int_equal(event->comm, wanted->comm);
	assert_int_equal(event->cpu, wanted->cpu);
	assert_int_equal(event->depth, wanted->depth);
	assert_int_equal(event->function, wanted->function);
	assert_int_equal(event->source, wanted->source);
	if (event->kind != EVENT_ENTER) {
		assert_int_equal(event->flags, wanted->flags);
		assert_int_equal(event->duration, wanted->duration);
	} else if (event->duration != DURATION_UNKNOWN) {
		assert_int_equal(event->duration, model->calls.items[record->call].duration);
		assert_int_equal(!(event->flags & EVENT_UNPAIRED),
				 model->calls.items[record->call].paired);
	}
	event_text(model->set, event, &text);
	event_text(model->set, wanted, &wanted_text);
	assert_string_equal(text_terminate(&text), text_terminate(&wanted_text));
	text_free(&text);
	text_free(&wanted_text);
}

static void check_seeks(struct specimen *specimen)
{
	for (uint32_t i = 0; i < QUESTIONS; i++) {
		uint64_t ordinal = pick_ordinal(specimen);

		for (uint32_t steps = 0; steps < 5 && ordinal < specimen->count; steps++) {
			check_event(&specimen->model, ordinal,
				    event_at(&specimen->reader, ordinal));
			ordinal += i % 2 ? 1 : -1;
		}
	}
	assert_null(event_at(&specimen->reader, specimen->count));
	assert_null(event_at(&specimen->reader, ORDINAL_NONE));
}

static void check_backward(struct specimen *specimen)
{
	for (uint64_t ordinal = specimen->count; ordinal--;)
		check_event(&specimen->model, ordinal, event_at(&specimen->reader, ordinal));
}

static void check_pass(struct specimen *specimen)
{
	struct slice slice = { 0 };
	struct pass pass;
	uint64_t ordinal = 0;

	pass_start(&pass, specimen->set, 3);
	while (pass_merge(&pass, pass.base_events, &slice, NULL)) {
		pass_track(&pass, &slice, NULL, NULL);
		assert_int_equal(slice.first, ordinal);
		require(slice.first + slice.events.count <= specimen->count);
		for (size_t at = 0; at < slice.events.count; at++)
			check_event(&specimen->model, ordinal++, &slice.events.items[at]);
	}
	assert_int_equal(ordinal, specimen->count);
	pass_free(&pass);
	slice_free(&slice);
}

static void check_times(struct specimen *specimen)
{
	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t near = i < 3 ? specimen->count - 1 : pick_ordinal(specimen);
		const int64_t time = model_event(&specimen->model, near)->time + i % 3 - 1;
		uint64_t wanted = 0;

		while (wanted < specimen->count &&
		       model_event(&specimen->model, wanted)->time < time)
			wanted++;
		assert_int_equal(find_time(&specimen->reader, time),
				 wanted < specimen->count ? wanted : ORDINAL_NONE);
	}
	assert_int_equal(find_time(&specimen->reader, INT64_MIN), 0);
}

static void check_numbers(struct specimen *specimen)
{
	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t number = random_below(&specimen->random, specimen->count * 3);
		uint64_t exact = ORDINAL_NONE, higher = ORDINAL_NONE;

		for (uint64_t at = specimen->count; at--;) {
			const uint64_t its =
				event_number(specimen->set, model_event(&specimen->model, at), at);

			exact = its == number ? at : exact;
			higher = its > number ? at : higher;
		}
		assert_int_equal(find_number(&specimen->reader, number),
				 exact == ORDINAL_NONE ? higher : exact);
	}
}

static void check_frames(struct specimen *specimen)
{
	uint64_t frame = 0;

	for (uint64_t at = 0; specimen->set->has_frames && at < specimen->count; at++) {
		assert_int_equal(frame_at(&specimen->reader, at), frame);
		if (model_event(&specimen->model, at)->role == ROLE_FRAME_END)
			assert_int_equal(find_frame_end(&specimen->reader, frame++), at);
	}
	assert_int_equal(index_progress(specimen->index).frames, frame);
	assert_int_equal(find_frame_end(&specimen->reader, frame), ORDINAL_NONE);
}

static uint32_t pick_task(struct specimen *specimen)
{
	return model_event(&specimen->model, pick_ordinal(specimen))->task;
}

static void check_stacks(struct specimen *specimen)
{
	struct stack stack = { 0 };

	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint64_t ordinal = pick_ordinal(specimen);
		const uint32_t task = pick_task(specimen);

		find_stack(&specimen->reader, task, ordinal, &stack);
		model_check_stack(&specimen->model, task, ordinal, &stack);
	}
	free(stack.items);
}

static void check_end(struct specimen *specimen, const struct model_call *call, uint64_t from)
{
	struct call_end end;

	assert_int_equal(find_call_end(&specimen->reader, call->task, call->depth, from, &end),
			 call->end != ORDINAL_NONE);
	if (call->end == ORDINAL_NONE)
		return;

	const struct event *last = model_event(&specimen->model, call->end);

	assert_int_equal(end.ordinal, call->end);
	assert_int_equal(end.time, last->time);
	assert_int_equal(end.unpaired, !call->paired);
	assert_int_equal(end.duration, call->duration);
	assert_int_equal(end.descendants, call->descendants);
	assert_int_equal(end.function, call->paired ? last->function : call->function);
}

static void check_call_ends(struct specimen *specimen)
{
	for (size_t i = 0; i < specimen->model.calls.count; i++) {
		const struct model_call *call = &specimen->model.calls.items[i];
		const uint64_t length = MIN(call->end, specimen->count) - call->entry;

		check_end(specimen, call, call->entry);
		check_end(specimen, call, call->entry + random_below(&specimen->random, length));
	}
}

static void check_partners(struct specimen *specimen)
{
	for (uint64_t at = 0; at < specimen->count; at++) {
		const size_t id = specimen->model.events.items[at].call;
		const struct model_call *call =
			id == CALL_NONE ? NULL : &specimen->model.calls.items[id];

		assert_int_equal(find_partner(&specimen->reader, at),
				 !call || !call->paired || call->unseen ? ORDINAL_NONE
				 : call->entry == at			? call->end
									: call->entry);
	}
}

static void check_task_searches(struct specimen *specimen)
{
	for (uint32_t i = 0; i < QUESTIONS; i++) {
		const uint32_t task = pick_task(specimen), depth = i % 5;
		uint64_t from, to, first = ORDINAL_NONE, last = ORDINAL_NONE;

		pick_range(specimen, &from, &to);
		for (uint64_t at = from; at < to; at++) {
			const struct event *event = model_event(&specimen->model, at);

			if (event->task == task && event->depth <= depth) {
				first = MIN(first, at);
				last = at;
			}
		}
		to = to == specimen->count ? ORDINAL_NONE : to;
		assert_int_equal(find_in_task(&specimen->reader, task, depth, from, to, false),
				 first);
		assert_int_equal(find_in_task(&specimen->reader, task, depth, from, to, true),
				 last);
	}
}

/* Asks about the newest event again and again while the index is built anew. */
static void check_growing_index(struct specimen *specimen)
{
	struct stack stack = { 0 };
	struct index_progress progress = { 0 };

	index_close(specimen->index);
	specimen->index = index_open(specimen->set, &(struct index_options){ .rebuild = true });
	specimen->reader.index = specimen->index;
	while (!progress.complete) {
		progress = index_wait(specimen->index, progress.slices, 1000);
		if (!progress.events)
			continue;

		const uint64_t newest = progress.events - 1;
		const uint32_t task = pick_task(specimen);

		check_event(&specimen->model, newest, event_at(&specimen->reader, newest));
		find_stack(&specimen->reader, task, newest, &stack);
		model_check_stack(&specimen->model, task, newest, &stack);
	}
	assert_int_equal(progress.events, specimen->count);
	free(stack.items);
}

static void test_growing_index(void **state)
{
	(void)state;
	with_specimen(&(struct recipe){ "long", 60000, 4, 9, 8, 8, .loss = 2 }, 16,
		      check_growing_index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPECIMEN_TEST(check_pass),
		SPECIMEN_TEST(check_seeks),
		SPECIMEN_TEST(check_backward),
		SPECIMEN_TEST(check_times),
		SPECIMEN_TEST(check_numbers),
		SPECIMEN_TEST(check_frames),
		SPECIMEN_TEST(check_stacks),
		SPECIMEN_TEST(check_call_ends),
		SPECIMEN_TEST(check_partners),
		SPECIMEN_TEST(check_task_searches),
		cmocka_unit_test(test_growing_index),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
