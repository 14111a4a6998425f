/* The root record of an index file, from which all others are found. Private to the index. */
#pragma once

#include "index/store/tree.h"

/* The parts of a root that are not yet in its tree. They point into `bytes`. */
struct root {
	struct block *bytes;
	uint64_t edition; /* see tree_edition() */
	bool is_complete; /* or else the first pass was under way */
	struct reader streams, ids, problems, states, sample;
};

/* A hash of the files of @set as they were when it was opened, and of how their ends are read. */
uint64_t tree_edition(const struct trace_set *set);

/*
 * Writes a root for the tree of @build as it stands, and publishes it if it can be of use to later
 * runs. Returns whether it did that.
 */
bool root_write(struct build *build, bool is_complete);

/*
 * Reads the root at @key into the new @tree and @root. Returns false if it is no use to @set.
 * Either way the caller must unref its `bytes`.
 */
bool root_read(struct root *root, struct tree *tree, const struct trace_set *set,
	       struct store_key key);

/* Gives the traces of @set the store of @tree and their state. Returns false if one refuses it. */
bool root_load_states(struct root *root, struct tree *tree, struct trace_set *set, bool is_partial);

/* Makes @tree the complete index of @set, which is of its edition. Returns false if it is damaged.
 */
bool root_load_whole(struct root *root, struct tree *tree, struct trace_set *set);
