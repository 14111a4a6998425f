#include "index/select/arrivals.h"

#include "index/decode/merge.h"
#include "index/query/event_reader.h"
#include "lib/input_growth.h"

/* Of the events at the start of @feed, which is at its first, how many are no later than @time. */
static uint64_t count_until(struct feed *feed, int64_t time)
{
	do {
		while (feed->next != feed->end && feed->next->time <= time)
			feed->next++;
	} while (feed->next == feed->end && feed_advance(feed, NULL));
	return feed_ordinal(feed);
}

/*
 * A count holds only for a stream that is appended to. In any other, as of a format that is sorted,
 * what has been taken is told by its time.
 */
static struct stream_arrivals follow_stream(struct arrivals *arrivals, struct feed *feed,
					    const struct stream_arrivals *before, bool is_counted,
					    bool *is_kept)
{
	struct stream_arrivals stream = { 0 };

	if (!feed_advance(feed, NULL))
		return before ? *before : stream;
	stream.first_time = feed->next->time;
	if (!before || !before->taken)
		return stream;
	if (is_counted && stream.first_time == before->first_time) {
		*is_kept = true;
		return *before;
	}
	stream.taken = count_until(feed, arrivals->reach);
	if (!is_counted && stream.taken > before->taken)
		arrivals->passed += stream.taken - before->taken;
	return stream;
}

/* Times tell a trace from the one before it, unless it has none. */
static bool is_another_trace(struct arrivals *arrivals, bool keeps_a_stream)
{
	const struct trace_set *set = index_set(arrivals->index);
	const struct index_progress progress = index_progress(arrivals->index);
	struct text *sample = &arrivals->sample;

	if (!progress.events)
		return false;
	if (set->clock != CLOCK_KIND_NONE)
		return !keeps_a_stream && progress.reach < arrivals->reach;

	const bool has_grown = inputs_have_grown(&set->catalog->inputs,
						 reader_of(sample->data, sample->length, false));

	sample->length = 0;
	inputs_sample(&set->catalog->inputs, sample);
	return !has_grown;
}

void arrivals_move(struct arrivals *arrivals, struct index *index)
{
	const struct trace_set *set = index_set(index);
	const bool can_grow = trace_set_can_grow(set);
	const size_t room = set->stream_count + arrivals->streams.count + 1;
	struct stream_arrivals *streams = xcalloc(room, sizeof(*streams));
	size_t count = set->stream_count;
	struct map places = { 0 };
	bool keeps_a_stream = false;
	struct merger merger;

	arrivals->index = index;
	arrivals->passed = arrivals->taken = 0;
	for (size_t i = 0; i < arrivals->streams.count; i++)
		map_set(&places, arrivals->streams.items[i].name, i + 1);
	merger_init_idle(&merger, set);
	for (uint32_t number = 0; number < set->stream_count; number++) {
		const uint64_t name =
			can_grow ? trace_set_identify_stream(set, number, INT64_MIN).name : number;
		const uint64_t place = map_get(&places, name);
		struct feed *feed = feed_open(set, number, &merger.plan);

		streams[number] = follow_stream(
			arrivals, feed, place ? &arrivals->streams.items[place - 1] : NULL,
			can_grow || set->clock == CLOCK_KIND_NONE, &keeps_a_stream);
		streams[number].name = name;
		map_remove(&places, name);
		arrivals->taken += streams[number].taken;
		feed_close(feed);
	}
	for (size_t i = 0; i < arrivals->streams.count; i++) {
		if (map_get(&places, arrivals->streams.items[i].name))
			streams[count++] = arrivals->streams.items[i];
	}
	merger_free(&merger);
	map_free(&places);
	free(arrivals->streams.items);
	arrivals->streams.items = streams;
	arrivals->streams.count = count;
	arrivals->streams.capacity = room;
	arrivals->has_restarted = is_another_trace(arrivals, keeps_a_stream) && arrivals->has_taken;
	if (!arrivals->has_restarted)
		return;
	arrivals->passed = arrivals->taken = 0;
	arrivals->has_taken = false;
	for (size_t i = 0; i < count; i++)
		streams[i].taken = 0;
}

/* Replaces @list with the extents of slice @number, and returns its first ordinal. */
static uint64_t read_slice(struct index *index, uint64_t number, struct extent_list *list)
{
	const struct node *node = index_node(index, 0, number);
	const uint64_t first = node->summary.first;

	index_read_extents(index, node, list);
	index_release_node(index, node);
	return first;
}

/* How many events of @list there are, and stores how many of them have not been taken. */
static uint64_t count_events(const struct arrivals *arrivals, const struct extent_list *list,
			     uint64_t *untaken)
{
	uint64_t count = 0;

	*untaken = 0;
	for (size_t i = 0; i < list->extents.count; i++) {
		const struct extent *extent = &list->extents.items[i];
		const uint64_t end = extent->first + extent->count;

		count += extent->count;
		*untaken += end - CLAMP(arrivals->streams.items[extent->stream].taken,
					extent->first, end);
	}
	return count;
}

uint64_t arrivals_start(const struct arrivals *arrivals)
{
	const struct index_progress progress = index_progress(arrivals->index);
	struct extent_list list = { 0 };
	uint64_t start = progress.events, found = arrivals->taken;

	if (!arrivals->taken)
		return 0;
	for (uint64_t number = progress.slices, untaken; found < progress.events && number--;
	     found += untaken) {
		start = read_slice(arrivals->index, number, &list);
		count_events(arrivals, &list, &untaken);
	}
	extent_list_free(&list);
	return start;
}

/* An event by where it lies in the trace. */
struct stream_place {
	uint32_t stream;
	uint64_t ordinal;
};

/* Merges the @count events of @list again to learn that of each. Returns them, to be freed. */
static struct stream_place *find_places(const struct trace_set *set, const struct extent_list *list,
					uint64_t count)
{
	struct stream_place *places = xcalloc(count + 1, sizeof(*places));
	struct slice slice = { 0 };
	struct merger merger;

	merger_init_idle(&merger, set);
	merger_resume(&merger, list);
	for (uint64_t at = 0; at < count && merger_peek(&merger); at++) {
		const struct feed *feed = merger.feeds[merger.heap.items[0].stream];

		places[at] = (struct stream_place){ feed->stream, feed_ordinal(feed) };
		merger_take(&merger, &slice, 1, SIZE_MAX, NULL);
		slice.events.count = 0;
	}
	merger_free(&merger);
	slice_free(&slice);
	return places;
}

void arrivals_narrow(const struct arrivals *arrivals, uint64_t number, uint8_t *selected)
{
	struct extent_list list = { 0 };
	uint64_t untaken;

	read_slice(arrivals->index, number, &list);

	const uint64_t count = count_events(arrivals, &list, &untaken);

	if (!untaken) {
		memset(selected, 0, count);
	} else if (untaken < count) {
		struct stream_place *places = find_places(index_set(arrivals->index), &list, count);

		for (uint64_t at = 0; at < count; at++)
			selected[at] &= places[at].ordinal >=
					arrivals->streams.items[places[at].stream].taken;
		free(places);
	}
	extent_list_free(&list);
}

static void take_stream(struct arrivals *arrivals, uint32_t stream, uint64_t count)
{
	uint64_t *taken = &arrivals->streams.items[stream].taken;

	arrivals->taken += count - MIN(count, *taken);
	*taken = MAX(*taken, count);
}

void arrivals_take(struct arrivals *arrivals, uint64_t to)
{
	struct index *index = arrivals->index;
	struct extent_list list = { 0 };
	uint64_t at = arrivals_start(arrivals);

	if (at >= to)
		return;

	const int64_t time = time_at(index, to - 1);

	arrivals->reach = arrivals->has_taken ? MAX(arrivals->reach, time) : time;
	arrivals->has_taken = true;
	for (uint64_t number = index_locate(index, KEY_ORDINAL, (int64_t)at); at < to; number++) {
		const uint64_t first = read_slice(index, number, &list);
		const uint64_t count = count_events(arrivals, &list, &(uint64_t){ 0 });
		struct stream_place *places =
			first + count > to ? find_places(index_set(index), &list, count) : NULL;

		for (size_t i = 0; !places && i < list.extents.count; i++)
			take_stream(arrivals, list.extents.items[i].stream,
				    list.extents.items[i].first + list.extents.items[i].count);
		for (uint64_t i = 0; places && i < to - first; i++)
			take_stream(arrivals, places[i].stream, places[i].ordinal + 1);
		free(places);
		at = count ? first + count : to;
	}
	extent_list_free(&list);
}

void arrivals_free(struct arrivals *arrivals)
{
	free(arrivals->streams.items);
	text_free(&arrivals->sample);
}
