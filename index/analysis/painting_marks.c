/* Marks a filter's or a search's matches in a timeline's lanes. */
#include "index/analysis/painting.h"

void paint_match(const struct painting *painting, const struct match_place *place)
{
	const struct timeline *timeline = &painting->timeline;
	const struct strand *task = painting_strand(painting, place->task, false);
	const struct strand *cpu = painting_strand(painting, place->cpu, true);
	const struct lane *own = !task ? NULL : task->calls ? task->calls : task->states;
	const struct lane *const lanes[] = { painting->all_events, own, task ? task->events : NULL,
					     cpu ? cpu->cpu : NULL };
	const uint32_t depth = timeline->kept ? 0 : place->depth;

	for (size_t i = 0; i < (timeline->unmarked_lanes ? 1 : COUNT_OF(lanes)); i++) {
		const struct lane *lane = lanes[i];

		if (lane)
			cells_mark(
				timeline,
				cells_row(timeline, lane,
					  CLAMP(depth, lane->depth, lane->depth + lane->rows - 1)),
				place->time, 0, CELL_MATCH);
	}
}

uint16_t painting_cpu_holding(const struct painting *painting, uint32_t task)
{
	for (size_t i = 0; i < painting->strands.count; i++) {
		if (painting->strands.items[i].cpu && painting->strands.items[i].holder == task)
			return (uint16_t)painting->strands.items[i].id;
	}
	return CPU_NONE;
}

/* The CPU whose finished lane shows @task, and nothing else, around @column; or CPU_NONE. */
static uint16_t cpu_showing(const struct painting *painting, uint32_t task, uint32_t column)
{
	const uint32_t first = MAX(column, 1) - 1,
		       last = MIN(column + 1, painting->timeline.columns - 1);

	for (size_t i = 0; i < painting->strands.count; i++) {
		const struct lane *lane = painting->strands.items[i].cpu;
		uint32_t at = first;

		while (lane && at <= last && lane->cells[at].flags & CELL_SOLID &&
		       lane->cells[at].id == task)
			at++;
		if (lane && at > last)
			return (uint16_t)lane->id;
	}
	return CPU_NONE;
}

void paint_counted_match(void *context, const struct match_place *place)
{
	const struct painting *painting = context;
	const double column = timeline_column(&painting->timeline, place->time);
	struct match_place located = *place;

	if (column < 0 || column >= painting->timeline.columns)
		return;
	if (place->cpu == CPU_NONE && painting->of_cpu.capacity)
		located.cpu = cpu_showing(painting, place->task, (uint32_t)column);
	paint_match(painting, &located);
}

void paint_kept_call(void *context, const struct match_place *place)
{
	const struct painting *painting = context;
	const struct strand *strand = painting_strand(painting, place->task, false);

	if (strand)
		cells_mark(&painting->timeline, cells_row(&painting->timeline, strand->calls, 0),
			   place->time, 1e-4F, 0);
}
