/* A plot as a track. */
#pragma once

#include "index/analysis/plot.h"
#include "ui/panes/timeline/track.h"

/*
 * Takes over @title and the formulas of @plot, which needs neither index nor filter. A plot of one
 * kind of event is a counter, and ignores the browser's filter. Each line of a plot of markers has
 * a heading and a scale of its own. @is_typed has the formulas checked against the trace.
 */
struct timeline_track *plot_track_new(struct ui_context *ui, char *title, const struct plot *plot,
				      bool is_typed);
