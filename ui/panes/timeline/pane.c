/* The timeline: a flame chart per task, lanes for CPUs, states and frames, and the tracks. */
#include <inttypes.h>

#include "ui/draw/captions.h"
#include "ui/draw/chart.h"
#include "ui/panes/panes.h"
#include "ui/panes/timeline/input.h"
#include "ui/panes/timeline/timeline.h"
#include "ui/panes/timeline/track_sources.h"
#include "ui/panes/timeline/view.h"

#define EVENTS_PER_COLUMN 1024

static bool has_estimates(const struct lane *lane, uint32_t columns)
{
	uint32_t flags = 0;

	for (uint32_t column = 0; column < columns; column++)
		flags |= lane->cells[column].flags;
	return flags & CELL_ESTIMATED;
}

/* A thread that follows another of its process hangs under it. */
static const char *label_of_task(const struct timeline_pane *view, const struct lane *lane)
{
	const struct document *doc = view->pane.ui->doc;
	const char *label = format_task_heading(doc, lane->id, 0);
	const struct task *task = catalog_task(doc->set->catalog, lane->id);
	const struct task *above =
		lane_is_of_task(lane - 1) ? catalog_task(doc->set->catalog, lane[-1].id) : NULL;

	if (lane_plan_choice(&view->plan, lane) & LANE_PINNED)
		return format_string("%s%s", glyph(GLYPH_PINNED), label);
	if (shows_schedule(view->pane.ui) && above && task->pid && above->pid == task->pid &&
	    above->key.machine == task->key.machine &&
	    above->key.pid_namespace == task->key.pid_namespace)
		return format_string("%s%s", glyph(GLYPH_BRANCH), label);
	return label;
}

static const char *label_of(const struct timeline_pane *view, const struct lane *lane, uint32_t row)
{
	const bool after_states = lane[-1].kind == LANE_STATES && lane[-1].id == lane->id;
	const int32_t width = view->label_width - 2;

	if (lane->kind == LANE_FRAMES)
		return _("frames");
	if (lane->kind == LANE_CPU)
		return format_cpu(view->pane.ui->doc, (uint16_t)lane->id);
	if (lane->kind == LANE_INTERRUPTS)
		return has_estimates(lane, view->timeline.columns) ? _(" irq: zoom in") : _(" irq");
	if (!row && !after_states)
		return label_of_task(view, lane);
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
	view_prepare(view);
	if (view->timeline.unfinished && !view->is_fresh)
		view_paint_more(view);
	view->is_fresh = false;
	view->pane.ui->doc->turn.drew_in_part |=
		view->timeline.unfinished != NULL ||
		view->plan.has_interrupts != view->timeline.has_interrupts;
}

/* NULL if there is none to draw. */
static const struct wakeup *wakeup_of(struct timeline_pane *view)
{
	struct ui_context *ui = view->pane.ui;

	if (view_is_strip(view) || view->woken == TASK_NONE ||
	    !summary_has_role(&ui->doc->whole.summary, ROLE_WAKE))
		return NULL;
	return wakeup_find(&view->wakeup, ui,
			   &(struct wakeup_question){ view->woken, view->plan.view.first,
						      cursor_ordinal(ui->cursor), view->focus });
}

static void draw_legend(const struct timeline_pane *view, const struct wakeup *wakeup)
{
	static const struct {
		enum glyph shape;
		enum style style;
		const char *word;
	} states[] = {
		{ GLYPH_RUNNING, STYLE_RUNNING, N_("running") },
		{ GLYPH_RUNNABLE, STYLE_RUNNABLE, N_("runnable") },
		{ GLYPH_BLOCKED, STYLE_BLOCKED, N_("blocked") },
		{ GLYPH_WAITING, STYLE_SLEEPING, N_("asleep") },
	};
	const struct ui_context *ui = view->pane.ui;
	struct pen pen = pen_in(view->pane.area, view->pane.area.height - 1);

	for (size_t i = 0; shows_schedule(ui) && i < COUNT_OF(states); i++) {
		pen_printf(&pen, states[i].style, " %s", glyph(states[i].shape));
		pen_printf(&pen, STYLE_FAINT, " %s", _(states[i].word));
	}
	if (view->highlight.stretches.count)
		pen_printf(&pen, STYLE_PLAIN, _("  marked: the path (%s)"),
			   action_key(ACTION_CANCEL));
	if (view->plan.hidden)
		pen_printf(&pen, STYLE_PLAIN, _("  %" PRIu32 " hidden: %s shows them"),
			   view->plan.hidden, action_key(ACTION_UNFOLD_ALL));
	if (wakeup) {
		pen_printf(&pen, STYLE_CURSOR, "  %s ", glyph(GLYPH_WAKER));
		pen_string(&pen, STYLE_PLAIN, wakeup_describe(wakeup, ui->doc));
	}
}

/* What goes over and under the @lines of the lanes. */
static void draw_around_lanes(struct timeline_pane *view, int32_t lines, int32_t focus)
{
	const struct rect area = view->pane.area;
	const struct wakeup *wakeup = wakeup_of(view);

	if (wakeup)
		wakeup_draw(wakeup, &view->timeline,
			    (struct rect){ area.y + HEADING_LINES, area.x + view->label_width,
					   MIN(lines, area.height - HEADING_LINES),
					   area.width - view->label_width });
	tracks_draw(&view->tracks,
		    (struct rect){ area.y + HEADING_LINES + lines, area.x,
				   MIN(view->tracks.height, area.height - HEADING_LINES - lines),
				   area.width },
		    &view->timeline, view->label_width, focus);
	if (view_has_legend(view))
		draw_legend(view, wakeup);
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
	const int64_t selected = view->tracks.selected ? -1 : view_selected_line(view);
	int32_t line = 0;

	pen_string(&ruler, STYLE_PLAIN, " ");
	pen_left(&ruler, STYLE_STRONG,
		 (ui->doc->set->times_calls ? format_axis_length : format_short_duration)(
			 ui->doc, MIN(timeline->span, document_span(ui->doc))),
		 view->label_width - 2);
	draw_ruler(ui, &ruler, timeline);
	pen_string(&axis, STYLE_PLAIN, " ");
	pen_left(&axis, STYLE_FAINT,
		 timeline->unfinished	  ? _("refining")
		 : timeline->counts_draws ? _("draws")
					  : _("events"),
		 view->label_width - 2);
	draw_density(ui, &axis, timeline, &timeline->lanes.items[0], focus);
	for (const struct lane *lane = timeline->lanes.items + 1;
	     lane < timeline->lanes.items + timeline->lanes.count; lane++) {
		for (uint32_t row = 0; row < lane->rows; row++, line++) {
			struct pen pen = pen_in(pane->area, HEADING_LINES + line);
			const bool is_cursors = lane_is_of_task(lane) && lane->id == view->task;

			pen_string(&pen, STYLE_CURSOR,
				   line == selected ? glyph(GLYPH_FOLDED) : " ");
			pen_task(&pen,
				 row || lane->kind == LANE_INTERRUPTS ? STYLE_FAINT
				 : is_cursors			      ? STYLE_STRONG
								      : STYLE_PLAIN,
				 label_of(view, lane, row), view->label_width - 2);

			const struct pen cells = pen;

			draw_lane_row(ui, &pen, timeline, lane, row, line == selected ? focus : -1);
			if (!row && lane_is_of_task(lane) &&
			    (lane[-1].kind != LANE_STATES || lane[-1].id != lane->id))
				highlight_draw(&view->highlight, timeline, lane->id, &cells);
		}
	}
	draw_around_lanes(view, line, focus);
}

static void free_members(struct pane *pane)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;

	jobs_drop(pane->ui->jobs, &view->wakeup.job);
	tracks_free(&view->tracks);
	lane_plan_free(&view->plan);
	timeline_free(&view->timeline);
	free(view->highlight.stretches.items);
}

static struct timeline_pane *pane_of(const struct ui_context *ui)
{
	return (struct timeline_pane *)ui->workspace->tabs[TAB_TIMELINE];
}

static struct error *add_track(struct ui_context *ui, bool is_lane, const char *text)
{
	struct timeline_track *track;
	struct error *error = (is_lane ? span_track_parse : plot_track_parse)(ui, text, &track);

	if (error)
		return error;
	track->words = xstrdup(text);
	track->is_lane = is_lane;
	return tracks_add(&pane_of(ui)->tracks, track);
}

static void carry_over(struct pane *pane, const struct pane *old)
{
	struct timeline_pane *view = (struct timeline_pane *)pane;
	const struct timeline_pane *before = (const struct timeline_pane *)old;
	const struct tracks *tracks = &before->tracks;
	struct ui_context *ui = pane->ui;

	view->start = before->start;
	view->span = before->span;
	view->top = before->top;
	lane_plan_carry_over(&view->plan, &before->plan, ui->doc, old->ui->doc);
	memcpy(view->bounds, before->bounds, sizeof(view->bounds));
	if (before->followed != ORDINAL_NONE &&
	    document_same_event(ui->doc, old->ui->doc, before->followed) ==
		    cursor_ordinal(ui->cursor)) {
		view->followed = cursor_ordinal(ui->cursor);
		view->focus = before->focus;
		view->task = document_same_task(ui->doc, old->ui->doc, before->task);
		view->woken = document_same_task(ui->doc, old->ui->doc, before->woken);
		view->depth = before->depth;
		view->selected = before->selected;
		view->version = selection_version(ui->selection, false);
	}
	for (size_t i = 0; i < tracks->list.count; i++) {
		const struct timeline_track *track = tracks->list.items[i];

		/* One that the trace starts with comes back by itself. */
		if (track->words && !track->is_built_in)
			workspace_complain(ui->workspace,
					   add_track(ui, track->is_lane, track->words));
	}
}

struct pane *timeline_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = timeline_act,
		.free = free_members,
		.mouse = timeline_mouse,
		.carry_over = carry_over,
	};
	struct timeline_pane *view = pane_new(ui, &operations, sizeof(*view));

	view->followed = ORDINAL_NONE;
	view->woken = TASK_NONE;
	view->picked = TRACK_ITEM_NONE;
	view->timeline.events_per_column = EVENTS_PER_COLUMN;
	*ARRAY_ADD(&view->timeline.lanes) =
		(struct lane){ .kind = LANE_EVENTS, .id = TASK_NONE, .rows = 1 };
	return &view->pane;
}

static struct error *show_unless(struct ui_context *ui, struct error *error)
{
	if (!error)
		workspace_show(ui->workspace, TAB_TIMELINE);
	return error;
}

struct error *timeline_add_plot(struct ui_context *ui, const char *text)
{
	return show_unless(ui, add_track(ui, false, text));
}

struct error *timeline_add_lane(struct ui_context *ui, const char *text)
{
	return show_unless(ui, add_track(ui, true, text));
}

bool timeline_is_busy(const struct ui_context *ui)
{
	const struct tracks *tracks = &pane_of(ui)->tracks;
	bool is_busy = false;

	for (size_t i = 0; i < tracks->list.count; i++)
		is_busy |= job_is_pending(&tracks->list.items[i]->job) &&
			   !job_is_done(&tracks->list.items[i]->job);
	return is_busy;
}

void timeline_offer_plots(struct ui_context *ui, struct prompt *prompt)
{
	struct timeline_track *track;

	for (size_t next = 0;
	     ui->doc->progress.complete && (track = next_default_track(ui, &next));) {
		prompt_offer(prompt, track->title);
		track_free(track);
	}
}
