#include "index/select/matches.h"

#include "lib/clock.h"

#define FIRST_WINDOW_SLICES 16
#define MOST_WINDOW_SLICES 512
#define SELECTIONS_KEPT 128
#define BLANKS_KEPT 64
#define RECENT_PLACES 256
#define WAIT_MILLISECONDS 20
/* Until an index has been extended once, this share of it is expected to be built again then. */
#define UNSETTLED_SHARE 8

enum slice_mark {
	MARK_COUNTED = 1 << 0,
	MARK_EMPTY = 1 << 1,
	MARK_HIT = 1 << 2,
	MARK_TALLIED = 1 << 3, /* its matches are in a tally, even if its window is not done */
};

struct kept_selection {
	uint64_t slice;
	ARRAY(uint8_t) selected;
};

/* Ordinals among which a task has no match although others may: it lets a slow search resume. */
struct blank {
	uint32_t task;
	uint64_t from, to;
};

struct matches {
	struct scan scan;
	struct job job;

	pthread_mutex_t lock; /* guards this paragraph */
	pthread_cond_t has_work;
	ARRAY(uint8_t) marks;
	struct match_tally settled,
		recent; /* of the slices before `settled_slices`, and the rest */
	uint64_t counted_slices;
	uint64_t near; /* the slice to work outward from */
	bool backward, wanted, counting, stopped, complete;

	uint64_t settled_slices; /* those that a later edition of the trace is likely to share */

	struct matcher *matcher;
	struct kept_selection kept[SELECTIONS_KEPT];
	struct blank blanks[BLANKS_KEPT];
};

/* Needs the lock. */
static uint8_t *mark_of(struct matches *matches, uint64_t slice)
{
	ARRAY_RESERVE(&matches->marks, slice + 1);
	return &matches->marks.items[slice];
}

static struct match_tally *tally_of(struct matches *matches, uint64_t slice)
{
	return slice < matches->settled_slices ? &matches->settled : &matches->recent;
}

/* Matches of one task, which the first one's place may stand for. */
struct match_run {
	struct match_place place;
	uint64_t count;
};

static void list_runs(struct scan *scan, struct piece *piece)
{
	const uint32_t shift =
		tally_of(CONTAINER_OF(scan, struct matches, scan), piece->slice_number)->shift;
	struct match_run recent[RECENT_PLACES];

	if (!piece->matches)
		return;
	/* Only the whole slice tells the tasks and depths of its matches. */
	if (piece->is_thin) {
		piece->is_thin = false;
		return;
	}
	memset(recent, 0, sizeof(recent));
	for (size_t at = piece->begin; at < piece->end; at++) {
		if (!piece->selected[at])
			continue;

		const struct event *event = &piece->slice->events.items[at];
		const struct match_place place = { event->time, event->task, event->cpu,
						   event->depth };
		struct match_run *run = &recent[(place.task * 7 + place.cpu) % RECENT_PLACES];

		if (run->count && run->place.task == place.task && run->place.cpu == place.cpu &&
		    run->place.time >> shift == place.time >> shift) {
			run->count++;
			continue;
		}
		if (run->count)
			text_append(&piece->text, run, sizeof(*run));
		*run = (struct match_run){ place, 1 };
	}
	for (size_t i = 0; i < RECENT_PLACES; i++) {
		if (recent[i].count)
			text_append(&piece->text, &recent[i], sizeof(recent[i]));
	}
}

static bool count_piece(struct scan *scan, struct piece *piece)
{
	struct matches *matches = CONTAINER_OF(scan, struct matches, scan);
	struct match_run run;

	pthread_mutex_lock(&matches->lock);

	uint8_t *mark = mark_of(matches, piece->slice_number);

	for (size_t at = 0; !(*mark & MARK_TALLIED) && at < piece->text.length; at += sizeof(run)) {
		memcpy(&run, piece->text.data + at, sizeof(run));
		match_tally_add(tally_of(matches, piece->slice_number), run.place, run.count);
	}
	*mark |= MARK_TALLIED | (piece->matches ? MARK_HIT : MARK_EMPTY);
	pthread_mutex_unlock(&matches->lock);
	return true;
}

/* Picks up to @size uncounted slices, the nearest in one direction. Needs the lock. */
static bool pick_window(struct matches *matches, uint64_t slices, uint64_t size, bool backward,
			uint64_t window[2])
{
	const uint8_t *marks = mark_of(matches, slices) - slices;
	uint64_t at = MIN(matches->near + backward, slices), end;

	if (backward) {
		while (at && marks[at - 1] & MARK_COUNTED)
			at--;
		for (end = at; at && end - at < size && !(marks[at - 1] & MARK_COUNTED);)
			at--;
	} else {
		while (at < slices && marks[at] & MARK_COUNTED)
			at++;
		for (end = at; end < slices && end - at < size && !(marks[end] & MARK_COUNTED);)
			end++;
	}
	window[0] = at;
	window[1] = end;
	return at < end;
}

static uint64_t edge_of_slice(struct index *index, uint64_t slice, bool end)
{
	const struct node *node = index_node(index, 0, slice);
	const uint64_t ordinal = node->summary.first + (end ? node->summary.events : 0);

	index_release_node(index, node);
	return ordinal;
}

/* Called with the lock, which it drops meanwhile. */
static void count_window(struct matches *matches, const uint64_t window[2])
{
	pthread_mutex_unlock(&matches->lock);
	matches->scan.selection.from = edge_of_slice(matches->scan.index, window[0], false);
	matches->scan.selection.to = edge_of_slice(matches->scan.index, window[1] - 1, true);

	const bool finished = scan_run(&matches->scan);

	pthread_mutex_lock(&matches->lock);
	for (uint64_t slice = window[0]; finished && slice < window[1]; slice++) {
		uint8_t *mark = mark_of(matches, slice);

		*mark |= MARK_COUNTED | (*mark & MARK_HIT ? 0 : MARK_EMPTY);
		matches->counted_slices++;
	}
}

static void run_counter(struct job *job)
{
	struct matches *matches = CONTAINER_OF(job, struct matches, job);
	struct index *index = matches->scan.index;
	uint64_t size = FIRST_WINDOW_SLICES, window[2];

	if (scan_prepare_filter(index, &matches->scan.selection.filter, job))
		index_notify(index);
	pthread_mutex_lock(&matches->lock);
	while (!matches->job.cancelled && !matches->complete) {
		const struct index_progress progress = index_progress(index);
		const bool backward = matches->backward;

		if (!matches->counting && !matches->wanted) {
			pthread_cond_wait(&matches->has_work, &matches->lock);
			continue;
		}
		matches->wanted = false;
		matches->backward = !backward;
		if (pick_window(matches, progress.slices, size, backward, window) ||
		    pick_window(matches, progress.slices, size, !backward, window)) {
			count_window(matches, window);
			size = MIN(size * 2, MOST_WINDOW_SLICES);
		} else if (progress.complete) {
			matches->complete = true;
		} else {
			pthread_mutex_unlock(&matches->lock);
			index_wait(index, progress.slices + MOST_WINDOW_SLICES, WAIT_MILLISECONDS);
			pthread_mutex_lock(&matches->lock);
		}
	}
	pthread_mutex_unlock(&matches->lock);
	index_notify(index);
}

/* A pattern or an expression may test a task's name, which a later edition can tell. */
static bool tasks_keep_their_names(const struct catalog *old, const struct catalog *new)
{
	bool same = old->task_count <= new->task_count;

	for (uint32_t task = 0; same && task < old->task_count; task++)
		same = catalog_task(old, task)->comm == catalog_task(new, task)->comm;
	return same;
}

/* Whether the settled slices of @earlier are also those of @matches, and have the same matches. */
static bool can_inherit(const struct matches *matches, const struct matches *earlier)
{
	const struct filter *old = &earlier->scan.selection.filter;
	const struct filter *new = &matches->scan.selection.filter;

	return earlier->settled_slices &&
	       earlier->settled_slices <=
		       index_shared_slices(matches->scan.index, earlier->scan.index) &&
	       !filter_needs_whole_index(new) && old->bounded == new->bounded &&
	       old->from == new->from &&
	       old->to == new->to &&tasks_keep_their_names(earlier->scan.set->catalog,
							   matches->scan.set->catalog);
}

static void inherit(struct matches *matches, struct matches *earlier)
{
	pthread_mutex_lock(&earlier->lock);
	for (uint64_t slice = 0; slice < earlier->settled_slices; slice++) {
		*mark_of(matches, slice) = *mark_of(earlier, slice);
		matches->counted_slices += *mark_of(matches, slice) & MARK_COUNTED;
	}
	match_tally_copy(&matches->settled, &earlier->settled);
	pthread_mutex_unlock(&earlier->lock);
	matches->settled_slices = MAX(matches->settled_slices, earlier->settled_slices);
}

/* Events tend to come about as late as they did the last time that the index was extended. */
static uint64_t count_settled_slices(struct index *index, const struct matches *earlier)
{
	const uint64_t slices = index_progress(index).slices;

	return earlier && index_reused_events(index)
		       ? index_shared_slices(index, earlier->scan.index)
		       : slices - (slices + UNSETTLED_SHARE - 1) / UNSETTLED_SHARE;
}

struct matches *matches_start(struct index *index, const struct filter *filter, bool count_all,
			      uint64_t near, struct matches *earlier)
{
	struct matches *matches = xcalloc(1, sizeof(*matches));
	const uint64_t slice = index_locate(index, KEY_ORDINAL, (int64_t)near);

	matches->scan = (struct scan){ .set = index_set(index),
				       .index = index,
				       .selection.filter = *filter,
				       .thinning = THINNING_TO_MATCHES,
				       .job = &matches->job,
				       .prepare = list_runs,
				       .deliver = count_piece };
	matches->matcher = matcher_new(filter, index_set(index), index);
	matches->counting = count_all;
	matches->near = slice == SLICE_NONE ? 0 : slice;
	matches->settled_slices = count_settled_slices(index, earlier);
	if (earlier && can_inherit(matches, earlier))
		inherit(matches, earlier);
	pthread_mutex_init(&matches->lock, NULL);
	pthread_cond_init(&matches->has_work, NULL);
	matches->job.run = run_counter;
	job_start(&matches->job);
	return matches;
}

void matches_free(struct matches *matches)
{
	if (!matches)
		return;
	pthread_mutex_lock(&matches->lock);
	matches->job.cancelled = true;
	pthread_cond_signal(&matches->has_work);
	pthread_mutex_unlock(&matches->lock);
	job_cancel(&matches->job);
	pthread_mutex_destroy(&matches->lock);
	pthread_cond_destroy(&matches->has_work);
	matcher_free(matches->matcher);
	for (size_t i = 0; i < SELECTIONS_KEPT; i++)
		free(matches->kept[i].selected.items);
	match_tally_free(&matches->settled);
	match_tally_free(&matches->recent);
	free(matches->marks.items);
	free(matches);
}

void matches_count_all(struct matches *matches)
{
	pthread_mutex_lock(&matches->lock);
	matches->counting = !matches->stopped;
	pthread_cond_signal(&matches->has_work);
	pthread_mutex_unlock(&matches->lock);
}

void matches_stop_counting(struct matches *matches)
{
	pthread_mutex_lock(&matches->lock);
	matches->counting = false;
	matches->stopped = true;
	pthread_mutex_unlock(&matches->lock);
}

struct match_status matches_status(struct matches *matches)
{
	const struct index_progress progress = index_progress(matches->scan.index);

	pthread_mutex_lock(&matches->lock);

	const struct match_status status = {
		.count = matches->settled.count + matches->recent.count,
		.percent = (uint32_t)MIN(
			matches->counted_slices * progress.percent / MAX(progress.slices, 1), 99),
		.complete = matches->complete,
		.running = matches->counting && !matches->complete,
	};

	pthread_mutex_unlock(&matches->lock);
	return status;
}

uint64_t matches_of_task(struct matches *matches, uint32_t task)
{
	pthread_mutex_lock(&matches->lock);

	const uint64_t count = match_tally_of_task(&matches->settled, task) +
			       match_tally_of_task(&matches->recent, task);

	pthread_mutex_unlock(&matches->lock);
	return count;
}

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

void matches_visit_places(struct matches *matches,
			  void (*visit)(void *context, const struct match_place *place),
			  void *context)
{
	pthread_mutex_lock(&matches->lock);
	for (size_t i = 0; i < matches->settled.places.count; i++)
		visit(context, &matches->settled.places.items[i]);
	for (size_t i = 0; i < matches->recent.places.count; i++)
		visit(context, &matches->recent.places.items[i]);
	pthread_mutex_unlock(&matches->lock);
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
