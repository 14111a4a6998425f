/* The line that offers the next likely step, under the panes that show the cursor's place. */
#pragma once

#include "ui/model/context.h"

/* Draws as many hints as fit, the likeliest first. Other panes have theirs in their detail line. */
void hints_draw(struct ui_context *ui, struct pen *pen);
