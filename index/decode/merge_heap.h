/* The merger's binary heap of each stream's next event, to be compiled into its loop. */
#pragma once

#include "index/decode/resting.h"

#define VERY_MANY_STREAMS 2048

static inline bool comes_before(struct merge_head a, struct merge_head b)
{
	if (UNLIKELY(a.time == b.time))
		return a.stream < b.stream;
	return a.time < b.time;
}

/* Replaces the head at @at. Whatever lies above that place is not looked at. */
static ALWAYS_INLINE void heap_replace(struct merge_head *heap, size_t count, size_t at,
				       struct merge_head head)
{
	for (size_t child; (child = at * 2 + 1) < count; at = child) {
		if (UNLIKELY(count > VERY_MANY_STREAMS)) {
			__builtin_prefetch(&heap[MIN(4 * child + 3, count)]);
			__builtin_prefetch(&heap[MIN(4 * child + 7, count)]);
		}
		if (LIKELY(child + 1 < count))
			child += comes_before(heap[child + 1], heap[child]);
		if (comes_before(head, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

/* Where the head that follows the top one is. There must be one. */
static ALWAYS_INLINE size_t second_place(const struct merge_head *heap, size_t count)
{
	return 1 + (count > 2 && comes_before(heap[2], heap[1]));
}

/* The latest time at which the top stream still comes before every other. */
static ALWAYS_INLINE int64_t end_of_run(const struct merge_head *heap, size_t count)
{
	if (count == 1)
		return INT64_MAX;

	const struct merge_head second = heap[second_place(heap, count)];

	return second.time - (heap[0].stream > second.stream);
}

/* The earliest time of all heads but the top one and that at @second. */
static ALWAYS_INLINE int64_t third_time(const struct merge_head *heap, size_t count, size_t second)
{
	const size_t places[] = { 3 - second, 2 * second + 1, 2 * second + 2 };
	int64_t time = INT64_MAX;

	for (size_t i = 0; i < COUNT_OF(places); i++)
		time = places[i] < count ? MIN(time, heap[places[i]].time) : time;
	return time;
}
