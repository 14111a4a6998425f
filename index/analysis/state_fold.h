/*
 * The state of an API before any event: the loader's model, folded over the calls. A long fold
 * leaves checkpoints in the cache, so that the next need only start from the nearest.
 */
#pragma once

#include "index/store/index.h"
#include "lib/job.h"
#include "loaders/api_state.h"

/* For one thread at a time. */
struct state_fold;

/* An error if none of the traces has calls whose effects are known; else NULL. */
struct error *state_check_traces(const struct trace_set *set);

/* Reads nothing yet. @index must outlast it. */
struct state_fold *state_fold_open(struct index *index);

/* Keeps new checkpoints in the cache, if it can. Closing does it too. */
void state_fold_save(struct state_fold *fold);

/* @fold may be NULL. */
void state_fold_close(struct state_fold *fold);

struct index *state_fold_index(const struct state_fold *fold);

/* As of the last move. Valid until the next. */
struct api_state *state_fold_state(struct state_fold *fold);

/* The event that it stands before, or NULL. Valid until the next move. */
const struct event *state_fold_event(struct state_fold *fold);

/*
 * Moves to just before the indexed event at @ordinal. Stops early, with no error, if @job (which
 * may be NULL) is cancelled. Fails if the state outgrows LIMIT_STATE_BYTES or calls are unreadable.
 */
struct error *state_fold_seek(struct state_fold *fold, uint64_t ordinal, struct job *job);

/* Sees each call after it is applied, with what it touched. Returns false to stop after it. */
struct state_observer {
	bool (*observe)(struct state_observer *observer, struct api_state *state);
};

/* Goes on from where it stands up to @end, or to the end of the index. Otherwise as above. */
struct error *state_fold_observe(struct state_fold *fold, uint64_t end,
				 struct state_observer *observer, struct job *job);
