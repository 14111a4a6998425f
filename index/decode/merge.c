#include "index/decode/merge.h"

#include "index/decode/merge_heap.h"
#include "index/decode/sieve.h"
#include "lib/job.h"

#define SLICE_EVENTS 4096
#define BATCH_EVENTS 256
#define LEAST_BATCH_EVENTS 32
#define BUFFERED_EVENTS 65536	 /* by all feeds together */
#define BUFFERED_BYTES (4 << 20) /* likewise */
#define SHORT_RUN 4
#define MANY_STREAMS 32
#define LEAST_STREAMS_TO_REST 64 /* and a quarter of a slice's events: 1,024 */
#define STREAMS_WORTH_A_THREAD 256
#define PREFETCH_BYTES 1024
#define PREFETCHED_HEADS ((size_t)6)

uint32_t slice_base_events(void)
{
	const char *setting = getenv("TRACENAV_SLICE_EVENTS");
	const unsigned long events = setting ? strtoul(setting, NULL, 10) : 0;

	return events && events < SLICE_EVENTS ? (uint32_t)events : SLICE_EVENTS;
}

size_t merger_read_size(const struct trace_set *set)
{
	return CLAMP(BUFFERED_BYTES / MAX(set->stream_count, 1), 2048, 32768);
}

void merger_init_idle(struct merger *merger, const struct trace_set *set)
{
	const uint32_t streams = MAX(set->stream_count, 1), base = slice_base_events();
	const uint32_t batch =
		CLAMP(BUFFERED_EVENTS / 2 / streams, LEAST_BATCH_EVENTS, BATCH_EVENTS);

	*merger = (struct merger){
		.set = set,
		.plan = { .batch_events = MIN(batch, (base + 1) / 2),
			  .load_count = 1,
			  .read_size = merger_read_size(set) },
		.feeds = xcalloc(streams, sizeof(*merger->feeds)),
		.stamp = 1,
	};
	merger->plan.load_events = merger->plan.batch_events;
}

static void heap_push(struct merger *merger, struct merge_head head)
{
	size_t at = merger->heap.count;

	(void)ARRAY_ADD(&merger->heap);
	for (; at && comes_before(head, merger->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		merger->heap.items[at] = merger->heap.items[(at - 1) / 2];
	merger->heap.items[at] = head;
}

static void begin_pass(struct merger *merger, const struct trace_set *set, uint32_t threads)
{
	struct feed_plan *plan = &merger->plan;
	const uint32_t streams = MAX(set->stream_count, 1);

	merger_init_idle(merger, set);
	merger->lets_rest = streams > MAX(slice_base_events() / 4, LEAST_STREAMS_TO_REST);
	for (uint32_t i = 0; i < set->count && streams <= MOST_STREAMS_TO_SIFT; i++)
		merger->notes_names |= set->members[i].trace->is_compressed;
	if (threads && !merger->lets_rest && BUFFERED_EVENTS / streams >= plan->batch_events * 2) {
		plan->load_count = streams <= 8 ? FEED_MOST_LOADS : 2;
		plan->load_events = CLAMP(BUFFERED_EVENTS * 2 / streams / plan->load_count,
					  plan->batch_events, slice_base_events());
	}
	plan->read_size = CLAMP(BUFFERED_BYTES / streams, 2048, 65536);
	merger->ahead = read_ahead_start(plan->load_count > 1 ? threads : 0);
	/* It must not move while events are taken. */
	ARRAY_RESERVE(&merger->heap, streams);
	if (merger->lets_rest) {
		merger->queue.mask = UINT32_MAX >> __builtin_clz(streams);
		merger->queue.ring = xcalloc(merger->queue.mask + 1, sizeof(*merger->queue.ring));
	}
}

/* Takes over a new @feed that stands at its first wanted event, or at its end. */
static void add_feed(struct merger *merger, struct feed *feed)
{
	if (merger->lets_rest) {
		resting_add(&merger->resting, feed, merger->ahead);
		return;
	}
	merger->feeds[feed->stream] = feed;
	if (feed->next != feed->end)
		heap_push(merger, (struct merge_head){ feed->next->time, feed->stream });
}

/* The heap always has one head that comes before those of all the streams that still wait. */
static void wake_next(struct merger *merger)
{
	struct merge_head head;
	struct feed *feed =
		resting_wake(&merger->resting, merger->set, &merger->plan, merger->ahead, &head);

	merger->woken = feed;
	if (!feed)
		return;
	merger->feeds[head.stream] = feed;
	heap_push(merger, head);
}

static void start_merging(struct merger *merger)
{
	resting_sort(&merger->resting);
	wake_next(merger);
}

void merger_init_whole(struct merger *merger, const struct trace_set *set, uint32_t threads)
{
	merger_init_marked(merger, set, threads, NULL);
}

struct stream_opening {
	struct merger *merger;
	const struct reader *marks;
	pthread_mutex_t lock; /* over the merger and what follows */
	bool has_lost_mark;
};

static void open_at_mark(void *context, size_t stream)
{
	struct stream_opening *opening = context;
	struct merger *merger = opening->merger;
	struct feed *feed = feed_open(merger->set, (uint32_t)stream, &merger->plan);
	const enum mark_outcome outcome =
		feed_go_to_mark(feed, merger->ahead,
				opening->marks ? opening->marks[stream] : (struct reader){ 0 });

	pthread_mutex_lock(&opening->lock);
	opening->has_lost_mark |= outcome == MARK_LOST;
	add_feed(merger, feed);
	pthread_mutex_unlock(&opening->lock);
}

bool merger_init_marked(struct merger *merger, const struct trace_set *set, uint32_t threads,
			const struct reader *marks)
{
	struct stream_opening opening = { merger, marks, PTHREAD_MUTEX_INITIALIZER, false };

	begin_pass(merger, set, threads);
	/* No event is known to come first until every stream's file has been opened. */
	pool_for_each(set->stream_count, STREAMS_WORTH_A_THREAD, open_at_mark, &opening);
	pthread_mutex_destroy(&opening.lock);
	start_merging(merger);
	return !opening.has_lost_mark;
}

/* Raises @before to the latest time that it steps over. Returns false if the stream cannot seek. */
static bool seek_feed(struct merger *merger, struct feed *feed, int64_t time, int64_t *before)
{
	int64_t own_time;

	if (__builtin_sub_overflow(time, feed->member->shift, &own_time))
		own_time = time;
	feed->decoded = PLACE_UNKNOWN;
	if (!feed->member->trace->loader->seek(feed->cursor, own_time))
		return false;
	while (feed->next == feed->end && feed_advance(feed, merger->ahead)) {
		for (; feed->next < feed->end && feed->next->time < time; feed->next++)
			*before = MAX(*before, feed->next->time);
	}
	return true;
}

bool merger_init_at(struct merger *merger, const struct trace_set *set, int64_t time,
		    int64_t *before)
{
	bool possible = set->clock != CLOCK_KIND_NONE && !set->needs_preparing;
	int64_t latest = INT64_MIN;

	for (uint32_t i = 0; i < set->count; i++)
		possible &= set->members[i].trace->loader->seek != NULL;
	if (!possible)
		return false;
	begin_pass(merger, set, 0);
	for (uint32_t stream = 0; stream < set->stream_count && possible; stream++) {
		struct feed *feed = feed_open(set, stream, &merger->plan);

		possible = seek_feed(merger, feed, time, &latest);
		add_feed(merger, feed);
	}
	if (!possible) {
		merger_free(merger);
		return false;
	}
	start_merging(merger);
	*before = latest;
	return true;
}

void merger_resume(struct merger *merger, const struct extent_list *list)
{
	merger->heap.count = 0;
	for (size_t i = 0; i < list->extents.count; i++) {
		const struct extent *extent = &list->extents.items[i];
		struct feed **feed = &merger->feeds[extent->stream];

		if (!*feed)
			*feed = feed_open(merger->set, extent->stream, &merger->plan);
		feed_resume(*feed, list, extent);
		if ((*feed)->wanted)
			heap_push(merger,
				  (struct merge_head){ (*feed)->next->time, extent->stream });
	}
}

void merger_free(struct merger *merger)
{
	read_ahead_stop(merger->ahead);
	for (uint32_t stream = 0; stream < merger->set->stream_count; stream++)
		feed_close(merger->feeds[stream]);
	free(merger->feeds);
	free(merger->heap.items);
	free(merger->queue.ring);
	free(merger->active.items);
	resting_free(&merger->resting);
}

bool merger_mark(const struct merger *merger, uint32_t stream, struct text *out)
{
	const struct feed *feed = merger->feeds[stream];

	if (!feed)
		return resting_mark(&merger->resting, stream, out);
	feed_mark(feed, out);
	return feed_meets_damage(feed);
}

const struct event *merger_peek(const struct merger *merger)
{
	return merger->heap.count ? merger->feeds[merger->heap.items[0].stream]->next : NULL;
}

static void keep_blocks(struct slice *slice, struct feed *feed)
{
	const struct block_list *list = &feed->current->blocks;

	for (size_t i = 0; i < list->blocks.count; i++) {
		if (list->blocks.items[i] != feed->kept)
			block_list_add(&slice->blocks, list->blocks.items[i]);
		feed->kept = list->blocks.items[i];
	}
}

/* Adds the names of the events that were taken from @feed since this was last done. */
static void note_names(struct feed *feed, struct extent_list *list)
{
	if (!list || !list->names.count)
		return;

	struct name_filter *names = &list->names.items[feed->extent];

	/* Bits that are only read do not wait for each other. */
	for (const struct event *event = feed->named; event < feed->next; event++) {
		if (UNLIKELY(!name_filter_has(names, event->name)))
			name_filter_add(names, event->name);
	}
}

/* For a slice's first event of @feed. Returns how many @heads there then are. */
static NOINLINE size_t activate(struct merger *merger, struct feed *feed, struct extent_list *list,
				size_t heads)
{
	feed->stamp = merger->stamp;
	feed->kept = NULL;
	feed->named = feed->next;
	feed->extent = (uint32_t)merger->active.count;
	*ARRAY_ADD(&merger->active) = feed;
	if (list)
		feed_add_extent(feed, list);
	if (list && merger->notes_names)
		*ARRAY_ADD(&list->names) = (struct name_filter){ 0 };
	merger->heap.count = heads;
	if (feed == merger->woken)
		wake_next(merger);
	return merger->heap.count;
}

static void deactivate(struct merger *merger, struct feed *feed, struct slice *slice,
		       struct extent_list *list)
{
	keep_blocks(slice, feed);
	note_names(feed, list);
	merger->active.items[feed->extent] = NULL;
	if (list) {
		struct extent *extent = &list->extents.items[feed->extent];

		extent->count = (uint32_t)(feed_ordinal(feed) - extent->first);
	}
}

static NOINLINE void end_feed(struct merger *merger, struct feed *feed, struct slice *slice,
			      struct extent_list *list)
{
	if (!merger->lets_rest)
		return;
	deactivate(merger, feed, slice, list);
	merger->feeds[feed->stream] = NULL;
	resting_add(&merger->resting, feed, merger->ahead);
}

static const struct feed *queued_feed(const struct merger *merger, size_t place)
{
	const struct merge_queue *queue = &merger->queue;

	return merger->feeds[queue->ring[(queue->start + place) & queue->mask].stream];
}

/* Before the first in the queue is taken from, moves the next to the heap. Returns its new size. */
static size_t advance_queue(struct merger *merger, size_t heads)
{
	struct merge_queue *queue = &merger->queue;

	queue->first = NULL;
	if (queue->start == queue->end)
		return heads;
	if (queue->end - queue->start > 2 * PREFETCHED_HEADS) {
		feed_prefetch(queued_feed(merger, 2 * PREFETCHED_HEADS));
		feed_prefetch_events(queued_feed(merger, PREFETCHED_HEADS), SHORT_RUN + 2);
	}

	const struct merge_head head = queue->ring[queue->start++ & queue->mask];

	queue->first = merger->feeds[head.stream];
	merger->heap.count = heads;
	heap_push(merger, head);
	return heads + 1;
}

/* Returns false if the new @head of @feed belongs in the heap. */
static bool join_queue(struct merge_queue *queue, const struct feed *feed, struct merge_head head)
{
	if (queue->first && comes_before(head, queue->last))
		return false;
	queue->last = head;
	if (!queue->first) {
		queue->first = feed;
		return false;
	}
	queue->ring[queue->end++ & queue->mask] = head;
	return true;
}

/* Another core may have decoded the events, and there are too many streams for it to be guessed. */
static ALWAYS_INLINE void copy_event(struct event *to, const struct event *from)
{
	__builtin_prefetch((const char *)from + PREFETCH_BYTES);
	__builtin_prefetch((const char *)to + PREFETCH_BYTES, 1);
	*to = *from;
}

/* How many events can be taken from @feed with one still left to take from its current load. */
static ALWAYS_INLINE size_t spare_events(const struct feed *feed)
{
	return MIN((uint64_t)(feed->end - feed->next), feed->wanted) - 1;
}

static ALWAYS_INLINE struct merge_head move_feed(struct feed *feed, const struct event *next)
{
	feed->wanted -= (uint64_t)(next - feed->next);
	feed->next = next;
	return (struct merge_head){ next->time, feed->stream };
}

/*
 * Two streams that take turns at random cost a mispredicted branch a turn. If the first two do so
 * for a while, this merges them with none. Returns the new @out.
 */
static ALWAYS_INLINE struct event *take_from_pair(struct merger *merger, size_t heads,
						  struct event *out, const struct event *full)
{
	struct merge_head *const heap = merger->heap.items;
	const size_t second = second_place(heap, heads);
	const int64_t third = third_time(heap, heads, second);
	struct feed *const top = merger->feeds[heap[0].stream];

	/* With many streams, a look at the further event would nearly always be a miss in vain. */
	if (spare_events(top) < SHORT_RUN ||
	    ((heads > MANY_STREAMS || merger->lets_rest) && top->next[1].time >= third) ||
	    top->next[SHORT_RUN].time >= third)
		return out;

	struct feed *const other = merger->feeds[heap[second].stream];
	struct feed *const low = top->stream < other->stream ? top : other;
	struct feed *const high = low == top ? other : top;

	if (low->stamp != merger->stamp || high->stamp != merger->stamp ||
	    low == merger->queue.first || high == merger->queue.first)
		return out;

	const struct event *lows = low->next, *highs = high->next;
	const size_t spare = MIN(spare_events(low), spare_events(high));

	for (full = out + MIN((size_t)(full - out), spare); out < full; out++) {
		const size_t is_high = highs->time < lows->time;
		const struct event *const choices[] = { lows, highs };

		if (UNLIKELY(choices[is_high]->time >= third))
			break;
		copy_event(out, choices[is_high]);
		highs = (const void *)((const char *)highs + (-is_high & sizeof(*out)));
		lows = (const void *)((const char *)lows + ((is_high - 1) & sizeof(*out)));
	}
	heap_replace(heap, heads, second, move_feed(other, other == low ? lows : highs));
	heap_replace(heap, heads, 0, move_feed(top, top == low ? lows : highs));
	return out;
}

/* With many streams, none of those that come next is still in a near cache. */
static ALWAYS_INLINE void prefetch_feeds(const struct merger *merger)
{
	const struct merge_head *heap = merger->heap.items;

	for (size_t at = 1; at < 3; at++) {
		const struct event *next = merger->feeds[heap[at].stream]->next;

		__builtin_prefetch(next);
		__builtin_prefetch(next + 1);
	}
	for (size_t at = 3; at < 7; at++)
		__builtin_prefetch(merger->feeds[heap[at].stream]);
	if (merger->heap.count <= VERY_MANY_STREAMS)
		return;
	/* These are in no cache at all, and must be asked for earlier. */
	for (size_t at = 3; at < 7; at++) {
		const struct event *next = merger->feeds[heap[at].stream]->next;

		__builtin_prefetch(next);
		__builtin_prefetch(next + 1);
	}
	for (size_t at = 7; at < 15; at++)
		__builtin_prefetch(merger->feeds[heap[at].stream]);
}

void merger_take(struct merger *merger, struct slice *slice, size_t count, size_t most_bytes,
		 struct extent_list *list)
{
	struct merge_head *const heap = merger->heap.items;
	size_t heads = merger->heap.count;

	ARRAY_RESERVE(&slice->events, slice->events.count + count + 1);

	struct event *out = slice->events.items + slice->events.count;
	const struct event *full = out + count;

	while (heads && out < full) {
		struct feed *feed = merger->feeds[heap[0].stream];

		if (UNLIKELY(feed->stamp != merger->stamp))
			heads = activate(merger, feed, list, heads);
		if (UNLIKELY(feed == merger->queue.first))
			heads = advance_queue(merger, heads);

		const int64_t until = end_of_run(heap, heads);
		const size_t room = MIN((uint64_t)(full - out), feed->wanted);
		const struct event *next = feed->next;
		const struct event *end = next + MIN((size_t)(feed->end - next), room);

		do
			copy_event(out++, next++);
		while (next < end && next->time <= until);

		const bool is_short = next - feed->next <= SHORT_RUN;

		feed->wanted -= (uint64_t)(next - feed->next);
		feed->next = next;

		if (UNLIKELY(next == feed->end && feed->wanted)) {
			keep_blocks(slice, feed);
			note_names(feed, list);
			if (!feed_advance(feed, merger->ahead))
				feed->wanted = 0;
			feed->named = feed->next;
			if (slice->blocks.bytes > most_bytes)
				full = out;
		}
		if (heads > MANY_STREAMS)
			prefetch_feeds(merger);
		if (LIKELY(feed->wanted)) {
			const struct merge_head head = { feed->next->time, feed->stream };
			const bool is_queued =
				merger->lets_rest && join_queue(&merger->queue, feed, head);

			heads -= is_queued;
			heap_replace(heap, heads, 0, is_queued ? heap[heads] : head);
		} else {
			end_feed(merger, feed, slice, list);
			if (--heads)
				heap_replace(heap, heads, 0, heap[heads]);
		}
		if (is_short && heads > 1)
			out = take_from_pair(merger, heads, out, full);
	}
	merger->heap.count = heads;
	slice->events.count = (size_t)(out - slice->events.items);
}

void merger_end_slice(struct merger *merger, struct slice *slice, struct extent_list *list)
{
	struct feed **const feeds = merger->active.items;
	const size_t count = merger->active.count;

	for (size_t i = 0; i < count; i++) {
		if (i + 2 * PREFETCHED_HEADS < count && feeds[i + 2 * PREFETCHED_HEADS])
			feed_prefetch(feeds[i + 2 * PREFETCHED_HEADS]);
		if (i + PREFETCHED_HEADS < count && feeds[i + PREFETCHED_HEADS])
			__builtin_prefetch(
				feeds[i + PREFETCHED_HEADS]->current->blocks.blocks.items);
		if (feeds[i])
			deactivate(merger, feeds[i], slice, list);
	}
	merger->active.count = 0;
	merger->stamp++;
}
