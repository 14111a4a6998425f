/*
 * A stretch of time as rows of cells. A call that lasts a column or more is exact at any zoom. What
 * is narrower becomes occupancy: measured if the slice is decoded, estimated from its summary if
 * not.
 */
#pragma once

#include "index/analysis/tasks.h"
#include "index/select/matches.h"

enum lane_kind {
	LANE_CALLS,  /* of a task; a row for each depth */
	LANE_STATES, /* of a task */
	LANE_EVENTS, /* how many a task has, or all tasks if it is TASK_NONE; see `counts_draws` */
	LANE_CPU,
	LANE_INTERRUPTS, /* of a CPU. Columns that were not decoded are CELL_ESTIMATED, and empty */
	LANE_FRAMES,
	/* These two are filled by span_lane.h. Their cells have names, or tasks. */
	LANE_SPANS,
	LANE_TASK_SPANS,
};

enum cell_flag {
	CELL_SOLID = 1 << 0, /* part of something that is a column wide or more */
	CELL_EDGE = 1 << 1,  /* which starts here */
	CELL_WAIT = 1 << 2,
	CELL_POINT = 1 << 3, /* an event with no duration is here */
	CELL_MATCH = 1 << 4,
	CELL_GAP = 1 << 5,
	CELL_ESTIMATED = 1 << 6, /* the cover of narrow calls is not measured */
};

#define CELL_NO_ID UINT64_MAX

struct cell {
	/* A function, state, task or frame: the solid one's, or else that of the longest narrow
	 * one. */
	uint64_t id;
	uint64_t ordinal; /* of a call's entry, or ORDINAL_NONE */
	int64_t duration; /* DURATION_UNKNOWN if it has not ended */
	uint32_t comm;	  /* in a CPU's lane, the task's name then */
	uint32_t flags;
	float amount; /* the share that narrow things cover; in LANE_EVENTS, a count */
};

struct lane {
	enum lane_kind kind;
	uint32_t id;	      /* a task or a CPU */
	uint32_t depth, rows; /* the first depth shown, and how many; rows is 1 except for calls */
	struct cell *cells;   /* rows * columns, once filled */
};

/* Set the first paragraph, and the lanes' kind, id, depth and rows. */
struct timeline {
	int64_t start, span;
	uint32_t columns;
	uint32_t events_per_column; /* a slice is decoded if it is no denser than this */
	uint64_t exact_events;	    /* all are, in a view of no more events than this */
	struct matches *matches;    /* or NULL */
	/* Those of a filter with cuts, or NULL. Only kept calls show, at their depth among those.
	 */
	struct matches *kept;
	bool unmarked_lanes; /* matches are marked only among all events */
	ARRAY(struct lane) lanes;

	ARRAY(struct cell) cells;
	bool has_interrupts; /* a view so far has had one on a CPU with a lane */
	bool counts_draws; /* with no clock all columns have as many events, so draws are counted */
	struct painting *unfinished; /* between timeline_begin() and its end; else NULL */
};

/* @whole is the table of all that is indexed. */
void timeline_fill(struct timeline *timeline, struct index *index, const struct task_table *whole);

/*
 * The same in steps, for a view that may need many slices. The cells stay as they are until a step
 * returns true. Each decodes at most @work (see node_work()), and stops at the monotonic time
 * @deadline. All but the first decode one slice at least.
 */
void timeline_begin(struct timeline *timeline, struct index *index, const struct task_table *whole);
bool timeline_step(struct timeline *timeline, uint64_t work, int64_t deadline);
/* Fills the cells from summaries alone, to be shown meanwhile. */
void timeline_sketch(struct timeline *timeline, struct index *index,
		     const struct task_table *whole);

void timeline_free(struct timeline *timeline);

/* Fractional, and outside 0 to `columns` for a time that is not in view. */
static inline double timeline_column(const struct timeline *timeline, int64_t time)
{
	return (double)(time - timeline->start) * timeline->columns / (double)timeline->span;
}

/* How many columns a @length of time takes. */
static inline double timeline_width(const struct timeline *timeline, int64_t length)
{
	return (double)length * timeline->columns / (double)timeline->span;
}

static inline int64_t timeline_time(const struct timeline *timeline, double column)
{
	return timeline->start + (int64_t)(column * (double)timeline->span / timeline->columns);
}
