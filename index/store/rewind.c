#include "index/store/rewind.h"

#define MOST_SLICES_TO_APPLY 2

static void rewind_lazily(struct state_mover *mover, struct trace_state *state, struct index *index,
			  uint64_t number)
{
	index_hold_run(index, 0, number, &mover->run);
	node_run_restore(&mover->run, state);
}

void trace_state_rewind(struct trace_state *state, struct index *index, uint64_t number)
{
	struct state_mover mover = { 0 };

	rewind_lazily(&mover, state, index, number);
	node_run_recall_all(&mover.run, state);
	state->source = NULL;
	state_mover_free(&mover, index);
}

static enum walk_step apply_summary(void *state, const struct visit *visit)
{
	trace_state_apply(state, visit_whole(visit));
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

	if (rewinds)
		rewind_lazily(mover, state, index, number);
	else if (mover->slice < number)
		index_walk(index, mover->slice, number, false, apply_summary, state);
	mover->slice = number;
	return rewinds;
}

void state_mover_free(struct state_mover *mover, struct index *index)
{
	index_release_run(index, &mover->run);
}
