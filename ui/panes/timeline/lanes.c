#include "ui/panes/timeline/lanes.h"

/* With more tasks than this, one that does nothing in the view has no lane. */
#define FEW_TASKS 32
#define LEAST_CALL_ROWS 4

void lane_plan_survey(struct lane_plan *plan, struct ui_context *ui, int64_t start, int64_t span)
{
	plan->scrolled.rows = 0;
	survey_take(&plan->view, ui->doc->index, start, start + span);
}

static void add_lane(struct lane_plan *plan, enum lane_kind kind, uint32_t id, uint32_t rows)
{
	*ARRAY_ADD(&plan->lanes) = (struct lane){ .kind = kind, .id = id, .rows = rows };
}

static bool shows_schedule(const struct ui_context *ui)
{
	return ui->doc->whole.summary.cpu_switches ||
	       (ui->doc->whole.has_schedule && !ui->doc->set->opens_on_calls);
}

/* Whether the cuts are known to leave nothing of @task. */
static bool is_cut_away(const struct ui_context *ui, uint32_t task)
{
	const struct filter *filter = selection_filter(ui->selection);
	struct matches *shown = selection_shown(ui->selection);

	return filter->cuts && !filter_tests_content(filter) && matches_status(shown).complete &&
	       !matches_of_task(shown, task);
}

/* A task that runs through the view with no event is worth a lane too. */
static bool deserves_lanes(const struct lane_plan *plan, const struct ui_context *ui,
			   const struct task_totals *life)
{
	const struct task_survey task = survey_task(&plan->view, life->task);
	const bool alive =
		task.seen && (life->last >= plan->view.first || !ui->doc->progress.complete);
	const bool running = task.state == STATE_RUNNING || task.state == STATE_RUNNABLE;

	if (!filter_keeps_task(selection_filter(ui->selection), ui->doc->set->catalog, life->task))
		return false;
	if (!shows_schedule(ui) && is_cut_away(ui, life->task))
		return false;
	if (catalog_task(ui->doc->set->catalog, life->task)->key.kind == TASK_IDLE &&
	    !task.greatest)
		return false;
	return task.active || (alive && (running || ui->doc->whole.rows.count <= FEW_TASKS));
}

static void add_task_lanes(struct lane_plan *plan, const struct ui_context *ui, uint32_t task)
{
	const struct cuts *cuts = selection_filter(ui->selection)->cuts;
	uint32_t depth = survey_task(&plan->view, task).greatest;

	if (cuts && cuts->levels && !cuts_have(cuts, CUT_FOCUS))
		depth = MIN(depth, cuts->levels);
	if (shows_schedule(ui))
		add_lane(plan, LANE_STATES, task, 1);
	if (depth || !shows_schedule(ui))
		add_lane(plan, LANE_CALLS, task,
			 MAX(depth + (ui->doc->set->clock == CLOCK_KIND_NONE), 1));
}

static uint32_t rows_if_capped(const struct lane_plan *plan, uint32_t cap)
{
	uint32_t rows = 0;

	for (size_t i = 0; i < plan->lanes.count; i++)
		rows += MIN(plan->lanes.items[i].rows, cap);
	return rows;
}

/*
 * Levels that stay open through the whole view say least, so they are the first to go. The lane
 * with the focus scrolls only when that leaves it, so that it is not drawn anew at each key.
 */
static void cap_lane(struct lane_plan *plan, struct lane *lane, uint32_t cap, bool is_cut,
		     bool has_focus, uint32_t depth)
{
	const uint32_t least = is_cut ? 0 : survey_task(&plan->view, lane->id).least,
		       hidden = lane->rows - cap;

	lane->depth = MIN(least ? least - 1 : 0, hidden);
	lane->rows = cap;
	if (!has_focus)
		return;
	if (plan->scrolled.task == lane->id && plan->scrolled.rows == cap &&
	    depth - plan->scrolled.depth < cap)
		lane->depth = plan->scrolled.depth;
	else
		lane->depth = CLAMP(lane->depth, depth + 2 - MIN(depth + 2, cap), depth);
	lane->depth = MIN(lane->depth, hidden);
	plan->scrolled = (struct scrolled_lane){ lane->id, lane->depth, cap };
}

void lane_plan_arrange(struct lane_plan *plan, const struct ui_context *ui, int32_t height,
		       uint32_t task, uint32_t depth)
{
	const struct summary *whole = &ui->doc->whole.summary;
	const uint32_t only = selection_filter(ui->selection)->task;
	uint32_t cap = (uint32_t)MAX(height, 1);

	plan->lanes.count = 0;
	if (ui->doc->set->has_frames)
		add_lane(plan, LANE_FRAMES, 0, 1);
	for (size_t i = 0; shows_schedule(ui) && only == TASK_NONE && i < whole->cpus.count; i++)
		add_lane(plan, LANE_CPU, whole->cpus.items[i].cpu, 1);
	for (size_t i = 0; i < ui->doc->whole.rows.count; i++) {
		const uint32_t id = ui->doc->whole.rows.items[i].task;

		if (id == only ||
		    (only == TASK_NONE &&
		     (id == task || deserves_lanes(plan, ui, &ui->doc->whole.rows.items[i]))))
			add_task_lanes(plan, ui, id);
	}
	while (cap > LEAST_CALL_ROWS && rows_if_capped(plan, cap) > (uint32_t)height)
		cap--;
	plan->rows = 0;
	for (struct lane *lane = plan->lanes.items; lane < plan->lanes.items + plan->lanes.count;
	     lane++) {
		if (lane->rows > cap)
			cap_lane(plan, lane, cap, selection_filter(ui->selection)->cuts,
				 lane->id == task, depth);
		plan->rows += lane->rows;
	}
}

int64_t lane_plan_row_of(const struct lane_plan *plan, uint32_t task, uint32_t depth)
{
	int64_t row = 0, found = -1;

	for (const struct lane *lane = plan->lanes.items;
	     lane < plan->lanes.items + plan->lanes.count; row += lane++->rows) {
		if (lane->id == task && (lane->kind == LANE_CALLS || lane->kind == LANE_STATES))
			found = row + CLAMP(depth, lane->depth, lane->depth + lane->rows - 1) -
				lane->depth;
	}
	return found;
}

void lane_plan_free(struct lane_plan *plan)
{
	free(plan->lanes.items);
	free(plan->view.tasks.items);
}
