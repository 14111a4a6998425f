#include "index/decode/sort_merge.h"

#include "index/decode/feed.h"
#include "index/decode/time_order.h"
#include "lib/thread.h"

#define PARTS_AT_ONCE 16
#define PARTS_WORTH_A_THREAD 128
#define SKIPPED_AT_ONCE 64
#define IDLE_CURSORS_KEPT 64

struct source {
	struct stream_cursor *cursor; /* or NULL */
	uint64_t ordinal;	      /* of its next event, within the stream */
	uint64_t stamp;		      /* the slice that last used it */
};

/* Where an extent's events go in the slice, and how many came. */
struct part {
	uint32_t at, count;
};

struct hand {
	struct gatherer *gatherer;
	struct block_list blocks;
	pthread_t thread;
};

struct gatherer {
	const struct trace_set *set;
	size_t read_size;
	struct source *sources; /* by stream */
	_Atomic size_t open_cursors;
	uint64_t stamp;
	struct hand *hands; /* the first is the caller's */
	uint32_t hand_count, busy_hands;
	struct time_order order;

	const struct extent_list *list;
	struct slice *slice;
	ARRAY(struct part) parts;
	_Atomic size_t next_part;
};

struct gatherer *gatherer_new(const struct trace_set *set, size_t read_size, uint32_t threads)
{
	struct gatherer *gatherer = xcalloc(1, sizeof(*gatherer));

	gatherer->set = set;
	gatherer->read_size = read_size;
	gatherer->sources = xcalloc(set->stream_count, sizeof(*gatherer->sources));
	gatherer->hands = xcalloc(threads, sizeof(*gatherer->hands));
	gatherer->hand_count = threads;
	for (uint32_t i = 0; i < threads; i++)
		gatherer->hands[i].gatherer = gatherer;
	return gatherer;
}

/* Closes the cursors that the slice of the current stamp did not use. */
static void close_idle_cursors(struct gatherer *gatherer)
{
	for (uint32_t stream = 0; stream < gatherer->set->stream_count; stream++) {
		struct source *source = &gatherer->sources[stream];

		if (source->cursor && source->stamp != gatherer->stamp) {
			source->cursor->trace->loader->cursor_close(source->cursor);
			*source = (struct source){ 0 };
			gatherer->open_cursors--;
		}
	}
}

void gatherer_free(struct gatherer *gatherer)
{
	if (!gatherer)
		return;
	gatherer->stamp++;
	close_idle_cursors(gatherer);
	for (uint32_t i = 0; i < gatherer->hand_count; i++)
		block_list_free(&gatherer->hands[i].blocks);
	time_order_free(&gatherer->order);
	free(gatherer->hands);
	free(gatherer->sources);
	free(gatherer->parts.items);
	free(gatherer);
}

/* Returns how many of the @wanted events there were. */
static uint32_t read_events(struct source *source, struct event *events, uint32_t wanted,
			    struct block_list *blocks)
{
	uint32_t count = 0;

	while (count < wanted) {
		struct batch batch = { events + count, 0, wanted - count, blocks };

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

static void read_part(struct hand *hand, size_t number)
{
	struct gatherer *gatherer = hand->gatherer;
	const struct extent *extent = &gatherer->list->extents.items[number];
	const struct trace_member *member = trace_set_member_of(gatherer->set, extent->stream);
	struct source *source = &gatherer->sources[extent->stream];
	struct part *part = &gatherer->parts.items[number];
	struct event *events = gatherer->slice->events.items + part->at;

	if (!source->cursor) {
		source->cursor = member->trace->loader->cursor_open(
			member->trace, extent->stream - member->first_stream, gatherer->read_size);
		gatherer->open_cursors++;
	}
	source->stamp = gatherer->stamp;
	if (move_to_extent(source, gatherer->list, extent))
		part->count = read_events(source, events, extent->count, &hand->blocks);
	place_on_common_axis(member, events, part->count);
}

static void *read_parts(void *argument)
{
	struct hand *hand = argument;
	struct gatherer *gatherer = hand->gatherer;
	const size_t count = gatherer->parts.count;

	for (size_t first;
	     (first = atomic_fetch_add(&gatherer->next_part, PARTS_AT_ONCE)) < count;) {
		for (size_t number = first; number < MIN(first + PARTS_AT_ONCE, count); number++)
			read_part(hand, number);
	}
	return NULL;
}

static int compare_streams(const void *a, const void *b)
{
	return COMPARE(((const struct extent *)a)->stream, ((const struct extent *)b)->stream);
}

void gatherer_begin(struct gatherer *gatherer, struct extent_list *list, struct slice *slice)
{
	uint32_t events = 0;

	sort_items(list->extents.items, list->extents.count, sizeof(struct extent),
		   compare_streams);
	gatherer->parts.count = 0;
	for (size_t i = 0; i < list->extents.count; i++) {
		*ARRAY_ADD(&gatherer->parts) = (struct part){ .at = events };
		events += list->extents.items[i].count;
	}
	gatherer->list = list;
	gatherer->slice = slice;
	gatherer->next_part = 0;
	gatherer->stamp++;
	gatherer->busy_hands =
		(uint32_t)MIN(list->extents.count / PARTS_WORTH_A_THREAD + 1, gatherer->hand_count);
	for (uint32_t i = 1; i < gatherer->busy_hands; i++)
		gatherer->hands[i].thread = thread_start(read_parts, &gatherer->hands[i]);
}

void gatherer_finish(struct gatherer *gatherer)
{
	struct slice *slice = gatherer->slice;

	read_parts(&gatherer->hands[0]);
	for (uint32_t i = 0; i < gatherer->busy_hands; i++) {
		if (i)
			pthread_join(gatherer->hands[i].thread, NULL);
		block_list_take(&slice->blocks, &gatherer->hands[i].blocks);
	}
	for (size_t i = 0; i < gatherer->parts.count; i++) {
		const struct part part = gatherer->parts.items[i];
		struct event *events = slice->events.items + slice->events.count;

		if (part.at != slice->events.count)
			memmove(events, slice->events.items + part.at,
				part.count * sizeof(*events));
		time_order_add_run(&gatherer->order, events, part.count);
		slice->events.count += part.count;
	}
	time_order_apply(&gatherer->order, slice->events.items);
	if (gatherer->open_cursors > gatherer->parts.count + IDLE_CURSORS_KEPT)
		close_idle_cursors(gatherer);
}
