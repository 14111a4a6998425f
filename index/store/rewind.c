#include "index/store/rewind.h"

#define MOST_SLICES_TO_APPLY 2

static enum walk_step apply_summary(void *state, const struct visit *visit)
{
	const struct node *node = visit->node;

	for (size_t i = 0; i < node->tasks.count; i++) {
		if (node_read_place(node, node->tasks.items[i], visit->summary))
			trace_state_apply_task(state, visit->summary, visit->summary->tasks.items);
	}
	trace_state_apply(state, &node->summary);
	return WALK_OVER;
}

static bool holds_too_many(const struct trace_state *state, struct index *index, uint64_t number)
{
	if (!number || !trace_state_is_crowded(state, 0))
		return false;

	const struct node *last = index_node(index, 0, number - 1);
	const bool is_crowded = trace_state_is_crowded(state, last->tasks.count);

	index_release_node(index, last);
	return is_crowded;
}

bool state_mover_go(struct state_mover *mover, struct trace_state *state, struct index *index,
		    uint64_t number)
{
	const bool rewinds = mover->slice > number ||
			     number - mover->slice > MOST_SLICES_TO_APPLY ||
			     holds_too_many(state, index, number);

	if (rewinds) {
		index_hold_run(index, 0, number, &mover->run);
		node_run_restore(&mover->run, state);
	} else if (mover->slice < number) {
		index_walk(index, mover->slice, number, false, apply_summary, state);
	}
	mover->slice = number;
	return rewinds;
}

void state_mover_free(struct state_mover *mover, struct index *index)
{
	index_release_run(index, &mover->run);
}
