#include "index/analysis/painting.h"

uint32_t painting_row_of(const struct painting *painting, const struct strand *strand, size_t depth)
{
	const struct stack_frame *frame = &strand->stack.items[depth];

	if (!painting->timeline.kept)
		return (uint32_t)depth;
	return frame->flags & STACK_FRAME_UNSEEN ? LEVEL_NONE : frame->level;
}

void paint_call(const struct painting *painting, const struct strand *strand, size_t depth,
		const struct call_end *end)
{
	const struct stack_frame *frame = &strand->stack.items[depth];

	/* With no clock an event takes one step of the axis, so a group lasts through its exit. */
	cells_paint(&painting->timeline,
		    cells_row(&painting->timeline, strand->calls,
			      painting_row_of(painting, strand, depth)),
		    frame->start, end->time + (!painting->has_clock && !end->unpaired),
		    (struct cell){ .id = frame->function ? frame->function : end->function,
				   .ordinal = frame->flags & STACK_FRAME_UNSEEN ? ORDINAL_NONE
										: frame->entry,
				   .duration = end->duration,
				   .flags = frame->flags & STACK_FRAME_WAIT ? CELL_WAIT : 0 });
}

bool painting_is_work(const struct painting *painting, uint32_t task)
{
	return task != TASK_NONE &&
	       catalog_task(index_set(painting->index)->catalog, task)->key.kind != TASK_IDLE;
}

void paint_holder(const struct painting *painting, const struct strand *strand, int64_t time,
		  bool ended)
{
	const struct cell what = { .id = strand->holder,
				   .ordinal = ORDINAL_NONE,
				   .duration = ended ? time - strand->since : DURATION_UNKNOWN };
	const bool wide = timeline_width(&painting->timeline, time - strand->since) >= 1;

	if (strand->cpu && painting_is_work(painting, strand->holder)) {
		struct cell named = what;

		named.comm = wide ? task_table_find(painting->whole, strand->holder).comm : 0;
		cells_paint(&painting->timeline, strand->cpu->cells, strand->since, time, named);
	} else if (strand->states && strand->holder != STATE_UNKNOWN &&
		   strand->holder != STATE_DEAD && (wide || strand->holder == STATE_RUNNING)) {
		cells_paint(&painting->timeline, strand->states->cells, strand->since, time, what);
	}
}

struct strand *painting_strand(const struct painting *painting, uint32_t id, bool is_cpu)
{
	const uint32_t *places = is_cpu ? painting->of_cpu.items : painting->of_task.items;
	const size_t count = is_cpu ? painting->of_cpu.capacity : painting->of_task.capacity;

	return id < count && places[id] ? &painting->strands.items[places[id] - 1] : NULL;
}

void paint_frame_ends(struct painting *painting, int64_t time, uint64_t count)
{
	if (!painting->frames)
		return;
	cells_paint(&painting->timeline, painting->frames->cells, painting->frame_start, time,
		    (struct cell){ .id = painting->frame,
				   .ordinal = ORDINAL_NONE,
				   .duration = time - painting->frame_start });
	painting->frame += count;
	painting->frame_start = time;
}

struct cutter *painting_cutter(const struct painting *painting)
{
	return painting->timeline.kept ? matches_cutter(painting->timeline.kept) : NULL;
}

uint16_t painting_kept_height(const struct stack *stack, size_t count)
{
	for (size_t at = MIN(count, stack->count); at--;) {
		if (stack->items[at].level != LEVEL_NONE &&
		    !(stack->items[at].flags & STACK_FRAME_UNSEEN))
			return stack->items[at].level + 1;
	}
	return 0;
}
