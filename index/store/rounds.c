/*
 * Each thread takes a round of slices through five stages:
 *
 *   1. merge   the streams' events              one round at a time, in order
 *   2. skim    them for tasks and their states  likewise
 *   3. nest    the calls within each slice      any number of rounds at once
 *   4. stitch  those to the stacks              one round at a time, in order
 *   5. store   the slices' nodes                likewise
 *
 * Stages 2 and 4 share the tracker. A thread that waits for its turn decodes ahead. In place of
 * stages 2 to 5, a round is tracked whole if its events will be shown or the trace has no clock.
 */
#include "index/store/rounds.h"

#include "index/decode/nesting.h"

#define ROUND_SLICES 8 /* of the least size */
#define ROUND_BYTES (8 << 20)
/* Enough to keep the tracker busy. Further cores decode. */
#define ROUNDS_AT_ONCE 3
/*
 * Slices grow until what their nodes repeat is a small part of them. Tests ask for tiny ones, to
 * get many.
 */
#define TRACE_BYTES_PER_NODE_BYTE 80
#define MOST_GROWTH 16
#define RECORD_HEADER_BYTES 16
#define LEAST_EVENTS_TO_GROW 1024

/* One thread's, which uses it for round after round. */
struct round {
	struct job job;
	struct rounds *all;
	uint64_t number;
	struct slice slices[ROUND_SLICES];
	struct nesting nestings[ROUND_SLICES];
	struct node_draft nodes[ROUND_SLICES];
	size_t count, slice_events;
	uint64_t node_bytes, trace_bytes;
	struct merge_place checkpoint; /* before its first slice, if one is due there */
	struct nest_finder finder;
};

struct rounds {
	struct builder *builder;
	struct read_ahead *ahead;
	struct round rounds[ROUNDS_AT_ONCE];
	uint32_t threads;
	/* By a round's number. Each follows from an earlier round, on any machine alike. */
	size_t slice_events[ROUNDS_AT_ONCE];
	_Atomic uint64_t merged, skimmed, stitched,
		stored;		  /* how many rounds are past that stage */
	pthread_mutex_t tracking; /* over the tracker */
	pthread_mutex_t
		storing; /* over the builder's nodes, from which the tracker recalls tasks */
	struct task_source locked_past;
};

static uint32_t round_threads(void)
{
	return MIN(pool_width(), ROUNDS_AT_ONCE);
}

uint32_t rounds_read_ahead_threads(void)
{
	return pool_width() - MAX(round_threads() - 1, 1);
}

static void wait_for_turn(const struct round *round, const _Atomic uint64_t *stage)
{
	read_ahead_help(round->all->ahead, stage, round->number);
}

static void end_turn(const struct round *round, _Atomic uint64_t *stage)
{
	*stage = round->number + 1;
	read_ahead_nudge(round->all->ahead);
}

static void empty_round(struct round *round)
{
	for (size_t i = 0; i < ROUND_SLICES; i++) {
		slice_free(&round->slices[i]);
		nesting_free(&round->nestings[i]);
		node_draft_free(&round->nodes[i]);
	}
	text_free(&round->checkpoint.streams);
}

/* The first rounds are short, since the first screen waits for them. */
static void merge_round(struct round *round)
{
	struct builder *builder = round->all->builder;
	const size_t wanted =
		(size_t)builder->pass.base_events * MIN(round->number / 2 + 1, ROUND_SLICES);
	const size_t slice_events = round->all->slice_events[round->number % ROUNDS_AT_ONCE];
	size_t events = 0, bytes = 0;

	/* Otherwise each place would keep room for the largest slice that it ever had. */
	if (slice_events != round->slice_events)
		empty_round(round);
	round->slice_events = slice_events;
	round->node_bytes = round->trace_bytes = 0;
	checkpointer_mark(&builder->checkpointer, builder->build->tree, &builder->pass,
			  &round->checkpoint);
	for (round->count = 0;
	     round->count < ROUND_SLICES && events < wanted && bytes < ROUND_BYTES;
	     round->count++) {
		struct slice *slice = &round->slices[round->count];

		if (builder->build->job.cancelled ||
		    !pass_merge(&builder->pass, slice_events, slice,
				&round->nodes[round->count].extents))
			break;
		events += slice->events.count;
		bytes += slice->blocks.bytes;
	}
	builder->checkpointer.merged += events;
}

/* Roughly, from a sample. */
static size_t bytes_in_trace(const struct slice *slice)
{
	size_t bytes = slice->events.count * RECORD_HEADER_BYTES;

	for (size_t at = 0; at < slice->events.count; at += 64)
		bytes += (size_t)slice->events.items[at].size * 64;
	return bytes;
}

static void store_slice(struct round *round, size_t i)
{
	round->trace_bytes += bytes_in_trace(&round->slices[i]);
	pthread_mutex_lock(&round->all->storing);
	round->node_bytes +=
		builder_add_slice(round->all->builder, &round->slices[i], &round->nodes[i]);
	pthread_mutex_unlock(&round->all->storing);
}

static void recall_task(struct task_source *source, struct task_track *track)
{
	struct rounds *all = CONTAINER_OF(source, struct rounds, locked_past);
	struct task_source *past = &all->builder->past.source;

	pthread_mutex_lock(&all->storing);
	past->recall(past, track);
	pthread_mutex_unlock(&all->storing);
}

static void plan_slices(const struct round *round)
{
	const size_t base = round->all->builder->pass.base_events;
	const uint64_t fitting = round->slice_events * round->node_bytes *
				 TRACE_BYTES_PER_NODE_BYTE / (round->trace_bytes + 1);

	if (base >= LEAST_EVENTS_TO_GROW)
		round->all->slice_events[round->number % ROUNDS_AT_ONCE] =
			MIN(fitting / base + 1, MOST_GROWTH) * base;
}

/* Every round before this one must have been stored. */
static void track_whole(struct round *round)
{
	struct builder *builder = round->all->builder;
	struct tracker *tracker = &builder->pass.tracker;

	for (size_t i = 0; i < round->count; i++) {
		pass_track(&builder->pass, &round->slices[i], &round->nodes[i].extents,
			   &round->nodes[i].summary);
		store_slice(round, i);
		if (trace_state_is_crowded(&tracker->state, tracker->last_tasks))
			trace_state_forget(&tracker->state);
	}
}

/* Returns false if it tracked and stored the round instead. */
static bool skim_round(struct round *round)
{
	struct rounds *all = round->all;
	struct pass *pass = &all->builder->pass;
	struct tracker *tracker = &pass->tracker;

	read_ahead_help_lock(all->ahead, &all->tracking);

	const bool nests = tracker_can_skim(tracker) && !all->builder->is_offering;
	const bool is_crowded = trace_state_is_crowded(&tracker->state, tracker->last_tasks);

	/* These need the stacks as they are after the round before. */
	if (!nests || is_crowded || round->checkpoint.streams.length) {
		pthread_mutex_unlock(&all->tracking);
		wait_for_turn(round, &all->stored);
		pthread_mutex_lock(&all->tracking);
	}
	if (is_crowded)
		trace_state_forget(&tracker->state);
	if (round->checkpoint.streams.length)
		builder_write_checkpoint(all->builder, &round->checkpoint);
	for (size_t i = 0; nests && i < round->count; i++)
		pass_skim(pass, &round->slices[i], &round->nodes[i].extents, &round->nestings[i],
			  &round->nodes[i].summary);
	if (!nests)
		track_whole(round);
	pthread_mutex_unlock(&all->tracking);
	return nests;
}

static void finish_skimmed(struct round *round)
{
	struct rounds *all = round->all;

	for (size_t i = 0; i < round->count; i++)
		nesting_find(&round->nestings[i], &round->slices[i], &round->finder);

	wait_for_turn(round, &all->stitched);
	read_ahead_help_lock(all->ahead, &all->tracking);
	for (size_t i = 0; i < round->count; i++)
		tracker_stitch(&all->builder->pass.tracker, &round->slices[i], &round->nestings[i],
			       &round->nodes[i].summary);
	pthread_mutex_unlock(&all->tracking);
	end_turn(round, &all->stitched);

	wait_for_turn(round, &all->stored);
	for (size_t i = 0; i < round->count; i++)
		store_slice(round, i);
}

static void merge_in_turn(struct round *round)
{
	wait_for_turn(round, &round->all->merged);
	merge_round(round);
	end_turn(round, &round->all->merged);
}

/* Returns false if @round is empty, and so the last. */
static bool track_in_turn(struct round *round)
{
	const size_t count = round->count;

	wait_for_turn(round, &round->all->skimmed);

	const bool nests = skim_round(round);

	end_turn(round, &round->all->skimmed);
	if (nests)
		finish_skimmed(round);
	else
		end_turn(round, &round->all->stitched);
	plan_slices(round);
	for (size_t i = 0; i < count; i++)
		slice_clear(&round->slices[i]);
	end_turn(round, &round->all->stored);
	return count;
}

/* Takes every so many rounds through all stages, so that events stay in one core's cache. */
static void take_rounds(struct job *job)
{
	struct round *round = CONTAINER_OF(job, struct round, job);

	for (bool more = true; more; round->number += round->all->threads) {
		merge_in_turn(round);
		more = track_in_turn(round);
	}
}

static void run_by_rounds(struct rounds *all)
{
	for (uint32_t i = 1; i < all->threads; i++) {
		all->rounds[i].job.run = take_rounds;
		job_start(&all->rounds[i].job);
	}
	take_rounds(&all->rounds[0].job);
}

static void track_every_round(struct job *job)
{
	struct rounds *all = CONTAINER_OF(job, struct round, job)->all;
	uint64_t number = 0;

	do
		read_ahead_help(all->ahead, &all->merged, number + 1);
	while (track_in_turn(&all->rounds[number++ % 2]));
}

/*
 * What is kept of thousands of streams and tasks outweighs a round's events. So one thread merges
 * every round and another tracks them, and each keeps its own in its cache.
 */
static void run_by_stages(struct rounds *all)
{
	all->rounds[1].job.run = track_every_round;
	job_start(&all->rounds[1].job);
	for (uint64_t number = 0;; number++) {
		struct round *round = &all->rounds[number % 2];

		read_ahead_help(all->ahead, &all->stored, number - (number > 0));
		round->number = number;
		merge_in_turn(round);
		if (!round->count)
			return;
	}
}

void rounds_run(struct builder *builder)
{
	struct rounds *all = xcalloc(1, sizeof(*all));

	all->builder = builder;
	all->ahead = builder->pass.merger.ahead;
	all->threads = round_threads();
	pthread_mutex_init(&all->tracking, NULL);
	pthread_mutex_init(&all->storing, NULL);
	all->locked_past.recall = recall_task;
	builder->pass.tracker.state.source = &all->locked_past;
	for (uint32_t i = 0; i < ROUNDS_AT_ONCE; i++) {
		all->slice_events[i] = builder->pass.base_events;
		all->rounds[i].all = all;
		all->rounds[i].number = i;
	}
	if (all->threads > 1 && builder->pass.merger.lets_rest)
		run_by_stages(all);
	else
		run_by_rounds(all);
	for (uint32_t i = 0; i < ROUNDS_AT_ONCE; i++)
		job_finish(&all->rounds[i].job);
	for (uint32_t i = 0; i < ROUNDS_AT_ONCE; i++) {
		empty_round(&all->rounds[i]);
		nest_finder_free(&all->rounds[i].finder);
	}
	builder->pass.tracker.state.source = &builder->past.source;
	pthread_mutex_destroy(&all->storing);
	pthread_mutex_destroy(&all->tracking);
	free(all);
}
