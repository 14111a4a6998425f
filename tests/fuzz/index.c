/*
 * The index file. An input is a byte that chooses a sample, then edits to that sample's index: each
 * a 16-bit offset, a byte with the counts to remove and to insert, and what to insert. Checksums
 * are made to agree, so the edited records reach their decoders and then the queries.
 */
#include "index/overview.h"
#include "index/report.h"
#include "index/tree.h"
#include "tests/fuzz/harness.h"

/* See index/file.c. */
#define HEADER_BYTES 48
#define ROOT_KEY_AT 24

struct original {
	struct block *file;
	struct store_key root;
};

static struct original originals[SAMPLE_COUNT];
static const struct block *edited_file;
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
	if (key.offset > edited_file->size || key.size > edited_file->size - key.offset)
		return NULL;
	text_append(&record, edited_file->data + key.offset, key.size);
	for (struct reader in = edits; reader_left(&in);) {
		const uint64_t at = reader_u16(&in) % edited_file->size - key.offset;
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

static void query_event(struct cursor *cursor, uint64_t ordinal)
{
	const struct event *found = cursor_get(cursor, ordinal);
	struct stack stack = { 0 };

	if (!found)
		return;
	check_event(index_set(cursor->index), found);

	const struct event event = *found;

	find_stack(cursor, event.task, ordinal, &stack);
	if (event_bounds_call(&event))
		find_partner(cursor, ordinal);
	find_in_task(cursor, event.task, 0, 0, ordinal, true);
	find_time(cursor, event.time);
	find_number(cursor, ordinal);
	find_frame_end(cursor, cursor_frame(cursor, ordinal));
	free(stack.items);
}

static void query(struct index *index)
{
	const uint64_t events = index_progress(index).events;
	struct cursor cursor = { .index = index };
	struct task_table table = { 0 };
	struct snapshot snapshot = { 0 };
	struct report report = { 0 };

	for (uint64_t ordinal = 0; ordinal < events; ordinal += 7)
		query_event(&cursor, ordinal);
	cursor_release(&cursor);
	task_table_fill(&table, index, 1, events);
	overview_describe(index, &table, &fact_checker);
	snapshot_take(&snapshot, index, events / 2);
	index_report(index, &report);
	report_sort(&report, index_set(index)->catalog, ORDER_NAME);
	report_free(&report);
	snapshot_free(&snapshot);
	task_table_free(&table);
}

void fuzz_index(const uint8_t *data, size_t size)
{
	edits = reader_of(data, size, false);

	const size_t sample = reader_u8(&edits) % SAMPLE_COUNT;
	const struct original *original = original_of(sample);
	const struct index_progress truth = index_progress(sample_index(sample));
	struct trace_set *set = sample_open(sample);

	edited_file = original->file;
	publish_edited_root(set, original);

	struct index *index = index_open(set, &(struct index_options){ .only_cached = true });

	/* With other totals a repair ends the program, on purpose: it takes the trace for changed.
	 */
	if (index && index_progress(index).slices == truth.slices &&
	    index_progress(index).events == truth.events) {
		set->members[0].trace->store->get = get_edited;
		query(index);
	}
	index_close(index);
	trace_set_close(set);
}
