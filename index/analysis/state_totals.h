/* The total time of each function, split into running, runnable and asleep. */
#pragma once

#include "index/query/time_split.h"
#include "index/select/scan.h"

struct state_total {
	struct time_split split;
	bool has_calls;
	bool is_partial; /* the task's state is not known throughout one of its calls */
};

/* Zero is an empty one; free() its items. */
struct state_totals {
	struct state_total *items; /* by name */
	size_t count, capacity;
};

/* Whether the trace of the complete @index records both calls and switches. */
bool state_totals_apply(struct index *index);

/*
 * Fills the empty @totals for the calls that a report of @selection counts in its totals. It stays
 * empty if the trace records no switches or no calls. Waits for the whole index, and returns false
 * if @job is cancelled.
 */
bool state_totals_gather(struct state_totals *totals, struct index *index,
			 const struct selection *selection, struct job *job);

/* The split of the total of @name, or NULL if it is not known. */
const struct time_split *state_totals_of(const struct state_totals *totals, uint32_t name);
