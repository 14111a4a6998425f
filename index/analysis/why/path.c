#include "index/analysis/why/path.h"

#include "index/analysis/why/history.h"
#include "index/query/interrupt.h"
#include "index/query/time_split.h"

/* How far before a wake-up's second record its first is looked for. */
#define WAKING_REACH 16384

/* A task whose time is being walked. Each stands in for a sleep of the one before it. */
struct waker_level {
	struct history_stretch stretch;
	uint32_t task, comm;
	int64_t time, end;
};

struct path_walker {
	const struct trace_set *set;
	const struct whole_trace *whole;
	struct history *history;
	struct wait_reader *waits;
	struct event_reader reader;
	ARRAY(struct waker_level) levels;
	struct map walked; /* the tasks of those levels */
	ARRAY(struct cpu_holder) holders;
	struct map holder_of; /* by task: 1 + its place */
	struct text waker;
};

const char *path_state_name(enum path_state state)
{
	static const char *const names[] = { "running", "runnable", "asleep", "unknown" };

	return names[state];
}

void path_task_label(const struct trace_set *set, const struct whole_trace *whole, uint32_t task,
		     uint32_t comm, struct text *out)
{
	catalog_task_label(set->catalog, task, comm ?: whole_task(whole, task).status.comm, out);
}

/* The stretch before a task's first change: it runs from its first event, if that stops it. */
static enum path_state first_state(const struct path_walker *walker,
				   const struct waker_level *level, int64_t *until)
{
	const struct task_summary life = whole_task(walker->whole, level->task);
	const struct history_change *end = &level->stretch.end;

	if (!life.events || !level->stretch.has_end || !end->is_recorded || end->is_wake_up ||
	    end->state == STATE_RUNNING)
		return PATH_UNKNOWN;
	if (level->time >= life.first_time)
		return PATH_RUNNING;
	*until = MIN(*until, life.first_time);
	return PATH_UNKNOWN;
}

/* The time of the last event of @task in a @stretch that has both ends, or TIME_NONE. */
static int64_t last_seen(struct path_walker *walker, uint32_t task,
			 const struct history_stretch *stretch)
{
	const struct event *last =
		event_at(&walker->reader,
			 find_in_task(&walker->reader, task, UINT32_MAX, stretch->begin.ordinal,
				      stretch->end.ordinal + 1, true));

	return last ? last->time : TIME_NONE;
}

/* A task that vanished with no switch ran until its last event. */
static enum path_state vanishing_state(struct path_walker *walker, const struct waker_level *level,
				       int64_t *until)
{
	const int64_t last = last_seen(walker, level->task, &level->stretch);

	if (last <= level->time)
		return PATH_UNKNOWN;
	*until = MIN(*until, last);
	return PATH_RUNNING;
}

/* The state at the level's time. Lowers *@until if that holds for only part of its stretch. */
static enum path_state find_state(struct path_walker *walker, const struct waker_level *level,
				  int64_t *until)
{
	const struct history_stretch *stretch = &level->stretch;
	const uint8_t state = stretch->begin.state;

	if (!wait_reader_knows(walker->waits, level->task))
		return PATH_UNKNOWN;
	if (!stretch->has_begin)
		return first_state(walker, level, until);
	if (state == STATE_RUNNING)
		return stretch->has_end && !stretch->end.is_recorded
			       ? vanishing_state(walker, level, until)
			       : PATH_RUNNING;
	if (state == STATE_UNKNOWN ||
	    (stretch->has_end
		     ? !stretch->end.is_recorded ||
			       (!stretch->end.is_wake_up && stretch->end.state != STATE_RUNNING)
		     : cpu_gaps_follow(walker->whole->summary.cpu_gaps, stretch->begin.time)))
		return PATH_UNKNOWN;
	return state == STATE_RUNNABLE ? PATH_RUNNABLE : PATH_ASLEEP;
}

static bool may_involve(const struct event_search *search, const struct visit *visit)
{
	return visit_task(visit, search->task);
}

static bool wakes(const struct event_search *search, const struct event *event)
{
	return event->role == ROLE_WAKE && event->other == search->task;
}

static bool is_named(const struct path_walker *walker, const struct event *event,
		     const char *ending)
{
	const struct name *name = catalog_name(walker->set->catalog, event->name);
	const size_t length = strlen(ending);

	return name->length >= length && !strcmp(name->text + name->length - length, ending);
}

/*
 * Linux may record a wake-up twice: in the waker, and then wherever it is carried out. If the first
 * came before the task was off its CPU, the second ends the sleep but does not tell who asked.
 */
static uint64_t find_request(struct path_walker *walker, uint32_t task, uint64_t wake_up)
{
	const struct event_search search = { may_involve, wakes, task, 0, false };
	const struct event *event = event_at(&walker->reader, wake_up);

	if (!event || !is_named(walker, event, "sched_wakeup"))
		return wake_up;

	const uint64_t earlier = find_event(&walker->reader, &search,
					    wake_up - MIN(wake_up, WAKING_REACH), wake_up, true);

	event = event_at(&walker->reader, earlier);
	return event && is_named(walker, event, "sched_waking") ? earlier : wake_up;
}

/* Returns the task to follow, or else TASK_NONE, and then names in @segment whatever woke it. */
static uint32_t find_stand_in(struct path_walker *walker, uint64_t wake_up,
			      struct path_segment *segment)
{
	segment->wake_up = find_request(walker, segment->task, wake_up);

	const struct event *event = event_at(&walker->reader, segment->wake_up);

	if (!event)
		return TASK_NONE;
	if (event_in_interrupt(event)) {
		segment->waker = find_interrupt(&walker->reader, segment->wake_up);
		return TASK_NONE;
	}

	const enum task_kind kind = catalog_task(walker->set->catalog, event->task)->key.kind;

	if (kind == TASK_THREAD && segment->wake_up == wake_up &&
	    !map_get(&walker->walked, event->task))
		return event->task;
	walker->waker.length = 0;
	path_task_label(walker->set, walker->whole, event->task, event->comm, &walker->waker);
	segment->waker = kind == TASK_STANDIN ? NULL : text_terminate(&walker->waker);
	return TASK_NONE;
}

static void add_holder(struct path_walker *walker, struct cpu_holder holder)
{
	const uint64_t place = map_get(&walker->holder_of, holder.task);

	if (place) {
		walker->holders.items[place - 1].time += holder.time;
		return;
	}
	*ARRAY_ADD(&walker->holders) = holder;
	map_set(&walker->holder_of, holder.task, walker->holders.count);
}

/* Credits the time from @start to @end, which lies in a CPU's @run. */
static void add_run(struct path_walker *walker, const struct history_stretch *run, int64_t start,
		    int64_t end)
{
	const struct history_change *begin = &run->begin;
	const bool is_known = run->has_begin && begin->task != TASK_NONE;
	const bool vanishes =
		is_known && run->has_end && !run->end.is_recorded && run->end.task != TASK_NONE;
	const int64_t last = vanishes ? last_seen(walker, begin->task, run) : end;
	const int64_t until = is_known ? CLAMP(last, start, end) : start;

	if (is_known && (until > start || !vanishes))
		add_holder(walker, (struct cpu_holder){ begin->task, begin->comm, until - start,
							begin->ordinal });
	if (until < end)
		add_holder(walker,
			   (struct cpu_holder){ TASK_NONE, 0, end - until, begin->ordinal });
}

static int compare_holders(const void *a, const void *b)
{
	const struct cpu_holder *left = a, *right = b;

	return left->time != right->time ? COMPARE(right->time, left->time)
					 : COMPARE(left->ordinal, right->ordinal);
}

static void find_holders(struct path_walker *walker, struct path_segment *segment)
{
	struct history_stretch run =
		history_at(walker->history, history_cpu(segment->cpu), segment->start);

	walker->holders.count = 0;
	map_clear(&walker->holder_of);
	for (int64_t time = segment->start;; history_advance(walker->history, &run)) {
		const int64_t until =
			run.has_end ? CLAMP(run.end.time, time, segment->end) : segment->end;

		if (!run.has_begin || run.begin.task != segment->task)
			add_run(walker, &run, time, until);
		if ((time = until) == segment->end)
			break;
	}
	sort_items(walker->holders.items, walker->holders.count, sizeof(struct cpu_holder),
		   compare_holders);
	segment->holders = walker->holders.items;
	segment->holder_count = walker->holders.count;
}

static void push_level(struct path_walker *walker, struct task_stretch stretch)
{
	*ARRAY_ADD(&walker->levels) = (struct waker_level){
		.stretch = history_at(walker->history, stretch.task, stretch.start),
		.task = stretch.task,
		.time = stretch.start,
		.end = stretch.end,
	};
	map_set(&walker->walked, stretch.task, 1);
}

/* The next stretch of one state of the innermost level, which has time left. */
static struct path_segment take_segment(struct path_walker *walker)
{
	struct waker_level *level = &walker->levels.items[walker->levels.count - 1];
	struct history_stretch *stretch = &level->stretch;
	const bool stands_in = walker->levels.count > 1;

	while (stretch->has_end && stretch->end.time <= level->time)
		history_advance(walker->history, stretch);
	level->comm =
		stretch->has_end && stretch->end.comm ? stretch->end.comm : stretch->begin.comm;

	struct path_segment segment = {
		.start = level->time,
		.end = stretch->has_end ? MIN(stretch->end.time, level->end) : level->end,
		.task = level->task,
		.comm = level->comm,
		.woke = stands_in ? level[-1].task : TASK_NONE,
		.woke_comm = stands_in ? level[-1].comm : 0,
		.wake_up = ORDINAL_NONE,
		.cpu = CPU_NONE,
	};

	segment.state = find_state(walker, level, &segment.end);
	if (segment.state == PATH_RUNNING && stretch->has_begin)
		segment.cpu = stretch->begin.cpu;
	else if (segment.state == PATH_RUNNABLE && stretch->has_end)
		segment.cpu = stretch->end.cpu;
	level->time = segment.end;
	return segment;
}

bool path_walk(struct index *index, const struct whole_trace *whole, struct task_stretch stretch,
	       path_visitor *visitor, void *context, int64_t split[PATH_STATE_COUNT],
	       struct job *job)
{
	struct path_walker walker = { .set = index_set(index),
				      .whole = whole,
				      .history = history_new(index),
				      .waits = wait_reader_new(index),
				      .reader.index = index };

	event_reader_keep_notes(&walker.reader);
	push_level(&walker, stretch);
	while (walker.levels.count && !job_cancelled(job)) {
		const struct waker_level *level = &walker.levels.items[walker.levels.count - 1];

		if (level->time >= level->end) {
			map_remove(&walker.walked, level->task);
			walker.levels.count--;
			continue;
		}

		struct path_segment segment = take_segment(&walker);
		uint32_t stand_in = TASK_NONE;

		if (walker.levels.count == 1)
			split[segment.state] += segment.end - segment.start;
		if (segment.state == PATH_ASLEEP && level->stretch.has_end &&
		    level->stretch.end.is_wake_up)
			stand_in = find_stand_in(&walker, level->stretch.end.ordinal, &segment);
		if (segment.state == PATH_RUNNABLE && segment.cpu != CPU_NONE)
			find_holders(&walker, &segment);
		if (stand_in == TASK_NONE)
			visitor(context, &segment);
		else
			push_level(&walker,
				   (struct task_stretch){ stand_in, segment.start, segment.end });
	}
	history_free(walker.history);
	wait_reader_free(walker.waits);
	event_reader_free(&walker.reader);
	free(walker.levels.items);
	free(walker.holders.items);
	map_free(&walker.walked);
	map_free(&walker.holder_of);
	text_free(&walker.waker);
	return !job_cancelled(job);
}
