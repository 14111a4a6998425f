#include "index/analysis/why/history.h"

#include "lib/bisect.h"

#define KEPT_SLICES 8
/* How many events of the same time are searched for the one that records a change. */
#define MOST_TIED_EVENTS 256

/* One slice's changes, by subject and then in order. */
struct change_list {
	uint64_t slice; /* 1 + its number, or 0 */
	uint64_t last_use;
	ARRAY(struct history_change) changes;
};

struct history {
	struct index *index;
	uint64_t slices, uses;
	struct change_list lists[KEPT_SLICES];
};

struct history *history_new(struct index *index)
{
	struct history *history = xcalloc(1, sizeof(*history));

	history->index = index;
	history->slices = index_progress(index).slices;
	return history;
}

void history_free(struct history *history)
{
	for (size_t i = 0; i < KEPT_SLICES; i++)
		free(history->lists[i].changes.items);
	free(history);
}

static bool records(const struct event *event, const struct state_change *change)
{
	if (change->state == STATE_RUNNING)
		return (event->role == ROLE_SWITCH && event->other == change->task) ||
		       (event->role == ROLE_SWITCH_IN && event->task == change->task);
	if (event->role == ROLE_WAKE)
		return change->state == STATE_RUNNABLE && event->other == change->task;
	return (event->role == ROLE_SWITCH || event->role == ROLE_SWITCH_OUT) &&
	       event->task == change->task && change->state != STATE_UNKNOWN;
}

/* Looks for the event of @change from *@at on, and leaves *@at there. */
static struct history_change trace_change(const struct slice *slice,
					  const struct state_change *change, size_t *at)
{
	const struct event *events = slice->events.items;
	const size_t count = slice->events.count;

	while (*at + 1 < count && events[*at].time < change->time)
		++*at;

	struct history_change found = {
		.time = change->time,
		.subject = change->cpu == CPU_NONE ? change->task : history_cpu(change->cpu),
		.ordinal = slice->first + *at,
		.task = change->task,
		.comm = events[*at].task == change->task ? events[*at].comm : 0,
		.cpu = CPU_NONE,
		.state = change->state,
	};

	for (size_t i = *at;
	     i < MIN(count, *at + MOST_TIED_EVENTS) && events[i].time == change->time; i++) {
		if (!records(&events[i], change))
			continue;
		found.ordinal = slice->first + i;
		found.comm = events[i].task == change->task ? events[i].comm : events[i].other_comm;
		found.cpu = events[i].cpu;
		found.is_recorded = true;
		found.is_wake_up = events[i].role == ROLE_WAKE;
		break;
	}
	return found;
}

static int compare_changes(const void *a, const void *b)
{
	const struct history_change *left = a, *right = b;

	return left->subject != right->subject ? COMPARE(left->subject, right->subject)
					       : COMPARE(left->place, right->place);
}

static void fill_list(struct change_list *list, struct index *index, uint64_t number)
{
	const struct slice *slice = index_slice(index, number);
	size_t at = 0;

	list->slice = number + 1;
	list->changes.count = 0;
	for (size_t i = 0; slice->events.count && i < slice->changes.count; i++) {
		struct history_change *change = ARRAY_ADD(&list->changes);

		*change = trace_change(slice, &slice->changes.items[i], &at);
		change->slice = number;
		change->place = (uint32_t)i;
	}
	index_release_slice(index, slice);
	sort_items(list->changes.items, list->changes.count, sizeof(struct history_change),
		   compare_changes);
}

static const struct change_list *list_of(struct history *history, uint64_t number)
{
	struct change_list *list = history->lists;

	for (size_t i = 1; i < KEPT_SLICES && list->slice != number + 1; i++) {
		struct change_list *other = &history->lists[i];

		if (other->slice == number + 1 || other->last_use < list->last_use)
			list = other;
	}
	if (list->slice != number + 1)
		fill_list(list, history->index, number);
	list->last_use = ++history->uses;
	return list;
}

static enum walk_step look_for_change(void *context, const struct visit *visit)
{
	const uint64_t subject = *(const uint64_t *)context;
	bool changes = false;

	if (subject >> 32) {
		for (size_t i = 0; i < visit->summary->cpus.count; i++)
			changes |= visit->summary->cpus.items[i].cpu == (uint16_t)subject;
	} else {
		const struct task_summary *task = visit_task(visit, (uint32_t)subject);

		changes = task && task->first_change != TIME_NONE;
	}
	return walk_search(visit, changes);
}

/* Finds the first change of @subject from the @place of slice @number on. */
static bool find_next(struct history *history, uint64_t subject, uint64_t number, uint32_t place,
		      struct history_change *found)
{
	const struct history_change wanted = { .subject = subject, .place = place };

	if (!place)
		number = index_walk(history->index, number, history->slices, false, look_for_change,
				    &subject);
	if (number == SLICE_NONE)
		return false;

	const struct change_list *list = list_of(history, number);
	const struct history_change *changes = list->changes.items;
	const size_t at = BISECT(i, list->changes.count, compare_changes(&changes[i], &wanted) < 0);

	if (at == list->changes.count || changes[at].subject != subject)
		return place && find_next(history, subject, number + 1, 0, found);
	*found = changes[at];
	return true;
}

/* Finds the last change of @subject up to @time. */
static bool find_last(struct history *history, uint64_t subject, int64_t time,
		      struct history_change *found)
{
	const uint64_t later = index_locate(history->index, KEY_TIME, time + (time < INT64_MAX));
	uint64_t number = later == SLICE_NONE ? history->slices : later + 1;

	while ((number = index_walk(history->index, 0, number, true, look_for_change, &subject)) !=
	       SLICE_NONE) {
		const struct change_list *list = list_of(history, number);
		const struct history_change *changes = list->changes.items;
		const size_t at =
			BISECT(i, list->changes.count,
			       changes[i].subject < subject ||
				       (changes[i].subject == subject && changes[i].time <= time));

		if (at && changes[at - 1].subject == subject) {
			*found = changes[at - 1];
			return true;
		}
	}
	return false;
}

static void find_end(struct history *history, struct history_stretch *stretch)
{
	stretch->has_end =
		find_next(history, stretch->subject, stretch->begin.slice,
			  stretch->has_begin ? stretch->begin.place + 1 : 0, &stretch->end);
}

struct history_stretch history_at(struct history *history, uint64_t subject, int64_t time)
{
	struct history_stretch stretch = { .subject = subject };

	stretch.has_begin = find_last(history, subject, time, &stretch.begin);
	find_end(history, &stretch);
	/* A gap dates its change back, to before the slice that holds it. */
	while (stretch.has_end && stretch.end.time <= time)
		history_advance(history, &stretch);
	return stretch;
}

void history_advance(struct history *history, struct history_stretch *stretch)
{
	stretch->begin = stretch->end;
	stretch->has_begin = true;
	find_end(history, stretch);
}
