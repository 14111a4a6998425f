#include "index/analysis/timeline.h"

#include "index/analysis/painting.h"
#include "lib/clock.h"

/* A node that spans no more columns than this is drawn from its summary. */
#define SUMMARY_COLUMNS 2.0
/* Reading a node costs by its tasks, so for each so many it may span that much again. */
#define TASKS_PER_SUMMARY_COLUMNS 128

static enum walk_step follow_node(void *painting, const struct visit *visit)
{
	paint_summary(painting, visit, false);
	return WALK_OVER;
}

static bool hides_a_wide_call(const struct painting *painting, const struct visit *visit)
{
	for (size_t i = 0; i < painting->strands.count; i++) {
		const struct strand *strand = &painting->strands.items[i];
		const struct task_summary *task =
			strand->calls ? visit_task(visit, strand->id) : NULL;

		if (task && timeline_width(&painting->timeline,
					   task->longest_call + !painting->has_clock) >= 1)
			return true;
	}
	return false;
}

static enum walk_step paint_node(void *context, const struct visit *visit)
{
	struct painting *painting = context;
	const struct summary *summary = visit->summary;
	const double columns =
		timeline_width(&painting->timeline, summary->end_time - summary->start_time);
	const bool wide =
		visit->is_slice
			? columns * painting->timeline.events_per_column >= (double)summary->events
			: columns > SUMMARY_COLUMNS * MAX((double)visit->node->tasks.count /
								  TASKS_PER_SUMMARY_COLUMNS,
							  1);

	if (painting->decode_none
		    ? visit->is_slice || !wide
		    : !painting->decode_all && !wide && !hides_a_wide_call(painting, visit)) {
		paint_summary(painting, visit, true);
		return WALK_OVER;
	}
	if (!visit->is_slice)
		return WALK_INTO;
	if ((node_work(visit->node) > painting->work || monotonic_now() > painting->deadline) &&
	    visit->slice != painting->stopped_at) {
		painting->stopped_at = visit->slice;
		return WALK_STOP;
	}
	painting->work -= MIN(node_work(visit->node), painting->work);
	paint_slice(painting, visit->slice);
	return WALK_OVER;
}

/* Paints what is still going on after slice @last. */
static void paint_unfinished(struct painting *painting, uint64_t last)
{
	const int64_t trace_end = painting->whole->summary.end_time + !painting->has_clock;

	for (size_t i = 0; i < painting->strands.count; i++) {
		const struct strand *strand = &painting->strands.items[i];
		const struct task_totals life =
			task_table_find(painting->whole, strand->is_cpu ? TASK_NONE : strand->id);
		const bool lives_on = painting->whole->summary.cpu_switches && !life.is_dead;

		paint_holder(painting, strand, trace_end, false);
		for (size_t depth = 0; life.events && depth < strand->stack.count; depth++) {
			struct call_end end = { .time = lives_on ? trace_end : life.last_time,
						.duration = DURATION_UNKNOWN,
						.unpaired = true };

			if (!cells_row(&painting->timeline, strand->calls,
				       painting_row_of(painting, strand, depth)))
				continue;
			find_end_after(painting->index, last, strand->id, (uint32_t)depth, &end);
			paint_call(painting, strand, depth, &end);
		}
	}
	paint_frame_ends(painting, trace_end, 0);
}

static struct strand *add_strand(struct painting *painting, const struct lane *lane)
{
	const bool is_cpu = lane->kind == LANE_CPU || lane->kind == LANE_INTERRUPTS;

	if (is_cpu)
		ARRAY_RESERVE(&painting->of_cpu, (size_t)lane->id + 1);
	else
		ARRAY_RESERVE(&painting->of_task, (size_t)lane->id + 1);

	uint32_t *place = &(is_cpu ? painting->of_cpu.items : painting->of_task.items)[lane->id];

	if (!*place) {
		*ARRAY_ADD(&painting->strands) =
			(struct strand){ .id = lane->id,
					 .is_cpu = is_cpu,
					 .holder = is_cpu ? TASK_NONE : STATE_UNKNOWN };
		*place = (uint32_t)painting->strands.count;
	}
	return &painting->strands.items[*place - 1];
}

/* Gives each lane its part of the cells, and returns how many there are. */
static size_t deal_cells(struct timeline *timeline)
{
	size_t cells = 0;

	for (size_t i = 0; i < timeline->lanes.count; i++)
		cells += (size_t)timeline->lanes.items[i].rows * timeline->columns;
	ARRAY_RESERVE(&timeline->cells, cells);
	cells = 0;
	for (size_t i = 0; i < timeline->lanes.count; i++) {
		timeline->lanes.items[i].cells = timeline->cells.items + cells;
		cells += (size_t)timeline->lanes.items[i].rows * timeline->columns;
	}
	return cells;
}

static void prepare_lanes(struct painting *painting)
{
	struct timeline *timeline = &painting->timeline;

	for (size_t i = deal_cells(timeline); i--;)
		timeline->cells.items[i] =
			(struct cell){ .id = CELL_NO_ID, .ordinal = ORDINAL_NONE };
	for (size_t i = 0; i < timeline->lanes.count; i++) {
		struct lane *lane = &timeline->lanes.items[i];

		if (lane->kind == LANE_FRAMES)
			painting->frames = lane;
		else if (lane->id == TASK_NONE)
			painting->all_events = lane;
		else if (lane->kind == LANE_CALLS)
			add_strand(painting, lane)->calls = lane;
		else if (lane->kind == LANE_STATES)
			add_strand(painting, lane)->states = lane;
		else if (lane->kind == LANE_EVENTS)
			add_strand(painting, lane)->events = lane;
		else if (lane->kind == LANE_INTERRUPTS)
			add_strand(painting, lane)->interrupts = lane;
		else
			add_strand(painting, lane)->cpu = lane;
	}
}

static enum walk_step count_events(void *count, const struct visit *visit)
{
	*(uint64_t *)count += visit->summary->events;
	return WALK_OVER;
}

/* Follows the tasks up to the start of the view. */
static struct painting *painting_new(const struct timeline *timeline, struct index *index,
				     const struct task_table *whole)
{
	const uint64_t slices = index_progress(index).slices;
	struct painting *painting = xmalloc(sizeof(*painting));
	uint64_t visible = 0;

	*painting =
		(struct painting){ .timeline = { .start = timeline->start,
						 .span = timeline->span,
						 .columns = timeline->columns,
						 .events_per_column = timeline->events_per_column,
						 .matches = timeline->matches,
						 .kept = timeline->kept,
						 .unmarked_lanes = timeline->unmarked_lanes },
				   .index = index,
				   .whole = whole,
				   .stopped_at = SLICE_NONE,
				   .has_clock = index_set(index)->clock != CLOCK_KIND_NONE };
	for (size_t i = 0; i < timeline->lanes.count; i++)
		*ARRAY_ADD(&painting->timeline.lanes) = timeline->lanes.items[i];
	painting->timeline.counts_draws = !painting->has_clock && whole->summary.draws;
	prepare_lanes(painting);
	if (!slices || !timeline->columns || timeline->span <= 0)
		return painting;
	painting->next = MIN(index_locate(index, KEY_TIME, timeline->start), slices - 1);
	painting->end =
		MIN(index_locate(index, KEY_TIME, timeline->start + timeline->span), slices - 1) +
		1;
	index_walk(index, painting->next, painting->end, false, count_events, &visible);
	painting->decode_all =
		visible <= MAX((uint64_t)timeline->events_per_column * timeline->columns / 2,
			       timeline->exact_events);
	index_walk(index, 0, painting->next, false, follow_node, painting);
	return painting;
}

static void painting_free(struct painting *painting)
{
	if (!painting)
		return;
	for (size_t i = 0; i < painting->strands.count; i++)
		free(painting->strands.items[i].stack.items);
	free(painting->strands.items);
	free(painting->of_task.items);
	free(painting->of_cpu.items);
	timeline_free(&painting->timeline);
	free(painting);
}

/* If it comes to the end, it puts the cells into @timeline, frees @painting and returns true. */
static bool painting_go_on(struct painting *painting, struct timeline *timeline)
{
	painting->next = index_walk(painting->index, painting->next, painting->end, false,
				    paint_node, painting);
	if (painting->next != SLICE_NONE)
		return false;
	if (painting->end)
		paint_unfinished(painting, painting->end - 1);
	if (painting->end && painting->timeline.kept && !painting->decode_all)
		matches_visit_places(painting->timeline.kept, paint_kept_call, painting);
	if (painting->end && painting->timeline.matches)
		matches_visit_places(painting->timeline.matches, paint_counted_match, painting);

	const size_t cells = deal_cells(timeline);

	memcpy(timeline->cells.items, painting->timeline.cells.items, cells * sizeof(struct cell));
	timeline->has_interrupts |= painting->timeline.has_interrupts;
	timeline->counts_draws = painting->timeline.counts_draws;
	painting_free(painting);
	return true;
}

void timeline_begin(struct timeline *timeline, struct index *index, const struct task_table *whole)
{
	painting_free(timeline->unfinished);
	timeline->unfinished = painting_new(timeline, index, whole);
}

bool timeline_step(struct timeline *timeline, uint64_t work, int64_t deadline)
{
	timeline->unfinished->work = work;
	timeline->unfinished->deadline = deadline;
	if (painting_go_on(timeline->unfinished, timeline))
		timeline->unfinished = NULL;
	return !timeline->unfinished;
}

void timeline_fill(struct timeline *timeline, struct index *index, const struct task_table *whole)
{
	timeline_begin(timeline, index, whole);
	timeline_step(timeline, UINT64_MAX, INT64_MAX);
}

void timeline_sketch(struct timeline *timeline, struct index *index, const struct task_table *whole)
{
	struct painting *painting = painting_new(timeline, index, whole);

	painting->decode_none = true;
	painting_go_on(painting, timeline);
}

void timeline_free(struct timeline *timeline)
{
	painting_free(timeline->unfinished);
	free(timeline->lanes.items);
	free(timeline->cells.items);
	*timeline = (struct timeline){ 0 };
}
