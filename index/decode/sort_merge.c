#include "index/decode/sort_merge.h"

#include "index/decode/feed.h"
#include "index/decode/time_order.h"
#include "lib/job.h"

#define PARTS_AT_ONCE 16
#define PARTS_WORTH_A_THREAD 128
#define SKIPPED_AT_ONCE 64
#define SIFTED_AT_ONCE 256
#define IDLE_CURSORS_KEPT 64
#define CACHE_LINE_BYTES ((size_t)64)
#define PREFETCHED_LINES 4
#define STREAMS_PER_DENSE_PART 16

struct source {
	struct stream_cursor *cursor; /* or NULL */
	uint64_t ordinal;	      /* of its next event, within the stream */
	uint64_t stamp;		      /* the slice that last used it */
	uint32_t place;		      /* only while extents are sorted: 1 + that of its own, or 0 */
};

/* Where an extent's events go in the slice, and how many came. */
struct sort_part {
	uint32_t at, count;
};

struct sort_worker {
	struct sort_merger *sorter;
	struct block_list blocks;
	struct job job;
};

struct sort_merger {
	const struct trace_set *set;
	size_t read_size;
	struct source *sources; /* by stream */
	ARRAY(uint32_t) open;	/* the streams that have a cursor, or are about to get one */
	uint64_t stamp;
	struct sort_worker *workers; /* the first is the caller's */
	uint32_t worker_count, busy_workers;
	struct time_order order;

	const struct extent_list *list;
	struct slice *slice;
	ARRAY(struct sort_part) parts;
	ARRAY(struct extent) sorted;
	_Atomic size_t next_part;
};

struct sort_merger *sort_merger_new(const struct trace_set *set, size_t read_size, uint32_t threads)
{
	struct sort_merger *sorter = xcalloc(1, sizeof(*sorter));

	sorter->set = set;
	sorter->read_size = read_size;
	sorter->sources = xcalloc(set->stream_count, sizeof(*sorter->sources));
	sorter->workers = xcalloc(threads, sizeof(*sorter->workers));
	sorter->worker_count = threads;
	for (uint32_t i = 0; i < threads; i++)
		sorter->workers[i] = (struct sort_worker){ .sorter = sorter };
	return sorter;
}

/* Closes the cursors that the slice of the current stamp did not use. */
static void close_idle_cursors(struct sort_merger *sorter)
{
	size_t kept = 0;

	for (size_t i = 0; i < sorter->open.count; i++) {
		struct source *source = &sorter->sources[sorter->open.items[i]];

		if (source->stamp == sorter->stamp) {
			sorter->open.items[kept++] = sorter->open.items[i];
			continue;
		}
		source->cursor->trace->loader->cursor_close(source->cursor);
		*source = (struct source){ 0 };
	}
	sorter->open.count = kept;
}

void sort_merger_free(struct sort_merger *sorter)
{
	if (!sorter)
		return;
	sorter->stamp++;
	close_idle_cursors(sorter);
	for (uint32_t i = 0; i < sorter->worker_count; i++)
		block_list_free(&sorter->workers[i].blocks);
	time_order_free(&sorter->order);
	free(sorter->workers);
	free(sorter->sources);
	free(sorter->open.items);
	free(sorter->parts.items);
	free(sorter->sorted.items);
	free(sorter);
}

/* Returns how many of the @wanted events there were. */
static uint32_t read_events(struct source *source, struct event *events, uint32_t wanted,
			    struct block_list *blocks)
{
	uint32_t count = 0;

	while (count < wanted) {
		struct batch batch = { events + count, 0, wanted - count, blocks, .wanted = NULL };

		source->cursor->trace->loader->read(source->cursor, &batch);
		if (!batch.count)
			break;
		count += batch.count;
	}
	source->ordinal += count;
	return count;
}

/* Returns false if the stream ends before @extent. */
static bool move_to_extent(struct source *source, const struct extent_list *list,
			   const struct extent *extent)
{
	struct event skipped[SKIPPED_AT_ONCE];
	struct block_list blocks = { 0 };

	if (source->ordinal > extent->first || source->ordinal < extent->first - extent->skip) {
		struct reader saved = extent_resume_point(list, extent);

		source->cursor->trace->loader->restore(source->cursor, &saved);
		source->ordinal = extent->first - extent->skip;
	}
	while (source->ordinal < extent->first &&
	       read_events(source, skipped,
			   (uint32_t)MIN(extent->first - source->ordinal, SKIPPED_AT_ONCE),
			   &blocks))
		block_list_clear(&blocks);
	block_list_free(&blocks);
	return source->ordinal == extent->first;
}

static struct source *open_source(struct sort_merger *sorter, const struct trace_member *member,
				  uint32_t stream)
{
	struct source *source = &sorter->sources[stream];

	if (!source->cursor)
		source->cursor = member->trace->loader->cursor_open(
			member->trace, stream - member->first_stream, sorter->read_size);
	source->stamp = sorter->stamp;
	return source;
}

static void read_part(struct sort_worker *worker, size_t number)
{
	struct sort_merger *sorter = worker->sorter;
	const struct extent *extent = &sorter->list->extents.items[number];
	const struct trace_member *member = trace_set_member_of(sorter->set, extent->stream);
	struct source *source = open_source(sorter, member, extent->stream);
	struct sort_part *part = &sorter->parts.items[number];
	struct event *events = sorter->slice->events.items + part->at;

	if (move_to_extent(source, sorter->list, extent))
		part->count = read_events(source, events, extent->count, &worker->blocks);
	place_on_common_axis(member, extent->stream, events, part->count);
}

/* With thousands of streams, neither a cursor nor its bytes are in a near cache. */
static ALWAYS_INLINE void prefetch_parts(const struct sort_merger *sorter, size_t first, size_t end)
{
	for (size_t number = first; number < end; number++) {
		const struct stream_cursor *cursor =
			sorter->sources[sorter->list->extents.items[number].stream].cursor;

		if (!cursor)
			continue;
		__builtin_prefetch((const char *)cursor + CACHE_LINE_BYTES);
		__builtin_prefetch((const char *)cursor + 2 * CACHE_LINE_BYTES);
		for (size_t line = 0; cursor->upcoming && line < PREFETCHED_LINES; line++)
			__builtin_prefetch(cursor->upcoming + line * CACHE_LINE_BYTES);
	}
}

static void read_parts(struct job *job)
{
	struct sort_worker *worker = CONTAINER_OF(job, struct sort_worker, job);
	struct sort_merger *sorter = worker->sorter;
	const size_t count = sorter->parts.count;

	for (size_t first; (first = atomic_fetch_add(&sorter->next_part, PARTS_AT_ONCE)) < count;) {
		const size_t end = MIN(first + PARTS_AT_ONCE, count);

		prefetch_parts(sorter, first, end);
		for (size_t number = first; number < end; number++)
			read_part(worker, number);
	}
}

static int compare_streams(const void *a, const void *b)
{
	return COMPARE(((const struct extent *)a)->stream, ((const struct extent *)b)->stream);
}

/* Where most streams have one, it is quicker to go through the streams. */
static void sort_extents(struct sort_merger *sorter, struct extent_list *list)
{
	struct extent *extents = list->extents.items;
	const size_t count = list->extents.count;

	if (count * STREAMS_PER_DENSE_PART < sorter->set->stream_count) {
		sort_items(extents, count, sizeof(*extents), compare_streams);
		return;
	}
	for (size_t i = 0; i < count; i++)
		sorter->sources[extents[i].stream].place = (uint32_t)i + 1;
	sorter->sorted.count = 0;
	for (uint32_t stream = 0; stream < sorter->set->stream_count; stream++) {
		struct source *source = &sorter->sources[stream];

		if (source->place)
			*ARRAY_ADD(&sorter->sorted) = extents[source->place - 1];
		source->place = 0;
	}
	memcpy(extents, sorter->sorted.items, sorter->sorted.count * sizeof(*extents));
}

void sort_merger_begin(struct sort_merger *sorter, struct extent_list *list, struct slice *slice)
{
	uint32_t events = 0;

	sort_extents(sorter, list);
	sorter->parts.count = 0;
	for (size_t i = 0; i < list->extents.count; i++) {
		*ARRAY_ADD(&sorter->parts) = (struct sort_part){ .at = events };
		events += list->extents.items[i].count;
		if (!sorter->sources[list->extents.items[i].stream].cursor)
			*ARRAY_ADD(&sorter->open) = list->extents.items[i].stream;
	}
	sorter->list = list;
	sorter->slice = slice;
	sorter->next_part = 0;
	sorter->stamp++;
	sorter->busy_workers =
		(uint32_t)MIN(list->extents.count / PARTS_WORTH_A_THREAD + 1, sorter->worker_count);
	for (uint32_t i = 1; i < sorter->busy_workers; i++) {
		sorter->workers[i].job.run = read_parts;
		job_offer(&sorter->workers[i].job);
	}
}

void sort_merger_finish(struct sort_merger *sorter)
{
	struct slice *slice = sorter->slice;

	read_parts(&sorter->workers[0].job);
	for (uint32_t i = 0; i < sorter->busy_workers; i++) {
		job_cancel(&sorter->workers[i].job);
		block_list_take(&slice->blocks, &sorter->workers[i].blocks);
	}
	for (size_t i = 0; i < sorter->parts.count; i++) {
		const struct sort_part part = sorter->parts.items[i];
		struct event *events = slice->events.items + slice->events.count;

		if (part.at != slice->events.count)
			memmove(events, slice->events.items + part.at,
				part.count * sizeof(*events));
		time_order_add_run(&sorter->order, events, part.count);
		slice->events.count += part.count;
	}
	time_order_apply(&sorter->order, slice->events.items);
	if (sorter->open.count > sorter->parts.count + IDLE_CURSORS_KEPT)
		close_idle_cursors(sorter);
}

static bool sift_extent(struct sort_merger *sorter, const struct extent_list *list,
			const struct extent *extent, struct sieve *sieve, struct slice *slice)
{
	const struct trace_member *member = trace_set_member_of(sorter->set, extent->stream);
	const uint64_t end = extent->first + extent->count;
	struct event events[SIFTED_AT_ONCE];

	if (!sorter->sources[extent->stream].cursor)
		*ARRAY_ADD(&sorter->open) = extent->stream;

	struct source *source = open_source(sorter, member, extent->stream);

	if (!move_to_extent(source, list, extent))
		return false;
	if (sieve->start_stream)
		sieve->start_stream(sieve, extent->stream);
	while (source->ordinal < end) {
		const uint32_t most =
			sieve->decides_soon && !sieve->names ? SIFTED_AT_ONCE / 8 : SIFTED_AT_ONCE;
		const uint32_t room = (uint32_t)MIN(end - source->ordinal, most);
		struct batch batch = {
			events, 0, room, &slice->blocks, sieve->names, sieve->needle
		};

		member->trace->loader->read(source->cursor, &batch);
		if (!batch.count && batch.capacity == room)
			return false;
		source->ordinal += batch.count + room - batch.capacity;
		place_on_common_axis(member, extent->stream, events, batch.count);

		const size_t kept = sieve->sift(sieve, events, batch.count,
						slice->events.items + slice->events.count);

		if (kept == SIEVE_GAVE_UP)
			return false;
		slice->events.count += kept;
	}
	return true;
}

bool sort_merger_sift(struct sort_merger *sorter, struct extent_list *list, struct sieve *sieve,
		      struct slice *slice)
{
	bool is_sifted = true;

	sort_extents(sorter, list);
	for (size_t i = 0; i < list->extents.count && is_sifted; i++) {
		const size_t start = slice->events.count;

		is_sifted = sift_extent(sorter, list, &list->extents.items[i], sieve, slice);
		if (sieve->needs_order)
			time_order_add_run(&sorter->order, slice->events.items + start,
					   slice->events.count - start);
	}
	time_order_apply(&sorter->order, slice->events.items);
	return is_sifted;
}
