#include "index/decode/pass.h"

#define MOST_SLICE_BYTES (8 << 20)

static void start_tracking(struct pass *pass, const struct trace_set *set)
{
	pass->tracker = (struct tracker){ .set = set };
	pass->base_events = slice_base_events();
	pass->skips_tracking = false;
}

void pass_start(struct pass *pass, const struct trace_set *set, uint32_t threads)
{
	merger_init_whole(&pass->merger, set, threads);
	start_tracking(pass, set);
}

bool pass_start_marked(struct pass *pass, const struct trace_set *set, uint32_t threads,
		       const struct reader *marks)
{
	start_tracking(pass, set);
	return merger_init_marked(&pass->merger, set, threads, marks);
}

bool pass_start_at(struct pass *pass, const struct trace_set *set, int64_t time)
{
	int64_t before;

	start_tracking(pass, set);
	return merger_init_at(&pass->merger, set, time, &before);
}

bool pass_merge(struct pass *pass, size_t events, struct slice *slice, struct extent_list *list)
{
	slice_clear(slice);
	if (!merger_peek(&pass->merger))
		return false;
	if (list)
		extent_list_clear(list);
	merger_take(&pass->merger, slice, events, MOST_SLICE_BYTES, list);

	/* A layout may print an entry and the exit right after it as one line. */
	const struct event *next = merger_peek(&pass->merger);

	if (next && next->kind == EVENT_EXIT &&
	    slice->events.items[slice->events.count - 1].kind == EVENT_ENTER)
		merger_take(&pass->merger, slice, 1, MOST_SLICE_BYTES, list);
	merger_end_slice(&pass->merger, slice, list);
	return true;
}

static void note_sources(const struct trace_set *set, const struct extent_list *list,
			 struct summary *summary)
{
	for (size_t i = 0; i < list->extents.count; i++) {
		const struct trace_member *member =
			trace_set_member_of(set, list->extents.items[i].stream);

		summary->sources |= UINT64_C(1) << member->trace->source;
	}
}

void pass_track(struct pass *pass, struct slice *slice, const struct extent_list *list,
		struct summary *summary)
{
	if (pass->skips_tracking) {
		slice->first = pass->tracker.state.events;
		pass->tracker.state.events += slice->events.count;
		return;
	}
	tracker_run(&pass->tracker, slice, 0, slice->events.count);
	tracker_cut(&pass->tracker, summary);
	if (summary)
		note_sources(pass->tracker.set, list, summary);
}

void pass_skim(struct pass *pass, struct slice *slice, const struct extent_list *list,
	       struct nesting *nesting, struct summary *summary)
{
	tracker_skim(&pass->tracker, slice, nesting, summary);
	note_sources(pass->tracker.set, list, summary);
}

void pass_free(struct pass *pass)
{
	merger_free(&pass->merger);
	tracker_free(&pass->tracker);
}

bool find_span_unindexed(const struct trace_set *set, int64_t *start, int64_t *end)
{
	struct merger merger;

	if (!merger_init_at(&merger, set, INT64_MAX, end))
		return false;
	merger_free(&merger);
	merger_init_whole(&merger, set, 0);

	const struct event *first = merger_peek(&merger);

	*start = first ? first->time : 0;
	merger_free(&merger);
	return first && *end >= *start;
}
