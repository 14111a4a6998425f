#include "index/decode/time_order.h"

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)
#define STEPS_AHEAD 8
#define LEAST_FOR_RADIX 160

void time_order_add_run(struct time_order *order, const struct event *events, size_t count)
{
	int64_t latest = INT64_MIN;

	ARRAY_RESERVE(&order->times, order->times.count + count);

	int64_t *times = order->times.items + order->times.count;

	for (size_t i = 0; i < count; i++)
		times[i] = latest = MAX(latest, events[i].time);
	order->times.count += count;
	order->runs += count > 0;
}

static uint32_t digit_of(int64_t time, int64_t earliest, uint32_t shift)
{
	return ((uint64_t)time - (uint64_t)earliest) >> shift & (DIGITS - 1);
}

static void sort_by_digit(const struct time_order *order, int64_t earliest, uint32_t shift,
			  const uint32_t *from, uint32_t *to)
{
	const int64_t *times = order->times.items;
	uint32_t starts[DIGITS] = { 0 }, start = 0;

	for (size_t i = 0; i < order->times.count; i++)
		starts[digit_of(times[i], earliest, shift)]++;
	for (uint32_t digit = 0; digit < DIGITS; digit++) {
		const uint32_t count = starts[digit];

		starts[digit] = start;
		start += count;
	}
	for (size_t i = 0; i < order->times.count; i++)
		to[starts[digit_of(times[from[i]], earliest, shift)]++] = from[i];
}

static uint32_t *sort_few_places(struct time_order *order)
{
	const int64_t *times = order->times.items;
	uint32_t *places = order->places[0].items;

	for (uint32_t i = 0, at; i < order->times.count; i++) {
		for (at = i; at && times[places[at - 1]] > times[i]; at--)
			places[at] = places[at - 1];
		places[at] = i;
	}
	return places;
}

/* A radix sort. Returns, for each place, that of the event which belongs there. */
static uint32_t *sort_places(struct time_order *order)
{
	const size_t count = order->times.count;
	int64_t earliest = INT64_MAX, latest = INT64_MIN;
	size_t current = 0;

	ARRAY_RESERVE(&order->places[0], count);
	if (count < LEAST_FOR_RADIX)
		return sort_few_places(order);
	ARRAY_RESERVE(&order->places[1], count);
	for (uint32_t i = 0; i < count; i++) {
		earliest = MIN(earliest, order->times.items[i]);
		latest = MAX(latest, order->times.items[i]);
		order->places[0].items[i] = i;
	}

	const uint64_t span = (uint64_t)latest - (uint64_t)earliest;

	for (uint32_t shift = 0; shift < 64 && span >> shift; shift += DIGIT_BITS) {
		sort_by_digit(order, earliest, shift, order->places[current].items,
			      order->places[!current].items);
		current = !current;
	}
	return order->places[current].items;
}

/* Follows each cycle of @places, so that the events need no second array. */
static void permute(struct event *events, uint32_t *places, size_t count)
{
	for (uint32_t start = 0; start < count; start++) {
		if (places[start] == start)
			continue;

		const struct event first = events[start];
		uint32_t to = start, ahead = places[start];

		for (uint32_t step = 0; step < STEPS_AHEAD && ahead != start; step++)
			ahead = places[ahead];
		for (uint32_t from; (from = places[to]) != start; to = from) {
			__builtin_prefetch(&events[ahead], 1);
			__builtin_prefetch(&events[ahead].depth, 1);
			ahead = ahead == start ? start : places[ahead];
			events[to] = events[from];
			places[to] = to;
		}
		events[to] = first;
		places[to] = to;
	}
}

void time_order_apply(struct time_order *order, struct event *events)
{
	if (order->runs > 1)
		permute(events, sort_places(order), order->times.count);
	order->times.count = order->runs = 0;
}

void time_order_free(struct time_order *order)
{
	free(order->times.items);
	free(order->places[0].items);
	free(order->places[1].items);
}
