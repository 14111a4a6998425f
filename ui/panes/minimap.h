/* The whole trace in one row: where the events are, and the matches, gaps, range and cursor. */
#pragma once

#include "ui/browser.h"

struct minimap *minimap_new(void);
void minimap_free(struct minimap *minimap);
void minimap_draw(struct browser *browser, struct rect area);

/* Jumps to the time at column @x of the screen. */
void minimap_click(struct browser *browser, int32_t x);
