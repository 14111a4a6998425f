/*
 * Takes the sorted records, a group of one time after another, and orders each group:
 *
 * - Slices come first, the longer before the shorter, which is its child. Of X events of one
 *   length, the parent is the one that the producer writes as parents: first, or last.
 * - B events keep the order of the file, so one of no length stays where it was among them.
 * - Other events follow, in the order of the file, and so lie inside the slices that start then.
 */
#include "loaders/chrome/async.h"
#include "loaders/chrome/lanes.h"

/* A larger group is ordered in parts, which can only put a parent in a lane beside its child. */
#define MOST_GROUP_BYTES (8 << 20)
#define FLOW_COOKIE_BITS 52

struct tied_record {
	int64_t reach;	/* the greater comes first */
	uint64_t place; /* then the lesser */
	struct chrome_record record;
};

struct nester {
	struct preparation *preparation;
	struct lane_writer *writer;
	struct async_table spans;

	int64_t time;
	struct text group;  /* the records of that time, encoded */
	ARRAY(size_t) ends; /* of each in there */
	ARRAY(struct tied_record) tied;
	ARRAY(struct tied_record *) order;
};

static bool is_slice(const struct chrome_record *record)
{
	return record->phase == 'X' || record->phase == 'B';
}

static void add_record(struct nester *nester, struct chrome_record *record)
{
	if (is_slice(record)) {
		lane_writer_add_slice(nester->writer, record);
		return;
	}

	const struct chrome_thread *threads = nester->preparation->threads.all.items;
	struct stored_event event = { STORED_INSTANT, record->time, .excerpt = record->excerpt };
	const char phase = record->phase;

	if (phase == 'C') {
		event.kind = STORED_COUNTER;
		event.pid = chrome_thread_pid(&threads[record->thread]);
	} else if (phase_is_flow(phase)) {
		event.kind = phase == 's'   ? STORED_FLOW_START
			     : phase == 't' ? STORED_FLOW_STEP
					    : STORED_FLOW_END;
		event.number = record->key >> (64 - FLOW_COOKIE_BITS);
	} else if (phase_begins_span(phase) || phase_ends_span(phase)) {
		event.kind = phase_begins_span(phase) ? STORED_SPAN_BEGIN : STORED_SPAN_END;
		event.pid = chrome_thread_pid(
			&threads[async_match(&nester->spans, nester->preparation, record)]);
		event.number = record->cookie;
	}
	event.name = record->name;
	lane_writer_add_instant(nester->writer, record->thread, &event);
}

static int compare_tied(const void *a, const void *b)
{
	const struct tied_record *left = *(struct tied_record *const *)a;
	const struct tied_record *right = *(struct tied_record *const *)b;

	return left->reach != right->reach ? COMPARE(right->reach, left->reach)
					   : COMPARE(left->place, right->place);
}

static void sort_group(struct nester *nester)
{
	sort_items(nester->order.items, nester->order.count, sizeof(struct tied_record *),
		   compare_tied);
}

/* Gives each empty B the reach of the B before it on its thread. Before any, it comes first. */
static void keep_empty_slices_in_place(struct nester *nester)
{
	struct tied_record *const *order = nester->order.items;
	const struct tied_record *last = NULL;

	for (size_t i = 0; i < nester->order.count; i++)
		order[i]->reach = order[i]->record.thread;
	sort_group(nester);
	for (size_t i = 0; i < nester->order.count; i++) {
		const struct chrome_record *record = &order[i]->record;

		order[i]->reach = is_slice(record) ? record->end : INT64_MIN;
		if (record->phase != 'B')
			continue;
		if (record->end == record->time)
			order[i]->reach = last && last->record.thread == record->thread
						  ? last->reach
						  : INT64_MAX;
		last = order[i];
	}
}

static void decode_record(const struct nester *nester, size_t number, struct chrome_record *record)
{
	const size_t start = number ? nester->ends.items[number - 1] : 0;

	chrome_record_decode(
		span_of(nester->group.data + start, nester->ends.items[number] - start),
		nester->time, record);
}

/* At one reach, B events come before X events. */
static uint64_t place_of(const struct nester *nester, const struct chrome_record *record)
{
	const uint64_t offset = record->excerpt.offset;

	if (record->phase != 'X')
		return offset;
	return nester->preparation->parents_come_last ? ~offset : offset | UINT64_C(1) << 63;
}

static void add_tied_records(struct nester *nester)
{
	const size_t count = nester->order.count = nester->ends.count;
	bool has_empty_slices = false;

	ARRAY_RESERVE(&nester->tied, count);
	ARRAY_RESERVE(&nester->order, count);
	for (size_t i = 0; i < count; i++) {
		struct tied_record *tied = nester->order.items[i] = &nester->tied.items[i];

		decode_record(nester, i, &tied->record);
		tied->reach = is_slice(&tied->record) ? tied->record.end : INT64_MIN;
		tied->place = place_of(nester, &tied->record);
		has_empty_slices |= tied->record.phase == 'B' && tied->reach == nester->time;
	}
	if (has_empty_slices)
		keep_empty_slices_in_place(nester);
	sort_group(nester);
	for (size_t i = 0; i < count; i++)
		add_record(nester, &nester->order.items[i]->record);
}

static void add_group(struct nester *nester)
{
	struct chrome_record record;

	lane_writer_advance(nester->writer, nester->time);
	if (nester->ends.count == 1) {
		decode_record(nester, 0, &record);
		add_record(nester, &record);
	} else {
		add_tied_records(nester);
	}
	nester->group.length = nester->ends.count = 0;
}

void chrome_nest(struct preparation *preparation)
{
	struct nester nester = { preparation, .writer = lane_writer_new(preparation) };
	struct sorter_record sorted;

	while (preparation_next(preparation, preparation->wholes, &sorted)) {
		const size_t bytes =
			nester.group.length + nester.ends.count * sizeof(struct tied_record);

		if (bytes && (sorted_time(&sorted) != nester.time || bytes > MOST_GROUP_BYTES))
			add_group(&nester);
		nester.time = sorted_time(&sorted);
		text_append(&nester.group, sorted.payload.data, sorted.payload.length);
		*ARRAY_ADD(&nester.ends) = nester.group.length;
	}
	if (nester.ends.count)
		add_group(&nester);
	lane_writer_finish(nester.writer);
	async_table_free(&nester.spans);
	text_free(&nester.group);
	free(nester.ends.items);
	free(nester.tied.items);
	free(nester.order.items);
}
