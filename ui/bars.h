/* The lines around the panes: the title, the banner, the detail line and the status line. */
#pragma once

#include "ui/model/context.h"

/* The trace's name and size, and the tabs. */
void title_draw(struct ui_context *ui, struct rect area);

/* The tab at column @x of the title, or TAB_COUNT. */
enum tab title_tab_at(const struct ui_context *ui, struct rect area, int32_t x);

/* The worst of the problems that the user has not seen yet. There must be one. */
void banner_draw(const struct ui_context *ui, struct rect area);

/* The message if there is one, or else the current pane's detail. */
void detail_draw(struct ui_context *ui, struct pen *pen);

/* The cursor's place, the selection in force, and the progress of what is running. */
void status_draw(struct ui_context *ui, struct pen *pen);
