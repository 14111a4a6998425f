#include "index/pass.h"

/* A slice grows, up to this many times its least size, until its node is a small part of it. */
#define MOST_GROWTH 16
#define TRACE_BYTES_PER_NODE_BYTE 80
#define RECORD_HEADER_BYTES 16
#define EXTENT_BYTES 16
#define MOST_SLICE_BYTES (8 << 20)

static void start_tracking(struct pass *pass, const struct trace_set *set)
{
	pass->tracker = (struct tracker){ .set = set };
	pass->base_events = slice_base_events();
}

void pass_start(struct pass *pass, const struct trace_set *set, uint32_t threads)
{
	merger_init_whole(&pass->merger, set, threads);
	start_tracking(pass, set);
}

bool pass_start_at(struct pass *pass, const struct trace_set *set, int64_t time, uint32_t threads)
{
	int64_t before;

	start_tracking(pass, set);
	return merger_init_at(&pass->merger, set, time, threads, &before);
}

static void extend(struct pass *pass, struct slice *slice, size_t count, struct extent_list *list)
{
	const size_t from = slice->events.count;

	merger_take(&pass->merger, slice, count, MOST_SLICE_BYTES, list);
	tracker_run(&pass->tracker, slice, from, slice->events.count);
}

static bool should_grow(const struct pass *pass, const struct slice *slice,
			const struct node_draft *node)
{
	const size_t count = slice->events.count;

	/* The first screen waits for the first slice, and tests ask for tiny ones to get many. */
	if (!node || !slice->first || pass->base_events < 1024 || !merger_peek(&pass->merger) ||
	    count >= (size_t)pass->base_events * MOST_GROWTH ||
	    slice->blocks.bytes > MOST_SLICE_BYTES)
		return false;

	const size_t wanted =
		TRACE_BYTES_PER_NODE_BYTE *
		(tracker_summary_size(&pass->tracker) + node->extents.extents.count * EXTENT_BYTES);
	size_t bytes = count * RECORD_HEADER_BYTES;

	for (size_t at = 0; at < count && bytes < wanted; at += 16)
		bytes += (size_t)slice->events.items[at].size * 16;
	return bytes < wanted;
}

bool pass_next(struct pass *pass, struct slice *slice, struct node_draft *node)
{
	struct extent_list *list = node ? &node->extents : NULL;

	slice_clear(slice);
	if (!merger_peek(&pass->merger))
		return false;
	if (list)
		extent_list_clear(list);
	do
		extend(pass, slice, pass->base_events, list);
	while (should_grow(pass, slice, node));

	/* A layout may print an entry and the exit right after it as one line. */
	const struct event *next = merger_peek(&pass->merger);

	if (next && next->kind == EVENT_EXIT &&
	    slice->events.items[slice->events.count - 1].kind == EVENT_ENTER)
		extend(pass, slice, 1, list);
	merger_end_slice(&pass->merger, slice, list);
	tracker_cut(&pass->tracker, node ? &node->summary : NULL);
	for (size_t i = 0; list && i < list->extents.count; i++) {
		const struct trace_member *member =
			trace_set_member_of(pass->merger.set, list->extents.items[i].stream);

		node->summary.sources |= UINT64_C(1) << member->trace->source;
	}
	return true;
}

void pass_free(struct pass *pass)
{
	merger_free(&pass->merger);
	tracker_free(&pass->tracker);
}

bool find_span_unindexed(const struct trace_set *set, int64_t *start, int64_t *end)
{
	struct merger merger;

	if (!merger_init_at(&merger, set, INT64_MAX, 0, end))
		return false;
	merger_free(&merger);
	merger_init_whole(&merger, set, 0);

	const struct event *first = merger_peek(&merger);

	*start = first ? first->time : 0;
	merger_free(&merger);
	return first && *end >= *start;
}
