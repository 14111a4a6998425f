#include "ui/panes/tree/section.h"

#include "ui/model/cut_view.h"

struct section section_of(struct tree_model *tree, const struct row *row)
{
	const struct frame_facts *frame =
		tree->ui->doc->set->has_frames ? tree_frame_at(tree, row->ordinal) : NULL;

	return (struct section){ row->task, frame ? frame->from : 0,
				 frame ? frame->to : ORDINAL_NONE };
}

/* The section's first or last event in a range that the filter selects. */
static enum found find_candidate(struct tree_model *tree, const struct section *section,
				 uint64_t from, uint64_t to, bool backward, uint64_t *ordinal)
{
	struct ui_context *ui = tree->ui;

	from = MAX(from, section->from);
	to = MIN(to, section->to);
	if (filter_tests_events(selection_filter(ui->selection)))
		return matches_find(selection_shown(ui->selection), section->task, from, to,
				    backward, ui->doc->turn.deadline, ordinal);
	*ordinal = find_in_task(&ui->doc->reader, section->task, UINT32_MAX, from, to, backward);
	return *ordinal == ORDINAL_NONE ? FOUND_NONE : FOUND;
}

void section_lineage(struct tree_model *tree, const struct section *section, uint64_t ordinal)
{
	struct event_reader *reader = &tree->ui->doc->reader;
	const struct event *found = event_at(reader, ordinal);
	struct stack *stack = &tree->stack;
	size_t kept = 0;

	stack->count = 0;
	if (!found)
		return;

	const size_t height = found->depth + (size_t)(found->kind == EVENT_EXIT &&
						      !(found->flags & EVENT_UNPAIRED));
	const bool has_row = event_has_own_row(found);
	const struct stack_frame own_frame = lineage_frame(found, ordinal);

	if (height)
		find_stack(reader, section->task, ordinal, stack);
	stack->count = MIN(stack->count, height);
	cut_view_trim(tree->ui, section->task, ordinal, stack);
	for (size_t at = 0; at < stack->count; at++) {
		stack->items[at].level = (uint16_t)at;
		if (!(stack->items[at].flags & STACK_FRAME_UNSEEN) &&
		    stack->items[at].entry >= section->from)
			stack->items[kept++] = stack->items[at];
	}
	stack->count = kept;
	if (has_row && cut_view_keeps(tree->ui, ordinal))
		*ARRAY_ADD(stack) = own_frame;
}

/* Where the rows go on after the call at @entry, when what is inside it is hidden. */
static uint64_t after_call(struct tree_model *tree, uint64_t entry)
{
	struct event_reader *reader = &tree->ui->doc->reader;
	const struct event *event = event_at(reader, entry);
	struct call_end end;

	if (!event || event->kind != EVENT_ENTER)
		return entry + 1;
	return find_call_end(reader, event->task, event->depth, entry, &end)
		       ? end.ordinal + !end.unpaired
		       : ORDINAL_NONE;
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

/*
 * The first row that leads to the match at @ordinal and starts at @from or later; or ORDINAL_NONE.
 */
static uint64_t first_new_row(struct tree_model *tree, const struct section *section, uint64_t from,
			      uint64_t ordinal)
{
	if (!filter_tests_events(selection_filter(tree->ui->selection))) {
		const struct event *event = event_at(&tree->ui->doc->reader, ordinal);

		return event && event_has_own_row(event) ? ordinal : ORDINAL_NONE;
	}
	section_lineage(tree, section, ordinal);
	for (size_t at = 0; at < tree->stack.count; at++) {
		if (tree->stack.items[at].entry >= from)
			return tree->stack.items[at].entry;
	}
	return ORDINAL_NONE;
}

/* The first row at or after @from, which nothing folded may be open around. */
static enum found find_next(struct tree_model *tree, const struct section *section, uint64_t from,
			    struct row *row)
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
		} else if (loop && tree_loop_hides(tree, loop, entry)) {
			from = search = after_hidden_call(tree, loop, entry);
		} else {
			*row = section_row(section, entry);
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
	section_lineage(tree, section, ordinal);
	for (size_t at = 0; at < tree->stack.count; at++) {
		const uint64_t entry = tree->stack.items[at].entry;
		const struct loop *loop = tree_loop_in_lineage(tree, section->task, at);

		*row = section_row(section, entry);
		if (loop && tree_loop_hides(tree, loop, entry)) {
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
 * Goes back from the candidate at @ordinal, not below @from, while each is the exit of a call
 * inside that of the one after it. The innermost has the last row of them all, and finding the row
 * of each would take time by the square of the depth.
 */
static uint64_t innermost_exit(struct tree_model *tree, const struct section *section,
			       uint64_t from, uint64_t ordinal)
{
	struct event_reader *reader = &tree->ui->doc->reader;
	const bool sees_all = !filter_tests_events(selection_filter(tree->ui->selection));

	for (uint64_t before;; ordinal = before) {
		const struct event *event = event_at(reader, ordinal);

		if (!event || event_has_own_row(event) || event->flags & EVENT_UNPAIRED)
			return ordinal;

		const uint32_t depth = event->depth;
		const int64_t start = event->time - MAX(event->duration, 0);

		if (find_candidate(tree, section, from, ordinal, true, &before) != FOUND ||
		    !(event = event_at(reader, before)) || event_has_own_row(event) ||
		    event->flags & EVENT_UNPAIRED || event->depth <= depth ||
		    (!sees_all && event->time <= start))
			return ordinal;
	}
}

/*
 * The last row that starts before @before. An exit stands for its call, whose row may lie before
 * other rows, so the search goes on until it has passed the best row so far.
 */
static enum found find_previous(struct tree_model *tree, const struct section *section,
				uint64_t before, struct row *best, bool has_best)
{
	for (uint64_t limit = before, ordinal;;) {
		const uint64_t from = has_best ? best->ordinal + 1 : 0;
		const enum found found = find_candidate(tree, section, from, limit, true, &ordinal);
		struct row row;

		if (found != FOUND)
			return found == FOUND_NONE && has_best ? FOUND : found;
		limit = ordinal = innermost_exit(tree, section, from, ordinal);
		if (row_showing(tree, section, ordinal, &row, &limit) &&
		    (!has_best || row.ordinal > best->ordinal)) {
			*best = row;
			has_best = true;
		}
	}
}

enum found section_step_back(struct tree_model *tree, const struct section *section,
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
	if (filter_tests_events(selection_filter(tree->ui->selection))) {
		section_lineage(tree, section, row->ordinal);
		has_parent = tree->stack.count > 1;
		best = section_row(section,
				   has_parent ? tree->stack.items[tree->stack.count - 2].entry : 0);
	}

	const enum found found = find_previous(tree, section, row->ordinal, &best, has_parent);

	if (found == FOUND)
		*row = best;
	return found;
}

enum found section_step_forward(struct tree_model *tree, const struct section *section,
				struct row *row)
{
	if (row->kind != ROW_EVENT)
		return find_next(tree, section, row->ordinal, row);
	return find_next(
		tree, section,
		tree_is_open(tree, row) ? row->ordinal + 1 : after_call(tree, row->ordinal), row);
}

enum found section_step_aside(struct tree_model *tree, const struct section *section,
			      struct row *row, bool backward)
{
	struct row found = *row;

	section_lineage(tree, section, row->ordinal);

	const size_t height = tree->stack.count;
	const enum found result =
		backward ? section_step_back(tree, section, &found)
			 : find_next(tree, section, after_call(tree, row->ordinal), &found);

	if (result != FOUND)
		return result;
	section_lineage(tree, section, found.ordinal);
	if (!height || tree->stack.count < height)
		return FOUND_NONE;
	*row = section_row(section, tree->stack.items[height - 1].entry);
	return FOUND;
}

bool section_has_rows_inside(struct tree_model *tree, const struct row *row,
			     const struct call_facts *facts)
{
	if (!facts->has_children || !cuts_are_in_force(tree->ui))
		return facts->has_children;

	const struct section section = section_of(tree, row);
	uint64_t ordinal;

	return find_candidate(tree, &section, row->ordinal + 1, facts->end, false, &ordinal) !=
	       FOUND_NONE;
}

enum found section_last(struct tree_model *tree, const struct section *section, struct row *row)
{
	return find_previous(tree, section, tree->ui->doc->progress.events, row, false);
}
