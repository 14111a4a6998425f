/*
 * It goes from the latest node to the earliest. The first that knows a task tells nearly all, so
 * the others mostly need a glance, which counts with thousands of tasks.
 */
#include "index/store/rewind.h"

struct rewinding {
	struct trace_state *state;
	ARRAY(uint16_t) unknown; /* by task: how many of its outermost frames are still to find */
};

static void learn_task(struct task_track *track, uint16_t *unknown, const struct summary *summary,
		       const struct task_summary *task)
{
	if (!track->seen) {
		track->seen = true;
		track->status = task->status;
		stack_resize(&track->stack, task->after, summary->start_time, summary->first);
		*unknown = task->after;
	}
	if (task->events && track->last_time == TIME_NONE)
		track->last_time = task->last_time;
	for (uint32_t depth = task->least; depth < MIN(*unknown, task->after); depth++)
		track->stack.items[depth] =
			summary->opened.items[task->opened_at + depth - task->least];
	*unknown = MIN(*unknown, task->least);
}

static void learn_cpus(struct trace_state *state, const struct summary *summary)
{
	for (size_t i = 0; i < summary->cpus.count; i++) {
		const struct cpu_summary *cpu = &summary->cpus.items[i];

		if (!trace_state_cpu(state, cpu->cpu)->seen)
			trace_state_set_cpu(state, cpu);
	}
}

static enum walk_step learn_node(void *context, const struct visit *visit)
{
	struct rewinding *rewinding = context;
	struct trace_state *state = rewinding->state;
	const struct node *node = visit->node;

	for (size_t i = 0; i < node->tasks.count; i++) {
		const struct task_place place = node->tasks.items[i];
		const struct task_glance glance = node_glance(node, place);
		struct task_track *track = trace_state_task(state, place.task);

		ARRAY_RESERVE(&rewinding->unknown, state->tasks.count);

		uint16_t *unknown = &rewinding->unknown.items[place.task];
		const bool tells_more = !track->seen || glance.least < *unknown ||
					(glance.has_events && track->last_time == TIME_NONE);
		const struct task_summary *task =
			tells_more ? node_read_place(node, place, visit->summary) : NULL;

		track->calls += glance.calls;
		if (task)
			learn_task(track, unknown, visit->summary, task);
	}
	learn_cpus(state, visit->summary);
	state->events += visit->summary->events;
	state->frames += visit->summary->frames;
	cpu_gaps_add(&state->cpu_gaps, visit->summary->cpu_gaps);
	return WALK_OVER;
}

void trace_state_rewind(struct trace_state *state, struct index *index, uint64_t number)
{
	struct rewinding rewinding = { .state = state };

	trace_state_reset(state);
	index_walk(index, 0, number, true, learn_node, &rewinding);
	free(rewinding.unknown.items);
}
