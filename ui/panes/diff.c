/* Two runs side by side. Both sides' browsers show this one pane. */
#include <inttypes.h>

#include "index/analysis/diff.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/table_row.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define FIGURE_COLUMNS 8
#define RATE_COLUMNS 11

struct diff_pane {
	struct list list;
	struct ui_context *sides[DIFF_SIDES];
	struct job job;
	struct jobs *jobs; /* of the side that started it */
	struct diff diff;
	struct request requests[DIFF_SIDES];
	struct error *error;		    /* why the selection cannot be applied; or NULL */
	struct selection_step step;	    /* what `requests` were compiled from */
	const struct ui_selection *applied; /* whose it is, and its version then */
	uint64_t version;
	struct table table;
	bool ready, by_path;
	enum diff_order order;
	enum diff_side side; /* whose instances Enter opens */
};

static void gather(struct job *job)
{
	struct diff_pane *pane = CONTAINER_OF(job, struct diff_pane, job);
	struct index *indexes[DIFF_SIDES];
	struct selection selections[DIFF_SIDES];

	diff_free(&pane->diff);
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		struct event_reader reader = { .index = indexes[side] =
						       pane->sides[side]->doc->index };
		const bool found =
			wait_for_index(reader.index, job) &&
			request_find_range(&pane->requests[side], &reader, index_set(reader.index));

		event_reader_release(&reader);
		if (!found)
			return;
		selections[side] = pane->requests[side].selection;
	}
	diff_gather(&pane->diff, indexes, selections, job);
}

static void forget_selection(struct diff_pane *pane)
{
	jobs_drop(pane->jobs, &pane->job);
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
		filter_free(&pane->requests[side].selection.filter);
	step_free(&pane->step);
	error_free(pane->error);
	pane->error = NULL;
}

/* The selection on screen applies to both runs, but for its task, which is in one of them only. */
static void follow_selection(struct diff_pane *pane)
{
	const struct ui_selection *selection = pane->list.pane.ui->selection;

	if (pane->applied == selection && pane->version == selection_version(selection, true))
		return;

	struct selection_step step = step_copy(selection_step(selection), 0);

	step.task = TASK_NONE;
	pane->applied = selection;
	pane->version = selection_version(selection, true);
	if (pane->ready && steps_agree(&step, &pane->step, TAKES_SELECTION)) {
		step_free(&step);
		return;
	}
	forget_selection(pane);
	pane->step = step;
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES && !pane->error; side++) {
		const struct trace_set *set = pane->sides[side]->doc->set;

		pane->error = error_prefix(step_compile(&step, set, &pane->requests[side]),
					   trace_short_name(set->members[0].trace));
	}
	pane->ready = false;
	pane->job.cancelled = false;
}

static struct diff_table *table_of(struct diff_pane *pane)
{
	return pane->by_path ? &pane->diff.paths : &pane->diff.names;
}

static bool refresh_rows(struct diff_pane *pane)
{
	follow_selection(pane);
	if (!pane->ready && !pane->error && !job_is_pending(&pane->job) && !pane->job.cancelled)
		jobs_start(pane->jobs = pane->list.pane.ui->jobs, &pane->job);
	if (jobs_collect(pane->jobs, &pane->job)) {
		pane->ready = true;
		pane->order = pane->diff.clock == CLOCK_KIND_NONE ? DIFF_BY_COUNT : pane->order;
		pane->by_path &= pane->diff.paths.count > 0;
		pane->list.cursor = 0;
		diff_sort(&pane->diff, pane->order);
	}
	pane->list.count = pane->ready ? table_of(pane)->count : 0;
	return pane->ready;
}

static const char *name_of(struct list *list, size_t row)
{
	struct table *table = &table_of((struct diff_pane *)list)->table;
	const struct datum path = table->get(table, row, DIFF_PATH);
	struct text *text = format_buffer();

	for (int64_t i = 0; i < path.integer; i++)
		text_printf(text, "%s%s", i ? " > " : "", path.path[i]);
	return text_terminate(text);
}

/* The table's figure, but a dash on a side that lacks the row. */
static struct datum get_figure(struct table *table, size_t row, uint32_t id)
{
	struct diff_table *rows = table_of(CONTAINER_OF(table, struct diff_pane, table));
	const struct datum datum = rows->table.get(&rows->table, row, id);
	const uint32_t side = id / DIFF_FIGURES;

	if (datum.present && side < DIFF_SIDES && id % DIFF_FIGURES != DIFF_RATE &&
	    !rows->items[row].sides[side].count)
		return datum_text("-");
	return datum;
}

/* The old figure, the new one and, unless they are rates, the change. */
static void draw_figures(struct diff_pane *pane, struct pen *pen, size_t row,
			 enum diff_figure figure)
{
	const struct column first =
		figure == DIFF_RATE
			? (struct column){ "", COLUMN_REAL, figure, RATE_COLUMNS, .decimals = 1 }
			: (struct column){ "",
					   figure == DIFF_COUNT ? COLUMN_COUNT : COLUMN_DURATION,
					   figure, FIGURE_COLUMNS - 1,
					   .flags = COLUMN_SHORT | COLUMN_PLAIN };
	struct column columns[4] = { first, first };

	columns[DIFF_NEW].figure += DIFF_FIGURES;
	if (figure != DIFF_RATE)
		columns[DIFF_CHANGE] =
			(struct column){ "", first.type, DIFF_CHANGE * DIFF_FIGURES + figure,
					 FIGURE_COLUMNS, .flags = COLUMN_SHORT | COLUMN_CHANGE };
	draw_table_row(pane->sides[DIFF_OLD]->doc, pen, &pane->table, row, columns);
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
	const char *name = name_of(list, number);

	pen_string(pen, STYLE_PLAIN, " ");
	if (shows_rates(pane))
		draw_figures(pane, pen, number, DIFF_RATE);
	else if (pane->diff.clock != CLOCK_KIND_NONE)
		draw_figures(pane, pen, number,
			     pane->order == DIFF_BY_SELF ? DIFF_SELF : DIFF_TOTAL);
	draw_figures(pane, pen, number, DIFF_COUNT);
	pen_string(pen, STYLE_PLAIN, " ");
	/* The end of a path says most. */
	if (pane->by_path && string_width(name) > pen_room(pen) && pen_room(pen) > 1) {
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_ELLIPSIS));
		pen->skip = string_width(name) - pen_room(pen);
	}
	draw_marked(list->pane.ui, pen, style_of_name(STYLE_NAME, row->text), name, strlen(name));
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
				 pane->sides[DIFF_OLD]->doc->set->members[0].trace->path,
				 pane->sides[DIFF_NEW]->doc->set->members[0].trace->path));
	if (!refresh_rows(pane)) {
		if (pane->error)
			draw_notice(base->area, pane->error->message);
		else
			draw_waiting(base->ui, base->area, &pane->job);
		return;
	}
	if (!pane->list.count) {
		draw_no_matches(base->area, true);
		return;
	}
	pen_string(&pen, STYLE_PLAIN, " ");
	if (shows_rates(pane)) {
		const char *unit = pane->diff.rate == RATE_PER_FRAME ? _("/frame") : _("/s");

		draw_heading(&pen, format_string("%s%s", _("old"), unit), RATE_COLUMNS, false);
		draw_heading(&pen, format_string("%s%s", _("new"), unit), RATE_COLUMNS, false);
	} else if (pane->diff.clock != CLOCK_KIND_NONE) {
		draw_side_headings(pane, &pen, FIGURE_COLUMNS - 1);
		draw_heading(&pen,
			     format_string("+/-%s",
					   pane->order == DIFF_BY_SELF ? _("self") : _("total")),
			     FIGURE_COLUMNS, pane->order != DIFF_BY_COUNT);
	}
	draw_side_headings(pane, &pen, FIGURE_COLUMNS - 1);
	draw_heading(&pen, format_string("+/-%s", _("count")), FIGURE_COLUMNS,
		     pane->order == DIFF_BY_COUNT);
	pen_printf(&pen, STYLE_FAINT, " %s", pane->by_path ? _("path") : _("name"));
	if (pane->by_path && pane->diff.depth_limit)
		pen_printf(&pen, STYLE_FAINT, _(", down to depth %" PRIu32),
			   pane->diff.depth_limit);
	if (selection_filter(base->ui->selection)->task != TASK_NONE)
		draw_if_room(&pen, STYLE_WARNING, _("all tasks are compared"));
	list_draw(&pane->list);
}

/* The side that was chosen, unless only the other has the name. */
static void open_instances(struct diff_pane *pane)
{
	const struct diff_row *row = &table_of(pane)->items[pane->list.cursor];
	const enum diff_side side = row->sides[pane->side].name ? pane->side : !pane->side;
	struct ui_context *target = pane->sides[side];

	if (target != pane->list.pane.ui)
		pane->list.pane.ui->workspace->hand_over = target;
	workspace_show(target->workspace, TAB_DIFF);
	workspace_push(target->workspace, instances_pane_new(target, row->sides[side].name));
}

static bool act(struct pane *base, enum action action)
{
	struct diff_pane *pane = (struct diff_pane *)base;

	if (action == ACTION_OPEN)
		pane->job.cancelled = false;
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
	forget_selection((struct diff_pane *)base);
	diff_free(&((struct diff_pane *)base)->diff);
}

struct pane *diff_pane_new(struct ui_context *old, struct ui_context *new)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
	};
	struct diff_pane *pane = list_new(old, &operations, sizeof(*pane), draw_row, 2);

	pane->list.search_text = name_of;
	pane->sides[DIFF_OLD] = old;
	pane->sides[DIFF_NEW] = new;
	pane->side = DIFF_NEW;
	pane->job = (struct job){ gather, .label = label_computing };
	pane->jobs = old->jobs;
	pane->table = (struct table){ old->doc->set, .get = get_figure };
	return &pane->list.pane;
}
