#include "index/query/time_split.h"

enum switch_knowledge {
	SWITCHES_UNRECORDED = 1,
	SWITCHES_RECORDED,
};

/* One task's statuses in the slice: that at its start, then one for each change. */
struct status_run {
	uint32_t task, first, count;
	bool is_filled; /* until then the statuses have only the `since` and `state` of the changes
			 */
};

struct wait_reader {
	struct index *index;
	const struct slice *slice;
	uint64_t number;	/* of the slice; SLICE_NONE until its changes are grouped */
	struct map run_of_task; /* 1 + its place in `runs` */
	ARRAY(struct status_run) runs;
	ARRAY(struct task_status) statuses;
	ARRAY(uint8_t) knowledge; /* by task: an enum switch_knowledge, or 0 */
};

struct wait_reader *wait_reader_new(struct index *index)
{
	struct wait_reader *reader = xcalloc(1, sizeof(*reader));

	reader->index = index;
	return reader;
}

void wait_reader_free(struct wait_reader *reader)
{
	if (!reader)
		return;
	map_free(&reader->run_of_task);
	free(reader->knowledge.items);
	free(reader->runs.items);
	free(reader->statuses.items);
	free(reader);
}

void wait_reader_enter(struct wait_reader *reader, const struct slice *slice)
{
	reader->slice = slice;
	reader->number = SLICE_NONE;
}

struct status_search {
	uint32_t task;
	struct task_status status;
	bool changes, switches, cpu_switches;
};

static enum walk_step look_for_switches(void *context, const struct visit *visit)
{
	struct status_search *search = context;
	const struct task_summary *task = visit_task(visit, search->task);

	search->cpu_switches |= visit->summary->cpu_switches > 0;
	search->changes |= task && task->first_change != TIME_NONE;
	search->switches |= task && task->switches;
	return search->switches ? WALK_STOP : WALK_OVER;
}

bool wait_reader_knows(struct wait_reader *reader, uint32_t task)
{
	struct status_search search = { .task = task };

	ARRAY_RESERVE(&reader->knowledge, (size_t)task + 1);

	uint8_t *knowledge = &reader->knowledge.items[task];

	if (!*knowledge) {
		index_walk(reader->index, 0, index_progress(reader->index).slices, false,
			   look_for_switches, &search);
		*knowledge = search.switches || (search.cpu_switches && search.changes)
				     ? SWITCHES_RECORDED
				     : SWITCHES_UNRECORDED;
	}
	return *knowledge == SWITCHES_RECORDED;
}

static enum walk_step look_for_status(void *context, const struct visit *visit)
{
	struct status_search *search = context;
	const struct task_summary *task = visit_task(visit, search->task);

	if (task)
		search->status = task->status;
	return task ? WALK_STOP : WALK_OVER;
}

/* The status of @task at the start of slice @number. */
static struct task_status status_before(struct index *index, uint64_t number, uint32_t task)
{
	struct status_search search = { .task = task, .status.since = TIME_NONE };

	index_walk(index, 0, number, true, look_for_status, &search);
	return search.status;
}

static struct task_waits waits_until(const struct task_status *status, int64_t time)
{
	struct task_waits waits = status->waits;

	task_waits_add(&waits, status->state, (int64_t)((uint64_t)time - (uint64_t)status->since));
	return waits;
}

static struct task_status status_after(const struct task_status *status, int64_t time,
				       uint8_t state)
{
	struct task_status next = { .waits = waits_until(status, time),
				    .since = time,
				    .state = state };

	next.waits.lapses += state == STATE_UNKNOWN;
	return next;
}

static struct wait_mark mark_of(const struct task_status *status, int64_t time)
{
	/* A task that has not changed its state yet has been running since it was first seen. */
	return (struct wait_mark){ .waits = waits_until(status, time),
				   .is_lost =
					   status->state == STATE_UNKNOWN && status->waits.lapses,
				   .is_waiting =
					   status->state > STATE_RUNNING && status->since < time };
}

static struct status_run *run_of(struct wait_reader *reader, uint32_t task)
{
	if (!map_get(&reader->run_of_task, task)) {
		*ARRAY_ADD(&reader->runs) = (struct status_run){ .task = task, .count = 1 };
		map_set(&reader->run_of_task, task, reader->runs.count);
	}
	return &reader->runs.items[map_get(&reader->run_of_task, task) - 1];
}

/* Sorts the slice's changes by task. */
static void group_changes(struct wait_reader *reader)
{
	const struct state_change *changes = reader->slice->changes.items;
	const size_t count = reader->slice->changes.count;

	reader->number = index_locate(reader->index, KEY_ORDINAL, (int64_t)reader->slice->first);
	reader->runs.count = reader->statuses.count = 0;
	map_clear(&reader->run_of_task);
	for (size_t i = 0; i < count; i++) {
		if (changes[i].cpu == CPU_NONE)
			run_of(reader, changes[i].task)->count++;
	}
	for (size_t i = 0; i < reader->runs.count; i++) {
		struct status_run *run = &reader->runs.items[i];

		run->first = (uint32_t)reader->statuses.count;
		reader->statuses.count += run->count;
		run->count = 1;
	}
	ARRAY_RESERVE(&reader->statuses, reader->statuses.count);
	for (size_t i = 0; i < count; i++) {
		struct status_run *run =
			changes[i].cpu == CPU_NONE ? run_of(reader, changes[i].task) : NULL;

		if (run)
			reader->statuses.items[run->first + run->count++] =
				(struct task_status){ .since = changes[i].time,
						      .state = changes[i].state };
	}
}

static struct wait_mark mark_in_slice(struct wait_reader *reader, uint32_t task, int64_t time)
{
	struct status_run *run = run_of(reader, task);

	if (!run->is_filled && run->count == 1) {
		run->first = (uint32_t)reader->statuses.count;
		*ARRAY_ADD(&reader->statuses) = (struct task_status){ 0 };
	}

	struct task_status *statuses = &reader->statuses.items[run->first];
	uint32_t low = 0, high = run->count;

	if (!run->is_filled) {
		statuses[0] = status_before(reader->index, reader->number, task);
		for (uint32_t i = 1; i < run->count; i++)
			statuses[i] = status_after(&statuses[i - 1], statuses[i].since,
						   statuses[i].state);
		run->is_filled = true;
	}
	while (high - low > 1) {
		const uint32_t middle = (low + high) / 2;

		*(statuses[middle].since <= time ? &low : &high) = middle;
	}
	return mark_of(&statuses[low], time);
}

static struct wait_mark mark_elsewhere(struct index *index, uint32_t task, struct instant instant)
{
	const uint64_t number = index_locate(index, KEY_ORDINAL, (int64_t)instant.ordinal);

	if (number == SLICE_NONE)
		return (struct wait_mark){ .is_lost = true };

	struct task_status status = status_before(index, number + 1, task);

	/* After the slice's last change, its summary is enough. */
	if (status.since <= instant.time)
		return mark_of(&status, instant.time);

	const struct slice *slice = index_slice(index, number);

	status = status_before(index, number, task);
	for (size_t i = 0; i < slice->changes.count; i++) {
		const struct state_change *change = &slice->changes.items[i];

		if (change->cpu == CPU_NONE && change->task == task && change->time <= instant.time)
			status = status_after(&status, change->time, change->state);
	}
	index_release_slice(index, slice);
	return mark_of(&status, instant.time);
}

struct wait_mark wait_reader_mark(struct wait_reader *reader, uint32_t task, struct instant instant)
{
	const struct slice *slice = reader->slice;
	const bool is_within = slice && instant.ordinal - slice->first < slice->events.count;

	if (is_within && reader->number == SLICE_NONE)
		group_changes(reader);
	if (is_within && reader->number != SLICE_NONE)
		return mark_in_slice(reader, task, instant.time);
	return mark_elsewhere(reader->index, task, instant);
}

bool time_split_between(const struct wait_mark *start, const struct wait_mark *end,
			int64_t duration, bool may_start_waiting, struct time_split *split)
{
	const uint64_t runnable = (uint64_t)end->waits.runnable - (uint64_t)start->waits.runnable;
	const uint64_t asleep = (uint64_t)end->waits.asleep - (uint64_t)start->waits.asleep;

	if (start->is_lost || end->is_lost || start->waits.lapses != end->waits.lapses ||
	    (start->is_waiting && !may_start_waiting) || duration < 0 ||
	    runnable > (uint64_t)duration || asleep > (uint64_t)duration - runnable)
		return false;
	*split = (struct time_split){ duration - (int64_t)(runnable + asleep), (int64_t)runnable,
				      (int64_t)asleep };
	return true;
}
