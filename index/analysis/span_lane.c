#include "index/analysis/span_lane.h"

#include "index/analysis/cells.h"

struct span_painter {
	struct span_scan scan;
	struct span_lane *lane;
	struct span_view *view;
	uint64_t bucket_events;
	int64_t row_ends[LIMIT_STACKED_SPANS];
};

/* Spans come in the order of their ends, so a row is free if its last one ended before @start. */
static void stack_span(struct span_painter *painter, int64_t start, struct cell what)
{
	struct span_view *view = painter->view;
	uint32_t row = 0;

	while (row < view->rows && painter->row_ends[row] > start)
		row++;
	if (row == LIMIT_STACKED_SPANS) {
		view->is_crowded = true;
		return;
	}
	view->rows = MAX(view->rows, row + 1);
	painter->row_ends[row] = start + what.duration;
	cells_paint(&view->axis, view->axis.cells.items + (size_t)row * view->axis.columns, start,
		    start + what.duration, what);
}

static void count_span(const struct span_view *view, int64_t start, struct cell what)
{
	const double from = timeline_column(&view->axis, start),
		     to = timeline_column(&view->axis, start + what.duration);

	for (uint32_t column = (uint32_t)MAX(from, 0); column < view->axis.columns && column <= to;
	     column++) {
		struct cell *cell = &view->open[column];

		what.amount = cell->amount + (float)(MIN(to, column + 1.0) - MAX(from, column));
		if (cell->id == CELL_NO_ID || what.duration > cell->duration)
			*cell = what;
		cell->amount = what.amount;
	}
}

static bool paint_span(struct span_scan *scan, const struct trace_span *span)
{
	struct span_painter *painter = CONTAINER_OF(scan, struct span_painter, scan);
	struct span_view *view = painter->view;
	const int64_t start = span->row.first->time;
	const struct cell what = { .id = span->state ? span->row.task : span->row.name,
				   .ordinal = span->ordinal,
				   .duration = MAX(span->row.duration, 0),
				   .comm = span->row.comm };
	uint64_t *reach = &painter->lane->reach[span->ordinal / painter->bucket_events];

	*reach = MAX(*reach, span->end_ordinal);
	if (start >= view->axis.start + view->axis.span || start + what.duration < view->axis.start)
		return true;
	if (!view->count++ || what.duration > view->longest.duration)
		view->longest = what;
	count_span(view, start, what);
	if (!view->is_crowded)
		stack_span(painter, start, what);
	return true;
}

/* Narrows the scan to the view's events, and to what the spans that overlap those need. */
static void narrow_scan(struct span_painter *painter, struct selection *selection)
{
	const struct span_lane *lane = painter->lane;
	const struct timeline *axis = &painter->view->axis;
	const uint64_t events = index_progress(lane->index).events;
	struct event_reader reader = { .index = lane->index };
	const uint64_t first = MIN(find_time(&reader, axis->start), events);
	uint64_t margin = 0;

	/* With an event on either side, for a view that lies between two. */
	selection->from = first - (first > 0);
	selection->to = MIN(find_time(&reader, axis->start + axis->span), events - 1) + 1;
	event_reader_release(&reader);
	for (uint64_t bucket = 0; bucket * painter->bucket_events < selection->to; bucket++) {
		const uint64_t begin = bucket * painter->bucket_events, end = lane->reach[bucket];

		if (end >= selection->from)
			margin = MAX(margin, MAX(selection->from - MIN(begin, selection->from),
						 end - MIN(end, selection->to)));
	}
	/* A wait that the filter rejects leaves no reach, and its tail could pass for a whole one.
	 */
	if (lane->kind->source != SPANS_OF_STATES || filter_selects_all(&lane->filter))
		painter->scan.margin = margin + painter->bucket_events;
}

struct error *span_lane_fill(struct span_lane *lane, struct span_view *view, struct job *job)
{
	struct selection selection = { .to = ORDINAL_NONE, .filter = lane->filter };
	struct span_painter painter = {
		{ lane->index, lane->kind, &selection, job, .gaps = &lane->gaps,
		  .visit = paint_span },
		lane,
		view,
		.bucket_events = index_progress(lane->index).events / SPAN_LANE_BUCKETS + 1
	};
	const size_t stacked = (size_t)LIMIT_STACKED_SPANS * view->axis.columns;

	*view = (struct span_view){ .axis = view->axis };
	ARRAY_RESERVE(&view->axis.cells, stacked + view->axis.columns);
	for (size_t i = 0; i < stacked + view->axis.columns; i++)
		view->axis.cells.items[i] =
			(struct cell){ .id = CELL_NO_ID, .ordinal = ORDINAL_NONE };
	view->open = view->axis.cells.items + stacked;
	if (lane->is_surveyed)
		narrow_scan(&painter, &selection);
	else
		memset(lane->reach, 0, sizeof(lane->reach));

	struct error *error = spans_visit(&painter.scan);

	if (!lane->is_surveyed && !job_cancelled(job)) {
		lane->counts = painter.scan.counts;
		lane->is_surveyed = true;
	}
	return error;
}

void span_lane_free(struct span_lane *lane)
{
	span_kind_free(lane->kind);
	gaps_free(&lane->gaps);
}
