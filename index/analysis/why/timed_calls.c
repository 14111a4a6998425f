#include "index/analysis/why/timed_calls.h"

struct timed_scan {
	struct scan scan;
	struct call_search *search;
};

static void offer(struct call_search *search, const struct timed_call *call)
{
	if (call->function && call->duration >= MAX(search->least, 0) &&
	    search->accepts(search, call->function, call->duration))
		search->take(search, call);
}

static bool holds_long_call(const struct summary *summary, int64_t least)
{
	for (size_t i = 0; i < summary->tasks.count; i++) {
		if (summary->tasks.items[i].longest_call >= least)
			return true;
	}
	return false;
}

/* A recorded duration may exceed the time between entry and exit, which summaries go by. */
static int64_t least_span(const struct call_search *search)
{
	return search->least - search->least / 8 - 2000;
}

/* Summaries list the calls that end in a later slice than they began in. */
static enum walk_step take_crossing_calls(void *context, const struct visit *visit)
{
	const struct timed_scan *timed = context;
	const struct summary *summary = visit_whole(visit);

	if (job_cancelled(timed->scan.job))
		return WALK_STOP;
	if (!visit->is_slice && holds_long_call(summary, least_span(timed->search)))
		return WALK_INTO;
	for (size_t i = 0; i < summary->tasks.count; i++) {
		const struct task_summary *task = &summary->tasks.items[i];

		for (uint32_t at = 0; at + task->least < task->before; at++) {
			const struct call_end *end = &summary->closed.items[task->closed_at + at];

			offer(timed->search,
			      &(struct timed_call){ .start = (int64_t)((uint64_t)end->time -
								       (uint64_t)end->duration),
						    .duration = end->duration,
						    .entry = ORDINAL_NONE,
						    .end = end->ordinal,
						    .task = task->task,
						    .function = end->function,
						    .depth = (uint16_t)(task->before - 1 - at),
						    .is_cut = end->unpaired });
		}
	}
	return WALK_OVER;
}

static void take_open_calls(struct call_search *search, const struct trace_set *set,
			    const struct whole_trace *whole)
{
	struct summary own = { 0 };

	for (uint32_t id = 0; id < whole->task_count; id++) {
		const struct task_summary *task = whole_read_task(whole, id, &own);

		if (!task)
			continue;

		const int64_t end = open_calls_end(set, &own, id);

		for (uint16_t depth = task->least; depth < task->after; depth++) {
			const struct stack_frame *frame =
				&own.opened.items[task->opened_at + depth - task->least];

			if (!(frame->flags & STACK_FRAME_UNSEEN))
				offer(search,
				      &(struct timed_call){ .start = frame->start,
							    .duration = MAX(end - frame->start, 0),
							    .entry = frame->entry,
							    .end = ORDINAL_NONE,
							    .task = task->task,
							    .function = frame->function,
							    .depth = depth,
							    .is_cut = true });
		}
	}
	summary_free(&own);
}

static bool wants_node(struct scan *scan, const struct visit *visit)
{
	const struct call_search *search = CONTAINER_OF(scan, struct timed_scan, scan)->search;

	return name_filters_meet(&search->names, &visit->summary->names) &&
	       holds_long_call(visit_whole(visit), least_span(search));
}

static void list_inner_calls(struct scan *scan, struct piece *piece)
{
	const struct call_search *search = CONTAINER_OF(scan, struct timed_scan, scan)->search;
	const struct slice *slice = piece->slice;
	const int64_t least = MAX(search->least, 0);

	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &slice->events.items[at];

		if (event->duration < least || event->kind != EVENT_ENTER || !event->function ||
		    !name_filter_has(&search->names, event->function) ||
		    slice->partners.items[at] == PARTNER_NONE || entry_is_past_limit(event) ||
		    !search->accepts(search, event->function, event->duration))
			continue;

		const struct timed_call call = { .start = event->time,
						 .duration = event->duration,
						 .entry = slice->first + at,
						 .end = slice->first + slice->partners.items[at],
						 .task = event->task,
						 .function = event->function,
						 .depth = event->depth,
						 .is_cut = event->flags & EVENT_UNPAIRED };

		text_append(&piece->text, &call, sizeof(call));
	}
}

static bool take_inner_calls(struct scan *scan, struct piece *piece)
{
	struct call_search *search = CONTAINER_OF(scan, struct timed_scan, scan)->search;
	struct timed_call call;

	for (size_t at = 0; at < piece->text.length; at += sizeof(call)) {
		memcpy(&call, piece->text.data + at, sizeof(call));
		search->take(search, &call);
	}
	return true;
}

bool call_search_run(struct call_search *search, struct index *index,
		     const struct whole_trace *whole, struct job *job)
{
	struct timed_scan timed = { .scan = { .set = index_set(index),
					      .index = index,
					      .selection = SELECTION_ALL,
					      .job = job,
					      .wants = wants_node,
					      .prepare = list_inner_calls,
					      .deliver = take_inner_calls },
				    .search = search };

	take_open_calls(search, timed.scan.set, whole);
	index_walk(index, 0, index_progress(index).slices, false, take_crossing_calls, &timed);
	return scan_run(&timed.scan) && !job_cancelled(job);
}

bool timed_call_find_entry(struct timed_call *call, struct event_reader *reader)
{
	struct stack stack = { 0 };

	if (call->entry != ORDINAL_NONE)
		return true;
	find_stack(reader, call->task, call->end, &stack);
	if (call->depth < stack.count && !(stack.items[call->depth].flags & STACK_FRAME_UNSEEN)) {
		call->entry = stack.items[call->depth].entry;
		call->start = stack.items[call->depth].start;
	}
	free(stack.items);
	return call->entry != ORDINAL_NONE;
}

bool timed_call_at(struct timed_call *call, struct event_reader *reader,
		   const struct whole_trace *whole, uint64_t ordinal)
{
	const struct event *entry = event_at(reader, ordinal);
	struct call_end end;

	if (!entry || entry->kind != EVENT_ENTER || entry_is_past_limit(entry))
		return false;
	*call = (struct timed_call){ .start = entry->time,
				     .entry = ordinal,
				     .task = entry->task,
				     .function = entry->function,
				     .depth = entry->depth };
	if (!find_call_end(reader, call->task, call->depth, ordinal, &end))
		end = (struct call_end){
			.duration = whole_open_calls_end(whole, call->task) - call->start,
			.ordinal = ORDINAL_NONE,
			.unpaired = true,
		};
	call->duration = MAX(end.duration, 0);
	call->end = end.ordinal;
	call->is_cut = end.unpaired;
	return true;
}

void stack_keep_real_calls(struct stack *stack)
{
	size_t kept = 0;

	for (size_t i = 0; i < stack->count; i++) {
		if (!(stack->items[i].flags & (STACK_FRAME_UNSEEN | STACK_FRAME_WAIT)))
			stack->items[kept++] = stack->items[i];
	}
	stack->count = kept;
}

void find_prevailing_calls(struct event_reader *reader, uint32_t task, int64_t start, int64_t end,
			   struct stack *stack)
{
	/* Whatever covers half of the time is open at its middle. */
	const int64_t half = (end - start) / 2;
	const uint64_t middle = find_time(reader, start + half);

	find_stack(reader, task, middle, stack);
	for (; stack->count; stack->count--) {
		const struct stack_frame *frame = &stack->items[stack->count - 1];
		struct call_end last;

		if (!find_call_end(reader, task, (uint32_t)stack->count - 1, frame->entry, &last))
			last.time = end;
		if (MIN(last.time, end) - MAX(frame->start, start) >= half)
			break;
	}
	stack_keep_real_calls(stack);
}
