/*
 * The samples of a selection, as stacks with weights. Weights of different events do not add up, so
 * a profile is of one event. Where a selection has a profile, graphs show that and not its calls.
 */
#pragma once

#include "index/select/scan.h"

/* Zero is none. */
struct profile {
	uint32_t event;	  /* the name of its samples */
	bool weighs_time; /* its weights are nanoseconds */
	/* Set by profile_walk(): */
	uint64_t samples;
	int64_t weight;
	bool leaves_out; /* the selection also has calls, or samples of another event */
};

/* Embed it in the data that `visit` needs. */
struct profile_visitor {
	/* The stack of @sample is what the cuts leave of it. Returns false to end the walk. */
	bool (*visit)(struct profile_visitor *visitor, const struct event *event, uint64_t ordinal,
		      const struct stack_sample *sample);
};

/*
 * Fills @profile for the selected samples of the lowest rank. Returns false if there are none, or
 * if @job is cancelled. Costs nothing on traces without samples.
 */
bool profile_choose(struct profile *profile, struct index *index, const struct selection *selection,
		    struct job *job);

/* Visits the selected samples of the chosen @profile in order. Returns false if cancelled. */
bool profile_walk(struct profile *profile, struct index *index, const struct selection *selection,
		  struct profile_visitor *visitor, struct job *job);

/* Warns through the catalog if the walked @profile leaves something out. */
void profile_warn(const struct profile *profile, const struct trace_set *set);

/* Adds @weight to @sum, which stops at the greatest number. */
static inline void weight_add(int64_t *sum, int64_t weight)
{
	if (__builtin_add_overflow(*sum, weight, sum))
		*sum = INT64_MAX;
}
