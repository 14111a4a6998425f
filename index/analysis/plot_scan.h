/* Finds the samples of a plot in a range of events. */
#pragma once

#include "index/analysis/plot.h"
#include "lib/span.h"

/* Embed it in what the samples are gathered into. */
struct plot_scan {
	const struct plot *plot;
	struct job *job; /* or NULL */
	/* Optional. Adds a line for a new @key at the @place that keeps their order, if it can. */
	bool (*add_line)(struct plot_scan *scan, size_t place, struct span key, uint64_t ordinal);
	/* Takes one sample at a time, in order, on any thread. @sample is a cell of one value. */
	void (*take)(struct plot_scan *scan, size_t line, uint64_t ordinal,
		     const struct plot_cell *sample);
};

/* Finds the samples whose ordinals are from @from up to @to. Returns false if it was cancelled. */
bool plot_scan_run(struct plot_scan *scan, uint64_t from, uint64_t to);
