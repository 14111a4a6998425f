/* The occurrences of one name, slowest first. */
#include "index/analysis/instances.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/model/async_result.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

struct instances_pane {
	struct list list;
	struct async_result result;
	uint32_t name;
	struct instances page;
	ARRAY(struct instance) earlier; /* the last instance of each page before this one */
	uint64_t version;		/* of the selection that those pages were of */
	bool to_last_row;
	struct row_columns columns;
};

static void gather(struct job *job)
{
	struct instances_pane *pane = CONTAINER_OF(job, struct instances_pane, result.job);

	instances_free(&pane->page);
	instances_gather(&pane->page, pane->result.index, &pane->result.selection, pane->name,
			 pane->earlier.count ? &pane->earlier.items[pane->earlier.count - 1] : NULL,
			 job);
}

static bool refresh_rows(struct instances_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;

	if (pane->version != selection_version(ui->selection, true)) {
		async_result_reset(&pane->result);
		pane->earlier.count = 0;
		pane->version = selection_version(ui->selection, true);
	}

	const enum readiness ready = async_result_update(&pane->result, ui, gather);

	pane->list.count = ready ? pane->page.rows.count : 0;
	if (ready == READY_JUST_NOW)
		pane->list.cursor =
			pane->to_last_row && pane->list.count ? pane->list.count - 1 : 0;
	return ready;
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct instances_pane *pane = (struct instances_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct instance *instance = &pane->page.rows.items[row];
	struct call_facts facts = call_facts_at(ui, instance->ordinal);
	const struct event *event = event_at(&ui->doc->reader, instance->ordinal);

	if (!event)
		return;
	facts.duration = instance->duration;
	draw_columns(ui, pen, &pane->columns, event, instance->ordinal, &facts);
	list_begin_text(list, pen);
	draw_call(ui, pen, instance->ordinal, &facts);
}

static uint64_t rows_before(const struct instances_pane *pane)
{
	return (uint64_t)pane->earlier.count * INSTANCES_PER_PAGE;
}

static void draw(struct pane *base)
{
	struct instances_pane *pane = (struct instances_pane *)base;
	struct ui_context *ui = base->ui;

	if (!refresh_rows(pane)) {
		draw_title(base->area, 0, format_name(ui->doc, pane->name));
		draw_waiting(ui, base->area, &pane->result.job);
		return;
	}

	const bool timed = pane->list.count && pane->page.rows.items[0].duration >= 0;

	pane->columns = row_columns_for(ui, base->area.width, true);
	row_columns_show_duration(&pane->columns, timed);
	list_scroll(&pane->list);
	draw_title(base->area, 0,
		   format_string(timed ? _("%s: %s of %s, slowest first%s") : _("%s: %s of %s%s"),
				 format_name(ui->doc, pane->name),
				 format_count(rows_before(pane) + pane->list.cursor +
					      (pane->list.count > 0)),
				 format_count(pane->page.total), format_scope(ui)));
	list_draw(&pane->list);
}

/* Returns whether @action ran off this page, onto another. */
static bool turn_page(struct instances_pane *pane, enum action action)
{
	const struct list *list = &pane->list;
	const bool down = action == ACTION_DOWN || action == ACTION_PAGE_DOWN,
		   up = action == ACTION_UP || action == ACTION_PAGE_UP;

	if (down && list->cursor + 1 == list->count &&
	    rows_before(pane) + list->count < pane->page.total)
		*ARRAY_ADD(&pane->earlier) = pane->page.rows.items[list->cursor];
	else if (pane->earlier.count && ((up && !list->cursor) || action == ACTION_FIRST))
		pane->earlier.count = up ? pane->earlier.count - 1 : 0;
	else
		return false;
	pane->to_last_row = up;
	async_result_reset(&pane->result);
	return true;
}

static bool act(struct pane *base, enum action action)
{
	struct instances_pane *pane = (struct instances_pane *)base;

	if (!refresh_rows(pane) || !pane->list.count)
		return async_result_act(&pane->result, action) || action == ACTION_OPEN ||
		       list_act(base, action);
	if (action != ACTION_OPEN)
		return turn_page(pane, action) || list_act(base, action);
	cursor_jump_and_show(base->ui->cursor, pane->page.rows.items[pane->list.cursor].ordinal);
	return true;
}

static void detail(struct pane *base, struct pen *pen)
{
	struct instances_pane *pane = (struct instances_pane *)base;

	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("go there") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
	if (pane->list.cursor >= pane->list.count)
		return;

	const char *callers = format_callers(
		base->ui, pane->page.rows.items[pane->list.cursor].ordinal, pen_room(pen) - 5);

	if (*callers)
		pen_printf(pen, STYLE_FAINT, _("in %s"), callers);
}

static uint32_t name(struct pane *base)
{
	return ((struct instances_pane *)base)->name;
}

static void free_members(struct pane *base)
{
	struct instances_pane *pane = (struct instances_pane *)base;

	async_result_reset(&pane->result);
	instances_free(&pane->page);
	free(pane->earlier.items);
}

struct pane *instances_pane_new(struct ui_context *ui, uint32_t wanted)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.name = name,
		.guide = &instances_guide,
	};
	struct instances_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->name = wanted;
	return &pane->list.pane;
}
