/*
 * The spans in which a task is running, runnable or asleep. Unlike the tracker, which infers the
 * switches that a trace lacks, this takes only recorded ones, and leaves out what contradicts them.
 */
#include "index/query/interrupt.h"
#include "index/select/formula.h"
#include "index/spans/walk.h"
#include "loaders/conventions.h"

/* In a piece's text. */
struct state_mark {
	size_t at;
	const char *interrupt; /* that a wake-up happened in, or NULL */
};

struct task_lane {
	struct open_list open; /* its present span, if that is wanted and its begin was seen */
	uint8_t state;	       /* an enum span_state */
	bool has_begin;	       /* that state began with an event of the walk */
	bool is_new;	       /* it was forked, so it was not asleep before its first wake-up */
	bool is_kept;	       /* the cuts keep its last switch out */
	atomic_bool is_seen;   /* in an event or a switch of its own */
};

struct cpu_lane {
	uint32_t task;	   /* 1 + the one that its last switch started, or 0 */
	uint64_t last_gap; /* the ordinal of the latest */
};

struct scheduling {
	struct task_lane *tasks;
	uint32_t task_count;
	struct cpu_lane cpus[CPU_NONE + 1];
	uint32_t names[SPAN_ASLEEP + 1];
	struct formula *switch_state;
	struct text state, waker;
};

/* An event of a piece, as follow() hands it on. */
struct state_step {
	struct span_walk *walk;
	const struct piece *piece;
	const struct state_mark *mark;
	const struct event *event;
	uint64_t ordinal;
};

static bool is_wanted(const struct span_walk *walk, enum span_state state)
{
	return walk->request->kind->state == state || !walk->request->kind->state;
}

static struct error *begin(struct span_walk *walk)
{
	struct scheduling *scheduling = walk->own = xcalloc(1, sizeof(*scheduling));

	scheduling->task_count = walk->set->catalog->task_count;
	scheduling->tasks = xcalloc(scheduling->task_count, sizeof(*scheduling->tasks));
	for (enum span_state state = SPAN_RUNNING; state <= SPAN_ASLEEP; state++)
		scheduling->names[state] =
			catalog_add_string(walk->set->catalog, span_state_name(state));
	return formula_parse(switch_state_formula, walk->set, &scheduling->switch_state);
}

/* Any event can show that a task was running before the first switch. */
static bool wants(const struct span_walk *walk, const struct summary *summary)
{
	(void)summary;
	return summary_has_role(&walk->whole, ROLE_SWITCH) ||
	       summary_has_role(&walk->whole, ROLE_SWITCH_IN);
}

static void mark(const struct span_walk *walk, struct piece *piece)
{
	const struct scheduling *scheduling = walk->own;
	const bool names_wakers = is_wanted(walk, SPAN_ASLEEP) && !walk->request->ignores_fields;
	struct event_reader reader = { .index = walk->request->index };

	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];
		struct state_mark mark = { at, NULL };

		if ((event->role < ROLE_SWITCH || event->role > ROLE_FORK) &&
		    event->kind != EVENT_LOST &&
		    (event->task >= scheduling->task_count ||
		     atomic_load_explicit(&scheduling->tasks[event->task].is_seen,
					  memory_order_relaxed)))
			continue;
		if (names_wakers && event->role == ROLE_WAKE && event_in_interrupt(event)) {
			if (event->depth && !reader.notes)
				event_reader_keep_notes(&reader);
			mark.interrupt = event->depth
						 ? find_interrupt(&reader, piece->slice->first + at)
						 : context_name(event->context);
		}
		text_append(&piece->text, &mark, sizeof(mark));
	}
	event_reader_free(&reader);
}

/* NULL for an idle task, or one that is no thread. */
static struct task_lane *lane_of(const struct span_walk *walk, uint32_t task)
{
	const struct scheduling *scheduling = walk->own;

	return task < scheduling->task_count &&
			       catalog_task(walk->set->catalog, task)->key.kind == TASK_THREAD
		       ? &scheduling->tasks[task]
		       : NULL;
}

static struct value string_value(const char *name, const char *string)
{
	return (struct value){ VALUE_STRING, .name = name, .bytes = string,
			       .size = strlen(string) };
}

/* The switch's own value. Where it has no label for that, the tracker's word is one. */
static struct value state_value(struct scheduling *scheduling, const struct trace_span *span)
{
	const uint8_t state = span->row.first->state;
	const char *word = task_state_name(state ? state : STATE_SLEEPING);
	struct value value;

	if (!formula_evaluate(scheduling->switch_state, span->source, &value) ||
	    (value.kind != VALUE_SIGNED && value.kind != VALUE_UNSIGNED &&
	     value.kind != VALUE_STRING))
		return string_value("state", word);
	scheduling->state.length = 0;
	if (value.kind == VALUE_STRING)
		text_append(&scheduling->state, value.bytes, value.size);
	else if (value.label)
		text_append(&scheduling->state, value.label, value.label_length);
	else
		text_string(&scheduling->state, word);
	if (value.kind == VALUE_STRING)
		return string_value("state", text_terminate(&scheduling->state));
	value.name = "state";
	value.label = text_terminate(&scheduling->state);
	value.label_length = scheduling->state.length;
	return value;
}

static struct value waker_value(const struct state_step *step)
{
	struct text *label = &((struct scheduling *)step->walk->own)->waker;

	if (step->mark->interrupt)
		return string_value("waker", step->mark->interrupt);
	label->length = 0;
	catalog_task_label(step->walk->set->catalog, step->event->task, step->event->comm, label);
	return string_value("waker", text_terminate(label));
}

/* A task stays on its CPU while it runs, so what other CPUs lose meanwhile does not matter. */
static bool crosses_gap(const struct span_walk *walk, const struct trace_span *span)
{
	const struct cpu_lane *cpus = ((const struct scheduling *)walk->own)->cpus;

	if (span->state != SPAN_RUNNING)
		return walk_crosses_gap(walk, span);
	return MAX(cpus[span->row.cpu].last_gap, cpus[CPU_NONE].last_gap) > span->ordinal;
}

static void close_span(const struct state_step *step, struct open_span *open, enum span_state state)
{
	struct trace_span span;
	struct value extra[2];
	size_t count = 0;

	walk_describe(step->walk, open, step->piece, step->mark->at, &span);
	span.state = state;
	if (state == SPAN_RUNNABLE) {
		span.woken = open->first.role == ROLE_WAKE;
		span.row.cpu = step->event->cpu;
		extra[count++] = span.woken ? string_value("cause", "woken")
					    : string_value("cause", "preempted");
	} else if (state == SPAN_ASLEEP) {
		span.woken = step->event->role == ROLE_WAKE;
	}
	if (state == SPAN_ASLEEP && !step->walk->request->ignores_fields) {
		extra[count++] = state_value(step->walk->own, &span);
		if (span.woken)
			extra[count++] = waker_value(step);
	}
	span.row.extra = extra;
	span.row.extra_count = count;
	walk_close(step->walk, open, &span, crosses_gap(step->walk, &span));
}

/* Ends the state of @task, which this event shows to have been @was. */
static void end_state(const struct state_step *step, struct task_lane *lane, uint32_t task,
		      enum span_state was)
{
	struct open_span *open = LIST_FIRST(&lane->open);

	if (open && lane->state == was) {
		close_span(step, open, was);
		return;
	}
	if (open)
		walk_abandon(step->walk, open, step->ordinal);
	if (was && is_wanted(step->walk, was) && (lane->state != was || !lane->has_begin))
		walk_count_unpaired(step->walk, task, step->ordinal, step->ordinal);
}

static void begin_state(const struct state_step *step, struct task_lane *lane, uint32_t task,
			uint32_t comm, enum span_state state)
{
	lane->state = state;
	lane->has_begin = true;
	if (!is_wanted(step->walk, state))
		return;

	struct open_span *open =
		walk_open(step->walk, &lane->open, step->piece, step->mark->at, span_from(""));

	open->name = ((const struct scheduling *)step->walk->own)->names[state];
	open->task = task;
	open->comm = comm;
	open->is_cut = step->piece->selected && !lane->is_kept;
}

static void switch_out(const struct state_step *step)
{
	const struct event *event = step->event;
	struct cpu_lane *cpu = &((struct scheduling *)step->walk->own)->cpus[event->cpu];
	struct task_lane *lane = lane_of(step->walk, event->task);
	const bool is_preempted = event->state == STATE_RUNNABLE || event->state == STATE_RUNNING;

	if (!lane)
		return;

	struct open_span *open = LIST_FIRST(&lane->open);

	/* It came to this CPU, or came back, by switches that are not in the trace. */
	if (open && lane->state == SPAN_RUNNING && event->role == ROLE_SWITCH &&
	    (open->first.cpu != event->cpu || cpu->task != event->task + 1))
		walk_abandon(step->walk, open, step->ordinal);
	end_state(step, lane, event->task, SPAN_RUNNING);
	lane->is_kept = step->piece->selected && step->piece->selected[step->mark->at];
	/* Its tid's next switch is another thread's, so a span would only crowd out others. */
	if (event->state == STATE_DEAD && event_trace(step->walk->set, event)->reuses_tids) {
		lane->state = SPAN_ASLEEP;
		lane->has_begin = true;
		return;
	}
	begin_state(step, lane, event->task, event->comm,
		    is_preempted ? SPAN_RUNNABLE : SPAN_ASLEEP);
}

static void switch_in(const struct state_step *step, uint32_t task, uint32_t comm)
{
	struct task_lane *lane = lane_of(step->walk, task);

	((struct scheduling *)step->walk->own)->cpus[step->event->cpu].task = task + 1;
	if (!lane)
		return;
	end_state(step, lane, task, lane->state == SPAN_ASLEEP ? SPAN_ASLEEP : SPAN_RUNNABLE);
	begin_state(step, lane, task, comm, SPAN_RUNNING);
	atomic_store_explicit(&lane->is_seen, true, memory_order_relaxed);
}

static void wake(const struct state_step *step)
{
	const struct event *event = step->event;
	struct task_lane *lane = lane_of(step->walk, event->other);

	if (!lane || (lane->state && lane->state != SPAN_ASLEEP))
		return;
	end_state(step, lane, event->other,
		  lane->is_new && !lane->state ? SPAN_NO_STATE : SPAN_ASLEEP);
	begin_state(step, lane, event->other, event->other_comm, SPAN_RUNNABLE);
}

/* A task that acts before any switch to it has been running all along, whatever woke it. */
static void see_task(const struct state_step *step)
{
	struct scheduling *scheduling = step->walk->own;

	if (step->event->task >= scheduling->task_count)
		return;

	struct task_lane *lane = &scheduling->tasks[step->event->task];

	if (atomic_load_explicit(&lane->is_seen, memory_order_relaxed))
		return;
	if (!LIST_EMPTY(&lane->open))
		walk_drop(step->walk, LIST_FIRST(&lane->open));
	lane->state = SPAN_RUNNING;
	lane->has_begin = false;
	atomic_store_explicit(&lane->is_seen, true, memory_order_relaxed);
}

static void follow_event(const struct state_step *step)
{
	struct scheduling *scheduling = step->walk->own;
	const struct event *event = step->event;

	if (event->kind == EVENT_LOST)
		scheduling->cpus[event->cpu].last_gap = step->ordinal;
	else if (event->role != ROLE_SWITCH_IN)
		see_task(step);
	switch (event->role) {
	case ROLE_SWITCH:
		switch_out(step);
		switch_in(step, event->other, event->other_comm);
		break;
	case ROLE_SWITCH_OUT:
		/* The record of a task's exit comes while it still runs. */
		if (event->state != STATE_DEAD)
			switch_out(step);
		break;
	case ROLE_SWITCH_IN:
		switch_in(step, event->task, event->comm);
		break;
	case ROLE_WAKE:
		wake(step);
		break;
	case ROLE_FORK:
		if (event->other < scheduling->task_count)
			scheduling->tasks[event->other].is_new = true;
		break;
	default:
		break;
	}
}

static void follow(struct span_walk *walk, const struct piece *piece)
{
	struct state_mark mark;

	for (size_t at = 0; at < piece->text.length && !walk->stopped; at += sizeof(mark)) {
		memcpy(&mark, piece->text.data + at, sizeof(mark));
		follow_event(&(struct state_step){ walk, piece, &mark,
						   &piece->slice->events.items[mark.at],
						   piece->slice->first + mark.at });
	}
}

static struct error *end(struct span_walk *walk)
{
	struct scheduling *scheduling = walk->own;

	formula_free(scheduling->switch_state);
	text_free(&scheduling->state);
	text_free(&scheduling->waker);
	free(scheduling->tasks);
	free(scheduling);
	return NULL;
}

const struct span_method state_method = { begin, wants, mark, follow, end };
