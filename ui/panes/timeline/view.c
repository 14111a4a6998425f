#include "ui/panes/timeline/view.h"

#include "lib/clock.h"
#include "ui/draw/chart.h"
#include "ui/draw/event_row.h"
#include "ui/model/cut_view.h"

#define EXACT_EVENTS 500000 /* a view of no more is measured, unless it is only the strip */
#define NEARBY_EVENTS 8192
#define LEAST_LEGEND_LINES 12
/* The work is what a fast format does in that time. It keeps a huge slice from being begun. */
#define PAINTING_NANOSECONDS 15000000
#define PAINTING_WORK 250000

struct picture view_picture(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	const int64_t first = ui->doc->progress.start, whole = document_span(ui->doc) + 1;
	struct picture picture = { view->span ? view->start : first,
				   view->span ? view->span : whole, timeline_stamp(ui),
				   MAX(view->pane.area.width - view->label_width, 1) };

	if (view->span || !view_is_strip(view))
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

void view_set(struct timeline_pane *view, int64_t start, int64_t span)
{
	const struct ui_context *ui = view->pane.ui;
	const int64_t whole = document_span(ui->doc) + 1;

	view->span = span >= whole ? 0 : MAX(span, MIN(LEAST_SPAN, whole));
	view->start =
		CLAMP(start, ui->doc->progress.start, ui->doc->progress.start + whole - view->span);
}

void view_keep_focus(struct timeline_pane *view)
{
	if (view->span && (view->focus < view->start || view->focus >= view->start + view->span))
		view_set(view, view->focus - view->span / 2, view->span);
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
		view_set(view, time_at(ui->doc->index, from),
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
	view->woken =
		event->role == ROLE_WAKE ||
				(event->role == ROLE_SWITCH &&
				 catalog_task(ui->doc->set->catalog, event->other)->key.kind ==
					 TASK_THREAD)
			? event->other
			: event->task;
	view->selected = -1;
	view->newly_followed = true;
	view_keep_focus(view);
}

/* The pinned lanes, and the part of the others that lies `top` rows on, in @height rows. */
static bool clip_lanes(struct timeline_pane *view, int32_t height)
{
	struct timeline *timeline = &view->timeline;
	const size_t before = timeline->lanes.count;
	bool changed = false;
	int64_t row = 0;

	timeline->lanes.count = 1;
	for (size_t i = 0; i < view->plan.lanes.count && row < view->top + height;
	     row += view->plan.lanes.items[i++].rows) {
		const struct lane lane = lane_plan_lane(&view->plan, i);
		const bool is_pinned = row < view->plan.pinned_rows;
		const int64_t first = is_pinned ? row
						: MAX(row, view->top + view->plan.pinned_rows),
			      end = MIN(row + lane.rows, view->top + height);

		if (first >= end)
			continue;

		struct lane *shown = ARRAY_ADD(&timeline->lanes);
		const struct lane part = { lane.kind, lane.id, lane.depth + (uint32_t)(first - row),
					   (uint32_t)(end - first), shown->cells };

		changed |= shown->kind != part.kind || shown->id != part.id ||
			   shown->depth != part.depth || shown->rows != part.rows;
		*shown = part;
	}
	return changed || timeline->lanes.count != before;
}

int64_t view_selected_row(const struct timeline_pane *view)
{
	if (view->selected < 0)
		return MAX(lane_plan_row_of(&view->plan, view->task, view->depth), 0);
	return MIN(view->selected, MAX((int64_t)view->plan.rows - 1, 0));
}

int64_t view_selected_line(const struct timeline_pane *view)
{
	const int64_t row = view_selected_row(view);

	return row < view->plan.pinned_rows ? row : row - view->top;
}

static bool is_cpu_row(const struct timeline_pane *view, int64_t row)
{
	const struct lane lane = lane_plan_lane_at(&view->plan, row);

	return lane_is_of_cpu(&lane);
}

/*
 * The CPUs say most about a kernel trace, so a task far below does not scroll them away unasked:
 * its CPU is selected instead.
 */
static void prefer_cpu(struct timeline_pane *view, int32_t height)
{
	const struct event *event = cursor_event(view->pane.ui->cursor);
	const int64_t row =
		lane_plan_first_row(&view->plan, &(struct lane){ LANE_CPU, .id = event->cpu });

	if (row >= 0 && is_cpu_row(view, view->top + view->plan.pinned_rows) &&
	    view_selected_row(view) >= view->top + height)
		view->selected = row;
}

/* Scrolls to the selected row, and shows some of what is below the cursor's. */
static void scroll_lanes(struct timeline_pane *view, int32_t height)
{
	if (view->newly_followed)
		prefer_cpu(view, height);
	view->newly_followed = false;

	const int64_t row = view_selected_row(view), pinned = view->plan.pinned_rows;
	const bool keeps_cpus = !view->top && row < height && is_cpu_row(view, pinned);
	const int32_t below = view->selected < 0 && !keeps_cpus ? height / 4 : 0;

	/* Above a list of events, following them from CPU to CPU would scroll at every key. */
	if (is_cpu_row(view, row) && view_is_strip(view))
		view->top = MIN(view->top, row - pinned);
	else if (row >= pinned)
		view->top = CLAMP(view->top, row - height + 1 + below, row - pinned);
	view->top = CLAMP(view->top, 0, MAX((int64_t)view->plan.rows - height, 0));
}

bool view_has_legend(const struct timeline_pane *view)
{
	return !view_is_strip(view) && view->pane.area.height >= LEAST_LEGEND_LINES &&
	       (shows_schedule(view->pane.ui) || view->plan.hidden);
}

/* The rows that lanes and tracks share. */
static int32_t shared_height(const struct timeline_pane *view)
{
	return MAX(view->pane.area.height - HEADING_LINES - view_has_legend(view), 1);
}

int32_t view_lane_height(const struct timeline_pane *view)
{
	return CLAMP(shared_height(view) - view->tracks.height, 0, (int32_t)view->plan.rows);
}

/*
 * The tracks may have half of the rows, and more if the lanes do not need theirs. Until the user
 * adds or selects one they get a quarter, in pairs of a heading and a line.
 */
static int32_t place_tracks(struct timeline_pane *view, const struct picture *picture)
{
	struct ui_context *ui = view->pane.ui;
	const int32_t height = shared_height(view);

	tracks_update(&view->tracks, ui,
		      &(struct timeline){ picture->start, picture->span,
					  .columns = (uint32_t)picture->columns },
		      view_is_strip(view));
	tracks_follow(&view->tracks, view->picked.ordinal);
	if (view->tracks.shown)
		lane_plan_arrange(&view->plan, ui, height, view->task, view->depth);

	const struct tracks *tracks = &view->tracks;
	const bool are_wanted = tracks->selected || (tracks->shown && tracks->list.items[0]->words);

	tracks_arrange(&view->tracks, MAX(are_wanted ? height / 2 : height / 8 * 2,
					  height - MAX((int32_t)view->plan.rows, 1)));
	return height - view->tracks.height;
}

/* Plans the lanes and places the tracks. Returns how many rows the lanes may have. */
static int32_t arrange(struct timeline_pane *view, const struct picture *picture)
{
	const struct lane lane = lane_plan_lane_at(&view->plan, view->selected);
	const int64_t within = view->selected - lane_plan_first_row(&view->plan, &lane);
	const int32_t height = place_tracks(view, picture);

	lane_plan_arrange(&view->plan, view->pane.ui, height, view->task, view->depth);

	/* The selection stays in its lane when others come and go. */
	const int64_t first = lane.rows ? lane_plan_first_row(&view->plan, &lane) : -1;

	if (first >= 0)
		view->selected =
			first + MIN(within, lane_plan_lane_at(&view->plan, first).rows - 1);
	return height;
}

/* A path that was just marked becomes the view. */
static void follow_highlight(struct timeline_pane *view)
{
	const struct task_stretch *stretches = view->highlight.stretches.items;
	const size_t count = view->highlight.stretches.count;

	if (!view->highlight.is_new || !count)
		return;

	const int64_t length = MAX(stretches[count - 1].end - stretches->start, 1);

	view->highlight.is_new = false;
	view_set(view, stretches->start - length / 20 - 1, length + length / 10 + 2);
	view->focus = CLAMP(view->focus, stretches->start, stretches->start + length);
}

bool view_paint_more(struct timeline_pane *view)
{
	return timeline_step(&view->timeline, PAINTING_WORK,
			     monotonic_now() + PAINTING_NANOSECONDS);
}

void view_prepare(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;
	struct timeline *timeline = &view->timeline;

	view->label_width = MIN(task_label_width(ui), MIN(view->pane.area.width / 5, 22)) + 2;
	follow_range(view);
	follow_cursor(view);
	follow_highlight(view);

	const struct picture picture = view_picture(view);

	if (!same_picture(&picture, &view->surveyed))
		lane_plan_survey(&view->plan, ui, picture.start, picture.span);
	view->surveyed = picture;
	view->plan.has_interrupts = timeline->has_interrupts;

	const int32_t height = arrange(view, &picture);

	scroll_lanes(view, height);

	const bool moved = clip_lanes(view, height) || !same_frame(&picture, &view->filled);

	if (!moved && picture.stamp == view->filled.stamp)
		return;
	view->filled = picture;
	timeline->start = picture.start;
	timeline->span = picture.span;
	timeline->columns = (uint32_t)picture.columns;
	timeline->matches = selection_marked(ui->selection);
	timeline->exact_events = !view_is_strip(view) ? EXACT_EVENTS : 0;
	timeline->kept = cuts_are_in_force(ui) ? selection_shown(ui->selection) : NULL;
	/* Cuts alone match all that is drawn. */
	timeline->unmarked_lanes = timeline->matches == timeline->kept &&
				   !filter_tests_content(selection_filter(ui->selection));
	timeline_begin(timeline, ui->doc->index, &ui->doc->whole);
	if (!view_paint_more(view) && moved)
		timeline_sketch(timeline, ui->doc->index, &ui->doc->whole);
	view->is_fresh = true;
}
