/* What the index holds at once must follow the tasks that are alive, not all that have been. */
#include "index/decode/name_totals.h"
#include "index/store/decoder.h"
#include "index/store/packing.h"
#include "tests/unit/support/specimen.h"

#define SLICE_EVENTS "64"
#define JOBS 3000
#define JOBS_AT_ONCE 4
#define CALLS 5
#define JOB_EVENTS (2 * CALLS + 4)
#define STEP 1000000 /* so long that a tid is taken as reused */

/*
 * A shell forks jobs, each with a stream of its own. A job makes some calls within main(), and dies
 * with that open. Its first event is its fork, and its last wakes the shell.
 */
struct jobs {
	struct trace trace;
	uint32_t tids, shell, first_task, main, work;
	_Atomic uint32_t cursors, most_cursors;
};

struct job_cursor {
	struct stream_cursor base; /* its progress is the number of the next event */
	uint32_t job;
};

static struct event job_event(const struct jobs *jobs, uint32_t job, uint64_t number)
{
	const uint32_t task = jobs->first_task + job % jobs->tids;
	struct event event = EVENT_BLANK;

	event.time = (int64_t)((uint64_t)job * JOB_EVENTS / JOBS_AT_ONCE + number) * STEP;
	event.task = task;
	event.level = LEVEL_NONE;
	event.name = number == 1 ? jobs->main : jobs->work;
	if (!number) {
		event.role = ROLE_FORK;
		event.task = jobs->shell;
		event.other = task;
	} else if (number == JOB_EVENTS - 2) {
		event.role = ROLE_SWITCH_OUT;
		event.state = STATE_DEAD;
	} else if (number == JOB_EVENTS - 1) {
		event.role = ROLE_WAKE;
		event.other = jobs->shell;
	} else {
		/* Every other job leaves main() open with no calls in it, as exit() is. */
		const uint64_t step = job % 2 ? number - 1 : number % (JOB_EVENTS - 3);

		event.kind = !step || step % 2 ? EVENT_ENTER : EVENT_EXIT;
		event.name = event.function = step ? jobs->work : jobs->main;
	}
	return event;
}

static struct stream_cursor *open_cursor(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct jobs *jobs = CONTAINER_OF(trace, struct jobs, trace);
	struct job_cursor *cursor = xmalloc(sizeof(*cursor));
	const uint32_t cursors = ++jobs->cursors;

	(void)read_size;
	if (cursors > jobs->most_cursors)
		jobs->most_cursors = cursors;
	*cursor = (struct job_cursor){ { .trace = trace }, stream };
	return &cursor->base;
}

static void close_cursor(struct stream_cursor *cursor)
{
	CONTAINER_OF(cursor->trace, struct jobs, trace)->cursors--;
	free(cursor);
}

static void read_batch(struct stream_cursor *cursor, struct batch *batch)
{
	while (batch->count < batch->capacity && cursor->progress < JOB_EVENTS)
		batch->events[batch->count++] = job_event(
			CONTAINER_OF(cursor->trace, struct jobs, trace),
			CONTAINER_OF(cursor, struct job_cursor, base)->job, cursor->progress++);
}

static void save(const struct stream_cursor *cursor, struct text *out)
{
	text_varint(out, cursor->progress);
}

static void restore(struct stream_cursor *cursor, struct reader *saved)
{
	cursor->progress = reader_varint(saved);
}

static void close_trace(struct trace *trace)
{
	assert_int_equal(CONTAINER_OF(trace, struct jobs, trace)->cursors, 0);
}

static const struct loader job_loader = { .name = "jobs",
					  .close = close_trace,
					  .cursor_open = open_cursor,
					  .cursor_close = close_cursor,
					  .read = read_batch,
					  .save = save,
					  .restore = restore };

static struct jobs *jobs_of(const struct trace_set *set)
{
	return CONTAINER_OF(set->members[0].trace, struct jobs, trace);
}

/* The jobs take turns at so many @tids. */
static struct trace_set *open_jobs(uint32_t tids)
{
	struct trace_set *set = xmalloc(sizeof(*set));
	struct jobs *jobs = xcalloc(1, sizeof(*jobs));

	setenv("TRACENAV_SLICE_EVENTS", SLICE_EVENTS, 1);
	*set = (struct trace_set){ .catalog = catalog_new(),
				   .members = { { .trace = &jobs->trace } },
				   .count = 1,
				   .stream_count = JOBS,
				   .clock = CLOCK_KIND_NANOSECONDS };
	jobs->trace = (struct trace){ .loader = &job_loader,
				      .catalog = set->catalog,
				      .path = xstrdup("jobs"),
				      .stream_count = JOBS };
	jobs->tids = tids;
	jobs->main = catalog_add_string(set->catalog, "main");
	jobs->work = catalog_add_string(set->catalog, "work");
	jobs->shell = catalog_add_task(set->catalog, (struct task_key){ .number = 1 }, 0);
	jobs->first_task = jobs->shell + 1;
	for (uint32_t tid = 0; tid < tids; tid++)
		catalog_add_task(set->catalog, (struct task_key){ .number = 100 + tid }, 0);
	return set;
}

static struct index *build_index(struct trace_set *set)
{
	struct index *index = index_open(set, &(struct index_options){ .rebuild = true });

	wait_for_index(index, NULL);
	return index;
}

static void assert_same_events(const struct slice *got, const struct slice *wanted)
{
	assert_int_equal(got->events.count, wanted->events.count);
	for (size_t at = 0; at < got->events.count; at++) {
		const struct event *a = &got->events.items[at], *b = &wanted->events.items[at];

		assert_int_equal(a->time, b->time);
		assert_int_equal(a->task, b->task);
		assert_int_equal(a->other, b->other);
		assert_int_equal(a->depth, b->depth);
		assert_int_equal(a->duration, b->duration);
	}
}

/* A pass with no index forgets nothing. Returns the most tasks that the decoder held. */
static size_t compare_with_pass(struct index *index, uint64_t every)
{
	struct slice wanted = { 0 }, got = { 0 };
	struct decoder decoder;
	struct pass pass;
	size_t most = 0;

	decoder_init(&decoder, index);
	pass_start(&pass, index_set(index), 0);
	for (uint64_t number = 0; pass_merge(&pass, pass.base_events, &wanted, NULL); number++) {
		pass_track(&pass, &wanted, NULL, NULL);
		if (number % every)
			continue;
		decoder_read(&decoder, number, &got);
		assert_same_events(&got, &wanted);
		most = MAX(most, decoder.tracker.state.held);
	}

	struct trace_state *end = decoder_state_at(&decoder, ORDINAL_NONE);

	for (uint32_t task = 0; task <= JOBS; task++) {
		const struct task_track *a = trace_state_look(end, task);
		const struct task_track *b = trace_state_peek(&pass.tracker.state, task);

		assert_int_equal(a->stack.count, b->stack.count);
		assert_int_equal(a->calls, b->calls);
		assert_int_equal(a->last_time, b->last_time);
		assert_int_equal(a->status.since, b->status.since);
		assert_int_equal(a->status.state, b->status.state);
	}
	assert_true(end->held <= most);
	pass_free(&pass);
	decoder_free(&decoder);
	slice_free(&wanted);
	slice_free(&got);
	return most;
}

static void test_a_decoder_lets_go_of_tasks_that_ended(void **state)
{
	struct trace_set *set = open_jobs(JOBS);
	struct index *index = build_index(set);

	(void)state;
	assert_in_range(compare_with_pass(index, 1), 1, 200);
	assert_in_range(compare_with_pass(index, 5), 1, 20);
	index_close(index);
	trace_set_close(set);
}

static void test_forgotten_tasks_still_pass_their_tids_on(void **state)
{
	struct trace_set *set = open_jobs(JOBS / 10);
	struct index *index = build_index(set);

	(void)state;
	assert_int_equal(set->catalog->task_count, JOBS + 1);
	compare_with_pass(index, 1);
	compare_with_pass(index, 7);
	index_close(index);
	trace_set_close(set);
}

static void test_only_streams_under_way_are_open(void **state)
{
	struct trace_set *set = open_jobs(JOBS);
	struct index *index = build_index(set);

	(void)state;
	assert_int_equal(index_progress(index).events, JOBS * JOB_EVENTS);
	compare_with_pass(index, 1);
	assert_in_range(jobs_of(set)->most_cursors, JOBS_AT_ONCE, 200);
	index_close(index);
	trace_set_close(set);
}

/* The first task's recursion is recognised again after its stack was shrunk. */
static void test_a_walker_shrinks_idle_stacks(void **state)
{
	enum {
		TASKS = 20000
	};
	struct trace_set *set = open_jobs(1);
	struct slice slice = { 0 };
	struct reporter reporter;
	size_t roomy = 0;

	(void)state;
	for (uint32_t i = 0; i <= TASKS; i++)
		*ARRAY_ADD(&slice.events) = (struct event){ .kind = EVENT_ENTER,
							    .task = i % TASKS,
							    .depth = (uint16_t)(i / TASKS),
							    .function = jobs_of(set)->work };
	reporter_init(&reporter, set);
	call_walker_feed(&reporter.walker, &slice, 0, slice.events.count, NULL);
	for (uint32_t task = 0; task < TASKS; task++)
		roomy += reporter.walker.tasks.items[task].calls.capacity > 1;
	assert_in_range(roomy, 1, TASKS / 4);
	assert_true(reporter.walker.tasks.items[0].calls.items[1].recursive);
	reporter_free(&reporter);
	slice_free(&slice);
	trace_set_close(set);
}

static struct block *unpack_copy(const struct text *stored)
{
	struct block *block = block_new(stored->length);

	memcpy(block->data, stored->data, stored->length);
	return record_unpack(block);
}

/* Rows of varints of every length, some of them written with needless bytes, or cut short. */
static void add_random_table(struct random *random, struct text *record)
{
	const uint64_t rows = random_below(random, 60);
	struct text row = { 0 };

	text_varint(record, rows);
	for (uint64_t i = 0; i < rows; i++) {
		row.length = 0;
		for (uint64_t count = random_below(random, 70); count--;) {
			if (random_chance(random, 2))
				text_repeat(&row, (char)0xff, random_below(random, 11));
			text_varint(&row,
				    random_below(random, UINT64_MAX) >> random_below(random, 64));
		}
		row.length -= row.length && random_chance(random, 10);
		text_varint(record, random_below(random, UINT64_MAX));
		text_sized(record, row.data, row.length);
	}
	text_free(&row);
}

static void test_packed_records_come_back_whole(void **state)
{
	struct random random = { 1 };
	size_t packed = 0;

	(void)state;
	setenv("TRACENAV_SLICE_EVENTS", SLICE_EVENTS, 1);
	for (int round = 0; round < 200; round++) {
		struct text plain = { 0 }, stored = { 0 };

		text_char(&plain, RECORD_PLAIN);
		text_repeat(&plain, 'h', random_below(&random, 40));

		const size_t tables_at = plain.length;

		for (uint64_t tables = random_below(&random, 3); tables--;)
			add_random_table(&random, &plain);
		text_append(&stored, plain.data, plain.length);
		record_pack(&stored, tables_at);

		struct block *again = unpack_copy(&stored);

		require(again);
		assert_int_equal(again->size, plain.length);
		assert_memory_equal(again->data, plain.data, plain.length);
		block_unref(again);
		if (stored.data[0] != RECORD_PLAIN) {
			packed++;
			stored.data[1 + random_below(&random, stored.length - 1)] ^= 0x10;
			block_unref(unpack_copy(&stored));
			stored.length--;
			assert_null(unpack_copy(&stored));
		}
		text_free(&plain);
		text_free(&stored);
	}
	assert_in_range(packed, 50, 199);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_decoder_lets_go_of_tasks_that_ended),
		cmocka_unit_test(test_forgotten_tasks_still_pass_their_tids_on),
		cmocka_unit_test(test_only_streams_under_way_are_open),
		cmocka_unit_test(test_a_walker_shrinks_idle_stacks),
		cmocka_unit_test(test_packed_records_come_back_whole),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
