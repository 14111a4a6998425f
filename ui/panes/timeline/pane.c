/* The timeline: a flame chart per task, and lanes for CPUs, states and frames. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/chart.h"
#include "ui/draw/event_row.h"
#include "ui/model/cut_view.h"
#include "ui/panes/panes.h"
#include "ui/panes/timeline/lanes.h"

#define EVENTS_PER_COLUMN 1024
#define EXACT_EVENTS 500000  /* a view of no more is measured, unless it is only the strip */
#define WORK_PER_TURN 250000 /* some 15 ms */
#define HEADING_LINES 2
#define LEAST_SPAN 8
#define NEARBY_EVENTS 8192

/* What the cells were last filled for. */
struct picture {
	int64_t start, span;
	uint64_t stamp;
	int32_t columns;
};

struct timeline_pane {
	struct pane pane;
	int64_t start, span; /* a span of 0 follows the whole trace */
	int64_t focus;	     /* the time that is zoomed on, and that rows are picked at */
	uint64_t followed;   /* the event that the focus and the selection belong to */
	uint64_t bounds[2];  /* of the typed range that the view was last fitted to */
	uint32_t task, depth;
	uint64_t version;      /* of the filter, whose cuts `depth` depends on */
	int64_t selected, top; /* rows of the plan; `selected` is -1 to take the cursor's */
	bool newly_followed;   /* the cursor has moved, and no row has been chosen for it yet */
	struct lane_plan plan;
	struct timeline timeline; /* the plan's lanes on screen, after one for all events */
	struct picture surveyed, filled;
	bool is_fresh; /* the cells were begun since they were last drawn */
	int32_t label_width;
};

static struct picture picture_of(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	const int64_t first = ui->doc->progress.start, whole = document_span(ui->doc) + 1;
	struct picture picture = { view->span ? view->start : first,
				   view->span ? view->span : whole, timeline_stamp(ui),
				   MAX(view->pane.area.width - view->label_width, 1) };

	if (view->span || workspace_pane(ui->workspace) == &view->pane)
		return picture;

	/*
	 * Above another pane the minimap already shows the whole, so until the user zooms this
	 * shows the cursor's surroundings. It moves in steps, so that most keys leave it as it is.
	 */
	const uint64_t events = ui->doc->progress.events * 100 / MAX(ui->doc->progress.percent, 1);

	for (uint64_t shown = events; shown > NEARBY_EVENTS && picture.span > LEAST_SPAN;
	     shown /= 2)
		picture.span /= 2;

	const int64_t step = MAX(picture.span / 2, 1);

	picture.start = first + CLAMP((view->focus - first - step / 2) / step * step, 0,
				      whole - picture.span);
	return picture;
}

static bool same_frame(const struct picture *a, const struct picture *b)
{
	return a->start == b->start && a->span == b->span && a->columns == b->columns;
}

static bool same_picture(const struct picture *a, const struct picture *b)
{
	return same_frame(a, b) && a->stamp == b->stamp;
}

static void set_view(struct timeline_pane *view, int64_t start, int64_t span)
{
	const struct ui_context *ui = view->pane.ui;
	const int64_t whole = document_span(ui->doc) + 1;

	view->span = span >= whole ? 0 : MAX(span, MIN(LEAST_SPAN, whole));
	view->start =
		CLAMP(start, ui->doc->progress.start, ui->doc->progress.start + whole - view->span);
}

static void keep_focus_in_view(struct timeline_pane *view)
{
	if (view->span && (view->focus < view->start || view->focus >= view->start + view->span))
		set_view(view, view->focus - view->span / 2, view->span);
}

/* A range that hides the other events becomes the view; when it is gone, the whole trace does. */
static void follow_range(struct timeline_pane *view)
{
	const struct ui_context *ui = view->pane.ui;
	const struct filter *filter = selection_filter(ui->selection);
	uint64_t from, to;

	if (view->bounds[0] == filter->from && view->bounds[1] == filter->to)
		return;
	view->bounds[0] = filter->from;
	view->bounds[1] = filter->to;
	view->span = 0;
	if (filter->bounded && selection_range(ui->selection, &from, &to))
		set_view(view, time_at(ui->doc->index, from),
			 MAX(time_between(ui->doc->index, from, to), 0) + 1);
}

static void follow_cursor(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	const struct event *event = cursor_event(ui->cursor);
	const uint64_t version = selection_version(ui->selection, false);

	if (!event || (view->followed == cursor_ordinal(ui->cursor) && view->version == version))
		return;
	view->version = version;
	view->followed = cursor_ordinal(ui->cursor);
	view->focus = event->time;
	view->task = event->task;
	view->depth =
		cursor_preview(ui->cursor) ? event->depth : cut_view_depth(ui, view->followed);
	view->selected = -1;
	view->newly_followed = true;
	keep_focus_in_view(view);
}

/* The part of the plan's lanes that lies from row `top` on, in @height rows. */
static bool clip_lanes(struct timeline_pane *view, int32_t height)
{
	struct timeline *timeline = &view->timeline;
	const size_t before = timeline->lanes.count;
	bool changed = false;
	int64_t row = 0;

	timeline->lanes.count = 1;
	for (const struct lane *lane = view->plan.lanes.items;
	     lane < view->plan.lanes.items + view->plan.lanes.count; row += lane++->rows) {
		const int64_t first = MAX(row, view->top),
			      end = MIN(row + lane->rows, view->top + height);

		if (first >= end)
			continue;

		struct lane *shown = ARRAY_ADD(&timeline->lanes);
		const struct lane part = { lane->kind, lane->id,
					   lane->depth + (uint32_t)(first - row),
					   (uint32_t)(end - first), shown->cells };

		changed |= shown->kind != part.kind || shown->id != part.id ||
			   shown->depth != part.depth || shown->rows != part.rows;
		*shown = part;
	}
	return changed || timeline->lanes.count != before;
}

static int64_t selected_row(const struct timeline_pane *view)
{
	if (view->selected < 0)
		return MAX(lane_plan_row_of(&view->plan, view->task, view->depth), 0);
	return MIN(view->selected, MAX((int64_t)view->plan.rows - 1, 0));
}

/* The CPUs' lanes come first, with a row each. */
static bool is_cpu_row(const struct timeline_pane *view, int64_t row)
{
	return (size_t)row < view->plan.lanes.count && view->plan.lanes.items[row].kind == LANE_CPU;
}

/*
 * The CPUs say most about a kernel trace, so a task far below does not scroll them away unasked:
 * its CPU is selected instead.
 */
static void prefer_cpu(struct timeline_pane *view, int32_t height)
{
	const struct event *event = cursor_event(view->pane.ui->cursor);

	if (!is_cpu_row(view, view->top) || selected_row(view) < view->top + height)
		return;
	for (int64_t row = 0; is_cpu_row(view, row); row++) {
		if (view->plan.lanes.items[row].id == event->cpu)
			view->selected = row;
	}
}

/* Scrolls to the selected row, and shows some of what is below the cursor's. */
static void scroll_lanes(struct timeline_pane *view, int32_t height)
{
	if (view->newly_followed)
		prefer_cpu(view, height);
	view->newly_followed = false;

	const int64_t row = selected_row(view);
	const bool keeps_cpus = !view->top && row < height && is_cpu_row(view, 0);
	const int32_t below = view->selected < 0 && !keeps_cpus ? height / 4 : 0;

	/* Above a list of events, following them from CPU to CPU would scroll at every key. */
	if (is_cpu_row(view, row) && workspace_pane(view->pane.ui->workspace) != &view->pane)
		view->top = MIN(view->top, row);
	else
		view->top = CLAMP(view->top, row - height + 1 + below, row);
	view->top = CLAMP(view->top, 0, MAX((int64_t)view->plan.rows - height, 0));
}

/* Brings the plan, the selected row and the cells up to date. */
static void prepare(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	struct timeline *timeline = &view->timeline;
	const int32_t height = MAX(view->pane.area.height - HEADING_LINES, 1);

	view->label_width = MIN(task_label_width(ui), MIN(view->pane.area.width / 5, 22)) + 2;
	follow_range(view);
	follow_cursor(view);

	const struct picture picture = picture_of(view);

	if (!same_picture(&picture, &view->surveyed))
		lane_plan_survey(&view->plan, ui, picture.start, picture.span);
	view->surveyed = picture;
	lane_plan_arrange(&view->plan, ui, height, view->task, view->depth);
	scroll_lanes(view, height);

	const bool moved = clip_lanes(view, height) || !same_frame(&picture, &view->filled);

	if (!moved && picture.stamp == view->filled.stamp)
		return;
	view->filled = picture;
	timeline->start = picture.start;
	timeline->span = picture.span;
	timeline->columns = (uint32_t)picture.columns;
	timeline->matches = selection_marked(ui->selection);
	timeline->exact_events = workspace_pane(ui->workspace) == &view->pane ? EXACT_EVENTS : 0;
	timeline->kept = cuts_are_in_force(ui) ? selection_shown(ui->selection) : NULL;
	/* Cuts alone match all that is drawn. */
	timeline->unmarked_lanes = timeline->matches == timeline->kept &&
				   !filter_tests_content(selection_filter(ui->selection));
	timeline_begin(timeline, ui->doc->index, &ui->doc->whole.summary);
	if (!timeline_step(timeline, WORK_PER_TURN) && moved)
		timeline_sketch(timeline, ui->doc->index, &ui->doc->whole.summary);
	view->is_fresh = true;
}

static const char *label_of(struct ui_context *ui, const struct lane *lane, uint32_t row,
			    int32_t width)
{
	const bool after_states = lane[-1].kind == LANE_STATES && lane[-1].id == lane->id;

	if (lane->kind == LANE_FRAMES)
		return _("frames");
	if (lane->kind == LANE_CPU)
		return format_cpu(ui->doc, (uint16_t)lane->id);
	if (!row && !after_states)
		return format_task_heading(ui->doc, lane->id, 0);
	if (!lane->depth || row != !after_states)
		return "";

	/* A number that is cut would read as another. */
	const char *label = format_string(_(" depth %" PRIu32), lane->depth + row);

	return string_width(label) <= width ? label : format_string(" %" PRIu32, lane->depth + row);
}

/* Above another pane, its last picture will do until that pane has had its slices. */
static bool can_wait(const struct timeline_pane *view)
{
	const struct ui_context *ui = view->pane.ui;

	return workspace_pane(ui->workspace) != &view->pane && document_turn_is_spent(ui->doc) &&
	       view->filled.columns == view->pane.area.width - view->label_width;
}

static void catch_up(struct timeline_pane *view)
{
	prepare(view);
	if (view->timeline.unfinished && !view->is_fresh)
		timeline_step(&view->timeline, WORK_PER_TURN);
	view->is_fresh = false;
	view->pane.ui->doc->turn.drew_in_part |= view->timeline.unfinished != NULL;
}

static void draw(struct pane *pane)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;
	struct ui_context *ui = pane->ui;
	const struct timeline *timeline = &view->timeline;
	struct pen ruler = pen_in(pane->area, 0), axis = pen_in(pane->area, 1);

	if (draw_if_no_event(ui, pane->area))
		return;
	if (can_wait(view))
		ui->doc->turn.drew_in_part = true;
	else
		catch_up(view);

	const int32_t focus = column_in_view(timeline, view->focus);
	const int64_t selected = selected_row(view) - view->top;
	int32_t line = 0;

	pen_string(&ruler, STYLE_PLAIN, " ");
	pen_left(&ruler, STYLE_STRONG,
		 format_short_duration(ui->doc, MIN(timeline->span, document_span(ui->doc))),
		 view->label_width - 2);
	draw_ruler(ui, &ruler, timeline);
	pen_string(&axis, STYLE_PLAIN, " ");
	pen_left(&axis, STYLE_FAINT, timeline->unfinished ? _("refining") : _("events"),
		 view->label_width - 2);
	draw_density(ui, &axis, timeline, &timeline->lanes.items[0], focus);
	for (const struct lane *lane = timeline->lanes.items + 1;
	     lane < timeline->lanes.items + timeline->lanes.count; lane++) {
		for (uint32_t row = 0; row < lane->rows; row++, line++) {
			struct pen pen = pen_in(pane->area, HEADING_LINES + line);
			const bool is_cursors = lane->kind != LANE_CPU &&
						lane->kind != LANE_FRAMES && lane->id == view->task;

			pen_string(&pen, STYLE_CURSOR,
				   line == selected ? glyph(GLYPH_FOLDED) : " ");
			pen_task(&pen,
				 row	      ? STYLE_FAINT
				 : is_cursors ? STYLE_STRONG
					      : STYLE_PLAIN,
				 label_of(ui, lane, row, view->label_width - 2),
				 view->label_width - 2);
			draw_lane_row(ui, &pen, timeline, lane, row, line == selected ? focus : -1);
		}
	}
}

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

/* Puts the cursor on what the selected row shows at the focus. */
static void pick(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	const struct timeline *timeline = &view->timeline;

	keep_focus_in_view(view);
	prepare(view);

	const int32_t column = column_in_view(timeline, view->focus);
	const struct lane *lane = timeline->lanes.items + 1,
			  *end = timeline->lanes.items + timeline->lanes.count;
	int64_t row = selected_row(view) - view->top;

	for (; lane < end && row >= lane->rows; lane++)
		row -= lane->rows;
	if (lane == end || column < 0)
		return;

	const struct cell *cell = &lane->cells[row * timeline->columns + column];
	const bool on_cpu = lane->kind == LANE_CPU && cell->id != CELL_NO_ID;
	const uint32_t task = on_cpu ? (uint32_t)cell->id
			      : lane->kind == LANE_CPU || lane->kind == LANE_FRAMES ? TASK_NONE
										    : lane->id;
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
	/* Stay in this lane when others come and go. */
	if (lane->kind == LANE_CALLS) {
		view->task = task;
		view->depth = depth;
		view->selected = -1;
	}
}

/* In a lane that shows only some depths, moving past its edge first scrolls those. */
static void move_vertically(struct timeline_pane *view, int64_t rows)
{
	const int64_t from = selected_row(view);

	if (view->selected < 0 && (rows == 1 || (rows == -1 && view->depth))) {
		const uint32_t depth = view->depth + (uint32_t)rows;

		if (depth < survey_task(&view->plan.view, view->task).greatest &&
		    from == lane_plan_row_of(&view->plan, view->task, view->depth)) {
			view->depth = depth;
			pick(view);
			return;
		}
	}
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
	const struct picture now = picture_of(view);
	const int64_t span = in ? MAX(now.span / 2, LEAST_SPAN) : now.span * 2 + 1;

	set_view(view,
		 pivot - (int64_t)((double)(pivot - now.start) * (double)span / (double)now.span),
		 span);
}

static void pan(struct timeline_pane *view, int64_t direction)
{
	const int64_t before = view->start;

	if (!view->span)
		return;
	set_view(view, before + direction * MAX(view->span / 4, 1), view->span);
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
	const struct picture before = picture_of(view);
	int64_t times[2];

	if (!find_selected_times(view->pane.ui, times)) {
		view->span = 0;
		return;
	}

	const int64_t length = MAX(times[1] - times[0], 1), margin = length / 20 + 1;

	set_view(view, times[0] - margin, length + 2 * margin);
	if (view->span == before.span && view->start == before.start)
		view->span = 0;
	if (view->span)
		view->focus = CLAMP(view->focus, view->start, view->start + view->span - 1);
}

static bool act(struct pane *pane, enum action action)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;

	if (!cursor_indexed_event(pane->ui->cursor))
		return false;
	prepare(view);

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
	else if (action == ACTION_OPEN)
		workspace_show_cursor(pane->ui->workspace);
	else
		return false;
	return true;
}

static bool mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;

	if (!cursor_indexed_event(pane->ui->cursor) ||
	    (kind != INPUT_CLICK && x < view->label_width))
		return false;
	prepare(view);

	const int64_t time = x < view->label_width
				     ? view->focus
				     : timeline_time(&view->timeline, x - view->label_width + 0.5);

	if (kind != INPUT_CLICK) {
		zoom(view, time, kind == INPUT_WHEEL_UP);
		if (view->span)
			view->focus = CLAMP(view->focus, view->start, view->start + view->span - 1);
		return true;
	}
	if (y >= HEADING_LINES)
		view->selected = view->top + y - HEADING_LINES;
	move_focus(view, time);
	return true;
}

static void free_members(struct pane *pane)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;

	lane_plan_free(&view->plan);
	timeline_free(&view->timeline);
}

struct pane *timeline_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = mouse,
	};
	struct timeline_pane *view = pane_new(ui, &operations, sizeof(*view));

	view->followed = ORDINAL_NONE;
	view->timeline.events_per_column = EVENTS_PER_COLUMN;
	*ARRAY_ADD(&view->timeline.lanes) =
		(struct lane){ .kind = LANE_EVENTS, .id = TASK_NONE, .rows = 1 };
	return &view->pane;
}
