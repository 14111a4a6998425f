#include "index/query/whole.h"

#include "index/decode/calls.h"

void whole_open(struct whole_trace *whole, struct index *index)
{
	*whole = (struct whole_trace){ .index = index };
	index_hold_run(index, 0, index_progress(index).slices, &whole->run);
	node_run_begin(&whole->run, &whole->summary);
	whole->task_count = index_set(index)->catalog->task_count;
}

void whole_close(struct whole_trace *whole)
{
	index_release_run(whole->index, &whole->run);
	summary_free(&whole->summary);
	*whole = (struct whole_trace){ 0 };
}

const struct task_summary *whole_read_task(const struct whole_trace *whole, uint32_t task,
					   struct summary *into)
{
	if (!into->events)
		summary_add_totals(into, &whole->summary);
	return node_run_read_task(&whole->run, task, into);
}

struct task_summary whole_task(const struct whole_trace *whole, uint32_t task)
{
	struct summary own = { 0 };
	const struct task_summary *found = node_run_read_task(&whole->run, task, &own);
	const struct task_summary life =
		found ? *found
		      : (struct task_summary){ .task = TASK_NONE, .first_change = TIME_NONE };

	summary_free(&own);
	return life;
}

int64_t whole_open_calls_end(const struct whole_trace *whole, uint32_t task)
{
	struct summary own = { 0 };

	whole_read_task(whole, task, &own);

	const int64_t end = open_calls_end(index_set(whole->index), &own, task);

	summary_free(&own);
	return end;
}

static enum walk_step note_traits(void *context, const struct visit *visit)
{
	struct whole_traits *traits = context;
	const struct node *node = visit->node;

	for (size_t i = 0; i < node->tasks.count; i++) {
		const struct task_summary *task =
			node_read_place(node, node->tasks.items[i], visit->summary);

		if (!task)
			continue;

		const struct task_key *key = &catalog_task(node->set->catalog, task->task)->key;

		traits->has_calls |= task->calls > 0;
		traits->has_stacks |= task->greatest > 0;
		traits->has_switches |= task->switches > 0;
		traits->has_lapses |= task->status.waits.lapses && key->kind == TASK_THREAD;
		traits->machine_has_switches[key->machine] |= task->switches > 0;
	}
	return WALK_OVER;
}

struct whole_traits whole_traits_of(struct index *index)
{
	struct whole_traits traits = { 0 };

	index_walk(index, 0, index_progress(index).slices, false, note_traits, &traits);
	return traits;
}
