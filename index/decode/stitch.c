/*
 * Joins a slice's calls to the stacks that the slices before it left. A nest that fits on its
 * task's stack is added at once; every other mark is paired as if nothing had been prepared.
 */
#include "index/decode/nesting.h"
#include "index/decode/pairing.h"

#define PREFETCHED_TASKS ((size_t)4)

struct stitcher {
	const struct nesting *nesting;
	/* The next of each. */
	uint32_t mark;
	const struct nest *nest;
	const struct nested_call *calls;

	uint8_t names[NAME_FILTER_BITS];
};

/* Returns false, having done nothing, if the nest's calls must be paired one by one. */
static bool add_nest(struct stitcher *stitcher, const struct pairing_step *step)
{
	const struct nest *nest = stitcher->nest;
	const uint32_t task = step->track->task;
	struct stack *stack = &step->track->stack;
	struct call_walker *walker = &step->tracker->reporter->walker;
	struct call_stack *open = call_walker_find(walker, task);
	const uint32_t first = stitcher->nesting->by_task.items[nest->from];

	if (stack->count + nest->height > LIMIT_CALL_DEPTH || task == LIMIT_TASKS - 1 ||
	    open->calls.count != stack->count ||
	    !pairing_entry_fits(stack, &step->slice->events.items[first]))
		return false;
	for (const struct nested_call *call = stitcher->calls, *end = call + nest_calls(nest);
	     call < end; call++) {
		const bool recursive = call_stack_has(open, call->function) | call->recursive;

		stitcher->names[call->function % NAME_FILTER_BITS] = 1;
		reporter_count_call(walker, task,
				    &(struct call){ .duration = call->duration,
						    .children = call->children,
						    .function = call->function,
						    .selected = true,
						    .recursive = recursive },
				    NULL);
	}
	if (stack->count) {
		frame_add_children(&stack->items[stack->count - 1], (int64_t)nest->time);
		open->calls.items[stack->count - 1].children += (int64_t)nest->time;
	}
	step->track->calls += nest_calls(nest);
	step->summary->calls += nest_calls(nest);
	step->summary->greatest =
		MAX(step->summary->greatest, (uint16_t)(stack->count + nest->height));
	step->summary->longest_call = MAX(step->summary->longest_call, nest->longest);
	return true;
}

/* Takes the marks up to @to, which are of the task of @step. */
static void stitch_task(struct stitcher *stitcher, const struct pairing_step *step, uint32_t to)
{
	const struct nesting *nesting = stitcher->nesting;
	const struct nest *const last = nesting->nests.items + nesting->nests.count;
	struct task_summary *summary = step->summary;

	summary->before = summary->least = summary->greatest = (uint16_t)step->track->stack.count;
	while (stitcher->mark < to) {
		const struct nest *nest = stitcher->nest;

		if (nest < last && nest->from == stitcher->mark) {
			if (add_nest(stitcher, step))
				stitcher->mark = nest->to;
			stitcher->calls += nest_calls(nest);
			stitcher->nest++;
			continue;
		}

		const uint32_t at = nesting->by_task.items[stitcher->mark++];
		struct event *event = &step->slice->events.items[at];

		event->task = summary->task;
		pairing_follow(step, event, at, step->slice->first + at, step->tracker->reporter,
			       stitcher->names);
	}
}

/* With thousands of tasks, none of their stacks is in a near cache. @at is the one that comes next.
 */
static ALWAYS_INLINE void prefetch_tasks(const struct tracker *tracker, size_t at)
{
	const struct task_summary *tasks = tracker->summary.tasks.items + at;
	const struct call_walker *walker = &tracker->reporter->walker;

	if (at + 2 * PREFETCHED_TASKS >= tracker->summary.tasks.count)
		return;

	const uint32_t far = tasks[2 * PREFETCHED_TASKS].task, near = tasks[PREFETCHED_TASKS].task;

	if (MAX(far, near) >= walker->tasks.count)
		return;

	const struct stack *stack = &tracker->state.tasks.items[near]->stack;
	const struct call_stack *open = &walker->tasks.items[near];

	__builtin_prefetch(tracker->state.tasks.items[far]);
	__builtin_prefetch(&tracker->state.tasks.items[far]->calls);
	__builtin_prefetch(&walker->tasks.items[far]);
	__builtin_prefetch(open->buckets);
	if (stack->count && open->calls.count) {
		__builtin_prefetch(&stack->items[stack->count - 1].children);
		__builtin_prefetch(&open->calls.items[open->calls.count - 1].children);
	}
}

void tracker_stitch(struct tracker *tracker, struct slice *slice, const struct nesting *nesting,
		    struct summary *summary)
{
	struct stitcher stitcher = { .nesting = nesting,
				     .nest = nesting->nests.items,
				     .calls = nesting->calls.items };

	summary_swap(summary, &tracker->summary);
	for (size_t i = 0; i < nesting->task_count; i++) {
		struct task_summary *task = &tracker->summary.tasks.items[i];

		prefetch_tasks(tracker, i);
		stitch_task(&stitcher,
			    &(struct pairing_step){ tracker, slice,
						    tracker->state.tasks.items[task->task], task },
			    nesting->task_ends.items[i]);
	}
	name_filter_add_bytes(&tracker->summary.names, stitcher.names,
			      tracker->set->catalog->name_count);
	tracker_complete_calls(tracker);
	summary_swap(summary, &tracker->summary);
}
