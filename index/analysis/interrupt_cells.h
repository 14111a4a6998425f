/* Interrupts in a CPU's lane. */
#pragma once

#include "index/analysis/timeline.h"

static inline bool event_bounds_interrupt(const struct event *event)
{
	return event_bounds_call(event) && domain_context(event->domain) != CONTEXT_TASK;
}

/*
 * Paints into @row the interrupt that the event @at of @slice, which is slice @number, begins. One
 * that it ends is painted only if @is_first, when the slices before were not painted. An interrupt
 * that lacks an end is not painted.
 */
void cells_paint_interrupt(const struct timeline *timeline, struct cell *row, struct index *index,
			   const struct slice *slice, uint64_t number, size_t at, bool is_first);
