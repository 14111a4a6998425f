/* Paints a timeline's lanes from the summary of a node, in part as estimates. */
#include "index/analysis/painting.h"

/*
 * A summary keeps no inner calls, so their cover is taken to thin out evenly with depth. It cannot
 * be more than if each were as long as the longest.
 */
static void estimate_calls(const struct painting *painting, const struct strand *strand,
			   const struct node *node, const struct task_summary *task,
			   uint32_t most_levels)
{
	const uint32_t least = painting->timeline.kept
				       ? painting_kept_height(&strand->stack, task->least)
				       : task->least;
	const uint32_t levels = task->greatest + !painting->has_clock - task->least;
	const uint32_t top = least + MIN(levels, most_levels);
	const double active =
		MAX(timeline_width(&painting->timeline, task->last_time - task->first_time), 1e-4);
	const double share = MIN(
		(double)task->events * (double)node->tasks.count / (double)node->summary.events, 1);
	const double most =
		(double)(painting->has_clock ? task->calls : task->events) *
		timeline_width(&painting->timeline, task->longest_call + !painting->has_clock);

	for (uint32_t depth = MAX(least, strand->calls->depth);
	     depth < top && depth < strand->calls->depth + strand->calls->rows; depth++)
		cells_spread(
			&painting->timeline, cells_row(&painting->timeline, strand->calls, depth),
			task->first_time, task->last_time,
			MIN(active * share, MAX(most, 1e-4)) * (least + levels - depth) / levels,
			CELL_ESTIMATED);
}

/* @busy counts the stretch that was under way whole; only the rest lies between the changes. */
static void estimate_holders(const struct painting *painting, struct strand *strand,
			     struct lane *lane, bool was_busy, const int64_t changes[2],
			     int64_t busy, uint32_t holder)
{
	paint_holder(painting, strand, changes[0], true);
	busy -= was_busy ? changes[0] - strand->since : 0;
	if (lane && busy > 0)
		cells_spread(
			&painting->timeline, lane->cells, changes[0], changes[1],
			timeline_width(&painting->timeline, MIN(busy, changes[1] - changes[0])), 0);
	strand->holder = holder;
	strand->since = changes[1];
}

/* Gives the strand's calls their levels. Returns how many more levels the cuts leave inside them.
 */
static uint32_t place_calls(const struct painting *painting, struct strand *strand)
{
	struct cutter *cutter = painting_cutter(painting);

	if (cutter)
		return cutter_place_stack(cutter, NULL, strand->id, &strand->stack);
	for (size_t at = 0; painting->timeline.kept && at < strand->stack.count; at++)
		strand->stack.items[at].level = LEVEL_NONE;
	return painting->timeline.kept ? 0 : UINT32_MAX;
}

static void summarize_task(const struct painting *painting, struct strand *strand,
			   const struct visit *visit, bool draw)
{
	const struct summary *summary = visit->summary;
	const struct task_summary *task = visit_task(visit, strand->id);

	if (!task)
		return;
	if (draw && strand->events && task->events)
		cells_spread(&painting->timeline, strand->events->cells, task->first_time,
			     task->last_time, (double)task->events, 0);
	if (draw && strand->calls && task->events) {
		for (size_t depth = MIN(strand->stack.count, task->before); depth-- > task->least;)
			paint_call(
				painting, strand, depth,
				&summary->closed.items[task->closed_at + task->before - 1 - depth]);
		strand->stack.count = MIN(strand->stack.count, task->least);
		estimate_calls(painting, strand, visit->node, task, place_calls(painting, strand));
	}
	if (strand->calls) {
		stack_apply(&strand->stack, summary, task);
		place_calls(painting, strand);
	}
	if (task->first_change != TIME_NONE)
		estimate_holders(painting, strand, strand->states, strand->holder == STATE_RUNNING,
				 (int64_t[]){ task->first_change, task->status.since },
				 task->on_cpu, task->status.state);
}

void paint_summary(struct painting *painting, const struct visit *visit, bool draw)
{
	const struct summary *summary = visit->summary;
	const uint32_t flags = summary->gaps ? CELL_GAP : 0;

	if (draw)
		cells_spread(&painting->timeline,
			     cells_row(&painting->timeline, painting->all_events, 0),
			     summary->start_time, summary->end_time,
			     (double)(painting->timeline.counts_draws ? summary->draws
								      : summary->events),
			     flags);
	if (summary->frames)
		paint_frame_ends(painting, summary->start_time, summary->frames);
	for (size_t i = 0; i < painting->strands.count; i++) {
		struct strand *strand = &painting->strands.items[i];

		if (!strand->is_cpu)
			summarize_task(painting, strand, visit, draw);
		else if (draw && strand->interrupts)
			cells_spread(&painting->timeline, strand->interrupts->cells,
				     summary->start_time, summary->end_time, 0, CELL_ESTIMATED);
	}
	for (size_t i = 0; i < summary->cpus.count; i++) {
		const struct cpu_summary *cpu = &summary->cpus.items[i];
		struct strand *strand = painting_strand(painting, cpu->cpu, true);

		if (strand)
			estimate_holders(painting, strand, strand->cpu,
					 painting_is_work(painting, strand->holder),
					 (int64_t[]){ cpu->first_change, cpu->last_change },
					 cpu->busy, cpu->task);
		/* A summary tells only who ran last, which serves as a sample of who ran. */
		if (draw && strand && strand->cpu && painting_is_work(painting, cpu->task))
			cells_paint(&painting->timeline, strand->cpu->cells, cpu->last_change,
				    cpu->last_change,
				    (struct cell){ .id = cpu->task, .ordinal = ORDINAL_NONE });
	}
}
