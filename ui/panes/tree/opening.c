#include "ui/panes/tree/opening.h"

#include "ui/panes/tree/rows.h"

#define FEW_SLICES 64 /* with more, the screen does not wait for the outline */

/* The one frame of a trace that has no other is unfolded. */
static bool show_frames(struct tree_opening *opening, struct tree_model *tree, struct pager *pager,
			int32_t height)
{
	const struct index_progress *progress = &tree->ui->doc->progress;
	const bool is_alone = progress->complete && tree_frame_at(tree, 0)->to >= progress->events;

	opening->arranged_for = progress->complete ? height : 0;
	pager_select(pager,
		     is_alone ? tree_reveal(tree, 0) : (struct row){ 0, ROW_FRAME, TASK_NONE });
	return true;
}

static void run_outline(struct job *job)
{
	struct tree_opening *opening = CONTAINER_OF(job, struct tree_opening, job);

	call_outline_fill(&opening->outline, opening->index, job);
}

/* While `main` is not found, it is looked for each time that the index has doubled. */
static void start_outline(struct tree_opening *opening, struct ui_context *ui, int32_t height)
{
	const struct index_progress *progress = &ui->doc->progress;

	if (job_is_pending(&opening->job) ||
	    (!progress->complete &&
	     (opening->has_start || progress->slices <= opening->slices * 2)))
		return;
	call_outline_free(&opening->outline);
	opening->outline.lines = height;
	opening->outline.only_start = !opening->has_start || !ui->doc->fold_loops;
	opening->index = ui->doc->index;
	opening->is_complete = progress->complete;
	opening->slices = progress->slices;
	/* jobs_start() waits a moment for a job that has its label already. */
	opening->job = (struct job){ run_outline,
				     .label = opening->has_start && progress->slices > FEW_SLICES
						      ? NULL
						      : label_computing };
	jobs_start(ui->jobs, &opening->job);
	opening->job.label = label_computing;
}

/* How many rows to show above the @selected one: up to the first task's heading, or to its own. */
static int32_t rows_above(struct tree_model *tree, const struct call_outline *outline,
			  struct row selected)
{
	int32_t count = 0;

	while (count < outline->lines * 2 / 3 &&
	       (selected.kind != ROW_TASK || outline->shows_all_tasks) &&
	       tree_step(tree, &selected, true) == FOUND)
		count++;
	return count;
}

static void show_outline(struct tree_model *tree, struct pager *pager,
			 const struct call_outline *outline)
{
	const struct row row = outline->main == ORDINAL_NONE
				       ? (struct row){ 0, ROW_TASK, outline->task }
				       : (struct row){ outline->main, ROW_EVENT, outline->task };

	tree_take_outline(tree, outline);
	for (size_t i = 0; i < outline->loops.count; i++)
		tree_add_loop(tree, &outline->loops.items[i]);
	pager_select(pager, row);
	pager->offset = rows_above(tree, outline, row);
	cursor_propose(tree->ui->cursor, tree_event_of(tree, &row));
}

/* Takes in the result of a finished job, and returns whether that has changed the tree. */
static bool use_outline(struct tree_opening *opening, struct tree_model *tree, struct pager *pager)
{
	const struct call_outline *outline = &opening->outline;

	if (outline->main == ORDINAL_NONE && !opening->is_complete)
		return false;
	if (opening->has_start)
		opening->arranged_for = outline->lines;
	opening->has_start = true;
	if (outline->task != TASK_NONE)
		show_outline(tree, pager, outline);
	return outline->task != TASK_NONE;
}

bool tree_opening_update(struct tree_opening *opening, struct tree_model *tree, struct pager *pager,
			 int32_t height)
{
	struct ui_context *ui = tree->ui;
	bool changed = false;

	if (!cursor_is_unplaced(ui->cursor) || selection_shown(ui->selection)) {
		tree_opening_stop(opening, ui->jobs);
		return false;
	}
	if (opening->arranged_for == height)
		return false;
	if (ui->doc->set->has_frames)
		return show_frames(opening, tree, pager, height);
	/* The start and then the outline: in a small trace both are there for the first screen. */
	while (opening->arranged_for != height) {
		start_outline(opening, ui, height);
		if (!jobs_collect(ui->jobs, &opening->job))
			break;
		changed |= use_outline(opening, tree, pager);
	}
	return changed;
}

void tree_opening_stop(struct tree_opening *opening, struct jobs *jobs)
{
	jobs_drop(jobs, &opening->job);
	call_outline_free(&opening->outline);
}
