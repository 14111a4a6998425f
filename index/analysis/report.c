#include "index/analysis/report.h"

#include "lib/number.h"

static struct datum figure_of(const struct report_table *view, const struct name_totals *totals,
			      enum report_figure figure)
{
	const int64_t integers[] = {
		[REPORT_TOTAL] = totals->total,
		[REPORT_SELF] = totals->self,
		[REPORT_COUNT] = (int64_t)(totals_count(totals) + totals->samples),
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

static struct datum sample_figure_of(const struct report_table *view,
				     const struct name_totals *totals, enum report_figure figure)
{
	const bool of_self = figure == REPORT_SELF_WEIGHT || figure == REPORT_SELF_PERCENT;
	const int64_t weight = of_self ? totals->self : totals->total;

	if (!totals->samples)
		return (struct datum){ 0 };
	if (figure == REPORT_SAMPLED_EVENT)
		return datum_text(
			catalog_name(view->table.set->catalog, view->profile.event)->text);
	return (struct datum){ true, figure == REPORT_SAMPLES ? (int64_t)totals->samples : weight,
			       .real = 100 * (double)weight / (double)view->profile.weight };
}

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	const struct report_table *view = CONTAINER_OF(table, struct report_table, table);
	const struct name_totals *totals = &view->report.rows.items[row];

	if (figure >= REPORT_SAMPLED_EVENT)
		return sample_figure_of(view, totals, figure);
	if (totals->samples && figure != REPORT_NAME)
		return datum_integer(figure == REPORT_COUNT, 0);
	return figure_of(view, totals, figure);
}

struct sampled_function {
	size_t row;	      /* 1 + its place in the report, or 0 */
	uint64_t last_sample; /* 1 + the ordinal of the last that counted for it */
};

struct sample_reporter {
	struct profile_visitor visitor;
	struct report *report;
	ARRAY(struct sampled_function) functions; /* by name */
};

/* A sample counts once for a function, however deep its recursion. */
static bool report_sample(struct profile_visitor *visitor, const struct event *event,
			  uint64_t ordinal, const struct stack_sample *sample)
{
	struct sample_reporter *reporter = CONTAINER_OF(visitor, struct sample_reporter, visitor);
	struct report *report = reporter->report;

	(void)event;
	for (size_t at = 0; at < sample->functions.count; at++) {
		const uint32_t name = sample->functions.items[at];

		ARRAY_RESERVE(&reporter->functions, (size_t)name + 1);

		struct sampled_function *function = &reporter->functions.items[name];

		if (!function->row) {
			*ARRAY_ADD(&report->rows) = (struct name_totals){ .name = name };
			function->row = report->rows.count;
		}

		struct name_totals *totals = &report->rows.items[function->row - 1];

		if (at == sample->functions.count - 1)
			weight_add(&totals->self, sample->weight);
		if (function->last_sample == ordinal + 1)
			continue;
		function->last_sample = ordinal + 1;
		totals->samples++;
		weight_add(&totals->total, sample->weight);
	}
	return true;
}

static void add_profile(struct report_table *view, struct index *index,
			const struct selection *selection, struct job *job)
{
	struct sample_reporter reporter = { { report_sample }, .report = &view->report };

	if (profile_choose(&view->profile, index, selection, job))
		profile_walk(&view->profile, index, selection, &reporter.visitor, job);
	free(reporter.functions.items);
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
	add_profile(view, index, selection, job);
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
