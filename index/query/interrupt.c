#include "index/query/interrupt.h"

const char *context_name(enum event_context context)
{
	static const char *const names[] = { [CONTEXT_TASK] = "task",
					     [CONTEXT_SOFTIRQ] = "softirq",
					     [CONTEXT_HARDIRQ] = "hardirq",
					     [CONTEXT_NMI] = "nmi" };

	return context < COUNT_OF(names) ? names[context] : NULL;
}

const char *interrupt_name(const struct catalog *catalog, const struct event *event,
			   const struct stack *stack)
{
	if (!event_in_interrupt(event))
		return NULL;
	if (event_bounds_call(event) && event->function &&
	    domain_context(event->domain) == event->context)
		return catalog_name(catalog, event->function)->text;
	for (size_t at = MIN(stack->count, event->depth); at--;) {
		const struct stack_frame *frame = &stack->items[at];

		if (frame->function &&
		    domain_context(frame->domain % DOMAIN_COUNT) == event->context)
			return catalog_name(catalog, frame->function)->text;
	}
	return context_name(event->context);
}

const char *find_interrupt(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *found = event_at(reader, ordinal);
	struct stack stack = { 0 };

	if (!found || !event_in_interrupt(found))
		return NULL;

	const struct event event = *found;

	find_stack(reader, event.task, ordinal, &stack);

	const char *name = interrupt_name(index_set(reader->index)->catalog, &event, &stack);

	free(stack.items);
	return name;
}
