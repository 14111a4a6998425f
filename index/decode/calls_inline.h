/* The body of call_walker_feed(), for a caller that wants its handlers compiled into the loop. */
#pragma once

#include "index/decode/calls.h"

/* The stack of @task, which is added if it is new. That may move the others. */
struct call_stack *call_walker_stack(struct call_walker *walker, uint32_t task);

/* Brings the task's stack to @height by ending calls at @time, or by adding unseen ones. */
void call_walker_resize(struct call_walker *walker, uint32_t task, size_t height, int64_t time);

/* Brings the stack to the depth of an unpaired exit, which is a call if it records a duration. */
void call_walker_lone_exit(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			   bool selected);

/* The innermost call that the handlers know of. */
static ALWAYS_INLINE struct call *call_stack_top(const struct call_stack *stack)
{
	for (size_t at = stack->calls.count; at; at--) {
		if (LIKELY(!stack->calls.items[at - 1].unseen))
			return &stack->calls.items[at - 1];
	}
	return NULL;
}

/* Whether a call of @function is open. The stack must come from call_walker_find(). */
static ALWAYS_INLINE bool call_stack_has(const struct call_stack *stack, uint32_t function)
{
	uint32_t outer = stack->buckets[function % RECURSION_BUCKETS];

	while (outer && stack->calls.items[outer - 1].function != function)
		outer = stack->calls.items[outer - 1].same_bucket;
	return outer;
}

static ALWAYS_INLINE void call_stack_push(struct call_walker *walker,
					  const struct call_handlers *handlers,
					  struct call_stack *stack, uint32_t task, struct call call,
					  const struct event *event)
{
	uint16_t *bucket = &stack->buckets[call.function % RECURSION_BUCKETS];

	ARRAY_RESERVE(&stack->calls, stack->calls.count + 1);

	struct call *calls = stack->calls.items;

	call.recursive = call_stack_has(stack, call.function);
	call.same_bucket = *bucket;
	calls[stack->calls.count] = call;
	if (handlers->open && !call.unseen)
		handlers->open(walker, task, &calls[stack->calls.count], call_stack_top(stack),
			       event);
	*bucket = (uint16_t)++stack->calls.count;
}

/* How long the open @call has lasted at @time. With no clock, at least as long as its children. */
static inline int64_t call_elapsed(const struct call_walker *walker, const struct call *call,
				   int64_t time)
{
	return walker->set->times_calls ? call->children : MAX(time - call->start, 0);
}

static ALWAYS_INLINE void call_stack_pop(struct call_walker *walker,
					 const struct call_handlers *handlers,
					 struct call_stack *stack, uint32_t task, int64_t duration,
					 const struct event *event)
{
	struct call *call = &stack->calls.items[--stack->calls.count];

	stack->buckets[call->function % RECURSION_BUCKETS] = call->same_bucket;
	call->duration = duration;
	if (UNLIKELY(call->unseen || (handlers->conserves_time && !call->selected))) {
		duration = call->children;
	} else if (UNLIKELY(call->wait) && event && event->source < walker->set->count &&
		   duration < event_trace(walker->set, event)->shortest_wait) {
		call->selected = false;
		duration = 0;
	}
	if (stack->calls.count)
		call[-1].children += duration;
	if (handlers->close && !call->unseen)
		handlers->close(walker, task, call, event);
}

static ALWAYS_INLINE struct call_stack *call_walker_find(struct call_walker *walker, uint32_t task)
{
	return LIKELY(task < walker->tasks.count && walker->tasks.items[task].buckets)
		       ? &walker->tasks.items[task]
		       : call_walker_stack(walker, task);
}

/* Walks one tracked @event. Its @kind comes apart, so that a caller who knows it pays no branch. */
static ALWAYS_INLINE void call_walker_step(struct call_walker *walker,
					   const struct call_handlers *handlers,
					   const struct event *event, uint8_t kind,
					   uint64_t ordinal, bool chosen)
{
	const uint32_t task = event->task;
	const bool closes = kind == EVENT_EXIT && !(event->flags & EVENT_UNPAIRED);
	const bool opens = kind == EVENT_ENTER && LIKELY(!entry_is_past_limit(event));
	struct call_stack *stack = call_walker_find(walker, task);

	if (UNLIKELY(kind == EVENT_EXIT && !closes))
		call_walker_lone_exit(walker, event, ordinal, chosen);
	else if (UNLIKELY(stack->calls.count != (size_t)event->depth + closes))
		call_walker_resize(walker, task, (size_t)event->depth + closes, event->time);
	if (closes) {
		struct call *call = &stack->calls.items[stack->calls.count - 1];

		call->selected |= chosen;
		call_stack_pop(walker, handlers, stack, task,
			       UNLIKELY(call->clipped || event->duration < 0)
				       ? call_elapsed(walker, call, event->time)
				       : event->duration,
			       event);
	}
	if (handlers->instant && chosen &&
	    ((!opens && kind != EVENT_EXIT) || event->flags & EVENT_WHOLE_CALL))
		handlers->instant(walker, event, ordinal, call_stack_top(stack));
	if (opens)
		call_stack_push(walker, handlers, stack, task,
				(struct call){ .start = event->time,
					       .entry = ordinal,
					       .function = event->function,
					       .wait = event->flags & EVENT_WAIT,
					       .selected = chosen },
				event);
}
