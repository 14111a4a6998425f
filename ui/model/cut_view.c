#include "ui/model/cut_view.h"

static struct cutter *cutter_of(const struct ui_context *ui)
{
	return cuts_are_in_force(ui) ? matches_cutter(selection_shown(ui->selection)) : NULL;
}

bool cuts_are_pending(const struct ui_context *ui)
{
	return cuts_are_in_force(ui) && !cutter_of(ui);
}

void cut_view_trim(struct ui_context *ui, uint32_t task, uint64_t ordinal, struct stack *stack)
{
	struct cutter *cutter = cutter_of(ui);

	if (cutter && event_at(&ui->doc->reader, ordinal))
		cutter_trim_stack(cutter, ui->doc->reader.slice, task, stack);
}

bool cut_view_keeps(struct ui_context *ui, uint64_t ordinal)
{
	struct event_reader *reader = &ui->doc->reader;
	struct cutter *cutter = cutter_of(ui);

	return !cutter || !event_at(reader, ordinal) ||
	       cutter_apply(cutter, reader->slice)->kept.items[ordinal - reader->slice->first];
}

/* The kept calls around the indexed event at @ordinal. Free the items. */
static struct stack kept_callers(struct ui_context *ui, uint64_t ordinal)
{
	const struct event *event = event_at(&ui->doc->reader, ordinal);
	const uint32_t task = event->task, depth = event->depth;
	struct stack stack = { 0 };

	find_stack(&ui->doc->reader, task, ordinal, &stack);
	stack.count = MIN(stack.count, depth);
	cut_view_trim(ui, task, ordinal, &stack);
	return stack;
}

uint32_t cut_view_depth(struct ui_context *ui, uint64_t ordinal)
{
	const struct event *event = event_at(&ui->doc->reader, ordinal);

	if (!event || !cutter_of(ui))
		return event ? event->depth : 0;

	const struct stack stack = kept_callers(ui, ordinal);

	free(stack.items);
	return (uint32_t)stack.count;
}

uint64_t cut_view_caller(struct ui_context *ui, uint64_t ordinal, uint32_t depth)
{
	const struct stack stack = kept_callers(ui, ordinal);
	const uint64_t found = depth < stack.count ? stack.items[depth].entry : ordinal;

	free(stack.items);
	return found;
}
