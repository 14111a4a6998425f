#include "index/analysis/plot.h"

#include <math.h>

#include "index/analysis/amount.h"
#include "index/analysis/plot_scan.h"
#include "index/select/group_key.h"

/* The more buckets, the less a view must rescan. With keys there may be many lines to hold. */
#define MOST_BUCKETS 8192
#define MOST_BUCKETS_WITH_KEYS 1024

struct plot_cell plot_cell_empty(void)
{
	return (struct plot_cell){ NAN, INFINITY, -INFINITY, .max_ordinal = ORDINAL_NONE };
}

void plot_cell_add(struct plot_cell *cell, const struct plot_cell *next)
{
	if (next->max > cell->max) {
		cell->max = next->max;
		cell->max_ordinal = next->max_ordinal;
	}
	cell->min = MIN(cell->min, next->min);
	if (!next->is_used)
		return;
	cell->least_time =
		cell->is_used ? MIN(cell->least_time, next->least_time) : next->least_time;
	cell->greatest_time =
		cell->is_used ? MAX(cell->greatest_time, next->greatest_time) : next->greatest_time;
	cell->last = next->last;
	cell->is_used = true;
}

/* The survey. */

struct plot_surveyor {
	struct plot_scan scan;
	struct plot *plot;
};

static char *label_of_key(struct span key)
{
	struct reader values = reader_of(key.data, key.length, false);
	struct text label = { 0 }, room = { 0 };
	struct amount amount;

	while (reader_left(&values) && !values.failed) {
		const struct value value = group_key_take(&values, &room);

		text_repeat(&label, ' ', label.length > 0);
		if (amount_of_value(&value, &amount))
			amount_text(&amount, &label);
		else if (value.kind == VALUE_STRING && value.size)
			text_append(&label, value.bytes, value.size);
	}
	text_free(&room);
	return text_take(&label);
}

static bool add_line(struct plot_scan *scan, size_t place, struct span key, uint64_t ordinal)
{
	struct plot *plot = CONTAINER_OF(scan, struct plot_surveyor, scan)->plot;

	if (plot->lines.count == LIMIT_PLOT_LINES) {
		plot->has_more_keys = true;
		return false;
	}
	ARRAY_RESERVE(&plot->lines, plot->lines.count + 1);

	struct plot_line *line = &plot->lines.items[place];

	memmove(line + 1, line, (plot->lines.count++ - place) * sizeof(*line));
	*line = (struct plot_line){ .label = label_of_key(key),
				    .since = ordinal,
				    .buckets =
					    xcalloc(plot->bucket_count, sizeof(*line->buckets)) };
	if (key.length)
		text_append(&line->key, key.data, key.length);
	for (uint64_t bucket = 0; bucket < plot->bucket_count; bucket++)
		line->buckets[bucket] = plot_cell_empty();
	return true;
}

static void add_to_bucket(struct plot_scan *scan, size_t line, uint64_t ordinal,
			  const struct plot_cell *sample)
{
	const struct plot *plot = scan->plot;

	plot_cell_add(&plot->lines.items[line].buckets[ordinal / plot->bucket_events], sample);
}

static void drop_lines(struct plot *plot)
{
	for (size_t i = 0; i < plot->lines.count; i++) {
		text_free(&plot->lines.items[i].key);
		free(plot->lines.items[i].label);
		free(plot->lines.items[i].buckets);
	}
	plot->lines.count = 0;
	plot->has_more_keys = false;
}

bool plot_survey(struct plot *plot, struct job *job)
{
	struct plot_surveyor surveyor = { { plot, job, add_line, add_to_bucket }, plot };
	const struct index_progress progress = index_progress(plot->index);
	const uint64_t most = plot->keys.count ? MOST_BUCKETS_WITH_KEYS : MOST_BUCKETS;

	drop_lines(plot);
	/* No less than a slice is ever decoded, so smaller buckets would gain nothing. */
	plot->bucket_events = progress.events / CLAMP(progress.slices, 1, most) + 1;
	plot->bucket_count = progress.events / plot->bucket_events + 1;
	if (plot->per_frame && !plot->keys.count)
		add_line(&surveyor.scan, 0, span_from(""), 0);
	return plot_scan_run(&surveyor.scan, 0, ORDINAL_NONE);
}

/* Views. */

struct plot_painter {
	struct plot_scan scan;
	struct plot_view *view;
	long double before[LIMIT_PLOT_LINES]; /* each line's last value before the view */
};

/* -1 before the view, and `columns` after it. */
static int64_t column_of(const struct plot_view *view, int64_t time)
{
	const double column =
		floor((double)(time - view->start) * view->columns / (double)view->span);

	return (int64_t)CLAMP(column, -1.0, (double)view->columns);
}

/* Adds @samples to every column between their least and greatest time. */
static void paint(struct plot_scan *scan, size_t line, uint64_t ordinal,
		  const struct plot_cell *samples)
{
	struct plot_painter *painter = CONTAINER_OF(scan, struct plot_painter, scan);
	const struct plot_view *view = painter->view;
	const int64_t first = column_of(view, samples->least_time),
		      last = MIN(column_of(view, samples->greatest_time),
				 (int64_t)view->columns - 1);

	(void)ordinal;
	if (last < 0)
		painter->before[line] = samples->last;
	for (int64_t column = MAX(first, 0); column <= last; column++)
		plot_cell_add(&view->cells.items[line * view->columns + (size_t)column], samples);
}

static bool straddles(const struct plot *plot, const struct plot_view *view, uint64_t bucket)
{
	for (size_t line = 0; line < plot->lines.count; line++) {
		const struct plot_cell *cell = &plot->lines.items[line].buckets[bucket];

		if (cell->is_used &&
		    column_of(view, cell->least_time) != column_of(view, cell->greatest_time))
			return true;
	}
	return false;
}

/* Carries each value on into the columns after it, up to and into that of the next. */
static void hold_values(const struct plot_view *view, struct plot_cell *cells, long double held)
{
	for (uint32_t column = 0; column < view->columns; column++) {
		struct plot_cell *cell = &cells[column];
		const bool is_replaced_at_once =
			cell->is_used && column_of(view, cell->least_time - 1) < column;

		if (!isnan(held) && !is_replaced_at_once) {
			cell->min = MIN(cell->min, (double)held);
			cell->max = MAX(cell->max, (double)held);
		}
		held = cell->is_used ? cell->last : held;
	}
}

static bool fill_view(const struct plot *plot, struct plot_view *view, bool exactly,
		      struct job *job)
{
	struct plot_painter painter = { { plot, job, .take = paint }, .view = view };

	view->cells.count = plot->lines.count * view->columns;
	ARRAY_RESERVE(&view->cells, view->cells.count);
	for (size_t i = 0; i < view->cells.count; i++)
		view->cells.items[i] = plot_cell_empty();
	for (size_t line = 0; line < plot->lines.count; line++)
		painter.before[line] = NAN;
	for (uint64_t bucket = 0, end; bucket < plot->bucket_count; bucket = end + 1) {
		for (end = bucket;
		     exactly && end < plot->bucket_count && straddles(plot, view, end);)
			end++;
		if (end > bucket && !plot_scan_run(&painter.scan, bucket * plot->bucket_events,
						   end * plot->bucket_events))
			return false;
		for (size_t line = 0; end < plot->bucket_count && line < plot->lines.count;
		     line++) {
			if (plot->lines.items[line].buckets[end].is_used)
				paint(&painter.scan, line, 0,
				      &plot->lines.items[line].buckets[end]);
		}
	}
	for (size_t line = 0; plot->holds && line < plot->lines.count; line++)
		hold_values(view, view->cells.items + line * view->columns, painter.before[line]);
	return true;
}

bool plot_fill(const struct plot *plot, struct plot_view *view, struct job *job)
{
	return fill_view(plot, view, true, job);
}

void plot_sketch(const struct plot *plot, struct plot_view *view)
{
	fill_view(plot, view, false, NULL);
}

/* The values at one event. */

struct plot_probe {
	struct plot_scan scan;
	long double *values;
};

static void keep_latest(struct plot_scan *scan, size_t line, uint64_t ordinal,
			const struct plot_cell *sample)
{
	(void)ordinal;
	CONTAINER_OF(scan, struct plot_probe, scan)->values[line] = sample->last;
}

bool plot_values_at(const struct plot *plot, uint64_t ordinal, long double *values, struct job *job)
{
	struct plot_probe probe = { { plot, job, .take = keep_latest }, values };
	const uint64_t own = MIN(ordinal / plot->bucket_events, plot->bucket_count - 1);
	bool has_samples = false;

	for (size_t line = 0; line < plot->lines.count; line++) {
		const struct plot_cell *buckets = plot->lines.items[line].buckets;
		uint64_t after = own;

		while (after && !buckets[after - 1].is_used)
			after--;
		values[line] = after ? buckets[after - 1].last : NAN;
		has_samples |= buckets[own].is_used;
	}
	return !has_samples || plot_scan_run(&probe.scan, own * plot->bucket_events, ordinal + 1);
}

void plot_free(struct plot *plot)
{
	drop_lines(plot);
	free(plot->lines.items);
	formula_free(plot->value);
	formula_list_free(&plot->keys);
}
