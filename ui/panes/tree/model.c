#include "ui/panes/tree/model.h"

#define FOLD_OPEN 1
#define FOLD_SHUT 2

void tree_model_free(struct tree_model *tree)
{
	jobs_drop(tree->ui->jobs, &tree->survey.job);
	for (size_t i = 0; i < COUNT_OF(tree->frames); i++)
		summary_free(&tree->frames[i].summary);
	map_free(&tree->folds);
	map_free(&tree->not_loops);
	free(tree->stack.items);
	free(tree->runs.items);
}

static uint64_t fold_key(const struct row *row)
{
	return (row->kind == ROW_TASK ? row->ordinal * LIMIT_TASKS + row->task : row->ordinal)
		       << 3 |
	       row->kind;
}

static struct row row_of_key(uint64_t key)
{
	const uint32_t kind = key & 7;

	return kind == ROW_TASK ? (struct row){ (key >> 3) / LIMIT_TASKS, kind,
						(uint32_t)((key >> 3) % LIMIT_TASKS) }
				: (struct row){ key >> 3, kind, TASK_NONE };
}

bool tree_same_row(const struct tree_model *tree, const struct tree_model *old, struct row *row)
{
	if (row->ordinal || row->kind >= ROW_LOOP)
		row->ordinal = document_same_event(tree->ui->doc, old->ui->doc, row->ordinal);
	row->task = document_same_task(tree->ui->doc, old->ui->doc, row->task);
	return row->ordinal != ORDINAL_NONE;
}

void tree_model_carry_over(struct tree_model *tree, const struct tree_model *old)
{
	const struct document *doc = tree->ui->doc;

	tree->calls_open = old->calls_open;
	tree->roots_open = old->roots_open;
	tree->loops_open = old->loops_open;
	tree->is_outline = old->is_outline;
	for (size_t i = 0; i < old->folds.capacity; i++) {
		struct row row = row_of_key(old->folds.slots[i].key);

		if (old->folds.slots[i].value && tree_same_row(tree, old, &row))
			map_set(&tree->folds, fold_key(&row), old->folds.slots[i].value);
	}
	for (size_t i = 0; i < old->runs.count; i++) {
		struct call_run run = old->runs.items[i];

		/* One that reached the end may be longer now. */
		if (run.end >= doc->same_ordinals)
			continue;
		run.task = document_same_task(doc, old->ui->doc, run.task);
		for (size_t at = 0; at < RUN_NAMES; at++)
			run.names[at].name =
				document_same_name(doc, old->ui->doc, run.names[at].name);
		*ARRAY_ADD(&tree->runs) = run;
	}
}

bool tree_is_open(const struct tree_model *tree, const struct row *row)
{
	const uint64_t fold = map_get(&tree->folds, fold_key(row));

	if (fold)
		return fold == FOLD_OPEN;
	if (row->kind == ROW_EVENT && tree->is_outline)
		return filter_tests_events(selection_filter(tree->ui->selection));
	if (row->kind == ROW_EVENT || (row->kind == ROW_TASK && tree->ui->doc->set->has_frames))
		return tree->calls_open;
	return row->kind >= ROW_LOOP ? tree->loops_open : tree->roots_open;
}

void tree_set_open(struct tree_model *tree, const struct row *row, bool open)
{
	if (tree_is_open(tree, row) != open)
		map_set(&tree->folds, fold_key(row), open ? FOLD_OPEN : FOLD_SHUT);
}

void tree_set_all_open(struct tree_model *tree, bool calls, bool roots)
{
	map_clear(&tree->folds);
	tree->calls_open = calls;
	tree->is_outline = false;
	tree->roots_open = tree->loops_open = roots;
}

void tree_take_outline(struct tree_model *tree, const struct call_outline *outline)
{
	tree_set_all_open(tree, true, false);
	tree->is_outline = true;
	tree->runs.count = 0;
	for (size_t i = 0; i < outline->runs.count; i++)
		*ARRAY_ADD(&tree->runs) = outline->runs.items[i];
	for (size_t i = 0; i < outline->open_tasks.count; i++)
		tree_set_open(tree, &(struct row){ 0, ROW_TASK, outline->open_tasks.items[i] },
			      true);
	for (size_t i = 0; i < outline->open_calls.count; i++)
		tree_set_open(tree, &(struct row){ outline->open_calls.items[i], ROW_EVENT, 0 },
			      true);
}

bool tree_folds_loops(const struct tree_model *tree)
{
	return tree->ui->doc->fold_loops &&
	       !filter_tests_events(selection_filter(tree->ui->selection));
}

const struct call_run *tree_run_around(const struct tree_model *tree, const struct row *row)
{
	for (size_t i = 0; row->kind >= ROW_LOOP && i < tree->runs.count; i++) {
		const struct call_run *run = &tree->runs.items[i];

		if (run->task == row->task && row->ordinal >= run->first && row->ordinal < run->end)
			return tree_folds_loops(tree) ? run : NULL;
	}
	return NULL;
}

const struct frame_facts *tree_frame_at(struct tree_model *tree, uint64_t ordinal)
{
	struct ui_context *ui = tree->ui;

	for (size_t i = 0; i < COUNT_OF(tree->frames); i++) {
		if (ordinal >= tree->frames[i].from && ordinal < tree->frames[i].to &&
		    !tree->frames[i].growing)
			return &tree->frames[i];
	}

	const uint64_t number = frame_at(&ui->doc->reader, ordinal);
	const uint64_t from = number ? find_frame_end(&ui->doc->reader, number - 1) + 1 : 0;
	const uint64_t end = find_frame_end(&ui->doc->reader, number);
	const uint64_t to =
		end == ORDINAL_NONE ? MAX(ui->doc->progress.events, ordinal + 1) : end + 1;
	struct frame_facts *frame = &tree->frames[number % COUNT_OF(tree->frames)];

	frame->growing = end == ORDINAL_NONE && !ui->doc->progress.complete;
	if (frame->from != from || frame->to != to)
		range_summarize(&frame->summary, ui->doc->index, from, to, RANGE_COUNTS);
	frame->number = number;
	frame->from = from;
	frame->to = to;
	return frame;
}
