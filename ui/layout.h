/* Where everything goes on the screen, and drawing it all. */
#pragma once

#include "ui/browser.h"

/* A part that there is no room for has no height. */
struct layout {
	struct rect title, minimap, banner;
	struct rect strip; /* the timeline, above a pane that lists events */
	struct rect main;
	struct rect tasks, inspector; /* beside the main pane, on a wide screen */
	struct rect bottom;	      /* the detail line and the status line, or the prompt */
};

struct layout layout_of(const struct browser *browser);

/* Tells the panes where they are, which they need to know before they take a key. */
void layout_place_panes(struct browser *browser);

void layout_draw(struct browser *browser);

/* The lines around the panes, in bars.c. */

void title_draw(struct browser *browser, struct rect area);

/* The tab at column @x of the title, or TAB_COUNT. */
enum tab title_tab_at(const struct browser *browser, struct rect area, int32_t x);

void banner_draw(const struct browser *browser, struct rect area);
void detail_draw(struct browser *browser, struct pen *pen);
void event_detail_draw(struct browser *browser, struct pen *pen); /* of the cursor's event */
void status_draw(struct browser *browser, struct pen *pen);
