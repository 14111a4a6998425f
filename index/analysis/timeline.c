#include "index/analysis/timeline.h"

#include "index/analysis/cells.h"
#include "index/analysis/interrupt_cells.h"

/* A node that spans no more columns than this is drawn from its summary. */
#define SUMMARY_COLUMNS 2.0
/* Reading a node costs by its tasks, so for each so many it may span that much again. */
#define TASKS_PER_SUMMARY_COLUMNS 128

/* The lanes of one task or CPU, and what is going on in them. */
struct strand {
	uint32_t id;
	bool is_cpu;
	struct lane *calls, *states, *events, *cpu, *interrupts;
	struct stack stack;
	int64_t since;
	uint32_t holder; /* a task's state, or a CPU's task */
};

struct painting {
	struct timeline timeline; /* a copy, with cells of its own */
	struct index *index;
	const struct summary *whole;
	bool has_clock, decode_all, decode_none;
	uint64_t decoded_up_to; /* 1 + the last slice that was painted, or 0 */
	uint64_t next, end;	/* the slices that are left */
	uint64_t work;		/* what this step may still decode */
	uint64_t stopped_at;	/* the slice that was too much for the step before */
	ARRAY(struct strand) strands;
	ARRAY(uint32_t) of_task; /* 1 + the strand, or 0 */
	ARRAY(uint32_t) of_cpu;
	struct lane *all_events, *frames;
	uint64_t frame;
	int64_t frame_start;
};

/* Under cuts a frame's level is its row, and no lane has a row for LEVEL_NONE. */
static uint32_t row_of(const struct painting *painting, const struct strand *strand, size_t depth)
{
	const struct stack_frame *frame = &strand->stack.items[depth];

	if (!painting->timeline.kept)
		return (uint32_t)depth;
	return frame->flags & STACK_FRAME_UNSEEN ? LEVEL_NONE : frame->level;
}

static void paint_call(const struct painting *painting, const struct strand *strand, size_t depth,
		       const struct call_end *end)
{
	const struct stack_frame *frame = &strand->stack.items[depth];

	/* With no clock an event takes one step of the axis, so a group lasts through its exit. */
	cells_paint(&painting->timeline,
		    cells_row(&painting->timeline, strand->calls, row_of(painting, strand, depth)),
		    frame->start, end->time + (!painting->has_clock && !end->unpaired),
		    (struct cell){ .id = frame->function ? frame->function : end->function,
				   .ordinal = frame->flags & STACK_FRAME_UNSEEN ? ORDINAL_NONE
										: frame->entry,
				   .duration = end->duration,
				   .flags = frame->flags & STACK_FRAME_WAIT ? CELL_WAIT : 0 });
}

static uint32_t name_of_task(const struct painting *painting, uint32_t task)
{
	const struct task_summary *life = summary_task(painting->whole, task);

	return life ? life->status.comm : 0;
}

static bool is_working(const struct painting *painting, uint32_t task)
{
	return task != TASK_NONE &&
	       catalog_task(index_set(painting->index)->catalog, task)->key.kind != TASK_IDLE;
}

/* Paints the state or the task that has held since `since`, up to @time. */
static void paint_holder(const struct painting *painting, const struct strand *strand, int64_t time,
			 bool ended)
{
	const struct cell what = { .id = strand->holder,
				   .ordinal = ORDINAL_NONE,
				   .duration = ended ? time - strand->since : DURATION_UNKNOWN };
	const bool wide = timeline_width(&painting->timeline, time - strand->since) >= 1;

	if (strand->cpu && is_working(painting, strand->holder)) {
		struct cell named = what;

		named.comm = wide ? name_of_task(painting, strand->holder) : 0;
		cells_paint(&painting->timeline, strand->cpu->cells, strand->since, time, named);
	} else if (strand->states && strand->holder != STATE_UNKNOWN &&
		   strand->holder != STATE_DEAD && (wide || strand->holder == STATE_RUNNING)) {
		cells_paint(&painting->timeline, strand->states->cells, strand->since, time, what);
	}
}

static struct strand *strand_of(const struct painting *painting, uint32_t id, bool is_cpu)
{
	const uint32_t *places = is_cpu ? painting->of_cpu.items : painting->of_task.items;
	const size_t count = is_cpu ? painting->of_cpu.capacity : painting->of_task.capacity;

	return id < count && places[id] ? &painting->strands.items[places[id] - 1] : NULL;
}

static void end_frames(struct painting *painting, int64_t time, uint64_t count)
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

/* NULL if there are no cuts, or if they cannot be applied yet. */
static struct cutter *cutter_of(const struct painting *painting)
{
	return painting->timeline.kept ? matches_cutter(painting->timeline.kept) : NULL;
}

/* How many of the outermost @count calls of @stack are kept, once they have their levels. */
static uint16_t kept_height(const struct stack *stack, size_t count)
{
	for (size_t at = MIN(count, stack->count); at--;) {
		if (stack->items[at].level != LEVEL_NONE &&
		    !(stack->items[at].flags & STACK_FRAME_UNSEEN))
			return stack->items[at].level + 1;
	}
	return 0;
}

/* @is_kept tells whether the cuts keep @event, if there are any. */
static void follow_calls(const struct painting *painting, struct strand *strand,
			 const struct event *event, uint64_t ordinal, uint32_t flags, bool is_kept)
{
	const bool closes = event->kind == EVENT_EXIT;
	const uint16_t level = !painting->timeline.kept ? event->depth
			       : is_kept		? kept_height(&strand->stack, event->depth)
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

/*
 * Marks a match in the lanes of all events, of its task and of its CPU. One that is deeper or
 * shallower than its task's lane shows goes in the nearest row.
 */
static void mark_match(const struct painting *painting, const struct match_place *place)
{
	const struct timeline *timeline = &painting->timeline;
	const struct strand *task = strand_of(painting, place->task, false);
	const struct strand *cpu = strand_of(painting, place->cpu, true);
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

/* The CPU with a lane that holds @task as far as the painting has come, or CPU_NONE. */
static uint16_t cpu_holding(const struct painting *painting, uint32_t task)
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

/* For the slices that were not decoded. */
static void mark_counted_match(void *context, const struct match_place *place)
{
	const struct painting *painting = context;
	const double column = timeline_column(&painting->timeline, place->time);
	struct match_place located = *place;

	if (column < 0 || column >= painting->timeline.columns)
		return;
	if (place->cpu == CPU_NONE && painting->of_cpu.capacity)
		located.cpu = cpu_showing(painting, place->task, (uint32_t)column);
	mark_match(painting, &located);
}

/* No summary tells where the calls are that a cut picks out, but counting them does. */
static void show_kept_call(void *context, const struct match_place *place)
{
	const struct painting *painting = context;
	const struct strand *strand = strand_of(painting, place->task, false);

	if (strand)
		cells_mark(&painting->timeline, cells_row(&painting->timeline, strand->calls, 0),
			   place->time, 1e-4F, 0);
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
			strand_of(painting, is_cpu ? change->cpu : change->task, is_cpu);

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
	const struct strand *cpu = strand_of(painting, slice->events.items[at].cpu, true);

	painting->timeline.has_interrupts |= cpu != NULL;
	if (cpu && cpu->interrupts)
		cells_paint_interrupt(&painting->timeline, cpu->interrupts->cells, painting->index,
				      slice, number, at, painting->decoded_up_to != number);
}

static void paint_slice(struct painting *painting, uint64_t number)
{
	struct matches *matches = painting->timeline.matches;
	const uint8_t *selected = matches && matches_seen_in(matches, number, 1)
					  ? matches_in_slice(matches, number)
					  : NULL;
	const struct slice *slice = index_slice(painting->index, number);
	struct cutter *cutter = cutter_of(painting);
	const uint8_t *kept = cutter ? cutter_apply(cutter, slice)->kept.items : NULL;
	size_t change = 0;

	for (size_t at = 0; at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];
		struct strand *strand = strand_of(painting, event->task, false);
		const uint32_t flags = event->kind == EVENT_LOST ? CELL_GAP : 0;

		if (selected && selected[at]) {
			change = follow_changes(painting, slice, change, event->time);
			mark_match(painting, &(struct match_place){
						     event->time, event->task,
						     event->cpu == CPU_NONE
							     ? cpu_holding(painting, event->task)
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
			end_frames(painting, event->time + !painting->has_clock, 1);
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

/*
 * A summary keeps no inner calls, so their cover is taken to thin out evenly with depth. It cannot
 * be more than if each were as long as the longest.
 */
static void estimate_calls(const struct painting *painting, const struct strand *strand,
			   const struct node *node, const struct task_summary *task,
			   uint32_t most_levels)
{
	const uint32_t least =
		painting->timeline.kept ? kept_height(&strand->stack, task->least) : task->least;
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
	struct cutter *cutter = cutter_of(painting);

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

/* Without @draw it only follows: the node lies before the view. */
static void apply_summary(struct painting *painting, const struct visit *visit, bool draw)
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
		end_frames(painting, summary->start_time, summary->frames);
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
		struct strand *strand = strand_of(painting, cpu->cpu, true);

		if (strand)
			estimate_holders(painting, strand, strand->cpu,
					 is_working(painting, strand->holder),
					 (int64_t[]){ cpu->first_change, cpu->last_change },
					 cpu->busy, cpu->task);
		/* A summary tells only who ran last, which serves as a sample of who ran. */
		if (draw && strand && strand->cpu && is_working(painting, cpu->task))
			cells_paint(&painting->timeline, strand->cpu->cells, cpu->last_change,
				    cpu->last_change,
				    (struct cell){ .id = cpu->task, .ordinal = ORDINAL_NONE });
	}
}

static enum walk_step follow_node(void *painting, const struct visit *visit)
{
	apply_summary(painting, visit, false);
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
		apply_summary(painting, visit, true);
		return WALK_OVER;
	}
	if (!visit->is_slice)
		return WALK_INTO;
	if (node_work(visit->node) > painting->work && visit->slice != painting->stopped_at) {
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
	const int64_t trace_end = painting->whole->end_time + !painting->has_clock;

	for (size_t i = 0; i < painting->strands.count; i++) {
		const struct strand *strand = &painting->strands.items[i];
		const struct task_summary *life =
			strand->is_cpu ? NULL : summary_task(painting->whole, strand->id);

		paint_holder(painting, strand, trace_end, false);
		for (size_t depth = 0; life && depth < strand->stack.count; depth++) {
			struct call_end end = { .time = painting->whole->cpu_switches &&
									life->status.state !=
										STATE_DEAD
								? trace_end
								: life->last_time,
						.duration = DURATION_UNKNOWN,
						.unpaired = true };

			if (!cells_row(&painting->timeline, strand->calls,
				       row_of(painting, strand, depth)))
				continue;
			find_end_after(painting->index, last, strand->id, (uint32_t)depth, &end);
			paint_call(painting, strand, depth, &end);
		}
	}
	end_frames(painting, trace_end, 0);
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
				     const struct summary *whole)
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
	painting->timeline.counts_draws = !painting->has_clock && whole->draws;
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
		matches_visit_places(painting->timeline.kept, show_kept_call, painting);
	if (painting->end && painting->timeline.matches)
		matches_visit_places(painting->timeline.matches, mark_counted_match, painting);

	const size_t cells = deal_cells(timeline);

	memcpy(timeline->cells.items, painting->timeline.cells.items, cells * sizeof(struct cell));
	timeline->has_interrupts |= painting->timeline.has_interrupts;
	timeline->counts_draws = painting->timeline.counts_draws;
	painting_free(painting);
	return true;
}

void timeline_begin(struct timeline *timeline, struct index *index, const struct summary *whole)
{
	painting_free(timeline->unfinished);
	timeline->unfinished = painting_new(timeline, index, whole);
}

bool timeline_step(struct timeline *timeline, uint64_t work)
{
	timeline->unfinished->work = work;
	if (painting_go_on(timeline->unfinished, timeline))
		timeline->unfinished = NULL;
	return !timeline->unfinished;
}

void timeline_fill(struct timeline *timeline, struct index *index, const struct summary *whole)
{
	timeline_begin(timeline, index, whole);
	timeline_step(timeline, UINT64_MAX);
}

void timeline_sketch(struct timeline *timeline, struct index *index, const struct summary *whole)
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
