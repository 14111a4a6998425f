#include "index/analysis/interrupt_cells.h"

#include "index/analysis/cells.h"

/* At its entry, so that an interrupt within it is painted over it. */
void cells_paint_interrupt(const struct timeline *timeline, struct cell *row, struct index *index,
			   const struct slice *slice, uint64_t number, size_t at, bool is_first)
{
	const struct event *event = &slice->events.items[at];
	const bool leaves_slice = slice->partners.items[at] == PARTNER_NONE;
	struct call_end end = { .duration = event->duration,
				.unpaired = event->flags & EVENT_UNPAIRED };

	if (event->kind == EVENT_EXIT && !(is_first && leaves_slice))
		return;
	if (event->kind == EVENT_ENTER && leaves_slice &&
	    !find_end_after(index, number, event->task, event->depth, &end))
		return;
	if (end.unpaired || end.duration < 0)
		return;

	const int64_t start = event->time - (event->kind == EVENT_EXIT ? end.duration : 0);

	cells_paint(timeline, row, start, start + end.duration,
		    (struct cell){ .id = event->function,
				   .ordinal = slice->first + at,
				   .duration = end.duration });
}
