/* A recorder writes one CPU's buffer after another, each in order, so sorting is merging those. */
#include "loaders/perf/record_list.h"

static size_t end_of_ascent(const struct listed_record *records, size_t at, size_t count)
{
	while (++at < count && records[at - 1].time <= records[at].time)
		continue;
	return at;
}

/* Merges the stretches that meet at @middle. CPUs take turns at random, so it does not branch. */
static void merge(const struct listed_record *from, size_t middle, size_t count,
		  struct listed_record *out)
{
	size_t left = 0, right = middle;

	while (left < middle && right < count) {
		const size_t is_right = from[right].time < from[left].time;

		*out++ = from[left + ((right - left) & -is_right)];
		right += is_right;
		left += !is_right;
	}
	out = mempcpy(out, from + left, (middle - left) * sizeof(*out));
	memcpy(out, from + right, (count - right) * sizeof(*out));
}

void record_list_sort(struct record_list *list)
{
	const size_t count = list->records.count;
	struct listed_record *const spare = xrealloc(NULL, count + 1, sizeof(*spare));
	struct listed_record *from = list->records.items, *to = spare;
	ARRAY(size_t) ends = { 0 };

	for (size_t at = 0; at < count;)
		*ARRAY_ADD(&ends) = at = end_of_ascent(from, at, count);
	for (; ends.count > 1; ends.count = (ends.count + 1) / 2) {
		struct listed_record *const merged = to;

		for (size_t i = 0, start = 0; i < ends.count; start = ends.items[i / 2], i += 2) {
			const size_t end = ends.items[MIN(i + 1, ends.count - 1)];

			merge(from + start, ends.items[i] - start, end - start, to + start);
			ends.items[i / 2] = end;
		}
		to = from;
		from = merged;
	}
	if (from == spare)
		memcpy(to, spare, count * sizeof(*spare));
	free(ends.items);
	free(spare);
}

void record_list_clear(struct record_list *list)
{
	list->records.count = list->bytes.length = 0;
}

void record_list_free(struct record_list *list)
{
	free(list->records.items);
	text_free(&list->bytes);
}
