#include "ui/lanes.h"

#include "index/decoder.h"

/* With more tasks than this, one that does nothing in the view has no lane. */
#define FEW_TASKS 32
#define LEAST_CALL_ROWS 4

static uint64_t ordinal_at(struct browser *browser, int64_t time)
{
	return MIN(find_time(&browser->cursor, time), browser->progress.events);
}

void lane_plan_survey(struct lane_plan *plan, struct browser *browser, int64_t start, int64_t span)
{
	const uint64_t from = ordinal_at(browser, start), to = ordinal_at(browser, start + span);
	struct decoder decoder;

	summary_clear(&plan->view);
	decoder_init(&decoder, browser->index);
	if (!from && to == browser->progress.events)
		summary_append(&plan->view, &browser->whole.summary);
	else
		decoder_summarize(&decoder, from, to, &plan->view);

	const struct world *world = decoder_world_at(&decoder, from);

	plan->heights.count = 0;
	for (uint32_t task = 0; task < world->tasks.count; task++) {
		const struct task_track *track = &world->tasks.items[task];
		const struct task_summary *life = summary_task(&browser->whole.summary, task);
		const bool running = track->status.state == STATE_RUNNING ||
				     track->status.state == STATE_RUNNABLE;
		const bool alive =
			track->seen && life && (life->last >= from || !browser->progress.complete);

		/* A task that runs through the view with no event is worth a lane, stack or not. */
		*ARRAY_ADD(&plan->heights) = !alive ? 0
					     : running || browser->whole.rows.count <= FEW_TASKS
						     ? (uint16_t)(track->stack.count + 1)
						     : 0;
	}
	decoder_free(&decoder);
}

static void add_lane(struct lane_plan *plan, enum lane_kind kind, uint32_t id, uint32_t rows)
{
	*ARRAY_ADD(&plan->lanes) = (struct lane){ .kind = kind, .id = id, .rows = rows };
}

static bool shows_schedule(const struct browser *browser)
{
	return browser->whole.summary.cpu_switches ||
	       (browser->whole.has_schedule && !browser->set->opens_on_calls);
}

static void add_task_lanes(struct lane_plan *plan, const struct browser *browser, uint32_t task,
			   bool wanted)
{
	const struct task_summary *active = summary_task(&plan->view, task);
	const uint32_t standing = task < plan->heights.count ? plan->heights.items[task] : 0;
	const uint32_t depth = active ? active->greatest : standing ? standing - 1 : 0;
	const bool idle = catalog_task(browser->set->catalog, task)->key.kind == TASK_IDLE;

	if (!wanted &&
	    ((!standing && !(active && (active->events || active->first_change != TIME_NONE))) ||
	     (idle && !depth)))
		return;
	if (shows_schedule(browser))
		add_lane(plan, LANE_STATES, task, 1);
	if (depth || !shows_schedule(browser))
		add_lane(plan, LANE_CALLS, task,
			 MAX(depth + (browser->set->clock == CLOCK_KIND_NONE), 1));
}

static uint32_t rows_if_capped(const struct lane_plan *plan, uint32_t cap)
{
	uint32_t rows = 0;

	for (size_t i = 0; i < plan->lanes.count; i++)
		rows += MIN(plan->lanes.items[i].rows, cap);
	return rows;
}

/* Levels that stay open through the whole view say least, so they are the first to go. */
static void cap_lane(const struct lane_plan *plan, struct lane *lane, uint32_t cap, bool has_focus,
		     uint32_t depth)
{
	const struct task_summary *active = summary_task(&plan->view, lane->id);
	const uint32_t least = active ? active->least : lane->rows, hidden = lane->rows - cap;

	lane->depth = MIN(least ? least - 1 : 0, hidden);
	if (has_focus)
		lane->depth =
			MIN(CLAMP(lane->depth, depth + 2 - MIN(depth + 2, cap), depth), hidden);
	lane->rows = cap;
}

void lane_plan_arrange(struct lane_plan *plan, const struct browser *browser, int32_t height,
		       uint32_t task, uint32_t depth)
{
	const struct summary *whole = &browser->whole.summary;
	const uint32_t only = browser->filters.filter.task;
	const bool has_cpu_lanes =
		shows_schedule(browser) || (!browser->set->opens_on_calls && whole->cpus.count > 1);
	uint32_t cap = (uint32_t)MAX(height, 1);

	plan->lanes.count = 0;
	if (browser->set->has_frames)
		add_lane(plan, LANE_FRAMES, 0, 1);
	for (size_t i = 0; has_cpu_lanes && only == TASK_NONE && i < whole->cpus.count; i++)
		add_lane(plan, LANE_CPU, whole->cpus.items[i].cpu, 1);
	for (size_t i = 0; i < browser->whole.rows.count; i++) {
		const uint32_t id = browser->whole.rows.items[i].task;

		if (only == TASK_NONE || only == id)
			add_task_lanes(plan, browser, id, id == only || id == task);
	}
	while (cap > LEAST_CALL_ROWS && rows_if_capped(plan, cap) > (uint32_t)height)
		cap--;
	plan->rows = 0;
	for (struct lane *lane = plan->lanes.items; lane < plan->lanes.items + plan->lanes.count;
	     lane++) {
		if (lane->rows > cap)
			cap_lane(plan, lane, cap, lane->id == task, depth);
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
	free(plan->heights.items);
	summary_free(&plan->view);
}
