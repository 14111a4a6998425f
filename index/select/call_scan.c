/* scan_calls(): a scan that feeds a call walker. */
#include "index/query/whole.h"
#include "index/select/scan.h"
#include "index/store/decoder.h"

struct call_scan {
	struct scan scan;
	struct call_walker *walker;
};

static bool feed_events(struct scan *scan, struct piece *piece)
{
	struct call_walker *walker = CONTAINER_OF(scan, struct call_scan, scan)->walker;

	call_walker_feed(walker, piece->slice, piece->begin, piece->end, piece->selected);
	return !walker->stop;
}

/* Copies out what the cuts leave, so that the walker, which runs on one core, sees nothing else. */
static void list_steps(struct scan *scan, struct piece *piece)
{
	(void)scan;
	for (size_t i = 0; i < piece->step_count; i++) {
		const struct cut_step *cut = &piece->steps[i];

		if (cut->at < piece->begin || cut->at >= piece->end)
			continue;

		struct call_step step = { .event = piece->slice->events.items[cut->at],
					  .ordinal = piece->slice->first + cut->at,
					  .selected = piece->selected[cut->at],
					  .only_ends_calls = !cut->kept };

		step.event.depth = cut->depth;
		text_append(&piece->text, &step, sizeof(step));
	}
}

static bool feed_steps(struct scan *scan, struct piece *piece)
{
	struct call_walker *walker = CONTAINER_OF(scan, struct call_scan, scan)->walker;

	call_walker_feed_steps(walker, (const void *)piece->text.data,
			       piece->text.length / sizeof(struct call_step));
	return !walker->stop;
}

/* Opens the calls that are open at the start of @selection, as far as its cuts keep them. */
static void seed(struct call_walker *walker, const struct whole_trace *whole,
		 const struct selection *selection, int64_t start)
{
	const struct filter *filter = &selection->filter;
	struct cutter *cutter = filter->cuts ? cutter_new(filter->cuts, whole->index) : NULL;
	struct event_reader reader = { .index = whole->index };
	struct summary own = { 0 };
	struct stack kept = { 0 };
	struct decoder decoder;

	decoder_init(&decoder, whole->index);

	struct trace_state *state = decoder_state_at(&decoder, selection->from);

	for (uint32_t task = 0; task < whole->task_count; task++) {
		const struct stack *open = &trace_state_look(state, task)->stack;

		if (!open->count || (cutter && !event_at(&reader, state->events)))
			continue;
		kept.count = 0;
		for (size_t depth = 0; depth < open->count; depth++)
			*ARRAY_ADD(&kept) = open->items[depth];
		if (cutter)
			cutter_trim_stack(cutter, reader.slice, task, &kept);
		whole_read_task(whole, task, &own);
		call_walker_seed(walker, task, &kept, state->events, start, &own,
				 !filter_tests_content(filter) &&
					 (filter->task == TASK_NONE || filter->task == task));
	}
	decoder_free(&decoder);
	free(kept.items);
	summary_free(&own);
	event_reader_release(&reader);
	cutter_free(cutter);
}

static void finish(struct call_walker *walker, const struct whole_trace *whole, int64_t end)
{
	struct summary own = { 0 };

	for (uint32_t task = 0; task < whole->task_count; task++) {
		if (!call_walker_has_open_calls(walker, task))
			continue;
		whole_read_task(whole, task, &own);
		call_walker_finish(walker, end, &own, task);
	}
	summary_free(&own);
}

bool scan_calls(struct index *index, const struct selection *selection, struct call_walker *walker,
		struct job *job)
{
	const struct filter *filter = &selection->filter;
	struct call_scan calls = {
		.scan = { .set = index_set(index),
			  .index = index,
			  .selection = *selection,
			  .every_slice = filter_tests_content(filter),
			  .keep_events = !filter->cuts || !walker->handlers->ignores_payloads,
			  .thinning = walker->handlers->ignores_places ? THINNING_TO_CALLS
								       : THINNING_NONE,
			  .deepest = &walker->deepest,
			  .job = job,
			  .prepare = filter->cuts ? list_steps : NULL,
			  .deliver = filter->cuts ? feed_steps : feed_events },
		.walker = walker,
	};

	if (!wait_for_index(index, job) || !scan_prepare_filter(index, filter, job))
		return false;

	struct whole_trace whole;
	int64_t start, end;

	if (!selection_times(index, selection, &start, &end))
		return true;
	whole_open(&whole, index);
	seed(walker, &whole, selection, start);

	const bool finished = selection->from == selection->to || scan_run(&calls.scan);

	if (finished && !walker->stop)
		finish(walker, &whole, selection->to < whole.summary.events ? end : INT64_MAX);
	whole_close(&whole);
	return finished;
}
