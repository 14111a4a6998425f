/*
 * The index file. An input is a byte that chooses a sample and the first query, then edits to that
 * sample's index: each a 16-bit offset that counts from the root record and wraps around, a byte
 * with the counts to remove and to insert, and what to insert. Checksums are made to agree, so the
 * edited records reach their decoders and then the queries.
 */
#include "index/analysis/overview.h"
#include "index/analysis/report.h"
#include "index/analysis/snapshot.h"
#include "index/store/tree.h"
#include "tests/fuzz/harness.h"

/* See index/store/file.c. */
#define HEADER_BYTES 48
#define ROOT_KEY_AT 24

struct original {
	struct block *file;
	struct store_key root;
};

static struct original originals[SAMPLE_COUNT];
static const struct original *edited;
static struct reader edits;

static const struct original *original_of(size_t sample)
{
	struct original *original = &originals[sample];
	struct inputs inputs = { 0 };
	struct input *input;

	if (original->file)
		return original;

	char *path = index_path(sample_index(sample));

	inputs_init(&inputs);
	REQUIRE(path && !inputs_add(&inputs, path, &input));
	REQUIRE(!input_read_all(input, &original->file));
	original->root.offset = load_u64(original->file->data + ROOT_KEY_AT, false);
	original->root.size = load_u64(original->file->data + ROOT_KEY_AT + 8, false);
	inputs_free(&inputs);
	free(path);
	return original;
}

/* Replaces @removed bytes at @at with @inserted ones. */
static void splice(struct text *text, size_t at, size_t removed, const uint8_t *bytes,
		   size_t inserted)
{
	at = MIN(at, text->length);
	removed = MIN(removed, text->length - at);
	text_reserve(text, inserted);
	memmove(text->data + at + inserted, text->data + at + removed, text->length - at - removed);
	memcpy(text->data + at, bytes, inserted);
	text->length += inserted - removed;
}

static struct block *get_edited(struct store *store, struct store_key key)
{
	struct text record = { 0 };

	(void)store;
	if (key.offset > edited->file->size || key.size > edited->file->size - key.offset)
		return NULL;
	text_append(&record, edited->file->data + key.offset, key.size);
	for (struct reader in = edits; reader_left(&in);) {
		const uint64_t at =
			(edited->root.offset + reader_u16(&in)) % edited->file->size - key.offset;
		const uint8_t counts = reader_u8(&in);
		const uint8_t *bytes = reader_bytes(&in, counts & 15);

		if (bytes && at < key.size)
			splice(&record, at, counts >> 4, bytes, counts & 15);
	}

	struct block *block = block_of(text_terminate(&record), record.length);

	text_free(&record);
	return block;
}

static void publish_edited_root(const struct trace_set *set, const struct original *original)
{
	char *name = tree_file_name(set);
	struct index_file *file = index_file_create(name);
	struct store *store = &file->store;
	struct block *root = get_edited(store, original->root);

	store->put(store, original->file->data + HEADER_BYTES, original->file->size - HEADER_BYTES);
	REQUIRE(index_file_publish(file, tree_identity(set),
				   store->put(store, root->data, root->size)));
	block_unref(root);
	index_file_close(file);
	free(name);
}

static void query_event(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *found = event_at(reader, ordinal);
	struct stack stack = { 0 };

	if (!found)
		return;
	check_event(index_set(reader->index), found);

	const struct event event = *found;

	find_stack(reader, event.task, ordinal, &stack);
	if (event_bounds_call(&event))
		find_partner(reader, ordinal);
	find_in_task(reader, event.task, 0, 0, ordinal, true);
	find_time(reader, event.time);
	find_number(reader, ordinal);
	find_frame_end(reader, frame_at(reader, ordinal));
	free(stack.items);
}

static void query_events(struct index *index)
{
	struct event_reader reader = { .index = index };

	for (uint64_t ordinal = 0; ordinal < index_progress(index).events; ordinal += 7)
		query_event(&reader, ordinal);
	event_reader_release(&reader);
}

static void query_tasks(struct index *index)
{
	struct task_table table = { 0 };

	task_table_fill(&table, index, 1, index_progress(index).events);
	overview_describe(index, &table, &fact_checker);
	task_table_free(&table);
}

static void query_last_moment(struct index *index)
{
	struct snapshot snapshot = { 0 };

	snapshot_take(&snapshot, index, index_progress(index).events - 2);
	snapshot_free(&snapshot);
}

static void query_report(struct index *index)
{
	struct report_table view = { 0 };

	report_gather(&view, index, &SELECTION_ALL, NULL);
	report_sort(&view, REPORT_NAME);
	report_free(&view.report);
}

/* Each fills the caches for the rest, so any may come @first. */
static void query(struct index *index, size_t first)
{
	static void (*const queries[])(struct index *) = { query_events, query_tasks,
							   query_last_moment, query_report };

	for (size_t i = 0; i < COUNT_OF(queries); i++)
		queries[(first + i) % COUNT_OF(queries)](index);
}

void fuzz_index(const uint8_t *data, size_t size)
{
	edits = reader_of(data, size, false);

	const uint8_t choice = reader_u8(&edits);
	const size_t sample = choice % SAMPLE_COUNT;
	const struct original *original = original_of(sample);
	struct trace_set *set = sample_open(sample);

	edited = original;
	publish_edited_root(set, original);

	struct index *index = index_open(set, &(struct index_options){ .only_cached = true });

	if (index) {
		struct store *store = set->members[0].trace->store;
		const struct store unedited = *store;

		/* A query that meets a bad record ends the program. Sound ones stay in the cache.
		 */
		store->get = get_edited;

		const bool sound = index_is_sound(index);

		store->get = unedited.get;
		if (sound)
			query(index, choice / SAMPLE_COUNT);
		else
			check_merged_order(set);
	}
	index_close(index);
	trace_set_close(set);
}
