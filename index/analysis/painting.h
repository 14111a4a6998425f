/* The state of timeline.c while it fills a timeline's cells, and the parts of that work. */
#pragma once

#include "index/analysis/cells.h"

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
	const struct task_table *whole;
	bool has_clock, decode_all, decode_none;
	uint64_t decoded_up_to; /* 1 + the last slice that was painted, or 0 */
	uint64_t next, end;	/* the slices that are left */
	uint64_t work;		/* what this step may still decode */
	int64_t deadline;	/* the monotonic time at which the step ends */
	uint64_t stopped_at;	/* the slice that was too much for the step before */
	ARRAY(struct strand) strands;
	ARRAY(uint32_t) of_task; /* 1 + the strand, or 0 */
	ARRAY(uint32_t) of_cpu;
	struct lane *all_events, *frames;
	uint64_t frame;
	int64_t frame_start;
};

/* In painting.c. */

/* The lanes of a task or, if @is_cpu, of a CPU; NULL if it has none. */
struct strand *painting_strand(const struct painting *painting, uint32_t id, bool is_cpu);

/* The row of the call that is open at @depth. Under cuts, one that is not kept has LEVEL_NONE. */
uint32_t painting_row_of(const struct painting *painting, const struct strand *strand,
			 size_t depth);

/* Whether a CPU that holds @task is busy. */
bool painting_is_work(const struct painting *painting, uint32_t task);

/* NULL if there are no cuts, or if they cannot be applied yet. */
struct cutter *painting_cutter(const struct painting *painting);

/* How many of the outermost @count calls of @stack are kept, once they have their levels. */
uint16_t painting_kept_height(const struct stack *stack, size_t count);

/* Paints the call that is open at @depth, up to its @end. */
void paint_call(const struct painting *painting, const struct strand *strand, size_t depth,
		const struct call_end *end);

/* Paints the state or the task that has held since `since`, up to @time. */
void paint_holder(const struct painting *painting, const struct strand *strand, int64_t time,
		  bool ended);

/* Paints the current frame up to @time, and goes on by @count frames. */
void paint_frame_ends(struct painting *painting, int64_t time, uint64_t count);

/* In painting_marks.c. */

/*
 * Marks a match in the lanes of all events, of its task and of its CPU. One that is deeper or
 * shallower than its task's lane shows goes in the nearest row.
 */
void paint_match(const struct painting *painting, const struct match_place *place);

/* The CPU with a lane that holds @task as far as the painting has come, or CPU_NONE. */
uint16_t painting_cpu_holding(const struct painting *painting, uint32_t task);

/* Visitors for matches_visit_places(), for slices that were not decoded. @context is the painting.
 */
void paint_counted_match(void *context, const struct match_place *place);
/* No summary tells where the calls are that a cut picks out, but counting them does. */
void paint_kept_call(void *context, const struct match_place *place);

/* In painting_slice.c. Decodes slice @number and paints it exactly. */
void paint_slice(struct painting *painting, uint64_t number);

/*
 * In painting_summary.c. Paints a node from its summary. Without @draw it only follows: the node
 * lies before the view.
 */
void paint_summary(struct painting *painting, const struct visit *visit, bool draw);
