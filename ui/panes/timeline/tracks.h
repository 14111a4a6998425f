/* The tracks under the timeline's lanes. They share the bottom of the pane, and scroll by
 * themselves. */
#pragma once

#include "ui/panes/timeline/track.h"

/* Zero is an empty list. */
struct tracks {
	ARRAY(struct timeline_track *) list; /* those that were typed come first */
	bool has_defaults;		     /* the plots that a trace starts with were added */
	size_t shown; /* how many of the list are in use: above another pane, the typed */
	struct timeline_track *selected; /* NULL while a lane of the timeline is selected instead */
	uint32_t selected_row;		 /* within that track */
	int32_t rows, top, height; /* of all shown tracks: the first on screen, and how many */
};

/* Takes @track over and selects it. It replaces one with the same title. Frees it after an error.
 */
struct error *tracks_add(struct tracks *tracks, struct timeline_track *track);

/* Frees the selected track. */
void tracks_remove(struct tracks *tracks);

/* Has the tracks compute for @axis, and drops those that failed, with a message. */
void tracks_update(struct tracks *tracks, struct ui_context *ui, const struct timeline *axis,
		   bool only_typed);

/* Fits the tracks into at most @room rows, and sets `height`. */
void tracks_arrange(struct tracks *tracks, int32_t room);

/* Draws them in @area. The pane's labels are @label_width wide, and @focus is its column or -1. */
void tracks_draw(const struct tracks *tracks, struct rect area, const struct timeline *axis,
		 int32_t label_width, int32_t focus);

/* Counted over all shown tracks. There must be a selection. */
int32_t tracks_selected_row(const struct tracks *tracks);

/* Selects that row, or none if it is out of range. */
void tracks_select_row(struct tracks *tracks, int64_t row);

/* Selects the row of the selected track that shows the item at @ordinal, if there is one. */
void tracks_follow(struct tracks *tracks, uint64_t ordinal);

/* Makes the selected track a step larger or smaller. */
void tracks_resize(struct tracks *tracks, bool larger);

void tracks_free(struct tracks *tracks);
