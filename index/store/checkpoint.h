/*
 * A checkpoint holds all that the first pass needs to go on from the start of a slice, in a later
 * run: after an interruption, or on a trace that has grown. Private to the index.
 */
#pragma once

#include "index/decode/name_totals.h"
#include "index/decode/pass.h"
#include "index/store/tree.h"

/* Where the merge stands between two slices. Zero is none. */
struct merge_place {
	struct text streams; /* a table of each stream's feed_mark(), by its id in the tree */
	int64_t next_time;   /* of the event that comes next */
	bool meets_damage;   /* some stream stands at a damaged place */
};

/* Decides where the first pass makes checkpoints. Zero is right to start with. */
struct checkpointer {
	/* The merging thread's. */
	uint64_t merged, marked; /* events in all, and at the last checkpoint */
	/* The tracking thread's. */
	_Atomic uint64_t last_bytes; /* of the last checkpoint, and of the root before it */
	bool follows_damage, follows_entry;
	uint64_t cpu_count, first_tasks; /* the latter is a hash of who first ran on those CPUs */
};

/* Before a round is merged: fills @place if a checkpoint is due there, and else empties it. */
void checkpointer_mark(struct checkpointer *checkpointer, const struct tree *tree,
		       const struct pass *pass, struct merge_place *place);

/* Notes a slice that has been tracked, and its @summary. */
void checkpointer_note(struct checkpointer *checkpointer, const struct slice *slice,
		       const struct summary *summary);

/* Once the tracker and @tree have come to @place, adds that checkpoint to the tree. */
void checkpointer_write(struct checkpointer *checkpointer, struct tree *tree,
			const struct tracker *tracker, const struct merge_place *place);

/* A checkpoint as it is read back. */
struct build_checkpoint {
	struct block *bytes;
	struct spine spine;
	struct index_progress progress;
	uint64_t node_bytes;
	int64_t next_time;
	bool follows_damage, follows_entry;
	uint64_t bases, cpu_count, first_tasks;
	struct reader *marks; /* by stream of the set; empty for one that had no events */
	struct reader totals; /* for running_totals_load() */
};

/* Reads the checkpoint at @key of @tree, whose streams must be numbered. NULL if it is damaged. */
struct build_checkpoint *checkpoint_read(const struct tree *tree, const struct trace_set *set,
					 struct store_key key);
void checkpoint_free(struct build_checkpoint *checkpoint);

/*
 * Whether the events before @checkpoint are still the first of @set, and the same. Unless the
 * traces
 * @have_grown, that needs only a look at where each stream stood.
 */
bool checkpoint_holds(const struct build_checkpoint *checkpoint, const struct trace_set *set,
		      bool have_grown);
