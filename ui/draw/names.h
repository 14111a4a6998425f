/* Drawing names and text, with what the user searches for marked. */
#pragma once

#include "ui/model/context.h"
#include "ui/model/format.h"

/* Draws @text, with what the search and the filter's pattern match in it marked. */
void draw_marked(struct ui_context *ui, struct pen *pen, enum style style, const char *text,
		 size_t length);

/* Draws a name in its colour, fitted to the room and marked likewise. */
void draw_name(struct ui_context *ui, struct pen *pen, uint32_t name);

/* Indents a row of a tree. */
void draw_guides(struct pen *pen, int32_t levels);
