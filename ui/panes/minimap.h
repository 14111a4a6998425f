/* The whole trace in one row: where the events are, and the matches, gaps, range and cursor. */
#pragma once

#include "ui/model/context.h"

/* It keeps its cells between turns. */
struct minimap *minimap_new(void);
void minimap_free(struct minimap *minimap);
void minimap_draw(struct minimap *minimap, struct ui_context *ui, struct rect area);

/* Jumps to the time at column @x of the screen. */
void minimap_click(const struct minimap *minimap, struct ui_context *ui, int32_t x);
