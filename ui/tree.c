#include "ui/tree.h"

#define FOLD_OPEN 1
#define FOLD_SHUT 2

struct section {
	uint32_t task;
	uint64_t from, to;
};

void tree_free_model(struct tree_model *tree)
{
	job_cancel(&tree->survey.job);
	for (size_t i = 0; i < COUNT_OF(tree->frames); i++)
		tally_free(&tree->frames[i].tally);
	map_free(&tree->folds);
	map_free(&tree->not_loops);
	free(tree->stack.items);
}

static uint64_t fold_key(const struct row *row)
{
	return (row->kind == ROW_TASK ? row->ordinal * LIMIT_TASKS + row->task : row->ordinal)
		       << 2 |
	       row->kind;
}

static bool is_filtered(const struct tree_model *tree)
{
	return tree->browser->filters.grep || tree->browser->filters.where;
}

bool tree_is_open(const struct tree_model *tree, const struct row *row)
{
	const uint64_t fold = map_get(&tree->folds, fold_key(row));

	if (fold)
		return fold == FOLD_OPEN;
	if (row->kind == ROW_EVENT || (row->kind == ROW_TASK && tree->browser->set->has_frames))
		return tree->calls_open;
	return row->kind == ROW_LOOP ? tree->loops_open : tree->roots_open;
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
	tree->roots_open = tree->loops_open = roots;
}

const struct frame_facts *tree_frame_at(struct tree_model *tree, uint64_t ordinal)
{
	struct browser *browser = tree->browser;

	for (size_t i = 0; i < COUNT_OF(tree->frames); i++) {
		if (ordinal >= tree->frames[i].from && ordinal < tree->frames[i].to &&
		    !tree->frames[i].growing)
			return &tree->frames[i];
	}

	const uint64_t number = cursor_frame(&browser->cursor, ordinal);
	const uint64_t from = number ? find_frame_end(&browser->cursor, number - 1) + 1 : 0;
	const uint64_t end = find_frame_end(&browser->cursor, number);
	const uint64_t to =
		end == ORDINAL_NONE ? MAX(browser->progress.events, ordinal + 1) : end + 1;
	struct frame_facts *frame = &tree->frames[number % COUNT_OF(tree->frames)];

	frame->growing = end == ORDINAL_NONE && !browser->progress.complete;
	if (frame->from != from || frame->to != to)
		tally_range(&frame->tally, browser->index, from, to);
	frame->number = number;
	frame->from = from;
	frame->to = to;
	return frame;
}

static struct section section_of(struct tree_model *tree, const struct row *row)
{
	const struct frame_facts *frame =
		tree->browser->set->has_frames ? tree_frame_at(tree, row->ordinal) : NULL;

	return (struct section){ row->task, frame ? frame->from : 0,
				 frame ? frame->to : ORDINAL_NONE };
}

static struct row event_row(const struct section *section, uint64_t ordinal)
{
	return (struct row){ ordinal, ROW_EVENT, section->task };
}

static struct row loop_row(const struct loop *loop)
{
	return (struct row){ loop->first, ROW_LOOP, loop->task };
}

/* The section's first or last event in a range that the filter selects. */
static enum found find_candidate(struct tree_model *tree, const struct section *section,
				 uint64_t from, uint64_t to, bool backward, uint64_t *ordinal)
{
	struct browser *browser = tree->browser;

	from = MAX(from, section->from);
	to = MIN(to, section->to);
	if (filter_tests_events(&browser->filters.filter))
		return matches_find(browser->filters.shown, section->task, from, to, backward,
				    browser->deadline, ordinal);
	*ordinal = find_in_task(&browser->cursor, section->task, UINT32_MAX, from, to, backward);
	return *ordinal == ORDINAL_NONE ? FOUND_NONE : FOUND;
}

/* An exit is shown in its call's row. Without an entry it has its own, unless it only ends a wait.
 */
static bool has_own_row(const struct event *event)
{
	return event->kind != EVENT_EXIT || event->flags & EVENT_WHOLE_CALL ||
	       (event->flags & EVENT_UNPAIRED && !(event->flags & EVENT_WAIT));
}

/*
 * Leaves in tree->stack the entries of the rows that lead to the event at @ordinal, outermost
 * first, and last its own if it has one.
 */
static void trace_lineage(struct tree_model *tree, const struct section *section, uint64_t ordinal)
{
	struct cursor *cursor = &tree->browser->cursor;
	const struct event *found = cursor_get(cursor, ordinal);
	struct stack *stack = &tree->stack;
	size_t kept = 0;

	stack->count = 0;
	if (!found)
		return;

	const size_t height = found->depth + (size_t)(found->kind == EVENT_EXIT &&
						      !(found->flags & EVENT_UNPAIRED));
	const bool own = has_own_row(found);

	if (height)
		find_stack(cursor, section->task, ordinal, stack);
	for (size_t at = 0; at < MIN(stack->count, height); at++) {
		if (!(stack->items[at].flags & FRAME_UNSEEN) &&
		    stack->items[at].entry >= section->from)
			stack->items[kept++] = stack->items[at];
	}
	stack->count = kept;
	if (own)
		*ARRAY_ADD(stack) = (struct frame){ .entry = ordinal };
}

/* Where the rows go on after the call at @entry, when what is inside it is hidden. */
static uint64_t after_call(struct tree_model *tree, uint64_t entry)
{
	struct cursor *cursor = &tree->browser->cursor;
	const struct event *event = cursor_get(cursor, entry);
	struct call_end end;

	if (!event || event->kind != EVENT_ENTER)
		return entry + 1;
	return find_call_end(cursor, event->task, event->depth, entry, &end)
		       ? end.ordinal + !end.unpaired
		       : ORDINAL_NONE;
}

static bool is_hidden_by(const struct tree_model *tree, const struct loop *loop, uint64_t entry)
{
	const struct row row = loop_row(loop);

	return !tree_is_open(tree, &row) && !loop_has_outlier(loop, entry);
}

/* Where the rows go on after a call that its folded loop hides. */
static uint64_t after_hidden_call(struct tree_model *tree, const struct loop *loop, uint64_t entry)
{
	for (uint32_t i = 0; i < loop->outlier_count; i++) {
		if (loop->outliers[i] > entry)
			return loop->outliers[i];
	}
	return after_call(tree, loop->last);
}

/* The first row that leads to the match at @ordinal and starts at @from or later; or ORDINAL_NONE.
 */
static uint64_t first_new_row(struct tree_model *tree, const struct section *section, uint64_t from,
			      uint64_t ordinal)
{
	if (!filter_tests_events(&tree->browser->filters.filter)) {
		const struct event *event = cursor_get(&tree->browser->cursor, ordinal);

		return event && has_own_row(event) ? ordinal : ORDINAL_NONE;
	}
	trace_lineage(tree, section, ordinal);
	for (size_t at = 0; at < tree->stack.count; at++) {
		if (tree->stack.items[at].entry >= from)
			return tree->stack.items[at].entry;
	}
	return ORDINAL_NONE;
}

/* The first row at or after @from, which nothing folded may be open around. */
static enum found next_in_section(struct tree_model *tree, const struct section *section,
				  uint64_t from, struct row *row)
{
	for (uint64_t search = from, ordinal;;) {
		const enum found found =
			find_candidate(tree, section, search, ORDINAL_NONE, false, &ordinal);

		if (found != FOUND)
			return found;

		const uint64_t entry = first_new_row(tree, section, from, ordinal);
		const struct loop *loop = entry == ORDINAL_NONE ? NULL : tree_loop_at(tree, entry);

		if (entry == ORDINAL_NONE) {
			search = ordinal + 1;
		} else if (loop && entry == loop->first &&
			   !(row->kind == ROW_LOOP && row->ordinal == entry)) {
			*row = loop_row(loop);
			return FOUND;
		} else if (loop && is_hidden_by(tree, loop, entry)) {
			from = search = after_hidden_call(tree, loop, entry);
		} else {
			*row = event_row(section, entry);
			return FOUND;
		}
	}
}

static uint64_t outlier_before(const struct loop *loop, uint64_t entry)
{
	for (uint32_t i = loop->outlier_count; i--;) {
		if (loop->outliers[i] < entry)
			return loop->outliers[i];
	}
	return ORDINAL_NONE;
}

/*
 * The row that shows the event at @ordinal: its own, or the folded one that hides it. Returns
 * false if there is none, with @limit lowered if a whole stretch can be skipped.
 */
static bool row_showing(struct tree_model *tree, const struct section *section, uint64_t ordinal,
			struct row *row, uint64_t *limit)
{
	trace_lineage(tree, section, ordinal);
	for (size_t at = 0; at < tree->stack.count; at++) {
		const uint64_t entry = tree->stack.items[at].entry;
		const struct loop *loop = tree_loop_at(tree, entry);

		*row = event_row(section, entry);
		if (loop && is_hidden_by(tree, loop, entry)) {
			const uint64_t outlier = outlier_before(loop, entry);

			*row = loop_row(loop);
			*limit = outlier == ORDINAL_NONE ? loop->first : after_call(tree, outlier);
			return outlier == ORDINAL_NONE;
		}
		if (!tree_is_open(tree, row)) {
			*limit = entry;
			return true;
		}
	}
	return tree->stack.count;
}

/*
 * The last row that starts before @before. An exit stands for its call, whose row may lie before
 * other rows, so the search goes on until it has passed the best row so far.
 */
static enum found previous_in_section(struct tree_model *tree, const struct section *section,
				      uint64_t before, struct row *best, bool has_best)
{
	for (uint64_t limit = before, ordinal;;) {
		const enum found found = find_candidate(
			tree, section, has_best ? best->ordinal + 1 : 0, limit, true, &ordinal);
		struct row row;

		if (found != FOUND)
			return found == FOUND_NONE && has_best ? FOUND : found;
		limit = ordinal;
		if (row_showing(tree, section, ordinal, &row, &limit) &&
		    (!has_best || row.ordinal > best->ordinal)) {
			*best = row;
			has_best = true;
		}
	}
}

static enum found step_back_in_section(struct tree_model *tree, const struct section *section,
				       struct row *row)
{
	const struct loop *loop = row->kind == ROW_EVENT ? tree_loop_at(tree, row->ordinal) : NULL;
	struct row best = { 0 };
	bool has_parent = false;

	if (loop && loop->first == row->ordinal) {
		*row = loop_row(loop);
		return FOUND;
	}
	/* A filter need not select the parent, but it is a row all the same. */
	if (filter_tests_events(&tree->browser->filters.filter)) {
		trace_lineage(tree, section, row->ordinal);
		has_parent = tree->stack.count > 1;
		best = event_row(section,
				 has_parent ? tree->stack.items[tree->stack.count - 2].entry : 0);
	}

	const enum found found =
		previous_in_section(tree, section, row->ordinal, &best, has_parent);

	if (found == FOUND)
		*row = best;
	return found;
}

static bool has_task_headings(struct tree_model *tree, uint64_t ordinal)
{
	return !tree->browser->set->has_frames ||
	       tree_frame_at(tree, ordinal)->tally.tasks.count > 1;
}

static bool is_listed(struct tree_model *tree, const struct task_totals *task, uint64_t start)
{
	struct browser *browser = tree->browser;
	const uint32_t only = browser->filters.filter.task;
	const struct frame_facts *frame =
		browser->set->has_frames ? tree_frame_at(tree, start) : NULL;
	uint64_t ordinal;

	if (!task->events || (only != TASK_NONE && only != task->task) ||
	    (frame && !tally_task(&frame->tally, task->task)))
		return false;
	if (!is_filtered(tree))
		return true;
	if (frame)
		return matches_find(browser->filters.shown, task->task, frame->from, frame->to,
				    false, browser->deadline, &ordinal) != FOUND_NONE;
	return matches_of_task(browser->filters.shown, task->task);
}

/* The task after or before @task among those of the root at @start; the first or last for
 * TASK_NONE. */
static uint32_t neighbouring_task(struct tree_model *tree, uint32_t task, uint64_t start,
				  bool backward)
{
	const struct task_table *table = &tree->browser->whole;
	bool passed = task == TASK_NONE;

	for (size_t i = 0; i < table->rows.count; i++) {
		const struct task_totals *row =
			&table->rows.items[backward ? table->rows.count - 1 - i : i];

		if (passed && is_listed(tree, row, start))
			return row->task;
		passed |= row->task == task;
	}
	return TASK_NONE;
}

/* The heading of the nearest frame that has something to show, from @ordinal on or before it. */
static enum found neighbouring_frame(struct tree_model *tree, uint64_t ordinal, bool backward,
				     struct row *row)
{
	struct browser *browser = tree->browser;
	enum found found = backward				? (ordinal ? FOUND : FOUND_NONE)
			   : ordinal < browser->progress.events ? FOUND
			   : browser->progress.complete		? FOUND_NONE
								: FOUND_PENDING;

	if (browser->filters.shown)
		found = matches_find(browser->filters.shown, TASK_NONE, backward ? 0 : ordinal,
				     backward ? ordinal : ORDINAL_NONE, backward, browser->deadline,
				     &ordinal);
	else
		ordinal = backward ? MIN(ordinal, browser->progress.events) - 1 : ordinal;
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
		return next_in_section(tree, &section, 0, row);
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
	else if (row->kind == ROW_LOOP || (row->kind == ROW_TASK && open))
		found = next_in_section(tree, &section, row->ordinal, row);
	else if (row->kind == ROW_EVENT)
		found = next_in_section(tree, &section,
					open ? row->ordinal + 1 : after_call(tree, row->ordinal),
					row);
	if (found != FOUND_NONE)
		return found;

	const uint32_t task = row->kind == ROW_FRAME
				      ? TASK_NONE
				      : neighbouring_task(tree, row->task, section.from, false);

	if (task != TASK_NONE) {
		*row = (struct row){ section.from, ROW_TASK, task };
		return FOUND;
	}
	return tree->browser->set->has_frames ? neighbouring_frame(tree, section.to, false, row)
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
	const enum found found =
		previous_in_section(tree, &section, tree->browser->progress.events, &last, false);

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
		found = step_back_in_section(tree, &section, row);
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
		if (tree->browser->set->has_frames)
			*row = heading;
		return tree->browser->set->has_frames ? FOUND : FOUND_NONE;
	}
	if (found == FOUND && (found = descend_to_last(tree, &heading)) == FOUND)
		*row = heading;
	return found;
}

enum found tree_step(struct tree_model *tree, struct row *row, bool backward)
{
	return backward ? step_backward(tree, row) : step_forward(tree, row);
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
	struct browser *browser = tree->browser;
	struct row root = { 0, ROW_TASK, TASK_NONE };
	enum found found;

	if (last && !browser->progress.complete)
		return FOUND_PENDING;
	if (browser->set->has_frames)
		found = neighbouring_frame(tree, last ? browser->progress.events : 0, last, &root);
	else
		found = (root.task = neighbouring_task(tree, TASK_NONE, 0, last)) == TASK_NONE
				? FOUND_NONE
				: FOUND;
	if (found == FOUND && last) {
		tree_set_open(tree, &root, true);
		found = descend_to_last(tree, &root);
	}
	if (found == FOUND)
		*row = root;
	return found;
}

void tree_ancestors(struct tree_model *tree, const struct row *row, struct row_list *ancestors)
{
	const struct section section = section_of(tree, row);

	ancestors->count = 0;
	if (tree->browser->set->has_frames && row->kind > ROW_FRAME)
		*ARRAY_ADD(ancestors) = (struct row){ section.from, ROW_FRAME, TASK_NONE };
	if (row->kind <= ROW_TASK)
		return;
	if (has_task_headings(tree, row->ordinal))
		*ARRAY_ADD(ancestors) = (struct row){ section.from, ROW_TASK, row->task };
	trace_lineage(tree, &section, row->ordinal);
	for (size_t at = 0; at < tree->stack.count && tree->stack.items[at].entry < row->ordinal;
	     at++)
		*ARRAY_ADD(ancestors) = event_row(&section, tree->stack.items[at].entry);
}

static void unfold_loop_around(struct tree_model *tree, uint64_t entry)
{
	const struct loop *loop = tree_loop_at(tree, entry);

	if (loop && !loop_has_outlier(loop, entry)) {
		const struct row row = loop_row(loop);

		tree_set_open(tree, &row, true);
	}
}

struct row tree_reveal(struct tree_model *tree, uint64_t ordinal)
{
	const struct event *event = cursor_get(&tree->browser->cursor, ordinal);
	struct row row = { ordinal, ROW_EVENT, event ? event->task : 0 };
	const struct section section = section_of(tree, &row);
	struct row_list ancestors = { 0 };

	trace_lineage(tree, &section, ordinal);
	if (tree->stack.count)
		row.ordinal = tree->stack.items[tree->stack.count - 1].entry;
	else
		row = (struct row){ section.from, ROW_TASK, row.task };
	/* The cursor is at the very start for no reason, which is none to unfold a loop. */
	const struct loop *loop = ordinal ? NULL : tree_loop_at(tree, 0);

	if (loop && is_hidden_by(tree, loop, 0))
		row = loop_row(loop);
	tree_ancestors(tree, &row, &ancestors);
	*ARRAY_ADD(&ancestors) = row;
	for (size_t i = 0; i < ancestors.count; i++) {
		if (i + 1 < ancestors.count || row.kind == ROW_TASK)
			tree_set_open(tree, &ancestors.items[i], true);
		if (ancestors.items[i].kind == ROW_EVENT)
			unfold_loop_around(tree, ancestors.items[i].ordinal);
	}
	free(ancestors.items);
	return row;
}

uint64_t tree_event_of(struct tree_model *tree, const struct row *row)
{
	if (row->kind != ROW_TASK)
		return row->ordinal;

	const uint64_t first = find_in_task(&tree->browser->cursor, row->task, UINT32_MAX,
					    row->ordinal, ORDINAL_NONE, false);

	return first == ORDINAL_NONE ? row->ordinal : first;
}
