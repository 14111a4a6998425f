/* Counts the matches in the background. */
#include "index/select/matches_private.h"

#define FIRST_WINDOW_SLICES 16
#define MOST_WINDOW_SLICES 512
#define RECENT_PLACES 256
#define WAIT_MILLISECONDS 20
/* Until an index has been extended once, this share of it is expected to be built again then. */
#define UNSETTLED_SHARE 8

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
static bool tasks_keep_their_names(const struct catalog *then, const struct catalog *now)
{
	bool same = then->task_count <= now->task_count;

	for (uint32_t task = 0; same && task < then->task_count; task++)
		same = catalog_task(then, task)->comm == catalog_task(now, task)->comm;
	return same;
}

/* Whether the settled slices of @earlier are also those of @matches, and have the same matches. */
static bool can_inherit(const struct matches *matches, const struct matches *earlier)
{
	const struct filter *then = &earlier->scan.selection.filter;
	const struct filter *now = &matches->scan.selection.filter;

	return earlier->settled_slices &&
	       earlier->settled_slices <=
		       index_shared_slices(matches->scan.index, earlier->scan.index) &&
	       !filter_needs_whole_index(now) && then->bounded == now->bounded &&
	       then->from == now->from && then->to == now->to &&
	       tasks_keep_their_names(earlier->scan.set->catalog, matches->scan.set->catalog);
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
