#include "index/decode/calls_inline.h"

/* Most tasks of a trace that has very many have ended. The others grow their stacks again. */
#define NEWCOMERS_PER_SHRINK 4096

static void shrink_stacks(struct call_walker *walker)
{
	for (size_t i = 0; i < walker->busy.count; i++) {
		struct call_stack *stack = &walker->tasks.items[walker->busy.items[i]];
		struct call *calls = stack->calls.items;

		if (stack->calls.count > RECURSION_BUCKETS)
			continue;
		/* A copy, since realloc() would leave a hole that is too small for the next stack.
		 */
		stack->calls.capacity = stack->calls.count;
		stack->calls.items = stack->calls.count
					     ? xmemdup(calls, stack->calls.count * sizeof(*calls))
					     : NULL;
		free(calls);
		free(stack->buckets);
		stack->buckets = NULL;
	}
	walker->busy.count = walker->newcomers = 0;
}

struct call_stack *call_walker_stack(struct call_walker *walker, uint32_t task)
{
	ARRAY_RESERVE(&walker->tasks, (size_t)task + 1);
	walker->tasks.count = MAX(walker->tasks.count, (size_t)task + 1);

	struct call_stack *stack = &walker->tasks.items[task];

	if (stack->buckets)
		return stack;
	if (!stack->is_known && ++walker->newcomers == NEWCOMERS_PER_SHRINK)
		shrink_stacks(walker);
	*ARRAY_ADD(&walker->busy) = task;
	stack->is_known = true;
	stack->buckets = xcalloc(RECURSION_BUCKETS, sizeof(*stack->buckets));
	for (size_t at = 0; at < stack->calls.count; at++)
		stack->buckets[stack->calls.items[at].function % RECURSION_BUCKETS] =
			(uint16_t)(at + 1);
	return stack;
}

void call_walker_resize(struct call_walker *walker, uint32_t task, size_t height, int64_t time)
{
	struct call_stack *stack = call_walker_stack(walker, task);

	while (stack->calls.count > height) {
		const struct call *call = &stack->calls.items[stack->calls.count - 1];

		call_stack_pop(walker, walker->handlers, stack, task,
			       call_elapsed(walker, call, time), NULL);
	}
	while (stack->calls.count < height)
		call_stack_push(walker, walker->handlers, stack, task,
				(struct call){ .start = time, .unseen = true }, NULL);
}

void call_walker_lone_exit(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			   bool selected)
{
	struct call_stack *stack = call_walker_stack(walker, event->task);
	const bool counts = event->duration >= 0 && event->function;
	int64_t children = 0;

	/* What was seen inside the unseen call that it closes is not its own time. */
	if (counts && stack->calls.count > event->depth &&
	    stack->calls.items[event->depth].unseen) {
		call_walker_resize(walker, event->task, event->depth + 1U, event->time);
		children = stack->calls.items[event->depth].children;
		stack->calls.items[event->depth].children = 0;
	}
	call_walker_resize(walker, event->task, event->depth, event->time);
	if (!counts)
		return;
	call_stack_push(walker, walker->handlers, stack, event->task,
			(struct call){ .start = event->time - event->duration,
				       .children = children,
				       .entry = ordinal,
				       .function = event->function,
				       .selected = selected },
			NULL);
	call_stack_pop(walker, walker->handlers, stack, event->task, event->duration, event);
}

/* Whether the kernel switched the task out, and a switch back in would have been recorded. */
static bool stays_off_cpu(const struct summary *whole, const struct task_summary *life)
{
	return whole->cpu_switches && life->switches && life->status.state > STATE_RUNNING &&
	       !cpu_gaps_follow(whole->cpu_gaps, life->status.since);
}

static bool ends_in_wait(const struct summary *whole, const struct task_summary *life)
{
	return life->after > life->least &&
	       whole->opened.items[life->opened_at + life->after - life->least - 1].flags &
		       STACK_FRAME_WAIT;
}

/*
 * Whether a task is in a wait after its last event, and so until the end. Among several traces it
 * is not known when its own stopped watching.
 */
static bool waits_to_the_end(const struct trace_set *set, const struct summary *whole,
			     const struct task_summary *life)
{
	return set->count == 1 && life->status.state != STATE_DEAD &&
	       (ends_in_wait(whole, life) || stays_off_cpu(whole, life));
}

int64_t open_calls_end(const struct trace_set *set, const struct summary *whole, uint32_t task)
{
	const struct task_summary *life = summary_task(whole, task);

	return !life || waits_to_the_end(set, whole, life) ? whole->end_time : life->last_time;
}

void call_walker_seed(struct call_walker *walker, uint32_t task, const struct stack *open,
		      uint64_t ordinal, int64_t time, const struct summary *whole, bool selected)
{
	const struct task_summary *life = summary_task(whole, task);

	if (!life || (life->last < ordinal && !waits_to_the_end(walker->set, whole, life)))
		return;
	for (size_t i = 0; i < open->count; i++)
		call_stack_push(walker, walker->handlers, call_walker_stack(walker, task), task,
				(struct call){ .start = time,
					       .entry = open->items[i].entry,
					       .function = open->items[i].function,
					       .unseen = open->items[i].flags & STACK_FRAME_UNSEEN,
					       .wait = open->items[i].flags & STACK_FRAME_WAIT,
					       .clipped = true,
					       .selected = selected },
				NULL);
}

/* Whether @event lies inside an opaque call. If not, it ends any such call. */
static ALWAYS_INLINE bool is_spared(struct call_stack *stack, const struct event *event)
{
	if (stack->opaque_height && event->depth >= stack->opaque_height)
		return true;
	stack->opaque_height = 0;
	return false;
}

static ALWAYS_INLINE void feed_event(struct call_walker *walker, const struct event *event,
				     uint64_t ordinal, bool selected)
{
	struct call_stack *stack = call_walker_find(walker, event->task);

	if (is_spared(stack, event))
		return;
	call_walker_step(walker, walker->handlers, event, event->kind, ordinal, selected);
	if (stack->calls.count && stack->calls.items[stack->calls.count - 1].opaque)
		stack->opaque_height = (uint32_t)stack->calls.count;
}

static void end_calls(struct call_walker *walker, const struct event *event)
{
	if (!is_spared(call_walker_find(walker, event->task), event))
		call_walker_resize(walker, event->task, event->depth, event->time);
}

void call_walker_feed(struct call_walker *walker, const struct slice *slice, size_t begin,
		      size_t end, const uint8_t *selected)
{
	for (size_t at = begin; at < end; at++)
		feed_event(walker, &slice->events.items[at], slice->first + at,
			   !selected || selected[at]);
}

void call_walker_feed_steps(struct call_walker *walker, const struct call_step *steps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct event *event = &steps[i].event;

		if (UNLIKELY(steps[i].only_ends_calls))
			end_calls(walker, event);
		else
			feed_event(walker, event, steps[i].ordinal, steps[i].selected);
	}
}

void call_walker_finish(struct call_walker *walker, int64_t time, const struct summary *whole,
			uint32_t task)
{
	if (!call_walker_has_open_calls(walker, task))
		return;

	const bool was_idle = !walker->tasks.items[task].buckets;
	const int64_t end = open_calls_end(walker->set, whole, task);

	call_walker_resize(walker, task, 0, MIN(time, end));
	if (was_idle)
		shrink_stacks(walker);
}

void call_walker_free(struct call_walker *walker)
{
	for (size_t task = 0; task < walker->tasks.count; task++) {
		free(walker->tasks.items[task].calls.items);
		free(walker->tasks.items[task].buckets);
	}
	free(walker->tasks.items);
	free(walker->busy.items);
}
