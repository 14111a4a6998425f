/*
 * The median duration of functions' calls. The index's histograms bound each to a power of two at
 * no cost, and a search of the calls within those bounds finds one within 1% of it.
 */
#pragma once

#include "index/analysis/why/timed_calls.h"
#include "index/query/whole.h"

struct median {
	uint32_t function;
	uint64_t calls;
	int64_t longest;
	int64_t low, high; /* it lies between these, inclusive */
	uint64_t rank;	   /* its place among the calls between them, from 1 */
	bool is_wanted;	   /* set it to have medians_refine() find `typical` */
	bool has_typical;
	struct timed_call typical;
};

/* Zero is an empty one. */
struct medians {
	ARRAY(struct median) rows; /* one for each function that has calls */
	struct map row_of;	   /* by function: 1 + its row */
};

/* Fills the zeroed @medians with their bounds. The @index must be complete. */
void medians_load(struct medians *medians, struct index *index);
void medians_free(struct medians *medians);

/* Finds a typical call of each function that `is_wanted`. Returns false if @job is cancelled. */
bool medians_refine(struct medians *medians, struct index *index, const struct whole_trace *whole,
		    struct job *job);

/* NULL if @function has no calls. */
static inline struct median *median_of(const struct medians *medians, uint32_t function)
{
	const uint64_t row = map_get(&medians->row_of, function);

	return row ? &medians->rows.items[row - 1] : NULL;
}

/* The duration of the typical call or, if none was looked for, the most that it can be. */
static inline int64_t median_value(const struct median *median)
{
	return median->has_typical ? median->typical.duration : median->high;
}
