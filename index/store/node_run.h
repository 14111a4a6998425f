/*
 * Adjacent nodes, read as if they were one. It goes a task at a time, so it needs no memory for
 * each task, however many there are.
 */
#pragma once

#include "index/decode/trace_state.h"
#include "index/store/node.h"

/* Zero is an empty run. It does not own its nodes. */
struct node_run {
	ARRAY(const struct node *) nodes; /* in the order of their events */
	/* The rest is private. */
	struct task_source source;
	ARRAY(size_t) places; /* by node: how many of its tasks have been joined */
	struct summary part;
};

/* Extends @summary, which has no tasks, by all of the run but its tasks, and starts on those. */
void node_run_begin(struct node_run *run, struct summary *summary);

/*
 * Adds the run's next task, by rising id, to the end of @into, and returns it; NULL after the last.
 * The caller may drop the tasks of @into between calls.
 */
const struct task_summary *node_run_next_task(struct node_run *run, struct summary *into);

/* Makes @task the only one of @into, and returns it; NULL if nothing happened to it. */
const struct task_summary *node_run_read_task(const struct node_run *run, uint32_t task,
					      struct summary *into);

/* Appends the plain record of the node above @run's NODE_FANOUT. Returns where its tables start. */
size_t node_run_encode(struct node_run *run, const struct node_link links[NODE_FANOUT],
		       struct text *out);

/*
 * Has @state take each task that it does not hold from @run, which must start with the trace and
 * outlast that use. The run may be extended by slices that @state has been through.
 */
void node_run_serve(struct node_run *run, struct trace_state *state);

/* Replaces @state with that at the end of @run, which serves it. No task is read yet. */
void node_run_restore(struct node_run *run, struct trace_state *state);

void node_run_free(struct node_run *run);
