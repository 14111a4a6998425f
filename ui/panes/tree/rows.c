#include "ui/panes/tree/rows.h"

#include "ui/panes/tree/section.h"

static bool has_task_headings(struct tree_model *tree, uint64_t ordinal)
{
	return !tree->ui->doc->set->has_frames ||
	       tree_frame_at(tree, ordinal)->summary.tasks.count > 1;
}

static bool is_listed(struct tree_model *tree, uint32_t task, uint64_t start)
{
	struct ui_context *ui = tree->ui;
	const uint32_t only = selection_filter(ui->selection)->task;
	const struct frame_facts *frame =
		ui->doc->set->has_frames ? tree_frame_at(tree, start) : NULL;
	uint64_t ordinal;

	if (!task_table_find(&ui->doc->whole, task).events || (only != TASK_NONE && only != task) ||
	    (frame && !summary_task(&frame->summary, task)))
		return false;
	if (!selection_counted(ui->selection))
		return true;
	if (frame)
		return matches_find(selection_shown(ui->selection), task, frame->from, frame->to,
				    false, ui->doc->turn.deadline, &ordinal) != FOUND_NONE;
	return matches_of_task(selection_shown(ui->selection), task);
}

/*
 * The task after or before @task among those of the root at @start; the first or last for
 * TASK_NONE.
 */
static uint32_t neighbouring_task(struct tree_model *tree, uint32_t task, uint64_t start,
				  bool backward)
{
	const struct task_table *table = &tree->ui->doc->whole;
	bool passed = task == TASK_NONE;

	for (size_t i = 0; i < table->tasks.count; i++) {
		const uint32_t next = table->tasks.items[backward ? table->tasks.count - 1 - i : i];

		if (passed && is_listed(tree, next, start))
			return next;
		passed |= next == task;
	}
	return TASK_NONE;
}

/* The heading of the nearest frame that has something to show, from @ordinal on or before it. */
static enum found neighbouring_frame(struct tree_model *tree, uint64_t ordinal, bool backward,
				     struct row *row)
{
	const enum found found =
		selection_find_shown(tree->ui->selection, ordinal, backward, &ordinal);

	if (found == FOUND)
		*row = (struct row){ tree_frame_at(tree, ordinal)->from, ROW_FRAME, TASK_NONE };
	return found;
}

static enum found first_under_frame(struct tree_model *tree, struct row *row)
{
	const struct row heading = { row->ordinal, ROW_TASK,
				     neighbouring_task(tree, TASK_NONE, row->ordinal, false) };
	const struct section section = section_of(tree, &heading);

	if (heading.task == TASK_NONE)
		return FOUND_NONE;
	if (!has_task_headings(tree, row->ordinal))
		return section_step_forward(tree, &section, row);
	*row = heading;
	return FOUND;
}

static enum found step_forward(struct tree_model *tree, struct row *row)
{
	const struct section section = section_of(tree, row);
	const bool open = tree_is_open(tree, row);
	enum found found = FOUND_NONE;

	if (row->kind == ROW_FRAME && open)
		found = first_under_frame(tree, row);
	else if (row->kind >= ROW_LOOP || open)
		found = section_step_forward(tree, &section, row);
	if (found != FOUND_NONE)
		return found;

	const uint32_t task = row->kind == ROW_FRAME
				      ? TASK_NONE
				      : neighbouring_task(tree, row->task, section.from, false);

	if (task != TASK_NONE) {
		*row = (struct row){ section.from, ROW_TASK, task };
		return FOUND;
	}
	return tree->ui->doc->set->has_frames ? neighbouring_frame(tree, section.to, false, row)
					      : FOUND_NONE;
}

/* Replaces a heading with the last row under it, if it is unfolded and has any. */
static enum found descend_to_last(struct tree_model *tree, struct row *row)
{
	struct row heading = *row, last;

	if (!tree_is_open(tree, row))
		return FOUND;
	if (row->kind == ROW_FRAME) {
		heading = (struct row){ row->ordinal, ROW_TASK,
					neighbouring_task(tree, TASK_NONE, row->ordinal, true) };
		if (heading.task == TASK_NONE)
			return FOUND;
		if (has_task_headings(tree, row->ordinal)) {
			*row = heading;
			return descend_to_last(tree, row);
		}
	}

	const struct section section = section_of(tree, &heading);
	const enum found found = section_last(tree, &section, &last);

	if (found == FOUND)
		*row = last;
	return found == FOUND_PENDING ? found : FOUND;
}

static enum found step_backward(struct tree_model *tree, struct row *row)
{
	const struct section section = section_of(tree, row);
	struct row heading = { section.from, ROW_FRAME, TASK_NONE };
	enum found found = FOUND;

	if (row->kind >= ROW_LOOP) {
		found = section_step_back(tree, &section, row);
		if (found == FOUND_NONE)
			*row = has_task_headings(tree, row->ordinal)
				       ? (struct row){ section.from, ROW_TASK, row->task }
				       : heading;
		return found == FOUND_PENDING ? found : FOUND;
	}
	if (row->kind == ROW_FRAME) {
		found = neighbouring_frame(tree, section.from, true, &heading);
	} else if ((heading.task = neighbouring_task(tree, row->task, section.from, true)) !=
		   TASK_NONE) {
		heading.kind = ROW_TASK;
	} else {
		if (tree->ui->doc->set->has_frames)
			*row = heading;
		return tree->ui->doc->set->has_frames ? FOUND : FOUND_NONE;
	}
	if (found == FOUND && (found = descend_to_last(tree, &heading)) == FOUND)
		*row = heading;
	return found;
}

struct row tree_visible_row(const struct tree_model *tree, struct row row)
{
	const struct call_run *run = tree_run_around(tree, &row);
	const struct row heading = run ? run_row(run) : row;

	return run && !tree_is_open(tree, &heading) ? heading : row;
}

/* Sections know nothing of runs. A run's row comes before those in it, and may hide them. */
enum found tree_step(struct tree_model *tree, struct row *row, bool backward)
{
	const struct call_run *left = tree_run_around(tree, row);
	struct row next = *row;

	if (left && !backward && row->kind == ROW_RUN && !tree_is_open(tree, row))
		next.ordinal = left->end;

	const enum found found = backward ? step_backward(tree, &next) : step_forward(tree, &next);

	if (found != FOUND)
		return found;

	const struct call_run *entered = tree_run_around(tree, &next);

	if (!backward)
		*row = entered && entered != left ? run_row(entered) : next;
	else if (left && entered != left && row->kind != ROW_RUN)
		*row = run_row(left);
	else
		*row = tree_visible_row(tree, next);
	return FOUND;
}

enum found tree_next_heading(struct tree_model *tree, struct row *row, bool backward)
{
	const struct section section = section_of(tree, row);

	if (row->kind == ROW_FRAME)
		return neighbouring_frame(tree, backward ? section.from : section.to, backward,
					  row);

	const uint32_t task = neighbouring_task(tree, row->task, section.from, backward);

	row->task = task == TASK_NONE ? row->task : task;
	return task == TASK_NONE ? FOUND_NONE : FOUND;
}

enum found tree_edge(struct tree_model *tree, struct row *row, bool last)
{
	struct ui_context *ui = tree->ui;
	struct row root = { 0, ROW_TASK, TASK_NONE };
	enum found found;

	if (last && !ui->doc->progress.complete)
		return FOUND_PENDING;
	if (ui->doc->set->has_frames)
		found = neighbouring_frame(tree, last ? ui->doc->progress.events : 0, last, &root);
	else
		found = (root.task = neighbouring_task(tree, TASK_NONE, 0, last)) == TASK_NONE
				? FOUND_NONE
				: FOUND;
	if (found == FOUND && last) {
		tree_set_open(tree, &root, true);
		found = descend_to_last(tree, &root);
	}
	if (found == FOUND)
		*row = tree_visible_row(tree, root);
	return found;
}

void tree_ancestors(struct tree_model *tree, const struct row *row, struct row_path *ancestors)
{
	const struct section section = section_of(tree, row);

	ancestors->count = 0;
	if (tree->ui->doc->set->has_frames && row->kind > ROW_FRAME)
		*ARRAY_ADD(ancestors) = (struct row){ section.from, ROW_FRAME, TASK_NONE };
	if (row->kind <= ROW_TASK)
		return;
	if (has_task_headings(tree, row->ordinal))
		*ARRAY_ADD(ancestors) = (struct row){ section.from, ROW_TASK, row->task };
	section_lineage(tree, &section, row->ordinal);
	for (size_t at = 0; at < tree->stack.count && tree->stack.items[at].entry < row->ordinal;
	     at++)
		*ARRAY_ADD(ancestors) = section_row(&section, tree->stack.items[at].entry);
}

static void unfold_loop_around(struct tree_model *tree, uint32_t task, size_t at)
{
	const struct loop *loop = tree_loop_in_lineage(tree, task, at);

	if (loop && !loop_has_outlier(loop, tree->stack.items[at].entry)) {
		const struct row row = loop_row(loop);

		tree_set_open(tree, &row, true);
	}
}

struct row tree_reveal(struct tree_model *tree, uint64_t ordinal)
{
	const struct event *event = event_at(&tree->ui->doc->reader, ordinal);
	struct row row = { ordinal, ROW_EVENT, event ? event->task : 0 };
	const struct section section = section_of(tree, &row);
	struct row_path ancestors = { 0 };

	section_lineage(tree, &section, ordinal);
	if (tree->stack.count)
		row.ordinal = tree->stack.items[tree->stack.count - 1].entry;
	else
		row = (struct row){ section.from, ROW_TASK, row.task };
	/* The cursor is at the very start for no reason, which is none to unfold a loop. */
	const struct loop *loop = ordinal ? NULL : tree_loop_at(tree, 0);

	if (loop && tree_loop_hides(tree, loop, 0))
		row = loop_row(loop);
	tree_ancestors(tree, &row, &ancestors);
	*ARRAY_ADD(&ancestors) = row;
	for (size_t i = 0; i < ancestors.count; i++) {
		if (i + 1 < ancestors.count || row.kind == ROW_TASK)
			tree_set_open(tree, &ancestors.items[i], true);
	}
	/* Finding the ancestors has left the row's lineage in the stack. */
	for (size_t at = 0; row.kind >= ROW_LOOP && at < tree->stack.count; at++) {
		if (row.kind == ROW_EVENT || tree->stack.items[at].entry < row.ordinal)
			unfold_loop_around(tree, row.task, at);
	}
	free(ancestors.items);

	const struct row visible = tree_visible_row(tree, row);

	if (visible.kind == ROW_RUN)
		tree_set_open(tree, &visible, true);
	return row;
}

uint64_t tree_event_of(struct tree_model *tree, const struct row *row)
{
	if (row->kind != ROW_TASK)
		return row->ordinal;

	const uint64_t first = find_in_task(&tree->ui->doc->reader, row->task, UINT32_MAX,
					    row->ordinal, ORDINAL_NONE, false);

	return first == ORDINAL_NONE ? row->ordinal : first;
}
