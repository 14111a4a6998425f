#include "tests/unit/support/model.h"

#include "tests/unit/support/check.h"

#define BATCH_EVENTS 61

struct stream {
	ARRAY(struct event) events;
	size_t next;
};

static void read_stream(struct model *model, uint32_t number, struct stream *stream)
{
	const struct trace_member *member = trace_set_member_of(model->set, number);
	const struct loader *loader = member->trace->loader;
	struct stream_cursor *cursor =
		loader->cursor_open(member->trace, number - member->first_stream, 4096);
	struct event events[BATCH_EVENTS];
	struct batch batch = { events, 0, BATCH_EVENTS, &model->blocks, .wanted = NULL };

	for (; loader->read(cursor, &batch), batch.count; batch.count = 0) {
		for (uint32_t i = 0; i < batch.count; i++) {
			events[i].time += member->shift;
			events[i].source = member->trace->source;
			if (events[i].cpu != CPU_NONE)
				events[i].cpu +=
					member->trace->machine * model->set->catalog->cpu_band;
			*ARRAY_ADD(&stream->events) = events[i];
		}
	}
	loader->cursor_close(cursor);
}

static void merge_streams(struct model *model)
{
	const uint32_t count = model->set->stream_count;
	struct stream *streams = xcalloc(count, sizeof(*streams));

	for (uint32_t i = 0; i < count; i++)
		read_stream(model, i, &streams[i]);
	for (;;) {
		struct stream *first = NULL;

		for (struct stream *stream = streams; stream < streams + count; stream++) {
			if (stream->next < stream->events.count &&
			    (!first || stream->events.items[stream->next].time <
					       first->events.items[first->next].time))
				first = stream;
		}
		if (!first)
			break;
		ARRAY_ADD(&model->events)->event = first->events.items[first->next++];
	}
	for (uint32_t i = 0; i < count; i++)
		free(streams[i].events.items);
	free(streams);
}

/* One event on its way onto its task's stack. */
struct pairing {
	struct model *model;
	struct event *event;
	uint64_t ordinal;
	size_t *top;
	bool ended_some;
};

static struct model_call *call_at(const struct pairing *pairing, size_t call)
{
	return call == CALL_NONE ? NULL : &pairing->model->calls.items[call];
}

static uint32_t domain_of(const struct event *event)
{
	return event->source * DOMAIN_COUNT + event->domain;
}

static uint16_t height(const struct pairing *pairing)
{
	const struct model_call *top = call_at(pairing, *pairing->top);

	return top ? top->depth + 1 : 0;
}

static void open_call(struct pairing *pairing, uint16_t level, bool unseen)
{
	const struct model_call call = {
		.entry = pairing->ordinal,
		.end = ORDINAL_NONE,
		.duration = DURATION_UNKNOWN,
		.parent = *pairing->top,
		.task = pairing->event->task,
		.function = unseen ? 0 : pairing->event->function,
		.domain = domain_of(pairing->event),
		.depth = height(pairing),
		.level = level,
		.unseen = unseen,
		.wait = !unseen && pairing->event->flags & EVENT_WAIT,
	};

	*pairing->top = pairing->model->calls.count;
	*ARRAY_ADD(&pairing->model->calls) = call;
}

static void end_calls_from(struct pairing *pairing, uint16_t depth)
{
	for (struct model_call *call;
	     (call = call_at(pairing, *pairing->top)) && call->depth >= depth;
	     *pairing->top = call->parent) {
		call->end = pairing->ordinal;
		if (!call->unseen)
			call->duration = MAX(pairing->event->time -
						     model_event(pairing->model, call->entry)->time,
					     0);
		pairing->ended_some = true;
	}
}

/* The call that the event would close, or take the place of. */
static size_t find_counterpart(const struct pairing *pairing)
{
	const struct event *event = pairing->event;
	size_t found = CALL_NONE;

	for (size_t at = *pairing->top; at != CALL_NONE; at = call_at(pairing, at)->parent) {
		const struct model_call *call = call_at(pairing, at);

		if (call->domain != domain_of(event))
			continue;
		if (event->level != LEVEL_NONE && call->level >= event->level)
			found = at;
		if (event->level == LEVEL_NONE && event->kind == EVENT_EXIT &&
		    (!event->function || call->function == event->function))
			return at;
	}
	return found;
}

static void fill_levels(struct pairing *pairing)
{
	const struct model_call *outer = call_at(pairing, *pairing->top);

	while (outer && outer->domain != domain_of(pairing->event))
		outer = call_at(pairing, outer->parent);
	if (pairing->event->level == LEVEL_NONE || pairing->ended_some)
		return;
	for (uint16_t level = outer ? outer->level + 1 : 0; level < pairing->event->level; level++)
		open_call(pairing, level, true);
}

/* Returns the call that an exit closes, or CALL_NONE. */
static size_t make_room(struct pairing *pairing)
{
	struct event *event = pairing->event;
	const struct model_call *top = call_at(pairing, *pairing->top);

	if (event->kind == EVENT_ENTER && top && top->wait)
		end_calls_from(pairing, top->depth);

	const size_t found = find_counterpart(pairing);
	struct model_call *call = call_at(pairing, found);

	if (call)
		end_calls_from(pairing, call->depth);
	if (!call || event->kind == EVENT_ENTER || call->level != event->level ||
	    (event->function && call->function && event->function != call->function)) {
		fill_levels(pairing);
		return CALL_NONE;
	}
	call->paired = true;
	event->duration = call->duration = event->duration >= 0 ? event->duration : call->duration;
	event->function = event->function ? event->function : call->function;
	return found;
}

static void pair(struct pairing *pairing, struct model_event *record)
{
	struct event *event = pairing->event;

	record->call = event_bounds_call(event) ? make_room(pairing) : CALL_NONE;
	if (event->kind == EVENT_LOST)
		end_calls_from(pairing, 0);
	if (event->kind == EVENT_EXIT &&
	    (record->call == CALL_NONE || call_at(pairing, record->call)->unseen))
		event->flags |= EVENT_UNPAIRED;
	record->within = *pairing->top;
	event->depth = height(pairing);
	if (event->flags & EVENT_WHOLE_CALL ||
	    (event->kind == EVENT_ENTER && !(event->flags & EVENT_WAIT))) {
		for (struct model_call *call = call_at(
			     pairing, record->call == CALL_NONE ? record->within : record->call);
		     call; call = call_at(pairing, call->parent))
			call->descendants++;
	}
	if (event->kind == EVENT_ENTER) {
		open_call(pairing, event->level, false);
		record->call = *pairing->top;
		event->duration = DURATION_UNKNOWN;
	}
}

static void attribute(struct model *model, struct model_schedule *schedule,
		      struct event_reader *cursor, uint64_t ordinal)
{
	struct model_event *record = &model->events.items[ordinal];
	struct event *event = &record->event;
	struct trace *trace = event_trace(model->set, event);

	if (model->set->clock == CLOCK_KIND_NONE)
		event->time = (int64_t)ordinal;
	record->is_cpu_gap =
		event->kind == EVENT_LOST && event->task == TASK_OF_CPU && event->cpu != CPU_NONE;
	if (event->task == TASK_OF_CPU && event->cpu != CPU_NONE)
		event->task = schedule->cpus[event->cpu];
	if (event->task == TASK_NONE)
		event->task = event_at(cursor, ordinal)->task;
	if (event->flags & EVENT_UNRESOLVED)
		trace->loader->resolve(trace, event);
	record->recorded_cpu = event->cpu;
	model_schedule_step(schedule, record, ordinal);
	event->comm = schedule->tasks[event->task].status.comm;
	if (event->cpu == CPU_NONE)
		event->cpu = schedule->tasks[event->task].status.cpu;
}

static void find_tasks_off_cpu(struct model *model, const struct model_schedule *schedule)
{
	bool cpus_switch = false;

	for (uint64_t at = 0; at < model->events.count; at++)
		cpus_switch |= model_event(model, at)->role == ROLE_SWITCH;
	model->stays_off_cpu = xcalloc(model->task_count, sizeof(bool));
	for (uint32_t id = 0; id < model->task_count; id++) {
		const struct model_task *task = &schedule->tasks[id];

		model->stays_off_cpu[id] =
			cpus_switch && task->switches && task->status.state > STATE_RUNNING &&
			task->status.state != STATE_DEAD && task->status.since >= schedule->gap_end;
	}
}

void model_build(struct model *model, struct index *index)
{
	const uint32_t tasks = index_set(index)->catalog->task_count;
	struct model_schedule *schedule = model_schedule_new(tasks, index_set(index)->catalog);
	struct event_reader cursor = { .index = index };
	size_t *tops = xcalloc(tasks, sizeof(*tops));

	*model = (struct model){ .set = index_set(index),
				 .last_events = xcalloc(tasks, sizeof(uint64_t)),
				 .task_count = tasks,
				 .in_order = true };
	for (uint32_t task = 0; task < tasks; task++) {
		tops[task] = CALL_NONE;
		model->last_events[task] = ORDINAL_NONE;
	}
	merge_streams(model);
	assert_int_equal(index_progress(index).events, model->events.count);
	for (uint64_t ordinal = 0; ordinal < model->events.count; ordinal++) {
		struct model_event *record = &model->events.items[ordinal];
		struct event *event = &record->event;

		attribute(model, schedule, &cursor, ordinal);
		pair(&(struct pairing){ model, event, ordinal, &tops[event->task], false }, record);
		model->last_events[event->task] = ordinal;
		model->in_order &= !ordinal || record[-1].event.time <= event->time;
	}
	find_tasks_off_cpu(model, schedule);
	event_reader_release(&cursor);
	model_schedule_free(schedule);
	free(tops);
}

void model_free(struct model *model)
{
	free(model->events.items);
	free(model->calls.items);
	free(model->last_events);
	free(model->stays_off_cpu);
	block_list_free(&model->blocks);
}

void model_check_stack(const struct model *model, uint32_t task, uint64_t ordinal,
		       const struct stack *stack)
{
	size_t depth = 0;

	for (size_t i = 0; i < model->calls.count; i++) {
		const struct model_call *call = &model->calls.items[i];

		if (call->task != task || !model_is_open(call, ordinal))
			continue;
		require(depth < stack->count);

		const struct stack_frame *frame = &stack->items[depth++];

		assert_int_equal(frame->entry, call->entry);
		assert_int_equal(frame->start, model_event(model, call->entry)->time);
		assert_int_equal(frame->function, call->function);
		assert_int_equal(frame->flags,
				 call->unseen * STACK_FRAME_UNSEEN + call->wait * STACK_FRAME_WAIT);
	}
	assert_int_equal(stack->count, depth);
}
