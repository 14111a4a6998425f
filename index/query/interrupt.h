/* Which interrupt an event happened in. Its `context` says whether it happened in one. */
#pragma once

#include "index/query/event_reader.h"

/* "task", "softirq", "hardirq" or "nmi", untranslated; NULL for CONTEXT_UNKNOWN. */
const char *context_name(enum event_context context);

/*
 * The name of the interrupt that the event at @ordinal happened in: that of the innermost open call
 * of its context, such as "irq:eth0", or else the context's own name. NULL if the event does not
 * exist or is not known to be in an interrupt. The text lasts as long as the trace is open.
 * Moves @reader.
 */
const char *find_interrupt(struct event_reader *reader, uint64_t ordinal);

/* The same for a walk that has the @stack of the calls that are open around @event. */
const char *interrupt_name(const struct catalog *catalog, const struct event *event,
			   const struct stack *stack);
