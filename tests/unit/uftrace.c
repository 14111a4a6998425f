/* What the commands do not reach of the uftrace loader: source lines, and foreign resume points. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "loaders/trace_set.h"

static int open_sample(void **state)
{
	const char *source = getenv("TRACENAV_SOURCE");
	char *path = xasprintf("%s/examples/uftrace-stall", source ? source : ".");
	const struct trace_request request = { .path = path };
	struct error *error = trace_set_open(&request, 1, &(struct open_options){ 0 },
					     (struct trace_set **)state);
	const bool failed = error;

	error_free(error);
	free(path);
	return failed;
}

static int close_sample(void **state)
{
	trace_set_close(*state);
	return 0;
}

static void locates_functions(void **state)
{
	struct trace *trace = ((struct trace_set *)*state)->members[0].trace;
	struct stream_cursor *cursor = trace->loader->cursor_open(trace, 0, 4096);
	struct block_list blocks = { 0 };
	struct event events[5];
	struct batch batch = { .events = events, .capacity = COUNT_OF(events), .blocks = &blocks };
	struct text path = { 0 };
	uint32_t line = 0;

	trace->loader->read(cursor, &batch);
	assert_int_equal(batch.count, 5);
	assert_string_equal(catalog_name(trace->catalog, events[0].name)->text, "__monstartup");
	assert_false(trace->loader->locate(trace, &events[0], &path, &line));
	assert_string_equal(catalog_name(trace->catalog, events[4].name)->text, "main");
	assert_true(trace->loader->locate(trace, &events[4], &path, &line));
	assert_string_equal(text_terminate(&path), "uftrace-stall.c");
	assert_int_equal(line, 190);
	path.length = 0;
	assert_true(trace->loader->module(trace, &events[4], &path));
	assert_string_equal(text_terminate(&path), "kvserver");
	text_free(&path);
	block_list_free(&blocks);
	trace->loader->cursor_close(cursor);
}

/* Reads to the end of the stream, and returns how many events there were. */
static size_t read_rest(struct trace *trace, struct stream_cursor *cursor)
{
	struct block_list blocks = { 0 };
	struct event events[64];
	struct text text = { 0 };
	size_t total = 0;

	for (;;) {
		struct batch batch = { events, 0, COUNT_OF(events), &blocks, .wanted = NULL };

		trace->loader->read(cursor, &batch);
		if (!batch.count)
			break;
		for (uint32_t i = 0; i < batch.count; i++)
			trace->loader->text(trace, &events[i], &text);
		total += batch.count;
		text.length = 0;
		block_list_clear(&blocks);
	}
	text_free(&text);
	block_list_free(&blocks);
	return total;
}

static void survives_any_resume_point(void **state)
{
	struct trace *trace = ((struct trace_set *)*state)->members[0].trace;
	static const uint64_t numbers[] = { 0, 3, 40, 1000, 70000, INT64_MAX, UINT64_MAX };

	for (uint32_t stream = 0; stream < trace->stream_count; stream++) {
		struct stream_cursor *cursor = trace->loader->cursor_open(trace, stream, 2048);
		const size_t whole = read_rest(trace, cursor);

		for (size_t i = 0; i < COUNT_OF(numbers) * COUNT_OF(numbers); i++) {
			struct text bytes = { 0 };

			text_varint(&bytes, numbers[i / COUNT_OF(numbers)]);
			for (int field = 0; field < 3; field++)
				text_varint(&bytes, numbers[i % COUNT_OF(numbers)]);

			struct reader saved = reader_of(bytes.data, bytes.length, false);

			trace->loader->restore(cursor, &saved);
			assert_in_range(read_rest(trace, cursor), 0, whole + 2);
			text_free(&bytes);
		}
		trace->loader->cursor_close(cursor);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(locates_functions),
		cmocka_unit_test(survives_any_resume_point),
	};

	return cmocka_run_group_tests(tests, open_sample, close_sample);
}
