/*
 * The summary of all that is indexed. There may be a million tasks, so each stays in the index's
 * nodes until it is asked for. Several threads may ask at once.
 */
#pragma once

#include "index/store/index.h"

/* Zero is a closed one. */
struct whole_trace {
	struct summary summary; /* without tasks */
	uint32_t task_count;	/* no id is as great */
	struct index *index;
	struct node_run run; /* private */
};

/* What some task of the trace has. */
struct whole_traits {
	bool has_calls;
	bool has_stacks;   /* a call that is open between two events */
	bool has_switches; /* it is switched out */
	bool has_lapses;   /* a thread left its CPU with no switch recorded, as under a filter */
	bool machine_has_switches[UINT8_MAX + 1];
};

void whole_open(struct whole_trace *whole, struct index *index);
void whole_close(struct whole_trace *whole);

/*
 * Makes @into the summary of the whole trace with only @task and its calls, and returns that task;
 * NULL if nothing happened to it. @into must be empty, or last filled from @whole.
 */
const struct task_summary *whole_read_task(const struct whole_trace *whole, uint32_t task,
					   struct summary *into);

/* The same without its calls. A task to which nothing happened has the id TASK_NONE. */
struct task_summary whole_task(const struct whole_trace *whole, uint32_t task);

/* See open_calls_end(). */
int64_t whole_open_calls_end(const struct whole_trace *whole, uint32_t task);

/* Reads every task of @index. */
struct whole_traits whole_traits_of(struct index *index);
