/* Two runs side by side. Both sides' browsers show this one pane. */
#include <inttypes.h>

#include "index/analysis/diff.h"
#include "lib/i18n.h"
#include "ui/widgets/list.h"

#define FIGURE_COLUMNS 8

struct diff_pane {
	struct list list;
	struct browser *sides[DIFF_SIDES];
	struct job job;
	struct diff diff;
	bool ready, by_path;
	enum diff_order order;
	enum diff_side side; /* whose instances Enter opens */
};

static void gather(struct job *job)
{
	struct diff_pane *pane = CONTAINER_OF(job, struct diff_pane, job);

	diff_free(&pane->diff);
	diff_gather(&pane->diff, pane->sides[DIFF_OLD]->index, pane->sides[DIFF_NEW]->index,
		    &job->control);
}

static const struct diff_table *table_of(const struct diff_pane *pane)
{
	return pane->by_path ? &pane->diff.paths : &pane->diff.names;
}

static bool refresh_rows(struct diff_pane *pane)
{
	if (!pane->ready && !job_is_out(&pane->job) && !pane->job.was_cancelled)
		job_start(&pane->list.pane.browser->jobs, &pane->job, gather);
	if (job_collect(&pane->job)) {
		pane->ready = true;
		pane->order = pane->diff.clock == CLOCK_KIND_NONE ? DIFF_BY_COUNT : DIFF_BY_TOTAL;
	}
	pane->list.count = pane->ready ? table_of(pane)->count : 0;
	return pane->ready;
}

static const char *name_of(struct list *list, size_t number)
{
	const struct diff_pane *pane = (struct diff_pane *)list;
	const struct diff_row *row = &table_of(pane)->items[number];
	struct text *path = format_buffer();

	if (!pane->by_path)
		return row->text;
	diff_path_text(&pane->diff, row, path);
	return text_terminate(path);
}

static const char *format_figure(const struct diff_pane *pane, int64_t figure, bool is_time)
{
	return is_time ? format_short_span(pane->sides[DIFF_OLD], figure)
		       : format_short_count((uint64_t)figure);
}

/* The old figure, the new one, and the change; slower and more are the bad news. */
static void draw_figures(const struct diff_pane *pane, struct pen *pen, const struct diff_row *row,
			 const int64_t figures[DIFF_SIDES], bool is_time)
{
	const int64_t change = figures[DIFF_NEW] - figures[DIFF_OLD];
	const bool applies = !is_time || row->timed;

	for (enum diff_side side = 0; side < DIFF_SIDES; side++)
		pen_right(pen, STYLE_PLAIN,
			  !applies		   ? ""
			  : row->sides[side].count ? format_figure(pane, figures[side], is_time)
						   : "-",
			  FIGURE_COLUMNS - 1);
	pen_right(pen, change > 0 ? STYLE_SLOW : STYLE_VALUE,
		  change && applies ? format_string("%c%s", change > 0 ? '+' : '-',
						    format_figure(pane, llabs(change), is_time))
				    : "",
		  FIGURE_COLUMNS);
}

static bool shows_rates(const struct diff_pane *pane)
{
	return pane->diff.rate != RATE_NONE &&
	       (pane->diff.clock == CLOCK_KIND_NONE || pane->order == DIFF_BY_COUNT);
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct diff_pane *pane = (struct diff_pane *)list;
	const struct diff_row *row = &table_of(pane)->items[number];
	const struct diff_figures *old = &row->sides[DIFF_OLD], *new = &row->sides[DIFF_NEW];
	const char *name = name_of(list, number);

	pen_string(pen, STYLE_PLAIN, " ");
	if (shows_rates(pane)) {
		for (enum diff_side side = 0; side < DIFF_SIDES; side++)
			pen_right(pen, STYLE_PLAIN,
				  format_string("%.1f", diff_rate_of(&pane->diff, row, side)), 11);
	} else if (pane->diff.clock != CLOCK_KIND_NONE) {
		draw_figures(pane, pen, row,
			     pane->order == DIFF_BY_SELF ? (int64_t[]){ old->self, new->self }
							 : (int64_t[]){ old->total, new->total },
			     true);
	}
	draw_figures(pane, pen, row, (int64_t[]){ (int64_t)old->count, (int64_t) new->count },
		     false);
	pen_string(pen, STYLE_PLAIN, " ");
	/* The end of a path says most. */
	if (pane->by_path && string_width(name) > pen_room(pen) && pen_room(pen) > 1) {
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_ELLIPSIS));
		pen->skip = string_width(name) - pen_room(pen);
	}
	draw_marked(list->pane.browser, pen, style_of_name(STYLE_NAME, row->text), name,
		    strlen(name));
}

static void draw_side_headings(const struct diff_pane *pane, struct pen *pen, int32_t width)
{
	pen_right(pen, pane->side == DIFF_OLD ? STYLE_TAB : STYLE_FAINT, _("old"), width);
	pen_right(pen, pane->side == DIFF_NEW ? STYLE_TAB : STYLE_FAINT, _("new"), width);
}

static void draw(struct pane *base)
{
	struct diff_pane *pane = (struct diff_pane *)base;
	struct pen pen = pen_in(base->area, 1);

	draw_title(base->area, 0,
		   format_string(_("old: %s   new: %s"),
				 pane->sides[DIFF_OLD]->set->members[0].trace->path,
				 pane->sides[DIFF_NEW]->set->members[0].trace->path));
	if (!refresh_rows(pane)) {
		draw_waiting(base->browser, base->area, &pane->job);
		return;
	}
	pen_string(&pen, STYLE_PLAIN, " ");
	if (shows_rates(pane)) {
		const char *unit = pane->diff.rate == RATE_PER_FRAME ? _("/frame") : _("/s");

		draw_heading(&pen, format_string("%s%s", _("old"), unit), 11, false);
		draw_heading(&pen, format_string("%s%s", _("new"), unit), 11, false);
	} else if (pane->diff.clock != CLOCK_KIND_NONE) {
		draw_side_headings(pane, &pen, FIGURE_COLUMNS - 1);
		draw_heading(&pen, pane->order == DIFF_BY_SELF ? _("self") : _("total"),
			     FIGURE_COLUMNS, pane->order != DIFF_BY_COUNT);
	}
	draw_side_headings(pane, &pen, FIGURE_COLUMNS - 1);
	draw_heading(&pen, _("count"), FIGURE_COLUMNS, pane->order == DIFF_BY_COUNT);
	pen_printf(&pen, STYLE_FAINT, " %s", pane->by_path ? _("path") : _("name"));
	if (pane->by_path && pane->diff.depth_limit)
		pen_printf(&pen, STYLE_FAINT, _(", down to depth %" PRIu32),
			   pane->diff.depth_limit);
	list_draw(&pane->list);
}

/* The side that was chosen, unless only the other has the name. */
static void open_instances(struct diff_pane *pane)
{
	const struct diff_row *row = &table_of(pane)->items[pane->list.cursor];
	const enum diff_side side = row->sides[pane->side].name ? pane->side : !pane->side;
	struct browser *target = pane->sides[side];

	if (target != pane->list.pane.browser)
		pane->list.pane.browser->hand_over = target;
	browser_show(target, TAB_DIFF);
	browser_push(target, instances_pane_new(target, row->sides[side].name));
}

static bool act(struct pane *base, enum action action)
{
	struct diff_pane *pane = (struct diff_pane *)base;

	if (action == ACTION_OPEN)
		pane->job.was_cancelled = false;
	if (!refresh_rows(pane) || !pane->list.count)
		return action == ACTION_OPEN || list_act(base, action);
	if (action == ACTION_OPEN) {
		open_instances(pane);
	} else if (action == ACTION_LEFT || action == ACTION_RIGHT) {
		pane->side = action == ACTION_LEFT ? DIFF_OLD : DIFF_NEW;
	} else if (action == ACTION_FLAME) {
		pane->by_path = !pane->by_path && pane->diff.paths.count;
		pane->list.cursor = 0;
	} else if (action == ACTION_SORT && pane->diff.clock != CLOCK_KIND_NONE) {
		pane->order = pane->order == DIFF_BY_COUNT ? DIFF_BY_TOTAL : pane->order + 1;
		diff_sort(&pane->diff, pane->order);
		pane->list.cursor = 0;
	} else {
		return list_act(base, action);
	}
	return true;
}

static void detail(struct pane *base, struct pen *pen)
{
	const struct diff_pane *pane = (struct diff_pane *)base;
	const bool is_old = pane->side == DIFF_OLD;

	draw_hints(pen, (const struct hint[]){
				{ ACTION_OPEN, is_old ? N_("old instances") : N_("new instances") },
				{ is_old ? ACTION_RIGHT : ACTION_LEFT, N_("other side") },
				{ ACTION_FLAME, pane->by_path ? N_("by name") : N_("by path") },
				{ ACTION_SORT, N_("sort") },
				{ 0 } });
}

static void free_members(struct pane *base)
{
	job_cancel(&((struct diff_pane *)base)->job);
	diff_free(&((struct diff_pane *)base)->diff);
}

struct pane *diff_pane_new(struct browser *old, struct browser *new)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.detail = detail,
	};
	struct diff_pane *pane = list_new(old, &operations, sizeof(*pane), draw_row, 2);

	pane->list.search_text = name_of;
	pane->sides[DIFF_OLD] = old;
	pane->sides[DIFF_NEW] = new;
	pane->side = DIFF_NEW;
	return &pane->list.pane;
}
