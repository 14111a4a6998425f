/* The range of the selection: marking it, and where it lies. */
#include <inttypes.h>

#include "ui/model/selection_private.h"

static void add_range_end(struct ui_selection *selection, struct selection_step *step,
			  enum option_id id, uint64_t ordinal)
{
	const struct event *event = event_at(&selection->doc->reader, ordinal);
	char *position = xasprintf(
		"#%" PRIu64, event ? event_number(selection->doc->set, event, ordinal) : ordinal);

	step_add(step, id, position);
	free(position);
}

void selection_set_range(struct ui_selection *selection, enum range_state state, uint64_t ordinal)
{
	const bool was_marking = selection->marking;

	selection->marking = state == RANGE_MARKING;
	if (selection->marking)
		selection->anchor = ordinal;
	if (selection->marking || (was_marking && state == RANGE_NONE))
		return;

	struct selection_step step = step_copy(selection_step(selection), RANGE_OPTIONS);

	if (state == RANGE_SET) {
		add_range_end(selection, &step, OPTION_FROM, MIN(selection->anchor, ordinal));
		add_range_end(selection, &step, OPTION_TO, MAX(selection->anchor, ordinal));
		step_add(&step, OPTION_SHADE_RANGE, "");
	}
	error_free(selection_push(selection, step));
}

enum range_state selection_range_state(const struct ui_selection *selection)
{
	if (selection->marking)
		return RANGE_MARKING;
	return selection->request.has_from || selection->request.has_to ? RANGE_SET : RANGE_NONE;
}

bool selection_range(const struct ui_selection *selection, uint64_t *from, uint64_t *to)
{
	if (selection->marking) {
		*from = MIN(selection->anchor, selection->cursor);
		*to = MAX(selection->anchor, selection->cursor) + 1;
		return true;
	}
	*to = MIN(selection->request.selection.to, selection->doc->progress.events);
	*from = MIN(selection->request.selection.from, *to);
	return selection_range_state(selection) == RANGE_SET && *from < *to;
}

bool selection_range_times(const struct ui_selection *selection, int64_t *start, int64_t *end)
{
	struct selection range = selection->marking ? SELECTION_ALL : selection->request.selection;

	if (selection->marking)
		selection_range(selection, &range.from, &range.to);
	*start = *end = 0;
	return selection_range_state(selection) != RANGE_NONE &&
	       selection_times(selection->doc->index, &range, start, end);
}
