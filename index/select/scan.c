#include "index/select/scan.h"

#include "index/store/decoder.h"

/* A worker takes a run of slices, so that its streams and their chunks carry on. */
#define RUN_SLICES 8
#define RUN_EVENTS 32768
/* A compressed chunk at the edge of a run is often unpacked twice, so few workers take double. */
#define FEW_WORKERS 4
#define MOST_RUN_SLICES (2 * RUN_SLICES)
#define WAIT_MILLISECONDS 10
/* Each worker holds a decoder and a run of slices, so memory bounds how many there are. */
#define LEAST_WORKERS 2
#define MOST_WORKERS 16
#define WORKERS_BYTES (64 << 20)

struct slot {
	struct piece piece;
	struct scanning *scanning;
	struct slice slice; /* used if the scan keeps events */
	ARRAY(uint8_t) selected;
	ARRAY(struct cut_step) steps;
	bool done;
};

struct scanning {
	struct scan *scan;
	atomic_bool stopped;

	pthread_mutex_t source_lock; /* guards these three */
	uint64_t next_slice, next_ticket;
	bool exhausted;

	pthread_mutex_t tracker_lock; /* guards the tracker of a pass */

	pthread_mutex_t lock; /* guards these, and each slot's `done` */
	pthread_cond_t has_room;
	uint64_t delivered;
	bool delivering;

	struct slot *slots;
	uint32_t slot_count, run_slices, run_events;
};

struct worker {
	struct scanning *scanning;
	struct decoder decoder;
	struct matcher *matcher;
	struct thinner *thinner;
	struct slice slice;
	bool is_inside[MOST_RUN_SLICES]; /* the slice lies wholly in the range */
	uint64_t run[MOST_RUN_SLICES], first_ticket, run_events;
	uint64_t last_start; /* the first ordinal of the last slice of the run */
	uint32_t run_length;
};

static bool should_stop(struct scanning *scanning)
{
	return scanning->stopped || job_cancelled(scanning->scan->job);
}

static void stop(struct scanning *scanning)
{
	pthread_mutex_lock(&scanning->lock);
	scanning->stopped = true;
	pthread_cond_broadcast(&scanning->has_room);
	pthread_mutex_unlock(&scanning->lock);
}

/* Returns NULL if the scan stops first. */
static struct slot *wait_for_slot(struct scanning *scanning, uint64_t ticket)
{
	pthread_mutex_lock(&scanning->lock);
	while (!scanning->stopped && ticket >= scanning->delivered + scanning->slot_count)
		pthread_cond_wait(&scanning->has_room, &scanning->lock);
	pthread_mutex_unlock(&scanning->lock);
	return should_stop(scanning) ? NULL : &scanning->slots[ticket % scanning->slot_count];
}

bool scan_await_turn(struct piece *piece)
{
	const struct slot *slot = CONTAINER_OF(piece, struct slot, piece);
	struct scanning *scanning = slot->scanning;

	pthread_mutex_lock(&scanning->lock);
	while (!scanning->stopped &&
	       slot != &scanning->slots[scanning->delivered % scanning->slot_count])
		pthread_cond_wait(&scanning->has_room, &scanning->lock);
	pthread_mutex_unlock(&scanning->lock);
	return !scanning->stopped;
}

/* Whoever completes the oldest piece delivers it, and all that are ready after it. */
static void complete(struct scanning *scanning, struct slot *slot)
{
	pthread_mutex_lock(&scanning->lock);
	slot->done = true;
	while (!scanning->delivering && !scanning->stopped) {
		struct slot *oldest = &scanning->slots[scanning->delivered % scanning->slot_count];

		if (!oldest->done)
			break;
		scanning->delivering = true;
		pthread_mutex_unlock(&scanning->lock);

		const bool go_on = scanning->scan->deliver(scanning->scan, &oldest->piece);

		slice_clear(&oldest->slice);
		pthread_mutex_lock(&scanning->lock);
		if (!go_on)
			scanning->stopped = true;
		scanning->delivering = oldest->done = false;
		scanning->delivered++;
		pthread_cond_broadcast(&scanning->has_room);
	}
	pthread_mutex_unlock(&scanning->lock);
}

static void keep_steps(struct slot *slot, const struct cut_slice *cut)
{
	ARRAY_RESERVE(&slot->steps, cut->steps.count);
	if (cut->steps.count)
		memcpy(slot->steps.items, cut->steps.items,
		       cut->steps.count * sizeof(struct cut_step));
	slot->piece.steps = slot->steps.items;
	slot->piece.step_count = cut->steps.count;
}

static void narrow_piece(struct scan *scan, struct slot *slot, bool has_selected)
{
	struct piece *piece = &slot->piece;

	ARRAY_RESERVE(&slot->selected, piece->slice->events.count);
	if (!has_selected)
		memset(slot->selected.items, 1, piece->slice->events.count);
	piece->selected = slot->selected.items;
	scan->narrow(scan, piece, slot->selected.items);
	piece->matches = 0;
	for (size_t at = piece->begin; at < piece->end; at++)
		piece->matches += piece->selected[at];
}

static void prepare_piece(struct worker *worker, struct slot *slot, const struct slice *slice,
			  uint64_t number, uint64_t to)
{
	struct scan *scan = worker->scanning->scan;
	struct piece *piece = &slot->piece;
	const uint64_t end = slice->first + slice->events.count;

	piece->slice = slice;
	piece->slice_number = number;
	piece->begin = CLAMP(scan->selection.from, slice->first, end) - slice->first;
	piece->end = CLAMP(to, slice->first + piece->begin, end) - slice->first;
	piece->matches = piece->end - piece->begin;
	piece->text.length = 0;
	piece->next = piece->begin;
	slot->scanning = worker->scanning;
	if (worker->matcher) {
		ARRAY_RESERVE(&slot->selected, slice->events.count);
		piece->selected = slot->selected.items;
		piece->matches = matcher_select(worker->matcher, slice, piece->begin, piece->end,
						slot->selected.items);
		if (matcher_cutter(worker->matcher))
			keep_steps(slot, cutter_apply(matcher_cutter(worker->matcher), slice));
	}
	if (scan->narrow && piece->matches)
		narrow_piece(scan, slot, worker->matcher);
	if (scan->prepare)
		scan->prepare(scan, piece);
	if (!scan->keep_events)
		piece->slice = NULL;
}

static void process(struct worker *worker, struct slot *slot, const struct slice *slice,
		    uint64_t number, uint64_t to)
{
	slot->piece.is_thin = false;
	prepare_piece(worker, slot, slice, number, to);
	complete(worker->scanning, slot);
}

/* Returns false if the whole slice is needed after all. */
static bool process_thin(struct worker *worker, struct slot *slot, struct slice *slice,
			 uint64_t number)
{
	const _Atomic uint32_t *deepest = worker->scanning->scan->deepest;

	if (!worker->thinner ||
	    !thinner_read(worker->thinner, number, deepest ? *deepest : 0, slice))
		return false;
	slot->piece.is_thin = true;
	prepare_piece(worker, slot, slice, number, ORDINAL_NONE);
	if (!slot->piece.is_thin) {
		thinner_refuse(worker->thinner);
		return false;
	}
	complete(worker->scanning, slot);
	return true;
}

static struct slice *slice_for(struct worker *worker, struct slot *slot)
{
	return worker->scanning->scan->keep_events ? &slot->slice : &worker->slice;
}

/* How many events of @slice come before the first that is later than @time. */
static size_t count_until(const struct slice *slice, int64_t time)
{
	size_t at = time == INT64_MAX ? slice->events.count : 0;

	while (at < slice->events.count && slice->events.items[at].time <= time)
		at++;
	return at;
}

/* One worker merges a slice while another tracks the one before. */
static bool step_through_pass(struct worker *worker)
{
	struct scanning *scanning = worker->scanning;
	const struct scan *scan = scanning->scan;

	pthread_mutex_lock(&scanning->source_lock);

	const uint64_t ticket = scanning->next_ticket++;
	struct slot *slot = scanning->exhausted ? NULL : wait_for_slot(scanning, ticket);
	struct slice *slice = slot ? slice_for(worker, slot) : NULL;

	if (!slice || !pass_merge(scan->pass, scan->pass->base_events, slice, NULL)) {
		scanning->exhausted = true;
		pthread_mutex_unlock(&scanning->source_lock);
		return false;
	}

	const size_t count = count_until(slice, scan->last_time);

	scanning->exhausted = count < slice->events.count;
	/* Taken before the next slice can be merged, so that slices are tracked in order. */
	pthread_mutex_lock(&scanning->tracker_lock);
	pthread_mutex_unlock(&scanning->source_lock);
	pass_track(scan->pass, slice, NULL, NULL);
	pthread_mutex_unlock(&scanning->tracker_lock);
	process(worker, slot, slice, ticket, slice->first + count);
	return true;
}

static enum walk_step claim_slice(void *context, const struct visit *visit)
{
	struct worker *worker = context;
	struct scanning *scanning = worker->scanning;
	struct scan *scan = scanning->scan;
	const struct summary *summary = visit->summary;

	if (summary->first >= scan->selection.to) {
		scanning->exhausted = true;
		return WALK_STOP;
	}
	if (summary->first + summary->events <= scan->selection.from ||
	    (scan->wants && !scan->wants(scan, visit)) ||
	    (worker->matcher && !scan->every_slice && !matcher_may_select(worker->matcher, visit)))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;
	worker->is_inside[worker->run_length] =
		summary->first >= scan->selection.from &&
		summary->first + summary->events <= scan->selection.to;
	worker->run[worker->run_length++] = visit->slice;
	worker->run_events += summary->events;
	worker->last_start = summary->first;
	return worker->run_length == scanning->run_slices ||
			       worker->run_events >= scanning->run_events
		       ? WALK_STOP
		       : WALK_OVER;
}

static void claim_run(struct worker *worker)
{
	struct scanning *scanning = worker->scanning;
	struct index *index = scanning->scan->index;

	worker->run_length = 0;
	worker->run_events = 0;
	pthread_mutex_lock(&scanning->source_lock);
	while (!worker->run_length && !scanning->exhausted && !should_stop(scanning)) {
		const struct index_progress progress =
			index_wait(index, scanning->next_slice, WAIT_MILLISECONDS);
		const uint64_t last = index_walk(index, scanning->next_slice, progress.slices,
						 false, claim_slice, worker);

		scanning->next_slice =
			last == SLICE_NONE ? MAX(progress.slices, scanning->next_slice) : last + 1;
		if (last == SLICE_NONE &&
		    (progress.complete || progress.events >= scanning->scan->selection.to))
			scanning->exhausted = true;
	}
	worker->first_ticket = scanning->next_ticket;
	scanning->next_ticket += worker->run_length;
	pthread_mutex_unlock(&scanning->source_lock);
}

static void show_progress(const struct scan *scan, uint64_t ordinal)
{
	const struct index_progress progress = index_progress(scan->index);
	const uint64_t from = scan->selection.from, to = MIN(scan->selection.to, progress.events);

	if (ordinal > from && to > from)
		scan->job->percent =
			(uint32_t)MIN((ordinal - from) * progress.percent / (to - from), 99);
}

static bool step_through_index(struct worker *worker)
{
	const struct scan *scan = worker->scanning->scan;

	claim_run(worker);
	if (scan->job && worker->run_length)
		show_progress(scan, worker->last_start);
	for (uint32_t i = 0; i < worker->run_length; i++) {
		struct slot *slot = wait_for_slot(worker->scanning, worker->first_ticket + i);

		if (!slot)
			return false;

		/*
		 * Finding the start has often decoded the first piece, which is delivered at once.
		 */
		const struct slice *found =
			worker->first_ticket + i ? NULL
						 : index_slice_at_hand(scan->index, worker->run[i]);
		struct slice *own = slice_for(worker, slot);

		if (!found && worker->is_inside[i] &&
		    process_thin(worker, slot, own, worker->run[i]))
			continue;
		if (!found)
			decoder_read(&worker->decoder, worker->run[i], own);
		process(worker, slot, found ? found : own, worker->run[i], scan->selection.to);
		index_release_slice(scan->index, found);
	}
	return worker->run_length;
}

static bool step(struct worker *worker)
{
	const bool more = worker->scanning->scan->index ? step_through_index(worker)
							: step_through_pass(worker);

	/* Others may be waiting for a piece that will now never come. */
	if (should_stop(worker->scanning))
		stop(worker->scanning);
	return more && !worker->scanning->stopped;
}

static void worker_init(struct worker *worker, struct scanning *scanning)
{
	const struct scan *scan = scanning->scan;

	*worker = (struct worker){ .scanning = scanning };
	if (scan->index) {
		decoder_init(&worker->decoder, scan->index);
		worker->thinner = thinner_new(scan->thinning, &scan->selection.filter, scan->index);
	}
	if (!filter_selects_all(&scan->selection.filter))
		worker->matcher = matcher_new(&scan->selection.filter, scan->set, scan->index);
}

static void worker_free(struct worker *worker)
{
	if (worker->scanning->scan->index)
		decoder_free(&worker->decoder);
	matcher_free(worker->matcher);
	thinner_free(worker->thinner);
	slice_free(&worker->slice);
}

struct scan_helper {
	struct job job;
	struct scanning *scanning;
};

static void run_helper(struct job *job)
{
	struct worker worker;

	worker_init(&worker, CONTAINER_OF(job, struct scan_helper, job)->scanning);
	while (step(&worker))
		continue;
	worker_free(&worker);
}

/* The first run is done alone: a short scan then wakes no thread and decodes nothing in vain. */
static void run_workers(struct scanning *scanning, uint32_t threads)
{
	struct scan_helper helpers[MOST_WORKERS];
	struct worker worker;
	uint32_t count = 0;

	worker_init(&worker, scanning);
	while (step(&worker)) {
		for (; count + 1 < threads; count++) {
			helpers[count] = (struct scan_helper){ { .run = run_helper }, scanning };
			job_offer(&helpers[count].job);
		}
	}
	while (count)
		job_cancel(&helpers[--count].job);
	worker_free(&worker);
}

static uint32_t count_workers(const struct scan *scan)
{
	const uint64_t fitting =
		scan->index ? WORKERS_BYTES / decoder_usual_bytes(scan->index) : MOST_WORKERS;

	return MIN(pool_width(), (uint32_t)CLAMP(fitting, LEAST_WORKERS, MOST_WORKERS));
}

/* Slices grow when many tasks are active at once, and each slot may hold one. */
static uint32_t count_slots(const struct scanning *scanning, uint32_t threads)
{
	const struct scan *scan = scanning->scan;

	if (!scan->index)
		return threads * 2;

	const uint64_t run = CLAMP(scanning->run_events / index_usual_slice_events(scan->index), 1,
				   scanning->run_slices);

	return (uint32_t)run * (threads + 1);
}

static bool run_prepared(struct scan *scan)
{
	const uint32_t threads = count_workers(scan);
	struct scanning scanning = { .scan = scan,
				     .run_slices = RUN_SLICES,
				     .run_events = RUN_EVENTS };

	/* Kept events take room, so then the runs are shorter. */
	if (scan->keep_events) {
		scanning.run_slices /= 2;
	} else if (threads <= FEW_WORKERS) {
		scanning.run_slices *= 2;
		scanning.run_events *= 2;
	}
	scanning.slot_count = count_slots(&scanning, threads);
	scanning.slots = xcalloc(scanning.slot_count, sizeof(*scanning.slots));
	pthread_mutex_init(&scanning.source_lock, NULL);
	pthread_mutex_init(&scanning.tracker_lock, NULL);
	pthread_mutex_init(&scanning.lock, NULL);
	pthread_cond_init(&scanning.has_room, NULL);
	run_workers(&scanning, threads);
	for (uint32_t i = 0; i < scanning.slot_count; i++) {
		text_free(&scanning.slots[i].piece.text);
		slice_free(&scanning.slots[i].slice);
		free(scanning.slots[i].selected.items);
		free(scanning.slots[i].steps.items);
	}
	free(scanning.slots);
	pthread_mutex_destroy(&scanning.source_lock);
	pthread_mutex_destroy(&scanning.tracker_lock);
	pthread_mutex_destroy(&scanning.lock);
	pthread_cond_destroy(&scanning.has_room);
	return !job_cancelled(scan->job);
}

struct sighting_scan {
	struct scan scan;
	struct sightings *sightings;
};

static bool may_hold_sightings(struct scan *scan, const struct visit *visit)
{
	return name_filters_meet(&CONTAINER_OF(scan, struct sighting_scan, scan)->sightings->names,
				 &visit->summary->names);
}

static void note_sightings(struct scan *scan, struct piece *piece)
{
	sightings_note(CONTAINER_OF(scan, struct sighting_scan, scan)->sightings, piece->slice,
		       &piece->text);
}

static bool add_sightings(struct scan *scan, struct piece *piece)
{
	sightings_add(CONTAINER_OF(scan, struct sighting_scan, scan)->sightings, &piece->text);
	return true;
}

/* Jobs that start together each do this, so that any of them can be cancelled alone. */
static bool find_sightings(struct index *index, struct cuts *cuts, struct job *job)
{
	struct sighting_scan search = {
		.scan = { .set = index_set(index),
			  .index = index,
			  .selection = SELECTION_ALL,
			  .job = job,
			  .wants = may_hold_sightings,
			  .prepare = note_sightings,
			  .deliver = add_sightings },
		.sightings =
			sightings_new(&cuts->functions[CUT_CALLERS], index_set(index)->catalog),
	};
	struct sightings *none = NULL;
	const bool finished = run_prepared(&search.scan);

	if (!finished || !atomic_compare_exchange_strong(&cuts->sightings, &none, search.sightings))
		sightings_free(search.sightings);
	return finished;
}

bool scan_prepare_filter(struct index *index, const struct filter *filter, struct job *job)
{
	if (filter_needs_whole_index(filter) && !wait_for_index(index, job))
		return false;
	return !cuts_lack_sightings(filter->cuts) || find_sightings(index, filter->cuts, job);
}

bool scan_run(struct scan *scan)
{
	return (!scan->index ||
		scan_prepare_filter(scan->index, &scan->selection.filter, scan->job)) &&
	       run_prepared(scan);
}

bool wait_for_index(struct index *index, struct job *job)
{
	while (!index_wait(index, UINT64_MAX, WAIT_MILLISECONDS).complete) {
		if (job_cancelled(job))
			return false;
	}
	return true;
}

bool selection_times(struct index *index, const struct selection *selection, int64_t *start,
		     int64_t *end)
{
	const struct index_progress progress = index_progress(index);
	const uint64_t from = selection->from, to = MIN(selection->to, progress.events);

	*start = *end = 0;
	if (from >= progress.events || !to || from > to ||
	    (from == to && !(selection->has_start && selection->has_end)))
		return false;
	*start =
		selection->has_start ? MAX(selection->start, progress.start) : time_at(index, from);
	*end = selection->has_end ? MIN(selection->end, progress.reach) : time_at(index, to - 1);
	return from < to || *start <= *end;
}
