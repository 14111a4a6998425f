#include "index/select/cutter.h"

#include "index/decode/calls.h"
#include "index/query/whole.h"
#include "index/store/rewind.h"

/* Every run asks again about all the calls that are open at its start, in every task. */
#define VERDICTS_KEPT 65536

/* A name's marks say which cuts name it. */
#define MARK(kind) (1U << (kind))
#define MARK_ANY MARK(CUT_KIND_COUNT) /* every name has it */

/* What holds inside one call, or at the root of a task. */
struct cut_scope {
	uint16_t level;	 /* the kept calls since the root or the last CUT_FOCUS call */
	uint16_t height; /* the depth here in the tree that is left */
	bool focused, dropped;
	bool kept;     /* the call itself */
	bool any_kept; /* it or one of its callers */
};

/* The root's scope, and then one for each open call. */
struct scope_stack {
	struct cut_scope *items;
	size_t count, capacity;
};

struct cut_track {
	struct scope_stack scopes;
	uint64_t run;		/* in which `scopes` is valid */
	uint64_t next_sighting; /* see find_leading_calls() */
};

/* The trace state before one slice. */
struct state_cursor {
	struct trace_state state;
	struct state_mover mover;
};

struct cutter {
	const struct cuts *cuts;
	struct index *index;
	const struct catalog *catalog;
	struct regex_scratch *scratch;
	struct cut_scope root;
	uint32_t levels;
	bool weighs_calls; /* by their duration, or by what they lead to */

	ARRAY(uint8_t) marks; /* by name */
	struct name_filter marked[CUT_KIND_COUNT];

	/* A run is a series of adjacent slices. A task's scopes are set up at its first event. */
	uint64_t run, slice_first, slice_end;
	struct state_cursor run_start;
	ARRAY(struct cut_track) tracks;
	ARRAY(uint8_t) heeded; /* by task: its events matter only if they have one of these marks */
	ARRAY(uint8_t)
	leads; /* by event: an entry whose call holds a sighting and ends in the slice */
	struct cut_slice result;

	struct state_cursor probe; /* for cutter_may_keep() */
	struct scope_stack spare;
	struct whole_trace whole;   /* opened on first use */
	struct event_reader reader; /* for its notes of where calls end */
	struct map verdicts;	    /* by the entry of a long call: 1 + whether it is weighty */
};

struct cutter *cutter_new(const struct cuts *cuts, struct index *index)
{
	struct cutter *cutter = xcalloc(1, sizeof(*cutter));

	cutter->cuts = cuts;
	cutter->index = cutter->reader.index = index;
	event_reader_keep_notes(&cutter->reader);
	cutter->catalog = index_set(index)->catalog;
	cutter->scratch = regex_scratch_new();
	cutter->root.focused = !cuts_have(cuts, CUT_FOCUS);
	cutter->levels = cuts->levels ? cuts->levels : UINT32_MAX;
	cutter->weighs_calls = cuts_need_whole_index(cuts);
	cutter->slice_first = cutter->slice_end = ORDINAL_NONE;
	return cutter;
}

void cutter_free(struct cutter *cutter)
{
	if (!cutter)
		return;
	for (size_t task = 0; task < cutter->tracks.capacity; task++)
		free(cutter->tracks.items[task].scopes.items);
	regex_scratch_free(cutter->scratch);
	trace_state_free(&cutter->run_start.state);
	trace_state_free(&cutter->probe.state);
	state_mover_free(&cutter->run_start.mover, cutter->index);
	state_mover_free(&cutter->probe.mover, cutter->index);
	whole_close(&cutter->whole);
	event_reader_free(&cutter->reader);
	map_free(&cutter->verdicts);
	free(cutter->marks.items);
	free(cutter->tracks.items);
	free(cutter->heeded.items);
	free(cutter->leads.items);
	free(cutter->result.kept.items);
	free(cutter->result.steps.items);
	free(cutter->spare.items);
	free(cutter);
}

/* Catches up with the names and tasks that the catalog has gained. */
static void learn_catalog(struct cutter *cutter)
{
	const uint32_t names = cutter->catalog->name_count, tasks = cutter->catalog->task_count;

	for (uint32_t id = (uint32_t)cutter->marks.count; id < names; id++) {
		uint32_t marks = MARK_ANY;

		for (uint32_t kind = 0; kind < CUT_KIND_COUNT; kind++) {
			if (function_set_has(&cutter->cuts->functions[kind],
					     catalog_name(cutter->catalog, id), cutter->scratch)) {
				marks |= MARK(kind);
				name_filter_add(&cutter->marked[kind], id);
			}
		}
		*ARRAY_ADD(&cutter->marks) = (uint8_t)marks;
	}
	ARRAY_RESERVE(&cutter->tracks, tasks);
	while (cutter->heeded.count < tasks)
		*ARRAY_ADD(&cutter->heeded) = MARK_ANY;
}

static void move_state(struct state_cursor *cursor, struct index *index, uint64_t slice)
{
	state_mover_go(&cursor->mover, &cursor->state, index, slice);
}

static const struct stack *stack_of(struct state_cursor *cursor, uint32_t task)
{
	return &trace_state_task(&cursor->state, task)->stack;
}

/* The scope inside a call with @marks. It is @weighty if it lasts and leads as the cuts ask. */
static ALWAYS_INLINE struct cut_scope
enter_call(const struct cutter *cutter, struct cut_scope scope, uint8_t marks, bool weighty)
{
	if (marks & MARK(CUT_FOCUS)) {
		scope.focused = true;
		scope.level = 0;
	}
	scope.dropped |= !!(marks & MARK(CUT_DROP));
	scope.kept = scope.focused && !scope.dropped && !(marks & MARK(CUT_HIDE)) &&
		     scope.level < cutter->levels && weighty;
	scope.level += scope.kept;
	scope.height += scope.kept;
	scope.any_kept |= scope.kept;
	return scope;
}

/* A call whose entry was not seen is no level, but holds a place for the exit that it may have. */
static struct cut_scope enter_unseen_call(struct cut_scope scope)
{
	scope.kept = false;
	scope.height += scope.focused && !scope.dropped;
	return scope;
}

static int64_t last_time_of(struct cutter *cutter, uint32_t task)
{
	if (!cutter->whole.index)
		whole_open(&cutter->whole, cutter->index);
	return whole_open_calls_end(&cutter->whole, task);
}

/* With no clock, a call whose exit records no duration may have taken any time. */
static inline bool lasts_long_enough(const struct cutter *cutter, int64_t duration)
{
	return MAX(duration, 0) >= cutter->cuts->shortest ||
	       (duration < 0 && index_set(cutter->index)->times_calls);
}

/* For the call at @depth that outlasts the slice of its @entry, made at the time @start. */
static NOINLINE bool weigh_long_call(struct cutter *cutter, uint32_t task, uint32_t depth,
				     uint64_t entry, int64_t start)
{
	const struct cuts *cuts = cutter->cuts;
	struct call_end end;

	if (!cutter->weighs_calls)
		return true;

	const uint64_t verdict = map_get(&cutter->verdicts, entry);

	if (verdict)
		return verdict - 1;
	if (!recall_end(&cutter->reader,
			index_locate(cutter->index, KEY_ORDINAL, (int64_t)entry) + 1, task, depth,
			&end))
		end = (struct call_end){ .ordinal = ORDINAL_NONE,
					 .duration = index_set(cutter->index)->times_calls
							     ? DURATION_UNKNOWN
							     : last_time_of(cutter, task) - start };

	const bool weighty = lasts_long_enough(cutter, end.duration) &&
			     (!cuts_have(cuts, CUT_CALLERS) ||
			      sightings_between(cuts->sightings, task, entry, end.ordinal));

	if (cutter->verdicts.count == VERDICTS_KEPT)
		map_clear(&cutter->verdicts);
	map_set(&cutter->verdicts, entry, 1 + weighty);
	return weighty;
}

/* The same for the call or plain event that starts at @at of the slice being cut. */
static bool weigh_row(struct cutter *cutter, const struct slice *slice, size_t at)
{
	const struct event *event = &slice->events.items[at];

	if (event->kind == EVENT_ENTER && slice->partners.items[at] == PARTNER_NONE)
		return weigh_long_call(cutter, event->task, event->depth, slice->first + at,
				       event->time);
	return lasts_long_enough(cutter, event_bounds_call(event) ? event->duration : 0) &&
	       (!cuts_have(cutter->cuts, CUT_CALLERS) || cutter->leads.items[at]);
}

/* Replaces @scopes with those of the first @count calls of @stack, which outlast their slices. */
static void enter_long_calls(struct cutter *cutter, uint32_t task, const struct stack *stack,
			     size_t count, struct scope_stack *scopes)
{
	struct cut_scope scope = cutter->root;

	scopes->count = 0;
	*ARRAY_ADD(scopes) = scope;
	for (uint32_t depth = 0; depth < count; depth++) {
		const struct stack_frame *frame = &stack->items[depth];

		scope = frame->flags & STACK_FRAME_UNSEEN
				? enter_unseen_call(scope)
				: enter_call(cutter, scope, cutter->marks.items[frame->function],
					     weigh_long_call(cutter, task, depth, frame->entry,
							     frame->start));
		*ARRAY_ADD(scopes) = scope;
	}
}

/* Going backward, a task's `next_sighting` is the nearest one ahead, if it lies in this slice. */
static void find_leading_calls(struct cutter *cutter, const struct slice *slice)
{
	ARRAY_RESERVE(&cutter->leads, slice->events.count);
	for (size_t at = 0; at < slice->events.count; at++)
		cutter->tracks.items[slice->events.items[at].task].next_sighting = ORDINAL_NONE;
	for (size_t at = slice->events.count; at--;) {
		const struct event *event = &slice->events.items[at];
		uint64_t *next = &cutter->tracks.items[event->task].next_sighting;

		if (cutter->marks.items[event_callee(event)] & MARK(CUT_CALLERS) &&
		    event_starts_row(event))
			*next = at;
		cutter->leads.items[at] = *next == at || (event->kind == EVENT_ENTER &&
							  *next < slice->partners.items[at]);
	}
}

/* Returns false, and heeds no more of its events, if the task is cut as a whole. */
static NOINLINE bool start_track(struct cutter *cutter, uint32_t task)
{
	const struct stack *stack = stack_of(&cutter->run_start, task);

	if (!cuts_keep_task(cutter->cuts, catalog_task(cutter->catalog, task))) {
		cutter->heeded.items[task] = 0;
		return false;
	}
	enter_long_calls(cutter, task, stack, stack->count, &cutter->tracks.items[task].scopes);
	cutter->tracks.items[task].run = cutter->run;
	return true;
}

static NOINLINE void add_unseen_calls(struct scope_stack *scopes, size_t count)
{
	while (scopes->count < count) {
		const struct cut_scope scope = enter_unseen_call(scopes->items[scopes->count - 1]);

		*ARRAY_ADD(scopes) = scope;
	}
}

static ALWAYS_INLINE void add_step(struct cutter *cutter, size_t at, uint16_t depth, bool kept)
{
	*ARRAY_ADD(&cutter->result.steps) = (struct cut_step){ (uint32_t)at, depth, kept };
	cutter->result.kept.items[at] |= kept;
}

static void cut_event(struct cutter *cutter, const struct slice *slice, size_t at)
{
	const struct event *event = &slice->events.items[at];
	struct cut_track *track = &cutter->tracks.items[event->task];
	struct scope_stack *scopes = &track->scopes;
	const bool closes = !event_starts_row(event);

	if (UNLIKELY(track->run != cutter->run) && !start_track(cutter, event->task))
		return;

	const struct cut_scope before = scopes->items[scopes->count - 1];

	if (UNLIKELY(scopes->count < event->depth + 1U + closes))
		add_unseen_calls(scopes, event->depth + 1U + closes);

	const struct cut_scope around = scopes->items[event->depth];
	const struct cut_scope own =
		closes ? scopes->items[event->depth + 1]
		       : enter_call(cutter, around, cutter->marks.items[event_callee(event)],
				    !cutter->weighs_calls || weigh_row(cutter, slice, at));

	scopes->count = event->depth + 1U;
	/* A gap explains why kept calls have no exits. */
	if (own.kept || around.height < before.height)
		add_step(cutter, at, around.height,
			 own.kept || (event->kind == EVENT_LOST && before.any_kept));
	if (event->kind == EVENT_ENTER && LIKELY(!entry_is_past_limit(event)))
		*ARRAY_ADD(scopes) = own;
	else if (event->kind == EVENT_ENTER && own.kept)
		add_step(cutter, at, around.height, false);

	/* Outside the focus all scopes are alike, so calls need not be followed there. */
	const struct cut_scope *top = &scopes->items[scopes->count - 1];
	const bool outside = !top->focused && !top->dropped;

	cutter->heeded.items[event->task] = outside ? MARK(CUT_FOCUS) | MARK(CUT_DROP) : MARK_ANY;
	if (outside)
		scopes->count = 1;
}

static void start_run(struct cutter *cutter, const struct slice *slice)
{
	cutter->run++;
	memset(cutter->heeded.items, MARK_ANY, cutter->heeded.count);
	move_state(&cutter->run_start, cutter->index,
		   index_locate(cutter->index, KEY_ORDINAL, (int64_t)slice->first));
}

const struct cut_slice *cutter_apply(struct cutter *cutter, const struct slice *slice)
{
	const size_t count = slice->events.count;

	if (slice->first == cutter->slice_first)
		return &cutter->result;
	learn_catalog(cutter);
	if (slice->first != cutter->slice_end)
		start_run(cutter, slice);
	cutter->slice_first = slice->first;
	cutter->slice_end = slice->first + count;
	ARRAY_RESERVE(&cutter->result.kept, count + 1);
	memset(cutter->result.kept.items, 0, count);
	cutter->result.steps.count = 0;
	if (cuts_have(cutter->cuts, CUT_CALLERS))
		find_leading_calls(cutter, slice);

	const uint8_t *marks = cutter->marks.items, *heeded = cutter->heeded.items;
	const struct event *event = slice->events.items;

	/* An instant's `function` is some other name or 0, which at worst gets it a closer look. */
	for (size_t at = 0; at < count; at++, event++) {
		if ((marks[event->function] | marks[event->name]) & heeded[event->task])
			cut_event(cutter, slice, at);
	}
	return &cutter->result;
}

/* Which of the cuts' functions a node may have. */
struct node_names {
	bool focus, callers;
};

/* Whether a call that the task leaves open at the end of the node leads to a sighting. */
static bool opens_leading_call(struct cutter *cutter, const struct summary *summary,
			       const struct task_summary *task)
{
	for (uint32_t depth = task->least; depth < task->after; depth++) {
		const struct stack_frame *frame =
			&summary->opened.items[task->opened_at + depth - task->least];

		if (!(frame->flags & STACK_FRAME_UNSEEN) &&
		    weigh_long_call(cutter, task->task, depth, frame->entry, frame->start))
			return true;
	}
	return false;
}

static bool task_may_keep(struct cutter *cutter, const struct visit *visit, uint32_t id,
			  struct node_names names)
{
	move_state(&cutter->probe, cutter->index, visit->slice);

	const struct stack *stack = stack_of(&cutter->probe, id);
	const struct task_summary *task = visit_task(visit, id);
	bool has_room = false;

	if (!task)
		return false;
	enter_long_calls(cutter, id, stack, stack->count, &cutter->spare);
	for (size_t depth = MIN(task->least, stack->count); depth <= stack->count; depth++) {
		const struct cut_scope *scope = &cutter->spare.items[depth];

		if (depth > task->least && scope->kept)
			return true;
		has_room |= !scope->dropped &&
			    (names.focus || (scope->focused && scope->level < cutter->levels));
	}
	return has_room && (names.callers || opens_leading_call(cutter, visit->summary, task));
}

bool cutter_may_keep(struct cutter *cutter, const struct visit *visit)
{
	const struct cuts *cuts = cutter->cuts;
	const struct name_filter *has = &visit->summary->names;

	learn_catalog(cutter);

	const struct node_names names = {
		.focus = name_filters_meet(&cutter->marked[CUT_FOCUS], has),
		.callers = !cuts_have(cuts, CUT_CALLERS) ||
			   name_filters_meet(&cutter->marked[CUT_CALLERS], has),
	};
	const bool stacks_matter = cuts_have(cuts, CUT_DROP) || !names.callers ||
				   (!names.focus && (cuts_have(cuts, CUT_FOCUS) || cuts->levels));

	for (size_t i = 0; i < visit->node->tasks.count; i++) {
		const struct task_place place = visit->node->tasks.items[i];

		if (node_glance(visit->node, place).has_events &&
		    cuts_keep_task(cuts, catalog_task(cutter->catalog, place.task)) &&
		    (!stacks_matter || task_may_keep(cutter, visit, place.task, names)))
			return true;
	}
	return false;
}

uint32_t cutter_place_stack(struct cutter *cutter, const struct slice *slice, uint32_t task,
			    struct stack *stack)
{
	const bool keeps_task = cuts_keep_task(cutter->cuts, catalog_task(cutter->catalog, task));
	size_t older = stack->count;
	uint16_t height = 0;

	while (slice && older && stack->items[older - 1].entry >= slice->first)
		older--;

	const uint8_t *kept = older < stack->count ? cutter_apply(cutter, slice)->kept.items : NULL;

	learn_catalog(cutter);
	enter_long_calls(cutter, task, stack, older, &cutter->spare);
	for (size_t depth = 0; depth < stack->count; depth++) {
		struct stack_frame *frame = &stack->items[depth];
		const bool is_kept =
			keeps_task && !(frame->flags & STACK_FRAME_UNSEEN) &&
			(depth < older ? cutter->spare.items[depth + 1].kept
				       : frame->entry - slice->first < slice->events.count &&
						 kept[frame->entry - slice->first]);

		frame->level = is_kept ? height++ : LEVEL_NONE;
	}

	const struct cut_scope *top = &cutter->spare.items[older];

	return keeps_task && top->focused && !top->dropped && !cutter->weighs_calls
		       ? cutter->levels - top->level
		       : 0;
}

void cutter_trim_stack(struct cutter *cutter, const struct slice *slice, uint32_t task,
		       struct stack *stack)
{
	size_t kept = 0;

	cutter_place_stack(cutter, slice, task, stack);
	for (size_t depth = 0; depth < stack->count; depth++) {
		if (stack->items[depth].level != LEVEL_NONE)
			stack->items[kept++] = stack->items[depth];
	}
	stack->count = kept;
}
