/* Who calls one function, and what it calls. */
#include "index/analysis/graph.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/draw/table_row.h"
#include "ui/model/async_result.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

/* The rows are a heading, the callers, another heading, and the callees. */
struct callers_pane {
	struct list list;
	struct async_result result;
	uint32_t name;
	struct neighbours neighbours;
	struct table table;
};

enum callers_figure {
	CALLERS_TOTAL,
	CALLERS_LONGEST,
	CALLERS_CALLS
};

/* With no clock, only the last. */
static const struct column *columns_of(const struct pane *pane)
{
	static const struct column columns[] = {
		{ N_("total"), COLUMN_DURATION, CALLERS_TOTAL, .width = DURATION_COLUMNS },
		{ N_("max"), COLUMN_DURATION, CALLERS_LONGEST, .width = DURATION_COLUMNS },
		{ N_("calls"), COLUMN_COUNT, CALLERS_CALLS, .width = 13 },
		{ 0 },
	};
	static const struct column sampled[][3] = {
		{ { N_("total"), COLUMN_COUNT, CALLERS_TOTAL, .width = 15 },
		  { N_("samples"), COLUMN_COUNT, CALLERS_CALLS, .width = 13 } },
		{ { N_("total"), COLUMN_DURATION, CALLERS_TOTAL, DURATION_COLUMNS,
		    .flags = COLUMN_PLAIN },
		  { N_("samples"), COLUMN_COUNT, CALLERS_CALLS, .width = 13 } },
	};
	const struct profile *profile = &((const struct callers_pane *)pane)->neighbours.profile;

	if (profile->event)
		return sampled[profile->weighs_time];
	return &columns[trace_set_has_durations(pane->ui->doc->set) ? 0 : CALLERS_CALLS];
}

static void gather(struct job *job)
{
	struct callers_pane *pane = CONTAINER_OF(job, struct callers_pane, result.job);

	neighbours_free(&pane->neighbours);
	neighbours_gather(&pane->neighbours, pane->result.index, &pane->result.selection,
			  pane->name, job);
}

static bool refresh_rows(struct callers_pane *pane)
{
	const enum readiness ready = async_result_update(&pane->result, pane->list.pane.ui, gather);

	pane->list.count =
		ready ? pane->neighbours.callers.count + pane->neighbours.callees.count + 2 : 0;
	if (ready == READY_JUST_NOW)
		pane->list.cursor = 1;
	return ready;
}

/* NULL for a heading. */
static const struct neighbour *neighbour_in(const struct callers_pane *pane, size_t row)
{
	const size_t callers = pane->neighbours.callers.count;

	if (!row || row == callers + 1 || row >= pane->list.count)
		return NULL;
	return row <= callers ? &pane->neighbours.callers.items[row - 1]
			      : &pane->neighbours.callees.items[row - callers - 2];
}

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	const struct neighbour *neighbour =
		neighbour_in(CONTAINER_OF(table, struct callers_pane, table), row);

	if (!neighbour)
		return (struct datum){ 0 };
	return datum_integer(true, (int64_t[]){ neighbour->total, neighbour->longest,
						(int64_t)neighbour->calls }[figure]);
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct callers_pane *pane = (struct callers_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct neighbour *neighbour = neighbour_in(pane, row);

	pen_string(pen, STYLE_PLAIN, " ");
	if (!neighbour) {
		const bool any =
			row ? pane->neighbours.callees.count : pane->neighbours.callers.count;

		pen_printf(pen, STYLE_HEADING, "%s", row ? _("Callees") : _("Callers"));
		pen_printf(pen, STYLE_FAINT, "  %s", any ? "" : _("none"));
		return;
	}
	draw_table_row(ui->doc, pen, &pane->table, row, columns_of(&list->pane));
	pen_string(pen, STYLE_PLAIN, " ");
	list_begin_text(list, pen);
	if (neighbour->function)
		draw_name(ui, pen, neighbour->function);
	else
		pen_string(pen, STYLE_FAINT, _("(the top of a task)"));
}

static void draw(struct pane *base)
{
	struct callers_pane *pane = (struct callers_pane *)base;
	struct pen pen = pen_in(base->area, 1);

	draw_title(base->area, 0,
		   format_string(_("Callers and callees of %s%s"),
				 format_name(base->ui->doc, pane->name), format_scope(base->ui)));
	if (!refresh_rows(pane)) {
		draw_waiting(base->ui, base->area, &pane->result.job);
		return;
	}
	pen_string(&pen, STYLE_PLAIN, " ");
	draw_table_headings(&pen, columns_of(base), CALLERS_TOTAL);
	list_draw(&pane->list);
}

static bool act(struct pane *base, enum action action)
{
	struct callers_pane *pane = (struct callers_pane *)base;
	const struct neighbour *neighbour =
		refresh_rows(pane) ? neighbour_in(pane, pane->list.cursor) : NULL;

	if (action != ACTION_OPEN)
		return list_act(base, action);
	if (neighbour)
		cursor_jump_and_show(base->ui->cursor, neighbour->example);
	else
		async_result_act(&pane->result, action);
	return true;
}

static uint32_t selected_name(struct pane *base)
{
	struct callers_pane *pane = (struct callers_pane *)base;
	const struct neighbour *neighbour =
		refresh_rows(pane) ? neighbour_in(pane, pane->list.cursor) : NULL;

	return neighbour && neighbour->function ? neighbour->function : pane->name;
}

static void detail(struct pane *base, struct pen *pen)
{
	struct callers_pane *pane = (struct callers_pane *)base;
	const bool is_sampled = refresh_rows(pane) && pane->neighbours.profile.event;

	draw_hints(pen,
		   (const struct hint[]){ { ACTION_OPEN, is_sampled ? N_("to a sample")
								    : N_("to its longest call") },
					  { ACTION_CALLERS, N_("callers") },
					  { ACTION_CLOSE, N_("back") },
					  { 0 } });
}

static void free_members(struct pane *base)
{
	struct callers_pane *pane = (struct callers_pane *)base;

	async_result_reset(&pane->result);
	neighbours_free(&pane->neighbours);
}

struct pane *callers_pane_new(struct ui_context *ui, uint32_t name)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.name = selected_name,
		.guide = &callers_guide,
	};
	struct callers_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 2);

	pane->name = name;
	pane->table = (struct table){ ui->doc->set, .get = get_figure };
	return &pane->list.pane;
}
