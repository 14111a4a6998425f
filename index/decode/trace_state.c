#include "index/decode/trace_state.h"

struct task_track *world_task(struct world *world, uint32_t task)
{
	ARRAY_RESERVE(&world->tasks, (size_t)task + 1);
	for (; world->tasks.count <= task; world->tasks.count++) {
		struct task_track *track = &world->tasks.items[world->tasks.count];

		/* A reset leaves the stack's memory behind for reuse. */
		*track = (struct task_track){
			.stack = { track->stack.items, 0, track->stack.capacity },
			.status.cpu = CPU_NONE,
			.last_time = TIME_NONE,
		};
	}
	return &world->tasks.items[task];
}

struct cpu_track *world_cpu(struct world *world, uint32_t cpu)
{
	while (world->cpus.count <= cpu)
		*ARRAY_ADD(&world->cpus) = (struct cpu_track){ .task = TASK_NONE };
	return &world->cpus.items[cpu];
}

void world_set_cpu(struct world *world, const struct cpu_summary *cpu)
{
	*world_cpu(world, cpu->cpu) =
		(struct cpu_track){ .since = cpu->last_change, .task = cpu->task, .seen = true };
}

void stack_resize(struct stack *stack, size_t height, int64_t time, uint64_t ordinal)
{
	while (stack->count < height)
		*ARRAY_ADD(stack) =
			(struct frame){ .start = time, .entry = ordinal, .flags = FRAME_UNSEEN };
	stack->count = height;
}

void stack_follow(struct stack *stack, const struct event *event, uint64_t ordinal)
{
	stack_resize(stack, event->depth, event->time, ordinal);
	if (event->kind == EVENT_ENTER && event->depth < LIMIT_CALL_DEPTH)
		*ARRAY_ADD(stack) =
			(struct frame){ .start = event->time,
					.entry = ordinal,
					.function = event->function,
					.flags = event->flags & EVENT_WAIT ? FRAME_WAIT : 0 };
}

void stack_apply(struct stack *stack, const struct summary *summary,
		 const struct task_summary *task)
{
	stack_resize(stack, task->least, summary->start_time, summary->first);
	for (uint32_t i = 0; i < (uint32_t)(task->after - task->least); i++)
		*ARRAY_ADD(stack) = summary->opened.items[task->opened_at + i];
}

void world_apply(struct world *world, const struct summary *summary)
{
	for (size_t i = 0; i < summary->tasks.count; i++) {
		const struct task_summary *task = &summary->tasks.items[i];
		struct task_track *track = world_task(world, task->task);

		stack_apply(&track->stack, summary, task);
		track->status = task->status;
		track->calls += task->calls;
		track->seen = true;
		if (task->events)
			track->last_time = task->last_time;
	}
	for (size_t i = 0; i < summary->cpus.count; i++)
		world_set_cpu(world, &summary->cpus.items[i]);
	world->events += summary->events;
	world->frames += summary->frames;
}

void print_open_calls(struct trace *trace, const struct world *world, struct text *out)
{
	ARRAY(struct open_call) calls = { 0 };

	for (uint32_t task = 0; task < world->tasks.count; task++) {
		const struct stack *stack = &world->tasks.items[task].stack;

		for (size_t depth = 0; depth < stack->count; depth++) {
			const struct frame *frame = &stack->items[depth];

			if (!frame->flags)
				*ARRAY_ADD(&calls) =
					(struct open_call){ task, frame->function, (uint16_t)depth,
							    frame->domain };
		}
	}
	trace->loader->print_end(trace, calls.items, calls.count, out);
	free(calls.items);
}

void world_reset(struct world *world)
{
	world->events = 0;
	world->frames = 0;
	world->tasks.count = 0;
	world->cpus.count = 0;
}

void world_free(struct world *world)
{
	for (size_t i = 0; i < world->tasks.capacity; i++)
		free(world->tasks.items[i].stack.items);
	free(world->tasks.items);
	free(world->cpus.items);
	*world = (struct world){ 0 };
}
