#include "index/store/node_run.h"

void node_run_begin(struct node_run *run, struct summary *summary)
{
	run->places.count = 0;
	for (size_t i = 0; i < run->nodes.count; i++) {
		summary_append(summary, &run->nodes.items[i]->summary);
		*ARRAY_ADD(&run->places) = 0;
	}
}

/* The next task of the run's node @at that has not been joined, or TASK_NONE. */
static uint32_t pending_task(const struct node_run *run, size_t at)
{
	const struct node *node = run->nodes.items[at];
	const size_t place = run->places.items[at];

	return place < node->tasks.count ? node->tasks.items[place].task : TASK_NONE;
}

/* Adds a node's part of a task to @into, whose last task that is unless it @is_new. */
static void join_place(const struct node *node, struct task_place place, bool is_new,
		       struct summary *part, struct summary *into)
{
	if (is_new)
		node_add_place(node, place, into);
	else if (node_read_place(node, place, part))
		summary_extend_task(into, part, part->tasks.items);
}

static void join_task(struct node_run *run, uint32_t task, struct summary *into)
{
	const size_t count = into->tasks.count;

	for (size_t at = 0; at < run->nodes.count; at++) {
		const struct node *node = run->nodes.items[at];

		if (pending_task(run, at) == task)
			join_place(node, node->tasks.items[run->places.items[at]++],
				   into->tasks.count == count, &run->part, into);
	}
}

const struct task_summary *node_run_next_task(struct node_run *run, struct summary *into)
{
	const size_t count = into->tasks.count;

	while (into->tasks.count == count) {
		uint32_t task = TASK_NONE;

		for (size_t at = 0; at < run->nodes.count; at++)
			task = MIN(task, pending_task(run, at));
		if (task == TASK_NONE)
			return NULL;
		join_task(run, task, into);
	}
	return &into->tasks.items[count];
}

const struct task_summary *node_run_read_task(const struct node_run *run, uint32_t task,
					      struct summary *into)
{
	struct summary part = { 0 };

	summary_drop_tasks(into);
	for (size_t at = 0; at < run->nodes.count; at++) {
		const struct task_place *place = node_find_task(run->nodes.items[at], task);

		if (place)
			join_place(run->nodes.items[at], *place, !into->tasks.count, &part, into);
	}
	summary_free(&part);
	return into->tasks.count ? into->tasks.items : NULL;
}

size_t node_run_encode(struct node_run *run, const struct node_link links[NODE_FANOUT],
		       struct text *out)
{
	struct summary joined = { 0 };
	struct text rows = { 0 };
	size_t count = 0;

	node_run_begin(run, &joined);
	node_encode_head(&joined, links, out);

	const size_t tables_at = out->length;

	for (const struct task_summary *task; (task = node_run_next_task(run, &joined)); count++) {
		node_encode_task(&joined, task, &rows);
		summary_drop_tasks(&joined);
	}
	text_varint(out, count);
	text_append(out, rows.data, rows.length);
	text_free(&rows);
	summary_free(&joined);
	return tables_at;
}

/* @unknown is how many of the track's outermost frames are still to be found. */
static void learn_task(struct task_track *track, uint16_t *unknown, const struct node *node,
		       const struct summary *part)
{
	const struct task_summary *task = part->tasks.items;

	if (!track->seen) {
		track->seen = true;
		track->status = task->status;
		stack_resize(&track->stack, task->after, node->summary.start_time,
			     node->summary.first);
		*unknown = task->after;
	}
	if (task->events && track->last_time == TIME_NONE)
		track->last_time = task->last_time;
	for (uint32_t depth = task->least; depth < MIN(*unknown, task->after); depth++)
		track->stack.items[depth] =
			part->opened.items[task->opened_at + depth - task->least];
	*unknown = MIN(*unknown, task->least);
}

/* The latest node that knows the task tells nearly all, so the others mostly need only a glance. */
static void recall_task(struct task_source *source, struct task_track *track)
{
	struct node_run *run = CONTAINER_OF(source, struct node_run, source);
	uint16_t unknown = 0;

	for (size_t at = run->nodes.count; at--;) {
		const struct node *node = run->nodes.items[at];
		const struct task_place *place = node_find_task(node, track->task);

		if (!place)
			continue;

		const struct task_glance glance = node_glance(node, *place);
		const bool tells_more = !track->seen || glance.least < unknown ||
					(glance.has_events && track->last_time == TIME_NONE);

		track->calls += glance.calls;
		if (tells_more && node_read_place(node, *place, &run->part))
			learn_task(track, &unknown, node, &run->part);
	}
}

void node_run_serve(struct node_run *run, struct trace_state *state)
{
	run->source.recall = recall_task;
	state->source = &run->source;
}

void node_run_restore(struct node_run *run, struct trace_state *state)
{
	trace_state_reset(state);
	for (size_t at = 0; at < run->nodes.count; at++)
		trace_state_apply(state, &run->nodes.items[at]->summary);
	node_run_serve(run, state);
}

void node_run_free(struct node_run *run)
{
	free(run->nodes.items);
	free(run->places.items);
	summary_free(&run->part);
	*run = (struct node_run){ 0 };
}
