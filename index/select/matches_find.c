/* Finds matches for the thread that draws, from what the count has noted so far. */
#include "index/select/matches_private.h"
#include "lib/clock.h"

/* Whether one of the slices has @mark or, if not @present, lacks it. */
static bool any_slice(struct matches *matches, uint64_t first, uint64_t count, enum slice_mark mark,
		      bool present)
{
	bool found = false;

	pthread_mutex_lock(&matches->lock);

	const uint8_t *marks = mark_of(matches, first + count) - count;

	for (uint64_t i = 0; i < count && !found; i++)
		found = !!(marks[i] & mark) == present;
	pthread_mutex_unlock(&matches->lock);
	return found;
}

bool matches_seen_in(struct matches *matches, uint64_t first, uint64_t count)
{
	return any_slice(matches, first, count, MARK_HIT, true);
}

static bool must_wait_for_index(struct matches *matches)
{
	const struct filter *filter = &matches->scan.selection.filter;

	return cuts_lack_sightings(filter->cuts) ||
	       (filter_needs_whole_index(filter) && !index_progress(matches->scan.index).complete);
}

static bool is_kept(const struct matches *matches, uint64_t number)
{
	return matches->kept[number % SELECTIONS_KEPT].selected.count &&
	       matches->kept[number % SELECTIONS_KEPT].slice == number;
}

const uint8_t *matches_in_slice(struct matches *matches, uint64_t number)
{
	struct kept_selection *kept = &matches->kept[number % SELECTIONS_KEPT];

	if (is_kept(matches, number))
		return kept->selected.items;
	if (must_wait_for_index(matches))
		return NULL;

	const struct slice *slice = index_slice(matches->scan.index, number);

	ARRAY_RESERVE(&kept->selected, slice->events.count);
	kept->selected.count = slice->events.count;
	kept->slice = number;

	const size_t count = matcher_select(matches->matcher, slice, 0, slice->events.count,
					    kept->selected.items);

	index_release_slice(matches->scan.index, slice);
	pthread_mutex_lock(&matches->lock);
	*mark_of(matches, number) |= count ? MARK_HIT : MARK_EMPTY;
	pthread_mutex_unlock(&matches->lock);
	return kept->selected.items;
}

struct cutter *matches_cutter(struct matches *matches)
{
	return must_wait_for_index(matches) ? NULL : matcher_cutter(matches->matcher);
}

struct hunt {
	struct matches *matches;
	uint32_t task;
	uint64_t from, to, found;
	bool backward;
	int64_t deadline;
	uint32_t decoded;
};

static bool search_slice(struct hunt *hunt, const struct visit *visit)
{
	struct index *index = hunt->matches->scan.index;
	const uint8_t *selected = matches_in_slice(hunt->matches, visit->slice);
	const struct slice *slice =
		hunt->task == TASK_NONE ? NULL : index_slice(index, visit->slice);
	const uint64_t first = visit->summary->first;
	const uint64_t from = MAX(hunt->from, first),
		       to = MIN(hunt->to, first + visit->summary->events);

	for (uint64_t step = 0; selected && from + step < to && hunt->found == ORDINAL_NONE;
	     step++) {
		const uint64_t at = (hunt->backward ? to - 1 - step : from + step) - first;

		if (selected[at] && (!slice || slice->events.items[at].task == hunt->task))
			hunt->found = first + at;
	}
	index_release_slice(index, slice);
	return hunt->found != ORDINAL_NONE;
}

static enum walk_step hunt_node(void *context, const struct visit *visit)
{
	struct hunt *hunt = context;
	struct matches *matches = hunt->matches;
	const struct summary *summary = visit->summary;
	const struct blank *blank = &matches->blanks[hunt->task % BLANKS_KEPT];
	const struct task_summary *task =
		hunt->task == TASK_NONE ? NULL : visit_task(visit, hunt->task);

	if (hunt->task != TASK_NONE && (!task || !task->events))
		return WALK_OVER;
	if (blank->task == hunt->task && summary->first >= blank->from &&
	    summary->first + summary->events <= blank->to)
		return WALK_OVER;
	if (!matcher_may_select(matches->matcher, visit) ||
	    !any_slice(matches, visit->slice, visit->slices, MARK_EMPTY, false))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;

	/* A slice that is sure to hold the answer is worth decoding, however late it is. */
	const bool is_answer = hunt->task == TASK_NONE && matches_seen_in(matches, visit->slice, 1);

	/* Two slices at least, or a search that is always late would never get past its first. */
	if (!is_answer && !is_kept(matches, visit->slice) && hunt->decoded++ >= 2 &&
	    monotonic_now() > hunt->deadline)
		return WALK_STOP;
	return search_slice(hunt, visit) ? WALK_STOP : WALK_OVER;
}

/* Asks the scan to go on from @slice, where a hunt gave up. */
static void hand_over(const struct hunt *hunt, uint64_t slice)
{
	struct matches *matches = hunt->matches;

	pthread_mutex_lock(&matches->lock);
	matches->near = slice;
	matches->backward = hunt->backward;
	matches->wanted = true;
	pthread_cond_signal(&matches->has_work);
	pthread_mutex_unlock(&matches->lock);
}

/* Keeps the stretch from the start of the hunt to @reached, if it is the task's longest known. */
static void note_blank(const struct hunt *hunt, uint64_t reached, bool insist)
{
	struct blank *blank = &hunt->matches->blanks[hunt->task % BLANKS_KEPT];
	const struct blank crossed = { hunt->task, hunt->backward ? reached : hunt->from,
				       hunt->backward ? hunt->to : reached };

	if (crossed.from < crossed.to &&
	    (insist || crossed.to - crossed.from > blank->to - blank->from))
		*blank = crossed;
}

enum found matches_find(struct matches *matches, uint32_t task, uint64_t from, uint64_t to,
			bool backward, int64_t deadline, uint64_t *ordinal)
{
	struct index *index = matches->scan.index;
	const struct index_progress progress = index_progress(index);
	const bool open_ended = !progress.complete && to > progress.events;
	struct hunt hunt = { matches,	   task,     from,     MIN(to, progress.events),
			     ORDINAL_NONE, backward, deadline, 0 };

	if (must_wait_for_index(matches))
		return FOUND_PENDING;
	if (from >= hunt.to)
		return open_ended ? FOUND_PENDING : FOUND_NONE;

	const uint64_t stop = index_walk(index, index_locate(index, KEY_ORDINAL, (int64_t)from),
					 index_locate(index, KEY_ORDINAL, (int64_t)hunt.to - 1) + 1,
					 backward, hunt_node, &hunt);

	*ordinal = hunt.found;
	if (hunt.found != ORDINAL_NONE) {
		note_blank(&hunt, hunt.found + backward, false);
		return FOUND;
	}
	if (stop == SLICE_NONE) {
		note_blank(&hunt, backward ? from : hunt.to, false);
		return open_ended ? FOUND_PENDING : FOUND_NONE;
	}
	note_blank(&hunt, edge_of_slice(index, stop, backward), true);
	hand_over(&hunt, stop);
	return FOUND_PENDING;
}
