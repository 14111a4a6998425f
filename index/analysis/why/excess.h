/* The self time of each call path inside two calls of one function, side by side. */
#pragma once

#include "index/analysis/why/timed_calls.h"

enum excess_side {
	SIDE_OWN,
	SIDE_TYPICAL,
};

struct excess_node {
	uint32_t parent, function; /* node 0 is the call itself, and its own parent */
	int64_t self[2];	   /* by enum excess_side */
	uint64_t calls[2];
	uint64_t longest_at; /* the entry of its longest call on the own side, if it has any */
	int64_t longest;
	uint8_t wait_state; /* if it is a wait, the task's state in it; else STATE_UNKNOWN */
};

/* Zero is an empty one. */
struct excess {
	ARRAY(struct excess_node) nodes;
	ARRAY(uint32_t) order; /* of the nodes, after excess_sort() */
	struct map children;   /* by parent and function */
	bool is_truncated; /* the paths past LIMIT_WHY_PATHS count as their callers' self time */
};

/* Takes a call that has ended, and whether its task was off the CPU directly inside it. */
typedef void excess_call_visitor(void *context, const struct timed_call *call, bool has_waited);

/*
 * Adds @call, whose `entry` is known, and shows it and every call inside to @visitor, unless that
 * is NULL. Returns false if @job is cancelled.
 */
bool excess_add(struct excess *excess, struct index *index, const struct timed_call *call,
		enum excess_side side, excess_call_visitor *visitor, void *context,
		struct job *job);

static inline int64_t excess_of(const struct excess_node *node)
{
	return (int64_t)((uint64_t)node->self[SIDE_OWN] - (uint64_t)node->self[SIDE_TYPICAL]);
}

/* Sets `order`: the largest excess first. */
void excess_sort(struct excess *excess);

/* Replaces @stack with frames that hold the functions from the call itself down to @node. */
void excess_path(const struct excess *excess, uint32_t node, struct stack *stack);

void excess_free(struct excess *excess);
