/*
 * A track is a plot or a lane of spans, under the timeline's other lanes. It has a heading and rows
 * of cells, which a job computes.
 */
#pragma once

#include "index/analysis/timeline.h"
#include "ui/model/context.h"

/* How many rows a track takes. Folding and unfolding step through these. */
enum track_size {
	TRACK_HEADING,
	TRACK_SUMMED, /* one row for all of a plot's lines, or for the number of open spans */
	TRACK_FULL,   /* a row for each line, or for each level of stacked spans */
	TRACK_TALL,   /* several for each line */
};

/* The first member of a plot's or a lane's own structure. */
struct timeline_track {
	const struct track_operations *operations;
	struct ui_context *ui;
	char *title;
	char *words; /* that the user added it with; NULL if it is there from the start */
	bool is_lane, is_built_in;
	enum track_size size;
	bool is_sized; /* by the user, so it does not shrink to fit */
	bool ignores_filter;
	bool is_surveyed;    /* its scan of the whole trace is done */
	uint64_t version;    /* of the filter that it was surveyed with */
	struct error *error; /* why it cannot be shown, once that is known */
	struct job job;
};

/* Where a row is drawn. */
struct track_canvas {
	struct pen *pen;
	const struct timeline *axis;
	int32_t label_width; /* the columns left of the cells, for pen_left() */
	int32_t focus;	     /* the column that is selected in this row, or -1 */
};

/* What a cell stands for. */
struct track_item {
	uint64_t ordinal; /* or ORDINAL_NONE */
	int64_t duration; /* of a span; else DURATION_UNKNOWN */
	uint32_t task;	  /* of a span of the scheduler's states; else TASK_NONE */
};

#define TRACK_ITEM_NONE ((struct track_item){ ORDINAL_NONE, DURATION_UNKNOWN, TASK_NONE })

/* Whose the @item is that begins at the event @first. A switch is the old task's event. */
static inline uint32_t track_item_task(struct track_item item, const struct event *first)
{
	if (item.task != TASK_NONE)
		return item.task;
	return first->role == ROLE_WAKE ? first->other : first->task;
}

/* Row 0 is the heading. */
struct track_operations {
	/* Collects the job, and starts it if @axis, the filter or the cursor calls for that. */
	void (*update)(struct timeline_track *track, const struct timeline *axis);
	uint32_t (*rows)(const struct timeline_track *track);
	void (*draw_row)(struct timeline_track *track, uint32_t row,
			 const struct track_canvas *canvas);
	struct track_item (*item_at)(const struct timeline_track *track, uint32_t row,
				     uint32_t column);
	/* The greatest value or the longest span in the view. */
	struct track_item (*largest)(const struct timeline_track *track, uint32_t row);
	/* Optional. The row, from 1, that shows the item at @ordinal; 0 if none does. */
	uint32_t (*row_of)(const struct timeline_track *track, uint64_t ordinal);
	/* Frees the members. The job has stopped. */
	void (*free)(struct timeline_track *track);
};

/* Allocates a zeroed track of @size bytes, whose job is @run. Takes @title over. */
void *track_new(struct ui_context *ui, const struct track_operations *operations, size_t size,
		char *title, void (*run)(struct job *job));
void track_free(struct timeline_track *track);

/* Starts the job, and gives it a moment, so that quick work never shows as work. */
void track_start(struct timeline_track *track);

/* Draws a heading: @title, then @note, then a rule. */
void track_draw_heading(const struct timeline_track *track, struct pen *pen, const char *title,
			const char *note);

/* "computing", with a percentage if there is one. */
const char *track_progress(const struct timeline_track *track);

/* Whether two timelines show the same times in the same columns. */
static inline bool same_axis(const struct timeline *a, const struct timeline *b)
{
	return a->start == b->start && a->span == b->span && a->columns == b->columns;
}
