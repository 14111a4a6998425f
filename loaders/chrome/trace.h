/* An open trace, as the loader's files share it. */
#pragma once

#include "loaders/chrome/header.h"
#include "loaders/prepared.h"

struct chrome_trace {
	struct trace trace;
	struct input *input;
	struct chrome_header header;
	uint32_t flow_names[3]; /* of a flow's start, step and end */
	uint32_t lost_name;

	/* Made by prepare(), or loaded. */
	struct prepared events;
	struct text facts;     /* for describe(): each a key and a value, both ended by a NUL */
	atomic_bool has_facts; /* they are complete, and other threads may read them */
};

static inline struct chrome_trace *chrome_trace_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct chrome_trace, trace);
}
