/* The columns that come before an event's own text, in each layout. Nothing here has state. */
#pragma once

#include "loaders/event.h"
#include "loaders/ftrace_text/scan.h"

#define TID_UNKNOWN (-1)

enum ftrace_layout {
	LAYOUT_USUAL,	/* "sh-129 [002] d..2. 13.478568: " */
	LAYOUT_LATENCY, /* "sh-129 2d..2. 73596us*: " */
	LAYOUT_GRAPH,	/* " 2) 1.222 us | " */
};

enum ftrace_time_unit {
	TIME_UNIT_NONE,
	TIME_UNIT_SECONDS,
	TIME_UNIT_ELAPSED, /* microseconds since the trace began */
	TIME_UNIT_TICKS,
};

/* The spans point into the line. */
struct ftrace_columns {
	/* The head, which tells the task and the CPU. */
	enum ftrace_layout layout;
	uint32_t head_length; /* 0 in LAYOUT_GRAPH */
	struct span instance; /* empty for the top buffer */
	struct span comm;     /* empty if unknown; the layout may have cut it */
	int32_t tid, tgid;    /* or TID_UNKNOWN */
	uint16_t cpu;	      /* or CPU_NONE */

	/* The tail. */
	enum event_context context; /* CONTEXT_UNKNOWN if there are no flags */
	struct preemption preemption;
	enum ftrace_time_unit unit;
	int64_t time;	  /* nanoseconds, or ticks */
	int64_t duration; /* function_graph's, or DURATION_UNKNOWN */
	uint16_t level;	  /* function_graph's indentation */
	struct span body;
};

/* Returns false unless @line has the usual or the latency layout. */
bool ftrace_columns_parse(struct span line, struct ftrace_columns *columns);

/* The same for the @rest of a line whose head is known, with `layout` set. Fills only the tail. */
bool ftrace_columns_parse_tail(struct span rest, struct ftrace_columns *columns);

/*
 * Returns false unless @line has function_graph's layout. Unless @is_expected, only the lines count
 * that no other text would have: those with a CPU and the column for durations.
 */
bool ftrace_columns_parse_graph(struct span line, bool is_expected, struct ftrace_columns *columns);

/* Takes "1.222 us |" and the indentation off `body`, where trace-cmd puts them; or returns false.
 */
bool ftrace_columns_take_duration(struct ftrace_columns *columns);

/* Parses function_graph's " 3) <idle>-0 => rcu_pre-15" into the heads of the two tasks. */
bool ftrace_banner_parse(struct span line, struct ftrace_columns *before,
			 struct ftrace_columns *after);

/* Parses a line that tells of lost events. @count is 0 if it does not say how many. */
bool ftrace_loss_parse(struct span line, uint16_t *cpu, uint32_t *count);
