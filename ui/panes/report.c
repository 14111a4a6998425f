/* Totals per name. */
#include "index/analysis/report.h"
#include "index/analysis/state_totals.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/table_row.h"
#include "ui/model/async_result.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define COUNT_COLUMNS 9
#define HISTOGRAM_COLUMNS (HISTOGRAM_BUCKETS / 2)
#define STATE_COLUMNS 9
#define WEIGHT_COLUMNS 15
#define PERCENT_COLUMNS 6
/* The least width for the columns of the states, and for those and the histograms. */
#define STATES_WIDTH 100
#define STATES_AND_HISTOGRAMS_WIDTH 140
/* The least width for times of six digits, without and with the states. */
#define LONG_TIMES_WIDTH 120
#define LONG_TIMES_AND_STATES_WIDTH 160

struct report_pane {
	struct list list;
	struct async_result result;
	struct report_table view;
	enum report_figure order;
	bool has_calls, has_states;
	/* The split by state takes a scan, so the other columns do not wait for it. */
	struct async_result states_result;
	struct state_totals states;
	bool states_are_ready;
	size_t state_order; /* 1 + the state to sort by, as in state_headings; or 0 */
	uint32_t wanted;    /* the name to select once the rows are there, or 0 */
};

/* As in the graph, a profile takes the place of the calls. */
static void keep_profile(struct report_table *view)
{
	size_t kept = 0;

	for (size_t row = 0; row < view->report.rows.count; row++) {
		if (view->report.rows.items[row].samples)
			view->report.rows.items[kept++] = view->report.rows.items[row];
	}
	view->table.rows = view->report.rows.count = kept;
}

static void gather(struct job *job)
{
	struct report_pane *pane = CONTAINER_OF(job, struct report_pane, result.job);

	report_free(&pane->view.report);
	pane->view = (struct report_table){ 0 };
	if (!report_gather(&pane->view, pane->result.index, &pane->result.selection, job))
		return;
	if (pane->view.profile.event)
		keep_profile(&pane->view);
	report_sort(&pane->view, pane->order);
	pane->has_states = state_totals_apply(pane->result.index);
}

static void gather_states(struct job *job)
{
	struct report_pane *pane = CONTAINER_OF(job, struct report_pane, states_result.job);

	free(pane->states.items);
	pane->states = (struct state_totals){ 0 };
	state_totals_gather(&pane->states, pane->states_result.index,
			    &pane->states_result.selection, job);
}

/* The part of the total of @name that the state of this place in state_headings has, or -1. */
static int64_t state_time(const struct report_pane *pane, uint32_t name, size_t state)
{
	const struct time_split *split = state_totals_of(&pane->states, name);

	return !split ? -1 : !state ? split->running : state == 1 ? split->runnable : split->asleep;
}

static int compare_states(const void *a, const void *b, void *context)
{
	const struct report_pane *pane = context;
	const struct catalog *catalog = pane->view.table.set->catalog;
	const uint32_t left = ((const struct name_totals *)a)->name;
	const uint32_t right = ((const struct name_totals *)b)->name;
	const int64_t left_time = state_time(pane, left, pane->state_order - 1);
	const int64_t right_time = state_time(pane, right, pane->state_order - 1);

	return left_time != right_time ? COMPARE(right_time, left_time)
				       : strcmp(catalog_name(catalog, left)->text,
						catalog_name(catalog, right)->text);
}

static void sort_by_state(struct report_pane *pane)
{
	if (pane->state_order && pane->states_are_ready)
		qsort_r(pane->view.report.rows.items, pane->view.report.rows.count,
			sizeof(struct name_totals), compare_states, pane);
}

static bool refresh_rows(struct report_pane *pane)
{
	const enum readiness ready = async_result_update(&pane->result, pane->list.pane.ui, gather);

	pane->list.count = ready ? pane->view.report.rows.count : 0;
	if (ready == READY_JUST_NOW) {
		pane->has_calls = false;
		for (size_t row = 0; row < pane->list.count; row++)
			pane->has_calls |= pane->view.report.rows.items[row].calls > 0;
	}
	for (size_t row = 0; pane->wanted && row < pane->list.count; row++) {
		if (pane->view.report.rows.items[row].name == pane->wanted)
			pane->list.cursor = row;
	}

	const enum readiness states =
		ready && pane->has_calls && pane->has_states
			? async_result_update(&pane->states_result, pane->list.pane.ui,
					      gather_states)
			: READY_NOT_YET;

	pane->states_are_ready = states;
	if (states == READY_JUST_NOW || ready == READY_JUST_NOW)
		sort_by_state(pane);
	pane->wanted = ready ? 0 : pane->wanted;
	return ready;
}

/* Narrow screens get three digits instead of six. */
static int32_t time_columns(const struct report_pane *pane)
{
	return pane->list.pane.area.width >=
			       (pane->has_states ? LONG_TIMES_AND_STATES_WIDTH : LONG_TIMES_WIDTH)
		       ? DURATION_COLUMNS
		       : 6;
}

static bool has_state_columns(const struct report_pane *pane)
{
	return pane->has_calls && pane->has_states && pane->list.pane.area.width >= STATES_WIDTH;
}

static bool has_histograms(const struct report_pane *pane)
{
	return pane->has_calls &&
	       pane->list.pane.area.width >= (pane->has_states ? STATES_AND_HISTOGRAMS_WIDTH : 100);
}

static const char *const state_headings[] = { N_("running"), N_("runnable"), N_("asleep") };

static const char *format_state(const struct report_pane *pane, const struct name_totals *totals,
				size_t state)
{
	if (!totals->calls || !pane->states_are_ready)
		return "";

	const int64_t time = state_time(pane, totals->name, state);

	return time < 0 ? _("unknown")
	       : !time	? "0"
			: format_short_duration(pane->list.pane.ui->doc, time);
}

/* Those of a row with no calls end after the count. Without any calls, that is the only one. */
static const struct column *choose_columns(const struct report_pane *pane, bool of_calls,
					   struct column columns[REPORT_NAME + 1])
{
	static const char *const headings[] = { N_("total"), N_("self"), N_("count"),
						N_("min"),   N_("mean"), N_("max") };

	for (uint32_t figure = 0; figure < REPORT_NAME; figure++)
		columns[figure] = (struct column){ headings[figure], COLUMN_DURATION, figure,
						   .width = time_columns(pane) };
	columns[REPORT_COUNT].type = COLUMN_COUNT;
	columns[REPORT_COUNT].width = COUNT_COLUMNS;
	columns[of_calls ? REPORT_NAME : REPORT_COUNT + 1] = (struct column){ 0 };
	return &columns[pane->has_calls ? 0 : REPORT_COUNT];
}

/* One column for @group buckets, from @first up to @end. */
static void draw_histogram(struct pen *pen, const struct name_totals *totals, uint32_t first,
			   uint32_t end, uint32_t group)
{
	double counts[HISTOGRAM_BUCKETS] = { 0 }, most = 1;

	for (uint32_t bucket = first; bucket < end; bucket++) {
		counts[(bucket - first) / group] += totals_in_bucket(totals, bucket);
		most = MAX(most, counts[(bucket - first) / group]);
	}
	for (uint32_t column = 0; column * group < end - first; column++)
		pen_string(pen, STYLE_TIME, level_glyph(counts[column] / most));
}

static const char *format_rate(struct report_pane *pane, size_t row)
{
	struct table *table = &pane->view.table;
	const struct ui_context *ui = pane->list.pane.ui;

	if (pane->view.span)
		return format_string(_("%.1f/s"), table->get(table, row, REPORT_PER_SECOND).real);
	if (ui->doc->progress.frames && selection_range_state(ui->selection) != RANGE_SET)
		return format_string(_("%.1f/frame"),
				     (double)table->get(table, row, REPORT_COUNT).integer /
					     (double)ui->doc->progress.frames);
	return "";
}

/* Fills and returns @columns. */
static const struct column *profile_columns(const struct report_pane *pane,
					    struct column columns[REPORT_NAME + 1])
{
	const bool is_time = pane->view.profile.weighs_time;
	const enum column_type type = is_time ? COLUMN_DURATION : COLUMN_COUNT;
	const int32_t width = is_time ? DURATION_COLUMNS : WEIGHT_COLUMNS;
	const struct column chosen[] = {
		{ N_("total"), type, REPORT_WEIGHT, width, .flags = COLUMN_PLAIN },
		{ "%", COLUMN_REAL, REPORT_PERCENT, PERCENT_COLUMNS, COLUMN_FAINT, .decimals = 1 },
		{ N_("self"), type, REPORT_SELF_WEIGHT, width, .flags = COLUMN_PLAIN },
		{ "%", COLUMN_REAL, REPORT_SELF_PERCENT, PERCENT_COLUMNS, COLUMN_FAINT,
		  .decimals = 1 },
		{ N_("samples"), COLUMN_COUNT, REPORT_SAMPLES, .width = COUNT_COLUMNS },
		{ 0 },
	};

	return memcpy(columns, chosen, sizeof(chosen));
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct report_pane *pane = (struct report_pane *)list;
	const struct name_totals *totals = &pane->view.report.rows.items[row];
	struct column columns[REPORT_NAME + 1];

	pen_string(pen, STYLE_PLAIN, " ");
	draw_table_row(list->pane.ui->doc, pen, &pane->view.table, row,
		       totals->samples ? profile_columns(pane, columns)
				       : choose_columns(pane, totals->calls, columns));
	if (!totals->calls && !totals->samples)
		pen_right(pen, STYLE_FAINT, format_rate(pane, row),
			  pane->has_calls ? 3 * time_columns(pane) + 2 : 16);
	for (size_t i = 0; has_state_columns(pane) && i < COUNT_OF(state_headings); i++)
		pen_right(pen, STYLE_PLAIN, format_state(pane, totals, i), STATE_COLUMNS);
	if (has_histograms(pane) && !pen->capture)
		draw_histogram(pen, totals, 0, HISTOGRAM_BUCKETS, 2);
	pen_string(pen, STYLE_PLAIN, " ");
	list_begin_text(list, pen);
	draw_name(list->pane.ui, pen, totals->name);
}

static void draw_headings(const struct report_pane *pane, struct pen *pen)
{
	struct column columns[REPORT_NAME + 1];

	pen_string(pen, STYLE_PLAIN, " ");
	if (pane->view.profile.event)
		draw_table_headings(pen, profile_columns(pane, columns),
				    pane->order == REPORT_TOTAL	 ? REPORT_WEIGHT
				    : pane->order == REPORT_SELF ? REPORT_SELF_WEIGHT
				    : pane->order == REPORT_NAME ? REPORT_NAME
								 : REPORT_SAMPLES);
	else
		draw_table_headings(pen, choose_columns(pane, pane->has_calls, columns),
				    pane->has_calls && pane->state_order	    ? UINT32_MAX
				    : pane->has_calls || pane->order == REPORT_NAME ? pane->order
										    : REPORT_COUNT);
	if (!pane->has_calls && !pane->view.profile.event)
		draw_heading(pen, _("rate"), 16, false);
	for (size_t i = 0; has_state_columns(pane) && i < COUNT_OF(state_headings); i++)
		draw_heading(pen, _(state_headings[i]), STATE_COLUMNS, pane->state_order == i + 1);
	if (has_histograms(pane))
		draw_heading(pen,
			     pane->list.pane.ui->doc->set->clock == CLOCK_KIND_NANOSECONDS
				     ? "  us   ms   s"
				     : "",
			     -(HISTOGRAM_COLUMNS - 1), false);
	pen_string(pen, STYLE_PLAIN, " ");
	draw_heading(pen, _("name"), -pen_room(pen), pane->order == REPORT_NAME);
}

static void draw(struct pane *base)
{
	struct report_pane *pane = (struct report_pane *)base;
	struct pen pen = pen_in(base->area, 1);

	if (!refresh_rows(pane)) {
		draw_waiting(base->ui, base->area, &pane->result.job);
		return;
	}
	draw_title(
		base->area, 0,
		format_string("%s%s",
			      pane->view.profile.event
				      ? format_string(_("Samples of %s by function"),
						      format_name(base->ui->doc,
								  pane->view.profile.event))
				      : format_string(P_("%s name", "%s names", pane->list.count),
						      format_count(pane->list.count)),
			      format_scope(base->ui)));
	draw_headings(pane, &pen);
	list_draw(&pane->list);
}

static const struct name_totals *selected_row(struct report_pane *pane)
{
	return refresh_rows(pane) && pane->list.cursor < pane->list.count
		       ? &pane->view.report.rows.items[pane->list.cursor]
		       : NULL;
}

static uint32_t selected_name(struct pane *base)
{
	const struct name_totals *totals = selected_row((struct report_pane *)base);

	return totals ? totals->name : 0;
}

/* The columns of the states, where they are shown, come between the last time and the name. */
static void sort_by_next(struct report_pane *pane)
{
	const bool to_state = pane->order == REPORT_MAX && has_state_columns(pane) &&
			      pane->state_order < COUNT_OF(state_headings);

	pane->state_order = to_state ? pane->state_order + 1 : 0;
	if (pane->view.profile.event && pane->order == REPORT_COUNT)
		pane->order = REPORT_NAME;
	else if (!pane->has_calls && !pane->view.profile.event)
		pane->order = pane->order == REPORT_NAME ? REPORT_COUNT : REPORT_NAME;
	else if (!to_state)
		pane->order = pane->order == REPORT_NAME ? REPORT_TOTAL : pane->order + 1;
	report_sort(&pane->view, pane->order);
	sort_by_state(pane);
}

static bool act(struct pane *base, enum action action)
{
	struct report_pane *pane = (struct report_pane *)base;
	const uint32_t name = selected_name(base);

	if (async_result_act(&pane->result, action))
		return true;
	if (action == ACTION_OPEN && name) {
		workspace_push(base->ui->workspace, pane->view.profile.event
							    ? callers_pane_new(base->ui, name)
							    : instances_pane_new(base->ui, name));
	} else if (action == ACTION_SORT && name) {
		sort_by_next(pane);
		pane->list.cursor = 0;
	} else {
		return list_act(base, action);
	}
	return true;
}

/* The selected name's durations in full, each column twice as long as the one before. */
static void detail(struct pane *base, struct pen *pen)
{
	struct report_pane *pane = (struct report_pane *)base;
	const struct name_totals *totals = selected_row(pane);
	uint32_t first = 0, end = HISTOGRAM_BUCKETS;

	if (totals && totals->calls) {
		while (first < end - 1 && !totals_in_bucket(totals, first))
			first++;
		while (end > first + 1 && !totals_in_bucket(totals, end - 1))
			end--;
		pen_printf(pen, STYLE_FAINT, " %s ",
			   format_short_duration(base->ui->doc, totals->min));
		draw_histogram(pen, totals, first, end, 1);
		pen_printf(pen, STYLE_FAINT, " %s  ",
			   format_short_duration(base->ui->doc, totals->max));
	}
	/* A narrow screen has no room for these as columns. */
	if (totals && pane->states_are_ready && !has_state_columns(pane) &&
	    state_totals_of(&pane->states, totals->name)) {
		for (size_t i = 0; i < COUNT_OF(state_headings); i++)
			pen_printf(pen, STYLE_PLAIN, "%s %s  ", _(state_headings[i]),
				   format_state(pane, totals, i));
	}
}

static void hints(struct pane *base, struct pen *pen)
{
	const struct name_totals *totals = selected_row((struct report_pane *)base);

	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, totals && totals->samples
								      ? N_("callers and callees")
								      : N_("instances") },
					       { ACTION_SORT, N_("sort") },
					       { ACTION_CALLERS, N_("callers") },
					       { ACTION_SEARCH, N_("search") },
					       { 0 } });
}

static const char *search_text(struct list *list, size_t row)
{
	return format_name(list->pane.ui->doc,
			   ((struct report_pane *)list)->view.report.rows.items[row].name);
}

/* At the very start of the trace the cursor means nothing yet, and the top of the report does. */
static void show(struct pane *base)
{
	((struct report_pane *)base)->wanted =
		cursor_is_at_start(base->ui->cursor) ? 0 : cursor_name(base->ui->cursor);
}

/* The top row stays the top row, and any other stays with its name. */
static void carry_over(struct pane *base, const struct pane *old)
{
	struct report_pane *pane = (struct report_pane *)base;
	const struct report_pane *before = (const struct report_pane *)old;
	const size_t row = before->list.cursor;

	list_carry_over(base, old);
	pane->order = before->order;
	pane->state_order = before->state_order;
	if (row && before->result.ready && row < before->view.report.rows.count)
		pane->wanted = document_same_name(base->ui->doc, old->ui->doc,
						  before->view.report.rows.items[row].name);
}

static void free_members(struct pane *base)
{
	struct report_pane *pane = (struct report_pane *)base;

	async_result_reset(&pane->result);
	async_result_reset(&pane->states_result);
	report_free(&pane->view.report);
	free(pane->states.items);
}

struct pane *report_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.show = show,
		.carry_over = carry_over,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.hints = hints,
		.name = selected_name,
	};
	struct report_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 2);

	pane->list.search_text = search_text;
	return &pane->list.pane;
}

void report_pane_sort(struct pane *base, enum report_figure order)
{
	struct report_pane *pane = (struct report_pane *)base;

	async_result_reset(&pane->result);
	pane->order = order;
	pane->state_order = 0;
	pane->wanted = 0;
	pane->list.cursor = 0;
}
