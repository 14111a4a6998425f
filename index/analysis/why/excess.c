#include "index/analysis/why/excess.h"

struct excess_frame {
	struct timed_call call;
	uint32_t node;
	bool has_waited;
};

struct excess_scan {
	struct scan scan;
	struct excess *excess;
	enum excess_side side;
	excess_call_visitor *visitor;
	void *context;
	ARRAY(struct excess_frame) frames;
};

static uint32_t child_node(struct excess *excess, uint32_t parent, const struct event *entry)
{
	const uint64_t key = (uint64_t)parent << 32 | entry->function;
	const uint32_t node = (uint32_t)map_get(&excess->children, key);

	if (node)
		return node;
	if (excess->nodes.count >= LIMIT_WHY_PATHS) {
		excess->is_truncated = true;
		return parent;
	}
	map_set(&excess->children, key, excess->nodes.count);
	*ARRAY_ADD(&excess->nodes) = (struct excess_node){
		.parent = parent,
		.function = entry->function,
		.wait_state = entry->flags & EVENT_WAIT ? entry->state : STATE_UNKNOWN,
	};
	return (uint32_t)excess->nodes.count - 1;
}

/* The sums wrap, since a damaged trace may claim any duration. */
static void add_self_time(struct excess_scan *walk, uint32_t node, uint64_t time)
{
	int64_t *self = &walk->excess->nodes.items[node].self[walk->side];

	*self = (int64_t)((uint64_t)*self + time);
}

/* The innermost frame's call is complete. */
static void close_frame(struct excess_scan *walk)
{
	const struct excess_frame *frame = &walk->frames.items[--walk->frames.count];
	struct excess_node *node = &walk->excess->nodes.items[frame->node];

	if (walk->visitor)
		walk->visitor(walk->context, &frame->call, frame->has_waited);
	if (walk->frames.count && frame[-1].node == frame->node)
		return;
	add_self_time(walk, frame->node, (uint64_t)frame->call.duration);
	if (walk->frames.count)
		add_self_time(walk, frame[-1].node, -(uint64_t)frame->call.duration);
	if (walk->side == SIDE_OWN &&
	    (!node->calls[SIDE_OWN] || frame->call.duration > node->longest)) {
		node->longest = frame->call.duration;
		node->longest_at = frame->call.entry;
	}
	node->calls[walk->side]++;
}

/* Ends the calls inside the outermost that are at @depth or deeper. @exit may be NULL. */
static void end_frames(struct excess_scan *walk, uint32_t depth, int64_t time, uint64_t ordinal,
		       const struct event *exit)
{
	while (walk->frames.count > 1) {
		struct timed_call *call = &walk->frames.items[walk->frames.count - 1].call;

		if (call->depth < depth)
			return;
		call->is_cut = !exit || call->depth != depth;
		call->duration = MAX(call->is_cut ? time - call->start : exit->duration, 0);
		call->end = ordinal;
		close_frame(walk);
	}
}

static bool follow_events(struct scan *scan, struct piece *piece)
{
	struct excess_scan *walk = CONTAINER_OF(scan, struct excess_scan, scan);
	const struct timed_call root = walk->frames.items[0].call;

	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];
		const uint64_t ordinal = piece->slice->first + at;

		if (event->task != root.task)
			continue;
		end_frames(walk, event->depth, event->time, ordinal,
			   event->kind == EVENT_EXIT && !(event->flags & EVENT_UNPAIRED) ? event
											 : NULL);
		if (event->kind != EVENT_ENTER || entry_is_past_limit(event) || ordinal == root.end)
			continue;

		struct excess_frame *parent = &walk->frames.items[walk->frames.count - 1];
		const uint32_t node = child_node(walk->excess, parent->node, event);

		parent->has_waited |= event->flags & EVENT_WAIT && event->state != STATE_RUNNABLE;
		*ARRAY_ADD(&walk->frames) = (struct excess_frame){
			.call = { .start = event->time,
				  .entry = ordinal,
				  .task = event->task,
				  .function = event->function,
				  .depth = event->depth },
			.node = node,
		};
	}
	return true;
}

bool excess_add(struct excess *excess, struct index *index, const struct timed_call *call,
		enum excess_side side, excess_call_visitor *visitor, void *context, struct job *job)
{
	struct excess_scan walk = { .scan = { .set = index_set(index),
					      .index = index,
					      .selection = SELECTION_ALL,
					      .keep_events = true,
					      .job = job,
					      .deliver = follow_events },
				    .excess = excess,
				    .side = side,
				    .visitor = visitor,
				    .context = context };

	walk.scan.selection.from = call->entry + 1;
	walk.scan.selection.to = call->end + (call->end != ORDINAL_NONE);
	walk.scan.selection.filter.task = call->task;
	if (!excess->nodes.count)
		*ARRAY_ADD(&excess->nodes) = (struct excess_node){ .function = call->function };
	*ARRAY_ADD(&walk.frames) = (struct excess_frame){ .call = *call };

	const bool finished = scan_run(&walk.scan);

	end_frames(&walk, 0, timed_call_end(call), call->end, NULL);
	close_frame(&walk);
	free(walk.frames.items);
	return finished;
}

static int compare_nodes(const void *a, const void *b, void *context)
{
	const struct excess_node *nodes = context;
	const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	const int order = COMPARE(excess_of(&nodes[right]), excess_of(&nodes[left]));

	return order ? order : COMPARE(left, right);
}

void excess_sort(struct excess *excess)
{
	ARRAY_RESERVE(&excess->order, excess->nodes.count);
	excess->order.count = excess->nodes.count;
	for (uint32_t i = 0; i < excess->order.count; i++)
		excess->order.items[i] = i;
	qsort_r(excess->order.items, excess->order.count, sizeof(uint32_t), compare_nodes,
		excess->nodes.items);
}

void excess_path(const struct excess *excess, uint32_t node, struct stack *stack)
{
	const struct excess_node *nodes = excess->nodes.items;

	stack->count = 1;
	for (uint32_t at = node; at; at = nodes[at].parent)
		stack->count++;
	ARRAY_RESERVE(stack, stack->count);
	for (size_t i = stack->count; i--; node = nodes[node].parent)
		stack->items[i] = (struct stack_frame){ .function = nodes[node].function };
}

void excess_free(struct excess *excess)
{
	free(excess->nodes.items);
	free(excess->order.items);
	map_free(&excess->children);
}
