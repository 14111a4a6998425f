/* Who calls one function, and what it calls. */
#include "index/analysis/graph.h"
#include "lib/i18n.h"
#include "ui/model/async_result.h"
#include "ui/widgets/list.h"
#include "ui/model/cursor.h"

/* The rows are a heading, the callers, another heading, and the callees. */
struct callers_pane {
	struct list list;
	struct gathering gathering;
	uint32_t name;
	struct neighbours neighbours;
};

static void gather(struct job *job)
{
	struct callers_pane *pane = CONTAINER_OF(job, struct callers_pane, gathering.job);

	neighbours_free(&pane->neighbours);
	neighbours_gather(&pane->neighbours, pane->gathering.index, &pane->gathering.selection,
			  pane->name, &job->control);
}

static bool refresh_rows(struct callers_pane *pane)
{
	const enum gathered gathered =
		gathering_update(&pane->gathering, pane->list.pane.browser, gather);

	pane->list.count =
		gathered ? pane->neighbours.callers.count + pane->neighbours.callees.count + 2 : 0;
	if (gathered == GATHERED_JUST_NOW)
		pane->list.cursor = 1;
	return gathered;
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

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct callers_pane *pane = (struct callers_pane *)list;
	struct browser *browser = list->pane.browser;
	const struct neighbour *neighbour = neighbour_in(pane, row);
	const bool timed = browser->set->clock != CLOCK_KIND_NONE;

	pen_string(pen, STYLE_PLAIN, " ");
	if (!neighbour) {
		const bool any =
			row ? pane->neighbours.callees.count : pane->neighbours.callers.count;

		pen_printf(pen, STYLE_HEADING, "%s", row ? _("Callees") : _("Callers"));
		pen_printf(pen, STYLE_FAINT, "  %s", any ? "" : _("none"));
		return;
	}
	if (timed) {
		pen_right(pen, style_of_span(browser, neighbour->total),
			  format_span(browser, neighbour->total), SPAN_COLUMNS);
		pen_right(pen, style_of_span(browser, neighbour->longest),
			  format_span(browser, neighbour->longest), SPAN_COLUMNS);
	}
	pen_right(pen, STYLE_PLAIN, format_count(neighbour->calls), 13);
	pen_string(pen, STYLE_PLAIN, " ");
	if (neighbour->function)
		draw_name(browser, pen, neighbour->function);
	else
		pen_string(pen, STYLE_FAINT, _("(the top of a task)"));
}

static void draw(struct pane *base)
{
	struct callers_pane *pane = (struct callers_pane *)base;
	struct pen pen = pen_in(base->area, 1);

	draw_title(base->area, 0,
		   format_string(_("Callers and callees of %s%s"),
				 format_name(base->browser, pane->name),
				 format_scope(base->browser)));
	if (!refresh_rows(pane)) {
		draw_waiting(base->browser, base->area, &pane->gathering.job);
		return;
	}
	pen_string(&pen, STYLE_PLAIN, " ");
	if (base->browser->set->clock != CLOCK_KIND_NONE) {
		draw_heading(&pen, _("total"), SPAN_COLUMNS, true);
		draw_heading(&pen, _("max"), SPAN_COLUMNS, false);
	}
	draw_heading(&pen, _("calls"), 13, false);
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
		jump_and_show(base->browser, neighbour->example);
	else
		gathering_act(&pane->gathering, action);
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
	(void)base;
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("to its longest call") },
					       { ACTION_CALLERS, N_("callers") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static void free_members(struct pane *base)
{
	struct callers_pane *pane = (struct callers_pane *)base;

	job_cancel(&pane->gathering.job);
	neighbours_free(&pane->neighbours);
}

struct pane *callers_pane_new(struct browser *browser, uint32_t name)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.detail = detail,
		.name = selected_name,
	};
	struct callers_pane *pane = list_new(browser, &operations, sizeof(*pane), draw_row, 2);

	pane->name = name;
	return &pane->list.pane;
}
