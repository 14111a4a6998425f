/* What earlier lines tell about later ones. It is part of a cursor's resume point. */
#pragma once

#include "lib/memory.h"
#include "lib/reader.h"
#include "lib/text.h"
#include "loaders/event.h"

/* Tids are kept as one more than they are, so that 0 is none. */
struct ftrace_cpu_history {
	bool is_active;	       /* it has had an event since the last damage */
	uint32_t announced;    /* the tid that the last banner named */
	uint64_t last_syscall; /* the entry or exit seen last, so that its twin can be told; or 0 */
	uint32_t in_graph;     /* the tid that function_graph last left within a call */
	/* How many of that task's calls are open, and how many of those a marker has ended. */
	uint16_t graph_depth, graph_cut;
};

/* Which of the two events of a system call comes first, once both have been seen. */
enum ftrace_twins {
	TWINS_UNSEEN,
	TWINS_NAMED_FIRST,
	TWINS_RAW_FIRST
};

/* Zero is the start of a trace. */
struct ftrace_history {
	ARRAY(struct ftrace_cpu_history) cpus;
	enum ftrace_twins twins;
};

/* Lines that name no CPU count as those of CPU 0. */
static inline struct ftrace_cpu_history *ftrace_history_cpu(struct ftrace_history *history,
							    uint16_t cpu)
{
	cpu = cpu == CPU_NONE ? 0 : cpu;
	while (UNLIKELY(cpu >= history->cpus.count))
		*ARRAY_ADD(&history->cpus) = (struct ftrace_cpu_history){ 0 };
	return &history->cpus.items[cpu];
}

/* Notes the entry or exit @event of the task @tid, and adapts it to the calls around it. */
void ftrace_history_follow(struct ftrace_history *history, struct event *event, int32_t tid,
			   bool is_raw_syscall);

void ftrace_history_save(const struct ftrace_history *history, struct text *out);
/* Any bytes are safe, and none make it the start of a trace. */
void ftrace_history_restore(struct ftrace_history *history, struct reader *saved);
