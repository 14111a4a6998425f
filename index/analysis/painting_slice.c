/* Paints a timeline's lanes from a decoded slice. */
#include "index/analysis/interrupt_cells.h"
#include "index/analysis/painting.h"

/* @is_kept tells whether the cuts keep @event, if there are any. */
static void follow_calls(const struct painting *painting, struct strand *strand,
			 const struct event *event, uint64_t ordinal, uint32_t flags, bool is_kept)
{
	const bool closes = event->kind == EVENT_EXIT;
	const uint16_t level = !painting->timeline.kept ? event->depth
			       : is_kept ? painting_kept_height(&strand->stack, event->depth)
					 : LEVEL_NONE;
	struct cell *row = cells_row(&painting->timeline, strand->calls, level);

	for (size_t depth = strand->stack.count; depth-- > event->depth;) {
		const bool paired = closes && depth == event->depth &&
				    (!(event->flags & EVENT_UNPAIRED) ||
				     strand->stack.items[depth].flags & STACK_FRAME_UNSEEN);

		paint_call(painting, strand, depth,
			   &(struct call_end){
				   .time = event->time,
				   .unpaired = !paired,
				   .duration =
					   paired && event->duration >= 0
						   ? event->duration
						   : event->time - strand->stack.items[depth].start,
				   .function = paired ? event->function : 0 });
	}
	stack_follow(&strand->stack, event, ordinal);
	if (strand->stack.count > event->depth)
		strand->stack.items[event->depth].level = level;
	if (!painting->has_clock && event->kind == EVENT_INSTANT)
		cells_paint(&painting->timeline, row, event->time, event->time + 1,
			    (struct cell){ .id = event->name,
					   .ordinal = ordinal,
					   .duration = DURATION_UNKNOWN });
	else if (!event_bounds_call(event))
		flags |= CELL_POINT;
	if (flags)
		cells_mark(&painting->timeline, row, event->time, 0, flags);
}

/* Follows the changes of state from number @next on, up to @time. Returns the first that is left.
 */
static size_t follow_changes(struct painting *painting, const struct slice *slice, size_t next,
			     int64_t time)
{
	for (; next < slice->changes.count && slice->changes.items[next].time <= time; next++) {
		const struct state_change *change = &slice->changes.items[next];
		const bool is_cpu = change->cpu != CPU_NONE;
		struct strand *strand =
			painting_strand(painting, is_cpu ? change->cpu : change->task, is_cpu);

		if (!strand)
			continue;
		paint_holder(painting, strand, change->time, true);
		strand->holder = is_cpu ? change->task : change->state;
		strand->since = change->time;
	}
	return next;
}

static void paint_interrupt(struct painting *painting, const struct slice *slice, uint64_t number,
			    size_t at)
{
	const struct strand *cpu = painting_strand(painting, slice->events.items[at].cpu, true);

	painting->timeline.has_interrupts |= cpu != NULL;
	if (cpu && cpu->interrupts)
		cells_paint_interrupt(&painting->timeline, cpu->interrupts->cells, painting->index,
				      slice, number, at, painting->decoded_up_to != number);
}

void paint_slice(struct painting *painting, uint64_t number)
{
	struct matches *matches = painting->timeline.matches;
	const uint8_t *selected = matches && matches_seen_in(matches, number, 1)
					  ? matches_in_slice(matches, number)
					  : NULL;
	const struct slice *slice = index_slice(painting->index, number);
	struct cutter *cutter = painting_cutter(painting);
	const uint8_t *kept = cutter ? cutter_apply(cutter, slice)->kept.items : NULL;
	size_t change = 0;

	for (size_t at = 0; at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];
		struct strand *strand = painting_strand(painting, event->task, false);
		const uint32_t flags = event->kind == EVENT_LOST ? CELL_GAP : 0;

		if (selected && selected[at]) {
			change = follow_changes(painting, slice, change, event->time);
			paint_match(painting,
				    &(struct match_place){
					    event->time, event->task,
					    event->cpu == CPU_NONE
						    ? painting_cpu_holding(painting, event->task)
						    : event->cpu,
					    event->depth });
		}
		cells_mark(&painting->timeline,
			   cells_row(&painting->timeline, painting->all_events, 0), event->time,
			   !painting->timeline.counts_draws || event->role == ROLE_DRAW ? 1 : 0,
			   flags);
		if (event_bounds_interrupt(event))
			paint_interrupt(painting, slice, number, at);
		if (event->role == ROLE_FRAME_END)
			paint_frame_ends(painting, event->time + !painting->has_clock, 1);
		if (strand && strand->events)
			cells_mark(&painting->timeline, strand->events->cells, event->time, 1,
				   flags);
		if (strand && strand->calls)
			follow_calls(painting, strand, event, slice->first + at, flags,
				     kept && kept[at]);
	}
	follow_changes(painting, slice, change, INT64_MAX);
	painting->decoded_up_to = number + 1;
	index_release_slice(painting->index, slice);
}
