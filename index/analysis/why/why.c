#include "index/analysis/why/why.h"

#include <inttypes.h>

#include "index/analysis/why/history.h"
#include "index/query/time_split.h"
#include "lib/i18n.h"

#define MOST_FURTHER_LOCKS 8
#define MOST_SHARES 65536

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * HASH_SPREAD;
	return hash ^ hash >> 29;
}

static void add_share(struct why_answer *answer, const struct path_segment *segment,
		      struct cpu_holder holder)
{
	uint64_t key = mix(mix(mix(segment->state, segment->task), segment->woke), holder.task);

	for (const char *at = segment->waker; at && *at; at++)
		key = mix(key, (uint8_t)*at);
	if (!map_get(&answer->share_of, key)) {
		if (answer->shares.count == MOST_SHARES)
			return;
		*ARRAY_ADD(&answer->shares) = (struct path_share){
			.longest.waker = segment->waker
						 ? arena_strndup(&answer->texts, segment->waker,
								 strlen(segment->waker))
						 : NULL,
			.most = -1,
		};
		map_set(&answer->share_of, key, answer->shares.count);
	}

	struct path_share *share = &answer->shares.items[map_get(&answer->share_of, key) - 1];
	const char *waker = share->longest.waker;

	share->total += holder.time;
	if (holder.time <= share->most)
		return;
	share->most = holder.time;
	share->holder = holder;
	share->longest = *segment;
	share->longest.waker = waker;
	share->longest.holders = NULL;
}

static void take_segment(void *context, const struct path_segment *segment)
{
	struct why_answer *answer = context;

	if (!answer->comm && segment->task == answer->stretch.task)
		answer->comm = segment->comm;
	if (answer->trail.count < LIMIT_WHY_SEGMENTS)
		*ARRAY_ADD(&answer->trail) =
			(struct task_stretch){ segment->task, segment->start, segment->end };
	if (!segment->holder_count)
		add_share(answer, segment,
			  (struct cpu_holder){ TASK_NONE, .time = segment->end - segment->start });
	for (size_t i = 0; i < segment->holder_count; i++)
		add_share(answer, segment, segment->holders[i]);
}

static void explain_time(struct why_answer *answer, struct job *job)
{
	const struct task *task =
		catalog_task(index_set(answer->index)->catalog, answer->stretch.task);
	struct wait_reader *waits = wait_reader_new(answer->index);

	answer->has_states =
		task->key.kind == TASK_THREAD && wait_reader_knows(waits, answer->stretch.task);
	wait_reader_free(waits);
	if (answer->has_states)
		path_walk(answer->index, &answer->whole, answer->stretch, take_segment, answer,
			  answer->split, job);
	else
		*ARRAY_ADD(&answer->trail) = answer->stretch;
}

static void find_typical(struct why_answer *answer, struct event_reader *reader, struct job *job)
{
	struct medians medians = { 0 };

	medians_load(&medians, answer->index);

	struct median *median = median_of(&medians, answer->call.function);

	if (median) {
		median->is_wanted = true;
		answer->calls = median->calls;
		medians_refine(&medians, answer->index, &answer->whole, job);
		answer->typical = median->typical;
		answer->has_typical =
			median->has_typical && timed_call_find_entry(&answer->typical, reader);
	}
	medians_free(&medians);
}

static void note_lock(void *context, const struct timed_call *call, bool has_waited)
{
	locks_consider(context, call, has_waited);
}

/* Follows the longest wait to the lock for which its holder waited most of the time, and so on. */
static void follow_locks(struct why_answer *answer, struct event_reader *reader, struct job *job)
{
	const struct locks *last = &answer->locks;
	struct stack stack = { 0 };

	while (last->waits.count && last->waits.items->holder != TASK_NONE &&
	       last->waits.items->holder != answer->call.task &&
	       answer->further_locks.count < MOST_FURTHER_LOCKS) {
		const struct lock_wait wait = last->waits.items[0];
		struct locks *next = ARRAY_ADD(&answer->further_locks);
		struct timed_call call;

		*next = (struct locks){ 0 };
		locks_init(next, index_set(answer->index)->catalog);
		find_prevailing_calls(reader, wait.holder, wait.call.start, wait.released, &stack);
		for (size_t i = 0; i < stack.count; i++) {
			if (timed_call_at(&call, reader, &answer->whole, stack.items[i].entry))
				locks_consider(next, &call, false);
		}
		locks_resolve(next, answer->index, job);
		last = next;
	}
	free(stack.items);
}

static void explain_call(struct why_answer *answer, struct event_reader *reader, struct job *job)
{
	const struct timed_call *call = &answer->call;
	const int64_t exit = call->is_cut ? TIME_NONE : time_at(answer->index, call->end);

	/* A duration that the exit records may differ a little from the time between the two. */
	answer->stretch =
		(struct task_stretch){ call->task, call->start,
				       exit >= call->start ? exit : timed_call_end(call) };
	find_typical(answer, reader, job);
	locks_init(&answer->locks, index_set(answer->index)->catalog);
	excess_add(&answer->excess, answer->index, call, SIDE_OWN, note_lock, &answer->locks, job);
	if (answer->has_typical) {
		excess_add(&answer->excess, answer->index, &answer->typical, SIDE_TYPICAL, NULL,
			   NULL, job);
		arguments_compare(&answer->arguments, reader, call, &answer->typical);
	}
	excess_sort(&answer->excess);
	locks_resolve(&answer->locks, answer->index, job);
	follow_locks(answer, reader, job);
}

/* The entry of the call that @event bounds, or of the innermost one around it; or ORDINAL_NONE. */
static uint64_t find_call(struct event_reader *reader, const struct event *event, uint64_t ordinal)
{
	const bool closes = event->kind == EVENT_EXIT && !(event->flags & EVENT_UNPAIRED);
	struct stack stack = { 0 };
	uint64_t entry = ORDINAL_NONE;

	if (event->kind == EVENT_ENTER && !entry_is_past_limit(event))
		return ordinal;
	find_stack(reader, event->task, ordinal, &stack);
	for (size_t at = 0; at < MIN(stack.count, (size_t)event->depth + closes); at++) {
		if (!(stack.items[at].flags & STACK_FRAME_UNSEEN))
			entry = stack.items[at].entry;
	}
	free(stack.items);
	return entry;
}

/* From when the task last left its CPU, as far as that is known, up to @event. */
static struct task_stretch stretch_before(struct index *index, const struct event *event)
{
	const struct catalog *catalog = index_set(index)->catalog;
	const bool starts_other = event->role == ROLE_SWITCH &&
				  catalog_task(catalog, event->other)->key.kind == TASK_THREAD;
	struct task_stretch stretch = { starts_other ? event->other : event->task, event->time,
					event->time };
	struct history *history = history_new(index);

	for (bool more = true; more && stretch.start > INT64_MIN;) {
		const struct history_stretch before =
			history_at(history, stretch.task, stretch.start - 1);

		if (!before.has_begin || before.begin.time >= stretch.start)
			break;
		stretch.start = before.begin.time;
		more = before.begin.state == STATE_RUNNING || before.begin.is_wake_up;
	}
	history_free(history);
	return stretch;
}

static struct error *explain_event(struct why_answer *answer, uint64_t ordinal, struct job *job)
{
	struct event_reader reader = { .index = answer->index };
	const struct event *found = event_at(&reader, ordinal);

	if (!found) {
		event_reader_release(&reader);
		return error_new("%s", _("there is no event at or after that position"));
	}

	const struct event event = *found;

	event_reader_keep_notes(&reader);
	if (timed_call_at(&answer->call, &reader, &answer->whole,
			  find_call(&reader, &event, ordinal))) {
		answer->comm = event.comm;
		explain_call(answer, &reader, job);
	} else {
		answer->kind = WHY_STRETCH;
		answer->lacks_call = true;
		answer->stretch = stretch_before(answer->index, &event);
	}
	event_reader_free(&reader);
	return NULL;
}

/* When the task's first event was, and when it died or else the trace ended. */
static struct task_stretch life_of(const struct whole_trace *whole, const struct task_summary *task)
{
	const int64_t changed = task->first_change == TIME_NONE ? INT64_MAX : task->first_change;

	return (struct task_stretch){ task->task,
				      task->events ? MIN(task->first_time, changed) : changed,
				      task->status.state == STATE_DEAD ? task->status.since
								       : whole->summary.end_time };
}

struct error *why_ask(struct why_answer *answer, struct index *index, struct why_question question,
		      struct job *job)
{
	struct error *error = NULL;

	answer->kind = question.kind;
	answer->index = index;
	if (!wait_for_index(index, job))
		return NULL;
	whole_open(&answer->whole, index);
	if (question.kind == WHY_TRACE) {
		places_find(&answer->places, index, &answer->whole, job);
		return NULL;
	}
	if (index_set(index)->times_calls)
		return error_new("%s", _("the trace has no clock, so neither calls nor waits can "
					 "be explained; record timestamps too, or see report and "
					 "graph for the calls' durations"));
	if (index_set(index)->clock == CLOCK_KIND_NONE)
		return error_new("%s", _("the trace has no clock, so nothing in it has a duration; "
					 "'why' alone lists its heaviest frames"));
	if (question.kind == WHY_CALL) {
		error = explain_event(answer, question.ordinal, job);
	} else {
		const struct task_summary task = whole_task(&answer->whole, question.stretch.task);

		answer->stretch = question.stretch;
		if (task.task != TASK_NONE)
			answer->stretch.end = CLAMP(life_of(&answer->whole, &task).end,
						    question.stretch.start, question.stretch.end);
	}
	if (!error)
		explain_time(answer, job);
	return error;
}

struct error *why_about_thread(struct why_question *question, struct index *index, int64_t tid,
			       const struct selection *selection)
{
	const struct catalog *catalog = index_set(index)->catalog;
	struct task_stretch *stretch = &question->stretch, best = { TASK_NONE, 0, 0 };
	struct whole_trace whole;
	int64_t most = INT64_MIN;

	*question = (struct why_question){ .kind = WHY_STRETCH };
	if (!selection_times(index, selection, &stretch->start, &stretch->end) ||
	    stretch->end < stretch->start)
		return error_new("%s", _("that range holds no part of the trace"));
	whole_open(&whole, index);
	for (uint32_t id = 0; id < whole.task_count; id++) {
		const struct task_key *key = &catalog_task(catalog, id)->key;

		if (key->kind != TASK_THREAD || key->number != tid)
			continue;

		const struct task_summary task = whole_task(&whole, id);
		const struct task_stretch life = life_of(&whole, &task);
		const int64_t start = CLAMP(life.start, stretch->start, stretch->end);
		const int64_t overlap = CLAMP(life.end, start, stretch->end) - start;

		if (task.task != TASK_NONE && overlap > most) {
			most = overlap;
			best = (struct task_stretch){ life.task, start, 0 };
		}
	}
	whole_close(&whole);
	stretch->task = best.task;
	if (!selection->from && !selection->has_start)
		stretch->start = best.start;
	return best.task == TASK_NONE ? error_new(_("the trace has no thread %" PRId64), tid)
				      : NULL;
}

void why_answer_free(struct why_answer *answer)
{
	whole_close(&answer->whole);
	places_free(&answer->places);
	excess_free(&answer->excess);
	argument_changes_free(&answer->arguments);
	locks_free(&answer->locks);
	for (size_t i = 0; i < answer->further_locks.count; i++)
		locks_free(&answer->further_locks.items[i]);
	free(answer->further_locks.items);
	free(answer->shares.items);
	map_free(&answer->share_of);
	free(answer->trail.items);
	arena_free(&answer->texts);
	*answer = (struct why_answer){ 0 };
}
