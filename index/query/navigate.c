#include "index/query/navigate.h"

/* An outlier takes this many times the median, rounded up to a power of two. */
#define OUTLIER_FACTOR 8

static bool is_cancelled(const struct job *job)
{
	return job && job->cancelled;
}

/* An exit stands for its call's entry. */
static uint64_t entry_of(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *event = event_at(reader, ordinal);
	const uint64_t entry =
		event && event->kind == EVENT_EXIT ? find_partner(reader, ordinal) : ORDINAL_NONE;

	return entry == ORDINAL_NONE ? ordinal : entry;
}

uint64_t find_parent(struct event_reader *reader, uint64_t ordinal)
{
	const struct event *event = event_at(reader, ordinal);
	struct stack stack = { 0 };
	uint64_t parent = ORDINAL_NONE;

	if (!event)
		return ORDINAL_NONE;

	const size_t depth = event->depth;

	find_stack(reader, event->task, ordinal, &stack);
	for (size_t at = 0; at < MIN(depth, stack.count); at++) {
		if (!(stack.items[at].flags & STACK_FRAME_UNSEEN))
			parent = stack.items[at].entry;
	}
	free(stack.items);
	return parent;
}

/* Steps to the next event at exactly @depth that is not an exit, without leaving the parent. */
static const struct event *step_on_level(struct event_reader *reader, uint32_t task, uint32_t depth,
					 uint64_t *ordinal, bool backward)
{
	for (;;) {
		*ordinal = backward ? find_in_task(reader, task, depth, 0, *ordinal, true)
				    : find_in_task(reader, task, depth, *ordinal + 1, ORDINAL_NONE,
						   false);

		const struct event *event = event_at(reader, *ordinal);

		if (!event || event->depth < depth)
			return NULL;
		if (event->kind != EVENT_EXIT)
			return event;
	}
}

uint64_t find_sibling(struct event_reader *reader, uint64_t ordinal, bool backward)
{
	ordinal = entry_of(reader, ordinal);

	const struct event *event = event_at(reader, ordinal);

	return event && step_on_level(reader, event->task, event->depth, &ordinal, backward)
		       ? ordinal
		       : ORDINAL_NONE;
}

/* Of the call whose entry the reader holds. One that never ends counts as the longest possible. */
static int64_t duration_of(const struct event_reader *reader, const struct event *entry)
{
	struct call_end end;

	if (entry->duration >= 0)
		return entry->duration;
	return recall_end(reader, reader->slice_number + 1, entry->task, entry->depth, &end)
		       ? end.duration
		       : INT64_MAX;
}

uint64_t find_longest_child(struct event_reader *reader, uint64_t ordinal, struct job *job)
{
	ordinal = entry_of(reader, ordinal);

	const struct event *event = event_at(reader, ordinal);
	uint64_t longest = ORDINAL_NONE;
	int64_t most = -1;

	if (!event || event->kind != EVENT_ENTER)
		return ORDINAL_NONE;

	const uint32_t task = event->task, depth = event->depth + 1U;

	while (!is_cancelled(job) &&
	       (event = step_on_level(reader, task, depth, &ordinal, false))) {
		if (event->kind == EVENT_ENTER && duration_of(reader, event) > most) {
			most = duration_of(reader, event);
			longest = ordinal;
		}
	}
	return longest;
}

struct wake_search {
	struct event_search search;
	const struct job *job;
	bool in_interrupt;
};

static bool may_involve_task(const struct event_search *search, const struct visit *visit)
{
	return visit_task(visit, search->task) &&
	       !is_cancelled(CONTAINER_OF(search, const struct wake_search, search)->job);
}

static bool wakes_task(const struct event_search *search, const struct event *event)
{
	return event->role == ROLE_WAKE && event->other == search->task;
}

static bool involves_task(const struct event_search *search, const struct event *event)
{
	return event->task == search->task ||
	       (event_has_other(event) && event->other == search->task);
}

static bool is_wake_by_task(const struct event_search *search, const struct event *event)
{
	return event->role == ROLE_WAKE && event->other != search->task &&
	       event_in_interrupt(event) ==
		       CONTAINER_OF(search, const struct wake_search, search)->in_interrupt;
}

uint64_t find_waker(struct event_reader *reader, uint32_t task, uint64_t ordinal, struct job *job)
{
	struct wake_search wake = { { may_involve_task, wakes_task, task, 0, false }, job, false };
	const uint64_t last = find_event(reader, &wake.search, 0, ordinal, true);

	if (last == ORDINAL_NONE)
		return last;

	/* One wake-up can be recorded twice: where it is asked for, then on the task's own CPU. */
	const uint32_t name = event_at(reader, last)->name;

	wake.search.matches = involves_task;

	const uint64_t earlier = find_event(reader, &wake.search, 0, last, true);
	const struct event *event = event_at(reader, earlier);

	return event && wakes_task(&wake.search, event) && event->name != name ? earlier : last;
}

uint64_t find_wakee(struct event_reader *reader, uint64_t ordinal, struct job *job)
{
	const struct event *event = event_at(reader, ordinal);

	if (!event)
		return ORDINAL_NONE;

	const struct wake_search wake = { { may_involve_task, is_wake_by_task, event->task, 0,
					    true },
					  job,
					  event_in_interrupt(event) };

	ordinal = find_event(reader, &wake.search, ordinal, ORDINAL_NONE, false);
	event = event_at(reader, ordinal);
	return event ? find_in_task(reader, event->other, UINT32_MAX, ordinal + 1, ORDINAL_NONE,
				    false)
		     : ORDINAL_NONE;
}

struct slow_call {
	uint64_t ordinal;
	int64_t duration;
};

struct loop_survey {
	struct loop *loop;
	struct job *job;
	uint64_t slices_left;
	uint64_t from, to;	/* the ordinals that it may have */
	uint64_t histogram[65]; /* by the number of bits in the duration */
	struct slow_call slowest[LOOP_MOST_OUTLIERS];
};

static void add_to_loop(struct loop_survey *survey, uint64_t ordinal, int64_t duration)
{
	struct loop *loop = survey->loop;
	struct slow_call *quickest = survey->slowest;

	loop->first = MIN(loop->first, ordinal);
	loop->last = MAX(loop->last, ordinal);
	loop->calls++;
	loop->total += duration;
	loop->min = MIN(loop->min, duration);
	loop->max = MAX(loop->max, duration);
	survey->histogram[64 - __builtin_clzll((uint64_t)duration | 1)]++;
	for (size_t i = 1; i < LOOP_MOST_OUTLIERS; i++)
		quickest = survey->slowest[i].duration < quickest->duration ? &survey->slowest[i]
									    : quickest;
	if (duration > quickest->duration)
		*quickest = (struct slow_call){ ordinal, duration };
}

/* Returns false if it could not see where the loop ends. */
static bool survey_one_way(struct loop_survey *survey, struct event_reader *reader,
			   uint64_t ordinal, bool backward)
{
	const struct loop *loop = survey->loop;
	const bool complete = index_progress(reader->index).complete;

	for (uint64_t slice = reader->slice_number;; slice = reader->slice_number) {
		const struct event *event =
			step_on_level(reader, loop->task, loop->depth, &ordinal, backward);

		if (!event)
			return backward || complete || ordinal != ORDINAL_NONE;
		if (ordinal < survey->from || ordinal >= survey->to ||
		    (!(event->flags & EVENT_WAIT) && event_loop_function(event) != loop->function))
			return true;
		if (is_cancelled(survey->job) ||
		    (slice != reader->slice_number && !survey->slices_left--))
			return false;
		if (event->flags & EVENT_WAIT)
			continue;

		const int64_t duration =
			event->kind == EVENT_ENTER ? duration_of(reader, event) : 0;

		if (duration == INT64_MAX)
			return complete;
		add_to_loop(survey, ordinal, duration);
	}
}

static int compare_ordinals(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void pick_outliers(const struct loop_survey *survey)
{
	struct loop *loop = survey->loop;
	uint32_t median_bits = 0;

	for (uint64_t below = 0; below * 2 < loop->calls;)
		below += survey->histogram[++median_bits];
	for (size_t i = 0; i < LOOP_MOST_OUTLIERS; i++) {
		if (survey->slowest[i].duration / OUTLIER_FACTOR >> median_bits)
			loop->outliers[loop->outlier_count++] = survey->slowest[i].ordinal;
	}
	sort_items(loop->outliers, loop->outlier_count, sizeof(*loop->outliers), compare_ordinals);
}

/* Another task may end the frame in the middle of a loop. Leaves @reader at @ordinal. */
static void keep_to_frame(struct loop_survey *survey, struct event_reader *reader, uint64_t ordinal)
{
	const uint64_t frame = frame_at(reader, ordinal);

	survey->from = frame ? find_frame_end(reader, frame - 1) + 1 : 0;
	survey->to = find_frame_end(reader, frame);
	event_at(reader, ordinal);
}

enum loop_answer find_loop(struct event_reader *reader, uint64_t ordinal, uint64_t most_slices,
			   struct job *job, struct loop *loop)
{
	struct loop_survey survey = {
		.loop = loop, .job = job, .slices_left = most_slices, .to = ORDINAL_NONE
	};
	const bool complete = index_progress(reader->index).complete;
	const struct event *entry = event_at(reader, ordinal);

	if (!entry || !event_loop_function(entry))
		return LOOP_NONE;

	const bool is_whole = entry->flags & EVENT_WHOLE_CALL;
	const int64_t duration = is_whole ? 0 : duration_of(reader, entry);

	if (duration == INT64_MAX)
		return complete ? LOOP_NONE : LOOP_UNKNOWN;
	*loop = (struct loop){ .task = entry->task,
			       .depth = entry->depth,
			       .function = event_loop_function(entry),
			       .first = ordinal,
			       .min = INT64_MAX };
	add_to_loop(&survey, ordinal, duration);
	if (index_set(reader->index)->has_frames)
		keep_to_frame(&survey, reader, ordinal);
	if (!survey_one_way(&survey, reader, ordinal, false) ||
	    !survey_one_way(&survey, reader, ordinal, true))
		return LOOP_UNKNOWN;
	if (loop->calls < (is_whole ? LOOP_LEAST_WHOLE_CALLS : LOOP_LEAST_CALLS))
		return LOOP_NONE;
	pick_outliers(&survey);
	return LOOP_FOUND;
}
