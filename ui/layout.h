/* Where everything goes on the screen, and drawing it all. */
#pragma once

#include "ui/browser.h"

/* A part that there is no room for has no height. */
struct layout {
	struct rect title, minimap, banner;
	struct rect strip; /* the timeline, above a pane that lists events */
	struct rect main;
	struct rect tasks, inspector; /* beside the main pane, on a wide screen */
	struct rect detail;	      /* if the hints take its place at the bottom */
	struct rect selection;	      /* if it is too long for the status line */
	struct rect bottom;	      /* the detail or the hints, and the status; or the prompt */
};

/* The layout for the terminal's size and the current pane. */
struct layout layout_of(const struct browser *browser);

/* Tells the panes where they are, which they need to know before they take a key. */
void layout_place_panes(struct browser *browser);

/* Draws the whole screen, but not for the terminal to see. That starts the work that it needs. */
void layout_compose(struct browser *browser);

/* Draws the whole screen, and sends it to the terminal. */
void layout_draw(struct browser *browser);
