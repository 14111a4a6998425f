#include "index/query/event_reader.h"

#include "index/store/decoder.h"

struct cursor_reader {
	struct decoder decoder;
	struct slice slice;
};

void cursor_read_alone(struct cursor *cursor)
{
	cursor_release(cursor);
	cursor->reader = xcalloc(1, sizeof(*cursor->reader));
	decoder_init(&cursor->reader->decoder, cursor->index);
}

void cursor_free(struct cursor *cursor)
{
	cursor_release(cursor);
	cursor_drop_notes(cursor);
	if (cursor->reader) {
		decoder_free(&cursor->reader->decoder);
		slice_free(&cursor->reader->slice);
	}
	free(cursor->reader);
}

static const struct slice *hold_slice(struct cursor *cursor, uint64_t number)
{
	if (cursor->slice && cursor->slice_number == number)
		return cursor->slice;
	cursor_release(cursor);
	if (cursor->reader) {
		decoder_read(&cursor->reader->decoder, number, &cursor->reader->slice);
		cursor->slice = &cursor->reader->slice;
	} else {
		cursor->slice = index_slice_at_hand(cursor->index, number);
	}
	if (!cursor->slice) {
		cursor->slice = index_slice(cursor->index, number);
		cursor->work += index_slice_work(cursor->index, number);
	}
	cursor->slice_number = number;
	return cursor->slice;
}

static bool holds(const struct slice *slice, uint64_t ordinal)
{
	return slice && ordinal - slice->first < slice->events.count;
}

static uint64_t slice_of(const struct cursor *cursor, uint64_t ordinal)
{
	if (holds(cursor->slice, ordinal))
		return cursor->slice_number;
	return index_locate(cursor->index, KEY_ORDINAL, (int64_t)ordinal);
}

const struct event *cursor_get(struct cursor *cursor, uint64_t ordinal)
{
	const uint64_t number = slice_of(cursor, ordinal);

	if (number == SLICE_NONE || !holds(hold_slice(cursor, number), ordinal))
		return NULL;
	return &cursor->slice->events.items[ordinal - cursor->slice->first];
}

void cursor_release(struct cursor *cursor)
{
	if (!cursor->reader)
		index_release_slice(cursor->index, cursor->slice);
	cursor->slice = NULL;
}

bool cursor_has_at_hand(const struct cursor *cursor, uint64_t ordinal)
{
	const uint64_t number = slice_of(cursor, ordinal);
	const struct slice *slice =
		number == SLICE_NONE ? NULL : index_slice_at_hand(cursor->index, number);

	index_release_slice(cursor->index, slice);
	return slice || number == SLICE_NONE;
}

int64_t time_at(struct index *index, uint64_t ordinal)
{
	struct cursor cursor = { .index = index };
	const struct event *event = cursor_get(&cursor, ordinal);
	const int64_t time = event ? event->time : TIME_NONE;

	cursor_release(&cursor);
	return time;
}

int64_t time_between(struct index *index, uint64_t from, uint64_t to)
{
	to = MIN(to, index_progress(index).events);
	return from < to ? time_at(index, to - 1) - time_at(index, from) : 0;
}

uint64_t cursor_frame(struct cursor *cursor, uint64_t ordinal)
{
	const struct event *event = cursor_get(cursor, ordinal);

	if (!event)
		return 0;

	uint64_t frame = cursor->slice->first_frame;

	for (const struct event *earlier = cursor->slice->events.items; earlier < event; earlier++)
		frame += earlier->role == ROLE_FRAME_END;
	return frame;
}

uint64_t find_time(struct cursor *cursor, int64_t time)
{
	const uint64_t number = index_locate(cursor->index, KEY_TIME, time);

	if (number == SLICE_NONE)
		return ORDINAL_NONE;

	const struct slice *slice = hold_slice(cursor, number);
	size_t at = 0;

	while (at + 1 < slice->events.count && slice->events.items[at].time < time)
		at++;
	return slice->first + at;
}

uint64_t find_frame_end(struct cursor *cursor, uint64_t frame)
{
	const uint64_t number = index_locate(cursor->index, KEY_FRAME, (int64_t)frame);

	if (number == SLICE_NONE)
		return ORDINAL_NONE;

	const struct slice *slice = hold_slice(cursor, number);
	uint64_t current = slice->first_frame;

	for (size_t at = 0; at < slice->events.count; at++) {
		if (slice->events.items[at].role == ROLE_FRAME_END && current++ == frame)
			return slice->first + at;
	}
	return ORDINAL_NONE;
}

struct searching {
	struct cursor *cursor;
	const struct event_search *search;
	uint64_t from, to, found;
	bool backward;
};

/* The next place to look at, going from @edge, which lies between two events. */
static size_t next_candidate(const struct searching *searching, size_t edge)
{
	const struct cursor *cursor = searching->cursor;
	const struct event_search *search = searching->search;

	if (!search->task_only)
		return edge - searching->backward;
	return searching->backward
		       ? previous_place(cursor->places, cursor->slice, search->task, edge)
		       : next_place(cursor->places, cursor->slice, search->task, edge);
}

static bool search_slice(struct searching *searching, uint64_t number)
{
	const struct slice *slice = hold_slice(searching->cursor, number);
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

uint64_t find_event(struct cursor *cursor, const struct event_search *search, uint64_t from,
		    uint64_t to, bool backward)
{
	struct searching searching = { cursor, search, from, to, ORDINAL_NONE, backward };

	if (from >= to)
		return ORDINAL_NONE;
	if (holds(cursor->slice, backward ? to - 1 : from) &&
	    search_slice(&searching, cursor->slice_number))
		return searching.found;
	to = MIN(to, index_progress(cursor->index).events);
	if (from < to)
		index_walk(cursor->index, slice_of(cursor, from), slice_of(cursor, to - 1) + 1,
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

uint64_t find_number(struct cursor *cursor, uint64_t number)
{
	const struct index_progress progress = index_progress(cursor->index);
	struct number_search wanted = { { .possible = may_hold_number, .matches = has_number },
					number,
					number };

	if (!index_set(cursor->index)->numbered)
		return number < progress.events ? number : ORDINAL_NONE;

	const uint64_t exact = find_event(cursor, &wanted.search, 0, ORDINAL_NONE, false);

	if (exact != ORDINAL_NONE || !progress.complete)
		return exact;
	wanted.greatest = UINT64_MAX;
	return find_event(cursor, &wanted.search, 0, ORDINAL_NONE, false);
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

uint64_t find_in_task(struct cursor *cursor, uint32_t task, uint32_t depth, uint64_t from,
		      uint64_t to, bool backward)
{
	return find_event(
		cursor,
		&(struct event_search){ may_hold_task, is_shallow_enough, task, depth, true }, from,
		to, backward);
}

bool slice_has_more_of(struct cursor *cursor, uint32_t task, uint64_t ordinal, uint32_t count,
		       bool backward)
{
	size_t at = cursor_get(cursor, ordinal) ? ordinal - cursor->slice->first : PLACE_NONE;

	for (; count && at != PLACE_NONE; count--)
		at = backward ? previous_place(cursor->places, cursor->slice, task, at)
			      : next_place(cursor->places, cursor->slice, task, at + 1);
	return at != PLACE_NONE;
}
