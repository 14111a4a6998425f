#include "index/select/kept_time.h"

/* Both ends of a call ask for its sum, and so may several words of one question. */
#define SUMS_KEPT 256

struct kept_timer {
	struct cutter *cutter;
	struct event_reader reader; /* for its notes of where calls end */
	struct kept_sum {
		uint64_t key; /* 1 + the entry's ordinal */
		int64_t time;
	} sums[SUMS_KEPT];
};

struct kept_walk {
	struct kept_timer *timer;
	uint32_t task;
	uint64_t next, end; /* the ordinals that are left */
	uint64_t time;
};

struct kept_timer *kept_timer_new(const struct cuts *cuts, struct index *index)
{
	if (!cuts || !(cuts->levels || cuts->shortest || cuts_have(cuts, CUT_DROP) ||
		       cuts_have(cuts, CUT_HIDE) || cuts_have(cuts, CUT_CALLERS)))
		return NULL;

	struct kept_timer *timer = xcalloc(1, sizeof(*timer));

	timer->cutter = cutter_new(cuts, index);
	timer->reader.index = index;
	event_reader_keep_notes(&timer->reader);
	return timer;
}

void kept_timer_free(struct kept_timer *timer)
{
	if (!timer)
		return;
	cutter_free(timer->cutter);
	event_reader_free(&timer->reader);
	free(timer);
}

/* Adds the call that is entered at @at of the slice @number, and steps over it. */
static void add_call(struct kept_walk *walk, const struct slice *slice, uint64_t number, size_t at)
{
	const struct event *entry = &slice->events.items[at];
	const uint32_t partner = slice->partners.items[at];
	struct call_end end = { .duration = entry->duration, .ordinal = slice->first + partner };

	if (partner == PARTNER_NONE &&
	    !recall_end(&walk->timer->reader, number + 1, entry->task, entry->depth, &end))
		return;
	walk->time += (uint64_t)MAX(end.duration, 0);
	/* What ends an abandoned call may be the next one's entry. */
	walk->next = MAX(walk->next, end.ordinal);
}

static void add_slice(struct kept_walk *walk, uint64_t number)
{
	struct index *index = walk->timer->reader.index;
	const struct slice *slice = index_slice(index, number);
	const uint8_t *kept = cutter_apply(walk->timer->cutter, slice)->kept.items;
	const uint64_t end = MIN(walk->end, slice->first + slice->events.count);

	walk->next = MAX(walk->next, slice->first);
	while (walk->next < end) {
		const size_t at = walk->next++ - slice->first;
		const struct event *event = &slice->events.items[at];

		if (kept[at] && event->task == walk->task && event->kind == EVENT_ENTER)
			add_call(walk, slice, number, at);
	}
	index_release_slice(index, slice);
}

static enum walk_step add_node(void *context, const struct visit *visit)
{
	struct kept_walk *walk = context;

	if (visit->summary->first + visit->summary->events <= walk->next)
		return WALK_OVER;

	const struct task_summary *task = visit_task(visit, walk->task);

	if (!task || !task->calls || !cutter_may_keep(walk->timer->cutter, visit))
		return WALK_OVER;
	if (visit->is_slice)
		add_slice(walk, visit->slice);
	return walk->next < walk->end ? WALK_INTO : WALK_STOP;
}

int64_t kept_timer_sum(struct kept_timer *timer, uint32_t task, uint64_t entry, uint64_t end)
{
	struct index *index = timer->reader.index;
	struct kept_sum *sum = &timer->sums[entry % SUMS_KEPT];
	struct kept_walk walk = { timer, task, entry + 1, end, 0 };

	if (sum->key != entry + 1) {
		index_walk(index, index_locate(index, KEY_ORDINAL, (int64_t)entry),
			   index_locate(index, KEY_ORDINAL, (int64_t)end - 1) + 1, false, add_node,
			   &walk);
		*sum = (struct kept_sum){ entry + 1, (int64_t)walk.time };
	}
	return sum->time;
}
