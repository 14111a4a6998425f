/*
 * The critical path of a stretch of a task's time: its own states, except that where it is asleep
 * the path of the task that woke it stands in.
 */
#pragma once

#include "index/query/whole.h"
#include "index/store/index.h"
#include "lib/job.h"

struct task_stretch {
	uint32_t task;
	int64_t start, end;
};

enum path_state {
	PATH_RUNNING,
	PATH_RUNNABLE,
	PATH_ASLEEP,
	PATH_UNKNOWN, /* events are missing */
	PATH_STATE_COUNT,
};

/* A task that ran on the CPU for which another waited. */
struct cpu_holder {
	uint32_t task, comm; /* TASK_NONE for the time in which no traced task had it */
	int64_t time;
	uint64_t ordinal; /* where it first got it */
};

struct path_segment {
	int64_t start, end;
	uint32_t task, comm;
	uint32_t woke, woke_comm; /* the task in whose sleep it stands in, or TASK_NONE */
	enum path_state state;
	/* If asleep: the interrupt that woke it, a task that cannot be followed, or else NULL. */
	const char *waker;
	uint64_t wake_up; /* the ordinal of that event */
	/* The CPU that it runs on or, if runnable, gets; or CPU_NONE. */
	uint16_t cpu;
	/* If runnable: who had that CPU meanwhile, longest first. Idle tasks are among them. */
	const struct cpu_holder *holders;
	size_t holder_count;
};

/* The segment's pointers last only for the call. */
typedef void path_visitor(void *context, const struct path_segment *segment);

/*
 * Gives @visitor, in order, segments that tile @stretch, and adds to @split the time that the task
 * itself spent in each state. @whole is that of the complete @index. Returns false if @job
 * is cancelled.
 */
bool path_walk(struct index *index, const struct whole_trace *whole, struct task_stretch stretch,
	       path_visitor *visitor, void *context, int64_t split[PATH_STATE_COUNT],
	       struct job *job);

/* "running" and so on, untranslated. */
const char *path_state_name(enum path_state state);

/* Appends the label of @task under the name @comm or, if that is 0, under its last name. */
void path_task_label(const struct trace_set *set, const struct whole_trace *whole, uint32_t task,
		     uint32_t comm, struct text *out);
