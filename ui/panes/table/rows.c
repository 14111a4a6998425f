/* The rows behind one group of a table, largest first. */
#include "index/analysis/group_table.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/model/async_result.h"
#include "ui/panes/table/table.h"
#include "ui/widgets/list.h"

#define VALUE_COLUMNS 10
/* Each row that is searched may need a slice of its own. */
#define MOST_ROWS_SEARCHED 500

struct rows_pane {
	struct list list;
	struct async_result result;
	struct row_request request;
	char *key, *title;
	struct row_list rows;
	struct error *error;
	struct row_columns columns;
};

static void gather(struct job *job)
{
	struct rows_pane *pane = CONTAINER_OF(job, struct rows_pane, result.job);

	row_list_free(&pane->rows);
	error_free(pane->error);
	pane->error = row_list_gather(&pane->rows, &pane->request, pane->result.index,
				      &pane->result.selection, job);
}

static bool refresh_rows(struct rows_pane *pane)
{
	const bool ready = async_result_update(&pane->result, pane->list.pane.ui, gather);

	pane->list.count = ready && !pane->error ? (size_t)pane->rows.records.count : 0;
	return ready;
}

/* A duration has a column among the event's own. */
static bool shows_value(const struct rows_pane *pane)
{
	const struct formula *of = pane->request.question->of;

	return of && formula_word(of) != FIELD_DURATION;
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct rows_pane *pane = (struct rows_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct listed_row row = row_list_get(&pane->rows, number);

	if (!pen->capture && call_is_put_off(ui, row.ordinal))
		return;

	const struct call_facts facts = call_facts_at(ui, row.ordinal);
	const struct event *event = event_at(&ui->doc->reader, row.ordinal);

	if (!event)
		return;
	draw_columns(ui, pen, &pane->columns, event, row.ordinal, &facts);
	if (shows_value(pane)) {
		struct text *value = format_buffer();

		group_amount_text(ui->doc->set, pane->request.question, &row.value, value);
		pen_right(pen, STYLE_STRONG, text_terminate(value),
			  MAX((int32_t)value->length, VALUE_COLUMNS));
	}
	draw_call(ui, pen, row.ordinal, &facts);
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
	if (of && ui->doc->set->clock != CLOCK_KIND_NONE)
		pane->columns.duration = shows_value(pane) ? 0 : DURATION_COLUMNS;
	list_scroll(&pane->list);
	draw_title(base->area, 0,
		   format_string(_("%s: %s of %s%s%s"), pane->title,
				 format_count(pane->list.cursor + (pane->list.count > 0)),
				 format_count(pane->list.count),
				 pane->request.by_value
					 ? format_string(_(", largest %s first"), formula_text(of))
					 : "",
				 format_scope(ui)));
	if (!pane->list.count)
		draw_notice(base->area,
			    pane->error ? pane->error->message : _("No row is selected."));
	list_draw(&pane->list);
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
}

static void free_members(struct pane *base)
{
	struct rows_pane *pane = (struct rows_pane *)base;

	async_result_reset(&pane->result);
	row_list_free(&pane->rows);
	error_free(pane->error);
	free(pane->key);
	free(pane->title);
}

struct pane *rows_pane_new(struct ui_context *ui, const struct row_request *request,
			   const char *title)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = copy,
		.find = find,
		.detail = detail,
	};
	struct rows_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->request = *request;
	pane->request.key.data = pane->key = xmemdup(request->key.data, request->key.length);
	pane->title = xstrdup(title);
	return &pane->list.pane;
}
