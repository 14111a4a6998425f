/* Slices whose calls are paired apart and then stitched, against slices that are tracked whole. */
#include "index/decode/nesting.h"
#include "index/decode/running_totals.h"
#include "index/store/node.h"
#include "tests/unit/support/specimen.h"

#define TASKS 3
#define FUNCTIONS 300 /* more than RECURSION_BUCKETS */
#define SLICES_AT_ONCE 3
#define SLICES 60

/* A program whose calls nest, recorded with so many events in a thousand made odd. */
struct recorder {
	struct random random;
	uint32_t oddities, entry_percent;
	bool has_levels;
	int64_t time;
	uint32_t tasks[TASKS], functions[FUNCTIONS];
	ARRAY(struct event) stacks[TASKS];
};

static uint32_t pick_function(struct recorder *recorder)
{
	struct random *random = &recorder->random;

	return recorder->functions[random_below(random, random_chance(random, 50) ? 3 : FUNCTIONS)];
}

static void make_odd(struct recorder *recorder, struct event *event)
{
	struct random *random = &recorder->random;
	const uint16_t levels[] = { 0, LEVEL_NONE, (uint16_t)(event->level + 2),
				    (uint16_t)(event->level - 1) };

	switch (random_below(random, 9)) {
	case 0:
		event->kind = (uint8_t)random_below(random, EVENT_LOST + 1);
		break;
	case 1:
		event->function = random_chance(random, 70) ? 0 : pick_function(recorder);
		break;
	case 2:
		event->level = levels[random_below(random, COUNT_OF(levels))];
		break;
	case 3:
		event->domain = DOMAIN_IRQ;
		event->level = 0;
		break;
	case 4:
		event->flags |= EVENT_WAIT;
		break;
	case 5:
		event->flags |= EVENT_WHOLE_CALL;
		break;
	case 6:
		event->role = ROLE_MARKER;
		break;
	case 7:
		event->duration = (int64_t)random_below(random, 500);
		break;
	default:
		event->time -= (int64_t)random_below(random, 2000);
	}
}

/* An entry is made odd before its exit is copied from it, or after. */
static struct event record_event(struct recorder *recorder)
{
	struct random *random = &recorder->random;
	const size_t task = random_below(random, TASKS);
	__typeof__(recorder->stacks[0]) *stack = &recorder->stacks[task];
	struct event event = EVENT_BLANK;

	event.task = recorder->tasks[task];
	event.name = event.function = pick_function(recorder);
	event.time = recorder->time += (int64_t)random_below(random, 100);
	if (!stack->count || random_chance(random, recorder->entry_percent)) {
		event.kind = EVENT_ENTER;
		event.level = recorder->has_levels ? (uint16_t)stack->count : LEVEL_NONE;
		if (random_below(random, 1000) < recorder->oddities)
			make_odd(recorder, &event);
		*ARRAY_ADD(stack) = event;
	} else if (random_chance(random, 90)) {
		event = stack->items[--stack->count];
		event.kind = EVENT_EXIT;
		event.time = recorder->time;
	}
	if (random_below(random, 1000) < recorder->oddities)
		make_odd(recorder, &event);
	return event;
}

struct side {
	struct tracker tracker;
	struct reporter reporter;
	struct slice slices[SLICES_AT_ONCE];
	struct node_draft nodes[SLICES_AT_ONCE];
};

static void free_side(struct side *side)
{
	for (size_t i = 0; i < SLICES_AT_ONCE; i++) {
		slice_free(&side->slices[i]);
		node_draft_free(&side->nodes[i]);
	}
	tracker_free(&side->tracker);
	reporter_free(&side->reporter);
}

/* All that the first pass stores of its last slices, with the report's rows in one order. */
static struct text encode_side(struct side *side, const struct recorder *recorder)
{
	struct reporter without_rows = { .walker = side->reporter.walker };
	struct text out = { 0 };

	for (size_t i = 0; i < SLICES_AT_ONCE; i++)
		node_encode(&side->nodes[i], &out);
	running_totals_save(&without_rows, &side->tracker.state, &out);
	for (uint32_t name = 0; name <= recorder->functions[FUNCTIONS - 1]; name++) {
		const uint32_t row =
			name < side->reporter.rows.capacity ? side->reporter.rows.items[name] : 0;

		if (row)
			report_encode(
				&(struct report){
					.rows = { &side->reporter.report.rows.items[row - 1], 1 } },
				&out);
	}
	return out;
}

static void name_things(struct recorder *recorder, struct catalog *catalog, uint32_t unused_names)
{
	for (uint32_t i = 0; i < unused_names + FUNCTIONS; i++) {
		char *name = xasprintf("nested_%u", i);

		recorder->functions[i < unused_names ? 0 : i - unused_names] =
			catalog_add_string(catalog, name);
		free(name);
	}
	for (uint32_t i = 0; i < TASKS; i++)
		recorder->tasks[i] = catalog_add_task(
			catalog, (struct task_key){ .kind = TASK_THREAD, .number = 900000 + i }, 0);
}

struct outcome {
	uint64_t percent_nested; /* of the marks */
	bool met_depth_limit;
};

static struct outcome compare_sides(struct recorder recorder, uint32_t most_events,
				    uint32_t unused_names)
{
	struct trace_set *set =
		synthetic_open(&(struct recipe){ "empty", 1, 1, 1, 1, .depth = 2 }, 0);
	struct side whole = { .tracker = { set, &whole.reporter } };
	struct side split = { .tracker = { set, &split.reporter } };
	struct nesting nestings[SLICES_AT_ONCE] = { 0 };
	struct nest_finder finder = { 0 };
	uint64_t marks = 1, nested = 0;

	name_things(&recorder, set->catalog, unused_names);
	reporter_init(&whole.reporter, set);
	reporter_init(&split.reporter, set);
	for (size_t done = 0; done < SLICES; done += SLICES_AT_ONCE) {
		for (size_t i = 0; i < SLICES_AT_ONCE; i++) {
			const size_t count = 1 + random_below(&recorder.random, most_events);

			slice_clear(&whole.slices[i]);
			slice_clear(&split.slices[i]);
			for (size_t at = 0; at < count; at++)
				*ARRAY_ADD(&whole.slices[i].events) =
					*ARRAY_ADD(&split.slices[i].events) =
						record_event(&recorder);
			tracker_run(&whole.tracker, &whole.slices[i], 0, count);
			tracker_cut(&whole.tracker, &whole.nodes[i].summary);
			tracker_skim(&split.tracker, &split.slices[i], &nestings[i],
				     &split.nodes[i].summary);
		}
		for (size_t i = SLICES_AT_ONCE; i--;) {
			nesting_find(&nestings[i], &split.slices[i], &finder);
			marks += nestings[i].marks.count;
			nested += 2 * nestings[i].calls.count;
		}
		for (size_t i = 0; i < SLICES_AT_ONCE; i++)
			tracker_stitch(&split.tracker, &split.slices[i], &nestings[i],
				       &split.nodes[i].summary);

		struct text wanted = encode_side(&whole, &recorder),
			    got = encode_side(&split, &recorder);

		assert_int_equal(got.length, wanted.length);
		assert_memory_equal(got.data, wanted.data, got.length);
		text_free(&wanted);
		text_free(&got);
	}

	const struct outcome outcome = { nested * 100 / marks, split.tracker.warned_of_depth };

	for (size_t i = 0; i < SLICES_AT_ONCE; i++)
		nesting_free(&nestings[i]);
	for (size_t i = 0; i < TASKS; i++)
		free(recorder.stacks[i].items);
	nest_finder_free(&finder);
	free_side(&whole);
	free_side(&split);
	trace_set_close(set);
	return outcome;
}

static void test_odd_events(void **state)
{
	static const uint32_t oddities[] = { 2, 20, 100, 400 }, sizes[] = { 3, 40, 600 };

	(void)state;
	for (uint32_t seed = 0; seed < 240; seed++) {
		const struct recorder recorder = { .random = { seed },
						   .oddities =
							   oddities[seed / 2 % COUNT_OF(oddities)],
						   .entry_percent = 42,
						   .has_levels = seed % 2 };

		compare_sides(recorder, sizes[seed % COUNT_OF(sizes)],
			      seed % 5 ? 0 : NAME_FILTER_BITS - FUNCTIONS / 2);
	}
}

static void test_depth_limit(void **state)
{
	(void)state;
	assert_true(
		compare_sides((struct recorder){ .entry_percent = 72 }, 30000, 0).met_depth_limit);
}

static void test_little_is_left_to_stitch(void **state)
{
	const struct recorder recorder = { .entry_percent = 42, .has_levels = true };

	(void)state;
	assert_in_range(compare_sides(recorder, 8192, 0).percent_nested, 98, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_odd_events),
		cmocka_unit_test(test_depth_limit),
		cmocka_unit_test(test_little_is_left_to_stitch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
