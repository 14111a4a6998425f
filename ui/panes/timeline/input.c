#include "ui/panes/timeline/input.h"

#include "ui/draw/chart.h"
#include "ui/model/cut_view.h"
#include "ui/panes/timeline/view.h"

/* The first event of @task from @ordinal on, or the last before it, that is no deeper than @depth.
 */
static uint64_t find_in_lane(struct ui_context *ui, uint32_t task, uint32_t depth, uint64_t ordinal,
			     bool backward)
{
	const uint64_t from = backward ? 0 : ordinal, to = backward ? ordinal : ORDINAL_NONE;

	if (!cuts_are_in_force(ui))
		return find_in_task(&ui->doc->reader, task, depth, from, to, backward);
	if (matches_find(selection_shown(ui->selection), task, from, to, backward,
			 ui->doc->turn.deadline, &ordinal) != FOUND)
		return ORDINAL_NONE;
	return cut_view_caller(ui, ordinal, depth);
}

/* The event of @task nearest in time to @time; with TASK_NONE, of any task. */
static uint64_t nearest_event(struct ui_context *ui, uint32_t task, uint32_t depth, int64_t time)
{
	struct event_reader *reader = &ui->doc->reader;
	const uint64_t next = MIN(find_time(reader, time), ui->doc->progress.events);
	const uint64_t after =
		task == TASK_NONE ? next : find_in_lane(ui, task, depth, next, false);
	const uint64_t before =
		task == TASK_NONE ? next - 1 : find_in_lane(ui, task, depth, next, true);

	if (after >= ui->doc->progress.events || before == ORDINAL_NONE)
		return before == ORDINAL_NONE && after < ui->doc->progress.events ? after : before;
	return time_at(ui->doc->index, after) - time <= time - time_at(ui->doc->index, before)
		       ? after
		       : before;
}

static uint32_t row_in_track(const struct tracks *tracks)
{
	return MIN(tracks->selected_row, tracks->selected->operations->rows(tracks->selected) - 1);
}

/* Takes the task from what was picked, but leaves the focus where it is. */
static void follow_pick(struct timeline_pane *view)
{
	const struct event *event = cursor_event(view->pane.ui->cursor);

	view->followed = cursor_ordinal(view->pane.ui->cursor);
	if (!event)
		return;
	view->selected = view_selected_row(view);
	view->task = view->woken = track_item_task(view->picked, event);
}

/* Puts the cursor on the span or the greatest value at the focus, or else on the nearest event. */
static void pick_in_track(struct timeline_pane *view, int32_t column)
{
	const struct timeline_track *track = view->tracks.selected;

	view->picked =
		track->operations->item_at(track, row_in_track(&view->tracks), (uint32_t)column);

	const uint64_t ordinal = view->picked.ordinal != ORDINAL_NONE
					 ? view->picked.ordinal
					 : nearest_event(view->pane.ui, TASK_NONE, 0, view->focus);

	if (ordinal == ORDINAL_NONE)
		return;
	cursor_move_to(view->pane.ui->cursor, ordinal);
	follow_pick(view);
}

/* Puts the cursor on what the selected row shows at the focus. */
static void pick(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	const struct timeline *timeline = &view->timeline;

	view->picked = TRACK_ITEM_NONE;
	view_keep_focus(view);
	view_prepare(view);

	const int32_t column = column_in_view(timeline, view->focus);
	const struct lane *lane = timeline->lanes.items + 1,
			  *end = timeline->lanes.items + timeline->lanes.count;
	int64_t row = view_selected_line(view);

	if (view->tracks.selected && column >= 0) {
		pick_in_track(view, column);
		return;
	}
	for (; lane < end && row >= lane->rows; lane++)
		row -= lane->rows;
	if (lane == end || column < 0)
		return;

	const struct cell *cell = &lane->cells[row * timeline->columns + column];
	const bool on_cpu = lane->kind == LANE_CPU && cell->id != CELL_NO_ID;
	const uint32_t task = on_cpu		      ? (uint32_t)cell->id
			      : lane_is_of_task(lane) ? lane->id
						      : TASK_NONE;
	const uint32_t depth = lane->kind == LANE_CALLS ? lane->depth + (uint32_t)row : UINT32_MAX;
	uint64_t ordinal = cell->ordinal != ORDINAL_NONE
				   ? cell->ordinal
				   : nearest_event(ui, task, depth, view->focus);

	if (ordinal == ORDINAL_NONE)
		ordinal = nearest_event(ui, task, UINT32_MAX, view->focus);
	if (ordinal == ORDINAL_NONE)
		return;
	cursor_move_to(ui->cursor, ordinal);
	view->followed = ordinal;
	view->woken = task;
	/* Stay in this lane when others come and go. */
	if (lane->kind == LANE_CALLS) {
		view->task = task;
		view->depth = depth;
		view->selected = -1;
	}
}

/*
 * The tracks come after the last lane and, since there may be thousands of lanes, also before the
 * first. Returns false if the move stays among the lanes.
 */
static bool move_in_tracks(struct timeline_pane *view, int64_t rows)
{
	struct tracks *tracks = &view->tracks;
	const int64_t from = view_selected_row(view);

	if (tracks->selected) {
		tracks_select_row(tracks,
				  MIN(tracks_selected_row(tracks) + rows, tracks->rows - 1));
		if (!tracks->selected)
			view->selected = MAX(view->top + view_lane_height(view) - 1, 0);
	} else if (tracks->height && (rows < 0 ? !from : from + 1 >= view->plan.rows)) {
		tracks_select_row(tracks, rows < 0 ? tracks->rows - 1 : 0);
	} else {
		return false;
	}
	pick(view);
	return true;
}

/* In a lane that shows only some depths, moving past its edge first scrolls those. */
static void move_vertically(struct timeline_pane *view, int64_t rows)
{
	const int64_t from = view_selected_row(view);

	if (!view->tracks.selected && view->selected < 0 &&
	    (rows == 1 || (rows == -1 && view->depth))) {
		const uint32_t depth = view->depth + (uint32_t)rows;
		const struct lane lane = lane_plan_lane_at(&view->plan, from);

		if (depth < survey_task(&view->plan.view, view->task).greatest &&
		    lane_is_of_task(&lane) && lane.id == view->task &&
		    !(lane_plan_choice(&view->plan, &lane) & LANE_FOLDED) &&
		    from == lane_plan_row_of(&view->plan, view->task, view->depth)) {
			view->depth = depth;
			pick(view);
			return;
		}
	}
	if (move_in_tracks(view, rows))
		return;
	view->selected = CLAMP(from + rows, 0, MAX((int64_t)view->plan.rows - 1, 0));
	pick(view);
}

static void move_focus(struct timeline_pane *view, int64_t time)
{
	const struct ui_context *ui = view->pane.ui;

	view->focus = CLAMP(time, ui->doc->progress.start, ui->doc->progress.reach);
	pick(view);
}

/* Keeps @pivot in the same column. */
static void zoom(struct timeline_pane *view, int64_t pivot, bool in)
{
	const struct picture now = view_picture(view);
	const int64_t span = in ? MAX(now.span / 2, LEAST_SPAN) : now.span * 2 + 1;

	view_set(view,
		 pivot - (int64_t)((double)(pivot - now.start) * (double)span / (double)now.span),
		 span);
}

static void pan(struct timeline_pane *view, int64_t direction)
{
	const int64_t before = view->start;

	if (!view->span)
		return;
	view_set(view, before + direction * MAX(view->span / 4, 1), view->span);
	if (view->focus < view->start || view->focus >= view->start + view->span)
		move_focus(view, view->focus + view->start - before);
}

/* The range, or else the call that the cursor is at or in. */
static bool find_selected_times(struct ui_context *ui, int64_t times[2])
{
	const struct event *event = cursor_event(ui->cursor);
	const uint32_t task = event->task,
		       depth = event->depth - (!event_bounds_call(event) && event->depth);
	const bool at_entry = event->kind == EVENT_ENTER;
	struct stack stack = { 0 };
	struct call_end end = { .time = event->time };

	if (selection_range_times(ui->selection, &times[0], &times[1]))
		return true;
	times[0] = event->time;
	if (event->kind != EVENT_EXIT &&
	    !find_call_end(&ui->doc->reader, task, depth, cursor_ordinal(ui->cursor), &end))
		end.time = ui->doc->progress.reach;
	times[1] = end.time;
	find_stack(&ui->doc->reader, task, cursor_ordinal(ui->cursor), &stack);
	if (!at_entry && depth < stack.count)
		times[0] = stack.items[depth].start;
	free(stack.items);
	return at_entry || depth < stack.count;
}

static void fit(struct timeline_pane *view)
{
	const struct picture before = view_picture(view);
	int64_t times[2];

	if (view->tracks.selected && view->picked.duration >= 0 &&
	    view->picked.ordinal == cursor_ordinal(view->pane.ui->cursor)) {
		times[0] = time_at(view->pane.ui->doc->index, view->picked.ordinal);
		times[1] = times[0] + view->picked.duration;
	} else if (!find_selected_times(view->pane.ui, times)) {
		view->span = 0;
		return;
	}

	const int64_t length = MAX(times[1] - times[0], 1), margin = length / 20 + 1;

	view_set(view, times[0] - margin, length + 2 * margin);
	if (view->span == before.span && view->start == before.start)
		view->span = 0;
	if (view->span)
		view->focus = CLAMP(view->focus, view->start, view->start + view->span - 1);
}

static void go_to_largest(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	const struct timeline_track *track = view->tracks.selected;
	const struct track_item item =
		track->operations->largest(track, row_in_track(&view->tracks));

	if (item.ordinal == ORDINAL_NONE && job_is_pending(&track->job)) {
		cursor_retry_later(ui->cursor, ACTION_LARGEST);
	} else if (!cursor_jump_to(ui->cursor, item.ordinal)) {
		workspace_say(ui->workspace, "%s", _("nothing of this row begins in the view"));
	} else {
		view->picked = item;
		follow_pick(view);
		view->focus = MAX(time_at(ui->doc->index, item.ordinal), view->timeline.start);
		if (item.duration >= 0)
			workspace_say(ui->workspace,
				      _("the longest in view took %s; %s zooms to it"),
				      format_span_length(ui->doc, item.duration, false),
				      action_key(ACTION_FIT));
	}
}

/* Selects the first row of the task or CPU of @lane, or the nearest to @row if that has none now.
 */
static void follow_lane(struct timeline_pane *view, struct lane lane, int64_t row)
{
	view_prepare(view);
	if (lane_is_of_cpu(&lane))
		lane.kind = LANE_CPU;
	else if (lane_is_of_task(&lane) && shows_schedule(view->pane.ui))
		lane.kind = LANE_STATES;

	const int64_t first = lane_plan_first_row(&view->plan, &lane);

	view->selected = first >= 0 ? first : row;
}

static bool act_on_lane(struct timeline_pane *view, enum action action)
{
	const int64_t row = view_selected_row(view);
	struct lane lane = lane_plan_lane_at(&view->plan, row);
	const uint32_t choice = lane_plan_choice(&view->plan, &lane);
	const bool is_for_all = action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL;

	if (lane.kind == LANE_FRAMES && !is_for_all)
		return false;
	if (is_for_all)
		lane_plan_fold_all(&view->plan, action == ACTION_FOLD_ALL);
	else if (action == ACTION_FOLD || action == ACTION_UNFOLD)
		lane.id = lane_plan_fold(&view->plan, &lane, action == ACTION_FOLD);
	else if (action == ACTION_DELETE)
		lane_plan_choose(&view->plan, &lane, LANE_HIDDEN);
	else if (action == ACTION_PIN && lane_is_of_task(&lane))
		lane_plan_choose(&view->plan, &lane, choice ^ LANE_PINNED);
	else if (action == ACTION_PIN)
		workspace_say(view->pane.ui->workspace, "%s", _("only a task can be pinned"));
	else
		return false;
	follow_lane(view, lane, row);
	return true;
}

static bool act_on_row(struct timeline_pane *view, enum action action)
{
	if (!view->tracks.selected || action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL)
		return act_on_lane(view, action);
	if (action == ACTION_LARGEST)
		go_to_largest(view);
	else if (action == ACTION_FOLD || action == ACTION_UNFOLD)
		tracks_resize(&view->tracks, action == ACTION_UNFOLD);
	else if (action == ACTION_DELETE)
		tracks_remove(&view->tracks);
	else
		return false;
	return true;
}

bool timeline_act(struct pane *pane, enum action action)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;

	if (!cursor_indexed_event(pane->ui->cursor))
		return false;
	view_prepare(view);

	const int64_t page = MAX(pane->area.height - HEADING_LINES - 1, 1);
	const int64_t step = MAX(view->timeline.span / view->timeline.columns, 1);

	if (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT)
		zoom(view, view->focus, action == ACTION_ZOOM_IN);
	else if (action == ACTION_PAN_LEFT || action == ACTION_PAN_RIGHT)
		pan(view, action == ACTION_PAN_LEFT ? -1 : 1);
	else if (action == ACTION_LEFT || action == ACTION_RIGHT)
		move_focus(view, view->focus + (action == ACTION_LEFT ? -step : step));
	else if (action == ACTION_DOWN || action == ACTION_UP)
		move_vertically(view, action == ACTION_UP ? -1 : 1);
	else if (action == ACTION_PAGE_DOWN || action == ACTION_PAGE_UP)
		move_vertically(view, action == ACTION_PAGE_UP ? -page : page);
	else if (action == ACTION_FIT)
		fit(view);
	else if (action == ACTION_CANCEL && view->highlight.stretches.count &&
		 !jobs_busy(pane->ui->jobs) && !cursor_pending(pane->ui->cursor))
		view->highlight.stretches.count = 0;
	else if (action == ACTION_OPEN)
		workspace_show_cursor(pane->ui->workspace);
	else
		return act_on_row(view, action);
	return true;
}

bool timeline_mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;

	if (!cursor_indexed_event(pane->ui->cursor) ||
	    (kind != INPUT_CLICK && x < view->label_width))
		return false;
	view_prepare(view);

	const int64_t time = x < view->label_width
				     ? view->focus
				     : timeline_time(&view->timeline, x - view->label_width + 0.5);

	if (kind != INPUT_CLICK) {
		zoom(view, time, kind == INPUT_WHEEL_UP);
		if (view->span)
			view->focus = CLAMP(view->focus, view->start, view->start + view->span - 1);
		return true;
	}
	if (y >= HEADING_LINES) {
		const int32_t below = y - HEADING_LINES - view_lane_height(view);

		tracks_select_row(&view->tracks, below < 0 ? -1 : view->tracks.top + below);
		if (!view->tracks.selected) {
			const int32_t line =
				CLAMP(y - HEADING_LINES, 0, MAX(view_lane_height(view) - 1, 0));

			view->selected =
				line + (line < (int32_t)view->plan.pinned_rows ? 0 : view->top);
		}
	}
	move_focus(view, time);
	return true;
}
