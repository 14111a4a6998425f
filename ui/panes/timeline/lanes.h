/* Which lanes a stretch of time deserves, and how many rows each gets. */
#pragma once

#include "index/analysis/timeline.h"
#include "index/query/survey.h"
#include "ui/model/context.h"
#include "ui/model/task_order.h"

struct scrolled_lane {
	uint32_t task, depth, rows;
};

/* A struct lane without cells, in a third of the room: there may be two for each task. */
struct planned_lane {
	uint64_t kind : 4, id : 24, depth : 18, rows : 18;
};

/* What the user has done to the lanes of a task, a process or a CPU. */
enum lane_choice {
	LANE_FOLDED = 1 << 0,
	LANE_UNFOLDED = 1 << 1,
	LANE_PINNED = 1 << 2,
	LANE_HIDDEN = 1 << 3,
};

/* Zero is an empty one. */
struct lane_plan {
	ARRAY(struct planned_lane) lanes;
	uint32_t rows;	      /* of all the lanes */
	uint32_t pinned_rows; /* the first rows, which do not scroll */
	uint32_t hidden; /* tasks and CPUs that would have lanes, were they not hidden or folded */
	struct map choices;    /* enum lane_choice bits, by task, process or CPU */
	uint32_t usual_choice; /* LANE_FOLDED, LANE_UNFOLDED or 0, where the map has neither */
	bool has_interrupts;   /* set it once some are known of */
	struct task_order order;
	uint64_t ordered_at;	       /* 1 + the slices that were indexed then */
	struct scrolled_lane scrolled; /* the depths that the focus's lane last showed */

	/* What is going on in the view, which the lanes follow from. */
	struct survey view;
};

/* Looks at what happens between @start and @start + @span. */
void lane_plan_survey(struct lane_plan *plan, struct ui_context *ui, int64_t start, int64_t span);

/*
 * Shares @height rows out. Lanes that cannot show every depth show @depth of @task, if that is
 * theirs.
 */
void lane_plan_arrange(struct lane_plan *plan, const struct ui_context *ui, int32_t height,
		       uint32_t task, uint32_t depth);

/* The row that best shows, for @task, an event at @depth, or -1. */
int64_t lane_plan_row_of(const struct lane_plan *plan, uint32_t task, uint32_t depth);

/* The first row of the lane with the kind and id of @lane, or -1. */
int64_t lane_plan_first_row(const struct lane_plan *plan, const struct lane *lane);

/* The lane that has @row, or else one of frames with no rows. */
struct lane lane_plan_lane_at(const struct lane_plan *plan, int64_t row);

/* The enum lane_choice bits of the task or CPU of @lane. */
uint32_t lane_plan_choice(const struct lane_plan *plan, const struct lane *lane);
void lane_plan_choose(struct lane_plan *plan, const struct lane *lane, uint32_t choice);

/*
 * Folds the calls of the task of @lane or, if it shows none, its process to the busiest thread.
 * Unfolding shows all of the calls, and then all the threads. A CPU folds its interrupts. Returns
 * the task or CPU that now stands for the lane.
 */
uint32_t lane_plan_fold(struct lane_plan *plan, const struct lane *lane, bool folds);

/* Folds or unfolds every lane. Unfolding also shows the hidden ones. */
void lane_plan_fold_all(struct lane_plan *plan, bool folds);

/* Whether there are lanes for CPUs and states. */
bool shows_schedule(const struct ui_context *ui);

static inline struct lane lane_plan_lane(const struct lane_plan *plan, size_t at)
{
	const struct planned_lane lane = plan->lanes.items[at];

	return (struct lane){ lane.kind, lane.id, lane.depth, lane.rows, NULL };
}

static inline bool lane_is_of_cpu(const struct lane *lane)
{
	return lane->kind == LANE_CPU || lane->kind == LANE_INTERRUPTS;
}

static inline bool lane_is_of_task(const struct lane *lane)
{
	return lane->kind == LANE_CALLS || lane->kind == LANE_STATES;
}

/* Takes the user's choices from @old, the plan for an earlier edition @before of @doc. */
void lane_plan_carry_over(struct lane_plan *plan, const struct lane_plan *old,
			  const struct document *doc, const struct document *before);

void lane_plan_free(struct lane_plan *plan);
