#include "index/query/task_places.h"

#include "lib/bisect.h"

/* So far it is quicker to look than to consult a list. */
#define NEARBY_EVENTS 16

void task_places_free(struct task_places *notes)
{
	for (size_t i = 0; notes && i < NOTED_PLACES; i++)
		free(notes->lists[i].places.items);
	free(notes);
}

static const struct place_list *list_of(struct task_places *notes, const struct slice *slice,
					uint32_t task)
{
	const uint64_t end = slice->first + slice->events.count;
	struct place_list *list = &notes->lists[((end + task) * HASH_SPREAD >> 40) % NOTED_PLACES];

	if (list->slice_end == end && list->task == task)
		return list;
	list->slice_end = end;
	list->task = task;
	list->places.count = 0;
	for (uint32_t at = 0; at < slice->events.count; at++) {
		if (slice->events.items[at].task == task)
			*ARRAY_ADD(&list->places) = at;
	}
	return list;
}

size_t search_next_place(struct task_places *notes, const struct slice *slice, uint32_t task,
			 size_t from)
{
	const size_t count = slice->events.count;
	const size_t end = notes ? MIN(from + NEARBY_EVENTS, count) : count;

	for (size_t at = from; at < end; at++) {
		if (slice->events.items[at].task == task)
			return at;
	}
	if (end == count)
		return PLACE_NONE;

	const struct place_list *list = list_of(notes, slice, task);
	const size_t found = BISECT(at, list->places.count, list->places.items[at] < end);

	return found < list->places.count ? list->places.items[found] : PLACE_NONE;
}

size_t search_previous_place(struct task_places *notes, const struct slice *slice, uint32_t task,
			     size_t before)
{
	const size_t start = notes ? before - MIN(before, NEARBY_EVENTS) : 0;

	for (size_t at = before; at-- > start;) {
		if (slice->events.items[at].task == task)
			return at;
	}
	if (!start)
		return PLACE_NONE;

	const struct place_list *list = list_of(notes, slice, task);
	const size_t found = BISECT(at, list->places.count, list->places.items[at] < start);

	return found ? list->places.items[found - 1] : PLACE_NONE;
}
