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
	struct task_track
		*latest; /* a later task with its tid that has been seen; saves a search */
	uint32_t task;
	/* The tracker's own, and 0 between summaries. */
	uint32_t slot;	  /* 1 + its place in the summary under way */
	uint32_t events;  /* its own in that summary */
	uint32_t settled; /* 1 + the `cpu` with which a further event of it tells nothing new */
	bool seen;
	uint64_t last; /* the ordinal of the latest of those `events` */
};

struct cpu_track {
	int64_t since;
	uint32_t task; /* or TASK_NONE */
	uint32_t slot;
	bool seen;
};

/* Knows the tasks that a trace state does not hold. */
struct task_source {
	/* Fills in the new @track, unless nothing has happened to its task. */
	void (*recall)(struct task_source *source, struct task_track *track);
};

/* Zero is the trace state before the first event. */
struct trace_state {
	uint64_t events, frames; /* how many have passed */
	struct cpu_gaps cpu_gaps;
	ARRAY(struct task_track *) tasks; /* by id; NULL for one that it does not hold */
	ARRAY(struct cpu_track) cpus;
	struct task_source *source; /* NULL if it holds every task that has been seen */
	/* The rest is private. */
	ARRAY(struct task_track *) tracks; /* first those that are held, then spare ones */
	size_t held, kept;		   /* `kept` were left when it last forgot some */
	struct task_track looked_at;
};

/*
 * Whether a tracked entry opens no call, because it is too deep or because its task stands for all
 * those past the limit, whose calls would pair across tasks.
 */
static inline bool entry_is_past_limit(const struct event *entry)
{
	return entry->depth >= LIMIT_CALL_DEPTH || entry->task == LIMIT_TASKS - 1;
}

/* NULL if @state does not hold @task. */
static inline struct task_track *trace_state_held(const struct trace_state *state, uint32_t task)
{
	return task < state->tasks.count ? state->tasks.items[task] : NULL;
}

/* The same, but a task that it does not hold looks as if it had not been seen. */
const struct task_track *trace_state_peek(const struct trace_state *state, uint32_t task);

/*
 * A task that it does not hold is read from the source, and not kept. The result is valid until the
 * next call.
 */
const struct task_track *trace_state_look(struct trace_state *state, uint32_t task);

/* The slow half of trace_state_task(). */
struct task_track *trace_state_add(struct trace_state *state, uint32_t task);

/* Adds the task if it is not held, from the source if there is one. */
static inline struct task_track *trace_state_task(struct trace_state *state, uint32_t task)
{
	struct task_track *track = trace_state_held(state, task);

	return LIKELY(track) ? track : trace_state_add(state, task);
}

/* Whether it holds so many more tasks than the @active ones that it should let go of some. */
bool trace_state_is_crowded(const struct trace_state *state, size_t active);

/* Between summaries, lets go of every task that the source can give back just as it is. */
void trace_state_forget(struct trace_state *state);

/* The slow half of trace_state_cpu(). */
struct cpu_track *trace_state_add_cpu(struct trace_state *state, uint32_t cpu);

/* Adds the CPU if it is new, which may move the others. */
static inline struct cpu_track *trace_state_cpu(struct trace_state *state, uint32_t cpu)
{
	return LIKELY(cpu < state->cpus.count) ? &state->cpus.items[cpu]
					       : trace_state_add_cpu(state, cpu);
}

/* Leaves that CPU as it is at the end of its summary. */
void trace_state_set_cpu(struct trace_state *state, const struct cpu_summary *cpu);

/* Moves on to the end of @summary, which must begin where the trace state stands. */
void trace_state_apply(struct trace_state *state, const struct summary *summary);

/* The same for only one of its tasks, and for only that task's stack. */
void trace_state_apply_task(struct trace_state *state, const struct summary *summary,
			    const struct task_summary *task);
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
void print_open_calls(struct trace *trace, struct trace_state *state, struct text *out);

/* Goes back to before the first event, with no source. */
void trace_state_reset(struct trace_state *state);
void trace_state_free(struct trace_state *state);

/* "running" and so on, untranslated; NULL if the state is unknown. */
const char *task_state_name(uint8_t state);
