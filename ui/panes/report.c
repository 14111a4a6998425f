/* Totals per name. */
#include "index/decode/name_totals.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "ui/model/async_result.h"
#include "ui/widgets/list.h"

#define COUNT_COLUMNS 9
#define HISTOGRAM_COLUMNS (HISTOGRAM_BUCKETS / 2)

struct report_pane {
	struct list list;
	struct gathering gathering;
	struct report report;
	enum report_order order;
	int64_t span;
	bool has_calls;
	uint32_t wanted; /* the name to select once the rows are there, or 0 */
};

static void gather(struct job *job)
{
	struct report_pane *pane = CONTAINER_OF(job, struct report_pane, gathering.job);
	const struct gathering *gathering = &pane->gathering;

	report_free(&pane->report);
	if (report_gather(&pane->report, gathering->index, &gathering->selection, &job->control)) {
		report_sort(&pane->report, index_set(gathering->index)->catalog, pane->order);
		pane->span = time_between(gathering->index, gathering->selection.from,
					  gathering->selection.to);
	}
}

static bool refresh_rows(struct report_pane *pane)
{
	const enum gathered gathered =
		gathering_update(&pane->gathering, pane->list.pane.browser, gather);

	pane->list.count = gathered ? pane->report.rows.count : 0;
	if (gathered == GATHERED_JUST_NOW) {
		pane->has_calls = false;
		for (size_t row = 0; row < pane->list.count; row++)
			pane->has_calls |= pane->report.rows.items[row].calls > 0;
	}
	for (size_t row = 0; pane->wanted && row < pane->list.count; row++) {
		if (pane->report.rows.items[row].name == pane->wanted)
			pane->list.cursor = row;
	}
	pane->wanted = gathered ? 0 : pane->wanted;
	return gathered;
}

/* Narrow screens get three digits instead of six. */
static int32_t time_columns(const struct report_pane *pane)
{
	return pane->list.pane.area.width >= 120 ? SPAN_COLUMNS : 6;
}

static bool has_histograms(const struct report_pane *pane)
{
	return pane->has_calls && pane->list.pane.area.width >= 100;
}

static void draw_time(struct report_pane *pane, struct pen *pen, int64_t time)
{
	const struct browser *browser = pane->list.pane.browser;
	const int32_t width = time_columns(pane);

	pen_right(pen, style_of_span(browser, time),
		  (width == SPAN_COLUMNS || pen->capture ? format_span : format_short_span)(browser,
											    time),
		  width);
}

/* One column for @group buckets, from @first up to @end. */
static void draw_histogram(struct pen *pen, const struct name_totals *totals, uint32_t first,
			   uint32_t end, uint32_t group)
{
	double counts[HISTOGRAM_BUCKETS] = { 0 }, most = 1;

	for (uint32_t bucket = first; bucket < end; bucket++) {
		counts[(bucket - first) / group] += totals->histogram[bucket];
		most = MAX(most, counts[(bucket - first) / group]);
	}
	for (uint32_t column = 0; column * group < end - first; column++)
		pen_string(pen, STYLE_TIME, level_glyph(counts[column] / most));
}

static const char *format_rate(const struct report_pane *pane, const struct name_totals *totals)
{
	const struct trace_set *set = pane->list.pane.browser->set;
	const uint64_t frames = pane->list.pane.browser->progress.frames;

	if (set->clock == CLOCK_KIND_NANOSECONDS && pane->span > 0)
		return format_string(_("%.1f/s"), (double)totals_count(totals) *
							  NANOSECONDS_PER_SECOND /
							  (double)pane->span);
	if (frames && pane->list.pane.browser->range.state != RANGE_SET)
		return format_string(_("%.1f/frame"),
				     (double)totals_count(totals) / (double)frames);
	return "";
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct report_pane *pane = (struct report_pane *)list;
	const struct name_totals *totals = &pane->report.rows.items[row];
	const uint64_t count = totals_count(totals);
	const int32_t width = time_columns(pane) + 1;

	pen_string(pen, STYLE_PLAIN, " ");
	if (totals->calls) {
		draw_time(pane, pen, totals->total);
		draw_time(pane, pen, totals->self);
	} else if (pane->has_calls) {
		pen_repeat(pen, STYLE_PLAIN, " ", 2 * width);
	}
	pen_right(pen, STYLE_PLAIN,
		  count < 10000000 || pen->capture ? format_count(count)
						   : format_short_count(count),
		  COUNT_COLUMNS);
	if (totals->calls) {
		draw_time(pane, pen, totals->min);
		draw_time(pane, pen, totals_mean(totals));
		draw_time(pane, pen, totals->max);
	} else {
		pen_right(pen, STYLE_FAINT, format_rate(pane, totals),
			  pane->has_calls ? 3 * width - 1 : 16);
	}
	if (has_histograms(pane) && !pen->capture)
		draw_histogram(pen, totals, 0, HISTOGRAM_BUCKETS, 2);
	pen_string(pen, STYLE_PLAIN, " ");
	draw_name(list->pane.browser, pen, totals->name);
}

static void draw_headings(const struct report_pane *pane, struct pen *pen)
{
	static const char *const headings[] = {
		[ORDER_TOTAL] = N_("total"), [ORDER_SELF] = N_("self"), [ORDER_COUNT] = N_("count"),
		[ORDER_MIN] = N_("min"),     [ORDER_MEAN] = N_("mean"), [ORDER_MAX] = N_("max"),
	};

	pen_string(pen, STYLE_PLAIN, " ");
	for (enum report_order order = 0; order < ORDER_NAME; order++) {
		if (pane->has_calls || order == ORDER_COUNT)
			draw_heading(pen, _(headings[order]),
				     order == ORDER_COUNT ? COUNT_COLUMNS : time_columns(pane),
				     pane->has_calls ? pane->order == order
						     : pane->order != ORDER_NAME);
	}
	if (!pane->has_calls)
		draw_heading(pen, _("rate"), 16, false);
	if (has_histograms(pane))
		draw_heading(pen,
			     pane->list.pane.browser->set->clock == CLOCK_KIND_NANOSECONDS
				     ? "  us   ms   s"
				     : "",
			     -(HISTOGRAM_COLUMNS - 1), false);
	pen_string(pen, STYLE_PLAIN, " ");
	draw_heading(pen, _("name"), -pen_room(pen), pane->order == ORDER_NAME);
}

static void draw(struct pane *base)
{
	struct report_pane *pane = (struct report_pane *)base;
	struct pen pen = pen_in(base->area, 1);

	if (!refresh_rows(pane)) {
		draw_waiting(base->browser, base->area, &pane->gathering.job);
		return;
	}
	draw_title(base->area, 0,
		   format_string("%s%s",
				 format_string(P_("%s name", "%s names", pane->list.count),
					       format_count(pane->list.count)),
				 format_scope(base->browser)));
	draw_headings(pane, &pen);
	list_draw(&pane->list);
}

static const struct name_totals *selected_row(struct report_pane *pane)
{
	return refresh_rows(pane) && pane->list.cursor < pane->list.count
		       ? &pane->report.rows.items[pane->list.cursor]
		       : NULL;
}

static uint32_t selected_name(struct pane *base)
{
	const struct name_totals *totals = selected_row((struct report_pane *)base);

	return totals ? totals->name : 0;
}

static bool act(struct pane *base, enum action action)
{
	struct report_pane *pane = (struct report_pane *)base;
	const uint32_t name = selected_name(base);

	if (gathering_act(&pane->gathering, action))
		return true;
	if (action == ACTION_OPEN && name) {
		browser_push(base->browser, instances_pane_new(base->browser, name));
	} else if (action == ACTION_SORT && name) {
		if (pane->has_calls)
			pane->order = pane->order == ORDER_NAME ? ORDER_TOTAL : pane->order + 1;
		else
			pane->order = pane->order == ORDER_NAME ? ORDER_COUNT : ORDER_NAME;
		report_sort(&pane->report, base->browser->set->catalog, pane->order);
		pane->list.cursor = 0;
	} else {
		return list_act(base, action);
	}
	return true;
}

/* The selected name's durations in full, each column twice as long as the one before. */
static void detail(struct pane *base, struct pen *pen)
{
	const struct name_totals *totals = selected_row((struct report_pane *)base);
	uint32_t first = 0, end = HISTOGRAM_BUCKETS;

	if (totals && totals->calls) {
		while (first < end - 1 && !totals->histogram[first])
			first++;
		while (end > first + 1 && !totals->histogram[end - 1])
			end--;
		pen_printf(pen, STYLE_FAINT, " %s ", format_short_span(base->browser, totals->min));
		draw_histogram(pen, totals, first, end, 1);
		pen_printf(pen, STYLE_FAINT, " %s  ",
			   format_short_span(base->browser, totals->max));
	}
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("instances") },
					       { ACTION_SORT, N_("sort") },
					       { ACTION_CALLERS, N_("callers") },
					       { ACTION_SEARCH, N_("search") },
					       { 0 } });
}

static const char *search_text(struct list *list, size_t row)
{
	return format_name(list->pane.browser,
			   ((struct report_pane *)list)->report.rows.items[row].name);
}

/* At the very start of the trace the cursor means nothing yet, and the top of the report does. */
static void show(struct pane *base)
{
	((struct report_pane *)base)->wanted = base->browser->at ? browser_name(base->browser) : 0;
}

static void free_members(struct pane *base)
{
	struct report_pane *pane = (struct report_pane *)base;

	job_cancel(&pane->gathering.job);
	report_free(&pane->report);
}

struct pane *report_pane_new(struct browser *browser)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.show = show,
		.mouse = list_mouse,
		.copy = list_copy,
		.detail = detail,
		.name = selected_name,
	};
	struct report_pane *pane = list_new(browser, &operations, sizeof(*pane), draw_row, 2);

	pane->list.search_text = search_text;
	return &pane->list.pane;
}
