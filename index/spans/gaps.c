#include "index/spans/gaps.h"

#include "lib/bisect.h"

#define MOST_GAPS 32768

struct gap_scan {
	struct scan scan;
	struct gaps *gaps;
	struct map next; /* by lane_of(): the ordinal after its latest event */
};

/* The event's trace, and its CPU or else its task. */
static uint64_t lane_of(const struct event *event)
{
	return (uint64_t)event->source << 33 |
	       (event->cpu == CPU_NONE ? UINT64_C(1) << 32 | event->task : event->cpu);
}

static void add_gap(struct gaps *gaps, uint8_t source, struct gap gap)
{
	struct gap_list *list = &gaps->of[source];

	while (list->count && list->items[list->count - 1].end >= gap.start) {
		list->count--;
		gap.start = MIN(gap.start, list->items[list->count].start);
	}
	if (list->count == MOST_GAPS) {
		list->count /= 2;
		for (size_t i = 0; i < list->count; i++)
			list->items[i] = (struct gap){ list->items[2 * i].start,
						       list->items[2 * i + 1].end };
	}
	*ARRAY_ADD(list) = gap;
}

static bool note_gaps(struct scan *scan, struct piece *piece)
{
	struct gap_scan *search = CONTAINER_OF(scan, struct gap_scan, scan);

	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];
		const uint64_t ordinal = piece->slice->first + at;

		if (event->kind != EVENT_LOST) {
			map_set(&search->next, lane_of(event), ordinal + 1);
			continue;
		}

		const struct gap gap = { map_get(&search->next, lane_of(event)), ordinal };

		for (uint8_t source = 0; source < scan->set->count; source++) {
			if (event->source == source || event->source == SOURCE_NONE)
				add_gap(search->gaps, source, gap);
		}
	}
	return true;
}

static enum walk_step look_for_gap(void *end, const struct visit *visit)
{
	*(uint64_t *)end = visit->summary->first + visit->summary->events;
	return walk_search(visit, visit->summary->gaps);
}

bool gaps_find(struct gaps *gaps, struct index *index, const struct summary *whole, struct job *job)
{
	struct gap_scan search = { .scan = { .set = index_set(index),
					     .index = index,
					     .selection = SELECTION_ALL,
					     .keep_events = true,
					     .job = job,
					     .deliver = note_gaps },
				   .gaps = gaps };

	if (gaps->is_filled || !whole->gaps)
		return gaps->is_filled = true;
	gaps_free(gaps);
	index_walk(index, 0, index_progress(index).slices, true, look_for_gap,
		   &search.scan.selection.to);
	gaps->is_filled = scan_run(&search.scan);
	map_free(&search.next);
	return gaps->is_filled;
}

bool gaps_lie_between(const struct gaps *gaps, uint8_t source, uint64_t first, uint64_t last)
{
	if (source >= LIMIT_TRACES)
		return true;

	const struct gap *items = gaps->of[source].items;
	const size_t next = BISECT(at, gaps->of[source].count, items[at].end <= first);

	return next < gaps->of[source].count && items[next].start <= last;
}

void gaps_free(struct gaps *gaps)
{
	for (size_t source = 0; source < LIMIT_TRACES; source++)
		free(gaps->of[source].items);
	*gaps = (struct gaps){ 0 };
}
