/* Where tracks come from: the user's words, and the plots that a trace starts with. */
#pragma once

#include "ui/panes/timeline/track.h"

/*
 * These make the track that @text asks for: `VALUE [--by KEY,...] [--per-frame]` or the name of a
 * plot that the trace starts with; and a KIND of span. The error has a column in @text.
 */
struct error *plot_track_parse(struct ui_context *ui, const char *text,
			       struct timeline_track **track);
struct error *span_track_parse(struct ui_context *ui, const char *text,
			       struct timeline_track **track);

/*
 * Makes the next plot that the trace starts with, or returns NULL. *@next starts at 0. The index
 * must be complete.
 */
struct timeline_track *next_default_track(struct ui_context *ui, size_t *next);
