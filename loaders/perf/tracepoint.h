/* What a tracepoint's sample does to tasks and calls. It means the same as in a trace.dat. */
#pragma once

#include "loaders/perf/rows.h"
#include "loaders/perf/threads.h"

/* Set `threads`; zero is right for the rest. */
struct perf_tracepoints {
	struct perf_threads *threads;
	/* Private. */
	struct map names;    /* by the hash of a name's bytes: 1 + its id */
	struct map syscalls; /* by number: 1 + the id of its name */
	struct text label;
};

/*
 * Completes @row, whose CPU and task are set, from its @raw bytes. Those must have
 * passed format_accepts() for @class.
 */
void perf_interpret_tracepoint(struct perf_tracepoints *tracepoints,
			       const struct event_class *class, const uint8_t *raw,
			       struct perf_row *row);

void perf_tracepoints_free(struct perf_tracepoints *tracepoints);
