/* The few places in a trace that deserve a look. */
#pragma once

#include "index/analysis/why/medians.h"
#include "index/analysis/why/path.h"
#include "index/query/whole.h"

#define MOST_PLACES 10

enum place_kind {
	PLACE_SLOW_CALL,
	PLACE_CPU_WAIT,
	PLACE_HEAVY_FRAME,
	PLACE_LOST_EVENTS,
};

struct trace_place {
	enum place_kind kind;
	uint64_t ordinal;
	int64_t duration; /* or DURATION_UNKNOWN */
	uint32_t task;	  /* whom it concerns */
	char *name, *task_label, *reason;
};

/* Zero is an empty one. */
struct trace_places {
	ARRAY(struct trace_place) rows;
};

/* @whole is that of the complete @index. Returns false if @job is cancelled. */
bool places_find(struct trace_places *places, struct index *index, const struct whole_trace *whole,
		 struct job *job);
void places_free(struct trace_places *places);

/* The part of that for PLACE_SLOW_CALL: adds up to @most, the greatest excess first. */
bool places_add_slow_calls(struct trace_places *places, struct index *index,
			   const struct whole_trace *whole, size_t most, struct job *job);
