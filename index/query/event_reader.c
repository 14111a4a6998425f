#include "index/query/event_reader.h"

#include "index/store/decoder.h"

struct own_decoder {
	struct decoder decoder;
	struct slice slice;
};

void event_reader_bypass_cache(struct event_reader *reader)
{
	event_reader_release(reader);
	reader->own = xcalloc(1, sizeof(*reader->own));
	decoder_init(&reader->own->decoder, reader->index);
}

void event_reader_drop_decoder(struct event_reader *reader)
{
	if (reader->own) {
		decoder_free(&reader->own->decoder);
		slice_free(&reader->own->slice);
	}
	free(reader->own);
}

static const struct slice *hold_slice(struct event_reader *reader, uint64_t number)
{
	if (reader->slice && reader->slice_number == number)
		return reader->slice;
	event_reader_release(reader);
	if (reader->own) {
		decoder_read(&reader->own->decoder, number, &reader->own->slice);
		reader->slice = &reader->own->slice;
	} else {
		reader->slice = index_slice_at_hand(reader->index, number);
	}
	if (!reader->slice) {
		reader->slice = index_slice(reader->index, number);
		reader->work += index_slice_work(reader->index, number);
	}
	reader->slice_number = number;
	return reader->slice;
}

static bool holds(const struct slice *slice, uint64_t ordinal)
{
	return slice && ordinal - slice->first < slice->events.count;
}

static uint64_t slice_of(const struct event_reader *reader, uint64_t ordinal)
{
	if (holds(reader->slice, ordinal))
		return reader->slice_number;
	return index_locate(reader->index, KEY_ORDINAL, (int64_t)ordinal);
}

const struct event *event_at(struct event_reader *reader, uint64_t ordinal)
{
	const uint64_t number = slice_of(reader, ordinal);

	if (number == SLICE_NONE || !holds(hold_slice(reader, number), ordinal))
		return NULL;
	return &reader->slice->events.items[ordinal - reader->slice->first];
}

void event_reader_release(struct event_reader *reader)
{
	if (!reader->own)
		index_release_slice(reader->index, reader->slice);
	reader->slice = NULL;
}

bool event_reader_has_at_hand(const struct event_reader *reader, uint64_t ordinal)
{
	const uint64_t number = slice_of(reader, ordinal);
	const struct slice *slice =
		number == SLICE_NONE ? NULL : index_slice_at_hand(reader->index, number);

	index_release_slice(reader->index, slice);
	return slice || number == SLICE_NONE;
}

int64_t time_at(struct index *index, uint64_t ordinal)
{
	struct event_reader reader = { .index = index };
	const struct event *event = event_at(&reader, ordinal);
	const int64_t time = event ? event->time : TIME_NONE;

	event_reader_release(&reader);
	return time;
}

int64_t time_between(struct index *index, uint64_t from, uint64_t to)
{
	to = MIN(to, index_progress(index).events);
	return from < to ? time_at(index, to - 1) - time_at(index, from) : 0;
}

uint64_t frame_at(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *event = event_at(reader, ordinal);

	if (!event)
		return 0;

	uint64_t frame = reader->slice->first_frame;

	for (const struct event *earlier = reader->slice->events.items; earlier < event; earlier++)
		frame += earlier->role == ROLE_FRAME_END;
	return frame;
}

uint64_t find_time(struct event_reader *reader, int64_t time)
{
	const uint64_t number = index_locate(reader->index, KEY_TIME, time);

	if (number == SLICE_NONE)
		return ORDINAL_NONE;

	const struct slice *slice = hold_slice(reader, number);
	size_t at = 0;

	while (at + 1 < slice->events.count && slice->events.items[at].time < time)
		at++;
	return slice->first + at;
}

uint64_t find_frame_end(struct event_reader *reader, uint64_t frame)
{
	const uint64_t number = index_locate(reader->index, KEY_FRAME, (int64_t)frame);

	if (number == SLICE_NONE)
		return ORDINAL_NONE;

	const struct slice *slice = hold_slice(reader, number);
	uint64_t current = slice->first_frame;

	for (size_t at = 0; at < slice->events.count; at++) {
		if (slice->events.items[at].role == ROLE_FRAME_END && current++ == frame)
			return slice->first + at;
	}
	return ORDINAL_NONE;
}

struct searching {
	struct event_reader *reader;
	const struct event_search *search;
	uint64_t from, to, found;
	bool backward;
};

/* The next place to look at, going from @edge, which lies between two events. */
static size_t next_candidate(const struct searching *searching, size_t edge)
{
	const struct event_reader *reader = searching->reader;
	const struct event_search *search = searching->search;

	if (!search->task_only)
		return edge - searching->backward;
	return searching->backward
		       ? previous_place(reader->places, reader->slice, search->task, edge)
		       : next_place(reader->places, reader->slice, search->task, edge);
}

static bool search_slice(struct searching *searching, uint64_t number)
{
	const struct slice *slice = hold_slice(searching->reader, number);
	const uint64_t end = slice->first + slice->events.count;
	const size_t from = CLAMP(searching->from, slice->first, end) - slice->first;
	const size_t to = CLAMP(searching->to, slice->first, end) - slice->first;

	for (size_t at = next_candidate(searching, searching->backward ? to : from);
	     at >= from && at < to; at = next_candidate(searching, at + !searching->backward)) {
		if (searching->search->matches(searching->search, &slice->events.items[at])) {
			searching->found = slice->first + at;
			return true;
		}
	}
	return false;
}

static enum walk_step search_node(void *context, const struct visit *visit)
{
	struct searching *searching = context;

	if (!searching->search->possible(searching->search, visit))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;
	return search_slice(searching, visit->slice) ? WALK_STOP : WALK_OVER;
}

uint64_t find_event(struct event_reader *reader, const struct event_search *search, uint64_t from,
		    uint64_t to, bool backward)
{
	struct searching searching = { reader, search, from, to, ORDINAL_NONE, backward };

	if (from >= to)
		return ORDINAL_NONE;
	if (holds(reader->slice, backward ? to - 1 : from) &&
	    search_slice(&searching, reader->slice_number))
		return searching.found;
	to = MIN(to, index_progress(reader->index).events);
	if (from < to)
		index_walk(reader->index, slice_of(reader, from), slice_of(reader, to - 1) + 1,
			   backward, search_node, &searching);
	return searching.found;
}

struct number_search {
	struct event_search search;
	uint64_t least, greatest;
};

static bool may_hold_number(const struct event_search *search, const struct visit *visit)
{
	const struct number_search *wanted =
		CONTAINER_OF(search, const struct number_search, search);

	return visit->summary->least_number <= wanted->greatest &&
	       visit->summary->greatest_number >= wanted->least;
}

static bool has_number(const struct event_search *search, const struct event *event)
{
	const struct number_search *wanted =
		CONTAINER_OF(search, const struct number_search, search);

	return event->extra >= wanted->least && event->extra <= wanted->greatest;
}

uint64_t find_number(struct event_reader *reader, uint64_t number)
{
	const struct index_progress progress = index_progress(reader->index);
	struct number_search wanted = { { .possible = may_hold_number, .matches = has_number },
					number,
					number };

	if (!index_set(reader->index)->numbered)
		return number < progress.events ? number : ORDINAL_NONE;

	const uint64_t exact = find_event(reader, &wanted.search, 0, ORDINAL_NONE, false);

	if (exact != ORDINAL_NONE || !progress.complete)
		return exact;
	wanted.greatest = UINT64_MAX;
	return find_event(reader, &wanted.search, 0, ORDINAL_NONE, false);
}

static bool may_hold_task(const struct event_search *search, const struct visit *visit)
{
	const struct task_summary *task = visit_task(visit, search->task);

	return task && task->events && task->least <= search->depth;
}

static bool is_shallow_enough(const struct event_search *search, const struct event *event)
{
	return event->depth <= search->depth;
}

uint64_t find_in_task(struct event_reader *reader, uint32_t task, uint32_t depth, uint64_t from,
		      uint64_t to, bool backward)
{
	return find_event(
		reader,
		&(struct event_search){ may_hold_task, is_shallow_enough, task, depth, true }, from,
		to, backward);
}

bool slice_has_more_of(struct event_reader *reader, uint32_t task, uint64_t ordinal, uint32_t count,
		       bool backward)
{
	size_t at = event_at(reader, ordinal) ? ordinal - reader->slice->first : PLACE_NONE;

	for (; count && at != PLACE_NONE; count--)
		at = backward ? previous_place(reader->places, reader->slice, task, at)
			      : next_place(reader->places, reader->slice, task, at + 1);
	return at != PLACE_NONE;
}
