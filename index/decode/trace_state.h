/* The state between two events: every task's stack and status, and every CPU's task. */
#pragma once

#include "index/decode/summary.h"
#include "loaders/loader.h"

/* Outermost first. */
struct stack {
	struct stack_frame *items;
	size_t count, capacity;
};

struct task_track {
	struct stack stack;
	struct task_status status;
	int64_t last_time; /* of its latest event, or TIME_NONE */
	uint64_t calls;
	/* The tracker's own, and 0 between summaries. */
	uint32_t slot;	  /* 1 + its place in the summary under way */
	uint32_t settled; /* 1 + the `cpu` with which a further event of it tells nothing new */
	uint32_t latest;  /* a later task with its tid that has been seen, or 0; saves a search */
	bool seen;
};

struct cpu_track {
	int64_t since;
	uint32_t task; /* or TASK_NONE */
	uint32_t slot;
	bool seen;
};

/* Zero is the trace state before the first event. */
struct trace_state {
	uint64_t events, frames; /* how many have passed */
	struct cpu_gaps cpu_gaps;
	ARRAY(struct task_track) tasks;
	ARRAY(struct cpu_track) cpus;
};

/*
 * Whether a tracked entry opens no call, because it is too deep or because its task stands for all
 * those past the limit, whose calls would pair across tasks.
 */
static inline bool entry_is_past_limit(const struct event *entry)
{
	return entry->depth >= LIMIT_CALL_DEPTH || entry->task == LIMIT_TASKS - 1;
}

/* These add the task or CPU if it is new, which may move the others. */
struct task_track *trace_state_task(struct trace_state *state, uint32_t task);
struct cpu_track *trace_state_cpu(struct trace_state *state, uint32_t cpu);

/* Leaves that CPU as it is at the end of its summary. */
void trace_state_set_cpu(struct trace_state *state, const struct cpu_summary *cpu);

/* Moves on to the end of @summary, which must begin where the trace state stands. */
void trace_state_apply(struct trace_state *state, const struct summary *summary);

/* The same for one task's stack. */
void stack_apply(struct stack *stack, const struct summary *summary,
		 const struct task_summary *task);

/*
 * Ends the calls from @height up or, if the stack is lower, fills it with unseen calls that first
 * show at @time and @ordinal.
 */
void stack_resize(struct stack *stack, size_t height, int64_t time, uint64_t ordinal);

/* Applies a tracked @event of the stack's task. Frames made here have no level or call count. */
void stack_follow(struct stack *stack, const struct event *event, uint64_t ordinal);

/* Appends what @trace prints after its last event, given the calls that are open in @state. */
void print_open_calls(struct trace *trace, const struct trace_state *state, struct text *out);

/* Goes back to before the first event. */
void trace_state_reset(struct trace_state *state);
void trace_state_free(struct trace_state *state);

/* "running" and so on, untranslated; NULL if the state is unknown. */
const char *task_state_name(uint8_t state);
