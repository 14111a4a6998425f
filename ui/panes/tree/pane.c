/* The call tree: each call in order, with its arguments, result and duration. */
#include "lib/clock.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/model/cut_view.h"
#include "ui/panes/panes.h"
#include "ui/panes/tree/section.h"
#include "ui/panes/tree/view.h"

/* Finding the next row looks at about so many events of its task. */
#define EVENTS_PER_STEP 4

static enum found step(struct pager *pager, struct row *row, bool backward)
{
	return tree_step(&CONTAINER_OF(pager, struct tree_pane, pager)->model, row, backward);
}

static bool must_wait(struct pager *pager, const struct row *row, bool backward)
{
	struct ui_context *ui = CONTAINER_OF(pager, struct tree_pane, pager)->pane.ui;

	/* Each frame may cost a slice or two. Those that are known cost nothing in the next turn.
	 */
	if (row->kind == ROW_FRAME)
		return ui->doc->reader.work && monotonic_now() > ui->doc->turn.deadline;
	return document_turn_is_spent(ui->doc) && row->kind >= ROW_LOOP &&
	       !(event_reader_has_at_hand(&ui->doc->reader, row->ordinal) &&
		 slice_has_more_of(&ui->doc->reader, row->task, row->ordinal, EVENTS_PER_STEP,
				   backward));
}

static void follow_cursor(struct tree_pane *tree)
{
	const struct ui_context *ui = tree->pane.ui;
	const bool in_a_call = tree->pager.selected.kind == ROW_EVENT;

	if (tree_collect_loop(&tree->model) && in_a_call)
		tree->version = 0;
	if (tree->followed == cursor_ordinal(ui->cursor) &&
	    tree->version == selection_version(ui->selection, true))
		return;
	pager_select(&tree->pager, tree_reveal(&tree->model, cursor_ordinal(ui->cursor)));
	tree->followed = cursor_ordinal(ui->cursor);
	tree->version = cuts_are_pending(ui) ? 0 : selection_version(ui->selection, true);
}

static void lead_cursor(struct tree_pane *tree)
{
	tree->followed = tree_event_of(&tree->model, &tree->pager.selected);
	cursor_move_to(tree->pane.ui->cursor, tree->followed);
}

static void select_row(struct tree_pane *tree, struct row row)
{
	pager_select(&tree->pager, row);
	lead_cursor(tree);
}

static bool can_show_rows(struct ui_context *ui, struct rect area)
{
	struct matches *counted = selection_counted(ui->selection);

	if (draw_if_no_event(ui, area))
		return false;
	if (!counted ||
	    (!cuts_are_pending(ui) && (matches_status(counted).count ||
				       selection_shows(ui->selection, cursor_ordinal(ui->cursor)))))
		return true;
	draw_no_matches(area, matches_status(counted).complete);
	return false;
}

/* Goes by the rows of the selected one's task. */
static void look_ahead(struct tree_pane *tree)
{
	const struct pager *pager = &tree->pager;
	uint64_t first = ORDINAL_NONE, last = 0;

	for (const struct row *row = pager->rows.items; row < pager->rows.items + pager->rows.count;
	     row++) {
		if (row->kind >= ROW_LOOP && row->task == pager->selected.task) {
			first = MIN(first, row->ordinal);
			last = MAX(last, row->ordinal);
		}
	}
	prefetch_next_page(&tree->prefetch, tree->pane.ui, first, last, tree->heads_back);
}

static void draw(struct pane *pane)
{
	struct tree_pane *tree = (struct tree_pane *)pane;
	struct pager *pager = &tree->pager;

	if (!can_show_rows(pane->ui, pane->area))
		return;
	listing_update(&tree->listing, pane->ui, pane->area.width);
	if (tree_opening_update(&tree->opening, &tree->model, pager,
				listing_rows_area(&tree->listing, pane->area).height)) {
		tree->followed = cursor_ordinal(pane->ui->cursor);
		tree->version = selection_version(pane->ui->selection, true);
	}
	follow_cursor(tree);
	tree_draw_rows(tree, tree_lay_out(tree));
	listing_draw_heading(&tree->listing, pane->area);
	pane->ui->doc->turn.wants_another |= pager->incomplete;
	pane->ui->doc->turn.drew_in_part |= pager->cut_short;
	if (!pane->ui->doc->turn.drew_in_part)
		look_ahead(tree);
}

static bool can_fold(struct tree_pane *tree, const struct row *row)
{
	if (row->kind != ROW_EVENT)
		return true;

	const struct call_facts facts = call_facts_at(tree->pane.ui, row->ordinal);

	return section_has_rows_inside(&tree->model, row, &facts);
}

/* With @loops_too, a call in a loop or run has the row of that for its parent. */
static bool find_parent_row(struct tree_pane *tree, struct row *parent, bool loops_too)
{
	const struct row *row = &tree->pager.selected;
	const struct loop *loop = loops_too && row->kind == ROW_EVENT
					  ? tree_loop_at(&tree->model, row->ordinal)
					  : NULL;
	const struct call_run *run =
		loops_too && row->kind != ROW_RUN ? tree_run_around(&tree->model, row) : NULL;
	struct row_path ancestors = { 0 };

	tree_ancestors(&tree->model, row, &ancestors);
	if (run && !tree_run_around(&tree->model, &ancestors.items[ancestors.count - 1]))
		*ARRAY_ADD(&ancestors) = run_row(run);
	if (loop)
		*ARRAY_ADD(&ancestors) = loop_row(loop);
	if (ancestors.count)
		*parent = ancestors.items[ancestors.count - 1];
	free(ancestors.items);
	return ancestors.count;
}

/* On a row with nothing to fold, goes to the parent and, with @parent_too, folds that. */
static void fold(struct tree_pane *tree, bool parent_too)
{
	struct row row = tree->pager.selected;

	if (can_fold(tree, &row) && tree_is_open(&tree->model, &row)) {
		tree_set_open(&tree->model, &row, false);
	} else if (find_parent_row(tree, &row, true)) {
		if (parent_too)
			tree_set_open(&tree->model, &row, false);
		select_row(tree, row);
	}
}

/* The first press leaves the cursor's root open on its outermost calls; the next folds that. */
static void fold_all(struct tree_pane *tree)
{
	struct row_path line = { 0 };
	const bool roots_too = !tree->model.calls_open;

	tree_ancestors(&tree->model, &tree->pager.selected, &line);
	*ARRAY_ADD(&line) = tree->pager.selected;
	tree_set_all_open(&tree->model, false, false);

	struct row row = line.items[!roots_too && line.count > 1];
	const struct loop *loop =
		row.kind == ROW_EVENT ? tree_loop_at(&tree->model, row.ordinal) : NULL;

	if (!roots_too && line.count > 1)
		tree_set_open(&tree->model, &line.items[0], true);
	if (loop && !loop_has_outlier(loop, row.ordinal))
		row = loop_row(loop);
	select_row(tree, tree_visible_row(&tree->model, row));
	free(line.items);
}

static void move_by_rows(struct tree_pane *tree, enum action action)
{
	const enum found found = pager_move(&tree->pager, action);

	if (found == FOUND)
		lead_cursor(tree);
	else if (found == FOUND_PENDING)
		cursor_retry_later(tree->pane.ui->cursor, action);
}

static void move_to_edge(struct tree_pane *tree, enum action action)
{
	struct row row;
	const enum found found = tree_edge(&tree->model, &row, action == ACTION_LAST);

	if (found == FOUND_PENDING) {
		cursor_retry_later(tree->pane.ui->cursor, action);
	} else if (found == FOUND) {
		cursor_jump_to(tree->pane.ui->cursor, tree_event_of(&tree->model, &row));
		select_row(tree, row);
	}
}

/* Headings have no siblings in the trace, so theirs are the next headings of the same kind. */
static bool move_to_next_heading(struct tree_pane *tree, bool backward)
{
	struct row row = tree->pager.selected;

	if (row.kind >= ROW_LOOP)
		return false;
	if (tree_next_heading(&tree->model, &row, backward) == FOUND)
		select_row(tree, row);
	return true;
}

/* Under cuts a call's siblings are not those in the trace either. */
static bool move_to_kept_sibling(struct tree_pane *tree, enum action action)
{
	struct ui_context *ui = tree->pane.ui;
	struct row row = tree->pager.selected;

	if (!cuts_are_in_force(ui))
		return false;

	const struct section section = section_of(&tree->model, &row);
	const enum found found =
		section_step_aside(&tree->model, &section, &row, action == ACTION_PREVIOUS_SIBLING);

	if (found == FOUND)
		select_row(tree, row);
	else if (found == FOUND_PENDING)
		cursor_retry_later(ui->cursor, action);
	else
		workspace_say(ui->workspace, "%s", _("there is no further sibling"));
	return true;
}

static bool act_on_folds(struct tree_pane *tree, enum action action)
{
	struct tree_model *model = &tree->model;
	const struct row *row = &tree->pager.selected;

	if (action == ACTION_FOLD || action == ACTION_LEFT)
		fold(tree, action == ACTION_FOLD);
	else if (action == ACTION_RIGHT && tree_is_open(model, row) && can_fold(tree, row))
		move_by_rows(tree, ACTION_DOWN);
	else if (action == ACTION_UNFOLD || action == ACTION_RIGHT)
		tree_set_open(model, row, true);
	else if (action == ACTION_OPEN && row->kind != ROW_EVENT)
		tree_set_open(model, row, !tree_is_open(model, row));
	else if (action == ACTION_FOLD_ALL)
		fold_all(tree);
	else if (action == ACTION_UNFOLD_ALL)
		tree_set_all_open(model, true, true);
	else
		return false;
	return true;
}

static bool act(struct pane *pane, enum action action)
{
	struct tree_pane *tree = (struct tree_pane *)pane;
	struct ui_context *ui = pane->ui;
	struct row parent;

	if (!cursor_indexed_event(ui->cursor))
		return false;
	follow_cursor(tree);
	switch (action) {
	case ACTION_DOWN:
	case ACTION_UP:
	case ACTION_PAGE_DOWN:
	case ACTION_PAGE_UP:
		tree->heads_back = action == ACTION_UP || action == ACTION_PAGE_UP;
		move_by_rows(tree, action);
		return true;
	case ACTION_FIRST:
	case ACTION_LAST:
		tree->heads_back = action == ACTION_LAST;
		move_to_edge(tree, action);
		return true;
	case ACTION_PARENT:
		if (find_parent_row(tree, &parent, false) &&
		    cursor_jump_to(ui->cursor, tree_event_of(&tree->model, &parent)))
			select_row(tree, parent);
		return true;
	case ACTION_PREVIOUS_SIBLING:
	case ACTION_NEXT_SIBLING:
		return move_to_next_heading(tree, action == ACTION_PREVIOUS_SIBLING) ||
		       move_to_kept_sibling(tree, action);
	case ACTION_PAN_LEFT:
	case ACTION_PAN_RIGHT:
		pager_move_sideways(&tree->pager, action == ACTION_PAN_LEFT);
		return true;
	case ACTION_LOOPS:
		ui->doc->fold_loops = !ui->doc->fold_loops;
		tree->version = 0;
		workspace_say(ui->workspace, "%s",
			      ui->doc->fold_loops ? _("loops are folded")
						  : _("loops are shown call by call"));
		return true;
	default:
		return act_on_folds(tree, action);
	}
}

static bool mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x)
{
	struct tree_pane *tree = (struct tree_pane *)pane;
	const int32_t line = y + pane->area.y - listing_rows_area(&tree->listing, pane->area).y;
	const int32_t row =
		line < tree->first_line
			? -1
			: (int32_t)pager_row_on_line(&tree->pager, line - tree->first_line);

	(void)x;
	if (kind != INPUT_CLICK || line < 0 || cursor_preview(pane->ui->cursor) ||
	    row >= (int32_t)tree->pager.rows.count)
		return false;
	if (row != tree->pager.offset)
		select_row(tree, row < 0 ? *tree_ancestor_on_line(tree, line)
					 : tree->pager.rows.items[row]);
	else if (can_fold(tree, &tree->pager.selected))
		tree_set_open(&tree->model, &tree->pager.selected,
			      !tree_is_open(&tree->model, &tree->pager.selected));
	else
		workspace_push(pane->ui->workspace, inspector_pane_new(pane->ui, false));
	return true;
}

static void copy(struct pane *pane, struct text *out)
{
	struct tree_pane *tree = (struct tree_pane *)pane;
	struct pen pen = pen_capturing(out);

	if (!cursor_indexed_event(pane->ui->cursor))
		return;
	follow_cursor(tree);

	struct tree_drawing drawing = tree_drawing_for(tree, &tree->listing.columns);

	drawing.base_depth = 0;
	listing_update(&tree->listing, pane->ui, INT16_MAX);
	tree_draw_row(&drawing, &pen, &tree->pager.selected);
}

/* A deep loop's or run's row has no room for all that it says. */
static void detail(struct pane *pane, struct pen *pen)
{
	struct tree_pane *tree = (struct tree_pane *)pane;
	const struct row *row = &tree->pager.selected;
	const bool is_current = tree->followed == cursor_ordinal(pane->ui->cursor) &&
				!cursor_preview(pane->ui->cursor);
	const struct loop *loop = is_current && row->kind == ROW_LOOP
					  ? tree_loop_at(&tree->model, row->ordinal)
					  : NULL;
	const struct call_run *run =
		is_current && row->kind == ROW_RUN ? tree_run_around(&tree->model, row) : NULL;

	if (!loop && !run) {
		event_detail_draw(pane->ui, pen);
		return;
	}
	pen_string(pen, STYLE_PLAIN, " ");
	if (loop)
		tree_draw_loop(pane->ui, pen, loop);
	else
		tree_draw_run(pane->ui, pen, run);
}

/* The cursor can be on an event that is cut, while the row of one of its callers is selected. */
static uint32_t selected_name(struct pane *pane)
{
	struct tree_pane *tree = (struct tree_pane *)pane;

	if (cuts_are_in_force(pane->ui) && cursor_indexed_event(pane->ui->cursor) &&
	    !cut_view_keeps(pane->ui, cursor_ordinal(pane->ui->cursor))) {
		follow_cursor(tree);
		lead_cursor(tree);
	}
	return cursor_name(pane->ui->cursor);
}

static void hide(struct pane *pane)
{
	struct tree_pane *tree = (struct tree_pane *)pane;

	jobs_drop(pane->ui->jobs, &tree->model.survey.job);
	tree_opening_stop(&tree->opening, pane->ui->jobs);
}

/* The selected row may be a heading or a loop, which the cursor alone does not tell. */
static void carry_over(struct pane *pane, const struct pane *old)
{
	struct tree_pane *tree = (struct tree_pane *)pane;
	const struct tree_pane *before = (const struct tree_pane *)old;
	const struct ui_context *ui = pane->ui;
	const uint64_t at = cursor_ordinal(ui->cursor), was_at = cursor_ordinal(old->ui->cursor);
	struct row row = before->pager.selected;

	tree_model_carry_over(&tree->model, &before->model);
	tree->pager.sideways = before->pager.sideways;
	if (!before->version || before->followed != was_at || row.kind == ROW_RUN ||
	    cuts_are_in_force(pane->ui) ||
	    document_same_event(ui->doc, old->ui->doc, was_at) != at ||
	    !tree_same_row(&tree->model, &before->model, &row))
		return;
	tree->pager.selected = row;
	tree->pager.offset = before->pager.offset;
	tree->followed = at;
	tree->version = selection_version(ui->selection, true);
}

static void free_members(struct pane *pane)
{
	struct tree_pane *tree = (struct tree_pane *)pane;

	jobs_drop(pane->ui->jobs, &tree->prefetch.job);
	tree_opening_stop(&tree->opening, pane->ui->jobs);
	tree_model_free(&tree->model);
	pager_free(&tree->pager);
	listing_free(&tree->listing);
	free(tree->above.items);
}

bool tree_pane_is_on_group(const struct pane *pane)
{
	return ((const struct tree_pane *)pane)->pager.selected.kind != ROW_EVENT;
}

struct pane *tree_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = mouse,
		.copy = copy,
		.detail = detail,
		.name = selected_name,
		.hide = hide,
		.carry_over = carry_over,
		.lists_events = true,
	};
	struct tree_pane *tree = pane_new(ui, &operations, sizeof(*tree));

	tree->pager.step = step;
	tree->pager.lines_above = tree_lines_above;
	tree->pager.must_wait = must_wait;
	tree->listing.tab = TAB_TREE;
	tree->model.ui = ui;
	tree->model.calls_open = true;
	return &tree->pane;
}
