/* Which lanes a stretch of time deserves, and how many rows each gets. */
#pragma once

#include "index/analysis/timeline.h"
#include "index/query/survey.h"
#include "ui/model/context.h"

struct scrolled_lane {
	uint32_t task, depth, rows;
};

/* Zero is an empty one. */
struct lane_plan {
	ARRAY(struct lane) lanes;      /* without cells */
	uint32_t rows;		       /* of all the lanes */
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

void lane_plan_free(struct lane_plan *plan);
