#include "index/select/call_sieve.h"

/* Well below the depths at which the tracker stops searching a stack or refuses an entry. */
#define DEEPEST_LEVEL 2000
#define OUTSIDE (-1)

struct sieve_track {
	uint64_t slice;	 /* in which the rest is valid */
	uint32_t stream; /* of its calls, which are all of one `domain` */
	uint8_t domain;
	int32_t open_level; /* of its outermost wanted call, or OUTSIDE */
	uint32_t height; /* of its stack, if each call is at the depth of its level; else UINT32_MAX
			  */
};

struct call_sieve {
	struct sieve sieve;
	const struct catalog *catalog;
	const struct wanted_names *functions; /* or NULL */
	uint32_t deepest;
	struct trace_state *state;
	uint64_t slice;
	uint32_t stream;
	int64_t time;  /* of that stream's last event */
	uint32_t task; /* of its last call, or TASK_NONE */
	ARRAY(struct sieve_track) tracks;
};

/* Whether the tracker needs earlier events to know the task. */
static bool is_uncertain(const struct call_sieve *calls, uint32_t task)
{
	return task >= LIMIT_TASKS - 1 || catalog_task(calls->catalog, task)->heir;
}

static bool is_wanted(const struct call_sieve *calls, uint32_t function)
{
	return calls->functions && name_is_wanted(calls->functions, function);
}

/* Reads the calls that are open before the slice. Returns false if they are of another kind. */
static bool start_track(struct call_sieve *calls, struct sieve_track *track, uint32_t task)
{
	const struct stack *stack = &trace_state_task(calls->state, task)->stack;

	for (size_t depth = 0; depth < stack->count; depth++) {
		const struct stack_frame *frame = &stack->items[depth];
		const bool opens = frame->function && is_wanted(calls, frame->function);

		if (frame->flags & STACK_FRAME_WAIT)
			return depth == stack->count - 1 && !opens;
		if (frame->domain != track->domain || frame->level > DEEPEST_LEVEL)
			return false;
		if (opens && track->open_level == OUTSIDE)
			track->open_level = frame->level;
		track->height = frame->level == track->height && !frame->flags ? frame->level + 1U
									       : UINT32_MAX;
	}
	return true;
}

/* The track of the task of @event, which is a call's; NULL to give up. */
static struct sieve_track *find_track(struct call_sieve *calls, const struct event *event)
{
	if (is_uncertain(calls, event->task))
		return NULL;
	ARRAY_RESERVE(&calls->tracks, (size_t)event->task + 1);

	struct sieve_track *track = &calls->tracks.items[event->task];

	if (track->slice == calls->slice)
		return track->stream == calls->stream && track->domain == event_domain(event)
			       ? track
			       : NULL;
	*track = (struct sieve_track){ calls->slice, calls->stream, event_domain(event), OUTSIDE,
				       0 };
	return start_track(calls, track, event->task) ? track : NULL;
}

static ALWAYS_INLINE bool is_plain_call(const struct event *event)
{
	return (uint8_t)(event->kind - EVENT_ENTER) < 2 && event->level <= DEEPEST_LEVEL &&
	       !(event->role | (event->flags & ~EVENT_SAME_TEXT));
}

/* Plain events and waits are all kept, since their streams do not say what call they lie in. */
static bool can_keep_other(const struct call_sieve *calls, const struct event *event)
{
	if (event_has_other(event) || is_uncertain(calls, event->task) ||
	    event->flags & (EVENT_UNRESOLVED | EVENT_WHOLE_CALL))
		return false;
	return event->kind == EVENT_INSTANT ||
	       (event_bounds_call(event) && event->flags & EVENT_WAIT &&
		!is_wanted(calls, event->function));
}

/* For an event that is not deeper than a wanted call. Returns false to give up. */
static bool cross_edge(const struct call_sieve *calls, struct sieve_track *track,
		       const struct event *event)
{
	const bool wanted = is_wanted(calls, event->function);
	const bool is_lone_exit = event->kind == EVENT_EXIT && event->level != track->open_level;

	track->open_level = wanted && event->kind == EVENT_ENTER ? event->level : OUTSIDE;
	return !(wanted && is_lone_exit);
}

/* These two judge a plain call. They return 1 to keep it, 0 to drop it, or SIEVE_GAVE_UP. */

static ALWAYS_INLINE size_t judge_by_function(const struct call_sieve *calls,
					      struct sieve_track *track, const struct event *event)
{
	if (track->open_level == OUTSIDE ? !is_wanted(calls, event->function)
					 : event->level > track->open_level)
		return track->open_level != OUTSIDE;
	return cross_edge(calls, track, event) ? 1 : SIEVE_GAVE_UP;
}

static ALWAYS_INLINE size_t judge_by_depth(const struct call_sieve *calls,
					   struct sieve_track *track, const struct event *event)
{
	const uint32_t is_exit = event->kind == EVENT_EXIT;

	if (UNLIKELY(event->level + is_exit != track->height))
		return SIEVE_GAVE_UP;
	track->height = event->level + !is_exit;
	return event->level <= calls->deepest;
}

static ALWAYS_INLINE size_t sift(struct call_sieve *calls, const struct event *events, size_t count,
				 struct event *kept, bool by_depth)
{
	struct sieve_track *track = NULL;
	int64_t time = calls->time;
	uint32_t domain = 0;
	size_t kept_count = 0;

	for (const struct event *event = events; event < events + count; time = event++->time) {
		size_t keeps = SIEVE_GAVE_UP;

		if (UNLIKELY(!is_plain_call(event))) {
			keeps = can_keep_other(calls, event) ? 1 : SIEVE_GAVE_UP;
		} else if (LIKELY(track && event->task == calls->task && event->domain == domain) ||
			   (track = find_track(calls, event))) {
			calls->task = event->task;
			domain = event->domain;
			keeps = by_depth ? judge_by_depth(calls, track, event)
					 : judge_by_function(calls, track, event);
		}
		/* Where time goes backwards, the order of the rest depends on what is dropped. */
		if (UNLIKELY(keeps == SIEVE_GAVE_UP || event->time < time))
			return SIEVE_GAVE_UP;
		kept[kept_count] = *event;
		kept_count += keeps;
	}
	calls->time = time;
	return kept_count;
}

static size_t sift_by_depth(struct sieve *sieve, const struct event *events, size_t count,
			    struct event *kept)
{
	return sift(CONTAINER_OF(sieve, struct call_sieve, sieve), events, count, kept, true);
}

static size_t sift_by_function(struct sieve *sieve, const struct event *events, size_t count,
			       struct event *kept)
{
	struct call_sieve *calls = CONTAINER_OF(sieve, struct call_sieve, sieve);
	const size_t kept_count = sift(calls, events, count, kept, false);
	const bool is_outside =
		calls->task != TASK_NONE && calls->tracks.items[calls->task].open_level == OUTSIDE;

	sieve->names = is_outside ? calls->functions : NULL;
	return kept_count;
}

static void start_stream(struct sieve *sieve, uint32_t stream)
{
	struct call_sieve *calls = CONTAINER_OF(sieve, struct call_sieve, sieve);

	calls->stream = stream;
	calls->time = INT64_MIN;
	calls->task = TASK_NONE;
	sieve->names = NULL;
}

struct call_sieve *call_sieve_new(const struct catalog *catalog,
				  const struct wanted_names *functions)
{
	struct call_sieve *calls = xcalloc(1, sizeof(*calls));

	calls->sieve = (struct sieve){ .needs_order = true,
				       .start_stream = start_stream,
				       .sift = functions ? sift_by_function : sift_by_depth,
				       .decides_soon = functions };
	calls->catalog = catalog;
	calls->functions = functions;
	return calls;
}

void call_sieve_free(struct call_sieve *calls)
{
	if (calls)
		free(calls->tracks.items);
	free(calls);
}

struct sieve *call_sieve_start(struct call_sieve *calls, struct trace_state *state,
			       uint32_t deepest)
{
	calls->state = state;
	calls->deepest = deepest;
	calls->slice++;
	return &calls->sieve;
}
