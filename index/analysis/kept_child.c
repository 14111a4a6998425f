#include "index/analysis/kept_child.h"

struct child_search {
	struct call_walker walker;
	uint64_t parent, longest; /* the ordinals of entries */
	int64_t most;
};

static void tag_children(struct call_walker *walker, uint32_t task, struct call *call,
			 const struct call *parent, const struct event *event)
{
	(void)task;
	(void)event;
	call->tag = parent &&
		    parent->entry == CONTAINER_OF(walker, struct child_search, walker)->parent;
}

static void weigh_child(struct call_walker *walker, uint32_t task, const struct call *call,
			const struct event *event)
{
	struct child_search *search = CONTAINER_OF(walker, struct child_search, walker);

	(void)task;
	(void)event;
	if (call->tag && call->duration > search->most) {
		search->most = call->duration;
		search->longest = call->entry;
	}
}

uint64_t find_longest_kept_child(struct event_reader *reader, struct cuts *cuts, uint64_t ordinal,
				 struct job *job)
{
	static const struct call_handlers handlers = { tag_children, weigh_child,
						       .ignores_payloads = true };
	const struct event *event = event_at(reader, ordinal);

	if (event && event->kind == EVENT_EXIT)
		event = event_at(reader, ordinal = find_partner(reader, ordinal));
	if (!event || event->kind != EVENT_ENTER)
		return ORDINAL_NONE;

	struct child_search search = { { index_set(reader->index), .handlers = &handlers },
				       .parent = ordinal,
				       .longest = ORDINAL_NONE,
				       .most = -1 };
	struct selection inside = { ordinal, ORDINAL_NONE,
				    .filter = { .cuts = cuts, .task = event->task } };
	struct call_end end;

	if (find_call_end(reader, event->task, event->depth, ordinal, &end))
		inside.to = end.ordinal + 1;

	const bool finished = scan_calls(reader->index, &inside, &search.walker, job);

	call_walker_free(&search.walker);
	return finished ? search.longest : ORDINAL_NONE;
}
