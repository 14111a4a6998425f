/* Snapshots and task tables, against the model. */
#include "index/analysis/snapshot.h"
#include "index/analysis/tasks.h"
#include "tests/unit/support/specimen.h"

#define QUESTIONS 40

static void replay(const struct model *model, struct model_schedule *schedule, uint64_t from,
		   uint64_t to)
{
	for (uint64_t at = from; at < to; at++)
		model_schedule_step(schedule, &model->events.items[at], at);
}

static bool has_role(const struct model *model, enum event_role role)
{
	for (size_t at = 0; at < model->events.count; at++) {
		if (model_event(model, at)->role == role)
			return true;
	}
	return false;
}

/* What a snapshot just after @ordinal may say of the task @id. */
static struct task_status known_status(const struct model *model,
				       const struct model_schedule *schedule, uint32_t id,
				       uint64_t ordinal)
{
	struct task_status status = schedule->tasks[id].status;
	const struct task_status unknown = { .since = TIME_NONE,
					     .comm = status.comm,
					     .cpu = CPU_NONE };

	if (has_role(model, ROLE_SWITCH) || has_role(model, ROLE_SWITCH_OUT))
		return status.state > STATE_RUNNING && status.since < schedule->gap_end ? unknown
											: status;
	status.since = TIME_NONE;
	return status.state == STATE_RUNNING && id == model_event(model, ordinal)->task ? status
											: unknown;
}

static bool is_in_call(const struct model *model, uint32_t task, uint64_t ordinal)
{
	for (uint64_t at = ordinal + 1; at--;) {
		const struct event *event = model_event(model, at);

		if (event->task == task)
			return event->depth || event->kind == EVENT_ENTER;
	}
	return false;
}

static bool is_listed(const struct model *model, const struct model_schedule *schedule, uint32_t id,
		      uint64_t ordinal)
{
	const struct model_task *task = &schedule->tasks[id];

	if (catalog_task(schedule->catalog, id)->key.kind == TASK_IDLE && !task->status.state)
		return is_in_call(model, id, ordinal);
	return task->status.state != STATE_DEAD && (task->has_events || task->status.state);
}

static void check_snapshot(struct specimen *specimen, uint64_t ordinal)
{
	const struct model *model = &specimen->model;
	struct model_schedule *schedule =
		model_schedule_new(model->task_count, index_set(specimen->index)->catalog);
	struct snapshot snapshot = { 0 };
	size_t alive = 0;

	replay(model, schedule, 0, ordinal + 1);
	snapshot_take(&snapshot, specimen->index, ordinal);
	assert_int_equal(snapshot.time, model_event(model, ordinal)->time);
	for (uint32_t task = 0; task < model->task_count; task++)
		alive += is_listed(model, schedule, task, ordinal);
	assert_int_equal(snapshot.tasks.count, alive);
	for (size_t i = 0; i < snapshot.tasks.count; i++) {
		const struct task_moment *moment = &snapshot.tasks.items[i];
		const struct task_status wanted =
			known_status(model, schedule, moment->task, ordinal);

		assert_true(is_listed(model, schedule, moment->task, ordinal));
		assert_int_equal(moment->status.state, wanted.state);
		assert_int_equal(moment->status.since, wanted.since);
		assert_int_equal(moment->status.cpu, wanted.cpu);
		assert_int_equal(moment->status.comm, wanted.comm);
		assert_int_equal(moment->status.woken, wanted.woken);
		model_check_stack(model, moment->task, ordinal + 1, &moment->stack);
	}
	snapshot_free(&snapshot);
	model_schedule_free(schedule);
}

static void check_snapshots(struct specimen *specimen)
{
	check_snapshot(specimen, 0);
	check_snapshot(specimen, specimen->count - 1);
	for (uint32_t i = 0; i < QUESTIONS; i++)
		check_snapshot(specimen, pick_ordinal(specimen));
}

static struct task_totals count_events(const struct model *model, uint32_t task, uint64_t from,
				       uint64_t to)
{
	struct task_totals totals = { 0 };

	for (uint64_t at = from; at < to; at++) {
		const struct event *event = model_event(model, at);

		if (event->task != task)
			continue;
		if (!totals.events++) {
			totals.first = at;
			totals.first_time = event->time;
		}
		totals.last = at;
		totals.last_time = event->time;
		totals.calls += event->flags & EVENT_WHOLE_CALL ||
				(event->kind == EVENT_ENTER && !(event->flags & EVENT_WAIT));
	}
	return totals;
}

/* A task still running at the end ran until then if switches are recorded, else until last seen. */
static int64_t last_stretch(const struct model *model, const struct model_task *task, uint64_t from,
			    uint64_t to)
{
	int64_t end = task->last_time;

	if (task->status.state != STATE_RUNNING &&
	    (task->status.state || task->changed || !task->has_events))
		return 0;
	if (has_role(model, ROLE_SWITCH))
		end = model_event(model, to - 1)->time;
	return MAX(end - MAX(task->status.since, model_event(model, from)->time), 0);
}

/* What the task ran of the range before its first event, if that was also its CPU's first. */
static int64_t first_stretch(const struct specimen *specimen, uint32_t task, uint64_t from,
			     uint64_t to)
{
	const struct model *model = &specimen->model;
	uint64_t own = 0, first_switch = 0;

	while (own < specimen->count && model_event(model, own)->task != task)
		own++;
	if (own == specimen->count || model_event(model, own)->kind == EVENT_LOST ||
	    !event_trace(model->set, model_event(model, own))->cpus_start_together ||
	    !has_role(model, ROLE_SWITCH))
		return 0;
	for (uint64_t at = 0; at < own; at++) {
		const struct event *event = model_event(model, at);

		if (event->cpu == model_event(model, own)->cpu ||
		    (event_has_other(event) && event->other == task))
			return 0;
	}
	while (model_event(model, first_switch)->role != ROLE_SWITCH)
		first_switch++;
	return MAX(model_event(model, MIN(own, to - 1))->time -
			   model_event(model, MAX(first_switch, from))->time,
		   0);
}

static void check_row(const struct model *model, const struct task_totals *row,
		      const struct model_task *task, uint64_t from, uint64_t to)
{
	const struct task_totals wanted = count_events(model, row->task, from, to);

	assert_int_equal(row->events, wanted.events);
	assert_int_equal(row->calls, wanted.calls);
	assert_int_equal(row->first, wanted.first);
	assert_int_equal(row->last, wanted.last);
	assert_int_equal(row->first_time, wanted.first_time);
	assert_int_equal(row->last_time, wanted.last_time);
	assert_int_equal(row->switches, task->switches);
	assert_int_equal(row->worst_latency, task->worst_latency);
	assert_int_equal(row->worst_latency_at, task->worst_latency_at);
	if (row->worst_wait_is_open) {
		assert_int_equal(task->status.state, STATE_RUNNABLE);
		assert_true(row->worst_wait > task->worst_wait);
		assert_int_equal(row->worst_wait_at, to - 1);
	} else {
		assert_int_equal(row->worst_wait, task->worst_wait);
		assert_int_equal(row->worst_wait_at, task->worst_wait_at);
	}
	if (task->status.comm)
		assert_int_equal(row->comm, task->status.comm);
	if (model->in_order)
		assert_int_equal(row->on_cpu, task->on_cpu + last_stretch(model, task, from, to));
}

static void check_summary(const struct model *model, const struct summary *summary, uint64_t from,
			  uint64_t to)
{
	struct summary wanted = { .start_time = INT64_MAX, .end_time = INT64_MIN };

	for (uint64_t at = from; at < to; at++) {
		const struct event *event = model_event(model, at);

		wanted.start_time = MIN(wanted.start_time, event->time);
		wanted.end_time = MAX(wanted.end_time, event->time);
		wanted.frames += event->role == ROLE_FRAME_END;
		wanted.draws += event->role == ROLE_DRAW;
		wanted.gaps += event->kind == EVENT_LOST;
		wanted.lost_events += event->kind == EVENT_LOST ? event->amount : 0;
		assert_true(name_filter_has(&summary->names, event->name));
	}
	assert_int_equal(summary->first, from);
	assert_int_equal(summary->events, to - from);
	assert_int_equal(summary->start_time, wanted.start_time);
	assert_int_equal(summary->end_time, wanted.end_time);
	assert_int_equal(summary->frames, wanted.frames);
	assert_int_equal(summary->draws, wanted.draws);
	assert_int_equal(summary->gaps, wanted.gaps);
	assert_int_equal(summary->lost_events, wanted.lost_events);
}

static void check_table(struct specimen *specimen, uint64_t from, uint64_t to)
{
	const struct model *model = &specimen->model;
	struct model_schedule *schedule =
		model_schedule_new(model->task_count, index_set(specimen->index)->catalog);
	struct task_table table = { 0 };
	size_t active = 0;
	const bool has_switch = has_role(model, ROLE_SWITCH);

	replay(model, schedule, 0, from);
	schedule->start = model_event(model, from)->time;
	for (struct model_task *task = schedule->tasks; task < schedule->tasks + model->task_count;
	     task++)
		*task = (struct model_task){ task->status, task->last_time, .met = task->met };
	replay(model, schedule, from, to);
	for (uint32_t id = 0; id < model->task_count; id++) {
		struct model_task *task = &schedule->tasks[id];

		task->on_cpu += first_stretch(specimen, id, from, to);
		active += task->has_events || task->changed || task->on_cpu ||
			  (has_switch && task->status.state == STATE_RUNNING);
	}

	task_table_fill(&table, specimen->index, from, to);
	check_summary(model, &table.summary, from, to);
	assert_int_equal(table.tasks.count, active);
	for (size_t i = 0; i < table.tasks.count; i++) {
		const struct task_totals row = task_table_row(&table, i);

		check_row(model, &row, &schedule->tasks[row.task], from, to);
	}
	task_table_free(&table);
	model_schedule_free(schedule);
}

static void check_whole_table(struct specimen *specimen)
{
	check_table(specimen, 0, specimen->count);
}

static void check_range_tables(struct specimen *specimen)
{
	for (uint32_t i = 0; i < QUESTIONS; i++) {
		uint64_t from, to;

		pick_range(specimen, &from, &to);
		check_table(specimen, from, to);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPECIMEN_TEST(check_snapshots),
		SPECIMEN_TEST(check_whole_table),
		SPECIMEN_TEST(check_range_tables),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
