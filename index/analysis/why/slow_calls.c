/* The calls that exceed their function's median by the most time. */
#include "index/analysis/overview.h"
#include "index/analysis/why/arguments.h"
#include "index/analysis/why/places.h"
#include "lib/i18n.h"

#define MOST_CANDIDATES 4096
#define MOST_REFINED 512    /* functions whose typical call is looked for */
#define MOST_PER_FUNCTION 3 /* places */
/* Candidates come near the worst call of the function of this rank, and near the worst of all. */
#define FLOOR_RANK 16
#define FLOOR_DIVISOR 1000
/* A trace of no more events costs little to read whole, so every median is looked for. */
#define SMALL_TRACE_EVENTS 1000000

struct slow_candidate {
	struct timed_call call;
	int64_t excess;
	const struct timed_call *wait; /* the one that it stands for, or NULL */
};

struct slow_search {
	struct call_search search;
	struct medians medians;
	int64_t floor; /* the least excess of a candidate */
	ARRAY(struct slow_candidate) candidates;
	struct slow_candidate listed[MOST_PLACES];
	size_t listed_count;
	struct event_reader reader;
};

static int compare_medians(const void *a, const void *b)
{
	const struct median *left = *(struct median *const *)a, *right = *(struct median *const *)b;

	return COMPARE(right->longest - right->low, left->longest - left->low);
}

/* Sets the floor, and asks for the medians whose bounds leave an excess unsure by more than 1%. */
static void plan_search(struct slow_search *slow, uint64_t events)
{
	const size_t count = slow->medians.rows.count;
	struct median **order = xcalloc(count + 1, sizeof(struct median *));
	size_t wanted = 0;

	for (size_t i = 0; i < count; i++)
		order[i] = &slow->medians.rows.items[i];
	sort_items((void *)order, count, sizeof(struct median *), compare_medians);
	slow->floor = 1;
	for (size_t i = 0; i < count; i++)
		slow->floor =
			MAX(slow->floor, (order[i]->longest - order[i]->high) / FLOOR_DIVISOR);
	if (count >= FLOOR_RANK && events > SMALL_TRACE_EVENTS)
		slow->floor =
			MAX(slow->floor,
			    (order[FLOOR_RANK - 1]->longest - order[FLOOR_RANK - 1]->high) / 2);
	for (size_t i = 0; i < count && wanted < MOST_REFINED; i++) {
		struct median *median = order[i];
		const int64_t most = median->longest - median->low;

		median->is_wanted =
			most >= slow->floor &&
			(events <= SMALL_TRACE_EVENTS || median->high - median->low > most / 100);
		wanted += median->is_wanted;
	}
	free((void *)order);
}

static int64_t excess_over_median(const struct slow_search *slow, uint32_t function,
				  int64_t duration)
{
	const struct median *median = median_of(&slow->medians, function);

	return median ? duration - median_value(median) : 0;
}

static bool is_slow(const struct call_search *search, uint32_t function, int64_t duration)
{
	const struct slow_search *slow = CONTAINER_OF(search, const struct slow_search, search);

	return excess_over_median(slow, function, duration) >= slow->floor;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct slow_candidate *left = a, *right = b;

	if (left->excess != right->excess)
		return COMPARE(right->excess, left->excess);
	return left->call.end != right->call.end ? COMPARE(left->call.end, right->call.end)
						 : COMPARE(left->call.start, right->call.start);
}

static void rank_candidates(struct slow_search *slow)
{
	sort_items(slow->candidates.items, slow->candidates.count, sizeof(struct slow_candidate),
		   compare_candidates);
	slow->candidates.count = MIN(slow->candidates.count, MOST_CANDIDATES);
}

static void take_candidate(struct call_search *search, const struct timed_call *call)
{
	struct slow_search *slow = CONTAINER_OF(search, struct slow_search, search);

	*ARRAY_ADD(&slow->candidates) =
		(struct slow_candidate){ *call, .excess = excess_over_median(slow, call->function,
									     call->duration) };
	if (slow->candidates.count == (size_t)4 * MOST_CANDIDATES)
		rank_candidates(slow);
}

/* Whether @inner is @outer, or inside it. The `entry` of @outer must be known. */
static bool is_within(const struct timed_call *inner, const struct timed_call *outer)
{
	return inner->task == outer->task && inner->depth >= outer->depth &&
	       inner->end > outer->entry && inner->end <= outer->end;
}

static bool is_wait(struct slow_search *slow, const struct timed_call *call)
{
	const struct event *entry = event_at(&slow->reader, call->entry);

	return entry && entry->flags & EVENT_WAIT;
}

/*
 * The innermost call, from @outer down, that has three quarters of its excess. The call that waited
 * stands for a wait, if it has as much.
 */
static struct slow_candidate *innermost_cause(struct slow_search *slow,
					      struct slow_candidate *outer)
{
	const int64_t least = outer->excess - outer->excess / 4;
	struct slow_candidate *const first = slow->candidates.items;
	struct slow_candidate *const end = first + slow->candidates.count;
	struct slow_candidate *found = outer, *caller = NULL;

	for (struct slow_candidate *at = first; at < end && at->excess >= least; at++) {
		if (at->call.depth > found->call.depth && is_within(&at->call, &found->call) &&
		    timed_call_find_entry(&at->call, &slow->reader))
			found = at;
	}
	if (!is_wait(slow, &found->call))
		return found;
	for (struct slow_candidate *at = first; at < end && at->excess >= least && !caller; at++) {
		if (at->call.task == found->call.task && at->call.depth + 1 == found->call.depth &&
		    at->call.end >= found->call.end && at->call.start <= found->call.start &&
		    timed_call_find_entry(&at->call, &slow->reader))
			caller = at;
	}
	if (!caller)
		return found;
	caller->wait = &found->call;
	return caller;
}

/* Whether a listed call is inside @candidate, or holds it and owes it half of its excess. */
static bool is_covered(const struct slow_search *slow, const struct slow_candidate *candidate)
{
	for (const struct slow_candidate *listed = slow->listed;
	     listed < slow->listed + slow->listed_count; listed++) {
		if (is_within(&listed->call, &candidate->call) ||
		    (is_within(&candidate->call, &listed->call) &&
		     candidate->excess >= listed->excess / 2))
			return true;
	}
	return false;
}

static bool function_has_room(const struct slow_search *slow, uint32_t function)
{
	size_t count = 0;

	for (size_t i = 0; i < slow->listed_count; i++)
		count += slow->listed[i].call.function == function;
	return count < MOST_PER_FUNCTION;
}

static void add_callers(struct slow_search *slow, const struct timed_call *call, struct text *out)
{
	const struct catalog *catalog = index_set(slow->reader.index)->catalog;
	struct stack stack = { 0 };

	find_stack(&slow->reader, call->task, call->entry, &stack);
	stack.count = MIN(stack.count, call->depth);
	stack_keep_real_calls(&stack);
	for (size_t first = stack.count - MIN(stack.count, 2), i = first; i < stack.count; i++)
		text_printf(out, i == first ? _(", in %s") : " > %s",
			    catalog_name(catalog, stack.items[i].function)->text);
	free(stack.items);
}

static void add_wait(struct slow_search *slow, const struct timed_call *wait, struct text *out)
{
	const struct event *entry = event_at(&slow->reader, wait->entry);
	struct text length = { 0 };

	duration_text(index_set(slow->reader.index), wait->duration, &length);
	text_printf(out,
		    entry && entry->state == STATE_RUNNABLE ? _("it waited %s for a CPU; ")
							    : _("it slept for %s; "),
		    text_terminate(&length));
	text_free(&length);
}

static struct trace_place describe(struct slow_search *slow, const struct slow_candidate *candidate,
				   const struct whole_trace *whole)
{
	const struct timed_call *call = &candidate->call;
	const struct trace_set *set = index_set(slow->reader.index);
	const struct median *median = median_of(&slow->medians, call->function);
	const struct event *entry = event_at(&slow->reader, call->entry);
	struct text typical = { 0 }, reason = { 0 }, label = { 0 };

	path_task_label(set, whole, call->task, entry ? entry->comm : 0, &label);
	duration_text(set, median ? median_value(median) : 0, &typical);
	if (candidate->wait)
		add_wait(slow, candidate->wait, &reason);
	if (call->is_cut)
		text_string(&reason, _("its return is not in the trace; "));
	text_printf(&reason,
		    median && median->has_typical ? _("a typical call takes %s")
						  : _("a typical call takes %s or less"),
		    text_terminate(&typical));
	add_callers(slow, call, &reason);
	argument_append_subject(&slow->reader, call, &reason);
	text_free(&typical);
	return (struct trace_place){ .kind = PLACE_SLOW_CALL,
				     .ordinal = call->entry,
				     .duration = call->duration,
				     .task = call->task,
				     .name = xstrdup(
					     catalog_name(set->catalog, call->function)->text),
				     .task_label = text_take(&label),
				     .reason = text_take(&reason) };
}

/* Beside the worst, only a call that takes twice its median is worth a look. */
static bool stands_out(const struct slow_search *slow, const struct slow_candidate *candidate)
{
	const int64_t worst = slow->candidates.items[0].excess;

	return candidate->excess >= worst - worst / 20 ||
	       candidate->excess >= candidate->call.duration / 2;
}

static void choose(struct slow_search *slow, size_t most, const struct job *job)
{
	for (size_t i = 0;
	     i < slow->candidates.count && slow->listed_count < most && !job_cancelled(job); i++) {
		struct slow_candidate *candidate = &slow->candidates.items[i];

		if (!stands_out(slow, candidate) ||
		    !function_has_room(slow, candidate->call.function) ||
		    !timed_call_find_entry(&candidate->call, &slow->reader) ||
		    is_covered(slow, candidate))
			continue;
		candidate = innermost_cause(slow, candidate);
		if (!is_covered(slow, candidate) &&
		    function_has_room(slow, candidate->call.function))
			slow->listed[slow->listed_count++] = *candidate;
	}
	sort_items(slow->listed, slow->listed_count, sizeof(*slow->listed), compare_candidates);
}

bool places_add_slow_calls(struct trace_places *places, struct index *index,
			   const struct whole_trace *whole, size_t most, struct job *job)
{
	struct slow_search slow = {
		.search = { .least = INT64_MAX, .accepts = is_slow, .take = take_candidate },
		.reader.index = index,
	};

	event_reader_keep_notes(&slow.reader);
	medians_load(&slow.medians, index);
	plan_search(&slow, whole->summary.events);

	bool finished = medians_refine(&slow.medians, index, whole, job);

	for (size_t i = 0; i < slow.medians.rows.count; i++) {
		const struct median *median = &slow.medians.rows.items[i];

		if (median->longest - median_value(median) < slow.floor)
			continue;
		slow.search.least = MIN(slow.search.least, median_value(median) + slow.floor);
		name_filter_add(&slow.search.names, median->function);
	}
	if (finished && slow.search.least < INT64_MAX)
		finished = call_search_run(&slow.search, index, whole, job);
	rank_candidates(&slow);
	choose(&slow, MIN(most, MOST_PLACES), job);
	for (size_t i = 0; i < slow.listed_count; i++)
		*ARRAY_ADD(&places->rows) = describe(&slow, &slow.listed[i], whole);
	medians_free(&slow.medians);
	free(slow.candidates.items);
	event_reader_free(&slow.reader);
	return finished && !job_cancelled(job);
}
