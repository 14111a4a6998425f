#include "lib/sorter.h"

#define MOST_RUNS_TO_MERGE 256
#define LEAST_FOR_RADIX 48
#define DEEPEST_RADIX 40 /* bytes into the keys */

/* A record in memory is at `offset` of the buffer: its size, its key's size, key and payload. */
struct sort_entry {
	uint64_t word; /* eight bytes of the key */
	uint32_t offset;
};

/* A range of the spool's records. */
struct sorted_run {
	uint64_t next, end;
};

struct run_reader {
	struct sorted_run run;
	struct spool_cursor cursor;
	struct reader bytes;
	struct sorter_record record;
	uint64_t word;
};

struct run_merge {
	struct run_reader *readers; /* in the order of their runs, which breaks ties */
	struct run_reader **heap;
	size_t reader_count, heap_count;
	bool has_given;
};

struct sorter {
	struct sorter_options options;
	struct text buffer;
	ARRAY(struct sort_entry) entries;
	struct text cutoff; /* with a limit: no later record with this key or above is wanted */
	bool has_cutoff, is_giving;
	struct spool spool;
	ARRAY(struct sorted_run) runs;
	struct run_merge merge;
	uint64_t given;
};

static ALWAYS_INLINE struct sorter_record take_record(struct reader bytes)
{
	const struct reader key = reader_sized(&bytes);

	return (struct sorter_record){ span_of(key.data, key.size),
				       span_of(bytes.data + bytes.position, reader_left(&bytes)) };
}

static ALWAYS_INLINE struct reader bytes_of(const struct sorter *sorter,
					    const struct sort_entry *entry)
{
	struct reader rest = reader_of(sorter->buffer.data + entry->offset,
				       sorter->buffer.length - entry->offset, false);

	return reader_sized(&rest);
}

static struct span key_of(const struct sorter *sorter, const struct sort_entry *entry)
{
	return take_record(bytes_of(sorter, entry)).key;
}

static uint64_t key_word(struct span key, size_t depth)
{
	uint8_t bytes[sizeof(uint64_t)] = { 0 };

	key = span_after(key, depth);
	if (key.length >= sizeof(bytes))
		return load_u64(key.data, true);
	memcpy(bytes, key.data, key.length);
	return load_u64(bytes, true);
}

static int compare_keys(struct span a, struct span b)
{
	const int order = memcmp(a.data, b.data, MIN(a.length, b.length));

	return order ? order : COMPARE(a.length, b.length);
}

static int compare_entries(const void *a, const void *b, void *sorter)
{
	const struct sort_entry *left = a, *right = b;
	const int order = left->word != right->word
				  ? COMPARE(left->word, right->word)
				  : compare_keys(key_of(sorter, left), key_of(sorter, right));

	return order ? order : COMPARE(left->offset, right->offset);
}

/* Distributes by the byte at @shift, and returns in @ends where each byte's entries end. */
static void distribute(struct sort_entry *entries, struct sort_entry *spare, size_t count,
		       uint32_t shift, uint32_t ends[256])
{
	for (size_t i = 0; i < count; i++)
		ends[entries[i].word >> shift & 0xff]++;
	for (uint32_t byte = 0, start = 0; byte < 256; byte++) {
		const uint32_t size = ends[byte];

		ends[byte] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		spare[ends[entries[i].word >> shift & 0xff]++] = entries[i];
	memcpy(entries, spare, count * sizeof(*entries));
}

static void sort_by_insertion(struct sorter *sorter, struct sort_entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct sort_entry entry = entries[i];
		size_t at = i;

		for (; at && compare_entries(&entries[at - 1], &entry, sorter) > 0; at--)
			entries[at] = entries[at - 1];
		entries[at] = entry;
	}
}

/* A radix sort from the top. The keys agree before @depth, and the words are their bytes there. */
static void sort_entries(struct sorter *sorter, struct sort_entry *entries,
			 struct sort_entry *spare, size_t count, size_t depth)
{
	uint64_t differing = 0;

	if (count < LEAST_FOR_RADIX) {
		sort_by_insertion(sorter, entries, count);
		return;
	}
	for (size_t i = 1; i < count; i++)
		differing |= entries[i].word ^ entries->word;
	if (differing) {
		uint32_t ends[256] = { 0 };

		distribute(entries, spare, count, (uint32_t)MAX(56 - __builtin_clzll(differing), 0),
			   ends);
		for (uint32_t byte = 0, start = 0; byte < 256; start = ends[byte++])
			sort_entries(sorter, entries + start, spare, ends[byte] - start, depth);
	} else if ((depth += sizeof(entries->word)) < DEEPEST_RADIX) {
		for (size_t i = 0; i < count; i++)
			entries[i].word = key_word(key_of(sorter, &entries[i]), depth);
		sort_entries(sorter, entries, spare, count, depth);
	} else {
		qsort_r(entries, count, sizeof(*entries), compare_entries, sorter);
	}
}

static void sort_buffer(struct sorter *sorter)
{
	const size_t count = sorter->entries.count;
	struct sort_entry *spare = xrealloc(NULL, count + 1, sizeof(*spare));

	sort_entries(sorter, sorter->entries.items, spare, count, 0);
	free(spare);
}

static void write_run(struct sorter *sorter)
{
	const size_t count = (size_t)MIN(sorter->entries.count, sorter->options.limit);

	sort_buffer(sorter);
	*ARRAY_ADD(&sorter->runs) =
		(struct sorted_run){ sorter->spool.count, sorter->spool.count + count };
	for (size_t i = 0; i < count; i++) {
		const struct reader bytes = bytes_of(sorter, &sorter->entries.items[i]);

		spool_add(&sorter->spool, bytes.data, bytes.size);
	}
	if (count == sorter->options.limit) {
		const struct span last = key_of(sorter, &sorter->entries.items[count - 1]);

		sorter->cutoff.length = 0;
		text_append(&sorter->cutoff, last.data, last.length);
		sorter->has_cutoff = true;
	}
	sorter->entries.count = sorter->buffer.length = 0;
}

struct sorter *sorter_new(const struct sorter_options *options)
{
	struct sorter *sorter = xcalloc(1, sizeof(*sorter));

	sorter->options = *options;
	sorter->options.limit = options->limit ? options->limit : UINT64_MAX;
	return sorter;
}

void sorter_add(struct sorter *sorter, struct span key, struct span payload)
{
	if (sorter->has_cutoff &&
	    compare_keys(key, span_of(sorter->cutoff.data, sorter->cutoff.length)) >= 0)
		return;
	*ARRAY_ADD(&sorter->entries) =
		(struct sort_entry){ key_word(key, 0), (uint32_t)sorter->buffer.length };
	text_varint(&sorter->buffer, varint_length(key.length) + key.length + payload.length);
	text_sized(&sorter->buffer, key.data, key.length);
	text_append(&sorter->buffer, payload.data, payload.length);
	/* Sorting needs as many entries again. */
	if (sorter->buffer.length + 2 * sorter->entries.count * sizeof(struct sort_entry) >=
	    sorter->options.memory)
		write_run(sorter);
}

/* Returns false at the end of its run. */
static bool run_advance(struct sorter *sorter, struct run_reader *reader)
{
	if (reader->run.next == reader->run.end)
		return false;
	reader->bytes = spool_read(&sorter->spool, &reader->cursor, reader->run.next++);
	reader->record = take_record(reader->bytes);
	reader->word = key_word(reader->record.key, 0);
	return !reader->bytes.failed;
}

static bool comes_before(const struct run_reader *a, const struct run_reader *b)
{
	if (a->word != b->word)
		return a->word < b->word;

	const int order = compare_keys(a->record.key, b->record.key);

	return order ? order < 0 : a < b;
}

static void sift_down(struct run_merge *merge, size_t at)
{
	struct run_reader **heap = merge->heap, *moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < merge->heap_count; at = child) {
		child +=
			child + 1 < merge->heap_count && comes_before(heap[child + 1], heap[child]);
		if (!comes_before(heap[child], moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void merge_end(struct run_merge *merge)
{
	for (size_t i = 0; i < merge->reader_count; i++)
		text_free(&merge->readers[i].cursor.buffer);
	free(merge->readers);
	free(merge->heap);
	*merge = (struct run_merge){ 0 };
}

static void merge_begin(struct sorter *sorter, const struct sorted_run *runs, size_t count)
{
	struct run_merge *merge = &sorter->merge;

	*merge = (struct run_merge){ xcalloc(count, sizeof(struct run_reader)),
				     xcalloc(count, sizeof(struct run_reader *)),
				     .reader_count = count };
	for (size_t i = 0; i < count; i++) {
		merge->readers[i].run = runs[i];
		if (run_advance(sorter, &merge->readers[i]))
			merge->heap[merge->heap_count++] = &merge->readers[i];
	}
	for (size_t at = merge->heap_count / 2; at--;)
		sift_down(merge, at);
}

/* The reader that has the next record, or NULL. */
static const struct run_reader *merge_next(struct sorter *sorter)
{
	struct run_merge *merge = &sorter->merge;

	if (merge->has_given && merge->heap_count) {
		if (!run_advance(sorter, merge->heap[0]))
			merge->heap[0] = merge->heap[--merge->heap_count];
		sift_down(merge, 0);
	}
	merge->has_given = true;
	return merge->heap_count && !job_cancelled(sorter->options.job) ? merge->heap[0] : NULL;
}

/* Merges neighbouring runs into longer ones, in a spool that then replaces the old. */
static void merge_pass(struct sorter *sorter)
{
	struct spool longer = { 0 };
	size_t kept = 0;

	for (size_t at = 0; at < sorter->runs.count; at += MOST_RUNS_TO_MERGE) {
		const uint64_t first = longer.count;

		merge_begin(sorter, &sorter->runs.items[at],
			    MIN(sorter->runs.count - at, MOST_RUNS_TO_MERGE));
		for (const struct run_reader *reader; (reader = merge_next(sorter));)
			spool_add(&longer, reader->bytes.data, reader->bytes.size);
		merge_end(&sorter->merge);
		sorter->runs.items[kept++] = (struct sorted_run){ first, longer.count };
	}
	sorter->runs.count = kept;
	if (sorter->spool.failure)
		longer.failure = sorter->spool.failure;
	spool_free(&sorter->spool);
	sorter->spool = longer;
}

static void start_giving(struct sorter *sorter)
{
	sorter->is_giving = true;
	if (!sorter->runs.count) {
		sort_buffer(sorter);
		return;
	}
	write_run(sorter);
	text_free(&sorter->buffer);
	ARRAY_TRIM(&sorter->entries);
	while (sorter->runs.count > MOST_RUNS_TO_MERGE)
		merge_pass(sorter);
	merge_begin(sorter, sorter->runs.items, sorter->runs.count);
}

bool sorter_next(struct sorter *sorter, struct sorter_record *record)
{
	if (!sorter->is_giving)
		start_giving(sorter);
	if (sorter->given == sorter->options.limit || sorter->spool.failure ||
	    job_cancelled(sorter->options.job))
		return false;
	if (sorter->runs.count) {
		const struct run_reader *reader = merge_next(sorter);

		if (!reader)
			return false;
		*record = reader->record;
	} else if (sorter->given < sorter->entries.count) {
		*record = take_record(bytes_of(sorter, &sorter->entries.items[sorter->given]));
	} else {
		return false;
	}
	sorter->given++;
	return true;
}

struct error *sorter_failure(const struct sorter *sorter)
{
	return spool_failure(&sorter->spool);
}

void sorter_free(struct sorter *sorter)
{
	if (!sorter)
		return;
	merge_end(&sorter->merge);
	spool_free(&sorter->spool);
	text_free(&sorter->buffer);
	text_free(&sorter->cutoff);
	free(sorter->entries.items);
	free(sorter->runs.items);
	free(sorter);
}
