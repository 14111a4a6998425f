#include "ui/panes/timeline/span_track.h"

#include "index/analysis/span_lane.h"
#include "ui/draw/chart.h"
#include "ui/draw/plot_row.h"

#define COUNT_ROWS 3

struct span_track {
	struct timeline_track track;
	struct span_view view;
	bool is_current; /* the view is that of the timeline's axis */
	struct span_counts counts;

	/* The job's, while it is pending. */
	struct span_lane lane;
	struct span_view next;
	struct error *error;
	bool is_done;
};

static void compute(struct job *job)
{
	struct span_track *own = CONTAINER_OF(job, struct span_track, track.job);

	error_free(own->error);
	own->error = span_lane_fill(&own->lane, &own->next, job);
	own->is_done = !job_cancelled(job);
}

static void collect(struct span_track *own)
{
	if (!jobs_collect(own->track.ui->jobs, &own->track.job) || !own->is_done)
		return;

	const struct span_view old = own->view;

	own->view = own->next;
	own->next = old;
	own->counts = own->lane.counts;
	if (!own->error && !own->counts.paired && !spans_left_out(&own->counts)) {
		char *note = spans_note(&own->counts, own->lane.kind, own->lane.index);

		own->error = note ? error_new("%s", note) : NULL;
		free(note);
	}
	own->track.error = own->error;
	own->track.is_surveyed = !own->error;
	own->error = NULL;
}

static void update(struct timeline_track *track, const struct timeline *axis)
{
	struct span_track *own = (struct span_track *)track;

	collect(own);
	own->is_current = track->is_surveyed && same_axis(&own->view.axis, axis);
	if (job_is_pending(&track->job)) {
		/* It is not waited for: its end wakes the loop, and the next update starts anew. */
		if (track->is_surveyed && !same_axis(&own->next.axis, axis))
			track->job.cancelled = true;
		return;
	}
	if (own->is_current || track->error)
		return;
	own->lane.filter = selection_get(track->ui->selection).filter;
	own->is_done = false;
	own->lane.is_surveyed = track->is_surveyed;
	own->next.axis.start = axis->start;
	own->next.axis.span = axis->span;
	own->next.axis.columns = axis->columns;
	track_start(track);
	if (job_is_done(&track->job))
		update(track, axis);
}

static bool shows_count(const struct span_track *own)
{
	return own->track.size == TRACK_SUMMED || own->view.is_crowded;
}

static uint32_t count_rows(const struct timeline_track *track)
{
	const struct span_track *own = (const struct span_track *)track;

	if (!track->is_surveyed || track->size == TRACK_HEADING)
		return 1;
	if (track->size == TRACK_SUMMED)
		return 2;
	return 1 + (shows_count(own) ? COUNT_ROWS : MAX(own->view.rows, 1));
}

static double most_open(const struct span_view *view)
{
	double most = 0;

	for (uint32_t column = 0; column < view->axis.columns; column++)
		most = MAX(most, view->open[column].amount);
	return most;
}

static const char *format_open(double mean)
{
	return format_string(mean < 10 ? "%.2g" : "%.0f", mean);
}

static void draw_heading(const struct span_track *own, struct pen *pen)
{
	const struct span_view *view = &own->view;
	struct text note = { 0 };

	if (!own->is_current || !own->track.is_surveyed) {
		text_string(&note, track_progress(&own->track));
	} else {
		text_printf(&note, P_("%s span", "%s spans", view->count),
			    format_count(view->count));
		if (view->count)
			text_printf(&note, _(", longest %s"),
				    format_span_length(own->track.ui->doc, view->longest.duration,
						       true));
		if (view->count && shows_count(own))
			text_printf(&note, _(", mean open 0 to %s"), format_open(most_open(view)));
		if (spans_left_out(&own->counts))
			text_printf(&note, _("; %s left out"),
				    format_count(spans_left_out(&own->counts)));
	}
	track_draw_heading(&own->track, pen, own->track.title, text_terminate(&note));
	text_free(&note);
}

/* The column of the last view that holds the middle of @column of @axis, or -1. */
static int32_t old_column(const struct span_view *view, const struct timeline *axis,
			  uint32_t column)
{
	return column_in_view(&view->axis, timeline_time(axis, column + 0.5));
}

/* Until the job is done, the last view is stretched to the new one, as shades. */
static void draw_stale(const struct span_track *own, const struct cell *cells, double most,
		       const struct track_canvas *canvas)
{
	for (uint32_t column = 0; column < canvas->axis->columns; column++) {
		const int32_t old = old_column(&own->view, canvas->axis, column);

		pen_string(canvas->pen, STYLE_FAINT,
			   level_glyph(old < 0			       ? 0
				       : cells[old].flags & CELL_SOLID ? 1
								       : cells[old].amount / most));
	}
}

static void draw_count(const struct span_track *own, uint32_t row,
		       const struct track_canvas *canvas)
{
	const struct span_view *view = &own->view;
	struct plot_cell *cells = xcalloc(view->axis.columns, sizeof(*cells));

	for (uint32_t column = 0; column < view->axis.columns; column++) {
		cells[column] = plot_cell_empty();
		if (view->open[column].id != CELL_NO_ID)
			cells[column].min = cells[column].max = view->open[column].amount;
	}
	draw_plot_row(canvas->pen,
		      &(struct plot_picture){ cells, view->axis.columns,
					      count_rows(&own->track) - 1, 0, most_open(view),
					      style_of_name(STYLE_NAME, own->track.title) },
		      row, canvas->focus);
	free(cells);
}

static struct cell *cells_of(const struct span_track *own, uint32_t row)
{
	return !row || shows_count(own)
		       ? own->view.open
		       : own->view.axis.cells.items + (size_t)(row - 1) * own->view.axis.columns;
}

/* Beside the selected row, how many are open at the focus, or how long the span there is. */
static const char *label_of(const struct span_track *own, uint32_t row, int32_t focus)
{
	if (!own->is_current || focus < 0 || cells_of(own, row)[focus].id == CELL_NO_ID)
		return "";

	const struct cell *cell = &cells_of(own, row)[focus];

	return shows_count(own) ? format_string(_("%s open"), format_open(cell->amount))
				: format_span_length(own->track.ui->doc, cell->duration, true);
}

static void draw_row(struct timeline_track *track, uint32_t row, const struct track_canvas *canvas)
{
	const struct span_track *own = (const struct span_track *)track;
	const struct lane lane = { own->lane.kind->source == SPANS_OF_STATES ? LANE_TASK_SPANS
									     : LANE_SPANS,
				   .rows = 1, .cells = cells_of(own, row) };

	if (!row) {
		draw_heading(own, canvas->pen);
		return;
	}
	pen_right(canvas->pen, STYLE_VALUE,
		  label_of(own, row,
			   own->is_current ? selected_column(track->ui, &own->view.axis, lane.cells,
							     canvas->focus)
					   : -1),
		  canvas->label_width);
	if (own->is_current && shows_count(own))
		draw_count(own, row - 1, canvas);
	else if (own->is_current)
		draw_lane_row(track->ui, canvas->pen, &own->view.axis, &lane, 0, canvas->focus);
	else if (!shows_count(own) || row + 1 == count_rows(track))
		draw_stale(own, lane.cells, shows_count(own) ? MAX(most_open(&own->view), 1e-9) : 1,
			   canvas);
}

static struct track_item item_of(const struct span_track *own, const struct cell *cell)
{
	const bool has_task = own->lane.kind->source == SPANS_OF_STATES && cell->id != CELL_NO_ID;

	return (struct track_item){ cell->ordinal, cell->duration,
				    has_task ? (uint32_t)cell->id : TASK_NONE };
}

static struct track_item item_at(const struct timeline_track *track, uint32_t row, uint32_t column)
{
	const struct span_track *own = (const struct span_track *)track;

	if (!own->is_current || column >= own->view.axis.columns)
		return TRACK_ITEM_NONE;
	return item_of(own, &cells_of(own, row)[column]);
}

static struct track_item largest(const struct timeline_track *track, uint32_t row)
{
	const struct span_track *own = (const struct span_track *)track;

	(void)row;
	return own->is_current && own->view.count ? item_of(own, &own->view.longest)
						  : TRACK_ITEM_NONE;
}

static uint32_t row_of(const struct timeline_track *track, uint64_t ordinal)
{
	const struct span_track *own = (const struct span_track *)track;
	const struct span_view *view = &own->view;

	for (size_t i = 0;
	     own->is_current && !shows_count(own) && i < (size_t)view->rows * view->axis.columns;
	     i++) {
		if (view->axis.cells.items[i].ordinal == ordinal)
			return 1 + (uint32_t)(i / view->axis.columns);
	}
	return 0;
}

static void free_members(struct timeline_track *track)
{
	struct span_track *own = (struct span_track *)track;

	span_lane_free(&own->lane);
	timeline_free(&own->view.axis);
	timeline_free(&own->next.axis);
	error_free(own->error);
}

struct timeline_track *span_track_new(struct ui_context *ui, struct span_kind *kind)
{
	static const struct track_operations operations = {
		.update = update,
		.rows = count_rows,
		.draw_row = draw_row,
		.item_at = item_at,
		.largest = largest,
		.row_of = row_of,
		.free = free_members,
	};
	struct span_track *own =
		track_new(ui, &operations, sizeof(*own), xstrdup(kind->name), compute);

	own->lane.index = ui->doc->index;
	own->lane.kind = kind;
	return &own->track;
}
