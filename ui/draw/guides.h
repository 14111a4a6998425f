/* What the help pane says about each pane: what it shows, and what the keys do there. */
#pragma once

#include "ui/draw/captions.h"

/* The texts are untranslated. */
struct pane_guide {
	const char *title, *about;
	/* The most useful first, ended by ACTION_NONE. One without words does what it does
	 * anywhere. */
	const struct hint *keys;
};

extern const struct pane_guide bookmarks_guide, call_diff_guide, callers_guide, diff_guide,
	events_guide, graph_guide, groups_guide, inspector_guide, instances_guide, life_guide,
	report_guide, rows_guide, source_guide, stacks_guide, state_guide, tasks_guide,
	timeline_guide, tree_guide, why_guide;

/* The guide to the pane that takes the keys, or NULL if it has no keys of its own. */
const struct pane_guide *current_guide(const struct workspace *workspace);
