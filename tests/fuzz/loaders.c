/*
 * The loaders. An input is a trace's file or, for a format that is a folder, its files: each a
 * name, a newline and the bytes, with PART_MARK between them.
 */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index/decode/pass.h"
#include "index/store/file.h"
#include "lib/folder_tree.h"
#include "lib/span.h"
#include "loaders/identify.h"
#include "tests/fuzz/harness.h"

#define MOST_FILES 32
#define MOST_EVENTS 256 /* of the merged order; more would only slow the search down */
#define MOST_STREAMS 4
#define STREAM_EVENTS 48
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"

static void write_part(struct reader part)
{
	const uint8_t *end = memchr(part.data, '\n', MIN(part.size, 128));

	if (!end)
		return;

	char *path = xasprintf("folder/%.*s", (int)(end - part.data), part.data);

	if (!path[strspn(path, NAME_BYTES)] && !strstr(path, "..")) {
		for (char *slash = strchr(path, '/'); (slash = strchr(slash + 1, '/'));) {
			*slash = '\0';
			mkdir(path, 0700);
			*slash = '/';
		}
		write_file(path, end + 1, part.size - (size_t)(end + 1 - part.data));
	}
	free(path);
}

static void write_folder(const uint8_t *data, size_t size)
{
	struct reader input = reader_of(data, size, false);

	REQUIRE(folder_tree_remove(AT_FDCWD, "folder") && !mkdir("folder", 0700));
	for (size_t i = 0; i < MOST_FILES && reader_left(&input); i++)
		write_part(take_part(&input));
}

/* A cursor that hands out one event at a time. */
struct stepper {
	struct stream_cursor *cursor;
	struct event events[8];
	struct block_list blocks;
	struct batch batch;
	uint32_t used;
};

static void stepper_open(struct stepper *stepper, struct trace *trace, uint32_t stream,
			 uint32_t capacity, size_t read_size)
{
	*stepper = (struct stepper){
		.cursor = trace->loader->cursor_open(trace, stream, read_size),
		.batch = { stepper->events, 0, capacity, &stepper->blocks, .wanted = NULL },
	};
}

static void stepper_close(struct stepper *stepper)
{
	stepper->cursor->trace->loader->cursor_close(stepper->cursor);
	block_list_free(&stepper->blocks);
}

static const struct event *step(struct stepper *stepper)
{
	if (stepper->used == stepper->batch.count) {
		block_list_clear(&stepper->blocks);
		stepper->used = stepper->batch.count = 0;
		stepper->cursor->trace->loader->read(stepper->cursor, &stepper->batch);
		REQUIRE(stepper->batch.count <= stepper->batch.capacity);
	}
	return stepper->batch.count ? &stepper->events[stepper->used++] : NULL;
}

static void restore(struct stepper *stepper, const void *bytes, size_t size)
{
	struct reader saved = reader_of(bytes, size, false);

	stepper->used = stepper->batch.count;
	stepper->cursor->trace->loader->restore(stepper->cursor, &saved);
}

static void require_same(const struct event *a, const struct event *b)
{
	REQUIRE(!a == !b);
	if (!a)
		return;
	REQUIRE(a->time == b->time && a->duration == b->duration);
	REQUIRE(a->kind == b->kind && a->role == b->role && a->level == b->level);
	REQUIRE(a->name == b->name && a->function == b->function);
	REQUIRE(a->task == b->task && a->other == b->other && a->cpu == b->cpu);
}

/* A stream yields the same events whatever the batches, and wherever it was resumed. */
static void check_resuming(struct stepper *straight, struct stepper *resumed, struct text *saved,
			   int64_t *time)
{
	for (uint32_t i = 0; i < STREAM_EVENTS; i++) {
		if (i % 4 == 1 && straight->used == straight->batch.count) {
			saved->length = 0;
			straight->cursor->trace->loader->save(straight->cursor, saved);
			restore(resumed, saved->data, saved->length);
		}

		const struct event *event = step(straight);

		require_same(event, step(resumed));
		if (!event)
			return;
		*time = event->time;
	}
}

static void step_a_little(struct stepper *stepper)
{
	for (uint32_t i = 0; i < 4 && step(stepper); i++)
		continue;
}

/* @noise spoils a resume point, which must be safe. */
static void check_stream(struct trace *trace, uint32_t stream, size_t noise)
{
	struct stepper straight, resumed;
	struct text saved = { 0 };
	int64_t time = 0;

	stepper_open(&straight, trace, stream, 3, 4096);
	stepper_open(&resumed, trace, stream, 2, 2048);
	check_resuming(&straight, &resumed, &saved, &time);
	if (saved.length)
		saved.data[noise / 8 % saved.length] ^= (char)(1 << noise % 8);
	restore(&resumed, saved.data, saved.length);
	step_a_little(&resumed);
	straight.used = straight.batch.count;
	if (trace->loader->seek && trace->loader->seek(straight.cursor, time))
		step_a_little(&straight);
	stepper_close(&straight);
	stepper_close(&resumed);
	text_free(&saved);
}

/* A stream that may leave events out yields all the wanted ones, and counts the others. */
static void check_leaving_out(struct trace *trace, uint32_t stream, size_t noise)
{
	uint8_t marks[256];
	const struct wanted_names wanted = { marks, sizeof(marks) };
	struct event events[8];
	struct stepper straight, thin;

	for (size_t name = 0; name < sizeof(marks); name++)
		marks[name] = (name + noise) % 5 == 0;
	stepper_open(&straight, trace, stream, 3, 4096);
	stepper_open(&thin, trace, stream, 0, 4096);
	for (uint32_t round = 0; round < STREAM_EVENTS / COUNT_OF(events); round++) {
		struct batch batch = { events, 0, COUNT_OF(events), &thin.blocks,
				       .wanted = &wanted };
		uint32_t found = 0;

		trace->loader->read(thin.cursor, &batch);
		REQUIRE(batch.count <= batch.capacity && batch.capacity <= COUNT_OF(events));

		const uint32_t passed = batch.count + (uint32_t)COUNT_OF(events) - batch.capacity;

		for (uint32_t at = 0; at < passed; at++) {
			const struct event *event = step(&straight);

			REQUIRE(event);
			if (found < batch.count && event->time == events[found].time &&
			    event->name == events[found].name && event->kind == events[found].kind)
				found++;
			else
				REQUIRE(!name_is_wanted(&wanted, event->name));
		}
		REQUIRE(found == batch.count && (passed || !step(&straight)));
	}
	stepper_close(&straight);
	stepper_close(&thin);
}

/* So does a search, once the whole stream has been read, unless it gives up. */
static void check_searching(struct trace *trace, uint32_t stream, size_t noise)
{
	static const char *const patterns[] = { "pid=1", "sched_switch: prev", "x1", "print", "B" };
	const struct needle needle =
		needle_of_pattern(patterns[noise % COUNT_OF(patterns)], noise % 2);
	struct event events[8];
	struct stepper straight, thin;
	struct text text = { 0 };

	stepper_open(&straight, trace, stream, 8, 4096);
	while (step(&straight))
		continue;
	stepper_close(&straight);
	stepper_open(&straight, trace, stream, 3, 4096);
	stepper_open(&thin, trace, stream, 0, 4096);
	for (uint32_t passed = 1; passed && needle.length;) {
		struct batch batch = { events, 0, COUNT_OF(events), &thin.blocks,
				       .needle = &needle };
		uint32_t found = 0;

		trace->loader->read(thin.cursor, &batch);
		passed = batch.count + (uint32_t)COUNT_OF(events) - batch.capacity;
		for (uint32_t at = 0; at < passed; at++) {
			const struct event *event = step(&straight);

			REQUIRE(event);
			if (found < batch.count &&
			    span_equal(span_of(event->payload, event->size),
				       span_of(events[found].payload, events[found].size))) {
				found++;
				continue;
			}
			text.length = 0;
			trace->loader->text(trace, event, &text);
			REQUIRE(needle_find(&needle, &text, 0) == text.length);
		}
		REQUIRE(found == batch.count);
	}
	stepper_close(&straight);
	stepper_close(&thin);
	text_free(&text);
}

/* Whatever the first pass makes, the index must accept when it reads it back. */
static void check_node(const struct trace_set *set, const struct node_draft *draft)
{
	struct text bytes = { 0 };
	struct node_draft again = { 0 };
	struct node node;

	node_encode(draft, &bytes);
	REQUIRE(node_open(&node, 0, set, block_of(bytes.data, bytes.length)));
	node_read_tasks(&node, &again.summary);
	node_read_extents(&node, &again.extents);
	REQUIRE(again.summary.tasks.count == draft->summary.tasks.count);
	REQUIRE(again.extents.extents.count == draft->extents.extents.count);
	node_draft_free(&again);
	node_free(&node);
	text_free(&bytes);
}

static void check_sample(const struct trace_set *set, const struct event *event)
{
	struct trace *trace = event_trace(set, event);
	struct stack_sample sample = { 0 };

	if (trace && trace->sampled_events && trace->loader->sample(trace, event, &sample)) {
		REQUIRE(sample.functions.count && sample.weight > 0);
		for (size_t i = 0; i < sample.functions.count; i++)
			REQUIRE(sample.functions.items[i] < set->catalog->name_count);
	}
	free(sample.functions.items);
}

/* Appends what @set's trace claims to tell of untracked events: these @count, one by one. */
static void append_untracked_words(const struct trace_set *set, const struct event *events,
				   size_t count, struct text *out)
{
	const struct trace *trace = set->members[0].trace;

	for (size_t i = 0; i < count && out->length < PRINT_BYTES; i++) {
		if (trace->has_untracked_text)
			event_text(set, &events[i], out);
		if (trace->prints_untracked)
			events_print(set, &events[i], 1, out);
	}
}

/* Tracks @slice, which must change none of those words. */
static void track_slice(struct pass *pass, struct slice *slice, struct node_draft *node)
{
	const size_t count = MIN(slice->events.count, MOST_EVENTS);
	struct text before = { 0 }, after = { 0 };

	append_untracked_words(pass->tracker.set, slice->events.items, count, &before);
	pass_track(pass, slice, &node->extents, &node->summary);
	append_untracked_words(pass->tracker.set, slice->events.items, count, &after);
	REQUIRE(span_equal(span_of(text_terminate(&before), before.length),
			   span_of(text_terminate(&after), after.length)));
	text_free(&before);
	text_free(&after);
}

void check_merged_order(const struct trace_set *set)
{
	struct trace *trace = set->members[0].trace;
	struct slice slice = { 0 };
	struct node_draft node = { 0 };
	struct text out = { 0 };
	struct pass pass;

	if (trace->loader->print_start)
		trace->loader->print_start(trace, &out);
	pass_start(&pass, set, 0);
	while (pass.tracker.state.events < MOST_EVENTS &&
	       pass_merge(&pass, pass.base_events, &slice, &node.extents)) {
		track_slice(&pass, &slice, &node);

		const size_t count = MIN(slice.events.count, MOST_EVENTS);

		for (size_t i = 0; i < count; i++) {
			check_event(set, &slice.events.items[i]);
			check_sample(set, &slice.events.items[i]);
		}
		events_print(set, slice.events.items, count, &out);
		require_harmless(&out);
		check_node(set, &node);
	}
	if (trace->loader->print_end)
		print_open_calls(trace, &pass.tracker.state, &out);
	require_harmless(&out);
	pass_free(&pass);
	slice_free(&slice);
	node_draft_free(&node);
	text_free(&out);
}

static void check_trace(const char *path, const char *format, size_t noise)
{
	const struct loader *loader;
	struct trace_set *set;
	int64_t start, end;

	if (take_error(identify_format(path, &loader)) || strcmp(loader->name, format) != 0)
		return;
	setenv("TRACENAV_SLICE_EVENTS", "64", 0);
	if (take_error(trace_set_open(&(struct trace_request){ .path = path }, 1,
				      &(struct open_options){ .sysroot = "folder" }, &set)))
		return;

	struct trace *trace = set->members[0].trace;
	struct index_file *file = index_file_create("unpublished");

	trace->store = &file->store;
	trace_set_prepare(set, &(struct job){ 0 });
	find_span_unindexed(set, &start, &end);
	check_merged_order(set);
	if (loader->model)
		check_api_state(set);
	for (uint32_t stream = 0; stream < MIN(trace->stream_count, MOST_STREAMS); stream++) {
		check_stream(trace, stream, noise);
		check_leaving_out(trace, stream, noise);
		if (trace->searches_its_bytes)
			check_searching(trace, stream, noise);
	}
	loader->describe(trace, &fact_checker);
	trace_set_close(set);
	index_file_close(file);
}

void fuzz_uftrace(const uint8_t *data, size_t size)
{
	write_folder(data, size);
	check_trace("folder", "uftrace", size);
}

void fuzz_ctf(const uint8_t *data, size_t size)
{
	write_folder(data, size);
	check_trace("folder", "ctf", size);
}

void fuzz_tracedat(const uint8_t *data, size_t size)
{
	write_file("file", data, size);
	check_trace("file", "tracedat", size);
}

/* An input that starts with the name of a folder's first file is that folder. */
void fuzz_perf(const uint8_t *data, size_t size)
{
	const bool is_folder = size > 4 && !memcmp(data, "data", 4);

	if (is_folder)
		write_folder(data, size);
	else
		write_file("file", data, size);
	check_trace(is_folder ? "folder" : "file", "perf", size);
}

void fuzz_chrome(const uint8_t *data, size_t size)
{
	write_file("file", data, size);
	check_trace("file", "chrome", size);
}

void fuzz_ftrace(const uint8_t *data, size_t size)
{
	write_file("file", data, size);
	check_trace("file", "ftrace", size);
}

/* Makes a file of one snappy chunk that is one literal. */
static void write_snappy(const uint8_t *data, size_t size)
{
	struct text head = { 0 }, file = { 0 };
	uint32_t word = htole32((uint32_t)size - 1);

	text_varint(&head, size);
	text_char(&head, '\xfc');
	text_append(&head, &word, sizeof(word));
	word = htole32((uint32_t)(head.length + size));
	text_string(&file, "at");
	text_append(&file, &word, sizeof(word));
	text_append(&file, head.data, head.length);
	text_append(&file, data, size);
	write_file("file", (const uint8_t *)file.data, file.length);
	text_free(&head);
	text_free(&file);
}

/* After a leading "=" comes decompressed data, so that it can grow and shrink freely. */
void fuzz_apitrace(const uint8_t *data, size_t size)
{
	if (size && *data == '=')
		write_snappy(data + 1, size - 1);
	else
		write_file("file", data, size);
	check_trace("file", "apitrace", size);
}
