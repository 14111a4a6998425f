#include "index/analysis/state_totals.h"

#include "index/query/whole.h"

struct state_gatherer {
	struct call_walker walker;
	struct index *index;
	struct state_totals *totals;
	struct wait_reader *waits;
	const struct slice *slice; /* the latest that was marked in, and the times that it covers */
	int64_t from, to;
	ARRAY(struct wait_mark) starts; /* of the open calls, by their tags */
	ARRAY(uint32_t) free_tags;
};

/* The walk goes forward in time, so one slice serves for many calls. */
static struct wait_mark mark_at(struct state_gatherer *gatherer, uint32_t task, int64_t time)
{
	struct index *index = gatherer->index;

	if (!gatherer->slice || time < gatherer->from || time > gatherer->to) {
		const uint64_t number =
			MIN(index_locate(index, KEY_TIME, time), index_progress(index).slices - 1);
		const struct slice *slice = index_slice(index, number);

		if (gatherer->slice)
			index_release_slice(index, gatherer->slice);
		if (!gatherer->slice || slice != gatherer->slice)
			wait_reader_enter(gatherer->waits, slice);
		gatherer->slice = slice;
		gatherer->from = time;
		gatherer->to = slice->events.items[slice->events.count - 1].time;
	}
	return wait_reader_mark(gatherer->waits, task,
				(struct instant){ gatherer->slice->first, time });
}

static void open_call(struct call_walker *walker, uint32_t task, struct call *call,
		      const struct call *parent, const struct event *event)
{
	struct state_gatherer *gatherer = CONTAINER_OF(walker, struct state_gatherer, walker);
	struct wait_mark mark = { .is_lost = true };

	(void)parent;
	if (!call->recursive && wait_reader_knows(gatherer->waits, task))
		mark = mark_at(gatherer, task, call->start);
	/* A call that is clipped to a range may well be waiting where that starts. */
	mark.is_waiting &= event != NULL;
	if (gatherer->free_tags.count) {
		call->tag = gatherer->free_tags.items[--gatherer->free_tags.count];
		gatherer->starts.items[call->tag] = mark;
	} else {
		call->tag = (uint32_t)gatherer->starts.count;
		*ARRAY_ADD(&gatherer->starts) = mark;
	}
}

static void close_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	struct state_gatherer *gatherer = CONTAINER_OF(walker, struct state_gatherer, walker);
	const struct wait_mark start = gatherer->starts.items[call->tag];
	struct state_totals *totals = gatherer->totals;
	struct time_split split = { 0 };

	*ARRAY_ADD(&gatherer->free_tags) = call->tag;
	if (!call->selected || call->recursive)
		return;

	const int64_t time =
		event ? event->time : (int64_t)((uint64_t)call->start + (uint64_t)call->duration);
	const struct wait_mark end = start.is_lost ? start : mark_at(gatherer, task, time);

	totals->count = MAX(totals->count, (size_t)call->function + 1);
	ARRAY_RESERVE(totals, totals->count);

	struct state_total *total = &totals->items[call->function];

	total->has_calls = true;
	total->is_partial |=
		!time_split_between(&start, &end, call->duration, call->wait, &split) ||
		__builtin_add_overflow(total->split.running, split.running,
				       &total->split.running) ||
		__builtin_add_overflow(total->split.runnable, split.runnable,
				       &total->split.runnable) ||
		__builtin_add_overflow(total->split.asleep, split.asleep, &total->split.asleep);
}

bool state_totals_apply(struct index *index)
{
	const struct whole_traits traits = whole_traits_of(index);

	return traits.has_switches && traits.has_stacks && !index_set(index)->times_calls;
}

bool state_totals_gather(struct state_totals *totals, struct index *index,
			 const struct selection *selection, struct job *job)
{
	static const struct call_handlers handlers = { .open = open_call,
						       .close = close_call,
						       .ignores_payloads = true };
	struct state_gatherer gatherer = { { index_set(index), .handlers = &handlers },
					   index,
					   .totals = totals };

	if (!wait_for_index(index, job))
		return false;
	if (!state_totals_apply(index))
		return true;
	gatherer.waits = wait_reader_new(index);
	scan_calls(index, selection, &gatherer.walker, job);
	if (gatherer.slice)
		index_release_slice(index, gatherer.slice);
	free(gatherer.starts.items);
	free(gatherer.free_tags.items);
	wait_reader_free(gatherer.waits);
	call_walker_free(&gatherer.walker);
	return !job_cancelled(job);
}

const struct time_split *state_totals_of(const struct state_totals *totals, uint32_t name)
{
	const struct state_total *total = name < totals->count ? &totals->items[name] : NULL;

	return total && total->has_calls && !total->is_partial ? &total->split : NULL;
}
