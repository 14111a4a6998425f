/*
 * The rows of the call tree: which there are, given what is folded and filtered. Nothing is listed;
 * each row is found from its neighbour through the index.
 *
 * A section is one task's events under a heading: all of them or, in a trace with frames, those of
 * one frame. A frame with a single task shows no heading for it.
 */
#pragma once

#include "index/kinship.h"
#include "index/tally.h"
#include "ui/pager.h"

#define LOOPS_KEPT 128

/* A heading's ordinal is where its frame starts, or 0; a loop's is that of its first call. */
enum row_kind {
	ROW_FRAME,
	ROW_TASK,
	ROW_LOOP,
	ROW_EVENT,
};

struct frame_facts {
	uint64_t number, from, to;
	bool growing; /* the index has not reached its end */
	struct tally tally;
};

/* Set `browser` and `calls_open`; zero is right for the rest. */
struct tree_model {
	struct browser *browser;
	bool calls_open, roots_open, loops_open; /* unless `folds` says otherwise */
	struct map folds;
	struct stack stack;
	struct frame_facts frames[256]; /* by number, as a cache */

	struct loop loops[LOOPS_KEPT];
	size_t loop_count;
	struct map not_loops;	/* by entry: its enum loop_answer, which is never LOOP_FOUND */
	struct event unsettled; /* the last entry whose answer was LOOP_UNKNOWN */
	struct {
		struct job job;
		struct index *index;
		uint64_t ordinal;
		enum loop_answer answer;
		struct loop loop;
	} survey;
};

void tree_free_model(struct tree_model *tree);

enum found tree_step(struct tree_model *tree, struct row *row, bool backward);

/* From a frame's or task's heading to the next or previous of its kind, under the same root. */
enum found tree_next_heading(struct tree_model *tree, struct row *row, bool backward);

/* The first row, or the last, for which it unfolds the last root. */
enum found tree_edge(struct tree_model *tree, struct row *row, bool last);

/* Unfolds whatever hides the event at @ordinal, and returns its row: for an exit, its call's. */
struct row tree_reveal(struct tree_model *tree, uint64_t ordinal);

/* The event that the cursor is on when @row is selected. */
uint64_t tree_event_of(struct tree_model *tree, const struct row *row);

struct row_list {
	struct row *items;
	size_t count, capacity;
};

/* Replaces @ancestors with the rows that @row lies under, outermost first. */
void tree_ancestors(struct tree_model *tree, const struct row *row, struct row_list *ancestors);

bool tree_is_open(const struct tree_model *tree, const struct row *row);
void tree_set_open(struct tree_model *tree, const struct row *row, bool open);
void tree_set_all_open(struct tree_model *tree, bool calls, bool roots);

/* The frame that the event at @ordinal is in. Valid until the next call. */
const struct frame_facts *tree_frame_at(struct tree_model *tree, uint64_t ordinal);

/* Loops, in tree_loops.c. */

/* The loop that the entry at @ordinal is in; NULL if there is none or it is still being surveyed.
 */
const struct loop *tree_loop_at(struct tree_model *tree, uint64_t ordinal);

/* Takes in a finished survey. Returns whether that found a loop, so that rows have changed. */
bool tree_collect_loop(struct tree_model *tree);

bool loop_has_outlier(const struct loop *loop, uint64_t ordinal);
