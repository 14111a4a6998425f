#include "index/decode/resting.h"

void resting_add(struct resting_streams *resting, struct feed *feed, struct read_ahead *ahead)
{
	const size_t at = resting->marks.length;

	feed_mark(feed, &resting->marks);
	ARRAY_RESERVE(&resting->places, (size_t)feed->stream + 1);
	resting->places.items[feed->stream] =
		(struct resting_mark){ at, (uint32_t)(resting->marks.length - at),
				       feed_meets_damage(feed) };
	if (feed->next != feed->end) {
		*ARRAY_ADD(&resting->waiting) =
			(struct merge_head){ feed->next->time, feed->stream };
		read_ahead_take_back(ahead, feed);
	}
	feed_close(feed);
}

static int compare_latest_first(const void *left, const void *right)
{
	const struct merge_head *a = left, *b = right;

	return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(b->stream, a->stream);
}

void resting_sort(struct resting_streams *resting)
{
	sort_items(resting->waiting.items, resting->waiting.count, sizeof(struct merge_head),
		   compare_latest_first);
}

static struct reader mark_of(const struct resting_streams *resting, uint32_t stream)
{
	const struct resting_mark place = resting->places.items[stream];

	return reader_of(place.size ? resting->marks.data + place.at : NULL, place.size, false);
}

struct feed *resting_wake(struct resting_streams *resting, const struct trace_set *set,
			  const struct feed_plan *plan, struct read_ahead *ahead,
			  struct merge_head *head)
{
	while (resting->waiting.count) {
		*head = resting->waiting.items[--resting->waiting.count];

		struct feed *feed = feed_open(set, head->stream, plan);

		/* Only a file that has changed since loses the mark. It then yields what it has. */
		feed_go_to_mark(feed, ahead, mark_of(resting, head->stream));
		if (feed->next != feed->end)
			return feed;
		feed_close(feed);
	}
	return NULL;
}

bool resting_mark(const struct resting_streams *resting, uint32_t stream, struct text *out)
{
	const struct reader mark = mark_of(resting, stream);

	text_append(out, mark.data, mark.size);
	return resting->places.items[stream].meets_damage;
}

void resting_free(struct resting_streams *resting)
{
	text_free(&resting->marks);
	free(resting->places.items);
	free(resting->waiting.items);
}
