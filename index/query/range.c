#include "index/query/range.h"

#include "index/store/decoder.h"

struct range_walk {
	struct summary *summary;
	struct index *index;
	uint64_t from, to;
	struct decoder *decoder; /* NULL for RANGE_COUNTS */
	struct map places;	 /* by task: 1 + its place in the summary */
};

/* A task that is new starts as @first, and then the result is NULL. */
static struct task_summary *find_or_add(struct range_walk *walk, const struct task_summary *first)
{
	const uint64_t place = map_get(&walk->places, first->task);

	if (place)
		return &walk->summary->tasks.items[place - 1];
	*ARRAY_ADD(&walk->summary->tasks) = *first;
	map_set(&walk->places, first->task, walk->summary->tasks.count);
	return NULL;
}

static void add_task(struct range_walk *walk, const struct task_summary *more)
{
	struct task_summary *task = find_or_add(walk, more);

	if (task)
		task_summary_add(task, more);
}

static void add_summary(struct range_walk *walk, const struct summary *more)
{
	summary_add_totals(walk->summary, more);
	for (size_t i = 0; i < more->tasks.count; i++)
		add_task(walk, &more->tasks.items[i]);
}

static struct task_summary blank_task(uint32_t task)
{
	return (struct task_summary){ .task = task,
				      .least = UINT16_MAX,
				      .first_change = TIME_NONE };
}

/* Adds the run of one task's events that starts at @at, and returns where it ends. */
static size_t count_run(struct range_walk *walk, const struct event *events, size_t at, size_t end)
{
	struct task_summary run = blank_task(events[at].task);

	for (; at < end && events[at].task == run.task; at++) {
		const struct event *event = &events[at];

		run.events++;
		run.draws += event->role == ROLE_DRAW;
		run.bytes += event->flags & EVENT_WHOLE_CALL ? event->amount : 0;
		run.least = MIN(run.least, event->depth);
		run.greatest = MAX(run.greatest, event->depth + (event->kind == EVENT_ENTER));
	}
	walk->summary->events += run.events;
	walk->summary->draws += run.draws;
	walk->summary->bytes += run.bytes;
	add_task(walk, &run);
	return at;
}

static void count_part(struct range_walk *walk, uint64_t number)
{
	const struct slice *slice = index_slice(walk->index, number);
	const struct event *events = slice->events.items;
	const size_t begin = slice_offset(slice, walk->from), end = slice_offset(slice, walk->to);

	for (size_t at = begin; at < end;)
		at = count_run(walk, events, at, end);
	for (size_t i = 0; end && i < slice->changes.count; i++) {
		const struct state_change *change = &slice->changes.items[i];
		struct task_summary task = blank_task(change->task);

		task.first_change = change->time;
		if (change->cpu == CPU_NONE && change->time <= events[end - 1].time &&
		    (!begin || change->time > events[begin - 1].time))
			add_task(walk, &task);
	}
	index_release_slice(walk->index, slice);
}

static enum walk_step add_node(void *context, const struct visit *visit)
{
	struct range_walk *walk = context;
	struct summary part = { 0 };

	if (visit->summary->first >= walk->from &&
	    visit->summary->first + visit->summary->events <= walk->to) {
		add_summary(walk, visit_whole(visit));
	} else if (!visit->is_slice) {
		return WALK_INTO;
	} else if (walk->decoder) {
		decoder_track_part(walk->decoder, visit->slice, walk->from, walk->to, &part);
		add_summary(walk, &part);
		summary_free(&part);
	} else {
		count_part(walk, visit->slice);
	}
	return WALK_OVER;
}

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(((const struct task_summary *)a)->task,
		       ((const struct task_summary *)b)->task);
}

void range_summarize(struct summary *summary, struct index *index, uint64_t from, uint64_t to,
		     enum range_detail detail)
{
	struct range_walk walk = { summary, index, from,
				   .to = MIN(to, index_progress(index).events) };
	struct decoder decoder;

	summary_clear(summary);
	if (from >= walk.to)
		return;
	if (detail == RANGE_EVERYTHING)
		decoder_init(walk.decoder = &decoder, index);
	index_walk(index, index_locate(index, KEY_ORDINAL, (int64_t)from),
		   index_locate(index, KEY_ORDINAL, (int64_t)walk.to - 1) + 1, false, add_node,
		   &walk);
	if (walk.decoder)
		decoder_free(&decoder);
	map_free(&walk.places);
	sort_items(summary->tasks.items, summary->tasks.count, sizeof(struct task_summary),
		   compare_ids);
}

static enum walk_step add_totals(void *summary, const struct visit *visit)
{
	summary_append(summary, &visit->node->summary);
	return WALK_OVER;
}

void range_summarize_totals(struct summary *summary, struct index *index)
{
	index_walk(index, 0, index_progress(index).slices, false, add_totals, summary);
}
