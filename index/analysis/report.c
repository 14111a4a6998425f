#include "index/analysis/report.h"

#include "lib/number.h"

static struct datum figure_of(const struct report_table *view, const struct name_totals *totals,
			      enum report_figure figure)
{
	const int64_t integers[] = {
		[REPORT_TOTAL] = totals->total,
		[REPORT_SELF] = totals->self,
		[REPORT_COUNT] = (int64_t)totals_count(totals),
		[REPORT_MIN] = totals->calls ? totals->min : 0,
		[REPORT_MEAN] = totals_mean(totals),
		[REPORT_MAX] = totals->max,
		[REPORT_CALLS] = (int64_t)totals->calls,
		[REPORT_EVENTS] = (int64_t)totals->events,
		[REPORT_PER_SECOND] = (int64_t)totals_count(totals),
		[REPORT_EVENTS_PER_SECOND] = (int64_t)totals->events,
	};

	if (figure == REPORT_NAME)
		return datum_text(catalog_name(view->table.set->catalog, totals->name)->text);
	if (figure >= REPORT_PER_SECOND)
		return (struct datum){ view->span, .real = (double)integers[figure] *
							   NANOSECONDS_PER_SECOND /
							   (double)MAX(view->span, 1) };
	return datum_integer(figure == REPORT_COUNT ||
				     (figure == REPORT_EVENTS ? totals->events : totals->calls),
			     integers[figure]);
}

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	const struct report_table *view = CONTAINER_OF(table, struct report_table, table);

	return figure_of(view, &view->report.rows.items[row], figure);
}

bool report_gather(struct report_table *view, struct index *index,
		   const struct selection *selection, struct job *job)
{
	const struct trace_set *set = index_set(index);
	struct reporter reporter;
	int64_t start, end;

	if (!wait_for_index(index, job))
		return false;
	if (!selection->from && selection->to >= index_progress(index).events &&
	    filter_selects_all(&selection->filter)) {
		index_report(index, &view->report);
	} else {
		reporter_init(&reporter, set);
		scan_calls(index, selection, &reporter.walker, job);
		view->report = reporter.report;
		reporter.report = (struct report){ 0 };
		reporter_free(&reporter);
	}
	view->table = (struct table){ set, view->report.rows.count, get_figure };
	if (set->clock == CLOCK_KIND_NANOSECONDS)
		view->span =
			selection_times(index, selection, &start, &end) ? MAX(end - start, 0) : 0;
	return !job_cancelled(job);
}

struct report_sorting {
	const struct report_table *view;
	enum report_figure order;
};

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct report_sorting *sorting = context;
	const enum report_figure figures[] = { sorting->order, REPORT_COUNT, REPORT_NAME };
	int order = 0;

	for (size_t i = 0; !order && i < COUNT_OF(figures); i++) {
		const struct datum left = figure_of(sorting->view, a, figures[i]),
				   right = figure_of(sorting->view, b, figures[i]);

		order = left.text && right.text ? strcmp(left.text, right.text)
						: COMPARE(right.integer, left.integer);
	}
	return order;
}

void report_sort(struct report_table *view, enum report_figure order)
{
	if (view->table.rows)
		qsort_r(view->report.rows.items, view->table.rows, sizeof(struct name_totals),
			compare_rows, &(struct report_sorting){ view, order });
}
