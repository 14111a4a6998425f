#include "index/query/range.h"

struct counting {
	struct tally *tally;
	struct index *index;
	uint64_t from, to;
	struct map places; /* by task: 1 + its place */
};

static void add(struct counting *counting, struct task_tally more)
{
	struct tally *tally = counting->tally;

	if (!more.events)
		return;
	if (!map_get(&counting->places, more.task)) {
		*ARRAY_ADD(&tally->tasks) = (struct task_tally){ .task = more.task };
		map_set(&counting->places, more.task, tally->tasks.count);
	}

	struct task_tally *sums[] = {
		&tally->all, &tally->tasks.items[map_get(&counting->places, more.task) - 1]
	};

	for (size_t i = 0; i < COUNT_OF(sums); i++) {
		sums[i]->events += more.events;
		sums[i]->draws += more.draws;
		sums[i]->bytes += more.bytes;
	}
}

static void count_slice(struct counting *counting, uint64_t number)
{
	const struct slice *slice = index_slice(counting->index, number);
	struct task_tally run = { 0 };

	for (uint64_t at = MAX(counting->from, slice->first);
	     at < MIN(counting->to, slice->first + slice->events.count); at++) {
		const struct event *event = &slice->events.items[at - slice->first];

		if (event->task != run.task) {
			add(counting, run);
			run = (struct task_tally){ .task = event->task };
		}
		run.events++;
		run.draws += event->role == ROLE_DRAW;
		run.bytes += event->flags & EVENT_WHOLE_CALL ? event->amount : 0;
	}
	add(counting, run);
	index_release_slice(counting->index, slice);
}

static enum walk_step count_node(void *context, const struct visit *visit)
{
	struct counting *counting = context;
	const struct summary *summary = visit->summary;

	if (summary->first >= counting->from && summary->first + summary->events <= counting->to) {
		visit_whole(visit);
		for (const struct task_summary *task = summary->tasks.items;
		     task < summary->tasks.items + summary->tasks.count; task++)
			add(counting, (struct task_tally){ task->task, task->events, task->draws,
							   task->bytes });
	} else if (visit->is_slice) {
		count_slice(counting, visit->slice);
	} else {
		return WALK_INTO;
	}
	return WALK_OVER;
}

void tally_range(struct tally *tally, struct index *index, uint64_t from, uint64_t to)
{
	struct counting counting = {
		tally, index, from, MIN(to, index_progress(index).events), { 0 }
	};

	tally->all = (struct task_tally){ 0 };
	tally->tasks.count = 0;
	if (from < counting.to)
		index_walk(index, index_locate(index, KEY_ORDINAL, (int64_t)from),
			   index_locate(index, KEY_ORDINAL, (int64_t)counting.to - 1) + 1, false,
			   count_node, &counting);
	map_free(&counting.places);
}

const struct task_tally *tally_task(const struct tally *tally, uint32_t task)
{
	for (size_t i = 0; i < tally->tasks.count; i++) {
		if (tally->tasks.items[i].task == task)
			return &tally->tasks.items[i];
	}
	return NULL;
}

void tally_free(struct tally *tally)
{
	free(tally->tasks.items);
	*tally = (struct tally){ 0 };
}
