/* What the call tree remembers: which rows are folded, and the frames and loops found so far. */
#pragma once

#include "index/analysis/call_outline.h"
#include "index/query/range.h"
#include "ui/model/context.h"
#include "ui/widgets/pager.h"

#define LOOPS_KEPT 128

/* A heading's ordinal is where its frame starts, or 0; a loop's or run's is that of its first row.
 */
enum row_kind {
	ROW_FRAME,
	ROW_TASK,
	ROW_LOOP,
	ROW_RUN,
	ROW_EVENT,
};

struct frame_facts {
	uint64_t number, from, to;
	bool growing; /* the index has not reached its end */
	struct summary summary;
};

/* Set `ui` and `calls_open`; zero is right for the rest. */
struct tree_model {
	struct ui_context *ui;
	bool calls_open, roots_open, loops_open; /* unless `folds` says otherwise */
	bool is_outline; /* calls are folded in spite of `calls_open`, unless a filter picks them */
	struct map folds;
	ARRAY(struct call_run) runs;
	struct stack stack;		/* see lineage_frame() */
	struct frame_facts frames[256]; /* by number, as a cache */

	struct loop loops[LOOPS_KEPT];
	size_t loop_count;
	struct map not_loops;	      /* by entry: 1 + its enum loop_answer; 0 if not asked yet */
	struct stack_frame unsettled; /* the last call whose answer was LOOP_UNKNOWN */
	uint32_t unsettled_task;
	struct {
		struct job job;
		struct index *index;
		uint64_t ordinal;
		enum loop_answer answer;
		struct loop loop;
	} survey;
};

void tree_model_free(struct tree_model *tree);

/* Turns a @row of @old, the tree of an earlier edition, into that of @tree. False if it has none.
 */
bool tree_same_row(const struct tree_model *tree, const struct tree_model *old, struct row *row);

/* Takes the folds of that tree. */
void tree_model_carry_over(struct tree_model *tree, const struct tree_model *old);

/* Whether it is unfolded. */
bool tree_is_open(const struct tree_model *tree, const struct row *row);
void tree_set_open(struct tree_model *tree, const struct row *row, bool open);

/* Forgets the single folds. @roots is for the outermost headings, and for loops. */
void tree_set_all_open(struct tree_model *tree, bool calls, bool roots);

/* Replaces the folds and the runs with those of @outline. */
void tree_take_outline(struct tree_model *tree, const struct call_outline *outline);

/* Whether loops and runs have rows of their own. */
bool tree_folds_loops(const struct tree_model *tree);

/* The run that @row heads or lies in, at any depth; or NULL. */
const struct call_run *tree_run_around(const struct tree_model *tree, const struct row *row);

static inline struct row run_row(const struct call_run *run)
{
	return (struct row){ run->first, ROW_RUN, run->task };
}

/* The frame that the event at @ordinal is in. Valid until the next call. */
const struct frame_facts *tree_frame_at(struct tree_model *tree, uint64_t ordinal);

/* In a lineage a frame's `level` is its depth, and an event that neither opens a call nor could be
 * in a loop is STACK_FRAME_UNSEEN. */
static inline struct stack_frame lineage_frame(const struct event *event, uint64_t ordinal)
{
	const uint32_t function = event_loop_function(event);

	return (struct stack_frame){ .entry = ordinal,
				     .function = function ? function : event->function,
				     .level = event->depth,
				     .flags = event->kind != EVENT_ENTER && !function
						      ? STACK_FRAME_UNSEEN
					      : event->flags & EVENT_WAIT ? STACK_FRAME_WAIT
									  : 0 };
}

/* Loops, in loops.c. */

/* Notes one that was found elsewhere. */
void tree_add_loop(struct tree_model *tree, const struct loop *loop);

/*
 * The loop that the entry at @ordinal is in; NULL if there is none or it is still being surveyed.
 */
const struct loop *tree_loop_at(struct tree_model *tree, uint64_t ordinal);
/*
 * The same for frame @at of the lineage in `stack`, whose entry it need not decode. In the middle
 * of a very deep one, where each search costs by the depth, only loops found before count.
 */
const struct loop *tree_loop_in_lineage(struct tree_model *tree, uint32_t task, size_t at);

/* Takes in a finished survey. Returns whether that found a loop, so that rows have changed. */
bool tree_collect_loop(struct tree_model *tree);

/* Whether the call at @ordinal is one of the loop's slow ones, which keep their rows. */
bool loop_has_outlier(const struct loop *loop, uint64_t ordinal);

/* Whether the call at @entry has no row because @loop, which it is in, is folded. */
bool tree_loop_hides(const struct tree_model *tree, const struct loop *loop, uint64_t entry);

static inline struct row loop_row(const struct loop *loop)
{
	return (struct row){ loop->first, ROW_LOOP, loop->task };
}
