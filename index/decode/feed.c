#include "index/decode/feed.h"

#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/job.h"

/* Waking a thread costs about as much as decoding a few hundred events. */
#define EVENTS_WORTH_A_WAKE 4096
#define HASHED_PAYLOAD_BYTES 256

struct read_ahead {
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_load;
	struct feed *first_queued, *last_queued;
	uint64_t queued_events;
	_Atomic uint64_t progress;
	_Atomic uint64_t stops;
	struct read_ahead_helper {
		struct job job;
		struct read_ahead *ahead;
	} * helpers;
	uint32_t helper_count;
};

struct feed *feed_open(const struct trace_set *set, uint32_t stream, const struct feed_plan *plan)
{
	const struct trace_member *member = trace_set_member_of(set, stream);
	struct trace *trace = member->trace;
	struct feed *feed = xmalloc(sizeof(*feed));

	*feed = (struct feed){
		.wanted = UINT64_MAX,
		.stream = stream,
		.cursor = trace->loader->cursor_open(trace, stream - member->first_stream,
						     plan->read_size),
		.member = member,
		.plan = plan,
	};
	return feed;
}

void feed_close(struct feed *feed)
{
	if (!feed)
		return;
	feed->member->trace->loader->cursor_close(feed->cursor);
	for (size_t i = 0; i < FEED_MOST_LOADS; i++) {
		free(feed->loads[i].events);
		free(feed->loads[i].marks.items);
		text_free(&feed->loads[i].resumes);
		block_list_free(&feed->loads[i].blocks);
	}
	text_free(&feed->last_mark);
	free(feed);
}

static NOINLINE uint16_t drop_cpu(const struct trace *trace)
{
	catalog_warn(trace->catalog,
		     _("%s: beside other machines, CPUs from the limit of %d on are left unknown"),
		     trace->path, trace->catalog->cpu_band);
	return CPU_NONE;
}

void place_on_common_axis(const struct trace_member *member, uint32_t stream, struct event *events,
			  size_t count)
{
	const struct trace *const trace = member->trace;
	const uint16_t band = trace->catalog->cpu_band;

	if (!trace->source && !member->shift && !band)
		return;

	const uint8_t machine = trace->stream_machines
					? trace->stream_machines[stream - member->first_stream]
					: trace->machine;

	for (struct event *event = events; event < events + count; event++) {
		event->time += member->shift;
		event->source = trace->source;
		if (band && event->cpu != CPU_NONE)
			event->cpu = event->cpu < band ? (uint16_t)(machine * band + event->cpu)
						       : drop_cpu(trace);
	}
}

static void fill_load(struct feed *feed, struct load *load, uint32_t capacity)
{
	const struct loader *loader = feed->member->trace->loader;
	const struct feed_plan *plan = feed->plan;

	if (!load->events)
		load->events = xrealloc(NULL, plan->load_events, sizeof(*load->events));
	load->count = 0;
	load->marks.count = 0;
	load->resumes.length = 0;
	block_list_clear(&load->blocks);
	while (load->count < capacity &&
	       (!load->count || load->blocks.bytes <= plan->read_size * 16)) {
		struct batch batch = {
			.events = load->events + load->count,
			.capacity = MIN(plan->batch_events, capacity - load->count),
			.blocks = &load->blocks,
		};

		loader->save(feed->cursor, &load->resumes);
		catalog_set_place((struct problem_place){ feed->stream + 1, feed->decoded });
		loader->read(feed->cursor, &batch);
		feed->decoded += batch.count;
		if (!batch.count)
			break;
		*ARRAY_ADD(&load->marks) =
			(struct batch_mark){ load->count, (uint32_t)load->resumes.length };
		load->count += batch.count;
	}
	catalog_set_place((struct problem_place){ 0 });
	place_on_common_axis(feed->member, feed->stream, load->events, load->count);
}

/* The current load is the one before `taken`, and must not be overwritten. */
static bool has_room(const struct feed *feed)
{
	return !feed->ended && feed->filled - feed->taken + 1 < feed->plan->load_count;
}

static void enqueue(struct read_ahead *ahead, struct feed *feed)
{
	if (feed->queued || feed->busy || !has_room(feed))
		return;
	feed->queued = true;
	feed->next_queued = NULL;
	*(ahead->first_queued ? &ahead->last_queued->next_queued : &ahead->first_queued) = feed;
	ahead->last_queued = feed;
	ahead->queued_events += feed->plan->load_events;
	if (ahead->queued_events >= EVENTS_WORTH_A_WAKE)
		pthread_cond_signal(&ahead->has_work);
}

/* Called with the lock, which it drops meanwhile. */
static void fill_next(struct read_ahead *ahead, struct feed *feed)
{
	struct load *load = &feed->loads[feed->filled % feed->plan->load_count];
	const uint64_t before = feed->cursor->progress;

	feed->busy = true;
	pthread_mutex_unlock(&ahead->lock);
	fill_load(feed, load, feed->plan->load_events);
	ahead->progress += feed->cursor->progress - before;
	pthread_mutex_lock(&ahead->lock);
	feed->busy = false;
	feed->ended = !load->count;
	feed->filled++;
	pthread_cond_signal(&ahead->has_load);
}

/* Fills one load of the feed that has waited longest. Returns false if none waits. */
static bool fill_queued(struct read_ahead *ahead)
{
	struct feed *feed = ahead->first_queued;

	if (!feed)
		return false;
	ahead->first_queued = feed->next_queued;
	ahead->queued_events -= feed->plan->load_events;
	feed->queued = false;
	if (!feed->busy && has_room(feed)) {
		fill_next(ahead, feed);
		enqueue(ahead, feed);
	}
	return true;
}

void read_ahead_help(struct read_ahead *ahead, const _Atomic uint64_t *turn, uint64_t wanted)
{
	pthread_mutex_lock(&ahead->lock);
	while (*turn < wanted) {
		if (!fill_queued(ahead))
			pthread_cond_wait(&ahead->has_work, &ahead->lock);
	}
	pthread_mutex_unlock(&ahead->lock);
}

void read_ahead_help_lock(struct read_ahead *ahead, pthread_mutex_t *mutex)
{
	for (bool has_work = true; has_work;) {
		if (!pthread_mutex_trylock(mutex))
			return;
		pthread_mutex_lock(&ahead->lock);
		has_work = fill_queued(ahead);
		pthread_mutex_unlock(&ahead->lock);
	}
	pthread_mutex_lock(mutex);
}

static void read_ahead_run(struct job *job)
{
	struct read_ahead *ahead = CONTAINER_OF(job, struct read_ahead_helper, job)->ahead;

	read_ahead_help(ahead, &ahead->stops, 1);
}

void read_ahead_nudge(struct read_ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	pthread_cond_broadcast(&ahead->has_work);
	pthread_mutex_unlock(&ahead->lock);
}

static struct load *take_load(struct read_ahead *ahead, struct feed *feed)
{
	pthread_mutex_lock(&ahead->lock);
	while (feed->filled == feed->taken) {
		if (!feed->busy)
			fill_next(ahead, feed);
		else if (!fill_queued(ahead))
			pthread_cond_wait(&ahead->has_load, &ahead->lock);
	}

	struct load *load = &feed->loads[feed->taken++ % feed->plan->load_count];

	enqueue(ahead, feed);
	pthread_mutex_unlock(&ahead->lock);
	return load;
}

/* Returns the resume point of the batch of the current load that holds @event, and its place there.
 */
static struct reader find_resume_point(const struct feed *feed, const struct event *event,
				       uint32_t *skip)
{
	const struct load *load = feed->current;
	const struct batch_mark *marks = load->marks.items;
	const uint32_t position = (uint32_t)(event - load->events);
	size_t batch = load->marks.count - 1;

	while (marks[batch].first > position)
		batch--;

	const uint32_t start = batch ? marks[batch - 1].resume_end : 0;
	const uint32_t size = marks[batch].resume_end - start;

	*skip = position - marks[batch].first;
	return reader_of(size ? load->resumes.data + start : NULL, size, false);
}

/* Leaves out what a loader may fill with addresses, or with numbers that last for one run. */
static uint32_t hash_event(const struct event *event)
{
	const uint64_t words[] = { (uint64_t)event->time, (uint64_t)event->duration,
				   event->size,		  event->name,
				   event->task,		  event->level,
				   event->kind,		  event->flags };
	const uint64_t hash = XXH3_64bits(words, sizeof(words));

	return (uint32_t)(event->payload ? XXH3_64bits_withSeed(
						   event->payload,
						   MIN(event->size, HASHED_PAYLOAD_BYTES), hash)
					 : hash);
}

/* A mark is the ordinal at the resume point, the events to skip, the hash, and the resume point. */
static void put_mark(const struct feed *feed, const struct event *event, bool is_taken,
		     struct text *out)
{
	uint32_t skip;
	const struct reader resume = find_resume_point(feed, event, &skip);

	text_varint(out, feed->end_ordinal - (uint64_t)(feed->end - event) - skip);
	text_varint(out, (uint64_t)skip << 1 | is_taken);
	text_varint(out, hash_event(event));
	text_append(out, resume.data, resume.size);
}

bool feed_advance(struct feed *feed, struct read_ahead *ahead)
{
	if (ahead && feed->current && feed->current->count) {
		feed->last_mark.length = 0;
		put_mark(feed, feed->end - 1, true, &feed->last_mark);
	}
	if (ahead) {
		feed->current = take_load(ahead, feed);
	} else {
		feed->current = &feed->loads[0];
		fill_load(feed, feed->current,
			  (uint32_t)MIN(feed->wanted, feed->plan->load_events));
	}
	feed->next = feed->current->events;
	feed->end = feed->next + feed->current->count;
	feed->end_ordinal += feed->current->count;
	return feed->current->count;
}

void feed_add_extent(const struct feed *feed, struct extent_list *list)
{
	uint32_t skip;
	const struct reader resume = find_resume_point(feed, feed->next, &skip);

	*ARRAY_ADD(&list->extents) = (struct extent){
		.stream = feed->stream,
		.first = feed_ordinal(feed),
		.skip = skip,
		.resume_at = (uint32_t)list->resumes.length,
		.resume_size = (uint32_t)resume.size,
	};
	text_append(&list->resumes, resume.data, resume.size);
}

void feed_mark(const struct feed *feed, struct text *out)
{
	if (feed->next != feed->end)
		put_mark(feed, feed->next, false, out);
	else
		text_append(out, feed->last_mark.data, feed->last_mark.length);
}

uint64_t feed_mark_start(struct reader mark)
{
	return reader_varint(&mark);
}

enum mark_outcome feed_go_to_mark(struct feed *feed, struct read_ahead *ahead, struct reader mark)
{
	if (!mark.size)
		return feed_advance(feed, ahead) ? MARK_HAS_MORE : MARK_AS_BEFORE;

	const uint64_t start = reader_varint(&mark), way = reader_varint(&mark);
	const uint64_t hash = reader_varint(&mark), ordinal = start + (way >> 1);

	if (mark.failed || start > INT64_MAX)
		return MARK_LOST;
	mark = reader_of(mark.data + mark.position, reader_left(&mark), false);
	feed->member->trace->loader->restore(feed->cursor, &mark);
	feed->end_ordinal = feed->decoded = start;
	if (ahead)
		ahead->progress += feed->cursor->progress;
	while (feed->end_ordinal <= ordinal) {
		if (!feed_advance(feed, ahead))
			return MARK_LOST;
	}
	feed->next = feed->end - (feed->end_ordinal - ordinal);
	if (hash_event(feed->next) != hash)
		return MARK_LOST;
	if (way & 1 && (++feed->next != feed->end || feed_advance(feed, ahead)))
		return MARK_HAS_MORE;
	return MARK_AS_BEFORE;
}

void feed_resume(struct feed *feed, const struct extent_list *list, const struct extent *extent)
{
	if (feed_ordinal(feed) > extent->first ||
	    feed->end_ordinal < extent->first - extent->skip) {
		struct reader saved = extent_resume_point(list, extent);

		feed->member->trace->loader->restore(feed->cursor, &saved);
		feed->next = feed->end;
		feed->end_ordinal = feed->decoded = extent->first - extent->skip;
	}
	while (feed->end_ordinal <= extent->first) {
		feed->wanted = extent->first + extent->count - feed->end_ordinal;
		if (!feed_advance(feed, NULL)) {
			feed->wanted = 0;
			return;
		}
	}
	feed->next = feed->end - (feed->end_ordinal - extent->first);
	feed->wanted = extent->count;
}

struct read_ahead *read_ahead_start(uint32_t threads)
{
	struct read_ahead *ahead = xcalloc(1, sizeof(*ahead));

	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->has_work, NULL);
	pthread_cond_init(&ahead->has_load, NULL);
	ahead->helpers = xcalloc(threads, sizeof(*ahead->helpers));
	for (; ahead->helper_count + 1 < threads; ahead->helper_count++) {
		struct read_ahead_helper *helper = &ahead->helpers[ahead->helper_count];

		*helper = (struct read_ahead_helper){ { .run = read_ahead_run }, ahead };
		job_offer(&helper->job);
	}
	return ahead;
}

void read_ahead_stop(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	ahead->stops++;
	read_ahead_nudge(ahead);
	for (uint32_t i = 0; i < ahead->helper_count; i++)
		job_cancel(&ahead->helpers[i].job);
	pthread_mutex_destroy(&ahead->lock);
	pthread_cond_destroy(&ahead->has_work);
	pthread_cond_destroy(&ahead->has_load);
	free(ahead->helpers);
	free(ahead);
}

uint64_t read_ahead_progress(const struct read_ahead *ahead)
{
	return ahead->progress;
}

void read_ahead_take_back(struct read_ahead *ahead, const struct feed *feed)
{
	ahead->progress -= feed->cursor->progress;
}
