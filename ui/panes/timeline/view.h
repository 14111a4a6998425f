/* What the timeline shows: its stretch of time, its lanes and its selected row. */
#pragma once

#include "ui/panes/timeline/highlight.h"
#include "ui/panes/timeline/lanes.h"
#include "ui/panes/timeline/tracks.h"
#include "ui/panes/timeline/wakeup.h"

#define HEADING_LINES 2
#define LEAST_SPAN 8

/* What the cells were last filled for. */
struct picture {
	int64_t start, span;
	uint64_t stamp;
	int32_t columns;
};

struct timeline_pane {
	struct pane pane;
	int64_t start, span; /* a span of 0 follows the whole trace */
	int64_t focus;	     /* the time that is zoomed on, and that rows are picked at */
	uint64_t followed;   /* the event that the focus and the selection belong to */
	uint64_t bounds[2];  /* of the typed range that the view was last fitted to */
	uint32_t task, depth;
	uint64_t version;      /* of the filter, whose cuts `depth` depends on */
	int64_t selected, top; /* rows of the plan; `selected` is -1 to take the cursor's */
	bool newly_followed;   /* the cursor has moved, and no row has been chosen for it yet */
	struct lane_plan plan;
	struct timeline timeline; /* the plan's lanes on screen, after one for all events */
	struct picture surveyed, filled;
	bool is_fresh; /* the cells were begun since they were last drawn */
	int32_t label_width;
	struct tracks tracks;
	struct track_item picked; /* what was last picked in a track */
	uint32_t woken;		  /* the task whose wake-up is drawn */
	struct wakeup_search wakeup;
	struct highlight highlight;
};

/* The stretch of time and the width that the cells should have now. */
struct picture view_picture(struct timeline_pane *view);

/* Shows @span from @start on, as far as that lies within the trace. */
void view_set(struct timeline_pane *view, int64_t start, int64_t span);
void view_keep_focus(struct timeline_pane *view);

/* Brings the plan, the tracks, the selected row and the cells up to date. */
void view_prepare(struct timeline_pane *view);

/* The row of the plan that is selected unless a track is. */
int64_t view_selected_row(const struct timeline_pane *view);

/* Where that row is on screen, counted from the first lane. */
int64_t view_selected_line(const struct timeline_pane *view);

/* Whether the pane's last line is the legend. */
bool view_has_legend(const struct timeline_pane *view);

/* How many rows the plan has on screen. The tracks come right after them. */
int32_t view_lane_height(const struct timeline_pane *view);

static inline bool view_is_strip(const struct timeline_pane *view)
{
	return workspace_pane(view->pane.ui->workspace) != &view->pane;
}

/* Goes on with the unfinished timeline for one turn of the loop. Returns whether it is done. */
bool view_paint_more(struct timeline_pane *view);
