/* scan_calls(): a scan that feeds a call walker. */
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

/* Replaces the empty @kept with the calls of @state that @cuts keep. */
static void cut_state(struct index *index, const struct cuts *cuts, const struct trace_state *state,
		      struct trace_state *kept)
{
	struct cutter *cutter = cutter_new(cuts, index);
	struct event_reader reader = { .index = index };

	kept->events = state->events;
	for (uint32_t task = 0; task < state->tasks.count; task++) {
		const struct stack *open = &trace_state_peek(state, task)->stack;

		if (!open->count || !event_at(&reader, state->events))
			continue;

		struct stack *stack = &trace_state_task(kept, task)->stack;

		for (size_t depth = 0; depth < open->count; depth++)
			*ARRAY_ADD(stack) = open->items[depth];
		cutter_trim_stack(cutter, reader.slice, task, stack);
	}
	event_reader_release(&reader);
	cutter_free(cutter);
}

static void seed(struct call_walker *walker, struct index *index, const struct selection *selection,
		 int64_t start, const struct summary *whole)
{
	const struct filter *filter = &selection->filter;
	struct trace_state kept = { 0 };
	struct decoder decoder;

	decoder_init(&decoder, index);

	const struct trace_state *state = decoder_state_at(&decoder, selection->from);

	if (filter->cuts)
		cut_state(index, filter->cuts, state, &kept);
	call_walker_seed(walker, filter->cuts ? &kept : state, start, whole,
			 !filter_tests_content(filter), filter->task);
	trace_state_free(&kept);
	decoder_free(&decoder);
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

	const struct index_progress progress = index_progress(index);
	struct summary whole = { 0 };
	int64_t start, end;

	if (!selection_times(index, selection, &start, &end))
		return true;
	index_summarize(index, 0, progress.slices, &whole);
	seed(walker, index, selection, start, &whole);

	const bool finished = selection->from == selection->to || scan_run(&calls.scan);

	if (finished && !walker->stop)
		call_walker_finish(walker, selection->to < progress.events ? end : INT64_MAX,
				   &whole);
	summary_free(&whole);
	return finished;
}
