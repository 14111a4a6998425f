#include "ui/draw/chart.h"

#include <inttypes.h>
#include <math.h>

#include "lib/i18n.h"
#include "lib/number.h"

#define LEAST_LABEL_COLUMNS 3
#define RUNNER_COLUMNS 20
#define LEAST_RUNNER_COLUMNS 8

int32_t column_in_view(const struct timeline *timeline, int64_t time)
{
	const double column = timeline->span > 0 ? timeline_column(timeline, time) : -1;

	return column < 0 || column > timeline->columns
		       ? -1
		       : (int32_t)MIN(column, timeline->columns - 1.0);
}

static void draw_labelled(struct pen *pen, enum style style, enum style fill_style,
			  const char *fill, const char *label, int32_t width, bool edge)
{
	const int32_t right = pen_reserve(pen, pen_room(pen) - width);

	pen_repeat(pen, style, glyph(GLYPH_EDGE), edge);
	if (pen_room(pen) >= MIN(string_width(label), LEAST_LABEL_COLUMNS))
		pen_string(pen, style, label);
	pen_repeat(pen, fill_style, fill, width);
	pen_release(pen, right);
}

/* The duration if there is room for it after the whole name. */
static const char *label_for(const struct ui_context *ui, const char *name, int64_t duration,
			     int32_t width)
{
	const char *timed = duration < 0 ? name
					 : format_string("%s %s", name,
							 format_short_duration(ui->doc, duration));

	return string_width(timed) <= width ? timed : format_fitted_name(name, width);
}

void draw_bar(const struct ui_context *ui, struct pen *pen, const char *name, int64_t duration,
	      int32_t width, bool edge)
{
	draw_labelled(pen, style_of_name(STYLE_SPAN, name), style_of_name(STYLE_SPAN_FILL, name),
		      glyph(GLYPH_FILL), label_for(ui, name, duration, width - edge), width, edge);
}

static const char *name_of_cell(struct ui_context *ui, const struct lane *lane,
				const struct cell *cell)
{
	if (lane->kind == LANE_FRAMES)
		return format_string("f%" PRIu64, cell->id);
	if (lane->kind == LANE_CPU || lane->kind == LANE_TASK_SPANS)
		return format_task(ui->doc, (uint32_t)cell->id, cell->comm);
	return format_name(ui->doc, (uint32_t)cell->id);
}

static void draw_span(struct ui_context *ui, struct pen *pen, const struct lane *lane,
		      const struct cell *cell, int32_t width)
{
	const int64_t duration =
		ui->doc->set->clock == CLOCK_KIND_NONE ? DURATION_UNKNOWN : cell->duration;
	const bool edge = cell->flags & CELL_EDGE;

	if (!(cell->flags & CELL_WAIT)) {
		draw_bar(ui, pen, name_of_cell(ui, lane, cell), duration, width, edge);
		return;
	}

	const char *label = label_for(ui, _("off CPU"), duration, width - edge);

	draw_labelled(pen, STYLE_FAINT, STYLE_FAINT, glyph(GLYPH_WAITING),
		      string_width(label) < width ? label : "", width, edge);
}

static void draw_state(struct pen *pen, const struct cell *cell, int32_t width)
{
	const enum glyph shape = cell->id == STATE_RUNNING    ? GLYPH_RUNNING
				 : cell->id == STATE_RUNNABLE ? GLYPH_RUNNABLE
				 : cell->id == STATE_BLOCKED  ? GLYPH_BLOCKED
							      : GLYPH_WAITING;

	pen_repeat(pen, style_of_state((uint8_t)cell->id), glyph(shape), width);
}

/* A hue for each of many short calls would be noise, but on a CPU it tells the tasks apart. */
static void draw_narrow(struct ui_context *ui, struct pen *pen, const struct lane *lane,
			const struct cell *cell)
{
	enum style style = STYLE_TIME;

	if (lane->kind == LANE_STATES)
		style = STYLE_RUNNING;
	else if (lane->kind == LANE_INTERRUPTS)
		style = STYLE_MEDIUM;
	else if (lane->kind == LANE_CPU && cell->id != CELL_NO_ID)
		style = style_of_name(STYLE_NAME, name_of_cell(ui, lane, cell));
	else if (cell->flags & (CELL_WAIT | CELL_ESTIMATED))
		style = STYLE_FAINT;

	if (cell->flags & CELL_GAP)
		pen_string(pen, STYLE_WARNING, glyph(GLYPH_GAP));
	else if (cell->flags & CELL_MATCH)
		pen_string(pen, STYLE_MATCH, glyph(GLYPH_MATCH));
	else if (cell->amount <= 0 && cell->flags & CELL_POINT)
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_EVENT));
	else
		pen_string(pen, style, level_glyph(cell->amount));
}

static bool continues_bar(const struct cell *first, const struct cell *cell)
{
	return (cell->flags & (CELL_SOLID | CELL_EDGE)) == CELL_SOLID && cell->id == first->id &&
	       cell->ordinal == first->ordinal;
}

static void draw_matches_in_bars(struct pen pen, const struct timeline *timeline,
				 const struct cell *cells)
{
	const int32_t left = pen.x;

	for (int32_t column = 0; column < (int32_t)timeline->columns; column++) {
		pen.x = left + column;
		if (cells[column].flags & CELL_SOLID && cells[column].flags & CELL_MATCH)
			pen_repeat(&pen, STYLE_MATCH, glyph(GLYPH_MATCH), 1);
	}
}

/* Whether a name may be written over @column: it is busy, and has no name or mark of its own. */
static bool takes_name(const struct cell *cells, int32_t column, int32_t selected,
		       const struct timeline *timeline)
{
	const struct cell *cell = &cells[column];

	if (column == selected || cell->flags & (CELL_MATCH | CELL_GAP))
		return false;
	return cell->flags & CELL_SOLID
		       ? cell->duration >= 0 &&
				 timeline_width(timeline, cell->duration) < LEAST_LABEL_COLUMNS
		       : cell->amount > 0;
}

/* The first of the columns from @from up to @to whose task is the longest runner in most; or -1. */
static int32_t find_chief_runner(const struct cell *cells, int32_t from, int32_t to)
{
	int32_t chief = -1;
	double most = 0;

	for (int32_t column = from; column < to; column++) {
		double weight = 0;

		for (int32_t other = column; cells[column].id != CELL_NO_ID && other < to;
		     other++) {
			if (cells[other].id == cells[column].id)
				weight += cells[other].flags & CELL_SOLID ? 1 : cells[other].amount;
		}
		chief = weight > most ? column : chief;
		most = MAX(most, weight);
	}
	return chief;
}

/* Where a CPU changes its task too often for bars, names the chief task of each stretch. */
static void draw_runners(struct ui_context *ui, struct pen pen, const struct timeline *timeline,
			 const struct lane *lane, int32_t selected)
{
	const int32_t left = pen.x, columns = (int32_t)timeline->columns;

	for (int32_t from = 0, to; from < columns; from = MAX(to, from + 1)) {
		for (to = from; to < MIN(columns, from + RUNNER_COLUMNS) &&
				takes_name(lane->cells, to, selected, timeline);)
			to++;

		const int32_t chief = to - from >= LEAST_RUNNER_COLUMNS
					      ? find_chief_runner(lane->cells, from, to)
					      : -1;

		if (chief < 0)
			continue;

		const char *name = name_of_cell(ui, lane, &lane->cells[chief]);
		const int32_t width =
			MIN(string_width(name), MIN(to - from, RUNNER_COLUMNS * 2 / 3));

		pen.x = left + MIN(chief, to - width);
		pen.right = pen.x + width;
		pen_string(&pen, style_of_name(STYLE_NAME, name), name);
	}
}

int32_t selected_column(const struct ui_context *ui, const struct timeline *timeline,
			const struct cell *cells, int32_t column)
{
	return column + (column >= 0 && column + 1 < (int32_t)timeline->columns &&
			 cells[column + 1].ordinal == cursor_ordinal(ui->cursor) &&
			 cells[column + 1].flags & CELL_EDGE);
}

void draw_lane_row(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
		   const struct lane *lane, uint32_t row, int32_t selected)
{
	const struct cell *cells = lane->cells + (size_t)row * timeline->columns;
	const struct pen start = *pen;

	selected = selected_column(ui, timeline, cells, selected);
	for (int32_t column = 0, end; column < (int32_t)timeline->columns; column = end) {
		const struct cell *cell = &cells[column];

		for (end = column + 1;
		     cell->flags & CELL_SOLID && end < (int32_t)timeline->columns &&
		     continues_bar(cell, &cells[end]);
		     end++)
			continue;
		pen->cover = STYLE_PLAIN;
		if (selected >= column && selected < end)
			pen->cover = cell->flags & CELL_SOLID && lane->kind != LANE_STATES
					     ? STYLE_SELECTED
					     : STYLE_CURSOR;
		if (!(cell->flags & CELL_SOLID))
			draw_narrow(ui, pen, lane, cell);
		else if (lane->kind == LANE_STATES)
			draw_state(pen, cell, end - column);
		else
			draw_span(ui, pen, lane, cell, end - column);
	}
	pen->cover = STYLE_PLAIN;
	draw_matches_in_bars(start, timeline, cells);
	if (lane->kind == LANE_CPU)
		draw_runners(ui, start, timeline, lane, selected);
}

/* With @scale, that takes the place of the levels. */
static void draw_overview(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
			  const struct lane *lane, int32_t cursor, const char *scale)
{
	const bool marks_range = lane->id == TASK_NONE;
	double most = 1, range[2] = { -1, -1 };
	int64_t start, end;

	for (uint32_t column = 0; column < timeline->columns; column++)
		most = MAX(most, lane->cells[column].amount);
	if (marks_range && selection_range_times(ui->selection, &start, &end)) {
		range[0] = floor(timeline_column(timeline, start));
		range[1] = timeline_column(timeline, end);
	}
	for (int32_t column = 0; column < (int32_t)timeline->columns; column++) {
		const struct cell *cell = &lane->cells[column];
		const bool in_range = column >= range[0] && column <= range[1];

		if (column == cursor)
			pen_string(pen, STYLE_CURSOR, glyph(GLYPH_CURSOR));
		else if (cell->flags & CELL_GAP)
			pen_string(pen, STYLE_WARNING, glyph(GLYPH_GAP));
		else if (cell->flags & CELL_MATCH && !in_range)
			pen_string(pen, STYLE_MEDIUM, glyph(GLYPH_MATCH));
		else if (!scale)
			pen_string(pen, in_range ? STYLE_RANGE : STYLE_TIME,
				   level_glyph(sqrt(cell->amount / most)));
		else if (scale[column] == ' ')
			pen_string(pen, in_range ? STYLE_RANGE : STYLE_FAINT, glyph(GLYPH_WAITING));
		else
			pen_string(pen, in_range ? STYLE_RANGE : STYLE_TIME,
				   scale[column] == '|' ? glyph(GLYPH_DIVIDER)
							: (char[]){ scale[column], 0 });
	}
}

void draw_density(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
		  const struct lane *lane, int32_t cursor)
{
	draw_overview(ui, pen, timeline, lane, cursor, NULL);
}

void draw_scale(struct ui_context *ui, struct pen *pen, const struct timeline *timeline,
		const struct lane *lane, int32_t cursor, const char *scale)
{
	draw_overview(ui, pen, timeline, lane, cursor, scale);
}

int64_t round_step(double least)
{
	int64_t step = 1;

	for (uint32_t turn = 0; (double)step < least && step < INT64_MAX / 4; turn++)
		step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
	return step;
}

static const char *format_tick(const struct ui_context *ui, int64_t time, int64_t step)
{
	struct text *text = format_buffer();

	if (ui->doc->set->clock == CLOCK_KIND_NONE)
		return format_string("%" PRId64, time);
	text_string(text, format_time(ui->doc, time, true));
	for (uint32_t dropped = 0;
	     ui->doc->set->clock == CLOCK_KIND_NANOSECONDS && dropped < 9 && step % 10 == 0;
	     dropped++, step /= 10)
		text->length -= dropped == 8 ? 2 : 1;
	return text_terminate(text);
}

void draw_ruler(const struct ui_context *ui, struct pen *pen, const struct timeline *timeline)
{
	const double per_column = (double)timeline->span / MAX(timeline->columns, 1);
	const int64_t zero =
		ui->doc->set->clock == CLOCK_KIND_NONE || ui->doc->time_mode == TIME_ABSOLUTE ? 0
		: ui->doc->time_mode == TIME_RELATIVE ? ui->doc->progress.start
						      : -ui->doc->set->to_unix.offset;
	const int32_t left = pen->x - pen->left;
	int64_t step = round_step(per_column * 10);

	while (step < INT64_MAX / 4 &&
	       (double)step < per_column * (string_width(format_tick(
						    ui, timeline->start + timeline->span, step)) +
					    3))
		step = round_step((double)step * 1.5);

	int64_t time = zero + (timeline->start - zero) / step * step;

	for (uint32_t ticks = 0;
	     ticks <= timeline->columns && time - timeline->start < timeline->span;
	     ticks++, time += step) {
		const char *label = format_tick(ui, time, step);

		if (time < timeline->start)
			continue;
		pen_move_to(pen, left + column_in_view(timeline, time));
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_DIVIDER));
		if (string_width(label) <= pen_room(pen))
			pen_string(pen, STYLE_TIME, label);
	}
}

uint64_t timeline_stamp(struct ui_context *ui)
{
	struct matches *matches = selection_marked(ui->selection);
	const uint64_t parts[] = { ui->doc->progress.slices,
				   ui->doc->progress.complete,
				   selection_version(ui->selection, true),
				   selection_search_version(ui->selection),
				   matches != NULL,
				   matches ? matches_status(matches).count : 0 };
	uint64_t stamp = 1;

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		stamp = (stamp + parts[i]) * HASH_SPREAD;
	return stamp;
}
