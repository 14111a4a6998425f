/* The whole trace in one row: where the events are, and the matches, gaps, range and cursor. */
#pragma once

#include "ui/browser.h"

struct minimap *minimap_new(void);
void minimap_free(struct minimap *minimap);
void minimap_draw(struct browser *browser, struct rect area);

/* Jumps to the time at column @x of the screen. */
void minimap_click(struct browser *browser, int32_t x);

/* A number that changes whenever a timeline of the same view could look different. */
uint64_t timeline_stamp(struct browser *browser);

/* The matches that timelines mark, or NULL. */
struct matches *timeline_matches(const struct browser *browser);
