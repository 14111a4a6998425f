/* A reporter's handlers, for the first pass to compile into the tracker's loop. */
#pragma once

#include "index/decode/calls_inline.h"
#include "index/decode/name_totals.h"

/* The slow half of reporter_row(). */
struct name_totals *reporter_add_row(struct reporter *reporter, uint32_t name);

/* Gives @totals a histogram of its own, with the calls that it has so far. */
void report_add_histogram(struct report *report, struct name_totals *totals);

static ALWAYS_INLINE struct name_totals *reporter_row(struct call_walker *walker, uint32_t name)
{
	struct reporter *reporter = CONTAINER_OF(walker, struct reporter, walker);

	if (LIKELY(name < reporter->rows.capacity && reporter->rows.items[name]))
		return &reporter->report.rows.items[reporter->rows.items[name] - 1];
	return reporter_add_row(reporter, name);
}

static ALWAYS_INLINE void reporter_count_call(struct call_walker *walker, uint32_t task,
					      const struct call *call, const struct event *event)
{
	(void)task;
	(void)event;
	if (!call->selected)
		return;

	struct name_totals *totals = reporter_row(walker, call->function);

	if (UNLIKELY(!trace_set_has_durations(walker->set))) {
		totals->events++;
		return;
	}

	const uint32_t bucket = histogram_bucket(call->duration);

	if (UNLIKELY(!totals->histogram) && totals->calls &&
	    bucket != histogram_bucket(totals->min))
		report_add_histogram(&CONTAINER_OF(walker, struct reporter, walker)->report,
				     totals);
	if (LIKELY(totals->histogram))
		totals->histogram[bucket] += totals->histogram[bucket] != UINT32_MAX;
	totals->calls++;
	totals->total += call->recursive ? 0 : call->duration;
	totals->self += call_self(call);
	totals->sum += call->duration;
	totals->min = MIN(totals->min, call->duration);
	totals->max = MAX(totals->max, call->duration);
}

static ALWAYS_INLINE void reporter_count_event(struct call_walker *walker,
					       const struct event *event, uint64_t ordinal,
					       const struct call *parent)
{
	(void)ordinal;
	(void)parent;
	if (event->kind != EVENT_LOST)
		reporter_row(walker, event->name)->events++;
}

static const struct call_handlers reporter_handlers = { .close = reporter_count_call,
							.instant = reporter_count_event,
							.ignores_payloads = true,
							.ignores_places = true };
