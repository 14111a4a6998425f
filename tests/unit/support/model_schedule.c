/* The model's view of the scheduler. */
#include "tests/unit/support/model.h"

struct model_schedule *model_schedule_new(uint32_t task_count, const struct catalog *catalog)
{
	struct model_schedule *schedule = xcalloc(1, sizeof(*schedule));

	schedule->tasks = xcalloc(task_count, sizeof(*schedule->tasks));
	schedule->start = schedule->gap_end = INT64_MIN;
	schedule->catalog = catalog;
	for (uint32_t task = 0; task < task_count; task++)
		schedule->tasks[task].status.cpu = CPU_NONE;
	for (uint32_t cpu = 0; cpu < LIMIT_CPUS; cpu++)
		schedule->cpus[cpu] = TASK_NONE;
	return schedule;
}

void model_schedule_free(struct model_schedule *schedule)
{
	free(schedule->tasks);
	free(schedule);
}

static struct model_task *meet(struct model_schedule *schedule, uint32_t id, int64_t time)
{
	struct model_task *task = &schedule->tasks[id];

	if (!task->met)
		task->status.since = time;
	task->met = true;
	return task;
}

static void ran_until(const struct model_schedule *schedule, struct model_task *task, int64_t time)
{
	task->on_cpu += MAX(time - MAX(task->status.since, schedule->start), 0);
}

static void become(struct model_task *task, uint8_t state, int64_t time)
{
	task->status = (struct task_status){
		.since = time, .comm = task->status.comm, .cpu = CPU_NONE, .state = state
	};
	task->changed = true;
}

static bool is_idle(const struct model_schedule *schedule, uint32_t id)
{
	return catalog_task(schedule->catalog, id)->key.kind == TASK_IDLE;
}

static void end_wait(struct model_task *task, int64_t wait, uint64_t ordinal)
{
	if (task->status.woken && wait > task->worst_latency) {
		task->worst_latency = wait;
		task->worst_latency_at = ordinal;
	}
	if (wait > task->worst_wait) {
		task->worst_wait = wait;
		task->worst_wait_at = ordinal;
	}
}

/* @ordinal is ORDINAL_NONE if the switch itself was not recorded. */
static void run(struct model_schedule *schedule, uint32_t id, uint16_t cpu, int64_t time,
		uint64_t ordinal)
{
	struct model_task *task = meet(schedule, id, time);
	const uint32_t previous = cpu == CPU_NONE ? TASK_NONE : schedule->cpus[cpu];

	if (previous != TASK_NONE && previous != id &&
	    schedule->tasks[previous].status.cpu == cpu) {
		ran_until(schedule, &schedule->tasks[previous],
			  schedule->tasks[previous].last_time);
		become(&schedule->tasks[previous], STATE_UNKNOWN, time);
	}
	if (task->status.state == STATE_RUNNING)
		ran_until(schedule, task, time);
	if (task->status.cpu != CPU_NONE && schedule->cpus[task->status.cpu] == id)
		schedule->cpus[task->status.cpu] = TASK_NONE;
	if (task->status.state == STATE_RUNNABLE && ordinal != ORDINAL_NONE &&
	    task->status.since >= schedule->gap_end)
		end_wait(task, time - task->status.since, ordinal);
	become(task, STATE_RUNNING, time);
	task->status.cpu = cpu;
	if (cpu != CPU_NONE)
		schedule->cpus[cpu] = id;
}

static void stop(struct model_schedule *schedule, const struct event *event)
{
	struct model_task *task = &schedule->tasks[event->task];

	if (task->status.state == STATE_RUNNING || task->status.state == STATE_UNKNOWN)
		ran_until(schedule, task, event->time);
	/* Whichever CPU it was last seen on, it is not there now. */
	if (task->status.cpu != CPU_NONE && schedule->cpus[task->status.cpu] == event->task)
		schedule->cpus[task->status.cpu] = TASK_NONE;
	task->switches++;
	become(task, event->state == STATE_RUNNING ? STATE_RUNNABLE : event->state, event->time);
	if (is_idle(schedule, event->task))
		task->status.state = STATE_UNKNOWN;
}

static void wake(const struct model_schedule *schedule, struct model_task *task, int64_t time)
{
	if (task->status.state == STATE_RUNNING ||
	    (task->status.state == STATE_RUNNABLE && task->status.since >= schedule->gap_end))
		return;
	become(task, STATE_RUNNABLE, time);
	task->status.woken = true;
}

/* An event of the task that the CPU's last switch stopped: within a millisecond, if to idle. */
static bool trails_switch(const struct model_schedule *schedule, const struct event *event,
			  uint16_t cpu)
{
	const struct task_status *status = &schedule->tasks[event->task].status;
	const struct model_task *next =
		schedule->cpus[cpu] == TASK_NONE ? NULL : &schedule->tasks[schedule->cpus[cpu]];

	return next && event->role != ROLE_SWITCH && event->kind != EVENT_LOST &&
	       (status->state > STATE_RUNNING ||
		(!status->state && is_idle(schedule, event->task))) &&
	       schedule->tasks[event->task].has_events && status->since == next->status.since &&
	       (!next->has_events || next->last_time < status->since) &&
	       event->time >= status->since &&
	       (!is_idle(schedule, schedule->cpus[cpu]) || event->time - status->since <= 1000000);
}

void model_schedule_step(struct model_schedule *schedule, const struct model_event *record,
			 uint64_t ordinal)
{
	const struct event *event = &record->event;
	const uint16_t cpu = record->recorded_cpu;
	struct model_task *task = meet(schedule, event->task, event->time);

	if (record->is_cpu_gap)
		schedule->gap_end = MAX(schedule->gap_end, event->time);
	if (record->is_cpu_gap && task->status.cpu == cpu) {
		ran_until(schedule, task, task->last_time);
		become(task, STATE_UNKNOWN, event->time);
		schedule->cpus[cpu] = TASK_NONE;
	}
	if (event->role == ROLE_SWITCH_IN)
		run(schedule, event->task, cpu, event->time, ordinal);
	else if (event->role != ROLE_SWITCH_OUT && cpu != CPU_NONE &&
		 schedule->cpus[cpu] != event->task && !trails_switch(schedule, event, cpu))
		run(schedule, event->task, cpu, event->time, ORDINAL_NONE);
	if (event_has_other(event) && event->other_comm)
		meet(schedule, event->other, event->time)->status.comm = event->other_comm;
	if (event->role == ROLE_SWITCH || event->role == ROLE_SWITCH_OUT)
		stop(schedule, event);
	if (event->role == ROLE_SWITCH)
		run(schedule, event->other, cpu, event->time, ordinal);
	if (event->role == ROLE_WAKE && !is_idle(schedule, event->other))
		wake(schedule, meet(schedule, event->other, event->time), event->time);
	if (event->comm)
		task->status.comm = event->comm;
	task->last_time = event->time;
	task->has_events = true;
}
