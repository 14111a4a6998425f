#include "index/decode/trace_state.h"

#include "index/decode/merge.h"
#include "lib/i18n.h"

/* Fewer tasks than this are always kept, so that ordinary traces never ask how large slices are. */
#define FEW_TASKS 8

static const struct task_track unseen_task = { .status.cpu = CPU_NONE, .last_time = TIME_NONE };

const struct task_track *trace_state_peek(const struct trace_state *state, uint32_t task)
{
	return trace_state_held(state, task) ?: &unseen_task;
}

static struct task_track *recall(const struct trace_state *state, uint32_t task,
				 struct task_track *track)
{
	const struct stack room = { track->stack.items, 0, track->stack.capacity };

	*track = unseen_task;
	track->stack = room;
	track->task = task;
	if (state->source)
		state->source->recall(state->source, track);
	return track;
}

const struct task_track *trace_state_look(struct trace_state *state, uint32_t task)
{
	return trace_state_held(state, task) ?: recall(state, task, &state->looked_at);
}

struct task_track *trace_state_add(struct trace_state *state, uint32_t task)
{
	if (state->held == state->tracks.count)
		*ARRAY_ADD(&state->tracks) = xcalloc(1, sizeof(struct task_track));
	ARRAY_RESERVE(&state->tasks, (size_t)task + 1);
	state->tasks.count = MAX(state->tasks.count, (size_t)task + 1);
	return state->tasks.items[task] = recall(state, task, state->tracks.items[state->held++]);
}

bool trace_state_is_crowded(const struct trace_state *state, size_t active)
{
	const size_t usual = 2 * MAX(state->kept, active);

	return state->held > usual + FEW_TASKS && state->held > usual + slice_base_events();
}

/* Summaries do not tell how much time an open call has spent in those that it made. */
static bool can_be_recalled(const struct task_track *track)
{
	for (size_t depth = 0; depth < track->stack.count; depth++) {
		if (track->stack.items[depth].children)
			return false;
	}
	return true;
}

void trace_state_forget(struct trace_state *state)
{
	struct task_track **const tracks = state->tracks.items;

	state->kept = 0;
	for (size_t i = 0; i < state->held; i++) {
		struct task_track *track = tracks[i];

		track->latest = NULL;
		if (can_be_recalled(track)) {
			state->tasks.items[track->task] = NULL;
		} else {
			tracks[i] = tracks[state->kept];
			tracks[state->kept++] = track;
		}
	}
	state->held = state->kept;
}

struct cpu_track *trace_state_add_cpu(struct trace_state *state, uint32_t cpu)
{
	while (state->cpus.count <= cpu)
		*ARRAY_ADD(&state->cpus) = (struct cpu_track){ .task = TASK_NONE };
	return &state->cpus.items[cpu];
}

void trace_state_set_cpu(struct trace_state *state, const struct cpu_summary *cpu)
{
	*trace_state_cpu(state, cpu->cpu) =
		(struct cpu_track){ .since = cpu->last_change, .task = cpu->task, .seen = true };
}

void stack_resize(struct stack *stack, size_t height, int64_t time, uint64_t ordinal)
{
	while (stack->count < height)
		*ARRAY_ADD(stack) = (struct stack_frame){ .start = time,
							  .entry = ordinal,
							  .flags = STACK_FRAME_UNSEEN };
	stack->count = height;
}

void stack_follow(struct stack *stack, const struct event *event, uint64_t ordinal)
{
	stack_resize(stack, event->depth, event->time, ordinal);
	if (event->kind == EVENT_ENTER && !entry_is_past_limit(event))
		*ARRAY_ADD(stack) =
			(struct stack_frame){ .start = event->time,
					      .entry = ordinal,
					      .function = event->function,
					      .domain = event_domain(event),
					      .flags = event->flags & EVENT_WAIT ? STACK_FRAME_WAIT
										 : 0 };
}

void stack_apply(struct stack *stack, const struct summary *summary,
		 const struct task_summary *task)
{
	stack_resize(stack, task->least, summary->start_time, summary->first);
	for (uint32_t i = 0; i < (uint32_t)(task->after - task->least); i++)
		*ARRAY_ADD(stack) = summary->opened.items[task->opened_at + i];
}

void trace_state_apply_task(struct trace_state *state, const struct summary *summary,
			    const struct task_summary *task)
{
	struct task_track *track = trace_state_task(state, task->task);

	stack_apply(&track->stack, summary, task);
	track->status = task->status;
	track->calls += task->calls;
	track->seen = true;
	if (task->events)
		track->last_time = task->last_time;
}

void trace_state_apply(struct trace_state *state, const struct summary *summary)
{
	for (size_t i = 0; i < summary->tasks.count; i++)
		trace_state_apply_task(state, summary, &summary->tasks.items[i]);
	for (size_t i = 0; i < summary->cpus.count; i++)
		trace_state_set_cpu(state, &summary->cpus.items[i]);
	state->events += summary->events;
	state->frames += summary->frames;
	cpu_gaps_add(&state->cpu_gaps, summary->cpu_gaps);
}

void print_open_calls(struct trace *trace, struct trace_state *state, struct text *out)
{
	ARRAY(struct open_call) calls = { 0 };

	for (uint32_t task = 0; task < trace->catalog->task_count; task++) {
		const struct stack *stack = &trace_state_look(state, task)->stack;

		for (size_t depth = 0; depth < stack->count; depth++) {
			const struct stack_frame *frame = &stack->items[depth];

			if (!frame->flags)
				*ARRAY_ADD(&calls) =
					(struct open_call){ task, frame->function, (uint16_t)depth,
							    frame->domain };
		}
	}
	trace->loader->print_end(trace, calls.items, calls.count, out);
	free(calls.items);
}

void trace_state_reset(struct trace_state *state)
{
	state->events = 0;
	state->frames = 0;
	state->cpu_gaps = (struct cpu_gaps){ 0 };
	for (size_t i = 0; i < state->held; i++)
		state->tasks.items[state->tracks.items[i]->task] = NULL;
	state->tasks.count = state->held = state->kept = 0;
	state->cpus.count = 0;
	state->source = NULL;
}

void trace_state_free(struct trace_state *state)
{
	for (size_t i = 0; i < state->tracks.count; i++) {
		free(state->tracks.items[i]->stack.items);
		free(state->tracks.items[i]);
	}
	free(state->looked_at.stack.items);
	free(state->tracks.items);
	free(state->tasks.items);
	free(state->cpus.items);
	*state = (struct trace_state){ 0 };
}

const char *task_state_name(uint8_t state)
{
	static const char *const names[] = {
		[STATE_RUNNING] = N_("running"),   [STATE_RUNNABLE] = N_("runnable"),
		[STATE_SLEEPING] = N_("sleeping"), [STATE_BLOCKED] = N_("blocked"),
		[STATE_DEAD] = N_("dead"),
	};

	return state < COUNT_OF(names) ? names[state] : NULL;
}
