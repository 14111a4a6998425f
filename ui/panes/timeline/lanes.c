#include "ui/panes/timeline/lanes.h"

/* With more tasks than this, one that does nothing in the view has no lane. */
#define FEW_TASKS 32
#define LEAST_CALL_ROWS 4
#define LEAST_THREADS 8 /* a process with no more than these in view is no crowd */
#define PROCESS_KEY (UINT64_C(1) << 33)

_Static_assert(LIMIT_TASKS <= 1 << 24, "a task must fit a planned lane");

void lane_plan_survey(struct lane_plan *plan, struct ui_context *ui, int64_t start, int64_t span)
{
	plan->scrolled.rows = 0;
	survey_take(&plan->view, ui->doc->index, start, start + span);
}

static uint64_t choice_key(bool is_cpu, uint32_t id)
{
	return (uint64_t)is_cpu << 32 | id;
}

static uint32_t choice_of(const struct lane_plan *plan, bool is_cpu, uint32_t id)
{
	const uint32_t choice = (uint32_t)map_get(&plan->choices, choice_key(is_cpu, id));

	return choice & (LANE_FOLDED | LANE_UNFOLDED) ? choice : choice | plan->usual_choice;
}

uint32_t lane_plan_choice(const struct lane_plan *plan, const struct lane *lane)
{
	return choice_of(plan, lane_is_of_cpu(lane), lane->id);
}

void lane_plan_choose(struct lane_plan *plan, const struct lane *lane, uint32_t choice)
{
	if (choice)
		map_set(&plan->choices, choice_key(lane_is_of_cpu(lane), lane->id), choice);
	else
		map_remove(&plan->choices, choice_key(lane_is_of_cpu(lane), lane->id));
}

/* The busiest thread of the process of @task, or NULL. */
static const struct ordered_task *leader_of(const struct lane_plan *plan, uint32_t task)
{
	const size_t at = task_order_find(&plan->order, task);

	return at < plan->order.count ? &plan->order.items[task_order_process(&plan->order, at)]
				      : NULL;
}

uint32_t lane_plan_fold(struct lane_plan *plan, const struct lane *lane, bool folds)
{
	const uint32_t before = lane_plan_choice(plan, lane);
	const uint32_t wanted = folds ? LANE_FOLDED : LANE_UNFOLDED;
	const struct ordered_task *leader =
		lane->kind == LANE_STATES ? leader_of(plan, lane->id) : NULL;
	const bool shows_calls =
		lane_plan_first_row(plan, &(struct lane){ LANE_CALLS, .id = lane->id }) >= 0;

	lane_plan_choose(plan, lane, (before & LANE_PINNED) | wanted);
	if (!leader ||
	    (folds ? shows_calls
		   : survey_task(&plan->view, lane->id).greatest && !(before & LANE_UNFOLDED)))
		return lane->id;
	map_set(&plan->choices, PROCESS_KEY | leader->process, wanted);
	return folds ? leader->task : lane->id;
}

void lane_plan_fold_all(struct lane_plan *plan, bool folds)
{
	struct map kept = { 0 };

	for (size_t i = 0; i < plan->choices.capacity; i++) {
		const struct map_slot slot = plan->choices.slots[i];
		const uint64_t choice =
			slot.value & (folds ? LANE_PINNED | LANE_HIDDEN : LANE_PINNED);

		if (choice)
			map_set(&kept, slot.key, choice);
	}
	map_free(&plan->choices);
	plan->choices = kept;
	plan->usual_choice = folds ? LANE_FOLDED : LANE_UNFOLDED;
}

static void add_lane(struct lane_plan *plan, enum lane_kind kind, uint32_t id, uint32_t rows)
{
	*ARRAY_ADD(&plan->lanes) = (struct planned_lane){ .kind = kind, .id = id, .rows = rows };
}

bool shows_schedule(const struct ui_context *ui)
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
static bool deserves_lanes(const struct lane_plan *plan, const struct ui_context *ui, uint32_t id)
{
	const struct task_survey task = survey_task(&plan->view, id);
	const bool running = task.state == STATE_RUNNING || task.state == STATE_RUNNABLE;
	const bool is_worth_showing =
		task.active || (task.seen && (running || ui->doc->whole.tasks.count <= FEW_TASKS) &&
				(!ui->doc->progress.complete ||
				 task_table_find(&ui->doc->whole, id).last >= plan->view.first));

	if (!is_worth_showing ||
	    !filter_keeps_task(selection_filter(ui->selection), ui->doc->set->catalog, id))
		return false;
	if (!shows_schedule(ui) && is_cut_away(ui, id))
		return false;
	return task.greatest || catalog_task(ui->doc->set->catalog, id)->key.kind != TASK_IDLE;
}

static void add_task_lanes(struct lane_plan *plan, const struct ui_context *ui, uint32_t task)
{
	const struct cuts *cuts = selection_filter(ui->selection)->cuts;
	const uint32_t choice = choice_of(plan, false, task);
	uint32_t depth = survey_task(&plan->view, task).greatest;

	if (cuts && cuts->levels && !cuts_have(cuts, CUT_FOCUS))
		depth = MIN(depth, cuts->levels);
	if (choice & LANE_HIDDEN) {
		plan->hidden++;
		return;
	}
	if (shows_schedule(ui))
		add_lane(plan, LANE_STATES, task, 1);
	if (shows_schedule(ui) ? depth && !(choice & LANE_FOLDED) : true)
		add_lane(plan, LANE_CALLS, task,
			 choice & LANE_FOLDED
				 ? 1
				 : MAX(depth + (ui->doc->set->clock == CLOCK_KIND_NONE), 1));
}

/* Unasked, interrupts get rows if the CPUs then still leave a third of @height to the tasks. */
static void add_cpu_lanes(struct lane_plan *plan, const struct summary *whole, int32_t height)
{
	const bool has_room = whole->cpus.count * 3 <= (size_t)height;

	for (size_t i = 0; i < whole->cpus.count; i++) {
		const uint32_t cpu = whole->cpus.items[i].cpu, choice = choice_of(plan, true, cpu);

		if (choice & LANE_HIDDEN) {
			plan->hidden++;
			continue;
		}
		add_lane(plan, LANE_CPU, cpu, 1);
		if (plan->has_interrupts &&
		    (choice & LANE_UNFOLDED || (has_room && !(choice & LANE_FOLDED))))
			add_lane(plan, LANE_INTERRUPTS, cpu, 1);
	}
}

static int64_t time_on_cpu(void *context, const uint32_t *tasks, size_t count)
{
	const struct ui_context *ui = context;
	uint64_t sum = 0;

	for (size_t i = 0; shows_schedule(ui) && i < count; i++)
		sum += (uint64_t)task_table_find(&ui->doc->whole, tasks[i]).on_cpu;
	return (int64_t)sum;
}

/* With a schedule the busiest process comes first, and in it the busiest thread. */
static void order_tasks(struct lane_plan *plan, const struct ui_context *ui)
{
	task_order_fill(&plan->order, &ui->doc->whole, ui->doc->set->catalog, time_on_cpu,
			(void *)ui);
	plan->ordered_at = ui->doc->progress.slices + 1;
}

/*
 * How many threads get lanes, of the process that starts at @first in the order. Unasked, a crowd
 * shows only its busy ones, and leaves some of @height to the other processes.
 */
static size_t most_threads(const struct lane_plan *plan, const struct ui_context *ui, size_t first,
			   int32_t height)
{
	const uint32_t process = plan->order.items[first].process;
	const uint32_t choice = (uint32_t)map_get(&plan->choices, PROCESS_KEY | process);
	const size_t most = (size_t)MAX(height / 4, LEAST_THREADS);
	size_t threads = 0, busy = 0;

	if (!shows_schedule(ui) || (choice ? choice : plan->usual_choice) & LANE_UNFOLDED)
		return SIZE_MAX;
	if (choice & LANE_FOLDED)
		return 1;
	if (first + most >= plan->order.count || plan->order.items[first + most].process != process)
		return SIZE_MAX;
	for (size_t at = first;
	     at < plan->order.count && plan->order.items[at].process == process && threads <= most;
	     at++) {
		const bool has_lanes = deserves_lanes(plan, ui, plan->order.items[at].task);

		threads += has_lanes;
		busy += has_lanes && !plan->order.items[at].is_minor;
	}
	return threads > most && busy ? MIN(busy, most) : most;
}

/*
 * Those that are @pinned, or the others. The cursor's @task always has lanes. Further threads of
 * crowds get @spare lanes.
 */
static void add_tasks(struct lane_plan *plan, const struct ui_context *ui, uint32_t task,
		      bool pinned, int32_t height, int64_t spare)
{
	const uint32_t only = selection_filter(ui->selection)->task;
	size_t room = 0;

	for (size_t i = 0; i < plan->order.count; i++) {
		const struct ordered_task *next = &plan->order.items[i];
		const bool is_wanted =
			only != TASK_NONE ? next->task == only : pinned || next->task == task;
		const size_t before = plan->lanes.count;

		if (!pinned && (!i || next[-1].process != next->process))
			room = most_threads(plan, ui, i, height);
		if (pinned == !(choice_of(plan, false, next->task) & LANE_PINNED) ||
		    (!is_wanted && (only != TASK_NONE || !deserves_lanes(plan, ui, next->task))))
			continue;
		if (room || is_wanted) {
			add_task_lanes(plan, ui, next->task);
			room -= room > 0;
		} else if (spare > 0 && !map_get(&plan->choices, PROCESS_KEY | next->process)) {
			add_task_lanes(plan, ui, next->task);
			spare -= (int64_t)(plan->lanes.count - before);
		} else {
			plan->hidden++;
		}
	}
}

/* Where tasks do not all fit, their system calls will do without the interrupts inside those. */
static void flatten_shallow_lanes(struct lane_plan *plan)
{
	for (size_t i = 0; i < plan->lanes.count; i++) {
		const struct lane lane = lane_plan_lane(plan, i);

		if (lane.rows > 1 && lane.rows <= LEAST_CALL_ROWS &&
		    !(lane_plan_choice(plan, &lane) & LANE_UNFOLDED))
			plan->lanes.items[i].rows = 1;
	}
}

static bool fits_if_capped(const struct lane_plan *plan, uint32_t cap, int32_t height)
{
	int64_t left = height;

	for (size_t i = 0; i < plan->lanes.count && left >= 0; i++)
		left -= MIN((uint32_t)plan->lanes.items[i].rows, cap);
	return left >= 0;
}

/* Those that are not pinned. No thread is left out while there are rows to spare. */
static void add_other_tasks(struct lane_plan *plan, const struct ui_context *ui, uint32_t task,
			    int32_t height)
{
	const size_t lanes = plan->lanes.count;
	const uint32_t hidden = plan->hidden;

	add_tasks(plan, ui, task, false, height, 0);

	const int64_t spare = height - (int64_t)plan->lanes.count;

	if (plan->hidden == hidden || spare <= 0)
		return;
	plan->lanes.count = lanes;
	plan->hidden = hidden;
	add_tasks(plan, ui, task, false, height, spare);
}

/*
 * Levels that stay open through the whole view say least, so they are the first to go. The lane
 * with the focus scrolls only when that leaves it, so that it is not drawn anew at each key.
 */
static void cap_lane(struct lane_plan *plan, struct planned_lane *lane, uint32_t cap, bool is_cut,
		     bool has_focus, uint32_t depth)
{
	const uint32_t least = is_cut ? 0 : survey_task(&plan->view, lane->id).least,
		       hidden = lane->rows - cap;
	uint32_t top = MIN(least ? least - 1 : 0, hidden);

	if (has_focus) {
		const bool stays = plan->scrolled.task == lane->id && plan->scrolled.rows == cap &&
				   depth - plan->scrolled.depth < cap;

		top = stays ? plan->scrolled.depth
			    : CLAMP(top, depth + 2 - MIN(depth + 2, cap), depth);
		top = MIN(top, hidden);
		plan->scrolled = (struct scrolled_lane){ lane->id, top, cap };
	}
	lane->depth = top;
	lane->rows = cap;
}

void lane_plan_arrange(struct lane_plan *plan, const struct ui_context *ui, int32_t height,
		       uint32_t task, uint32_t depth)
{
	const struct summary *whole = &ui->doc->whole.summary;
	const uint32_t only = selection_filter(ui->selection)->task;
	uint32_t cap = (uint32_t)MAX(height, 1);

	if (plan->ordered_at != ui->doc->progress.slices + 1 ||
	    plan->order.count != ui->doc->whole.tasks.count)
		order_tasks(plan, ui);
	plan->lanes.count = plan->hidden = 0;
	if (plan->choices.count)
		add_tasks(plan, ui, task, true, height, 0);

	const size_t pinned = plan->lanes.count;

	if (ui->doc->set->has_frames)
		add_lane(plan, LANE_FRAMES, 0, 1);
	if (shows_schedule(ui) && only == TASK_NONE)
		add_cpu_lanes(plan, whole, height);
	add_other_tasks(plan, ui, task, height);
	if (ui->doc->whole.summary.cpu_switches && !fits_if_capped(plan, LEAST_CALL_ROWS, height))
		flatten_shallow_lanes(plan);
	while (cap > LEAST_CALL_ROWS && !fits_if_capped(plan, cap, height))
		cap--;
	plan->rows = plan->pinned_rows = 0;
	for (size_t i = 0; i < plan->lanes.count; i++) {
		struct planned_lane *lane = &plan->lanes.items[i];

		if (lane->rows > cap)
			cap_lane(plan, lane, cap, selection_filter(ui->selection)->cuts,
				 lane->id == task, depth);
		plan->rows += lane->rows;
		if (i < pinned && plan->rows <= (uint32_t)height / 2)
			plan->pinned_rows = plan->rows;
	}
}

int64_t lane_plan_row_of(const struct lane_plan *plan, uint32_t task, uint32_t depth)
{
	int64_t row = 0, found = -1;

	for (size_t i = 0; i < plan->lanes.count; row += plan->lanes.items[i++].rows) {
		const struct lane lane = lane_plan_lane(plan, i);

		if (lane.id == task && lane_is_of_task(&lane))
			found = row + CLAMP(depth, lane.depth, lane.depth + lane.rows - 1) -
				lane.depth;
	}
	return found;
}

int64_t lane_plan_first_row(const struct lane_plan *plan, const struct lane *lane)
{
	int64_t row = 0;

	for (size_t i = 0; i < plan->lanes.count; row += plan->lanes.items[i++].rows) {
		if (plan->lanes.items[i].kind == lane->kind && plan->lanes.items[i].id == lane->id)
			return row;
	}
	return -1;
}

struct lane lane_plan_lane_at(const struct lane_plan *plan, int64_t row)
{
	for (size_t i = 0; i < plan->lanes.count && row >= 0; row -= plan->lanes.items[i++].rows) {
		if (row < plan->lanes.items[i].rows)
			return lane_plan_lane(plan, i);
	}
	return (struct lane){ .kind = LANE_FRAMES };
}

void lane_plan_carry_over(struct lane_plan *plan, const struct lane_plan *old,
			  const struct document *doc, const struct document *before)
{
	plan->usual_choice = old->usual_choice;
	plan->has_interrupts = old->has_interrupts;
	for (size_t i = 0; i < old->choices.capacity; i++) {
		const struct map_slot slot = old->choices.slots[i];
		const uint32_t id = (uint32_t)slot.key;

		if (slot.value)
			map_set(&plan->choices,
				slot.key == choice_key(true, id)
					? slot.key
					: slot.key - id + document_same_task(doc, before, id),
				slot.value);
	}
}

void lane_plan_free(struct lane_plan *plan)
{
	free(plan->lanes.items);
	free(plan->order.items);
	map_free(&plan->choices);
	free(plan->view.tasks.items);
}
