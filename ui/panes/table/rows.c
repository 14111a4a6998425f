/* The rows behind one group of a table, or the spans of a kind. */
#include "index/analysis/group_table.h"
#include "index/request/question.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/panes/table/table.h"
#include "ui/widgets/list.h"

#define VALUE_COLUMNS 10
/* Each row that is searched may need a slice of its own. */
#define MOST_ROWS_SEARCHED 500

struct rows_pane {
	struct list list;
	struct async_result result;
	struct row_request request;
	struct group_question question; /* empty unless the request's is the pane's own */
	struct own_selection own;
	char *key, *title;
	struct row_list rows;
	struct error *error;
	struct row_columns columns;
};

static void gather(struct job *job)
{
	struct rows_pane *pane = CONTAINER_OF(job, struct rows_pane, result.job);
	const struct selection selection = own_selection_get(&pane->own, &pane->result);

	row_list_free(&pane->rows);
	error_free(pane->error);
	pane->error =
		row_list_gather(&pane->rows, &pane->request, pane->result.index, &selection, job);
	if (!pane->error && !job_cancelled(job))
		pane->error = question_check_where(step_value(&pane->own.step, OPTION_WHERE),
						   selection.filter.where, pane->result.index,
						   &pane->rows.spans);
}

static bool refresh_rows(struct rows_pane *pane)
{
	const bool ready =
		own_selection_update(&pane->own, &pane->result, pane->list.pane.ui, gather);

	pane->list.count = ready && !pane->error ? (size_t)pane->rows.records.count : 0;
	return ready;
}

/* A duration has a column among the event's own. */
static bool shows_value(const struct rows_pane *pane)
{
	const struct formula *of = pane->request.question->of;

	return of && formula_word(of) != FIELD_DURATION;
}

/* For the columns: an entry at the span's @first event, with the span's own task and CPU. */
static struct event stand_in_for_span(const struct listed_row *row, const struct event *first)
{
	struct event event = *first;

	event.kind = EVENT_ENTER;
	event.flags = 0;
	event.task = row->task;
	event.comm = row->comm;
	event.cpu = row->cpu;
	return event;
}

/* The name is left out where the title or the event has it. */
static void draw_span(const struct rows_pane *pane, struct pen *pen, const struct listed_row *row,
		      const struct event *first)
{
	struct ui_context *ui = pane->list.pane.ui;
	const struct span_kind *kind = pane->request.question->spans;
	const bool is_state = kind->source == SPANS_OF_STATES;

	if (is_state || (row->name != first->name &&
			 strcmp(format_name(ui->doc, row->name), kind->name) != 0)) {
		draw_name(ui, pen, row->name);
		pen_string(pen, STYLE_PLAIN, "  ");
	}
	if (is_state || row->words.length)
		draw_marked(ui, pen, STYLE_PLAIN, row->words.data, row->words.length);
	else
		draw_event(ui, pen, first);
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct rows_pane *pane = (struct rows_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct listed_row row = row_list_get(&pane->rows, number);

	if (!pen->capture && call_is_put_off(ui, row.ordinal))
		return;

	const bool is_span = pane->request.question->spans;
	const struct call_facts facts =
		is_span ? (struct call_facts){ row.duration, .end = row.end_ordinal,
					       .has_exit = true }
			: call_facts_at(ui, row.ordinal);
	const struct event *event = event_at(&ui->doc->reader, row.ordinal);

	if (!event)
		return;

	const struct event shown = is_span ? stand_in_for_span(&row, event) : *event;

	draw_columns(ui, pen, &pane->columns, &shown, row.ordinal, &facts);
	if (shows_value(pane)) {
		struct text *value = format_buffer();

		group_amount_text(ui->doc->set, pane->request.question, &row.value, value);
		pen_right(pen, STYLE_STRONG, text_terminate(value),
			  MAX((int32_t)value->length, VALUE_COLUMNS));
	}
	list_begin_text(list, pen);
	if (is_span)
		draw_span(pane, pen, &row, event);
	else
		draw_call(ui, pen, row.ordinal, &facts);
}

/* A group's table has said so already. */
static const char *format_left_out(const struct rows_pane *pane)
{
	const uint64_t count = pane->request.key.length ? 0 : spans_left_out(&pane->rows.spans);

	return count ? format_string(_(", %s left out"), format_count(count)) : "";
}

static void draw(struct pane *base)
{
	struct rows_pane *pane = (struct rows_pane *)base;
	struct ui_context *ui = base->ui;
	const struct formula *of = pane->request.question->of;

	if (!refresh_rows(pane)) {
		draw_title(base->area, 0, pane->title);
		draw_waiting(ui, base->area, &pane->result.job);
		return;
	}
	pane->columns = row_columns_for(ui, base->area.width, true);
	if ((of || pane->request.question->spans) && ui->doc->set->clock != CLOCK_KIND_NONE)
		row_columns_show_duration(&pane->columns, !shows_value(pane));
	list_scroll(&pane->list);
	draw_title(base->area, 0,
		   format_string(_("%s: %s of %s%s%s"), pane->title,
				 format_count(pane->list.cursor + (pane->list.count > 0)),
				 format_count(pane->list.count),
				 pane->request.by_value
					 ? format_string(_(", largest %s first"), formula_text(of))
					 : "",
				 format_string("%s%s", format_left_out(pane),
					       own_selection_scope(&pane->own, ui))));
	if (!pane->list.count)
		draw_notice(base->area,
			    pane->error ? pane->error->message : _("No row is selected."));
	list_draw(&pane->list);
}

static bool selected_span(struct pane *base, uint32_t *task, int64_t *start, int64_t *end)
{
	struct rows_pane *pane = (struct rows_pane *)base;

	if (!pane->request.question->spans || !refresh_rows(pane) ||
	    pane->list.cursor >= pane->list.count)
		return false;

	const struct listed_row row = row_list_get(&pane->rows, pane->list.cursor);

	*task = row.task;
	*start = time_at(base->ui->doc->index, row.ordinal);
	*end = *start + MAX(row.duration, 0);
	return true;
}

static bool act(struct pane *base, enum action action)
{
	struct rows_pane *pane = (struct rows_pane *)base;

	if (!refresh_rows(pane) || pane->list.cursor >= pane->list.count)
		return async_result_act(&pane->result, action) || action == ACTION_OPEN ||
		       list_act(base, action);
	if (action == ACTION_OPEN) {
		cursor_jump_and_show(base->ui->cursor,
				     row_list_get(&pane->rows, pane->list.cursor).ordinal);
	} else if (action == ACTION_OTHER_END && pane->request.question->spans) {
		cursor_jump_and_show(base->ui->cursor,
				     row_list_get(&pane->rows, pane->list.cursor).end_ordinal);
	} else if (action == ACTION_SORT && pane->request.question->of) {
		async_result_reset(&pane->result);
		pane->request.by_value = !pane->request.by_value;
		pane->list.cursor = 0;
	} else {
		return list_act(base, action);
	}
	return true;
}

static bool find(struct pane *base, const struct text_search *search, size_t *rows_tried)
{
	refresh_rows((struct rows_pane *)base);
	return list_find_within(base, search, MOST_ROWS_SEARCHED, rows_tried);
}

static void copy(struct pane *base, struct text *out)
{
	refresh_rows((struct rows_pane *)base);
	list_copy(base, out);
}

static void detail(struct pane *base, struct pen *pen)
{
	struct rows_pane *pane = (struct rows_pane *)base;
	const char *other_order = pane->request.by_value ? N_("in order") : N_("largest first");

	draw_hints(pen,
		   (const struct hint[]){
			   { ACTION_OPEN, N_("go there") },
			   { ACTION_CLOSE, N_("back") },
			   { pane->request.question->of ? ACTION_SORT : ACTION_NONE, other_order },
			   { 0 } });
	if (pane->request.question->spans)
		draw_hints(pen, (const struct hint[]){ { ACTION_OTHER_END, N_("to its end") },
						       { ACTION_WHY, N_("why") },
						       { 0 } });
}

static void free_members(struct pane *base)
{
	struct rows_pane *pane = (struct rows_pane *)base;

	async_result_reset(&pane->result);
	row_list_free(&pane->rows);
	error_free(pane->error);
	group_question_free(&pane->question);
	own_selection_free(&pane->own);
	free(pane->key);
	free(pane->title);
}

struct pane *rows_pane_new(struct ui_context *ui, const struct row_request *request,
			   const struct own_selection *own, const char *title)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = copy,
		.find = find,
		.detail = detail,
		.span = selected_span,
		.guide = &rows_guide,
	};
	struct rows_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->request = *request;
	pane->request.key.data = pane->key = xmemdup(request->key.data, request->key.length);
	pane->title = xstrdup(title);
	own_selection_take(&pane->own, own->step.values.items, own->step.values.count, UINT64_MAX);
	return &pane->list.pane;
}

struct error *spans_pane_open(struct ui_context *ui, const struct options *options)
{
	struct group_question question;
	struct own_selection own = { 0 };
	struct error *error = table_compile(ui, options, &question, &own);

	if (error)
		return error;

	struct rows_pane *pane = (struct rows_pane *)rows_pane_new(
		ui, &(struct row_request){ .limit = question.limit }, &own, question.spans->name);

	pane->question = question;
	pane->request.question = &pane->question;
	own_selection_free(&own);
	workspace_push(ui->workspace, &pane->list.pane);
	return NULL;
}
