/* Finds the loops among the rows on screen: small ones at once, long ones in the background. */
#include "ui/panes/tree/model.h"

#define SLICES_AT_ONCE 2
#define MOST_NOT_LOOPS 50000
#define SEARCHED_LEVELS 32 /* at each end of a lineage */

bool loop_has_outlier(const struct loop *loop, uint64_t ordinal)
{
	for (uint32_t i = 0; i < loop->outlier_count; i++) {
		if (loop->outliers[i] == ordinal)
			return true;
	}
	return false;
}

bool tree_loop_hides(const struct tree_model *tree, const struct loop *loop, uint64_t entry)
{
	const struct row row = loop_row(loop);

	return !tree_is_open(tree, &row) && !loop_has_outlier(loop, entry);
}

static const struct loop *keep(struct tree_model *tree, uint64_t ordinal, enum loop_answer answer,
			       const struct loop *loop)
{
	if (answer == LOOP_FOUND) {
		struct loop *kept = &tree->loops[tree->loop_count++ % LOOPS_KEPT];

		*kept = *loop;
		return kept;
	}
	if (tree->not_loops.count >= MOST_NOT_LOOPS)
		map_clear(&tree->not_loops);
	map_set(&tree->not_loops, ordinal, 1 + (uint64_t)answer);
	return NULL;
}

void tree_add_loop(struct tree_model *tree, const struct loop *loop)
{
	keep(tree, loop->first, LOOP_FOUND, loop);
}

static void run_survey(struct job *job)
{
	struct tree_model *tree = CONTAINER_OF(job, struct tree_model, survey.job);
	struct event_reader reader = { .index = tree->survey.index };

	event_reader_bypass_cache(&reader);
	tree->survey.answer =
		find_loop(&reader, tree->survey.ordinal, UINT64_MAX, job, &tree->survey.loop);
	event_reader_free(&reader);
}

bool tree_collect_loop(struct tree_model *tree)
{
	return jobs_collect(tree->ui->jobs, &tree->survey.job) &&
	       keep(tree, tree->survey.ordinal, tree->survey.answer, &tree->survey.loop);
}

static void start_survey(struct tree_model *tree, uint64_t ordinal)
{
	struct ui_context *ui = tree->ui;

	if (job_is_pending(&tree->survey.job) || !ui->doc->progress.complete)
		return;
	tree->survey.job = (struct job){ run_survey, .low_priority = true };
	tree->survey.index = ui->doc->index;
	tree->survey.ordinal = ordinal;
	jobs_start(ui->jobs, &tree->survey.job);
}

/* Whether the call is a sibling of the one last left to a survey, which will answer for both. */
static bool awaits_survey(const struct tree_model *tree, uint32_t task,
			  const struct stack_frame *call)
{
	return tree->unsettled.function == call->function && tree->unsettled_task == task &&
	       tree->unsettled.level == call->level &&
	       (job_is_pending(&tree->survey.job) || !tree->ui->doc->progress.complete);
}

/* Then even a look at the next slice is too slow to do for each row. */
static bool is_in_costly_slice(struct index *index, uint64_t ordinal)
{
	const uint64_t number = index_locate(index, KEY_ORDINAL, (int64_t)ordinal);

	return number != SLICE_NONE && index_slice_work(index, number) > COSTLY_WORK;
}

/* Without @search, only among the loops that are known. */
static const struct loop *loop_of(struct tree_model *tree, uint32_t task,
				  const struct stack_frame *call, bool search)
{
	struct ui_context *ui = tree->ui;
	const uint64_t ordinal = call->entry;
	struct loop loop;

	if (!tree_folds_loops(tree) || call->flags & STACK_FRAME_UNSEEN ||
	    !(trace_set_has_durations(ui->doc->set) || ui->doc->set->has_frames))
		return NULL;
	for (size_t i = 0; i < MIN(tree->loop_count, LOOPS_KEPT); i++) {
		const struct loop *known = &tree->loops[i];

		if (known->task == task && known->depth == call->level && ordinal >= known->first &&
		    ordinal <= known->last)
			return known;
	}
	if (!search || call->flags & STACK_FRAME_WAIT || awaits_survey(tree, task, call))
		return NULL;

	const uint64_t asked = map_get(&tree->not_loops, ordinal);
	enum loop_answer answer = asked ? (enum loop_answer)(asked - 1) : LOOP_UNKNOWN;

	if (!asked && !is_in_costly_slice(ui->doc->index, ordinal)) {
		answer = find_loop(&ui->doc->reader, ordinal, SLICES_AT_ONCE, NULL, &loop);

		const struct loop *found = keep(tree, ordinal, answer, &loop);

		if (found)
			return found;
	}
	if (answer == LOOP_UNKNOWN) {
		tree->unsettled = *call;
		tree->unsettled_task = task;
		start_survey(tree, ordinal);
	}
	return NULL;
}

const struct loop *tree_loop_in_lineage(struct tree_model *tree, uint32_t task, size_t at)
{
	return loop_of(tree, task, &tree->stack.items[at],
		       at < SEARCHED_LEVELS || at + SEARCHED_LEVELS >= tree->stack.count);
}

const struct loop *tree_loop_at(struct tree_model *tree, uint64_t ordinal)
{
	const struct event *event = event_at(&tree->ui->doc->reader, ordinal);
	const struct stack_frame call = lineage_frame(event ? event : &EVENT_BLANK, ordinal);

	return event ? loop_of(tree, event->task, &call, true) : NULL;
}
