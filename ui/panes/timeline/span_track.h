/* The spans of a kind as a track. */
#pragma once

#include "index/spans/kind.h"
#include "ui/panes/timeline/track.h"

/* Takes @kind over. The track shows the spans that the browser's filter selects. */
struct timeline_track *span_track_new(struct ui_context *ui, struct span_kind *kind);
