#include "ui/panes/timeline/plot_track.h"

#include <math.h>

#include "ui/draw/plot_row.h"

#define TALL_ROWS 4
#define HEADING_VALUE_COLUMNS 26

struct plot_track {
	struct timeline_track track;
	struct plot plot;
	bool needs_check;

	struct plot_view view;
	bool view_is_exact;
	ARRAY(struct plot_cell) merged; /* all its lines as one */
	uint64_t values_at;		/* the ordinal of `values`, or ORDINAL_NONE */
	long double values[LIMIT_PLOT_LINES];

	/* The job's, while it is pending. It surveys if that is not done, or else finds these. */
	struct {
		bool surveys, fills, is_done;
		struct plot_view view;
		uint64_t values_at;
		long double values[LIMIT_PLOT_LINES];
		struct error *error;
	} work;
};

/* What a row shows. */
struct plot_place {
	bool is_heading, is_merged;
	size_t line;
	uint32_t row, height; /* within the line */
};

static void compute(struct job *job)
{
	struct plot_track *own = CONTAINER_OF(job, struct plot_track, track.job);
	struct plot *plot = &own->plot;

	for (size_t i = 0; own->needs_check && !own->work.error && i <= plot->keys.count; i++)
		own->work.error =
			formula_check(i ? plot->keys.items[i - 1] : plot->value, plot->index, job);
	own->needs_check &= job_cancelled(job);
	if (own->work.surveys)
		own->work.is_done = own->work.error || plot_survey(plot, job);
	else
		own->work.is_done =
			(!own->work.fills || plot_fill(plot, &own->work.view, job)) &&
			plot_values_at(plot, own->work.values_at, own->work.values, job);
}

static bool shows_axis(const struct plot_view *view, const struct timeline *axis)
{
	return view->start == axis->start && view->span == axis->span &&
	       view->columns == axis->columns;
}

static void aim_view(struct plot_view *view, const struct timeline *axis)
{
	view->start = axis->start;
	view->span = axis->span;
	view->columns = axis->columns;
}

static void merge_lines(struct plot_track *own)
{
	ARRAY_RESERVE(&own->merged, own->view.columns);
	for (uint32_t column = 0; column < own->view.columns; column++) {
		own->merged.items[column] = plot_cell_empty();
		for (size_t line = 0; line < own->plot.lines.count; line++)
			plot_cell_add(&own->merged.items[column],
				      &own->view.cells.items[line * own->view.columns + column]);
	}
}

static void collect(struct plot_track *own, const struct timeline *axis)
{
	if (!jobs_collect(own->track.ui->jobs, &own->track.job) || !own->work.is_done)
		return;
	if (own->work.surveys) {
		own->track.error = own->work.error;
		own->track.is_surveyed = !own->work.error;
		own->work.error = NULL;
		own->view.columns = 0;
		own->values_at = ORDINAL_NONE;
		return;
	}
	own->values_at = own->work.values_at;
	memcpy(own->values, own->work.values, sizeof(own->values));
	if (own->work.fills && shows_axis(&own->work.view, axis)) {
		const struct plot_view old = own->view;

		own->view = own->work.view;
		own->work.view = old;
		own->view_is_exact = true;
		merge_lines(own);
	}
}

static bool is_counter(const struct plot *plot)
{
	return plot->name || plot->role;
}

static void update(struct timeline_track *track, const struct timeline *axis)
{
	struct plot_track *own = (struct plot_track *)track;
	struct ui_context *ui = track->ui;

	collect(own, axis);
	if (track->is_surveyed && !shows_axis(&own->view, axis)) {
		aim_view(&own->view, axis);
		plot_sketch(&own->plot, &own->view);
		own->view_is_exact = false;
		merge_lines(own);
	}
	if (job_is_pending(&track->job)) {
		/* It is not waited for: its end wakes the loop, and the next update starts anew. */
		if (own->work.fills && !shows_axis(&own->work.view, axis))
			track->job.cancelled = true;
		return;
	}
	if (track->error || (track->is_surveyed && own->view_is_exact &&
			     own->values_at == cursor_ordinal(ui->cursor)))
		return;
	own->plot.filter =
		is_counter(&own->plot) ? FILTER_NONE : selection_get(ui->selection).filter;
	own->work.is_done = false;
	own->work.surveys = !track->is_surveyed;
	own->work.fills = track->is_surveyed && !own->view_is_exact;
	own->work.values_at = cursor_ordinal(ui->cursor);
	aim_view(&own->work.view, axis);
	track_start(track);
	if (job_is_done(&track->job))
		update(track, axis);
}

static bool has_own_scales(const struct plot_track *own)
{
	return own->plot.role;
}

static uint32_t line_height(const struct plot_track *own)
{
	return own->track.size == TRACK_TALL ? TALL_ROWS : own->track.size != TRACK_HEADING;
}

static bool is_merged(const struct plot_track *own)
{
	return own->track.size == TRACK_SUMMED && own->plot.lines.count > 1;
}

static uint32_t count_rows(const struct timeline_track *track)
{
	const struct plot_track *own = (const struct plot_track *)track;
	const uint32_t lines = track->is_surveyed ? (uint32_t)own->plot.lines.count : 0;

	if (!lines || track->size == TRACK_HEADING)
		return 1;
	if (has_own_scales(own))
		return lines * (1 + line_height(own));
	return 1 + (is_merged(own) ? 1 : lines * line_height(own));
}

static struct plot_place place_of(const struct plot_track *own, uint32_t row)
{
	const uint32_t height = MAX(line_height(own), 1);

	if (has_own_scales(own) && own->track.size != TRACK_HEADING)
		return (struct plot_place){ row % (height + 1) == 0, false, row / (height + 1),
					    row % (height + 1) - 1, height };
	if (!row)
		return (struct plot_place){ .is_heading = true, .is_merged = true };
	return (struct plot_place){ false, is_merged(own), (row - 1) / height, (row - 1) % height,
				    height };
}

static const struct plot_cell *cells_of(const struct plot_track *own, struct plot_place place)
{
	return place.is_merged ? own->merged.items
			       : own->view.cells.items + place.line * own->view.columns;
}

/* All that a row's line has in the view. */
static struct plot_cell sum_up(const struct plot_track *own, struct plot_place place)
{
	struct plot_cell whole = plot_cell_empty();

	for (uint32_t column = 0; column < own->view.columns; column++)
		plot_cell_add(&whole, &cells_of(own, place)[column]);
	return whole;
}

static struct plot_cell scale_of(const struct plot_track *own, struct plot_place place)
{
	place.is_merged |= !has_own_scales(own);

	struct plot_cell scale = sum_up(own, place);

	if (own->plot.per_frame && plot_cell_has_value(&scale))
		scale.min = MIN(scale.min, 0);
	return scale;
}

static const char *format_value(const struct plot_track *own, long double value, int32_t width)
{
	return format_plot_value(own->track.ui->doc, value, formula_unit(own->plot.value), width);
}

static const char *value_at_cursor(const struct plot_track *own, size_t line, int32_t width)
{
	return own->values_at == cursor_ordinal(own->track.ui->cursor)
		       ? format_value(own, own->values[line], width)
		       : glyph(GLYPH_ELLIPSIS);
}

static void describe(const struct plot_track *own, struct plot_place place, struct text *note)
{
	const struct plot_cell scale = scale_of(own, place);
	const size_t lines = own->plot.lines.count;

	if (lines == 1 || !place.is_merged)
		text_printf(note, _("%s at the cursor, "),
			    value_at_cursor(own, place.line, HEADING_VALUE_COLUMNS));
	if (!own->view_is_exact)
		text_string(note, track_progress(&own->track));
	else if (!plot_cell_has_value(&scale))
		text_string(note, _("no values in view"));
	else if (has_own_scales(own) && place.is_merged && lines > 1)
		text_printf(note, _("%zu lines"), lines);
	else
		text_printf(note, _("scale %s to %s"),
			    format_value(own, scale.min, HEADING_VALUE_COLUMNS / 2),
			    format_value(own, scale.max, HEADING_VALUE_COLUMNS / 2));
	if (own->plot.has_more_keys)
		text_printf(note, _(", only the first %zu keys"), lines);
}

static void draw_heading(const struct plot_track *own, struct plot_place place, struct pen *pen)
{
	const struct timeline_track *track = &own->track;
	const char *title = track->title;
	struct text note = { 0 };

	if (!track->is_surveyed) {
		text_string(&note, track_progress(track));
	} else if (!own->plot.lines.count) {
		text_string(&note, _("no selected event has such a number"));
	} else {
		describe(own, place, &note);
		title = place.is_merged ? title : own->plot.lines.items[place.line].label;
	}
	if (track->is_built_in && own->plot.keys.count && !has_own_scales(own))
		title = format_string(_("%s by %s"), title, formula_text(own->plot.keys.items[0]));
	track_draw_heading(track, pen, title, text_terminate(&note));
	text_free(&note);
}

/* A line among several shows its key and its value; a lone tall one, the ends of its scale. */
static void draw_label(const struct plot_track *own, struct plot_place place,
		       const struct plot_cell *scale, const struct track_canvas *canvas)
{
	const int32_t width = canvas->label_width;
	const char *key = own->plot.lines.items[place.line].label;
	const bool is_end = place.height > 1 && (!place.row || place.row == place.height - 1);

	if (place.is_merged) {
		pen_left(canvas->pen, STYLE_FAINT,
			 format_string(_("%zu lines"), own->plot.lines.count), width);
	} else if (own->plot.keys.count && !has_own_scales(own) && !place.row) {
		const char *value =
			value_at_cursor(own, place.line, MAX(width - string_width(key) - 1, 5));
		const int32_t room = MIN(string_width(value), MAX(width - 2, 0));

		pen_task(canvas->pen, STYLE_PLAIN, key, width - room - 1);
		pen_right(canvas->pen, STYLE_VALUE, value, room);
	} else {
		pen_right(canvas->pen, STYLE_FAINT,
			  is_end && own->view_is_exact && plot_cell_has_value(scale)
				  ? format_value(own, place.row ? scale->min : scale->max, width)
				  : "",
			  width);
	}
}

static void draw_row(struct timeline_track *track, uint32_t row, const struct track_canvas *canvas)
{
	const struct plot_track *own = (const struct plot_track *)track;
	const struct plot_place place = place_of(own, row);

	if (place.is_heading) {
		draw_heading(own, place, canvas->pen);
		return;
	}

	const struct plot_cell scale = scale_of(own, place);

	draw_label(own, place, &scale, canvas);
	draw_plot_row(canvas->pen,
		      &(struct plot_picture){ cells_of(own, place), own->view.columns, place.height,
					      scale.min, scale.max,
					      own->view_is_exact
						      ? style_of_name(STYLE_NAME, track->title)
						      : STYLE_FAINT },
		      place.row, canvas->focus);
}

static bool has_cells(const struct plot_track *own)
{
	return own->track.is_surveyed && own->view_is_exact && own->plot.lines.count;
}

static struct track_item item_at(const struct timeline_track *track, uint32_t row, uint32_t column)
{
	const struct plot_track *own = (const struct plot_track *)track;

	if (!has_cells(own) || column >= own->view.columns)
		return TRACK_ITEM_NONE;
	return (struct track_item){ cells_of(own, place_of(own, row))[column].max_ordinal,
				    DURATION_UNKNOWN, TASK_NONE };
}

static struct track_item largest(const struct timeline_track *track, uint32_t row)
{
	const struct plot_track *own = (const struct plot_track *)track;

	return has_cells(own) ? (struct track_item){ sum_up(own, place_of(own, row)).max_ordinal,
						     DURATION_UNKNOWN, TASK_NONE }
			      : TRACK_ITEM_NONE;
}

static void free_members(struct timeline_track *track)
{
	struct plot_track *own = (struct plot_track *)track;

	plot_free(&own->plot);
	free(own->view.cells.items);
	free(own->work.view.cells.items);
	free(own->merged.items);
	error_free(own->work.error);
}

struct timeline_track *plot_track_new(struct ui_context *ui, char *title, const struct plot *plot,
				      bool is_typed)
{
	static const struct track_operations operations = {
		.update = update,
		.rows = count_rows,
		.draw_row = draw_row,
		.item_at = item_at,
		.largest = largest,
		.free = free_members,
	};
	struct plot_track *own = track_new(ui, &operations, sizeof(*own), title, compute);

	own->plot = *plot;
	own->plot.index = ui->doc->index;
	own->needs_check = is_typed;
	own->track.is_built_in = !is_typed;
	own->track.ignores_filter = is_counter(plot);
	own->track.size = is_typed && !plot->keys.count ? TRACK_TALL : TRACK_FULL;
	return &own->track;
}
