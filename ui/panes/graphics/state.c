/* The graphics state under which the cursor's call runs. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/panes/graphics/graphics.h"
#include "ui/widgets/list.h"

/* A call's number stays this near its item, unless the value is longer. */
#define NEAR_COLUMNS 100
#define MOST_NAME_COLUMNS 41
#define MOST_VALUE_BYTES 2048
/* A thread that never draws must not cost a search of the whole trace. */
#define MOST_EVENTS_SINCE_DRAW 200000

struct state_answer {
	struct state_view view;
	struct error *error;
	uint64_t ordinal;
	bool has_draw;	      /* there is an earlier draw to compare with */
	uint64_t draw_number; /* of that one */
	size_t changes;
};

struct state_pane {
	struct list list;
	struct job job;
	struct state_fold *fold;
	struct state_answer shown, coming; /* the job makes the second */
	char *selected;			   /* the name of the row that the user went to, or NULL */
	int32_t name_columns;
};

static bool may_hold_draw(const struct event_search *search, const struct visit *visit)
{
	return visit->node->summary.draws && visit_task(visit, search->task);
}

static bool is_draw(const struct event_search *search, const struct event *event)
{
	return event->role == ROLE_DRAW && event->task == search->task;
}

static uint64_t find_previous_draw(struct index *index, struct state_answer *answer)
{
	struct event_reader reader = { .index = index };
	const struct event *event = event_at(&reader, answer->ordinal);
	const struct event_search search = { may_hold_draw, is_draw,
					     .task = event ? event->task : 0 };
	const uint64_t draw = find_event(
		&reader, &search, answer->ordinal - MIN(answer->ordinal, MOST_EVENTS_SINCE_DRAW),
		answer->ordinal, true);

	answer->has_draw = draw != ORDINAL_NONE && (event = event_at(&reader, draw));
	if (answer->has_draw)
		answer->draw_number = event_number(index_set(index), event, draw);
	event_reader_release(&reader);
	return draw;
}

static void work_out(struct job *job)
{
	struct state_pane *pane = CONTAINER_OF(job, struct state_pane, job);
	struct state_answer *answer = &pane->coming;
	const uint64_t draw = find_previous_draw(state_fold_index(pane->fold), answer);
	struct state_view earlier = { 0 };

	if (answer->has_draw)
		answer->error = state_view_fill(&earlier, pane->fold, draw, job);
	if (!answer->error)
		answer->error = state_view_fill(&answer->view, pane->fold, answer->ordinal, job);
	if (answer->has_draw)
		answer->changes = state_view_compare(&answer->view, &earlier);
	state_view_free(&earlier);
	state_fold_save(pane->fold);
}

static void clear_answer(struct state_answer *answer)
{
	state_view_free(&answer->view);
	error_free(answer->error);
	*answer = (struct state_answer){ .ordinal = ORDINAL_NONE };
}

static const struct state_row *selected_row(const struct state_pane *pane)
{
	return pane->list.cursor < pane->list.count
		       ? &pane->shown.view.rows.items[pane->list.cursor]
		       : NULL;
}

/* Stays on the item that the user chose, and else goes to the first that changed. */
static void take_answer(struct state_pane *pane)
{
	const struct state_view *view = &pane->shown.view;
	size_t best = SIZE_MAX;

	clear_answer(&pane->shown);
	pane->shown = pane->coming;
	pane->coming = (struct state_answer){ .ordinal = ORDINAL_NONE };
	pane->name_columns = 0;
	for (size_t i = 0; i < view->rows.count; i++) {
		const struct state_row *row = &view->rows.items[i];

		if (pane->selected ? !strcmp(row->name, pane->selected) : row->changed && best > i)
			best = i;
		pane->name_columns =
			MAX(pane->name_columns,
			    string_width(row->name + row->own_start) + 2 * (int32_t)row->level);
	}
	pane->list.cursor = best == SIZE_MAX ? pane->list.cursor : best;
}

/* Returns whether the rows are those of the cursor's event. */
static bool refresh_rows(struct state_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;
	const uint64_t ordinal = cursor_ordinal(ui->cursor);

	pane->list.count = 0;
	if (!cursor_indexed_event(ui->cursor))
		return false;
	if (ordinal != pane->coming.ordinal) {
		jobs_drop(ui->jobs, &pane->job);
		clear_answer(&pane->coming);
	}
	if (ordinal != pane->shown.ordinal && ordinal != pane->coming.ordinal) {
		pane->coming.ordinal = ordinal;
		jobs_start(ui->jobs, &pane->job);
	}
	if (jobs_collect(ui->jobs, &pane->job))
		take_answer(pane);
	if (ordinal == pane->shown.ordinal && !pane->shown.error)
		pane->list.count = pane->shown.view.rows.count;
	return ordinal == pane->shown.ordinal;
}

static uint64_t count_lines(const struct state_row *row)
{
	uint64_t lines = 0;

	for (size_t at = 0; at < row->text_length; at++)
		lines += row->text[at] == '\n' || at + 1 == row->text_length;
	return lines;
}

static void draw_value(struct ui_context *ui, struct pen *pen, const struct state_row *row)
{
	if (row->unknown)
		pen_string(pen, STYLE_MEDIUM, _("unknown"));
	else if (row->is_source)
		pen_printf(pen, STYLE_PLAIN,
			   P_("%" PRIu64 " line", "%" PRIu64 " lines", count_lines(row)),
			   count_lines(row));
	else
		draw_marked(ui, pen, STYLE_VALUE, row->text,
			    pen->capture ? row->text_length
					 : MIN(row->text_length, MOST_VALUE_BYTES));
	if (row->label) {
		const char *quoted = format_string(" \"%s\"", row->label);

		draw_marked(ui, pen, STYLE_PLAIN, quoted, strlen(quoted));
	}
	if (row->deleted)
		pen_printf(pen, STYLE_MEDIUM, " %s", _("(deleted)"));
	if (row->previous && strcmp(row->previous, row->text) != 0)
		draw_if_room(pen, STYLE_FAINT, format_string(_("was %.200s"), row->previous));
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	const struct state_pane *pane = (struct state_pane *)list;
	const struct state_row *row = &pane->shown.view.rows.items[number];
	const char *name = row->name + (pen->capture ? 0 : row->own_start);
	const char *set_by = format_string(" #%" PRIu64 " ", row->set_by.number);
	const int32_t columns =
		MIN(pane->name_columns, MAX(MOST_NAME_COLUMNS, list->pane.area.width * 2 / 5));
	const int32_t right = pen_reserve(pen, string_width(set_by));

	pen_string(pen, row->changed ? STYLE_WARNING : STYLE_PLAIN, row->changed ? "*" : " ");
	pen_string(pen, STYLE_PLAIN, " ");
	pen_repeat(pen, STYLE_PLAIN, " ", pen->capture ? 0 : 2 * (int32_t)row->level);
	draw_marked(list->pane.ui, pen,
		    row->changed ? STYLE_STRONG
		    : row->level ? STYLE_FAINT
				 : STYLE_PLAIN,
		    name, strlen(name));
	pen_move_to(pen, MIN(columns, list->pane.area.width * 3 / 5) + 2);
	pen_string(pen, STYLE_PLAIN, " ");
	draw_value(list->pane.ui, pen, row);
	pen_move_to(pen, MIN(pen->right - pen->left, NEAR_COLUMNS - string_width(set_by)));
	pen->right = right;
	pen_string(pen, STYLE_TIME, set_by);
}

static const char *title_of(const struct state_pane *pane)
{
	const struct state_answer *answer = &pane->shown;

	if (!pane->list.count || !answer->has_draw)
		return _("State");
	return format_string(P_("State: %zu change (*) since the draw #%" PRIu64,
				"State: %zu changes (*) since the draw #%" PRIu64, answer->changes),
			     answer->changes, answer->draw_number);
}

static void draw(struct pane *base)
{
	struct state_pane *pane = (struct state_pane *)base;
	struct ui_context *ui = base->ui;
	const bool is_ready = refresh_rows(pane);
	struct pen pen = pen_in(base->area, 1);

	draw_title(base->area, 0, title_of(pane));
	if (draw_if_no_event(ui, base->area))
		return;
	pen_printf(
		&pen, STYLE_FAINT, _("  at #%" PRIu64 " "),
		event_number(ui->doc->set, cursor_event(ui->cursor), cursor_ordinal(ui->cursor)));
	draw_event(ui, &pen, cursor_event(ui->cursor));
	if (!is_ready)
		draw_waiting(ui, base->area, &pane->job);
	else if (pane->shown.error)
		draw_notice(base->area, pane->shown.error->message);
	else if (!pane->list.count)
		draw_notice(base->area, pane->shown.view.has_context
						? _("No call has set any state yet.")
						: _("This call's thread has no current context."));
	else
		list_draw(&pane->list);
}

static void note_selection(struct state_pane *pane)
{
	if (!selected_row(pane))
		return;
	free(pane->selected);
	pane->selected = xstrdup(selected_row(pane)->name);
}

static void select_change(struct state_pane *pane, bool backward)
{
	const size_t count = pane->list.count;

	for (size_t step = 1; step <= count; step++) {
		const size_t row = (pane->list.cursor + (backward ? count - step : step)) % count;

		if (pane->shown.view.rows.items[row].changed) {
			pane->list.cursor = row;
			return;
		}
	}
	workspace_say(pane->list.pane.ui->workspace, "%s",
		      _("nothing has changed since the previous draw"));
}

static bool act_on_row(struct state_pane *pane, enum action action, const struct state_row *row)
{
	struct ui_context *ui = pane->list.pane.ui;

	if (action == ACTION_OPEN && row->is_source && !row->unknown)
		workspace_push(ui->workspace, source_pane_new(ui, row));
	else if (action == ACTION_OPEN)
		cursor_jump_and_show(ui->cursor, row->set_by.ordinal);
	else if (row->object.id)
		workspace_push(ui->workspace, life_pane_new(ui, &row->object));
	else
		workspace_say(ui->workspace, "%s", _("select an item that names an object first"));
	return true;
}

static bool act(struct pane *base, enum action action)
{
	struct state_pane *pane = (struct state_pane *)base;

	if (action == ACTION_OPEN && pane->job.cancelled && !job_is_pending(&pane->job))
		clear_answer(&pane->coming);
	refresh_rows(pane);
	if (action == ACTION_OPEN || action == ACTION_LIFE)
		return !selected_row(pane) || act_on_row(pane, action, selected_row(pane));
	if ((action == ACTION_SEARCH_NEXT || action == ACTION_SEARCH_PREVIOUS) &&
	    !selection_line(base->ui->selection, LINE_SEARCH))
		select_change(pane, action == ACTION_SEARCH_PREVIOUS);
	else if (!list_act(base, action))
		return false;
	note_selection(pane);
	return true;
}

static bool find(struct pane *base, const struct text_search *search, size_t *rows_tried)
{
	refresh_rows((struct state_pane *)base);

	const bool found = list_find(base, search, rows_tried);

	note_selection((struct state_pane *)base);
	return found;
}

static void detail(struct pane *base, struct pen *pen)
{
	const struct state_row *row = selected_row((struct state_pane *)base);
	const bool has_object = row && row->object.id;

	draw_hints(pen,
		   (const struct hint[]){ { ACTION_OPEN, row && row->is_source ? N_("read it")
									       : N_("who set it") },
					  { has_object ? ACTION_LIFE : ACTION_COPY_ROW,
					    has_object ? N_("its life") : N_("copy") },
					  { ACTION_SEARCH_NEXT, N_("next change") },
					  { ACTION_NEXT_DRAW, N_("next draw") },
					  { ACTION_CLOSE, N_("back") },
					  { 0 } });
}

static void free_members(struct pane *base)
{
	struct state_pane *pane = (struct state_pane *)base;

	jobs_drop(base->ui->jobs, &pane->job);
	state_fold_close(pane->fold);
	clear_answer(&pane->shown);
	clear_answer(&pane->coming);
	free(pane->selected);
}

struct error *state_pane_open(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = find,
		.detail = detail,
		.guide = &state_guide,
	};
	struct error *error = state_check_traces(ui->doc->set);

	if (error)
		return error;

	struct state_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 2);

	pane->job = (struct job){ work_out, .label = label_computing };
	pane->fold = state_fold_open(ui->doc->index);
	pane->shown.ordinal = pane->coming.ordinal = ORDINAL_NONE;
	pane->list.pane.command = xstrdup("state");
	workspace_push(ui->workspace, &pane->list.pane);
	return NULL;
}
