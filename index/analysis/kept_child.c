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

/* A search for the events of one task that the cuts keep. */
struct kept_search {
	struct event_search search;
	struct event_reader *reader;
	struct cutter *cutter;
	struct job *job;
	struct stack callers; /* see find_kept_callers() */
};

static bool may_keep(const struct event_search *search, const struct visit *visit)
{
	const struct kept_search *kept = CONTAINER_OF(search, const struct kept_search, search);

	return !job_cancelled(kept->job) && visit_task(visit, search->task) &&
	       cutter_may_keep(kept->cutter, visit);
}

static bool is_kept(const struct event_search *search, const struct event *event)
{
	const struct kept_search *kept = CONTAINER_OF(search, const struct kept_search, search);
	const struct slice *slice = kept->reader->slice;

	return event->task == search->task &&
	       cutter_apply(kept->cutter, slice)->kept.items[event - slice->events.items];
}

/* Sets `callers` to the kept calls around the event at @ordinal, or around the call it bounds. */
static void find_kept_callers(struct kept_search *kept, uint64_t ordinal)
{
	const size_t depth = event_at(kept->reader, ordinal)->depth;

	find_stack(kept->reader, kept->search.task, ordinal, &kept->callers);
	kept->callers.count = MIN(kept->callers.count, depth);
	event_at(kept->reader, ordinal);
	cutter_trim_stack(kept->cutter, kept->reader->slice, kept->search.task, &kept->callers);
}

/* Starts at the event at @ordinal. Returns false, with nothing to free, if it cannot. */
static bool kept_search_init(struct kept_search *kept, struct event_reader *reader,
			     struct cuts *cuts, uint64_t ordinal, struct job *job)
{
	const struct filter filter = { .cuts = cuts, .task = TASK_NONE };
	const struct event *event = event_at(reader, ordinal);

	if (!event || !scan_prepare_filter(reader->index, &filter, job))
		return false;
	*kept = (struct kept_search){ { may_keep, is_kept, event->task, .task_only = true },
				      reader,
				      cutter_new(cuts, reader->index),
				      .job = job };
	find_kept_callers(kept, ordinal);
	return true;
}

static void kept_search_free(struct kept_search *kept)
{
	cutter_free(kept->cutter);
	free(kept->callers.items);
}

static uint64_t innermost_entry(const struct stack *stack)
{
	return stack->count ? stack->items[stack->count - 1].entry : ORDINAL_NONE;
}

uint64_t find_kept_parent(struct event_reader *reader, struct cuts *cuts, uint64_t ordinal,
			  struct job *job)
{
	struct kept_search kept;

	if (!kept_search_init(&kept, reader, cuts, ordinal, job))
		return ORDINAL_NONE;

	const uint64_t parent = innermost_entry(&kept.callers);

	kept_search_free(&kept);
	return parent;
}

/* The entry of the call that the event at @ordinal is the exit of; else @ordinal. */
static uint64_t start_of_row(struct event_reader *reader, uint64_t ordinal)
{
	const uint64_t entry = event_at(reader, ordinal)->kind == EVENT_EXIT
				       ? find_partner(reader, ordinal)
				       : ORDINAL_NONE;

	return entry == ORDINAL_NONE ? ordinal : entry;
}

/* The first ordinal past the row that starts at @ordinal; ORDINAL_NONE if it never ends. */
static uint64_t end_of_row(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *event = event_at(reader, ordinal);
	struct call_end end;

	if (event->kind != EVENT_ENTER)
		return ordinal + 1;
	return find_call_end(reader, event->task, event->depth, ordinal, &end)
		       ? MAX(end.ordinal + !end.unpaired, ordinal + 1)
		       : ORDINAL_NONE;
}

uint64_t find_kept_sibling(struct event_reader *reader, struct cuts *cuts, uint64_t ordinal,
			   bool backward, struct job *job)
{
	struct kept_search kept;

	if (!kept_search_init(&kept, reader, cuts, ordinal, job))
		return ORDINAL_NONE;
	ordinal = start_of_row(reader, ordinal);

	const size_t level = kept.callers.count;
	const uint64_t parent = innermost_entry(&kept.callers);
	uint64_t found =
		find_event(reader, &kept.search, backward ? 0 : end_of_row(reader, ordinal),
			   backward ? ordinal : ORDINAL_NONE, backward);

	if (found != ORDINAL_NONE) {
		find_kept_callers(&kept, found);
		/* The last event of a call that has no exit lies inside it. */
		found = kept.callers.count > level ? kept.callers.items[level].entry
						   : start_of_row(reader, found);
		kept.callers.count = MIN(kept.callers.count, level);
		if (innermost_entry(&kept.callers) != parent || job_cancelled(job))
			found = ORDINAL_NONE;
	}
	kept_search_free(&kept);
	return found;
}
