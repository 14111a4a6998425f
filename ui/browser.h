/* One set of traces on the screen. Only the files of this folder see it; panes get its `ui`. */
#pragma once

#include "ui/model/context.h"

struct browser {
	struct ui_context ui;
	struct jobs jobs;
	struct workspace workspace;
	struct saver *saver;
	struct pane *side_inspector;
	struct minimap *minimap;
	bool maximised, shows_hints;
	bool wants_quit, wants_reload; /* requests to the loop */
};

/* Takes @edition over, and opens its index if it has none. */
struct browser *browser_new(struct edition edition, bool fold_loops);

/* Frees @browser, but for its edition. */
struct edition browser_give_up(struct browser *browser);

/* @browser may be NULL. */
void browser_free(struct browser *browser);

/* Catches up with the index and with finished work. Once a turn, and after each key. */
void browser_update(struct browser *browser);

/* Whether something is running whose progress shows. */
bool browser_is_busy(const struct browser *browser);

/* The same, but for the count of a filter's matches, which no row waits for. */
bool browser_is_computing(const struct browser *browser);
