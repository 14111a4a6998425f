/*
 * The tracker's view of the scheduler: which task runs on which CPU, and in what state the others
 * are. An event of a task on a CPU proves that it runs there, so states recover after a gap.
 *
 * A task is runnable from a pre-emption, or from the first wake-up that finds it neither running
 * nor runnable, until it is switched in. An idle task is on no run queue: it runs, or has no state.
 * Where no switches are recorded the states are only guesses, which readers must not show.
 */
#include "index/decode/tracker.h"

#include <stdio.h>

/*
 * Nanoseconds from the record of a switch to idle until it has happened. Some traces lack the
 * switches out of idle, so a later event means one. Any other switch may stall, as in a guest.
 */
#define LONGEST_SWITCH 1000000

struct moment {
	struct tracker *tracker;
	struct slice *slice;
	int64_t time;
	uint64_t ordinal; /* ORDINAL_NONE for a change that no event records */
};

/* Stands in for a task that nothing names: "cpu3". */
static uint32_t standin_task(const struct trace_set *set, uint16_t cpu)
{
	struct catalog *const catalog = set->catalog;
	char name[16] = "<...>";

	if (cpu != CPU_NONE)
		snprintf(name, sizeof(name), "cpu%u", trace_set_cpu_number(set, cpu));
	return catalog_add_task(
		catalog, (struct task_key){ .kind = TASK_STANDIN, .number = INT64_MIN + cpu },
		catalog_add_string(catalog, name));
}

uint32_t schedule_task_of_cpu(struct tracker *tracker, struct event *event)
{
	const struct trace_state *state = &tracker->state;
	const struct cpu_track *cpu =
		event->cpu < state->cpus.count ? &state->cpus.items[event->cpu] : NULL;
	uint32_t task, comm = 0;

	if (cpu && cpu->task != TASK_NONE)
		return cpu->task;
	if (!(cpu && cpu->seen) && trace_set_first_task(tracker->set, event, &task, &comm)) {
		event->comm = event->comm ? event->comm : comm;
		return task;
	}
	return standin_task(tracker->set, event->cpu);
}

static bool is_work(const struct catalog *catalog, uint32_t task)
{
	return task != TASK_NONE && catalog_task(catalog, task)->key.kind != TASK_IDLE;
}

static void set_cpu_task(const struct moment *now, uint16_t number, uint32_t task)
{
	struct summary *summary = &now->tracker->summary;
	struct cpu_track *cpu = trace_state_cpu(&now->tracker->state, number);

	if (!cpu->slot) {
		*ARRAY_ADD(&summary->cpus) = (struct cpu_summary){ .cpu = number,
								   .first_change = now->time,
								   .first_task = TASK_NONE };
		cpu->slot = (uint32_t)summary->cpus.count;
	}

	struct cpu_summary *lane = &summary->cpus.items[cpu->slot - 1];

	if (is_work(now->tracker->set->catalog, cpu->task))
		lane->busy += MAX(now->time - cpu->since, 0);
	if (trace_state_held(&now->tracker->state, cpu->task))
		now->tracker->state.tasks.items[cpu->task]->settled = 0;
	lane->task = cpu->task = task;
	lane->last_change = cpu->since = now->time;
	cpu->seen = true;
	*ARRAY_ADD(&now->slice->changes) =
		(struct state_change){ now->time, task, number, STATE_RUNNING };
}

/* Whether the task is off the CPU, and events that may have changed that were lost since. */
static bool is_stale(const struct moment *now, const struct task_status *status)
{
	return status->state > STATE_RUNNING &&
	       cpu_gaps_follow(now->tracker->state.cpu_gaps, status->since);
}

static void set_state(const struct moment *now, uint32_t task, struct task_summary *summary,
		      uint8_t new_state)
{
	struct task_status *status = &now->tracker->state.tasks.items[task]->status;

	if (summary->first_change == TIME_NONE) {
		summary->first_change = now->time;
		summary->first_stretch = summary->on_cpu;
	}
	/* The state that ends may not have held all along, which its readers learn from the lapse.
	 */
	if (new_state != STATE_UNKNOWN && is_stale(now, status))
		set_state(now, task, summary, STATE_UNKNOWN);
	task_waits_add(&status->waits, status->state, now->time - status->since);
	status->waits.lapses += new_state == STATE_UNKNOWN;
	*status = (struct task_status){ .waits = status->waits,
					.since = now->time,
					.comm = status->comm,
					.cpu = CPU_NONE,
					.state = new_state };
	*ARRAY_ADD(&now->slice->changes) =
		(struct state_change){ now->time, task, CPU_NONE, new_state };
}

/* The task was replaced with no record of it. It ran until its last event at least. */
static void lose_sight(const struct moment *now, uint32_t task)
{
	struct task_summary *summary = tracker_touch(now->tracker, task, now->time);
	const struct task_track *track = now->tracker->state.tasks.items[task];

	if (track->last_time > track->status.since)
		summary->on_cpu += track->last_time - track->status.since;
	set_state(now, task, summary, STATE_UNKNOWN);
}

/* The task shows up on @cpu, so it is no longer where it was last seen. */
static void leave_other_cpu(const struct moment *now, uint32_t task, uint16_t cpu)
{
	struct trace_state *state = &now->tracker->state;
	const uint16_t last = state->tasks.items[task]->status.cpu;

	if (last != CPU_NONE && last != cpu && trace_state_cpu(state, last)->task == task)
		set_cpu_task(now, last, TASK_NONE);
}

/* The runnable task gets a CPU. */
static void note_wait(const struct moment *now, struct task_summary *summary,
		      const struct task_status *status)
{
	const int64_t waited = now->time - status->since;

	/* It may have run meanwhile, if the switch is only inferred or events were lost. */
	if (now->ordinal == ORDINAL_NONE || is_stale(now, status))
		return;
	if (status->woken && waited > summary->worst_latency) {
		summary->worst_latency = waited;
		summary->worst_latency_at = now->ordinal;
	}
	if (waited > summary->worst_wait) {
		summary->worst_wait = waited;
		summary->worst_wait_at = now->ordinal;
	}
}

static void start_running(const struct moment *now, uint32_t task, uint16_t cpu)
{
	struct trace_state *state = &now->tracker->state;
	const uint32_t replaced = cpu == CPU_NONE ? TASK_NONE : trace_state_cpu(state, cpu)->task;

	if (replaced != TASK_NONE && replaced != task &&
	    trace_state_task(state, replaced)->status.cpu == cpu)
		lose_sight(now, replaced);

	struct task_summary *summary = tracker_touch(now->tracker, task, now->time);
	struct task_status *status = &state->tasks.items[task]->status;

	if (status->state == STATE_RUNNING) {
		summary->on_cpu += MAX(now->time - status->since, 0);
		leave_other_cpu(now, task, cpu);
	} else if (status->state == STATE_RUNNABLE) {
		note_wait(now, summary, status);
	}
	set_state(now, task, summary, STATE_RUNNING);
	status->cpu = cpu;
	if (cpu != CPU_NONE)
		set_cpu_task(now, cpu, task);
}

static void stop_running(const struct moment *now, const struct event *event)
{
	struct task_summary *summary = tracker_touch(now->tracker, event->task, now->time);
	const struct task_status *status = &now->tracker->state.tasks.items[event->task]->status;

	/* A task first met on no CPU in particular has been running since. */
	if (status->state == STATE_RUNNING || status->state == STATE_UNKNOWN)
		summary->on_cpu += MAX(now->time - status->since, 0);
	summary->switches++;
	leave_other_cpu(now, event->task, event->cpu);
	set_state(now, event->task, summary,
		  !is_work(now->tracker->set->catalog, event->task) ? STATE_UNKNOWN
		  : event->state == STATE_RUNNING		    ? STATE_RUNNABLE
								    : event->state);
}

static void wake(const struct moment *now, uint32_t task)
{
	struct task_summary *summary = tracker_touch(now->tracker, task, now->time);
	struct task_status *status = &now->tracker->state.tasks.items[task]->status;

	if (status->state == STATE_RUNNING ||
	    (status->state == STATE_RUNNABLE && !is_stale(now, status)) ||
	    !is_work(now->tracker->set->catalog, task))
		return;
	set_state(now, task, summary, STATE_RUNNABLE);
	status->woken = true;
}

/* The event's task is not the one known to be on its CPU. */
static void infer_switch(const struct moment *now, const struct event *event)
{
	struct tracker *tracker = now->tracker;
	const struct trace *trace = event_trace(tracker->set, event);
	const bool was_there = !trace_state_cpu(&tracker->state, event->cpu)->seen &&
			       !trace_state_task(&tracker->state, event->task)->seen &&
			       event->kind != EVENT_LOST && trace && trace->cpus_start_together;

	start_running(&(struct moment){ tracker, now->slice, now->time, ORDINAL_NONE }, event->task,
		      event->cpu);
	if (!was_there)
		return;

	struct cpu_summary *lane =
		&tracker->summary.cpus.items[tracker->state.cpus.items[event->cpu].slot - 1];

	lane->first_task = event->task;
	lane->first_source = event->source;
}

void schedule_skip_gap(struct tracker *tracker, struct slice *slice, const struct event *event)
{
	const struct task_track *track = trace_state_task(&tracker->state, event->task);
	const struct cpu_gaps gap = { 1, event->time };
	const struct moment last_seen = { tracker, slice,
					  MAX(track->last_time, track->status.since),
					  ORDINAL_NONE };

	cpu_gaps_add(&tracker->state.cpu_gaps, gap);
	cpu_gaps_add(&tracker->summary.cpu_gaps, gap);
	if (track->status.cpu != event->cpu)
		return;
	lose_sight(&last_seen, event->task);
	set_cpu_task(&last_seen, event->cpu, TASK_NONE);
}

/*
 * The kernel records a switch just before it happens, so the task that it stops may still have an
 * event or two, before any of the next task's.
 */
static bool is_straggler(struct tracker *tracker, const struct event *event)
{
	struct trace_state *state = &tracker->state;
	const struct task_track *track = trace_state_task(state, event->task);
	const struct cpu_track *cpu = trace_state_cpu(state, event->cpu);
	/* An idle task that is switched out has no state. */
	const bool is_out = track->status.state > STATE_RUNNING ||
			    (!track->status.state && !is_work(tracker->set->catalog, event->task));

	return event->role != ROLE_SWITCH && event->kind != EVENT_LOST && is_out &&
	       track->last_time != TIME_NONE && track->status.since == cpu->since &&
	       cpu->task != TASK_NONE &&
	       trace_state_task(state, cpu->task)->last_time < cpu->since &&
	       event->time >= cpu->since &&
	       (is_work(tracker->set->catalog, cpu->task) ||
		event->time - cpu->since <= LONGEST_SWITCH);
}

void schedule_follow(struct tracker *tracker, struct slice *slice, const struct event *event,
		     uint64_t ordinal)
{
	const struct moment now = { tracker, slice, event->time, ordinal };
	struct trace_state *state = &tracker->state;
	const bool elsewhere =
		event->cpu != CPU_NONE && trace_state_cpu(state, event->cpu)->task != event->task;

	if (elsewhere && event->role != ROLE_SWITCH_IN && event->role != ROLE_SWITCH_OUT &&
	    !is_straggler(tracker, event))
		infer_switch(&now, event);
	if (event_has_other(event) && event->other_comm) {
		tracker_touch(tracker, event->other, event->time);
		state->tasks.items[event->other]->status.comm = event->other_comm;
	}
	switch (event->role) {
	case ROLE_SWITCH:
		tracker->summary.cpu_switches++;
		stop_running(&now, event);
		start_running(&now, event->other, event->cpu);
		break;
	case ROLE_SWITCH_OUT:
		stop_running(&now, event);
		if (event->cpu != CPU_NONE && !elsewhere)
			set_cpu_task(&now, event->cpu, TASK_NONE);
		break;
	case ROLE_SWITCH_IN:
		start_running(&now, event->task, event->cpu);
		break;
	case ROLE_WAKE:
		wake(&now, event->other);
		break;
	default:
		break;
	}
}
